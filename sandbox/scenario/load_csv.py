"""A load's figures from a CSV file, as monitoring tools and spreadsheets save one."""

import csv
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from sandbox.documents.files import read_text
from sandbox.documents.problems import BadInput, Problem
from sandbox.model.times import parse_duration

Points = tuple[tuple[int, int], ...]
_FIGURE = re.compile(r"[-+−]?\.?[0-9]")
_TIME_ALONE = re.compile(
    r"[0-9][-+0-9:./TZhms ]*"
)  # a first row whose value is missing is no title
_TIME_HEADING = re.compile(r"\b(time|timestamp|date|datetime|at|seconds)\b", re.IGNORECASE)


def read_points(path: Path, value: Callable[[str], int]) -> Points:
    """Two columns, time and value. Titles and a header may stand above them."""
    lines = read_text(path).splitlines()
    delimiter = max(
        "\t;|,", key=lambda mark: sum(_has_figures(_cells(line, mark)) for line in lines[:50])
    )
    decimal_commas = any(
        re.search(r"[0-9],[0-9]", cell) for line in lines[:1000] for cell in _cells(line, delimiter)
    )
    points: dict[int, int] = {}
    problems: list[Problem] = []
    origin_s, first_dated, value_first = 0, False, False
    for number, line in enumerate(lines, 1):
        cells = _cells(line, delimiter)
        if not cells or cells[0].startswith("#"):
            continue
        if not (points or problems or _has_figures(cells) or _TIME_ALONE.fullmatch(cells[0])):
            value_first = [bool(_TIME_HEADING.search(cell)) for cell in cells] == [False, True]
            continue
        try:
            if len(cells) > 2:  # columns of text, such as a pod's name or a note, decide nothing
                cells = [cell for cell in cells if _FIGURE.match(cell)]
            if len(cells) != 2:
                raise ValueError(f"expected two columns, a time and a value, not {len(cells)}")
            when, figure = reversed(cells) if value_first else cells
            at_s, dated = _seconds(when)
            if not points:
                origin_s, first_dated = at_s if dated else 0, dated
            elif dated != first_dated:
                raise ValueError("some times are dates and some are not; write them all one way")
            elif at_s - origin_s <= next(reversed(points)):
                raise ValueError("the times must rise from row to row")
            points[at_s - origin_s] = value(_with_point(figure, decimal_commas))
        except ValueError as error:
            problems.append(Problem(str(path), number, "", str(error)))
    if problems or not points:
        raise BadInput(problems or [Problem(str(path), 1, "", "no rows with a time and a value")])
    return tuple(points.items())


def _cells(line: str, delimiter: str) -> list[str]:
    row = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in row if cell.strip()]


def _has_figures(cells: list[str]) -> bool:
    """Tells a row of data, sound or not, from a title or a header."""
    return len(cells) > 1 and any(_FIGURE.match(cell) for cell in cells)


def _with_point(figure: str, decimal_commas: bool) -> str:
    grouped = re.fullmatch(r"[1-9][0-9]{0,2}([,.])[0-9]{3}[A-Za-z]*", figure)
    if grouped and (grouped[1] == "," or decimal_commas):
        raise ValueError(
            f"{figure!r} could be thousands or a decimal; use points for all decimals, and no grouping"
        )
    return figure.replace(",", ".")


def _seconds(text: str) -> tuple[int, bool]:
    """A time, and whether it is a date, which counts from the first row."""
    if re.fullmatch(r"[0-9]{1,13}([.,]0*)?", text):
        number = int(re.split("[.,]", text)[0])
        return number // (
            1000 if number > 10**12 else 1
        ), number > 10**9  # Unix time, in seconds or milliseconds
    if clock := re.fullmatch(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9]))?", text):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0), False
    try:
        if not re.match(r"[0-9]{4}[-/]", text):
            return parse_duration(text), False
        date = datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        raise ValueError(
            f"{text!r} is not a time; write seconds, 90m, 08:30 or 2026-01-05T08:30:00"
        ) from None
    return int((date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()), True
