"""Why a node stays, by upstream's names and in the order that the autoscaler meets them."""

from enum import StrEnum
from typing import NamedTuple

from sandbox.kinds import Ref


class Reason(StrEnum):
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


ORDER = {reason: position for position, reason in enumerate(Reason)}

LABELS = {
    Reason.NOT_AUTOSCALED: "not autoscaled",
    Reason.MIN_SIZE: "pool minimum",
    Reason.PROTECTED: "protected",
    Reason.UNREADY_DISABLED: "unavailable, kept",
    Reason.BUSY: "busy",
    Reason.NOT_REPLICATED: "unmanaged pod",
    Reason.SYSTEM_POD: "kube-system pod",
    Reason.NOT_SAFE: "non-scale label",
    Reason.ON_COMPLETION: "pod must finish",
    Reason.LOCAL_STORAGE: "local storage",
    Reason.BUDGET: "budget",
    Reason.NO_PLACE: "no room elsewhere",
    Reason.RECHECK: "awaits recheck",
    Reason.NOT_EXAMINED: "not yet examined",
}

# GKE's visibility events have no id for a busy node, nor for one whose time is not up.
GKE_IDS = {
    Reason.MIN_SIZE: "no.scale.down.node.node.group.min.size.reached",
    Reason.PROTECTED: "no.scale.down.node.scale.down.disabled.annotation",
    Reason.NOT_REPLICATED: "no.scale.down.node.pod.not.backed.by.controller",
    Reason.SYSTEM_POD: "no.scale.down.node.pod.kube.system.unmovable",
    Reason.NOT_SAFE: "no.scale.down.node.pod.not.safe.to.evict.annotation",
    Reason.LOCAL_STORAGE: "no.scale.down.node.pod.has.local.storage",
    Reason.BUDGET: "no.scale.down.node.pod.not.enough.pdb",
    Reason.NO_PLACE: "no.scale.down.node.no.place.to.move.pods",
}


class Blocker(NamedTuple):
    reason: Reason
    pod: str = ""
    budget: Ref | None = None
