"""Loads in a scenario file, in and out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput
from sandbox.kinds import Ref
from sandbox.kinds.load import Load
from sandbox.model.quantity import CPU, MEMORY, format_amount, parse_milli
from sandbox.model.times import DAY_S, length
from sandbox.scenario.load_csv import Points, read_points

SHAPES = ("constant", "steps", "ramp", "wave", "csv")


def value_parser(resource: str) -> Callable[[str], int]:
    return lambda text: parse_milli(text) // (1000 if resource == MEMORY else 1)


def read_load(fields: Fields, folder: Path | None) -> Load:
    """`folder` is where a CSV is looked for; None where no file may be read."""
    fields.only(("name", "target", "resource", "percent", *SHAPES))
    fields.need("target")
    target = fields.parsed("target", Ref.parse, Ref("Deployment", "default", ""))
    resource = fields.choice("resource", (CPU, MEMORY, "custom"), CPU)
    load = Load(
        fields.name("name", target.name),
        target,
        resource,
        "steps",
        (),
        fields.integer("percent", 100, most=100_000),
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
                points=tuple(
                    sorted({s.duration("at"): s.parsed("value", value, 0) for s in steps}.items())
                )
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


def read_csv(path: Path, resource: str) -> Points:
    return read_points(path, value_parser(resource))


def load_data(load: Load) -> dict[str, Any]:
    def value(amount: int) -> str:
        return format_amount(MEMORY if load.resource == MEMORY else CPU, amount)

    data: dict[str, Any] = {
        "name": load.name,
        "target": str(load.target),
        "resource": load.resource,
    }
    if load.percent != 100:
        data["percent"] = load.percent
    if load.shape == "steps":
        if [at_s for at_s, _ in load.points] == [0]:
            return data | {"constant": value(load.points[0][1])}
        return data | {
            "steps": [{"at": length(at_s), "value": value(amount)} for at_s, amount in load.points]
        }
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
        "wave": {
            "low": value(first),
            "high": value(second),
            "period": length(first_s),
            "peak": length(second_s),
        }
    }
