"""The event log. An event holds a fact, never a sentence, and names the events that caused it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import ClassVar

from sandbox.kinds import Ref
from sandbox.model.value import Value

MOST_EVENTS = 60_000  # beyond this the oldest third is dropped


class EventType(StrEnum):
    """The `type` of an event in JSON output. Several kinds of fact may share one."""

    COMMAND = "Command"
    WARNING = "Warning"
    ADMITTED = "Admitted"
    DENIED = "Denied"
    FAILED_CREATE = "FailedCreate"
    CREATED = "Created"
    REMOVED = "Removed"
    FINISHED = "Finished"
    JOB_FAILED = "JobFailed"
    RUN_MISSED = "RunMissed"
    ROLLOUT_STUCK = "RolloutStuck"
    SCHEDULED = "Scheduled"
    UNSCHEDULABLE = "Unschedulable"
    PREEMPTED = "Preempted"
    EVICTED = "Evicted"
    LOAD = "LoadChanged"
    HPA = "HpaScaled"
    HPA_FAILED = "HpaFailed"
    HPA_LIMITED = "HpaLimited"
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
    DRAIN_STUCK = "DrainStuck"
    UPGRADE = "Upgrade"
    UPGRADE_STUCK = "UpgradeStuck"
    UPGRADE_FINISHED = "UpgradeFinished"
    NODE_GONE = "NodeGone"
    POOL = "PoolChanged"
    HEALTH = "HealthChanged"
    FAULT = "Fault"


# What an autoscaler or the scheduler does to the cluster.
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

# Where a step stops: at an action, or at a change of mind.
DECISIONS = ACTIONS | {
    EventType.UNNEEDED,
    EventType.NEEDED,
    EventType.BLOCKED,
    EventType.HELD,
    EventType.NO_SCALE_OUT,
    EventType.DRAIN_FAILED,
    EventType.DRAIN_STUCK,
    EventType.UPGRADE,
    EventType.UPGRADE_STUCK,
    EventType.UPGRADE_FINISHED,
    EventType.HEALTH,
}


class Fact(Value):
    """What happened, with its numbers. Each kind of fact is a subclass, and `explain` words it."""

    type: ClassVar[EventType]

    @property
    def tally(self) -> int:
        """How many nodes or pods it concerns, for the log's running counts."""
        return 1


class Event(Value):
    id: int
    at: int
    fact: Fact
    about: tuple[Ref, ...]
    causes: tuple[int, ...]

    @property
    def type(self) -> EventType:
        return self.fact.type


# An event's id, or an object, which stands for the latest event about it.
Cause = Ref | int | None


class Log:
    """Ids count from 0 without gaps, so an event is found by arithmetic."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.next_id = 0
        self.counts: dict[EventType, int] = {}
        # A report needs every event. The app may run for ever, and must not keep them all.
        self.keeps_all = False
        self._archive: tuple[list[Event], ...] = ()  # never changed, so copies share it
        self._latest: dict[Ref, int] = {}

    def copy(self) -> "Log":
        other = Log()
        other.events = self.events.copy()
        other.next_id = self.next_id
        other.counts = self.counts.copy()
        other.keeps_all = self.keeps_all
        other._archive = self._archive
        other._latest = self._latest.copy()
        return other

    def add(
        self, at: int, fact: Fact, about: Iterable[Ref] = (), because: Iterable[Cause] = ()
    ) -> int:
        causes = self._ids_of(because)
        event = Event(id=self.next_id, at=at, fact=fact, about=tuple(about), causes=causes)
        self.events.append(event)
        self.next_id += 1
        self.counts[fact.type] = self.counts.get(fact.type, 0) + fact.tally
        for ref in event.about:
            self._latest[ref] = event.id
        if len(self.events) > MOST_EVENTS:
            self._drop_oldest()
        return event.id

    def _ids_of(self, causes: Iterable[Cause]) -> tuple[int, ...]:
        ids: dict[int, None] = {}
        for cause in causes:
            if isinstance(cause, Ref):
                cause = self._latest.get(cause)
            if cause is not None:
                ids[cause] = None
        return tuple(ids)

    def _drop_oldest(self) -> None:
        if self.keeps_all:
            self._archive += (self.events[: MOST_EVENTS // 3],)
        del self.events[: MOST_EVENTS // 3]
        first = self._first_id
        self._latest = {ref: number for ref, number in self._latest.items() if number >= first}

    @property
    def _first_id(self) -> int:
        return self.next_id - len(self.events)

    def get(self, number: int) -> Event | None:
        if self._first_id <= number < self.next_id:
            return self.events[number - self._first_id]
        return None

    def since(self, number: int) -> list[Event]:
        return self.events[max(0, number - self._first_id) :]

    def latest(self, ref: Ref) -> int | None:
        return self._latest.get(ref)

    def everything(self) -> list[Event]:
        """With the events that were dropped, if it keeps them all."""
        return [event for part in (*self._archive, self.events) for event in part]
