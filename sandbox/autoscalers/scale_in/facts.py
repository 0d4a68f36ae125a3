"""What scale-in logs, and what its two phases report.

`on_gke` says that GKE would have logged the event too, under an id of its own.
"""

from sandbox.autoscalers.allocation import Reading
from sandbox.autoscalers.reasons import Blocker, Wait
from sandbox.autoscalers.scale_in.evidence import Evidence
from sandbox.events import EventType, Fact
from sandbox.model.frozen import FrozenMap
from sandbox.model.value import Value


class FoundUnneeded(Fact):
    type = EventType.UNNEEDED

    node: str
    pool: str
    unavailable: bool
    reading: Reading | None  # None if it is idle or unavailable
    due_s: int | None
    timer_s: int = 0  # its own time, as it is set


class FoundBlocked(Fact):
    type = EventType.BLOCKED

    node: str
    evidence: Evidence
    on_gke: bool


class NeededAgain(Fact):
    type = EventType.NEEDED

    node: str
    evidence: Evidence
    on_gke: bool


class DueButWaiting(Fact):
    """The nodes' own time is up in this very scan, and yet they stay."""

    type = EventType.HELD

    nodes: tuple[str, ...]
    wait: Wait
    on_gke: bool

    @property
    def tally(self) -> int:
        return len(self.nodes)


class ScaledIn(Fact):
    type = EventType.SCALE_IN

    node: str
    pool: str
    idle: bool
    unavailable: bool
    waited_s: int
    delayed_by: tuple[Wait, ...]  # what kept it beyond its own time
    cooldown_s: int
    timer_s: int = 0  # its own time as it is set, if nothing else kept it


class ScaleInFailed(Fact):
    type = EventType.SCALE_IN_FAILED

    node: str
    pool: str
    cooldown_s: int
    on_gke: bool


class CheckFindings(Value):
    switched_off: bool
    unneeded: tuple[str, ...]
    blocked: FrozenMap[str, Blocker]
    drained: int  # on trial


class RemovalFindings(Value):
    removals: tuple[ScaledIn | ScaleInFailed, ...]
    waits: FrozenMap[str, Wait]
