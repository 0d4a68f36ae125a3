"""Runs the simulation without making the keys wait: in short slices, or in a thread on a copy."""

import time
from typing import NamedTuple

from textual.dom import DOMNode

from sandbox.events import EventType
from sandbox.explain.events import told
from sandbox.explain.lines import Line, Tone
from sandbox.model.moments import Moment
from sandbox.simulation.running import Goal, GoOn, for_about, until_settled
from sandbox.simulation.watching import Headway
from sandbox.tui.background import has_lasted
from sandbox.tui.messages import Changed, Say
from sandbox.tui.session import Report, Session
from sandbox.tui.stepping import Step, finish_step, next_step

FRAME_S = 1 / 15
THREAD_SLICE_S = 0.25
JUMP_SLICE_S = 1.0  # each slice ends in a redraw, and nobody watches a jump closely
# After a stall, such as a laptop's sleep, the clock goes on from where it was and does not leap.
LONGEST_FRAME_S = 0.5


class _Jump(NamedTuple):
    goal: Goal
    began: float


class Runner:
    def __init__(self, session: Session, owner: DOMNode) -> None:
        """The owner gets the runner's messages, and its workers."""
        self._session = session
        self._owner = owner
        self._last_frame = time.monotonic()
        self._owed_s = 0.0  # simulated time that playing has earned, and not yet run
        self._in_thread = False
        self._step: Step | None = None
        self._jump: _Jump | None = None

    @property
    def is_jumping(self) -> bool:
        """Whether it is on its way to a goal that took more than one slice."""
        return self._jump is not None and self._jump.goal is self._session.goal

    @property
    def jump_headway(self) -> Headway | None:
        """Once a jump has lasted long enough to be worth showing."""
        if self._jump and self.is_jumping and has_lasted(self._jump.began):
            return self._jump.goal.headway(self._session.simulation.now)
        return None

    def frame(self, may_play: bool) -> None:
        """One frame's work. A jump goes on behind a dialog, but playing waits for it to close."""
        now = time.monotonic()
        passed_s = min(LONGEST_FRAME_S, now - self._last_frame)
        self._last_frame = now
        session = self._session
        if session.playing and may_play:
            self._owed_s += passed_s * (session.speed or 0)
            self.work()
        elif session.goal:
            self.work()

    def take_step(self) -> None:
        """Heads for the next visible change."""
        self._step = next_step(self._session)
        self._session.playing = False
        self._session.goal = self._step.goal
        self.work()

    def work(self) -> None:
        """Moves the clock a slice nearer to where it is heading."""
        if self._in_thread:
            return
        session = self._session
        goal = self._next_goal()
        if goal is None:
            return
        # Slices leave the processor idle for most of each frame, so a jump gets only one.
        is_long = self.is_jumping and goal is session.goal
        if goal is session.goal and not is_long:
            self._jump = _Jump(goal, time.monotonic())
        if (session.large or is_long) and not session.options.scripted:
            self._advance_in_thread(goal)
        elif session.simulation.advance(goal, session.background.slice()):
            self._arrive(goal)

    def _next_goal(self) -> Goal | None:
        session = self._session
        if session.goal or not session.playing:
            return session.goal
        if session.speed is None:
            return until_settled(session.simulation.now)
        seconds, self._owed_s = divmod(self._owed_s, 1)
        if not seconds:
            return None
        return Goal(Moment(session.simulation.now + int(seconds)))

    def _advance_in_thread(self, goal: Goal) -> None:
        session = self._session
        start = session.position
        ahead = session.simulation.fork()
        slice_s = JUMP_SLICE_S if self.jump_headway else THREAD_SLICE_S

        def is_heading() -> bool:
            return session.playing or session.goal is goal

        def advance(go_on: GoOn) -> bool:
            in_time = for_about(slice_s)
            return ahead.advance(goal, lambda: go_on() and is_heading() and in_time())

        def adopt(reached: bool) -> None:
            self._in_thread = False
            # The user may have edited, rewound or paused while the thread ran.
            if session.position != start or not is_heading():
                return
            session.simulation = ahead
            if reached:
                self._arrive(goal)
            elif session.goal is goal:
                self.work()
            self._owner.post_message(Changed())

        self._in_thread = True
        session.background.run(self._owner, advance, adopt)

    def _arrive(self, goal: Goal) -> None:
        session = self._session
        session.goal = None
        step = self._step
        if step and step.goal is goal and (sentence := finish_step(session, step)):
            self._owner.post_message(sentence)
        elif goal.stops_settled and session.history.settled:
            session.stop()
            self._say("Nothing more will happen, unless you change something.", Tone.WAIT)
        elif goal.stops_at:
            self._report_stop(goal.stops_at)

    def _report_stop(self, stops_at: frozenset[EventType]) -> None:
        session = self._session
        newest_first = reversed(session.history.log.events)
        event = next((event for event in newest_first if event.type in stops_at), None)
        if event is None or event.at != session.simulation.now:
            self._say("A simulated day has passed.", Tone.WAIT)
            return
        words = told(event.fact)
        self._say(words.message, Tone.HEAD)
        if details := [Line(text) for text in words.further_details]:
            lines = [Line(words.message, Tone.HEAD), *details]
            session.report = Report(session.simulation.moment, "The decision", lines)

    def _say(self, text: str, tone: Tone) -> None:
        self._owner.post_message(Say(text, tone))
