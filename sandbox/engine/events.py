"""The event log. Every event names the events that caused it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from sandbox.model.frozen import FrozenMap
from sandbox.model.objects import Ref

MOST_EVENTS = 60_000  # beyond this the oldest third is dropped


class Kind(StrEnum):
    COMMAND = "Command"
    WARNING = "Warning"
    ADMITTED = "Admitted"
    DENIED = "Denied"
    CREATED = "Created"
    REMOVED = "Removed"
    FINISHED = "Finished"
    SCHEDULED = "Scheduled"
    UNSCHEDULABLE = "Unschedulable"
    PREEMPTED = "Preempted"
    EVICTED = "Evicted"
    LOAD = "LoadChanged"
    HPA = "HpaScaled"
    SCALE_OUT = "ScaleOut"
    NO_SCALE_OUT = "NoScaleOut"
    SCALE_OUT_FAILED = "ScaleOutFailed"
    NODE_READY = "NodeReady"
    UNNEEDED = "Unneeded"
    NEEDED = "Needed"
    BLOCKED = "Blocked"
    HELD = "Held"
    SCALE_IN = "ScaleIn"
    SCALE_IN_FAILED = "ScaleInFailed"
    DRAIN_FAILED = "DrainFailed"
    NODE_GONE = "NodeGone"
    POOL = "PoolChanged"
    HEALTH = "HealthChanged"
    FAULT = "Fault"


ACTIONS = frozenset(
    {Kind.SCALE_OUT, Kind.SCALE_OUT_FAILED, Kind.SCALE_IN, Kind.SCALE_IN_FAILED, Kind.HPA, Kind.PREEMPTED}
)
_VERDICTS = {Kind.UNNEEDED, Kind.NEEDED, Kind.BLOCKED, Kind.HELD}
DECISIONS = ACTIONS | _VERDICTS | {Kind.NO_SCALE_OUT, Kind.DRAIN_FAILED, Kind.HEALTH}


class Event(NamedTuple):
    id: int
    at: int
    kind: Kind
    message: str
    about: tuple[Ref, ...]
    causes: tuple[int, ...]
    details: tuple[str, ...]
    data: FrozenMap[str, Any]  # fields of the JSON output


class Log:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.next_id = 0
        self.counts: dict[Kind, int] = {}
        self._latest: dict[Ref, int] = {}

    def copy(self) -> "Log":
        other = Log()
        other.events, other.next_id = self.events.copy(), self.next_id
        other.counts, other._latest = self.counts.copy(), self._latest.copy()
        return other

    def add(
        self,
        at: int,
        kind: Kind,
        message: str,
        about: Iterable[Ref] = (),
        because: Iterable[Ref | int | None] = (),
        details: Iterable[str] = (),
        **data: Any,
    ) -> int:
        """A cause is an event's id, or an object, which stands for the latest event about it."""
        found = (self._latest.get(cause) if isinstance(cause, tuple) else cause for cause in because)
        causes = tuple(dict.fromkeys(cause for cause in found if cause is not None))
        event = Event(self.next_id, at, kind, message, tuple(about), causes, tuple(details), FrozenMap(data))
        self.events.append(event)
        self.next_id += 1
        self.counts[kind] = self.counts.get(kind, 0) + data.get("count", 1)
        self._latest.update(dict.fromkeys(event.about, event.id))
        if len(self.events) > MOST_EVENTS:
            del self.events[: MOST_EVENTS // 3]
            self._latest = {ref: number for ref, number in self._latest.items() if number >= self.events[0].id}
        return event.id

    def get(self, number: int) -> Event | None:
        first = self.next_id - len(self.events)
        return self.events[number - first] if first <= number < self.next_id else None

    def since(self, number: int) -> list[Event]:
        return self.events[max(0, number - self.next_id + len(self.events)) :]

    def latest(self, ref: Ref) -> int | None:
        return self._latest.get(ref)
