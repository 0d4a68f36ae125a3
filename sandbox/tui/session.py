"""What the app knows beyond its widgets: the run, where its clock is heading, and the forecast."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from sandbox.commands import Command
from sandbox.engine.engine import Engine
from sandbox.engine.scanning import PHASE_NAMES
from sandbox.events import DECISIONS, EventType
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line
from sandbox.explain.view import View
from sandbox.model.moments import Moment, Stage
from sandbox.model.times import DAY_S, moment
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import open_history, scenario_text, workspace_text
from sandbox.simulation.history import History

SPEEDS = (1, 5, 30, 120, 600, None)  # simulated seconds a second; None is as fast as possible
# From this size a step can outlast a frame, so the engine runs in a thread and lists show the last scan's verdicts.
LARGE_PODS, LARGE_NODES = 4000, 200


class Goal(NamedTuple):
    """Where the clock is heading."""

    limit: Moment
    stops_at: frozenset[EventType] = frozenset()  # sooner, at the first of these events
    stops_settled: bool = False


def advance(history: History, goal: Goal, go_on: Callable[[], bool]) -> bool:
    """True once the goal is reached; False if `go_on` ran out first."""
    while not (goal.stops_settled and history.settled):
        seen = history.engine.log.next_id
        if not history.step(goal.limit) or any(
            e.kind in goal.stops_at for e in history.engine.log.since(seen)
        ):
            return True
        if not go_on():
            return False
    return True


def for_about(seconds: float) -> Callable[[], bool]:
    deadline = time.perf_counter() + seconds
    return lambda: time.perf_counter() < deadline


class Report(NamedTuple):
    """What the step just taken examined or decided. It is shown until the clock or the cursor moves."""

    moment: Moment
    title: str
    lines: list[Line]


class Session:
    def __init__(self, scenario: Scenario, history: History | None = None) -> None:
        self.scenario = scenario
        self.history = history or open_history(scenario)
        self.playing = False
        self.speed = 2  # a position in SPEEDS
        self.goal: Goal | None = None
        self.report: Report | None = None
        self.forecast: Forecast | None = None
        self._forecast_revision = self._forecast_version = -1
        self._frontier: Engine | None = None
        self._view: tuple[object, object, View] | None = None

    @property
    def engine(self) -> Engine:
        return self.history.engine

    @property
    def large(self) -> bool:
        cluster = self.engine.cluster
        return len(cluster.pods) > LARGE_PODS or len(cluster.nodes) > LARGE_NODES

    @property
    def running(self) -> bool:
        return self.playing or self.goal is not None

    @property
    def shape_stamp(self) -> tuple[object, ...]:
        """Changes whenever anything but the clock does."""
        engine = self.engine
        mid_scan = engine.stage if engine.scan else None
        return (
            id(self),
            self.history.revision,
            engine.cluster.version,
            engine.autoscaler.epoch,
            mid_scan,
        )

    @property
    def stamp(self) -> tuple[object, ...]:
        return (
            *self.shape_stamp,
            self.engine.moment,
            id(self.engine),
            self.current_forecast is None,
            id(self.forecast),
        )

    @property
    def view(self) -> View:
        if not self._view or self._view[0] != self.stamp:
            view = View(self.engine, self.current_forecast)
            if self._view and self._view[1] == (self.shape_stamp, id(self.engine)):
                view.inherit(self._view[2])
            self._view = self.stamp, (self.shape_stamp, id(self.engine)), view
        return self._view[2]

    @property
    def frontier(self) -> Engine:
        """The furthest that this branch has been seen, so that the timeline keeps its future after a rewind."""
        ahead = self._frontier
        return ahead if ahead and ahead.moment > self.engine.moment else self.engine

    # The forecast holds for as long as the clock only runs on.

    @property
    def current_forecast(self) -> Forecast | None:
        return self.forecast if self._forecast_revision == self.history.revision else None

    @property
    def needs_forecast(self) -> bool:
        forecast, engine = self.current_forecast, self.engine
        if forecast is None or (
            not forecast.settled and forecast.until_s - engine.now < DAY_S // 2
        ):
            return True
        never = forecast.end.cluster.pending | forecast.deleted
        return (
            not self.running
            and any(key not in forecast.runs and key not in never for key in engine.cluster.pending)
            and (self._forecast_version != engine.cluster.version)
        )

    def keep_forecast(self, forecast: Forecast, revision: int, version: int) -> None:
        self.forecast, self._forecast_revision, self._forecast_version = forecast, revision, version

    # Moving

    def stop(self) -> None:
        self.playing, self.goal = False, None

    def head_for(self, kinds: Iterable[EventType] = DECISIONS) -> None:
        self.playing, self.goal = (
            False,
            Goal(Moment(self.engine.now + DAY_S), frozenset(kinds), stops_settled=True),
        )

    def go_to(self, target: Moment) -> None:
        self.stop()
        if target > self.history.branch.reached:
            self.goal = Goal(target)
        elif target != self.engine.moment:
            self._frontier = self.frontier
            self.history.seek(target)

    def step_back(self) -> None:
        """To the last earlier second in which something happened."""
        now = self.engine.now
        earlier = next(
            (event.at for event in reversed(self.engine.log.events) if event.at < now), None
        )
        self.go_to(Moment(0, Stage.BEFORE_SCAN) if earlier is None else Moment(earlier))

    def step_phase(self) -> None:
        """One phase of this second's scan, or the first of the next scan."""
        self.stop()
        history, engine = self.history, self.engine
        start = (
            Moment(engine.autoscaler.scan_at(engine.now + 1), Stage.BEFORE_SCAN)
            if engine.stage is Stage.DONE
            else engine.moment
        )
        while history.step(start):
            pass
        if history.engine.stage is not Stage.DONE:
            phase, lines = history.engine.step_phase()
            history.moved()
            title = f"Scan at {moment(history.engine.now)}, phase {int(phase)} of {len(PHASE_NAMES)}: {PHASE_NAMES[phase]}"
            self.report = Report(history.engine.moment, title, [Line(text) for text in lines])

    def submit(self, commands: Iterable[Command], branch_name: str = "") -> None:
        self.goal = None
        self.history.submit(commands, branch_name)
        self.left_branch()

    def left_branch(self) -> None:
        self._frontier, self.report = None, None

    @cached_property
    def _base_text(self) -> str:
        return scenario_text(self.scenario)

    def workspace(self, history: History | None = None) -> str:
        return workspace_text(
            history or self.history, self._base_text, len(self.scenario.setup.objects)
        )
