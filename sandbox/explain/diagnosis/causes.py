"""The causes that keep nodes in the cluster and pods pending.

A blocker belongs to one node. A cause is what a user would blame, such as one budget or one
workload's annotation, and it gathers all the nodes that it blocks.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from typing import NamedTuple

from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.cluster.pods import Pod
from sandbox.explain.diagnosis import freeing, placing
from sandbox.explain.diagnosis.changes import Advice, BlockedNode, Change
from sandbox.explain.diagnosis.lasting import resizer_of, sift
from sandbox.explain.view import View
from sandbox.kinds import NODE, Life, Node, Ref, pool_ref
from sandbox.scheduler.filters import awaited_elsewhere, missing_claim
from sandbox.scheduler.refusals import AWAY_FROM_VOLUMES, EarlyRefusal, Refusal

HIGHEST_THRESHOLD = 80  # percent; a node fuller than this is simply in use
THRESHOLD_STEP = 5


class CauseKind(StrEnum):
    # Of nodes that stay, with no subject
    PROTECTION = auto()
    SCALE_IN_OFF = auto()
    UNREADY_SCALE_IN_OFF = auto()
    NO_ROOM = auto()
    THRESHOLD = auto()  # nothing is in the way, but a higher threshold would let nodes go
    OTHER_NODE_RULE = auto()  # any rule that has no kind of its own here
    # Of nodes that stay, with a pool or a budget as the subject
    POOL_MINIMUM = auto()
    BUDGET = auto()
    BUDGET_USED_UP = auto()  # by pods that are not Ready
    # Of nodes that stay, with a workload as the subject
    SEVERAL_BUDGETS = auto()  # the autoscaler tries the drain, and the eviction API refuses it
    UNMANAGED_POD = auto()
    THIRD_PARTY_CONTROLLER = auto()
    SYSTEM_WORKLOAD = auto()
    NOT_SAFE_TO_EVICT = auto()
    UNFINISHED_WORK = auto()
    LOCAL_STORAGE = auto()
    VOLUME = auto()
    PLACEMENT_RULE = auto()
    OTHER_POD_RULE = auto()
    # Of pending pods, with their workload as the subject
    SCHEDULING_GATE = auto()
    UNBOUND_CLAIM = auto()
    OWN_SCHEDULER = auto()
    REPORTED = auto()
    MISSING_CLAIM = auto()
    NO_NODE = auto()


class Culprit(NamedTuple):
    """What identifies a cause, from one node or one moment to the next."""

    kind: CauseKind
    subject: Ref | None = None
    reason: Reason | None = None  # of a rule that has no kind of its own


class Cause(NamedTuple):
    """It has either nodes that it blocks, or pods that it keeps pending."""

    culprit: Culprit
    nodes: tuple[str, ...] = ()
    pods: tuple[str, ...] = ()
    monthly: float = 0.0  # what its nodes cost, in dollars
    changes: tuple[Change, ...] = ()  # alternatives, the smallest first
    about: frozenset[Ref] = frozenset()  # the pods, workloads, budgets and pools that it concerns
    advice: Advice | None = None  # where no command would last on a real cluster
    budgets: tuple[Ref, ...] = ()  # of SEVERAL_BUDGETS

    @property
    def kind(self) -> CauseKind:
        return self.culprit.kind

    def concerns(self, ref: Ref) -> bool:
        if ref.is_a(NODE):
            return ref.name in self.nodes
        return ref in self.about


_BLAMED_ON_THE_WORKLOAD = {
    Reason.SYSTEM_POD: CauseKind.SYSTEM_WORKLOAD,
    Reason.NOT_SAFE: CauseKind.NOT_SAFE_TO_EVICT,
    Reason.ON_COMPLETION: CauseKind.UNFINISHED_WORK,
    Reason.LOCAL_STORAGE: CauseKind.LOCAL_STORAGE,
}
# The first two are no fault, and the others pass by themselves.
_NOT_TO_BLAME = (Reason.NOT_AUTOSCALED, Reason.BUSY, Reason.RECHECK, Reason.NOT_EXAMINED)


def find_causes(view: View) -> list[Cause]:
    """Those of pending pods come first, and then the others by the cost of their nodes."""
    busy = []
    blocked: dict[Culprit, list[BlockedNode]] = {}
    overlaps: dict[Culprit, list[Pod]] = {}
    for node in view.cluster.nodes.values():
        if node.life is not Life.UP or not view.checks.autoscaled(node):
            continue
        if node.ready and view.checks.busy(view.review.state(node.name)):
            busy.append(node)
            continue
        for blocker in _blockers(view, node):
            if culprit := _culprit(view, node, blocker):
                blocked.setdefault(culprit, []).append(BlockedNode(node, blocker))
        for pod in view.under_several_budgets(node.name):
            culprit = Culprit(CauseKind.SEVERAL_BUDGETS, pod.subject)
            overlaps.setdefault(culprit, []).append(pod)

    of_nodes = [_blocking_cause(view, culprit, cases) for culprit, cases in blocked.items()]
    of_nodes += [_overlap_cause(view, culprit, pods) for culprit, pods in overlaps.items()]
    of_nodes.sort(key=lambda cause: (-round(cause.monthly, 2), -len(cause.nodes)))
    return [*_pending_causes(view), *of_nodes, *_threshold_causes(view, busy)]


def _blockers(view: View, node: Node) -> list[Blocker]:
    """With scale-in switched off, that is to blame too, whatever else is in the way."""
    blockers = view.review.blockers(node.name)
    if view.autoscaler.settings.scale_down:
        return blockers
    others = [blocker for blocker in blockers if blocker.reason is not Reason.NOT_EXAMINED]
    return [Blocker(Reason.NOT_EXAMINED), *others]


def _overlap_cause(view: View, culprit: Culprit, pods: list[Pod]) -> Cause:
    nodes = {pod.node: view.cluster.nodes[pod.node] for pod in pods}
    budgets = view.cluster.budgets.selecting(pods[0].shape)
    refs = tuple(budget.ref for budget in budgets)
    return Cause(
        culprit,
        nodes=tuple(nodes),
        monthly=_monthly_cost(view, nodes.values()),
        changes=tuple(freeing.for_several_budgets(view, budgets)),
        about=frozenset({*refs, pods[0].subject, *(pod.ref for pod in pods)}),
        budgets=refs,
    )


def _culprit(view: View, node: Node, blocker: Blocker) -> Culprit | None:
    """None for a blocker that passes by itself."""
    pod = view.cluster.pods.get(blocker.pod)
    if blocker.pod and not (pod and pod.node == node.name):  # the pod is only planned there
        return None
    if blocker.budget and view.review.allowed(blocker.budget):  # other nodes have claimed it
        return None

    match blocker.reason:
        case Reason.MIN_SIZE:
            return Culprit(CauseKind.POOL_MINIMUM, pool_ref(node.pool))
        case Reason.PROTECTED:
            return Culprit(CauseKind.PROTECTION)
        case Reason.UNREADY_DISABLED:
            return Culprit(CauseKind.UNREADY_SCALE_IN_OFF)
        case Reason.NOT_EXAMINED if not view.autoscaler.settings.scale_down:
            return Culprit(CauseKind.SCALE_IN_OFF)
        case Reason.BUDGET if pod and freeing.failing_pods(view, pod):
            return Culprit(CauseKind.BUDGET_USED_UP, blocker.budget)
        case Reason.BUDGET:
            return Culprit(CauseKind.BUDGET, blocker.budget)
        case Reason.NO_PLACE if pod and (tie := _tie(view, pod)):
            return Culprit(tie, pod.subject)
        case Reason.NO_PLACE:
            return Culprit(CauseKind.NO_ROOM)
        case Reason.NOT_REPLICATED if pod and pod.owner:
            return Culprit(CauseKind.THIRD_PARTY_CONTROLLER, pod.owner)
        case Reason.NOT_REPLICATED if pod:
            return Culprit(CauseKind.UNMANAGED_POD, pod.ref)
        case reason if pod and reason in _BLAMED_ON_THE_WORKLOAD:
            return Culprit(_BLAMED_ON_THE_WORKLOAD[reason], pod.subject)
        case reason if reason in _NOT_TO_BLAME:
            return None
        case reason if pod:
            return Culprit(CauseKind.OTHER_POD_RULE, pod.subject, reason)
    return Culprit(CauseKind.OTHER_NODE_RULE, reason=blocker.reason)


def _tie(view: View, pod: Pod) -> CauseKind | None:
    """What keeps a pod off another node that would have room for it."""
    trial = view.review.trial
    fit = trial.fit(pod, pod.node)
    for name, state in trial.layout.states.items():
        if name == pod.node or name in trial.homes.closed:
            continue
        if state.node.cordoned or fit.rules.barring(state.node) or fit.shortages(state):
            continue
        refusal = fit.refusal(state)
        if refusal in (*AWAY_FROM_VOLUMES, Refusal.ATTACH_LIMIT):
            return CauseKind.VOLUME
        if refusal:
            return CauseKind.PLACEMENT_RULE
    return None


def _blocking_cause(view: View, culprit: Culprit, cases: list[BlockedNode]) -> Cause:
    nodes = {case.node.name: case.node for case in cases}
    lasting, advice = sift(view, freeing.for_nodes(view, cases))
    return Cause(
        culprit,
        nodes=tuple(nodes),
        monthly=_monthly_cost(view, nodes.values()),
        changes=lasting,
        advice=advice,
        about=frozenset(ref for case in cases for ref in _concerned(view, case)),
    )


def _monthly_cost(view: View, nodes: Iterable[Node]) -> float:
    if view.state.by_pod:
        return 0.0
    prices = view.state.meter.prices
    return sum(prices.node(node).hourly for node in nodes) * MONTH_HOURS


def _concerned(view: View, case: BlockedNode) -> Iterator[Ref]:
    if pod := view.cluster.pods.get(case.blocker.pod):
        yield pod.ref
        yield pod.subject
    if case.blocker.budget:
        yield case.blocker.budget
    yield pool_ref(case.node.pool)


def _threshold_causes(view: View, busy: list[Node]) -> list[Cause]:
    """At most one, for the emptiest busy nodes: those that the least raise would let go."""
    by_threshold: dict[int, list[Node]] = {}
    for node in busy:
        by_threshold.setdefault(_threshold_above(view, node), []).append(node)
    least = min(by_threshold, default=None)
    if least is None or least > HIGHEST_THRESHOLD or view.state.by_pod:
        return []
    nodes = by_threshold[least]
    cause = Cause(
        Culprit(CauseKind.THRESHOLD),
        nodes=tuple(node.name for node in nodes),
        monthly=_monthly_cost(view, nodes),
        changes=(freeing.for_threshold(view, nodes, least),),
    )
    return [cause]


def _threshold_above(view: View, node: Node) -> int:
    """The lowest round percentage under which the node would no longer be busy."""
    rates = view.checks.reading(view.review.state(node.name)).rates
    percent = max(100 * rate.asked // max(1, rate.allocatable) for rate in rates)
    return (percent // THRESHOLD_STEP + 1) * THRESHOLD_STEP


def _pending_causes(view: View) -> list[Cause]:
    """One for each workload with pods that no node is coming for, the most pods first."""
    by_workload: dict[Ref, list[Pod]] = {}
    for pod in view.unserved_pods():
        by_workload.setdefault(pod.subject, []).append(pod)
    causes = [_pending_cause(view, workload, pods) for workload, pods in by_workload.items()]
    return sorted(causes, key=lambda cause: -len(cause.pods))


def _pending_cause(view: View, workload: Ref, pods: list[Pod]) -> Cause:
    kind = _pending_kind(view, pods[0])
    proposed = [] if kind is CauseKind.REPORTED else placing.for_pending(view, pods)
    lasting, advice = sift(view, proposed)
    if not lasting and kind is CauseKind.NO_NODE:
        advice = resizer_of(view, workload) or advice or placing.for_too_large(view, pods[-1])
    return Cause(
        Culprit(kind, workload),
        pods=tuple(pod.key for pod in pods),
        changes=lasting,
        advice=advice,
        about=frozenset({workload, *(pod.ref for pod in pods)}),
    )


def _pending_kind(view: View, pod: Pod) -> CauseKind:
    if pod.shape.spec.gates:
        return CauseKind.SCHEDULING_GATE
    match awaited_elsewhere(view.cluster.layout, pod):
        case EarlyRefusal.UNBOUND_CLAIM:
            return CauseKind.UNBOUND_CLAIM
        case EarlyRefusal.OTHER_SCHEDULER:
            return CauseKind.OWN_SCHEDULER
        case EarlyRefusal.REPORTED:
            return CauseKind.REPORTED
    if missing_claim(view.cluster.layout, pod):
        return CauseKind.MISSING_CLAIM
    return CauseKind.NO_NODE
