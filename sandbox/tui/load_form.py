"""The form for a load."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sandbox.commands import Apply, Command
from sandbox.documents.problems import BadInput
from sandbox.engine.state import State
from sandbox.kinds import Ref
from sandbox.kinds.load import Load
from sandbox.model.times import length
from sandbox.scenario.loads import SHAPES, load_data, read_csv, read_load
from sandbox.tui.dialogs import Entry
from sandbox.tui.forms import Made, Values, parsed, read_as

_EXAMPLES = "2 | 1 to 4 over 10m | wave 1 to 4 every 24h | 0s=1 5m=4 | FILE.csv"
_MOST_STEPS_SHOWN = 8


def _shape(text: str, now_s: int) -> dict[str, Any]:
    if match := re.fullmatch(r"wave (\S+) to (\S+) every (\S+)", text):
        return {"wave": dict(zip(("low", "high", "period"), match.groups(), strict=True))}
    if match := re.fullmatch(r"(\S+) to (\S+) over (\S+)", text):
        return {
            "ramp": dict(zip(("from", "to", "over"), match.groups(), strict=True))
            | {"start": length(now_s)}
        }
    if "=" in text:
        return {
            "steps": [
                dict(zip(("at", "value"), step.split("=", 1), strict=False))
                for step in text.split()
            ]
        }
    if not text or " " in text:
        raise ValueError(f"write one of: {_EXAMPLES}")
    return {"constant": text}


def _shape_words(data: dict[str, Any]) -> str:
    if "wave" in data:
        return "wave {low} to {high} every {period}".format_map(data["wave"])
    if "ramp" in data:
        return "{from} to {to} over {over}".format_map(data["ramp"])
    if len(steps := data.get("steps", ())) > _MOST_STEPS_SHOWN:
        return f"its {len(steps):,} steps"
    return " ".join(f"{step['at']}={step['value']}" for step in steps) or str(
        data.get("constant", "1")
    )


def load_form(state: State, target: Ref, load: Load | None, path_of: Callable[[str], Path]) -> Made:
    """A ramp, and the figures of a CSV file, start now. A shape whose words are left alone stays as it is."""
    old = load_data(load) if load else {}
    words = _shape_words(old)
    entries = [
        Entry("load", "total load", words, help=f"Say: {_EXAMPLES}"),
        Entry("resource", "of", old.get("resource", "cpu"), help="cpu, memory or custom"),
        Entry("name", "name", old.get("name", target.name)),
    ]

    def build(values: Values) -> list[Command]:
        resource = values["resource"].strip()
        data = {"name": values["name"].strip(), "target": str(target), "resource": resource}

        def shape(text: str) -> dict[str, Any]:
            if load and text == words:
                return {key: value for key, value in old.items() if key in (*SHAPES, "percent")}
            if not text.lower().endswith((".csv", ".tsv")):
                return _shape(text, state.now)
            try:
                points = tuple(
                    (state.now + at_s, value) for at_s, value in read_csv(path_of(text), resource)
                )
            except BadInput as error:
                raise ValueError(str(error.problems[0])) from None
            return load_data(Load(data["name"], target, resource, "steps", points))

        whole = data | parsed(values, "load", shape)
        return [
            Apply(
                read_as(
                    lambda fields: read_load(fields, None), whole, [entry.key for entry in entries]
                )
            )
        ]

    return entries, build
