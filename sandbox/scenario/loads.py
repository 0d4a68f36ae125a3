"""Loads in a scenario file, in and out."""

import csv
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sandbox.manifests.fields import Fields
from sandbox.manifests.files import read_text
from sandbox.manifests.problems import BadInput, Problem
from sandbox.model.load import Load
from sandbox.model.objects import Ref
from sandbox.model.quantity import CPU, MEMORY, format_amount, parse_milli
from sandbox.model.times import DAY_S, length, parse_duration

SHAPES = ("constant", "steps", "ramp", "wave", "csv")
Points = tuple[tuple[int, int], ...]


def value_parser(resource: str) -> Callable[[str], int]:
    return lambda text: parse_milli(text) // (1000 if resource == MEMORY else 1)


def read_load(fields: Fields, folder: Path | None) -> Load:
    """`folder` is where a CSV is looked for; None where no file may be read."""
    fields.only(("name", "target", "resource", "percent", *SHAPES))
    fields.need("target")
    target = fields.parsed("target", Ref.parse, Ref("Deployment", "default", ""))
    resource = fields.choice("resource", (CPU, MEMORY, "custom"), CPU)
    load = Load(
        fields.name("name", target.name), target, resource, "steps", (), fields.integer("percent", 100, most=100_000)
    )
    value = value_parser(resource)
    match [shape for shape in SHAPES if shape in fields]:
        case ["constant"]:
            return load._replace(points=((0, fields.parsed("constant", value, 0)),))
        case ["steps"]:
            steps = list(fields.each("steps"))
            for step in steps:
                step.only(("at", "value"))
                step.need("at", "value")
            return load._replace(
                points=tuple(sorted({s.duration("at"): s.parsed("value", value, 0) for s in steps}.items()))
            )
        case ["ramp"]:
            ramp = fields.child("ramp")
            ramp.only(("from", "to", "start", "over"))
            ramp.need("from", "to", "over")
            start_s = ramp.duration("start")
            ends = (
                (start_s, ramp.parsed("from", value, 0)),
                (start_s + max(1, ramp.duration("over")), ramp.parsed("to", value, 0)),
            )
            return load._replace(shape="ramp", points=ends)
        case ["wave"]:
            wave = fields.child("wave")
            wave.only(("low", "high", "period", "peak"))
            wave.need("low", "high")
            period_s = max(2, wave.duration("period", DAY_S))
            points = (
                (period_s, wave.parsed("low", value, 0)),
                (wave.duration("peak", period_s // 2), wave.parsed("high", value, 0)),
            )
            return load._replace(shape="wave", points=points)
        case ["csv"] if folder is None:
            fields.error("csv", "no file can be read here; give the figures as steps")
        case ["csv"] if folder:
            try:
                return load._replace(points=read_csv(folder / fields.text("csv"), resource))
            except BadInput as error:
                fields.findings.errors += error.problems
        case _:
            fields.error("", f"a load has exactly one of {', '.join(SHAPES)}")
    return load


def _seconds(text: str) -> tuple[int, bool]:
    """A time, and whether it is a date, which counts from the first row."""
    if re.fullmatch(r"[0-9]{1,13}(\.0*)?", text):
        number = int(text.partition(".")[0])
        return number // (1000 if number > 10**12 else 1), number > 10**9  # Unix time, in seconds or milliseconds
    if clock := re.fullmatch(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9]))?", text):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0), False
    if re.match(r"[0-9]{4}-", text):
        date = datetime.fromisoformat(text)
        return int((date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()), True
    try:
        return parse_duration(text), False
    except ValueError:
        raise ValueError(f"{text!r} is not a time; write seconds, 90m, 08:30 or 2026-01-05T08:30:00") from None


def read_csv(path: Path, resource: str) -> Points:
    """Two columns, time and value. Titles and a header may stand above them."""
    lines = read_text(path).split("\n")
    sample = next((line for line in lines if re.match(r'\s*"?[0-9]', line)), "")
    delimiter = next((mark for mark in "\t;|" if mark in sample), ",")
    value, points, problems, origin = value_parser(resource), dict[int, int](), list[Problem](), None
    for number, line in enumerate(lines, 1):
        cells = [
            cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
        ]
        cells = [cell for cell in cells if cell]
        if not cells or cells[0].startswith("#") or (not (points or problems) and not cells[0][0].isdigit()):
            continue
        try:
            if len(cells) != 2:
                raise ValueError(f"expected two columns, a time and a value, not {len(cells)}")
            if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", cells[1]):
                raise ValueError(f"{cells[1]!r} could be thousands or a decimal; write it with a point and no grouping")
            at_s, dated = _seconds(cells[0])
            origin = at_s * dated if origin is None else origin
            if points and at_s - origin <= next(reversed(points)):
                raise ValueError("the times must rise from row to row")
            points[at_s - origin] = value(cells[1].replace(",", "."))
        except ValueError as error:
            problems.append(Problem(str(path), number, "", str(error)))
    if problems or not points:
        raise BadInput(problems or [Problem(str(path), 1, "", "no rows with a time and a value")])
    return tuple(points.items())


def load_data(load: Load) -> dict[str, Any]:
    def value(amount: int) -> str:
        return format_amount(MEMORY if load.resource == MEMORY else CPU, amount)

    data: dict[str, Any] = {"name": load.name, "target": str(load.target), "resource": load.resource}
    if load.percent != 100:
        data["percent"] = load.percent
    if load.shape == "steps":
        if [at_s for at_s, _ in load.points] == [0]:
            return data | {"constant": value(load.points[0][1])}
        return data | {"steps": [{"at": length(at_s), "value": value(amount)} for at_s, amount in load.points]}
    (first_s, first), (second_s, second) = load.points
    if load.shape == "ramp":
        return data | {
            "ramp": {
                "from": value(first),
                "to": value(second),
                "start": length(first_s),
                "over": length(second_s - first_s),
            }
        }
    return data | {
        "wave": {"low": value(first), "high": value(second), "period": length(first_s), "peak": length(second_s)}
    }
