"""Printing. Results go to standard output; warnings, progress and errors to standard error."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any

from sandbox.documents.problems import MOST_SHOWN, Problem
from sandbox.explain.lines import Line, Tone
from sandbox.model.text import printable

_COLOURS = {Tone.HEAD: "1", Tone.GOOD: "32", Tone.BAD: "31", Tone.WAIT: "33", Tone.DIM: "2"}
_MARKDOWN = str.maketrans(
    {sign: "\\" + sign for sign in "\\`*_[]|~#@$"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)


def _coloured() -> bool:
    return not os.environ.get("NO_COLOR") and bool(
        sys.stdout.isatty() or os.environ.get("FORCE_COLOR")
    )


def paint(text: str, tone: Tone) -> str:
    return f"\x1b[{_COLOURS[tone]}m{text}\x1b[0m" if tone in _COLOURS and _coloured() else text


def safe(text: str) -> str:
    """One line of text that cannot drive the terminal."""
    return printable(text).replace("\n", " ")


def print_lines(lines: Iterable[Line]) -> None:
    print("\n".join(paint(safe(str(line)), line.tone) for line in lines))


def print_json(data: Any, one_line: bool = False) -> None:
    """Indented for a terminal, and compact for a program."""
    if one_line or not sys.stdout.isatty():
        print(json.dumps(data, separators=(",", ":"), check_circular=False))
    else:
        print(json.dumps(data, indent=2))


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


def warn(problems: Iterable[Problem]) -> None:
    problems = list(dict.fromkeys(problems))
    for problem in problems[:MOST_SHOWN]:
        tell(f"warning: {problem}")
    if len(problems) > MOST_SHOWN:
        tell(f"and {len(problems) - MOST_SHOWN:,} more warnings")


def markdown(text: str) -> str:
    """Users' text as text: it makes no table cell, emphasis, image or tag."""
    return safe(text).translate(_MARKDOWN)


def markdown_table(rows: list[list[str]], right: tuple[int, ...] = ()) -> str:
    rule = ["--:" if column in right else "---" for column in range(len(rows[0]))]
    head, *body = ([markdown(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))


def _code(text: str) -> str:
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {safe(text)} {fence}" if "`" in text else f"`{safe(text)}`"


def markdown_lines(lines: Iterable[Line]) -> str:
    """Headings stay headings; the rest become a list."""
    parts = []
    for line in filter(lambda line: line.text, lines):
        text = (
            _code(line.text) if line.tone is Tone.CODE else markdown(str(line._replace(indent=0)))
        )
        if line.tone is Tone.HEAD and not line.indent:
            parts.append(f"\n### {text}\n")
        else:
            parts.append(f"  - {text}" if line.indent else f"- {text}")
    return "\n".join(parts).strip()
