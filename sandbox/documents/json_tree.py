"""JSON streams: one value, several in a row, or several split by ---."""

import json
import math
import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.yaml.unusual import read_any
from sandbox.documents.yaml.values import (
    MOST_DEPTH,
    MOST_DOCUMENT_CHARS,
    TOO_DEEP,
    TOO_LARGE,
    Reading,
)

# Up to this size a value is read again as YAML, which finds its lines and its duplicate keys but
# is ten times slower.
SMALL_CHARS = 2_000_000

_ENVELOPE_CHARS = 1000  # how far from either end of a List its own fields are looked for
_CHUNK_CHARS = 1 << 16  # so that all the passes over one find it in the processor's cache

_GAP = re.compile(r"(?:\s+|^---[ \t]*$)*", re.MULTILINE)
_ITEMS_START = re.compile(r'"items"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*(,?)\s*")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
# A JSON string may hold these as they are. YAML would fold them as line breaks, or refuse them.
_NOT_RAW_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def _finite_or_text(text: str) -> float | str:
    """As the YAML readers have it, so that a file's size does not change its values."""
    number = float(text)
    return number if math.isfinite(number) else text


_decode = json.JSONDecoder(parse_float=_finite_or_text, parse_constant=str).raw_decode


class NotJson(Exception):
    """The text may still be YAML in flow style."""


class _Found(NamedTuple):
    """A value, and where it stands in the text."""

    value: Any
    start: int
    end: int


class _LineCounter:
    """The lines of positions that only ever rise, for one pass over the text in all."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self.line = 1

    def line_at(self, position: int) -> int:
        self.line += self._text.count("\n", self._position, position)
        self._position = position
        return self.line


def parse_json(text: str, file: str, findings: Findings) -> Iterator[tuple[Any, int]]:
    """Each value with its line. A large List comes item by item, so no dump is built whole."""
    if len(text) > SMALL_CHARS:
        return _parse_large(text, file)
    return _parse_small(text, file, findings)


def _parse_small(text: str, file: str, findings: Findings) -> Iterator[tuple[Any, int]]:
    try:
        values = list(_values(text, 0))
    except (ValueError, RecursionError):
        raise NotJson from None

    lines = _LineCounter(text)
    for value, start, end in values:
        line = lines.line_at(start)
        source = _NOT_RAW_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text[start:end])
        try:
            with_lines = list(read_any(source, Reading(file, findings), first_line=line))
        except BadInput:
            if _too_deep(source):
                raise
            # JSON allows a little that libyaml does not, such as surrogate pairs.
            yield value, line
        else:
            yield from with_lines


def _parse_large(text: str, file: str) -> Iterator[tuple[Any, int]]:
    if _too_deep(text):
        raise BadInput([Problem(file, 1, "", TOO_DEEP)])

    lines = _LineCounter(text)
    any_read = False
    try:
        for found in _items_and_values(text):
            any_read = True
            if found.end - found.start > MOST_DOCUMENT_CHARS and not _holds_many(found.value):
                raise BadInput([Problem(file, lines.line_at(found.start), "", TOO_LARGE)])
            yield found.value, lines.line_at(found.start)
    except ValueError as error:
        if not any_read:
            raise NotJson from None
        raise BadInput([_syntax_problem(error, file, last_line=lines.line)]) from None


def _holds_many(value: Any) -> bool:
    return isinstance(value, dict) and ("items" in value or value.get("kind") == "Workspace")


def _syntax_problem(error: ValueError, file: str, last_line: int) -> Problem:
    reason = str(error)
    line = last_line
    if isinstance(error, json.JSONDecodeError):
        reason = error.msg
        line = error.lineno
    return Problem(file, line, "", f"not valid JSON: {reason}; was the file cut short?")


def _values(text: str, position: int) -> Iterator[_Found]:
    while (start := _after_gap(text, position)) < len(text):
        value, position = _decode(text, start)
        yield _Found(value, start, position)


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    assert gap  # it may be empty
    return gap.end()


def _items_and_values(text: str) -> Iterator[_Found]:
    """The items of a List that opens the text, and then any further values."""
    position = 0
    if head := _list_head(text):
        fields, position = head
        position = yield from _items(text, position, _list_tail(text) | fields)
        position = _end_of_list(text, position)
    yield from _values(text, position)


def _items(text: str, position: int, list_fields: dict[str, Any]) -> Generator[_Found, None, int]:
    """Returns the position of the closing bracket."""
    # The API server leaves the kind out of the items of a PodList and its like.
    item_kind = str(list_fields.get("kind", "")).removesuffix("List")
    implied = {"apiVersion": list_fields.get("apiVersion"), "kind": item_kind}
    while not text.startswith("]", position):
        item, end = _decode(text, position)
        if item_kind and isinstance(item, dict):
            item = implied | item
        yield _Found(item, position, end)

        comma = _COMMA.match(text, end)
        assert comma  # it may be empty
        position = comma.end()
        if not comma[1] and not text.startswith("]", position):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
    return position


def _end_of_list(text: str, closing_bracket: int) -> int:
    """What follows the items is checked as the end of a List that has none."""
    opening = '{"items": ['
    _, length = _decode(opening + text[closing_bracket:])
    return closing_bracket + length - len(opening)


def _list_head(text: str) -> tuple[dict[str, Any], int] | None:
    """The fields before a top-level "items", and where its first item starts."""
    match = _ITEMS_START.search(text, 0, _ENVELOPE_CHARS)
    if not match:
        return None
    try:
        return json.loads(text[: match.end()] + "]}"), match.end()
    except ValueError:  # these items are not at the top level
        return None


def _list_tail(text: str) -> dict[str, Any]:
    """The fields after a top-level "items". With sorted keys, the kind is among them."""
    after_items = text[-_ENVELOPE_CHARS:].rpartition("]")[2]
    try:
        return dict(json.loads("{" + after_items.lstrip().removeprefix(",")))
    except ValueError:
        return {}


def _too_deep(text: str) -> bool:
    """Peels off the innermost brackets, one level at a time, and sees whether any are left."""
    brackets = _brackets_outside_strings(text)
    for _ in range(MOST_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    never_closed = b"[" * (MOST_DEPTH + 1)
    return b"[]" in brackets or never_closed in brackets


def _brackets_outside_strings(text: str) -> bytes:
    """Braces become brackets. Only methods of bytes are fast enough for a text of gigabytes."""
    pieces = []
    open_escape = b""  # a backslash that ended the chunk before
    for start in range(0, len(text), _CHUNK_CHARS):
        chunk = open_escape + text[start : start + _CHUNK_CHARS].encode(errors="replace")
        if b"\\" in chunk:  # looking for one byte is twenty times as fast as for two
            chunk = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
        open_escape = b"\\" if chunk.endswith(b"\\") else b""
        quotes_and_brackets = chunk.translate(None, _NOT_STRUCTURE)
        # Few strings hold a bracket, so this leaves little for the slower pattern below.
        pieces.append(quotes_and_brackets.replace(b'""', b""))
    brackets = re.sub(rb'"[^"]*"', b"", b"".join(pieces))
    return brackets.translate(bytes.maketrans(b"{}", b"[]"))
