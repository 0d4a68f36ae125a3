"""The form for a load, with its shape in a few words."""

import re
from typing import Any

from sandbox.commands import Command
from sandbox.documents.problems import BadInput
from sandbox.kinds import Ref
from sandbox.kinds.load import Load
from sandbox.model.times import length
from sandbox.scenario.loads import SHAPES, load_data, read_csv, read_load
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs.form import EditForm, Entry, Values, parsed
from sandbox.tui.dialogs.forms.reading import Data, read_as
from sandbox.tui.files import Files

_EXAMPLES = "2 | 1 to 4 over 10m | wave 1 to 4 every 24h | 0s=1 5m=4 | FILE.csv"
_WAVE = re.compile(r"wave (?P<low>\S+) to (?P<high>\S+) every (?P<period>\S+)")
_RAMP = re.compile(r"(?P<from>\S+) to (?P<to>\S+) over (?P<over>\S+)")
_MOST_STEPS_SHOWN = 8


class LoadForm(EditForm):
    """A ramp, and the figures of a CSV file, start now."""

    def __init__(
        self,
        simulation: Simulation,
        *,
        target: Ref,
        load: Load | None,
        files: Files,
    ) -> None:
        self._simulation = simulation
        self._target = target
        self._files = files
        self._old: Data = load_data(load) if load else {}
        self._old_words = _words_of_shape(self._old)
        entries = [
            Entry("load", "total load", self._old_words, help=f"Say: {_EXAMPLES}"),
            Entry("resource", "of", self._old.get("resource", "cpu"), help="cpu, memory or custom"),
            Entry("name", "name", self._old.get("name", target.name)),
        ]
        super().__init__(f"Load on {target}", entries)

    def commands(self, values: Values) -> list[Command]:
        data = {"name": values["name"], "target": str(self._target), "resource": values["resource"]}
        data |= parsed(values, "load", lambda text: self._shape(text, values))
        load = read_as(lambda fields: read_load(fields, None), data, values)
        return [self._simulation.revision_of(load)]

    def _shape(self, text: str, values: Values) -> Data:
        if self._old and text == self._old_words:
            # The words may not say all of it, so a shape whose words are left alone stays as it is.
            return {key: self._old[key] for key in (*SHAPES, "percent") if key in self._old}
        if text.lower().endswith((".csv", ".tsv")):
            return self._shape_in_file(text, values)
        return _shape_in_words(text, self._simulation.now)

    def _shape_in_file(self, path: str, values: Values) -> Data:
        try:
            figures = read_csv(self._files.path(path), values["resource"])
        except BadInput as error:
            raise ValueError(str(error.problems[0])) from None
        now_s = self._simulation.now
        load = Load(
            name=values["name"],
            target=self._target,
            resource=values["resource"],
            shape="steps",
            points=tuple((now_s + at_s, value) for at_s, value in figures),
        )
        return load_data(load)


def _shape_in_words(text: str, now_s: int) -> Data:
    if wave := _WAVE.fullmatch(text):
        return {"wave": wave.groupdict()}
    if ramp := _RAMP.fullmatch(text):
        return {"ramp": {**ramp.groupdict(), "start": length(now_s)}}
    if "=" in text:
        return {"steps": [_step(word) for word in text.split()]}
    if not text or " " in text:
        raise ValueError(f"write one of: {_EXAMPLES}")
    return {"constant": text}


def _step(word: str) -> dict[str, Any]:
    at, equals, value = word.partition("=")
    if not equals:
        return {"at": at}  # the reader says that its value is missing
    return {"at": at, "value": value}


def _words_of_shape(data: Data) -> str:
    if "wave" in data:
        return "wave {low} to {high} every {period}".format_map(data["wave"])
    if "ramp" in data:
        return "{from} to {to} over {over}".format_map(data["ramp"])
    steps = data.get("steps")
    if not steps:
        return str(data.get("constant", "1"))
    if len(steps) > _MOST_STEPS_SHOWN:
        return f"its {len(steps):,} steps"
    return " ".join(f"{step['at']}={step['value']}" for step in steps)
