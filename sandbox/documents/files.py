"""From paths to documents: folders, standard input, encodings, and YAML or JSON."""

import codecs
import re
import sys
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

from sandbox.documents.fields import Fields
from sandbox.documents.json_tree import NotJson, parse_json
from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.yaml_stream import read_yaml
from sandbox.documents.yaml_tree import HELM

MOST_BYTES = 4 * 1024**3
SUFFIXES = (".yaml", ".yml", ".json")
STDIN = "<stdin>"

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes | bytearray, file: str) -> str:
    encoding = next(
        (name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8-sig"
    )
    text = data.decode(encoding, errors="replace")
    if "\0" in text:
        unmarked = text.count("\0", 0, 200) > min(len(text), 200) // 3
        cause = (
            "UTF-16 without a byte-order mark; save it as UTF-8"
            if unmarked
            else "binary data, not YAML or JSON"
        )
        raise BadInput([Problem(file, 1, "", f"this looks like {cause}")])
    # Joining files puts a byte-order mark before later documents too.
    text = text.replace("\n\ufeff", "\n")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: str | Path) -> str:
    name = STDIN if path == "-" else str(path)
    try:
        if path == "-":
            return decode(_bounded(sys.stdin.buffer, name), name)
        if Path(path).stat().st_size > MOST_BYTES:
            raise _too_large(name)
        with open(path, "rb") as stream:
            return decode(_bounded(stream, name), name)
    except (OSError, ValueError) as error:
        raise BadInput(
            [Problem(name, 0, "", f"cannot be read: {getattr(error, 'strerror', error)}")]
        ) from None


def _too_large(name: str) -> BadInput:
    return BadInput(
        [Problem(name, 0, "", f"larger than {MOST_BYTES // 1024**3} GiB, the most that is read")]
    )


def _bounded(stream: Any, name: str) -> bytearray:
    data = bytearray()
    while chunk := stream.read(1 << 24):
        data += chunk
        if len(data) > MOST_BYTES:
            raise _too_large(name)
        if b"\0\0\0\0\0\0\0\0" in chunk:  # no text; decode() says so
            break
    return data


def expand(paths: Iterable[str]) -> list[str]:
    """Files as given, and the manifests below each folder in order of name. Hidden ones are left out."""
    files = []
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            files.append(path)
            continue
        found = sorted(
            file.as_posix()
            for file in Path(path).rglob("*")
            if file.suffix.lower() in SUFFIXES and file.is_file()
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        )
        if not found:
            raise BadInput([Problem(path, 0, "", "this folder has no .yaml, .yml or .json file")])
        files += found
    return files


def values(
    text: str, file: str, findings: Findings, skip: Container[str] = ()
) -> Iterator[tuple[Any, int]]:
    if re.match(r"\s*(---\s*)?\{\s*\"", text):
        try:
            yield from parse_json(text, file, findings)
            return
        except NotJson:
            pass
    if re.match(r"\s*(NAMESPACE|NAME)( {2,}|\t)[A-Z]", text):
        message = "this is kubectl's table, not its objects; ask for them with -o yaml or -o json"
        raise BadInput([Problem(file, 1, "", message)])
    if text.lstrip().startswith("```"):
        raise BadInput(
            [Problem(file, 1, "", "this starts with a Markdown fence; remove the ``` lines")]
        )
    yield from read_yaml(text, file, findings, skip)


def documents(
    text: str, file: str, findings: Findings, skip: Container[str] = ()
) -> Iterator[Fields]:
    """Every object in a text, Lists expanded. What is wrong goes to the findings."""
    try:
        for value, line in values(text, file, findings, skip):
            if isinstance(value, dict):
                yield from _objects(Fields(value, file, findings, line))
            elif value is not None:
                findings.errors.append(Problem(file, line, "", _not_an_object(value)))
    except BadInput as error:
        findings.errors += error.problems


def _not_an_object(value: Any) -> str:
    if isinstance(value, list):
        return "a list is not an object; separate objects with ---, or put them under items in a kind: List"
    return (
        HELM
        if "{{" in str(value)
        else f"expected an object with apiVersion and kind, not {str(value)[:40]!r}"
    )


def _objects(document: Fields) -> Iterator[Fields]:
    kind = document.data.get("kind")
    if not (
        isinstance(kind, str)
        and kind.endswith("List")
        and (kind == "List" or "items" in document.data)
    ):
        yield document
        return
    for item in document.each("items"):
        if item.data.get("kind") == "List":
            item.error("kind", "a List inside a List is not allowed")
            continue
        if kind != "List":
            item.data.setdefault("apiVersion", document.data.get("apiVersion"))
            item.data.setdefault("kind", kind.removesuffix("List"))
        yield Fields(item.data, item.file, item.findings, item.line)
