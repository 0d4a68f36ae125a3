"""The autoscaler's reasons, as values: why a node stays or waits, and why a pool does not grow.

Two reasons are equal exactly when a user would take them for the same, so an event is logged again
only when its reason has changed.
"""

from enum import Enum, StrEnum, auto

from sandbox.kinds import Ref
from sandbox.model.value import Value
from sandbox.scheduler.misfits import Misfit

# Scale-in


class Reason(StrEnum):
    """Why a node stays, by upstream's names and in the order that a scan meets them."""

    NOT_AUTOSCALED = "NotAutoscaled"
    MIN_SIZE = "NodeGroupMinSizeReached"
    PROTECTED = "ScaleDownDisabledAnnotation"
    UNREADY_DISABLED = "ScaleDownUnreadyDisabled"
    BUSY = "NotUnderutilized"
    NOT_REPLICATED = "NotReplicated"
    SYSTEM_POD = "UnmovableKubeSystemPod"
    NOT_SAFE = "NotSafeToEvictAnnotation"
    ON_COMPLETION = "BlockedByOnCompletionPod"
    LOCAL_STORAGE = "LocalStorageRequested"
    BUDGET = "NotEnoughPdb"
    NO_PLACE = "NoPlaceToMovePods"
    RECHECK = "RecentlyUnremovable"
    NOT_EXAMINED = "NotYetExamined"


class Circumstance(Enum):
    """Tells apart the cases that share one reason."""

    # Not autoscaled
    NO_AUTOSCALER = auto()
    FIXED_SPECIFICATION = auto()
    KARPENTER = auto()
    DEFAULT_POOL = auto()
    # Not replicated
    THIRD_PARTY_CONTROLLER = auto()  # as against a bare pod, which has none
    # A kube-system pod
    WITHOUT_BUDGET = auto()  # a budget would free it
    # Not examined
    SCALE_IN_OFF = auto()
    STOPPED = auto()


class Blocker(Value):
    """What keeps a node from being unneeded. `scale_in.evidence` adds the numbers on demand."""

    reason: Reason
    pod: str = ""
    budget: Ref | None = None
    circumstance: Circumstance | None = None


class Cooldown(Enum):
    """What starts a time in which no node is removed."""

    SCALE_OUT = auto()
    SCALE_IN = auto()
    FAILED_SCALE_IN = auto()


class WaitKind(Enum):
    UNNEEDED_TIME = auto()
    UNAVAILABLE_TIME = auto()
    COOLDOWN = auto()
    NEW_NODE_COOLDOWN = auto()
    POOL_MINIMUM = auto()
    LEAST_TOTALS = auto()
    PARALLELISM = auto()
    TURN = auto()
    NEXT_SCAN = auto()


class Wait(Value):
    """What keeps an unneeded node from going yet."""

    kind: WaitKind
    until_s: int | None = None  # None for a limit, which no time lifts
    cooldown: Cooldown | None = None
    most_at_once: int = 0

    @property
    def own(self) -> bool:
        """Whether it is the node's own time, as against a cooldown or a limit."""
        return self.kind in (WaitKind.UNNEEDED_TIME, WaitKind.UNAVAILABLE_TIME)


# Scale-out


class IgnoredKind(Enum):
    EXPENDABLE = auto()
    DAEMON_SET_POD = auto()
    PINNED = auto()
    GATED = auto()
    VOLUME_NOT_MADE = auto()
    OTHER_SCHEDULER = auto()
    REPORTED = auto()
    MISSING_CLAIM = auto()
    TOO_YOUNG = auto()


class Ignored(Value):
    """Why a pending pod causes no scale-out."""

    kind: IgnoredKind
    priority: int = 0  # an expendable pod's
    cutoff: int = 0


class BackoffCause(Enum):
    SOLD_OUT = auto()
    ZONE_DOWN = auto()
    OVER_QUOTA = auto()
    NEVER_REGISTERED = auto()


class LimitKind(Enum):
    POOL_MAXIMUM = auto()
    NODES = auto()
    CORES = auto()
    MEMORY = auto()  # in GiB
    ONE_SCALE_OUT = auto()
    SANDBOX = auto()


class Limit(Value):
    kind: LimitKind
    amount: int


class RefusalKind(Enum):
    # Of a specification, whatever the pods
    AUTOSCALING_OFF = auto()
    BACKED_OFF = auto()
    TOO_MANY_UNAVAILABLE = auto()
    AT_MAXIMUM = auto()
    ABOVE_MAXIMUM = auto()
    CLUSTER_LIMIT = auto()
    # Of a pod
    MISFIT = auto()
    TIED_TO_NODE = auto()
    OWN_RULES = auto()
    # Of a pod for which Autopilot can make no pool
    NOT_MODELLED = auto()
    UNKNOWN_CLASS = auto()
    ARM_WITHOUT_CLASS = auto()
    UNTOLERATED_SELECTOR = auto()
    UNKNOWN_FAMILY = auto()


class Refusal(Value):
    """Why a pool adds no node. Each kind fills only the fields that it needs."""

    kind: RefusalKind
    limit: Limit | None = None
    misfit: Misfit | None = None
    copied: bool = False  # the misfit comes of the pool's live nodes, and not of its description
    backoff: BackoffCause | None = None
    until_s: int = 0  # the last second of the back-off
    name: str = ""  # the compute class, label or machine family that is at fault


class Ending(Enum):
    """Why a scan stops before its last phase."""

    UNHEALTHY = auto()
    LOST_NODES_REMOVED = auto()
    SCALED_OUT = auto()
