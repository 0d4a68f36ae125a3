"""What has happened and what is forecast, cut into the columns of an axis."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from sandbox.engine.meter import Sample
from sandbox.engine.service.supply import Shortage
from sandbox.events import Event
from sandbox.explain.forecast import Forecast
from sandbox.explain.timeline.axis import Axis
from sandbox.explain.view import View
from sandbox.model.quantity import CPU, GI, MEMORY
from sandbox.model.value import replace

Reader = Callable[[Sample], float]

_AT = attrgetter("at")


class Run:
    """It ends at the view's moment or, with a forecast, at the end of the axis."""

    def __init__(self, view: View, axis: Axis, forecast: Forecast | None = None) -> None:
        self.view = view
        self.axis = axis
        self._forecast = forecast
        self.until_s = view.state.now
        if forecast:
            self.until_s = axis.end_s - 1

    @cached_property
    def samples(self) -> list[Sample]:
        state = self.view.state
        if not self._forecast:
            return state.meter.samples
        ahead = self._forecast.end.meter.samples
        first = bisect_left(ahead, state.now, key=_AT)
        end = bisect_right(ahead, self.until_s, key=_AT)
        coming = ahead[first:end]
        if coming and coming[0].at == state.now:  # this second's scan may be still to come
            coming[0] = replace(coming[0], at=state.now + 1)
        return state.meter.samples + coming

    @cached_property
    def events(self) -> list[Event]:
        log = self.view.state.log
        if not self._forecast:
            return log.events
        ahead = self._forecast.events
        first = bisect_right(ahead, log.next_id - 1, key=attrgetter("id"))
        end = bisect_right(ahead, self.until_s, key=_AT)
        return log.events + ahead[first:end]

    @cached_property
    def shortages(self) -> list[Shortage]:
        """Of unserved load, each cut off where the run ends."""
        state = self._forecast.end if self._forecast else self.view.state
        found = state.meter.service.supplies.shortages(max(state.now, self.until_s))
        end_s = self.until_s + 1
        return [replace(each, to_s=min(each.to_s, end_s)) for each in found if each.from_s < end_s]

    @property
    def columns(self) -> int:
        """How many of the axis's it reaches."""
        return self.axis.column(self.until_s) + 1

    def sample_at(self, at_s: int) -> Sample:
        return self.samples[bisect_right(self.samples, at_s, key=_AT) - 1]

    def peaks(self, read: Reader) -> list[float]:
        """The highest value within each column, so that a short spike still shows."""
        return [max(map(read, samples)) for samples in self._samples_by_column]

    @cached_property
    def _samples_by_column(self) -> list[list[Sample]]:
        samples = self.samples
        times = list(map(_AT, samples))
        columns = []
        for column in range(self.columns):
            # A sample stands until the next, so a column opens with the last one before it.
            first = bisect_right(times, self.axis.second(column)) - 1
            last = bisect_right(times, self.axis.second(column + 1) - 1) - 1
            columns.append(samples[first : max(first, last) + 1])
        return columns


class DemandReaders(NamedTuple):
    """In cores or in GiB."""

    asked: Reader
    with_waiting: Reader
    ready: Reader


DEMAND_READERS = {
    CPU: DemandReaders(
        asked=lambda sample: sample.asked_milli / 1000,
        with_waiting=lambda sample: (sample.asked_milli + sample.waiting_milli) / 1000,
        ready=lambda sample: sample.ready_milli / 1000,
    ),
    MEMORY: DemandReaders(
        asked=lambda sample: sample.asked_bytes / GI,
        with_waiting=lambda sample: (sample.asked_bytes + sample.waiting_bytes) / GI,
        ready=lambda sample: sample.ready_bytes / GI,
    ),
}


class Demand(NamedTuple):
    """In cores or in GiB. Each has one value for each column that has happened."""

    asked: list[float]  # by the pods that have a node
    with_waiting: list[float]  # by all pods
    ready: list[float]  # what the Ready nodes can hold


def demand(view: View, axis: Axis, resource: str = CPU) -> Demand:
    """Of cpu or of memory."""
    run = Run(view, axis)
    return Demand(*map(run.peaks, DEMAND_READERS[resource]))
