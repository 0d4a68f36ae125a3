"""The keys that move the clock, and undo."""

from sandbox.events import EventType
from sandbox.kubectl.wording import words_of
from sandbox.model.moments import Moment, Stage
from sandbox.model.times import MINUTE_S, moment, parse_moment
from sandbox.simulation.history import Edit
from sandbox.tui.base import Actions
from sandbox.tui.dialogs import Entry, Form
from sandbox.tui.session import SPEEDS


class ClockActions(Actions):
    def play(self) -> None:
        session = self.session
        session.playing, session.goal = not session.running, None
        self.main.say("")

    def decision(self) -> None:
        self.session.head_for()
        self.app.runner.work()

    def event(self) -> None:
        self.session.head_for(EventType)
        self.app.runner.work()

    def phase(self) -> None:
        if not self.session.engine.autoscaler.profile.scans:
            self.main.say("No autoscaler runs, so there is no scan to step.", "wait")
            return
        self.session.step_phase()
        self.main.switch("Cluster")
        self.main.say("p steps the next phase.", "dim")

    def back(self) -> None:
        self.session.step_back()
        self.main.say("")

    def travel(self, target: Moment) -> None:
        self.session.go_to(target)
        self.main.say("")
        self.app.runner.work()
        self.main.update()

    def earlier(self) -> None:
        now = self.session.engine.now
        self.travel(Moment(now - MINUTE_S) if now > MINUTE_S else Moment(0, Stage.BEFORE_SCAN))

    def later(self) -> None:
        self.travel(Moment(self.session.engine.now + MINUTE_S))

    def go_to(self) -> None:
        entry = Entry("time", "time", moment(self.session.engine.now), "12:30, or 45m")
        self.app.push_screen(
            Form(
                "Go to",
                [entry],
                lambda values: Moment(parse_moment(values["time"].strip())),
                self.travel,
            )
        )

    def faster(self) -> None:
        self.session.speed = min(len(SPEEDS) - 1, self.session.speed + 1)

    def slower(self) -> None:
        self.session.speed = max(0, self.session.speed - 1)

    def undo(self) -> None:
        self.session.stop()
        self._tell("Undone", self.session.history.undo())

    def redo(self) -> None:
        self.session.stop()
        self._tell("Redone", self.session.history.redo())

    def _tell(self, verb: str, edit: Edit | None) -> None:
        if edit:
            self.session.left_branch()
            self.main.say(f"{verb}: {'; '.join(map(words_of, edit.commands))}", "plain")
        else:
            self.main.say(f"There is nothing to {verb[:4].lower()}.", "wait")
