"""From paths to documents: folders, standard input, encodings, and YAML or JSON."""

import codecs
import errno
import re
import sys
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from sandbox.documents.fields import Fields
from sandbox.documents.json_tree import NotJson, parse_json
from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.yaml.stream import read_yaml
from sandbox.documents.yaml.values import HELM
from sandbox.model.text import closest

MOST_BYTES = 4 * 1024**3
SUFFIXES = (".yaml", ".yml", ".json")
STDIN = "<stdin>"

_CHUNK_BYTES = 1 << 20
_NEVER_IN_TEXT = b"\0" * 8  # not even in UTF-32
# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_JSON_START = re.compile(r'\s*(---\s*)?\{\s*"')
# JSON's strings hold no line feed, so this is never inside one.
_LOGS_START = re.compile(r"==== START logs for (?P<whose>container \S+ of pod \S+) ====\n")
_TABLE_START = re.compile(r"\s*(NAMESPACE|NAME)( {2,}|\t)[A-Z]")
_FENCE_START = re.compile(r"\s*```")
NO_FILES = "this folder has no .yaml, .yml or .json file"


def _bad_file(name: str, message: str, line: int = 0) -> BadInput:
    return BadInput([Problem(name, line, "", message)])


def shown_name(path: str | Path) -> str:
    """What messages call this input."""
    if path == "-":
        return STDIN
    return str(path)


def expand(paths: Iterable[str]) -> list[str]:
    """Files as given, and the manifests below each folder in order of name."""
    files = []
    for path in paths:
        if path != "-" and Path(path).is_dir():
            files += _manifests_below(path)
        else:
            files.append(path)
    return files


def _manifests_below(folder: str) -> list[str]:
    found = []
    for file in Path(folder).rglob("*"):
        if file.suffix.lower() not in SUFFIXES or not file.is_file():
            continue
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if not hidden:
            found.append(file.as_posix())
    if not found:
        raise _bad_file(folder, NO_FILES)
    return sorted(found)


def read_text(path: str | Path) -> str:
    """The text of a file or, for "-", of standard input."""
    name = shown_name(path)
    try:
        if path == "-":
            return decode(_read_bounded(sys.stdin.buffer, name), name)
        _check_size(Path(path).stat().st_size, name)
        with open(path, "rb") as stream:
            return decode(_read_bounded(stream, name), name)
    except OSError as error:
        reason = "it is closed" if error.errno == errno.EBADF else error.strerror
        raise _bad_file(name, f"cannot be read: {reason}") from None
    except ValueError as error:  # such as a NUL in the path
        raise _bad_file(name, f"cannot be read: {error}") from None


def _read_bounded(stream: BinaryIO, name: str) -> bytearray:
    """A pipe or a device has no size to check beforehand, and may never end."""
    data = bytearray()
    while chunk := stream.read(_CHUNK_BYTES):
        data += chunk
        _check_size(len(data), name)
        if _NEVER_IN_TEXT in chunk:
            break  # decoding will refuse it
    return data


def _check_size(size_bytes: int, name: str) -> None:
    if size_bytes > MOST_BYTES:
        raise _bad_file(name, f"larger than {MOST_BYTES // 1024**3} GiB, the most that is read")


def decode(data: bytes | bytearray, file: str) -> str:
    """Text with no byte-order marks, whose lines all end in a line feed."""
    text = str(memoryview(data), _encoding_of(data), errors="replace")  # the view saves a copy
    if "\0" in text:
        raise _bad_file(file, f"this looks like {_cause_of_nuls(text)}", line=1)
    # Joining files puts a byte-order mark before later documents too.
    text = text.replace("\n\ufeff", "\n")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def _encoding_of(data: bytes | bytearray) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    return "utf-8-sig"


def _cause_of_nuls(text: str) -> str:
    """In UTF-16, every other byte of a manifest is a NUL."""
    sample = text[:200]
    if sample.count("\0") > len(sample) // 3:
        return "UTF-16 without a byte-order mark; save it as UTF-8"
    return "binary data, not YAML or JSON"


def values(
    text: str, file: str, findings: Findings, skip: Container[str] = ()
) -> Iterator[tuple[Any, int]]:
    """Each top-level value of a JSON or YAML text, with its line."""
    if _JSON_START.match(text):
        text = _without_logs(text)
        try:
            yield from parse_json(text, file, findings)
            return
        except NotJson:
            pass
    if _TABLE_START.match(text):
        message = "this is kubectl's table, not its objects; ask for them with -o yaml or -o json"
        raise _bad_file(file, message, line=1)
    if _FENCE_START.match(text):
        raise _bad_file(file, "this starts with a Markdown fence; remove the ``` lines", line=1)
    if not text.endswith("\n"):
        text += "\n"  # as kubectl does, so a block scalar at the very end has its line break
    yield from read_yaml(text, file, findings, skip)


def _without_logs(text: str) -> str:
    """`kubectl cluster-info dump` puts logs among its lists. Lines keep their numbers."""
    kept = []
    position = 0
    while start := _LOGS_START.search(text, position):
        kept.append(text[position : start.start()])
        end_mark = f"==== END logs for {start['whose']} ===="
        end = text.find(end_mark, start.end())
        position = len(text) if end < 0 else end + len(end_mark)
        kept.append("\n" * text.count("\n", start.start(), position))
    if not kept:
        return text
    return "".join(kept) + text[position:]


def documents(
    text: str, file: str, findings: Findings, skip: Container[str] = ()
) -> Iterator[Fields]:
    """Every object in a text, Lists expanded. What is wrong goes to the findings."""
    return objects_among(values(text, file, findings, skip), file, findings)


def objects_among(
    found: Iterable[tuple[Any, int]], file: str, findings: Findings
) -> Iterator[Fields]:
    try:
        for value, line in found:
            if isinstance(value, dict):
                yield from objects_in(Fields(value, file, findings, line))
            elif value is not None:
                findings.errors.append(Problem(file, line, "", _not_an_object(value)))
            if findings.is_full:
                return
    except BadInput as error:
        findings.errors += error.problems


def _not_an_object(value: Any) -> str:
    if isinstance(value, list):
        return (
            "a list is not an object; "
            "separate objects with ---, or put them under items in a kind: List"
        )
    if "{{" in str(value):
        return HELM
    return f"expected an object with apiVersion and kind, not {str(value)[:40]!r}"


def objects_in(document: Fields) -> Iterator[Fields]:
    """The document itself or, if it is a List, its items."""
    if "items" in document.data and _is_misspelt_list(document.data):
        document.error("kind", f"unknown kind {document.data['kind']!r}; did you mean List?")
        return
    if not _is_list(document.data):
        yield document
        return
    # The API server leaves the kind out of the items of a PodList and its like.
    item_kind = document.data["kind"].removesuffix("List")
    for item in document.each("items"):
        if item.data.get("kind") == "List":
            item.error("kind", "a List inside a List is not allowed")
            continue
        if item_kind:
            item.data.setdefault("apiVersion", document.data.get("apiVersion"))
            item.data.setdefault("kind", item_kind)
        # Made anew, so that its fields are named from the item and not from the List.
        yield Fields(item.data, item.file, item.findings, item.line)


def _is_misspelt_list(data: dict[str, Any]) -> bool:
    return "kind" in data and not _is_list(data) and bool(closest(str(data["kind"]), ["List"]))


def _is_list(data: dict[str, Any]) -> bool:
    """A custom kind such as AccessList, which has no items, is not one."""
    kind = data.get("kind")
    if kind == "List":
        return True
    return isinstance(kind, str) and kind.endswith("List") and "items" in data
