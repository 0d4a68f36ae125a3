"""A fast reader for YAML in plain block style, as kubectl and Helm print it.

Manifests repeat their lines, so each distinct line is taken apart once. An entry that is more than a one-line scalar
or a nested block goes to the full reader on its own. Anything else, every error included, raises Unusual, and the
full reader takes the whole text. A property test holds the two readers equal.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import compress, count
from typing import Any

from sandbox.documents.problems import BadInput
from sandbox.documents.yaml_tree import MOST_DEPTH, WORDS, Builder, Map, plain_scalar

_LINE = re.compile(r"( *)(-(?: +|$))?(?:([\w./][^ #]{0,200}?):(?: +|$))?(.*)")
_TEXT_ENTRY = re.compile(r"( *)((?:- )?)([A-Za-z]{1,200}): ([A-Za-z/][-A-Za-z0-9_./]*)")
_QUOTED = re.compile(r"""(?:"([^"\\]*)"|'([^']*)')(?: +#.*)? *""")
_PLAIN_START = re.compile(r"""[^-?:,\[\]{}#&*!|>'"%@`]|-[^ ]""")


class Unusual(Exception):
    """The text needs the full reader."""


class _Shape(Enum):
    OPEN = auto()  # nothing more on this line
    EMPTY_MAP = auto()
    OTHER = auto()


# The indent; the column after a list's dash, or else the indent again; the key; a scalar or a _Shape.
# A named tuple would be made, and taken apart, at half the speed.
_Token = tuple[int, int, str | None, Any]
_END: _Token = (-1, -1, None, None)


@lru_cache(maxsize=16384)
def _token(line: str) -> _Token | None:
    """None for a blank line or a comment."""
    if usual := _TEXT_ENTRY.fullmatch(
        line
    ):  # most of the lines that are new: a name, or some other word
        spaces, dash, key, word = usual.groups()
        if key not in WORDS and word not in WORDS:
            return len(spaces), len(spaces) + len(dash), key, word
    match = _LINE.fullmatch(line)
    if not match or not line.isprintable():
        raise Unusual
    spaces, dash, key, rest = match.groups()
    indent, inner = len(spaces), len(spaces) + len(dash or "")
    if key in WORDS:  # "on" and its like are not text
        return indent, inner, None, _Shape.OTHER
    value = _value(rest)
    return None if value is _Shape.OPEN and not (dash or key) else (indent, inner, key, value)


def _value(text: str) -> Any:
    if not text or text[0] == "#":
        return _Shape.OPEN
    if _PLAIN_START.match(text):
        text = text.partition(" #")[0].rstrip(" ")
        return _Shape.OTHER if ": " in text or text.endswith(":") else plain_scalar(text)
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1] or quoted[2] or ""
    return _Shape.EMPTY_MAP if text == "{}" else _Shape.OTHER


class BlockReader:
    """Each method takes the index of its first token, and returns its value and the index after its last."""

    def __init__(self, text: str, first_line: int, builder: Builder) -> None:
        self.builder, self.first_line = builder, first_line
        self.text_lines = text.split("\n")
        tokens = list(map(_token, self.text_lines))
        self.numbers = list(compress(count(first_line), tokens))
        self.numbers.append(first_line + len(tokens))
        self.tokens = [*filter(None, tokens), _END]

    def read(self, depth: int) -> tuple[Any, int]:
        """The text's one collection, and its line."""
        value, at = self.collection(0, depth)
        if self.tokens[at] is not _END:
            raise Unusual
        return value, self.numbers[0]

    def collection(self, at: int, depth: int) -> tuple[Any, int]:
        indent, inner, _, _ = self.tokens[at]
        return self.sequence(at, depth) if inner > indent else self.mapping(at, depth)

    def mapping(self, at: int, depth: int) -> tuple[Map, int]:
        if depth > MOST_DEPTH:
            raise Unusual
        tokens, numbers = self.tokens, self.numbers
        mapping = Map()
        lines: dict[str, int] = {}
        mapping.line, mapping.lines = numbers[at], lines
        _, column, key, value = tokens[at]
        while True:
            if key is None or key in lines:
                raise Unusual
            if type(value) is not _Shape and tokens[at + 1][0] <= column:
                mapping[key], lines[key] = value, numbers[at]
                at += 1
            else:
                number = numbers[at]
                value, at = self.entry(at, key, depth)
                if key not in self.builder.skip or not isinstance(value, dict | list):
                    mapping[key], lines[key] = value, number
            indent, inner, key, value = tokens[at]
            if indent < column:
                return mapping, at
            if inner != column or indent != column:
                raise Unusual

    def entry(self, at: int, key: str, depth: int) -> tuple[Any, int]:
        """The value of a key that is not followed by a one-line scalar."""
        _, column, _, value = self.tokens[at]
        indent, inner, next_key, _ = self.tokens[at + 1]
        if value is _Shape.OPEN:
            if inner > indent >= column:
                return self.sequence(at + 1, depth + 1)
            if indent <= column:
                return None, at + 1
            if next_key:
                return self.mapping(at + 1, depth + 1)
        elif value is _Shape.EMPTY_MAP and indent <= column and depth < MOST_DEPTH:
            empty = Map()
            empty.line, empty.lines = self.numbers[at], {}
            return empty, at + 1
        holder, at = self.fragment(at, column, depth)
        return holder.get(key, []), at  # the full reader leaves out what is to be skipped

    def sequence(self, at: int, depth: int) -> tuple[list[Any], int]:
        if depth > MOST_DEPTH:
            raise Unusual
        items: list[Any] = []
        column = self.tokens[at][0]
        while True:
            indent, inner, key, value = self.tokens[at]
            if indent != column or inner == indent:
                return items, at
            if key:
                value, at = self.mapping(at, depth + 1)
            elif type(value) is not _Shape and self.tokens[at + 1][0] <= column:
                at += 1
            else:
                (value,), at = self.fragment(at, column, depth)
            items.append(value)

    def fragment(self, at: int, column: int, depth: int) -> tuple[Any, int]:
        """By the full reader: a line from this column on, and the deeper lines below it."""
        end = at + 1
        while self.tokens[end][0] > column:
            end += 1
        first, *rest = self.text_lines[
            self.numbers[at] - self.first_line : self.numbers[end] - self.first_line
        ]
        text = "\n".join([" " * column + first[column:], *rest]) + (
            "" if self.tokens[end] is _END else "\n"
        )
        try:
            [(value, _)] = self.builder.documents(text, self.numbers[at], depth)
        except BadInput:
            raise Unusual from None
        return value, end
