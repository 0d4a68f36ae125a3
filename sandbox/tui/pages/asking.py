"""The keys that ask a question of the run. Every answer that needs a run is worked out on forks."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from textual import on
from textual.binding import BindingType
from textual.screen import Screen

from sandbox.admission.rules import RULE_SETS
from sandbox.autoscalers.settings import SETTINGS
from sandbox.commands import Branch, Command, Refused, SetRules
from sandbox.explain.lines import Line, RuleLink, Tone, table
from sandbox.explain.preview import rule_set_table
from sandbox.explain.view import View
from sandbox.kinds import DAEMON_SET, Workload
from sandbox.kubectl.wording import named, words_of
from sandbox.model.moments import Moment
from sandbox.model.text import count
from sandbox.model.times import into_run, moment
from sandbox.simulation.questions import diagnosis_of, run_side_by_side
from sandbox.simulation.running import Goal, GoOn, Stopped
from sandbox.simulation.simulation import Simulation
from sandbox.tui.background import Work
from sandbox.tui.dialogs import on_demand
from sandbox.tui.dialogs.answers.trail import Detour, Trail
from sandbox.tui.dialogs.choice import Choice, Option
from sandbox.tui.keys import Key, Topic
from sandbox.tui.messages import ShowRule
from sandbox.tui.pages.base import BasePage
from sandbox.tui.selection import Target
from sandbox.tui.session import PREDICT_FIRST
from sandbox.tui.widgets.panel import Panel
from sandbox.tui.widgets.rows import Rows

if TYPE_CHECKING:
    from sandbox.explain.diagnosis.findings import Proof
    from sandbox.explain.tuning.results import Trial, Tuning
    from sandbox.simulation.tuning.search import Search

T = TypeVar("T")

key = partial(Key, topic=Topic.ASKING)

_TUNE = "tune"


class BranchChoice(NamedTuple):
    name: str
    only_compare: bool


class AskingKeys(BasePage):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("d", "why", "Explain what the cursor is on", label="why"),
        key("f", "fixes", "Find what blocks nodes and pods, with proven fixes", label="fixes"),
        key("w", "what_if", "What if: change one thing and compare", label="what if"),
        key("R", "rule_sets", "All rule sets side by side, and switch"),
        key("b", "branches", "Branches: switch or compare", label="branches"),
        key("i", "about", "About this scenario: its events to come, and what was assumed"),
    ]

    def _would_spoil_a_lesson(self) -> bool:
        if self.session.predicting:
            self.say(PREDICT_FIRST, Tone.WAIT)
        return self.session.predicting

    def action_about(self) -> None:
        if self._would_spoil_a_lesson():
            return
        self.app.push_screen(on_demand.About(self.session.simulation))

    def _answer_later(self, dialog: Screen[Any], work: Work[T], show: Callable[[T], None]) -> None:
        """The work belongs to the dialog, and so ends when that is closed."""
        dialog.call_after_refresh(self.session.background.run, dialog, work, show)

    # Why

    def action_why(self) -> None:
        if self.target is None:
            self.say("Move to a node, a pod, a pool or an event, and d explains it.", Tone.WAIT)
        else:
            self.explain(self.target)

    def explain(self, target: Target) -> None:
        if self._would_spoil_a_lesson():
            return
        self.pause()
        view = self.session.view
        if isinstance(target, int):  # after a rewind, the event may be one that is still to come
            view = self.session.frontier
        self._ask_why(Trail(view, [target]))

    def _ask_why(self, trail: Trail) -> None:
        follows_rules = self.session.options.keys_version > 1
        self.ask(on_demand.Why(trail, follows_rules), self._read_rule)

    def _read_rule(self, detour: Detour) -> None:
        stamp = self.session.stamp

        def reopen() -> None:
            if self.session.stamp == stamp:  # or else what it explained may be gone
                self._ask_why(detour.back_to)

        self.send(ShowRule(detour.links, detour.back_to.targets[-1], on_return=reopen))

    @on(Panel.Followed)
    def _explain_link(self, message: Panel.Followed) -> None:
        if isinstance(message.link, RuleLink):
            self.send(ShowRule([message.link], self.target))
        else:
            self.explain(message.link)

    @on(Rows.Chosen)
    def _row_chosen(self, message: Rows.Chosen) -> None:
        self.choose(message.rows, message.item)

    def choose(self, rows: Rows[Any], item: Any) -> None:
        """Enter, or a double click, on a row."""
        if self.target is not None:
            self.explain(self.target)

    # Fixes

    def action_fixes(self) -> None:
        if self._would_spoil_a_lesson():
            return
        self.pause()
        fork = self.session.simulation.fork()
        dialog = on_demand.Fixes()
        self.ask(dialog, self._try_fix)
        self._answer_later(
            dialog,
            work=partial(diagnosis_of, fork),
            show=lambda diagnosis: dialog.show_answer(fork.view, diagnosis),
        )

    def _try_fix(self, proof: "Proof") -> None:
        """A fix may have been proven for a later moment, so a fork runs there first."""
        session = self.session
        revision = session.revision
        ahead = session.simulation.fork()
        start = ahead.moment
        if proof.at_s > ahead.now:
            start = Moment(proof.at_s)

        def compare(arrived: bool) -> None:
            if not arrived:
                return
            try:
                what_if = on_demand.WhatIf.of(ahead, proof.commands)
            except Refused as refusal:
                self.say(str(refusal), Tone.BAD)
                return
            self.say("")
            self._compare_what_if(what_if)

        self.say(f"Running to {moment(start.time_s)}, where the fix applies…")
        session.background.run(
            self,
            work=partial(ahead.advance, Goal(start)),
            done=compare,
            wanted=lambda: session.revision == revision,
        )

    # What if

    def action_what_if(self) -> None:
        if self._would_spoil_a_lesson():
            return
        self.pause()
        request = "set resources deployment/"
        if workload := self.selected_workload:
            request = f"set resources {named(workload.ref)} --requests=cpu="
        # Each option is the start of a line in the bar, or a menu of such starts.
        options: list[Option[str | Choice[str]]] = [
            ("A request", request),
            ("A pool's limits or priority", "pool "),
            ("The admission rule set", "rules "),
            ("The autoscaler profile", "profile "),
            ("Anything else, in kubectl's words", ""),
            ("Several things: find the cheapest that meets a goal", _TUNE),
        ]
        if settings := _setting_options(self.session.view):
            options.insert(0, ("A setting", Choice("What if: a setting", settings)))
        now = into_run(self.session.simulation.now)
        lines = [Line(f"Change one thing, {now}, and see both runs side by side.")]
        self.ask(Choice("What if", options, lines), self._start_what_if)

    def _start_what_if(self, start: str | Choice[str]) -> None:
        if isinstance(start, Choice):
            self.ask(start, self._start_what_if)
        elif start == _TUNE:
            self.ask(on_demand.TuneForm(self.session.simulation.fork()), self._tune)
        else:
            self.ask(on_demand.WhatIfBar(self.session, start), self._compare_what_if)

    def _tune(self, search: "Search") -> None:
        from sandbox.simulation.tuning.trials import in_turn  # the first frame needs none of it

        dialog = on_demand.Tuned()

        def run(go_on: GoOn) -> "Tuning | str | None":
            try:
                progress = partial(dialog.call_later, dialog.show_progress)
                return search.run(in_turn(search.bench, go_on), progress)
            except ValueError as error:
                return str(error)
            except Stopped:
                return None

        def open_branch(trial: "Trial") -> None:
            self._take_up(search.bench.start(trial.chosen))

        self.ask(dialog, open_branch)
        self._answer_later(dialog, run, dialog.show_answer)

    def _take_up(self, simulation: Simulation) -> None:
        self.session.take_up(simulation)
        self.say(f"You are on the branch {simulation.history.current}; b goes back.")
        self.changed()

    def _compare_what_if(self, what_if: "on_demand.WhatIf") -> None:
        at_the_change = what_if.changed.fork()  # the comparison runs the others on
        take_up = partial(self._take_up, at_the_change)
        words = "; ".join(map(words_of, what_if.commands))
        heading = f"What if, {into_run(at_the_change.now)}: {words}"
        runs = {"original": what_if.original, "what-if": what_if.changed}
        self._compare(on_demand.Comparison(heading, "go on with the what-if"), runs, take_up)

    def _compare(
        self,
        dialog: "on_demand.Comparison",
        runs: dict[str, Simulation],
        take_up: Callable[[], None],
    ) -> None:
        def run(go_on: GoOn) -> dict[str, View] | None:
            if not run_side_by_side(list(runs.values()), go_on):
                return None
            return {name: simulation.view for name, simulation in runs.items()}

        self.ask(dialog, lambda _: take_up())
        self._answer_later(dialog, run, dialog.show_answer)

    # Branches

    def action_branches(self) -> None:
        self.pause()
        history = self.session.history
        if len(history.branches) == 1:
            only_one = "There is one branch. An edit in the past, or a what-if (w), starts another."
            self.say(only_one, Tone.WAIT)
            return
        options: list[Option[BranchChoice]] = []
        for name, branch in history.branches.items():
            if name != history.current:
                options += [
                    (f"Go to {name} ({_story_of(branch)})", BranchChoice(name, only_compare=False)),
                    (f"  compare with {name}", BranchChoice(name, only_compare=True)),
                ]
        self.ask(Choice(f"Branches: you are on {history.current}", options), self._branch_chosen)

    def _branch_chosen(self, choice: BranchChoice) -> None:
        if not choice.only_compare:
            self._switch_branch(choice.name)
            return
        simulation = self.session.simulation
        current = simulation.history.current
        other = simulation.fork()
        other.switch_branch(choice.name)
        dialog = on_demand.Comparison(f"{current} against {choice.name}", f"go to {choice.name}")
        runs = {current: simulation.fork(), choice.name: other}
        self._compare(dialog, runs, partial(self._switch_branch, choice.name))

    def _switch_branch(self, name: str) -> None:
        self.session.replay(partial(self.session.simulation.switch_branch, name))
        self.session.forget_future()
        self.say(f"You are on the branch {name}.")
        self.changed()

    # Rule sets

    def workload_to_compare(self) -> Workload | None:
        """The selected one, or else the first of the user's own."""
        workloads = self.session.cluster.workloads.values()
        own = (one for one in workloads if not one.managed and not one.ref.is_a(DAEMON_SET))
        return self.selected_workload or next(own, None)

    def action_rule_sets(self) -> None:
        if self._would_spoil_a_lesson():
            return
        if workload := self.workload_to_compare():
            subject = f"One pod of {workload.ref}"
            head, *body = rule_set_table(self.session.view, workload)
        else:
            subject = "The rule sets"
            summaries = [[name, rules.summary] for name, rules in RULE_SETS.items()]
            head, *body = table([["rule set", ""], *summaries])
        options = list(zip(body, RULE_SETS, strict=True))
        menu = Choice(f"{subject}, under each rule set", options, [Line(f" {head}")])
        self.ask(menu, self._offer_rule_set)

    def _offer_rule_set(self, name: str) -> None:
        if name == self.session.view.state.rules:
            return
        options: list[Option[list[Command]]] = [
            ("Switch, and recreate the running pods", [SetRules(name, recreate=True)]),
            ("Switch; running pods keep their size", [SetRules(name)]),
        ]
        lines = [Line(f"{RULE_SETS[name].summary}.")]
        self.ask(Choice(f"Switch to {name}?", options, lines), self.submit)


def _setting_options(view: View) -> list[Option[str]]:
    from sandbox.explain.overviews.settings import value_text  # the first frame needs none of it

    autoscaler = view.state.autoscaler
    return [
        (f"{setting.title}: {value_text(name, autoscaler.text_of(name))}", f"set {name}=")
        for name, setting in SETTINGS.items()
        if autoscaler.profile.has(name)
    ]


def _story_of(branch: Branch) -> str:
    """Where it comes from, and its last edit."""
    story = count(len(branch.edits), "edit")
    if branch.parent:
        story = f"from {branch.parent}, {into_run(branch.forked_s)}"
    if branch.edits and branch.edits[-1].commands:
        story += f": {words_of(branch.edits[-1].commands[0])}"
    return story
