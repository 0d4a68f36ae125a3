"""The form for a load, with its shape in a few words or in a CSV file."""

from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sandbox.commands import Apply, Command
from sandbox.documents.problems import BadInput
from sandbox.kinds import Load, Ref
from sandbox.model.value import replace
from sandbox.scenario.loads import read_csv
from sandbox.scenario.phrases.loads import SHAPE_EXAMPLES, load_phrases, load_with
from sandbox.scenario.phrases.reading import FieldError, parsed
from sandbox.scenario.usage.series import Points
from sandbox.tui.dialogs.form import EditForm, Entry, Values
from sandbox.tui.disk.chores import PATIENCE_S, Chores
from sandbox.tui.session import Session

_MOST_STEPS_SHOWN = 8


class _Source(NamedTuple):
    path: Path
    resource: str


class _StillReading(FieldError):
    def __init__(self) -> None:
        super().__init__("total", "the file is still being read…")


class LoadForm(EditForm):
    """A ramp, and the figures of a CSV file, start now."""

    COMMAND_ROWS = 2

    def __init__(self, session: Session, *, target: Ref, load: Load | None) -> None:
        self._target = target
        self._old = load
        self._files = session.files
        self._chores = Chores(session.options.scripted)
        self._source: _Source | None = None
        self._figures: Future[Points] = Future()
        self._applies_when_read = False

        phrases = load_phrases(load)
        self._first_words = phrases["total"] or "1"
        if load and len(load.points) > _MOST_STEPS_SHOWN:
            self._first_words = f"its {len(load.points):,} steps"
        entries = [
            Entry("total", "total load", self._first_words, help=f"{SHAPE_EXAMPLES} | FILE.csv"),
            Entry("resource", "of", phrases["resource"], help="cpu, memory or custom"),
            Entry("name", "name", load.name if load else target.name),
        ]
        super().__init__(session.view, f"Load on {target}", entries)

    def check(self, values: Values) -> str:
        self._applies_when_read = False
        return super().check(values)

    def submit(self, values: Values) -> None:
        if self._figures.done() and self._figures.exception():
            self._source = None  # the file may have been put right since
        try:
            super().submit(values)
        except _StillReading:
            self._applies_when_read = True
            raise

    def commands(self, values: Values) -> list[Command]:
        changes = {"target": str(self._target), "resource": values["resource"]}
        words = values["total"]
        is_file = words.lower().endswith((".csv", ".tsv"))
        if is_file:
            changes["total"] = "0"
        elif not self._old or words != self._first_words:
            changes["total"] = words

        now_s = self.view.state.now
        load = load_with(values["name"], None if is_file else self._old, changes, now_s)
        if is_file:
            source = _Source(parsed(values, "total", self._files.path), load.resource)
            points = tuple((now_s + at_s, value) for at_s, value in self._figures_in(source))
            load = replace(load, points=points)
        return [Apply(load)]

    def _figures_in(self, source: _Source) -> Points:
        if source != self._source:
            self._source = source
            self._figures = self._chores.read(partial(read_csv, *source))
            if not wait([self._figures], PATIENCE_S).done:
                self._figures.add_done_callback(lambda _: self.call_later(self._has_been_read))
        if not self._figures.done():
            raise _StillReading
        try:
            return self._figures.result()
        except BadInput as error:
            raise FieldError("total", str(error.problems[0])) from None

    def _has_been_read(self) -> None:
        if self._applies_when_read and self._figures.done() and not self._figures.exception():
            self.action_submit()
        else:
            self.check_again()
