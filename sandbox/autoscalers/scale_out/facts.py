"""What scale-out logs, and what its two phases report.

`on_gke` says that GKE would have logged the event too, under an id of its own.
"""

from enum import Enum, auto
from typing import NamedTuple

from sandbox.autoscalers.reasons import BackoffCause, Ignored, Limit
from sandbox.autoscalers.scale_out.orders import Candidate, Considered, Cut, Motive, Refusals
from sandbox.cluster.pods import Pod
from sandbox.events import EventType, Fact
from sandbox.kinds import Ref
from sandbox.model.frozen import FrozenMap
from sandbox.model.value import Value

MOST_DETAILS = 40  # of each kind, so that an event stays small however large the scale-out


class Placement(NamedTuple):
    node: str
    pods: tuple[str, ...]  # by name


class ScaledOut(Fact):
    type = EventType.SCALE_OUT

    pool: str
    nodes: tuple[str, ...]
    motive: Motive
    cut: Cut | None
    reaches: Limit | None
    pods: int
    workloads: tuple[Ref, ...]  # a bare pod is its own
    placements: tuple[Placement, ...]
    considered: Considered
    cooldown_s: int

    @property
    def tally(self) -> int:
        return len(self.nodes)


class PoolProvisioned(Fact):
    type = EventType.POOL

    pool: str
    candidate: Candidate


class PodNotHelped(Fact):
    type = EventType.NO_SCALE_OUT

    pod: str
    refusals: Refusals  # empty if there is no pool
    switched_off: bool
    on_gke: bool


class PeriodicRuleRefused(Fact):
    type = EventType.NO_SCALE_OUT

    pool: str


class OrderRefused(Fact):
    type = EventType.SCALE_OUT_FAILED

    pool: str
    candidate: Candidate
    zone: str
    cause: BackoffCause
    backoff_s: int
    cooldown_s: int | None  # None where a failure starts no cooldown
    considered: Considered
    on_gke: bool


class NodeNeverRegistered(Fact):
    type = EventType.SCALE_OUT_FAILED

    node: str
    pool: str
    limit_s: int
    backoff_s: int
    on_gke: bool


class PendingFindings(Value):
    waiting: tuple[Pod, ...]
    promised: FrozenMap[str, str]
    ignored: FrozenMap[str, Ignored]


class NothingTried(Enum):
    NO_POD_WAITS = auto()
    SWITCHED_OFF = auto()


class RuleFinding(Value):
    """What one pool's own rules did."""

    pool: str
    motive: Motive | None = None  # None if no rule fired
    postponed: bool = False  # the pool is scaling out already
    ordered: bool = False


class ScaleOutFindings(Value):
    for_pods: Considered | NothingTried
    by_rules: tuple[RuleFinding, ...]
    attempted: bool  # an order was made, whatever the provider said to it
