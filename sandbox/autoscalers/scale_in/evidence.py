"""The numbers behind a blocker.

A scan finds a blocker for most nodes and logs few of them, so these are gathered only on demand.
"""

from sandbox.autoscalers.allocation import Reading
from sandbox.autoscalers.reasons import Blocker, Circumstance, Reason
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in.node_rules import NodeChecks
from sandbox.autoscalers.scale_in.pod_rules import local_volumes
from sandbox.autoscalers.scratch import Scratch
from sandbox.cluster import disruptions
from sandbox.cluster.budgets import Allowance
from sandbox.cluster.pods import Pod
from sandbox.kinds import Budget, Ref
from sandbox.model.resources import Resources
from sandbox.model.value import Value, replace


class BlockingPod(Value):
    """As much of a pod as an event keeps, so that the log does not keep whole pods alive."""

    ref: Ref
    owner: Ref | None
    request: Resources
    node: str  # another node, or none, if it is only planned on the one that it blocks

    @property
    def name(self) -> str:
        return self.ref.short


class Evidence(Value):
    """A blocker as it stood at one moment. Each reason fills only the fields that it needs."""

    reason: Reason
    node: str
    pool: str
    spec: str
    pod: BlockingPod | None = None
    circumstance: Circumstance | None = None
    minimum: int = 0
    reading: Reading | None = None
    volumes: tuple[str, ...] = ()
    budget: Ref | None = None
    allowance: Allowance | None = None
    recheck_s: int | None = None


def gather(situation: Situation, scratch: Scratch, node: str, blocker: Blocker) -> Evidence:
    autoscaler = situation.autoscaler
    state = scratch.layout.states[node]
    pod = scratch.real_pod(situation.cluster, blocker.pod)
    evidence = Evidence(
        reason=blocker.reason,
        node=node,
        pool=state.node.pool,
        spec=state.node.spec,
        pod=_essentials(pod) if pod else None,
        circumstance=blocker.circumstance,
    )
    match blocker.reason:
        case Reason.MIN_SIZE:
            return replace(evidence, minimum=situation.pool_minimums[state.node.pool])
        case Reason.BUSY:
            return replace(evidence, reading=NodeChecks(situation).reading(state))
        case Reason.LOCAL_STORAGE if pod:
            return replace(evidence, volumes=tuple(local_volumes(pod.shape)))
        case Reason.BUDGET if blocker.budget:
            allowance = allowance_of(situation, blocker.budget)
            return replace(evidence, budget=blocker.budget, allowance=allowance)
        case Reason.RECHECK if node in autoscaler.rechecks:
            return replace(evidence, recheck_s=autoscaler.scan_at(autoscaler.rechecks[node].due_s))
        case Reason.NOT_EXAMINED if not situation.settings.scale_down:
            return replace(evidence, circumstance=Circumstance.SCALE_IN_OFF)
        case Reason.NOT_EXAMINED if autoscaler.unhealthy:
            return replace(evidence, circumstance=Circumstance.STOPPED)
    return evidence


def _essentials(pod: Pod) -> BlockingPod:
    return BlockingPod(ref=pod.ref, owner=pod.owner, request=pod.shape.request, node=pod.node)


def allowance_of(situation: Situation, ref: Ref) -> Allowance:
    """A budget's count, before any node has claimed a disruption."""
    budget = situation.cluster.objects[ref.kind][ref]
    assert isinstance(budget, Budget)
    return disruptions.allowance(situation.cluster, budget, situation.now_s)
