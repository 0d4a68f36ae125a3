"""JSON streams: one value, several in a row, or several split by ---."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.yaml_tree import MOST_DEPTH, parse_yaml

# Up to this size a value is read again as YAML, which finds its lines and duplicate keys but is ten times slower.
SMALL_CHARS = 2_000_000

_GAP = re.compile(r"(?:\s+|^---[ \t]*$)*", re.MULTILINE)
_LIST_START = re.compile(r'"items"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*(,?)\s*")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_decode = json.JSONDecoder().raw_decode


class NotJson(Exception):
    """The text may still be YAML in flow style."""


def parse_json(text: str, file: str, findings: Findings) -> Iterator[tuple[Any, int]]:
    """Each value with its line. A large List comes item by item, so that a dump is never in memory whole."""
    if len(text) > SMALL_CHARS:
        if _too_deep(text):
            raise BadInput([Problem(file, 1, "", f"nested more than {MOST_DEPTH} deep")])
        yield from _large(text, file)
        return
    try:
        values = list(_values(text, 0))
    except (ValueError, RecursionError):
        raise NotJson from None
    line, counted = 1, 0
    for value, start, end in values:
        line, counted = line + text.count("\n", counted, start), start
        try:
            yield from list(parse_yaml(text[start:end], file, findings, line))
        except BadInput:
            # JSON allows a little that libyaml does not, such as surrogate pairs.
            if _too_deep(text[start:end]):
                raise
            yield value, line


def _skip_gap(text: str, position: int) -> int:
    match = _GAP.match(text, position)
    return match.end() if match else position


def _values(text: str, position: int) -> Iterator[tuple[Any, int, int]]:
    while (position := _skip_gap(text, position)) < len(text):
        value, end = _decode(text, position)
        yield value, position, end
        position = end


def _large(text: str, file: str) -> Iterator[tuple[Any, int]]:
    position, line, counted, given = 0, 1, 0, False
    try:
        for value, position in _large_values(text):
            line, counted, given = line + text.count("\n", counted, position), position, True
            yield value, line
    except ValueError as error:
        if not given:
            raise NotJson from None
        message = f"not valid JSON: {getattr(error, 'msg', error)}; was the file cut short?"
        raise BadInput([Problem(file, getattr(error, "lineno", line), "", message)]) from None


def _large_values(text: str) -> Iterator[tuple[Any, int]]:
    position = 0
    if head := _list_head(text):
        fields, position = head
        fields = _list_tail(text) | fields
        item_kind = str(fields.get("kind", "")).removesuffix("List")
        while not text.startswith("]", position):
            item, end = _decode(text, position)
            if item_kind and isinstance(item, dict):
                item = {"apiVersion": fields.get("apiVersion"), "kind": item_kind} | item
            yield item, position
            comma = _COMMA.match(text, end)
            assert comma
            position = comma.end()
            if not comma[1] and not text.startswith("]", position):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
        stub = '{"items": ['
        position += _decode(stub + text[position:])[1] - len(stub)
    for value, start, _ in _values(text, position):
        yield value, start


def _list_head(text: str) -> tuple[dict[str, Any], int] | None:
    """The fields before a top-level "items", and where its first item starts."""
    if match := _LIST_START.search(text, 0, 1000):
        try:
            return json.loads(text[: match.end()] + "]}"), match.end()
        except ValueError:
            pass
    return None


def _list_tail(text: str) -> dict[str, Any]:
    """The fields after a top-level "items": with sorted keys, the kind is among them."""
    try:
        return dict(json.loads("{" + text[-1000:].rpartition("]")[2].lstrip().removeprefix(",")))
    except ValueError:
        return {}


def _too_deep(text: str) -> bool:
    """Strips all but the brackets outside strings, then peels one level of them at a time."""
    step = 1 << 24
    pieces, carried = [], b""
    for start in range(0, len(text), step):
        piece = (carried + text[start : start + step].encode(errors="replace")).replace(
            b"\\\\", b""
        )
        carried = b"\\" if piece.endswith(b"\\") else b""
        pieces.append(
            piece.replace(b'\\"', b"").translate(None, _NOT_STRUCTURE).replace(b'""', b"")
        )
    brackets = re.sub(rb'"[^"]*"', b"", b"".join(pieces)).translate(bytes.maketrans(b"{}", b"[]"))
    for _ in range(MOST_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    return b"[]" in brackets or b"[" * (MOST_DEPTH + 1) in brackets
