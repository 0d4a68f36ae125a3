"""Runs the simulation without making the keys wait: in short slices, or in a thread on a copy."""

import time
from typing import NamedTuple

from textual.dom import DOMNode

from sandbox.events import EventType
from sandbox.explain.events import told
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line, Tone
from sandbox.model.moments import Moment
from sandbox.simulation.running import Goal, GoOn, always, for_about, until_settled
from sandbox.simulation.simulation import Simulation
from sandbox.simulation.watching import Headway, watched_by
from sandbox.tui.messages import Changed, Say
from sandbox.tui.session import KeptForecast, Report, Revision, Session
from sandbox.tui.stepping import Step, finish_step, next_step

FRAME_S = 1 / 15
SLICE_S = 0.012
THREAD_SLICE_S = 0.25
JUMP_SLICE_S = 1.0  # each slice ends in a redraw, and nobody watches a jump closely
SHOWN_AFTER_S = 0.5  # long work then shows its progress, and escape stops it
# After a stall, such as a laptop's sleep, the clock goes on from where it was and does not leap.
LONGEST_FRAME_S = 0.5


class _Jump(NamedTuple):
    goal: Goal
    began: float


class _Forecasting:
    """One that a thread is working out."""

    def __init__(self, revision: Revision, simulation: Simulation) -> None:
        self.revision = revision
        self.began = time.monotonic()
        self.percent = 0
        self._simulation = simulation

    def carry_out(self, go_on: GoOn) -> Forecast | None:
        with watched_by(self):
            return self._simulation.forecast(go_on)

    def moved(self, headway: Headway) -> None:
        from_s = self._simulation.now
        self.percent = 100 * (headway.now_s - from_s) // (headway.until_s - from_s)

    def ended(self) -> None:
        """The forecast itself is the news."""


def _has_lasted(began: float) -> bool:
    return time.monotonic() - began >= SHOWN_AFTER_S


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
        self._forecasting: _Forecasting | None = None
        self._put_off_at: object = None  # the position at which the user stopped a forecast

    @property
    def jump_headway(self) -> Headway | None:
        """Once a jump has lasted long enough to be worth showing."""
        jump = self._jump
        if not jump or jump.goal is not self._session.goal or not _has_lasted(jump.began):
            return None
        goal = jump.goal
        may_end_sooner = goal.stops_settled or bool(goal.stops_at)
        return Headway(self._session.simulation.now, goal.limit.time_s, may_end_sooner)

    @property
    def forecast_percent(self) -> int | None:
        """Once a forecast has lasted long enough to be worth showing."""
        forecasting = self._forecasting
        if not forecasting or not _has_lasted(forecasting.began):
            return None
        return forecasting.percent

    def drop_forecast(self) -> None:
        self._forecasting = None
        self._put_off_at = self._session.position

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
        is_long = self._jump is not None and self._jump.goal is goal
        if goal is session.goal and not is_long:
            self._jump = _Jump(goal, time.monotonic())
        if (session.large or is_long) and not session.options.scripted:
            self._advance_in_thread(goal)
        elif session.simulation.advance(goal, self._slice()):
            self._arrive(goal)

    def _slice(self) -> GoOn:
        if self._session.options.scripted:
            return always
        return for_about(SLICE_S)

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

    def keep_forecast_current(self) -> None:
        session = self._session
        is_jumping = self._jump is not None and self._jump.goal is session.goal
        if is_jumping or (session.large and session.running):  # the clock needs the processor more
            self._forecasting = None
            return
        revision = session.revision
        if self._forecasting and self._forecasting.revision == revision:
            return
        self._forecasting = None
        if not session.needs_forecast or self._put_off_at == session.position:
            return
        version = session.cluster.version

        def keep(forecast: Forecast) -> None:
            self._forecasting = None
            session.kept_forecast = KeptForecast(forecast, revision, version)

        def keep_and_show(forecast: Forecast) -> None:
            keep(forecast)
            self._owner.post_message(Changed())

        # Most forecasts are done within a slice, and then the screen is never without one.
        if not session.large and (quick := session.simulation.forecast(self._slice())):
            keep(quick)
            return
        forecasting = self._forecasting = _Forecasting(revision, session.simulation.fork())
        session.background.run(
            self._owner,
            work=forecasting.carry_out,
            done=keep_and_show,
            wanted=lambda: self._forecasting is forecasting,
        )
