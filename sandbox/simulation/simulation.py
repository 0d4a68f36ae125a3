"""The front door. The command line, the app, lessons, demos and users' programs all come in here."""

import copy
from collections.abc import Iterable
from typing import Any

from sandbox.admission.result import Admitted
from sandbox.commands import Apply, Command
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings
from sandbox.engine import lookup
from sandbox.engine.applying import admit_here, in_apply_order
from sandbox.explain.lines import Line
from sandbox.explain.view import View
from sandbox.kinds import Held, Other, Ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kinds.read import read_items
from sandbox.kinds.write import manifest
from sandbox.model.moments import Moment, Stage
from sandbox.scenario.dumps.owners import link_owners
from sandbox.scenario.expect import Expectation, Outcome, judge
from sandbox.scenario.export import present_setup
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.timeline import entry_data, read_entry
from sandbox.scenario.workspace import scenario_text
from sandbox.simulation import workspaces
from sandbox.simulation.history import History
from sandbox.simulation.running import Goal, GoOn, advance, always, until_settled


class Simulation:
    def __init__(self, scenario: Scenario) -> None:
        """At the start or, for a workspace, where it was saved. Raises BadInput."""
        self.scenario = scenario
        self.history: History = workspaces.open_history(scenario)
        self._scenario_text: list[str] = []

    @property
    def now(self) -> int:
        return self.history.state.now

    @property
    def moment(self) -> Moment:
        return self.history.state.moment

    @property
    def view(self) -> View:
        """The present, for drawing and explaining. A new one each time: keep it while nothing moves."""
        return View(self.history.state)

    def fork(self) -> "Simulation":
        """A cheap, independent copy, which another thread may use."""
        other = copy.copy(self)
        other.history = self.history.copy()
        return other

    def advance(self, goal: Goal, go_on: GoOn = always) -> bool:
        return advance(self.history, goal, go_on)

    def settle(self) -> None:
        self.advance(until_settled(self.now))

    def step_phase(self) -> Any:
        """One phase of this second's scan, or the first of the next scan. None without an autoscaler."""
        state = self.history.state
        start = state.moment
        if state.stage is Stage.DONE:
            start = Moment(state.autoscaler.scan_at(state.now + 1), Stage.BEFORE_SCAN)
        self.advance(Goal(start))
        if self.history.state.stage is Stage.DONE:
            return None
        report = self.history.engine.step_phase()
        self.history.moved()
        return report

    def submit(self, commands: Iterable[Command], branch_name: str = "") -> None:
        """An edit, all or nothing. Raises Refused. A denial by admission is logged, not raised."""
        self.history.submit(commands, branch_name)

    def judge(self, expectation: Expectation) -> Outcome:
        return judge(self.history.state, expectation)

    def lookup(self, ref: Ref) -> Held | Pool | Load | None:
        return lookup.get(self.history.state, ref)

    def find(self, ref: Ref) -> Held | Pool | Load:
        """Raises Refused, with the likely name."""
        return lookup.find(self.history.state, ref)

    def refs_of(self, kind: str) -> list[Ref]:
        return lookup.refs_of(self.history.state, kind)

    def admission_of(self, item: Held, rules: str = "") -> Admitted:
        """What admission would do to it here, under the present rule set or another."""
        return admit_here(self.history.state, item, rules)

    def manifest(self, ref: Ref) -> dict[str, Any]:
        """The whole document, as asked and without a status, for editing."""
        return self.manifest_of(self.find(ref))

    def manifest_of(self, item: Held | Pool | Load) -> dict[str, Any]:
        """For a changed or new value: the stored document of that name, with the changes in it."""
        if isinstance(item, Pool | Load):
            return entry_data(Apply(item))
        return manifest(item)

    def revision_of(self, item: Held | Pool | Load) -> Apply:
        """The command that applies a changed value, and keeps the rest of its document."""
        return Apply(item)

    def commands_in(self, documents: list[Fields], findings: Findings) -> list[Command]:
        """The commands that apply manifests, and `nodePool:` or `load:` entries. Raises BadInput."""
        own = [d for d in documents if "kind" not in d and ("nodePool" in d or "load" in d)]
        found = [command for document in own for command in read_entry(document, None)]
        rest = (d for d in documents if not any(d is mine for mine in own))
        items = [item.object for item in read_items(rest)]
        findings.check()
        held = [item for item in items if not isinstance(item, Other)]
        found[:0] = map(Apply, in_apply_order(link_owners(held)))
        if not found:
            raise BadInput("there is nothing in it that the cluster holds")
        return found

    def get_lines(self, line: str) -> list[Line]:
        """What a `get ...` command line prints. Raises ValueError or Refused."""
        from sandbox.kubectl.parsing import Words
        from sandbox.simulation.getting import get_lines

        return get_lines(self, Words(line))

    def workspace_text(self) -> str:
        if not self._scenario_text:
            self._scenario_text.append(scenario_text(self.scenario))
        return workspaces.workspace_text(self.history, self._scenario_text[0])

    def export_text(self) -> str:
        """The present cluster as a scenario."""
        return scenario_text(Scenario(present_setup(self.history.state)))
