"""Runs the engine without making the app wait: in short slices, or in a thread on a copy."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from textual.screen import Screen

from sandbox.explain.forecast import Forecast, look_ahead
from sandbox.explain.lines import Line, Tone
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S
from sandbox.simulation.history import History
from sandbox.tui.session import SPEEDS, Goal, Report, Session, advance, for_about

if TYPE_CHECKING:
    from sandbox.tui.app import SandboxApp

T = TypeVar("T")
Work = Callable[[Callable[[], bool]], T | None]

FRAME_S = 1 / 15
SLICE_S = 0.012
THREAD_SLICE_S = 0.25


class Runner:
    def __init__(self, app: "SandboxApp") -> None:
        self.app = app
        # In a script everything is done at once, so that the screen never depends on the machine's speed.
        self.scripted = app.options.scripted
        self._owed_s = 0.0
        self._last_frame = time.monotonic()
        self._advancing = False
        self._forecasting: object = None

    def in_background(
        self, work: Work[T], done: Callable[[T], object], wanted: Callable[[], bool]
    ) -> None:
        """`work` must touch only copies. It is asked to stop, and its result dropped, once it is no longer wanted."""

        def go_on() -> bool:
            return self.app.is_running and wanted()

        def finish(result: T | None) -> None:
            if result is not None and go_on():
                done(result)
                self.app.main.update()

        def run() -> None:
            try:
                result = work(go_on)
            except Exception as error:  # it is raised again where the app can keep the workspace
                self.app.call_later(_raise, error)
            else:
                self.app.call_later(finish, result)

        if self.scripted:
            finish(work(go_on))
        else:
            threading.Thread(target=run, daemon=True).start()

    def for_screen(self, screen: Screen[None], work: Work[T], done: Callable[[T], object]) -> None:
        """Opens a screen at once, and fills it when its answer is ready."""
        app = self.app
        app.push_screen(screen)
        screen.call_after_refresh(
            self.in_background, work, done, lambda: screen in app.screen_stack
        )

    def frame(self) -> None:
        now = time.monotonic()
        passed_s, self._last_frame = min(0.5, now - self._last_frame), now
        session = self.app.session
        if session.playing and self.app.screen is self.app.main:
            self._owed_s += passed_s * (SPEEDS[session.speed] or 0)
            self.work()
        elif session.goal:
            self.work()
        self.app.main.update_if_changed()

    def _goal(self, session: Session) -> Goal | None:
        if session.goal or not session.playing:
            return session.goal
        if SPEEDS[session.speed] is None:
            return Goal(Moment(session.engine.now + DAY_S), stops_settled=True)
        seconds, self._owed_s = divmod(self._owed_s, 1)
        return Goal(Moment(session.engine.now + int(seconds))) if seconds else None

    def work(self) -> None:
        """Moves the clock a slice nearer to where it is heading."""
        session = self.app.session
        goal = None if self._advancing else self._goal(session)
        if not goal:
            return
        if self.scripted or not session.large:
            self._arrive(
                session,
                goal,
                advance(
                    session.history, goal, (lambda: True) if self.scripted else for_about(SLICE_S)
                ),
            )
            return
        original, stamp, ahead = (
            session.history,
            (session.history.revision, session.engine.moment),
            session.history.copy(),
        )

        def adopt(result: tuple[History, bool]) -> None:
            self._advancing = False
            untouched = session.history is original and stamp == (
                original.revision,
                original.engine.moment,
            )
            if (
                untouched
                and session is self.app.session
                and (session.playing or session.goal is goal)
            ):
                session.history = result[0]
                self._arrive(session, goal, result[1])

        self._advancing = True
        self.in_background(
            lambda _: (ahead, advance(ahead, goal, for_about(THREAD_SLICE_S))), adopt, lambda: True
        )

    def _arrive(self, session: Session, goal: Goal, reached: bool) -> None:
        if not reached:
            return
        session.goal = None
        if goal.stops_settled and session.history.settled:
            session.stop()
            self.app.main.say("Nothing more will happen, unless you change something.", "wait")
        elif goal.stops_at:
            latest = next(
                (
                    event
                    for event in reversed(session.engine.log.events)
                    if event.kind in goal.stops_at
                ),
                None,
            )
            if not latest or latest.at != session.engine.now:
                self.app.main.say("A simulated day has passed.", "wait")
                return
            self.app.main.say(latest.message, "head")
            if details := [Line(text) for text in latest.details if text not in latest.message]:
                session.report = Report(
                    session.engine.moment,
                    "The decision",
                    [Line(latest.message, Tone.HEAD), *details],
                )

    def keep_forecast_current(self) -> None:
        session = self.app.session
        revision, version = session.history.revision, session.engine.cluster.version
        if session.large and session.running:  # the clock needs the processor more
            self._forecasting = None
            return
        if not session.needs_forecast or self._forecasting == (session, revision):
            return
        ticket = self._forecasting = (session, revision)

        def keep(forecast: Forecast) -> None:
            self._forecasting = None
            session.keep_forecast(forecast, revision, version)

        # Most forecasts are done within a slice, and then the screen never shows a moment without one.
        if quick := not session.large and look_ahead(
            session.engine.copy(), (lambda: True) if self.scripted else for_about(SLICE_S)
        ):
            keep(quick)
        else:
            engine = session.engine.copy()
            self.in_background(
                lambda go_on: look_ahead(engine, go_on), keep, lambda: self._forecasting is ticket
            )


def _raise(error: Exception) -> None:
    raise error
