"""YAML streams, cut into documents, and a large List into its items, so that a dump is never built whole."""

import re
from collections.abc import Container, Iterator
from typing import Any

from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.yaml_lines import BlockReader, Unusual
from sandbox.documents.yaml_tree import HELM, MOST_ALIASED_VALUES, Builder

LARGE_CHARS = 1_000_000

_DOCUMENT = re.compile(r"\n(?=---(?:[ \t\n]|\Z))")
_BARE_MARKER = re.compile(r"---(?: +#[ -~]*| *)(?=\n)")
_ITEMS = re.compile(r"\nitems:\n(?=- )")
_AFTER_ITEMS = re.compile(r"\n(?=[^- #\n])")
_ITEM = re.compile(r"\n(?=- )")


def read_yaml(
    text: str, file: str, findings: Findings, skip: Container[str] = ()
) -> Iterator[tuple[Any, int]]:
    """Each document with its line. A syntax error ends only its own document; all of them are raised at the end."""
    builder = Builder(file, findings, skip)
    if text.startswith("%") or "\n%" in text:  # a directive belongs to the document after it
        yield from builder.documents(text)
        return
    problems: list[Problem] = []
    for document, line in _cut(text, _DOCUMENT, 0, len(text), 1):
        builder.anchors.clear()
        try:
            yield from (_large if len(document) > LARGE_CHARS else _read)(document, line, builder)
        except BadInput as error:
            problems += error.problems
            if problems[-1].message == HELM or builder.aliased > MOST_ALIASED_VALUES:
                break  # the rest would only say the same
    if problems:
        raise BadInput(problems)


def _cut(
    text: str, boundary: re.Pattern[str], start: int, end: int, line: int
) -> Iterator[tuple[str, int]]:
    """The pieces of text[start:end], each with its line."""
    for match in boundary.finditer(text, start, end):
        piece = text[start : match.end()]
        yield piece, line
        start, line = match.end(), line + piece.count("\n")
    yield text[start:end], line


def _read(text: str, line: int, builder: Builder, depth: int = 1) -> list[tuple[Any, int]]:
    marker = _BARE_MARKER.match(text)
    warnings, aliased, anchors = (
        len(builder.findings.warnings),
        builder.aliased,
        dict(builder.anchors),
    )
    try:
        return [BlockReader(text[marker.end() :] if marker else text, line, builder).read(depth)]
    except Unusual:
        del builder.findings.warnings[warnings:]
        builder.aliased, builder.anchors = aliased, anchors
    return list(builder.documents(text, line, depth))


def _large(text: str, line: int, builder: Builder) -> Iterator[tuple[Any, int]]:
    """A List as kubectl prints it comes as many Lists of one item each."""
    if items := _ITEMS.search(text):
        after = _AFTER_ITEMS.search(text, items.end())
        start, end = items.end(), after.end() if after else len(text)
        if envelope := _envelope(text[:start] + text[end:], builder):
            for item, first in _cut(text, _ITEM, start, end, line + text.count("\n", 0, start)):
                for value, _ in _read(item, first, builder, depth=2):
                    yield envelope | {"items": value}, first
            return
    yield from _read(text, line, builder)


def _envelope(text: str, builder: Builder) -> dict[str, Any] | None:
    """A List's own fields, if that is what this text is and there is nothing to say about it."""
    trial = Builder(builder.file, Findings())
    try:
        [(fields, _)] = trial.documents(text)
    except (BadInput, ValueError):
        return None
    is_list = isinstance(fields, dict) and str(fields.get("kind")).endswith("List")
    return fields if is_list and not (trial.anchors or trial.findings.warnings) else None
