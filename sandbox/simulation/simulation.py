"""The front door. The command line, the app, lessons, demos and users' programs all come in here.

The first half of `Simulation` is public, and docs/python.md describes it: it takes text and gives
plain values. The second half is for our own front ends, which speak in commands and refs.
"""

import copy
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sandbox.admission.result import Admitted
from sandbox.autoscalers.protocol import PhaseReport
from sandbox.commands import Apply, Command, Edit, SetRules
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.sources import Source, documents_in, read_documents
from sandbox.documents.store import Document, plain_copy
from sandbox.engine.objects import lookup
from sandbox.engine.objects.admitting import admit_here
from sandbox.engine.objects.documents import current_document, whole_document
from sandbox.engine.outcome import last_load_change_s
from sandbox.engine.state import State
from sandbox.events import DECISIONS
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line
from sandbox.explain.result import cluster_data
from sandbox.explain.view import View
from sandbox.kinds import Load, Object, Pool, Ref
from sandbox.kubectl.words import Words
from sandbox.model.moments import Moment, Stage
from sandbox.model.times import length
from sandbox.scenario import storage
from sandbox.scenario.expect import Expectation, Outcome, judge
from sandbox.scenario.export import present_setup
from sandbox.scenario.from_preset import is_edited_preset
from sandbox.scenario.load import is_changed_preset, load
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.timeline import entry_data
from sandbox.scenario.workspace import scenario_text
from sandbox.simulation import arguments, command_lines, editing, getting, workspaces
from sandbox.simulation.answers import Event, Explanation, explanation
from sandbox.simulation.arguments import PathLike, SettingValue, Time, as_bad_input
from sandbox.simulation.forecast import look_ahead
from sandbox.simulation.running import Goal, GoOn, advance, always, until_settled

if TYPE_CHECKING:
    from sandbox.explain.diagnosis.findings import Diagnosis


class Simulation:
    """A cluster with a clock that moves only when it is told to.

    A call that raises BadInput or Refused leaves it as it was. One simulation is for one thread at
    a time; a fork is independent of it.
    """

    def __init__(self, scenario: Scenario, *, unattended: bool = False) -> None:
        """Programs use `Simulation.open`."""
        self.scenario = scenario
        self.history = workspaces.open_history(scenario, unattended)
        self.lacks = tuple(workspaces.what_it_lacks(self.history))
        self.warnings: tuple[str, ...] = (*map(str, scenario.warnings), *self.lacks)
        # Written once, and shared with forks: it never changes, and may be large.
        self._scenario_text: list[str] = []

    @classmethod
    def open(
        cls,
        scenario: PathLike | None = None,
        *,
        files: PathLike | Iterable[PathLike] = (),
        rules: str | None = None,
        profile: str | None = None,
        settings: Mapping[str, SettingValue] | None = None,
    ) -> Self:
        """Opens a preset, a scenario file or a workspace. With no scenario and no files, the tour.

        The other arguments are the command line's `-f`, `--rules`, `--profile` and `--set`.
        """
        name = None if scenario is None else arguments.path(scenario)
        if scenario is not None and not isinstance(scenario, str):
            name = str(Path(scenario).absolute())  # a Path never means a preset
        paths = arguments.paths(files)
        options = arguments.options(rules, profile, settings)

        loaded = load(name, paths, options)
        if is_changed_preset(name, paths, options) or is_edited_preset(loaded, options):
            loaded = loaded._replace(expectations=())
        return cls(loaded, unattended=True)

    def __repr__(self) -> str:
        return f"<Simulation {self.scenario.setup.name} at {length(self.now)}>"

    @property
    def now(self) -> int:
        """The clock, in seconds from the start."""
        return self.history.state.now

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What had to be chosen because the input has no Scenario."""
        return self.scenario.assumptions

    @property
    def events(self) -> list[Event]:
        """Everything that has happened, oldest first."""
        return [Event.of(event) for event in self.history.log.everything()]

    def apply(self, manifest: Source) -> str:
        """Applies YAML or JSON text, a dict, a list of dicts or a Path: all of it or none of it.

        Returns what `kubectl apply` would print. Raises Refused if admission denies any of it.
        """
        findings = Findings()
        return self._apply(documents_in(manifest, findings), findings)

    def kubectl(self, line: str) -> str:
        """Carries out one line of the command bar, and returns what kubectl would print."""
        line = arguments.text(line, "a command line")
        with as_bad_input():
            words = self.words(line)
            if words.verb == "get":
                return "\n".join(map(str, getting.get_lines(self.view, words, for_screen=False)))
            if words.verb == "describe":
                ref = words.ref()
                words.finish()
                return self._why(ref).text
            if words.verb == "apply" and ("filename" in words.flags or not words.arguments):
                return self._apply_file(words)
            steps = command_lines.steps_of(self._state, line)
        printed = "\n".join(editing.reply_to(self._state, *step) for step in steps)
        self._edit([command for step in steps for command in step.commands])
        return printed

    def run(self, duration: Time | None = None) -> None:
        """Moves the clock on by that much, through the whole of the last second.

        With no duration, until nothing more will change, and for a simulated day at most.
        """
        if duration is not None:
            self.advance(Goal(Moment(self.now + arguments.duration_s(duration))))
            return
        to_the_end = until_settled(self.now)
        # The scenario wants its expectations judged, even if nothing happens before one.
        if moments := [each.at_s for each in self.scenario.expectations if each.at_s is not None]:
            self.advance(Goal(Moment(max(moments))))
        self.advance(to_the_end)
        self.advance(Goal(Moment(last_load_change_s(self._state, to_the_end.limit.time_s))))

    def step(self) -> list[Event]:
        """Runs to the autoscaler's, an HPA's or the scheduler's next decision.

        Returns the events on the way. There are none once nothing more will change.
        """
        seen = self.history.log.next_id
        self.advance(until_settled(self.now, stops_at=DECISIONS))
        return [Event.of(event) for event in self.history.log.since(seen)]

    def get(self, what: str, *, namespace: str | None = None, selector: str = "") -> Any:
        """Whole objects: a dict for `KIND/NAME` or `KIND/NAMESPACE/NAME`, and a list for `KIND`.

        A list is of every namespace unless one is given. `selector` is such as `app=web,tier=db`.
        """
        what = arguments.text(what, "a kind or an object's name")
        selector = arguments.text(selector, "a selector")
        if namespace is not None:
            namespace = arguments.text(namespace, "a namespace")

        if "/" in what:
            if selector:
                raise BadInput(f"{what} names one object, so it takes no selector")
            return getting.served(self.view, self._ref(what, namespace))
        with as_bad_input():
            refs = getting.listed(self._state, what, namespace, selector)
        view = self.view
        return [getting.served(view, ref) for ref in refs]

    def why(self, what: str) -> Explanation:
        """Why a node stays or a pod waits. Any other object has at least a `text`."""
        return self._why(self._ref(arguments.text(what, "an object's name")))

    def fork(self) -> Self:
        """An independent copy, with the same past. It is cheap at any size."""
        other = copy.copy(self)
        other.history = self.history.copy()
        return other

    def rewind(self, to: Time) -> None:
        """Goes back to the end of that second, counted from the start.

        Running on from there replays the edits that were made later. A new edit leaves them behind.
        """
        time_s = arguments.moment_s(to)
        if time_s > self.now:
            raise BadInput(
                f"cannot rewind to {length(time_s)}: the clock is at {length(self.now)}; "
                "run goes forward"
            )
        self.go_to(min(Moment(time_s), self.moment))

    def result(self) -> dict[str, Any]:
        """What `run -o json` prints for the present moment."""
        result: dict[str, Any] = plain_copy(self.result_data(self.outcomes()))
        return result

    def save(self, path: PathLike) -> None:
        """Writes a workspace, which `open`, the app and the command line can all read."""
        name = arguments.path(path)
        try:
            storage.write_atomically(Path(name), self.workspace_text())
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise BadInput(f"{name}: cannot be written: {reason}") from None

    def _ref(self, text: str, namespace: str | None = None) -> Ref:
        with as_bad_input():
            return Ref.parse(text, namespace or "default", lookup.custom_kinds(self._state))

    def _why(self, ref: Ref) -> Explanation:
        self.find(ref)
        return explanation(self.view, ref)

    def _apply_file(self, words: Words) -> str:
        path = words.text("filename")
        if not path or words.flags or words.arguments or words.has_namespace:
            raise ValueError("apply takes -f PATH here, and nothing else")
        findings = Findings()
        return self._apply(read_documents([path], findings), findings)

    def _apply(self, documents: Iterable[Fields], findings: Findings) -> str:
        commands = editing.commands_in(documents, findings)
        printed = "\n".join(editing.reply_to(self._state, each, [each]) for each in commands)
        self._edit(commands)
        self.warnings += tuple(dict.fromkeys(map(str, findings.warnings)))
        return printed

    def _edit(self, commands: Sequence[Command]) -> None:
        if not commands:
            return
        trial = self.history.copy()
        trial.submit(commands)
        # A new rule set may deny what is already there, and that is no reason to refuse it.
        if not any(isinstance(command, SetRules) for command in commands):
            editing.refuse_denials(trial.log.since(self.history.log.next_id))
        self.history = trial

    # For our own front ends. They may read `history` and `view`, and change things only by these.

    @property
    def _state(self) -> State:
        return self.history.state

    @property
    def moment(self) -> Moment:
        return self._state.moment

    @property
    def view(self) -> View:
        """The present, for drawing and explaining. Keep it for as long as nothing moves."""
        return View(self._state)

    def advance(self, goal: Goal, go_on: GoOn = always) -> bool:
        """True once the goal is reached, and False if `go_on` said no first."""
        reached = advance(self.history, goal, go_on)
        if reached and goal.whole_scans and self._state.mid_scan:
            self.finish_scan()
        return reached

    def settle(self) -> None:
        self.advance(until_settled(self.now))

    def step_phase(self) -> PhaseReport | None:
        """One phase of this second's scan, or the first of the next. None without an autoscaler."""
        start = self.moment
        if start.stage is Stage.DONE:
            start = Moment(self._state.autoscaler.scan_at(self.now + 1), Stage.BEFORE_SCAN)
        self.advance(Goal(start))
        if self.moment.stage is Stage.DONE:
            return None
        return self.history.step_phase()

    def finish_scan(self) -> None:
        """So that every node has a verdict. Edits that are saved for this very second are made."""
        self.advance(Goal(Moment(self.now)))

    def restart(self) -> None:
        """To before the first edit, so that running on replays the whole branch."""
        self.history.seek(Moment(0, Stage.BEFORE_SCAN), applied=0)

    def go_to(self, moment: Moment, go_on: GoOn = always) -> None:
        """To any moment of the present branch, earlier or later.

        This and the next three may stop short if `go_on` says no: see `History.unreached`.
        """
        self.history.seek(moment, go_on=go_on)

    def switch_branch(self, name: str, go_on: GoOn = always) -> None:
        self.history.switch(name, go_on=go_on)

    def undo(self, go_on: GoOn = always) -> Edit | None:
        """Returns the edit that it took away, if there was one."""
        return self.history.undo(go_on)

    def redo(self, go_on: GoOn = always) -> Edit | None:
        return self.history.redo(go_on)

    def submit(self, commands: Iterable[Command], branch_name: str = "") -> None:
        """An edit, all or nothing. Raises Refused. A denial by admission is logged, not raised."""
        self.history.submit(commands, branch_name)

    def finish_seek(self) -> None:
        """If going to a moment was cut short, goes the rest of the way."""
        self.history.finish_seek()

    def abandon_seek(self) -> None:
        self.history.abandon_seek()

    def forecast(self, go_on: GoOn = always) -> Forecast | None:
        """What will happen if nothing is changed. None if `go_on` stopped it."""
        return look_ahead(self.history.engine.copy(), go_on)

    def diagnose(
        self, go_on: GoOn = always, *, most: int | None = None, thorough: bool = False
    ) -> "Diagnosis":
        """What keeps nodes and pending pods as they are, with fixes tried on copies."""
        from sandbox.simulation import fixes  # it is slow to import, and seldom asked for

        if most is None:
            most = fixes.MOST_PROVEN
        return fixes.diagnose(self.history.engine, go_on, most=most, thorough=thorough)

    def judge(self, expectation: Expectation) -> Outcome:
        """Of the present, whatever its own time."""
        return judge(self._state, expectation)

    def outcomes(self) -> list[Outcome]:
        """The scenario's expectations whose time has come, and then those for its end."""
        expectations = self.scenario.expectations
        due = [each for each in expectations if each.at_s is not None and each.at_s <= self.now]
        outcomes = []
        for expectation in sorted(due, key=lambda each: each.at_s or 0):
            then = min(Moment(expectation.at_s or 0), self.moment)
            outcomes.append(judge(self.history.state_of(self.history.current, then), expectation))
        return outcomes + [self.judge(each) for each in expectations if each.at_s is None]

    def result_data(self, outcomes: Iterable[Outcome]) -> dict[str, Any]:
        """It shares parts with the simulation, so it is only for printing."""
        judged = [
            {
                "expected": str(outcome.expectation),
                "at": outcome.expectation.at_s,
                "met": outcome.met,
                "found": outcome.found,
            }
            for outcome in outcomes
        ]
        return cluster_data(self.view, self.history.log.everything()) | {"expectations": judged}

    def words(self, line: str) -> Words:
        """A command line taken apart, with this cluster's custom kinds known. Raises ValueError."""
        return Words(line, lookup.custom_kinds(self._state), {"get": getting.USAGE})

    def parse(self, line: str, as_released: bool = False) -> list[Command]:
        """As kubectl would mean it, or else as release 1.0 did. Raises ValueError or Refused."""
        if as_released:
            return command_lines.parse_line(self._state, line)
        steps = command_lines.steps_of(self._state, line)
        return [command for step in steps for command in step.commands]

    def line_of(self, commands: Sequence[Command]) -> str:
        """What to type in the command bar, now, to make this edit. It names no file."""
        return command_lines.line_of(self._state, commands)

    def get_lines(self, line: str) -> list[Line]:
        """What a `get` line shows on a screen. Raises ValueError or Refused."""
        return getting.get_lines(self.view, self.words(line), for_screen=True)

    def lookup(self, ref: Ref) -> Object | None:
        return lookup.get(self._state, ref)

    def find(self, ref: Ref) -> Object:
        """Raises Refused, with the likely name."""
        return lookup.find(self._state, ref)

    def refs_of(self, kind: str) -> list[Ref]:
        return lookup.refs_of(self._state, kind)

    def admission_of(self, item: Object, rules: str = "") -> Admitted:
        """What admission would do to it here, under the present rule set or another."""
        return admit_here(self._state, item, rules)

    def manifest(self, ref: Ref) -> Document:
        """The whole document, as asked and without a status, for editing."""
        return self.manifest_of(self.find(ref))

    def manifest_of(self, item: Object) -> Document:
        """For a changed or new value: the stored document of that name, with the changes in it."""
        if isinstance(item, Pool | Load):
            return entry_data(Apply(item))
        return whole_document(self._state, item)

    def revision_of(self, item: Object) -> Apply:
        """The command that applies a changed value, and keeps the rest of its document."""
        return Apply(item, current_document(self._state, item))

    def commands_in(self, documents: Iterable[Fields], findings: Findings) -> list[Command]:
        """The commands that apply manifests, and `nodePool:` or `load:` entries."""
        return editing.commands_in(documents, findings)

    def workspace_text(self) -> str:
        if not self._scenario_text:
            self._scenario_text.append(scenario_text(self.scenario))
        return workspaces.workspace_text(self.history, self._scenario_text[0])

    def export_text(self) -> str:
        """The present cluster as a scenario."""
        return scenario_text(Scenario(present_setup(self._state)))
