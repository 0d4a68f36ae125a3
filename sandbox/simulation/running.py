"""The one loop that moves a clock. Playing, jumping, forecasting and settling are all goals."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from sandbox.events import Event, EventType, Log
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S
from sandbox.simulation.watching import Headway, present_watcher

GoOn = Callable[[], bool]  # asked between steps, so that a long run can be sliced or cancelled


class Stopped(Exception):
    """The caller no longer wants the answer."""


def always() -> bool:
    return True


def for_about(seconds: float) -> GoOn:
    deadline = time.perf_counter() + seconds
    return lambda: time.perf_counter() < deadline


class Run(Protocol):
    """An engine by itself, or a history, which also replays its branch's edits as they come."""

    @property
    def now(self) -> int: ...

    @property
    def log(self) -> Log: ...

    @property
    def settled(self) -> bool: ...

    def step(self, limit: Moment) -> bool: ...


class Goal(NamedTuple):
    """Where the clock is heading."""

    limit: Moment
    stops_at: frozenset[EventType] = frozenset()  # sooner, after the first of these events
    stops_settled: bool = False  # sooner, once nothing more will change
    whole_scans: bool = False  # if one of those events comes in a scan, the scan is finished

    def headway(self, now_s: int) -> Headway:
        may_end_sooner = self.stops_settled or bool(self.stops_at)
        return Headway(now_s, self.limit.time_s, may_end_sooner)


def until_settled(now_s: int, stops_at: frozenset[EventType] = frozenset()) -> Goal:
    """A daily wave never settles, so a simulated day is the most."""
    return Goal(Moment(now_s + DAY_S), stops_at, stops_settled=True)


def steps(run: Run, goal: Goal) -> Iterator[list[Event]]:
    """Does one piece of work at a time until the goal is reached, and yields the events of each."""
    watcher = present_watcher()
    try:
        while not (goal.stops_settled and run.settled):
            seen = run.log.next_id
            if not run.step(goal.limit):
                return
            if watcher:
                watcher.moved(goal.headway(run.now))
            events = run.log.since(seen)
            yield events
            if _stops(goal, events):
                return
    finally:
        if watcher:
            watcher.ended()


def advance(run: Run, goal: Goal, go_on: GoOn = always) -> bool:
    """True once the goal is reached, and False if `go_on` said no first."""
    # A step that reaches the goal counts even if the time has run out: a second call would pass it.
    return all(_stops(goal, events) or go_on() for events in steps(run, goal))


def _stops(goal: Goal, events: list[Event]) -> bool:
    return bool(goal.stops_at) and any(event.type in goal.stops_at for event in events)
