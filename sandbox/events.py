"""The event log. Every event names the events that caused it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from sandbox.kinds import Ref
from sandbox.model.frozen import FrozenMap

MOST_EVENTS = 60_000  # beyond this the oldest third is dropped


class EventType(StrEnum):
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
    {
        EventType.SCALE_OUT,
        EventType.SCALE_OUT_FAILED,
        EventType.SCALE_IN,
        EventType.SCALE_IN_FAILED,
        EventType.HPA,
        EventType.PREEMPTED,
    }
)
_VERDICTS = {EventType.UNNEEDED, EventType.NEEDED, EventType.BLOCKED, EventType.HELD}
DECISIONS = ACTIONS | _VERDICTS | {EventType.NO_SCALE_OUT, EventType.DRAIN_FAILED, EventType.HEALTH}


@dataclass(frozen=True)
class Fact:
    """What happened, with its numbers. Each kind of fact is a subclass, and `explain` words it."""

    type: ClassVar[EventType]

    @property
    def tally(self) -> int:
        """How many nodes or pods it concerns, for the log's running counts."""
        return 1


@dataclass(frozen=True)
class Said(Fact):  # TEMPORARY
    kind: EventType
    message: str
    details: tuple[str, ...]
    data: FrozenMap[str, Any]

    @property
    def type(self) -> EventType:  # type: ignore[override]
        return self.kind

    @property
    def tally(self) -> int:
        return int(self.data.get("count", 1))


class Event(NamedTuple):
    id: int
    at: int
    fact: Fact
    about: tuple[Ref, ...]
    causes: tuple[int, ...]

    @property
    def type(self) -> EventType:
        return self.fact.type

    @property
    def kind(self) -> EventType:  # TEMPORARY
        return self.fact.type

    @property
    def message(self) -> str:  # TEMPORARY
        from sandbox.explain.events import told

        return told(self.fact).message

    @property
    def details(self) -> tuple[str, ...]:  # TEMPORARY
        from sandbox.explain.events import told

        return told(self.fact).details

    @property
    def data(self) -> Mapping[str, Any]:  # TEMPORARY
        from sandbox.explain.events import told

        return told(self.fact).data


class Log:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.next_id = 0
        self.keeps_all = False
        self._archive: tuple[list[Event], ...] = ()
        self.counts: dict[EventType, int] = {}
        self._latest: dict[Ref, int] = {}

    def copy(self) -> "Log":
        other = Log()
        other.events, other.next_id = self.events.copy(), self.next_id
        other.counts, other._latest = self.counts.copy(), self._latest.copy()
        other.keeps_all, other._archive = self.keeps_all, self._archive
        return other

    def add(
        self,
        at: int,
        fact: Fact,
        about: Iterable[Ref] = (),
        because: Iterable[Ref | int | None] = (),
    ) -> int:
        """A cause is an event's id, or an object, which stands for the latest event about it."""
        found = (
            self._latest.get(cause) if isinstance(cause, tuple) else cause for cause in because
        )
        causes = tuple(dict.fromkeys(cause for cause in found if cause is not None))
        event = Event(self.next_id, at, fact, tuple(about), causes)
        self.events.append(event)
        self.next_id += 1
        self.counts[fact.type] = self.counts.get(fact.type, 0) + fact.tally
        self._latest.update(dict.fromkeys(event.about, event.id))
        if len(self.events) > MOST_EVENTS:
            if self.keeps_all:
                self._archive += (self.events[: MOST_EVENTS // 3],)
            del self.events[: MOST_EVENTS // 3]
            self._latest = {
                ref: number for ref, number in self._latest.items() if number >= self.events[0].id
            }
        return event.id

    def get(self, number: int) -> Event | None:
        first = self.next_id - len(self.events)
        return self.events[number - first] if first <= number < self.next_id else None

    def since(self, number: int) -> list[Event]:
        return self.events[max(0, number - self.next_id + len(self.events)) :]

    def latest(self, ref: Ref) -> int | None:
        return self._latest.get(ref)

    def everything(self) -> list[Event]:
        return [event for part in (*self._archive, self.events) for event in part]
