"""The keys that ask a question of the run."""

from collections.abc import Callable
from functools import partial

from sandbox.admission.rules import RULE_SETS
from sandbox.autoscalers.settings import SETTINGS
from sandbox.commands import Command, Refused, SetRules
from sandbox.engine.engine import Engine
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.kubectl.parsing import parse
from sandbox.kubectl.wording import named, words_of
from sandbox.model.moments import Moment
from sandbox.model.text import count
from sandbox.model.times import DAY_S, length, moment
from sandbox.simulation.fixes import Diagnosis, Proof, Stopped, diagnose
from sandbox.simulation.history import History
from sandbox.tui.answers import CompareScreen, FixesScreen, WhyScreen
from sandbox.tui.base import Actions
from sandbox.tui.command_bar import CommandBar
from sandbox.tui.dialogs import Choice, Option, Reader
from sandbox.tui.preview import rule_set_rows
from sandbox.tui.session import Goal, advance

_AFTERMATH_S = 600  # how long two runs are watched after the last has settled


def run_both(
    runs: list[tuple[str, History]], go_on: Callable[[], bool]
) -> list[tuple[str, Engine]] | None:
    """Each to the same moment: a little after both have settled, or a day on."""
    limit_s = max(history.engine.now for _, history in runs) + DAY_S
    if not all(
        advance(history, Goal(Moment(limit_s), stops_settled=True), go_on) for _, history in runs
    ):
        return None
    end = Goal(
        Moment(
            min(
                limit_s,
                max(
                    history.engine.log.events[-1].at if history.engine.log.events else 0
                    for _, history in runs
                )
                + _AFTERMATH_S,
            )
        )
    )
    end = end._replace(limit=max(end.limit, *(Moment(history.engine.now) for _, history in runs)))
    done = all(advance(history, end, go_on) for _, history in runs)
    return [(name, history.engine) for name, history in runs] if done else None


class AskActions(Actions):
    def why(self, target: Ref | int | None = None) -> None:
        main, session = self.main, self.session
        target = main.page.target if target is None else target
        if target is None or (isinstance(target, Ref) and target.kind == "Group"):
            main.say("Move to a node, a pod, a pool or an event, and d explains it.", "wait")
            return
        session.stop()
        self.app.push_screen(
            WhyScreen(View(session.frontier) if isinstance(target, int) else session.view, target)
        )

    def about(self) -> None:
        scenario, engine = self.session.scenario, self.session.engine
        profile, timing = engine.autoscaler.profile, engine.timing
        lines = [Line(scenario.setup.description), Line("")] * bool(scenario.setup.description)
        lines += [
            Line(f"Admission {engine.rules}: {RULE_SETS[engine.rules].summary}."),
            Line(f"Autoscaler {profile.name}: {profile.summary}."),
        ]
        lines.append(
            Line(
                f"A node boots in {length(timing.node_boot_s)}, and a pod starts in {length(timing.pod_start_s)}."
            )
        )
        if coming := engine.setup.timeline[engine.played :]:
            lines += [Line(""), Line("Events to come, which forecasts count on", Tone.HEAD)]
            lines += [
                Line(f"{moment(at_s):>7}  {words_of(command)}") for at_s, command in coming[:30]
            ]
        if scenario.assumptions:
            lines += [
                Line(""),
                Line("Assumed", Tone.HEAD),
                *(Line(note, Tone.WAIT) for note in scenario.assumptions),
            ]
        if scenario.warnings:
            lines += [
                Line(""),
                Line("Warnings", Tone.HEAD),
                *(Line(str(warning), Tone.WAIT) for warning in scenario.warnings[:50]),
            ]
        lines += [
            Line(""),
            Line("This is a model. It is not affiliated with Google or Huawei.", Tone.DIM),
        ]
        self.app.push_screen(Reader(scenario.setup.name, lines))

    def fixes(self) -> None:
        self.session.stop()
        engine, screen = self.session.engine.copy(), FixesScreen(self._try_mend)

        def work(go_on: Callable[[], bool]) -> Diagnosis | None:
            engine.finish_second()
            try:
                return diagnose(engine, go_on)
            except Stopped:
                return None

        self.app.runner.for_screen(screen, work, lambda found: screen.answer(engine, found))

    def _try_mend(self, proof: Proof) -> None:
        session = self.session
        ahead, revision = session.history.copy(), session.history.revision

        def compare(history: History) -> None:
            self.main.say("")
            try:
                self._compare_with(proof.commands, history)()
            except ValueError as error:
                self.main.say(str(error), "bad")

        goal = Goal(Moment(proof.at_s) if proof.at_s > ahead.engine.now else ahead.engine.moment)
        self.main.say(f"Running to {moment(goal.limit.time_s)}, where the mend applies…")
        self.app.runner.in_background(
            lambda go_on: ahead if advance(ahead, goal, go_on) else None,
            compare,
            lambda: self.session is session and session.history.revision == revision,
        )

    def what_if(self) -> None:
        self.session.stop()
        engine, workload = self.session.engine, self.main.editing.workload()
        resources = (
            f"set resources {named(workload.ref)} --requests=cpu="
            if workload
            else "set resources deployment/"
        )
        starts = {
            "A request": resources,
            "A pool's limits or priority": "pool ",
            "The admission rule set": "rules ",
            "The autoscaler profile": "profile ",
            "Anything else, in kubectl's words": "",
        }

        def ask(text: str) -> None:
            self.app.push_screen(
                CommandBar(
                    "What if…",
                    engine,
                    self.main.typed,
                    lambda line: self._compare_with(_what_if_commands(line)),
                    text,
                )
            )

        lines = [Line(f"Change one thing at {moment(engine.now)}, and see both runs side by side.")]
        settings: list[Option] = [
            (f"{setting.title}: {engine.autoscaler.text_of(name)}", partial(ask, f"set {name}="))
            for name, setting in SETTINGS.items()
            if engine.autoscaler.profile.has(name)
        ]
        options: list[Option] = [
            ("A setting", lambda: self.app.push_screen(Choice("What if: a setting", settings)))
        ]
        options = options * bool(settings) + [
            (label, partial(ask, text)) for label, text in starts.items()
        ]
        self.app.push_screen(Choice("What if", options, lines))

    def _compare_with(
        self, commands: list[Command], ahead: History | None = None
    ) -> Callable[[], None]:
        """Raises ValueError if the change is refused; otherwise returns what opens the comparison."""
        session = self.session
        one, other = (ahead or session.history).copy(), (ahead or session.history).copy()
        try:
            other.submit(commands, "what-if")
        except Refused as refusal:
            raise ValueError(str(refusal)) from None
        changed = other.copy()

        def adopt() -> None:
            changed.revision = session.history.revision + 1
            session.history = changed
            session.left_branch()
            self.main.say(f"You are on the branch {changed.current}; b goes back.", "plain")

        screen = CompareScreen(
            f"What if, at {moment(other.engine.now)}: {'; '.join(map(words_of, commands))}",
            adopt,
            "go on with the what-if",
        )
        return lambda: self.app.runner.for_screen(
            screen, partial(run_both, [("original", one), ("what-if", other)]), screen.answer
        )

    def branches(self) -> None:
        self.session.stop()
        history = self.session.history
        if len(history.branches) == 1:
            self.main.say(
                "There is one branch. An edit in the past, or a what-if (w), starts another.",
                "wait",
            )
            return
        options: list[Option] = []
        for branch in history.branches.values():
            last = (
                f": {words_of(branch.edits[-1].commands[0])}"
                if branch.edits and branch.edits[-1].commands
                else ""
            )
            origin = (
                f"from {branch.parent} at {moment(branch.forked_s)}"
                if branch.parent
                else count(len(branch.edits), "edit")
            )
            if branch.name != history.current:
                options += [
                    (f"Go to {branch.name} ({origin}{last})", partial(self._switch, branch.name))
                ]
                options += [
                    (f"  compare with {branch.name}", partial(self._compare_branch, branch.name))
                ]
        self.app.push_screen(Choice(f"Branches: you are on {history.current}", options))

    def _switch(self, name: str) -> None:
        self.session.history.switch(name)
        self.session.left_branch()
        self.main.say(f"You are on the branch {name}.", "plain")

    def _compare_branch(self, name: str) -> None:
        history = self.session.history
        other = history.copy()
        other.switch(name)
        screen = CompareScreen(
            f"{history.current} against {name}", partial(self._switch, name), f"go to {name}"
        )
        self.app.runner.for_screen(
            screen,
            partial(run_both, [(history.current, history.copy()), (name, other)]),
            screen.answer,
        )

    def rule_sets(self) -> None:
        main, engine = self.main, self.session.engine
        workload = (
            main.admission.last[0]
            if main.page is main.admission and main.admission.last
            else main.editing.workload()
        )
        workload = workload or next(
            (
                w
                for w in engine.cluster.workloads.values()
                if not w.managed and w.ref.kind != "DaemonSet"
            ),
            None,
        )
        summaries = [
            ["rule set", ""],
            *([name, rules.summary] for name, rules in RULE_SETS.items()),
        ]
        head, *body = table(rule_set_rows(engine, workload) if workload else summaries)
        options = [
            (text, partial(self._switch_rules, name))
            for text, name in zip(body, RULE_SETS, strict=True)
        ]
        about = f"One pod of {workload.ref}" if workload else "The rule sets"
        self.app.push_screen(Choice(f"{about}, under each rule set", options, [Line(f" {head}")]))

    def _switch_rules(self, name: str) -> None:
        if name != self.session.engine.rules:
            options = [
                (
                    "Switch, and recreate the running pods",
                    partial(self.main.submit, [SetRules(name, recreate=True)]),
                ),
                (
                    "Switch; running pods keep their size",
                    partial(self.main.submit, [SetRules(name)]),
                ),
            ]
            self.app.push_screen(
                Choice(f"Switch to {name}?", options, [Line(f"{RULE_SETS[name].summary}.")])
            )


def _what_if_commands(line: str) -> list[Command]:
    """Another rule set makes no difference until the pods are made again."""
    return [
        SetRules(command.name, recreate=True) if isinstance(command, SetRules) else command
        for command in parse(line)
    ]
