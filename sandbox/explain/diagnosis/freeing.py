"""The smallest changes that might free a node. Each function gives alternatives, smallest first."""

from collections.abc import Iterator, Sequence

from sandbox import commands
from sandbox.autoscalers.reasons import Blocker, Circumstance, Reason
from sandbox.autoscalers.scale_in.pod_rules import local_volumes
from sandbox.cluster import disruptions
from sandbox.cluster.budgets import BudgetSpent, SeveralBudgets
from sandbox.cluster.pods import Pod
from sandbox.commands import MarkField
from sandbox.documents.fields import valid_name
from sandbox.engine.upgrade_facts import UpgradeStuck
from sandbox.explain.diagnosis.changes import (
    BlockedNode,
    Change,
    Risk,
    RiskKind,
    change_of,
    rolls,
    spec_patch,
)
from sandbox.explain.diagnosis.placing import smaller_request
from sandbox.explain.view import View
from sandbox.kinds import (
    Budget,
    Deployment,
    Node,
    Portion,
    Ref,
    StatefulSet,
    Workload,
)
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.selectors import Selector
from sandbox.model.value import replace

_PER_POD_LABELS = (*keys.CONTROLLER_LABELS, "statefulset.kubernetes.io/", "apps.kubernetes.io/")
_THRESHOLD = "scale-down-utilization-threshold"


def for_nodes(view: View, cases: list[BlockedNode]) -> list[Change]:
    """The cases share one cause."""
    blocker = cases[0].blocker
    pod_keys = dict.fromkeys(case.blocker.pod for case in cases)
    pods = [view.cluster.pods[key] for key in pod_keys if key in view.cluster.pods]
    if pods:
        return list(_for_blocking_pods(view, blocker, pods))
    if view.state.by_pod:  # the nodes and the autoscaler are not the user's to change
        return []
    return list(_for_nodes_themselves(view, blocker.reason, [case.node for case in cases]))


def _for_nodes_themselves(view: View, reason: Reason, nodes: list[Node]) -> Iterator[Change]:
    match reason:
        case Reason.MIN_SIZE:
            pool = nodes[0].pool
            least = max(0, view.checks.sizes[pool] - len(nodes))
            yield change_of(RiskKind.LESS_HEADROOM, commands.SetPool(pool, min=least))
        case Reason.PROTECTED:
            removal: FrozenMap[str, str | None] = FrozenMap({keys.SCALE_DOWN_DISABLED: None})
            marks = [commands.Mark(node.ref, "annotations", removal) for node in nodes]
            yield change_of(RiskKind.PROTECTED_ON_PURPOSE, *marks)
        case Reason.UNREADY_DISABLED:
            setting = commands.SetSetting("scale-down-unready-enabled", "true")
            yield change_of(RiskKind.BROKEN_NODE_UNSEEN, setting)
        case Reason.NOT_EXAMINED:
            yield change_of(RiskKind.EVICTIONS, commands.SetSetting("scale-down-enabled", "true"))


def for_threshold(view: View, nodes: list[Node], percent: int) -> Change:
    """Raises the pool's own threshold if it has one, and otherwise the cluster's."""
    pool = view.cluster.pools[nodes[0].pool]
    scope = pool.name if _THRESHOLD in pool.settings else ""
    setting = commands.SetSetting(_THRESHOLD, f"{percent / 100:g}", scope)
    return change_of(RiskKind.FULLER_NODES_DRAINED, setting)


def _for_blocking_pods(view: View, blocker: Blocker, pods: list[Pod]) -> Iterator[Change]:
    first = pods[0]
    annotations = first.shape.annotations
    match blocker.reason:
        case Reason.NOT_REPLICATED:
            risk = RiskKind.CONTROLLER_MUST_COPE if first.owner else RiskKind.POD_LOST
            yield _marking(view, pods, risk, key=keys.SAFE_TO_EVICT, value="true")
        case Reason.SYSTEM_POD if not view.state.by_pod:
            yield from _for_system_pods(view, blocker, pods)
        case Reason.NOT_SAFE:
            # If it is not the annotation that says "false", it is a label of the same name.
            label = annotations.get(keys.SAFE_TO_EVICT) != "false"
            risk = RiskKind.EVICTED_IN_MID_WORK
            yield _marking(view, pods, risk, key=keys.SAFE_TO_EVICT, value=None, label=label)
        case Reason.ON_COMPLETION:
            yield change_of(RiskKind.NONE, *(commands.Finish(pod.ref) for pod in pods))
        case Reason.LOCAL_STORAGE:
            volumes = list(local_volumes(first.shape))
            if already_safe := annotations.get(keys.SAFE_VOLUMES):
                volumes.insert(0, already_safe)
            risk = RiskKind.LOCAL_DATA_LOST
            yield _marking(view, pods, risk, key=keys.SAFE_VOLUMES, value=",".join(volumes))
        case Reason.BUDGET if blocker.budget:
            yield from for_budget(view, blocker.budget, first)
        case Reason.NO_PLACE:
            trial = view.review.trial
            leaving = {first.node, *trial.homes.closed}
            homes = [state for name, state in trial.layout.states.items() if name not in leaving]
            yield from smaller_request(view, first, homes)


def _marking(
    view: View, pods: list[Pod], risk: RiskKind, *, key: str, value: str | None, label: bool = False
) -> Change:
    """Sets or removes a mark, on the template if possible, since a mark on a pod dies with it."""
    field: MarkField = "labels" if label else "annotations"
    owner = view.cluster.owner_of(pods[0])
    if isinstance(owner, Deployment | StatefulSet) and rolls(owner) and not owner.owner:
        written = owner.template.labels if label else owner.template.annotations
        takes_effect = value is not None or key in written
        selector = owner.selector or Selector()
        selected_by = any(requirement.key == key for requirement in selector.requirements)
        if takes_effect and not selected_by:
            metadata = {field: {key: value}}
            return change_of(risk, spec_patch(owner.ref, {"template": {"metadata": metadata}}))
    marks = tuple(commands.Mark(pod.ref, field, FrozenMap({key: value})) for pod in pods)
    return Change(marks, Risk(risk, remade_by=(owner and owner.owner) or pods[0].owner))


def _for_system_pods(view: View, blocker: Blocker, pods: list[Pod]) -> Iterator[Change]:
    first = pods[0]
    if blocker.circumstance is not Circumstance.WITHOUT_BUDGET:
        if first.owner:  # no budget helps, so the pods are moved by hand
            cordons = [commands.Cordon(node) for node in dict.fromkeys(pod.node for pod in pods)]
            deletions = [commands.Delete(pod.ref) for pod in pods]
            yield change_of(RiskKind.ALL_PODS_DOWN, *cordons, *deletions)
        return

    labels = {
        key: value
        for key, value in first.shape.labels.items()
        if not key.startswith(_PER_POD_LABELS)
    }
    if labels and not view.state.rule_set.is_autopilot:  # Autopilot keeps users out of kube-system
        ref = Ref("PodDisruptionBudget", keys.KUBE_SYSTEM, _budget_name(first))
        budget = Budget(ref, Selector.of(labels), min_available=None, max_unavailable=Portion(1))
        yield change_of(RiskKind.ONE_POD_DOWN, commands.Apply(budget))


def _budget_name(pod: Pod) -> str:
    """Nothing checks an owner's name, so it may be one that kubectl would take for a flag."""
    try:
        return valid_name(pod.subject.name)
    except ValueError:
        return pod.name


def failing_pods(view: View, pod: Pod) -> list[Pod]:
    """Those of its workload that the input shows as running and not Ready."""
    siblings = view.cluster.pods_of(pod.subject)
    return [other for other in siblings if other.node and other.ready_s is None]


def for_budget(view: View, ref: Ref, pod: Pod) -> Iterator[Change]:
    budget = view.cluster.objects[ref.kind][ref]
    assert isinstance(budget, Budget)
    allowance = disruptions.allowance(view.cluster, budget, view.state.now)
    owner = view.cluster.owner_of(pod)
    failing = failing_pods(view, pod)

    # More pods help only against a fixed minimum, and only if they would not fail as well.
    fixed_minimum = budget.min_available and not budget.min_available.is_percent
    if fixed_minimum and not failing and owner and _can_add_replicas(owner):
        more = max(1, allowance.needed + allowance.withheld + 1 - allowance.healthy)
        yield _more_replicas(view, owner, owner.pod_count + more)

    bound = _allowing_one(view, budget)
    risk = Risk(RiskKind.ONE_POD_DOWN)
    if failing:
        risk = Risk(RiskKind.FAILING_PODS, tuple(other.name for other in failing))
    elif (bound["maxUnavailable"] or 0) > 1:
        risk = Risk(RiskKind.SEVERAL_PODS_DOWN)
    yield Change((spec_patch(ref, bound),), risk)


def _more_replicas(view: View, owner: Workload, replicas: int) -> Change:
    """An HPA would undo a scale, so its minimum is raised."""
    hpas = list(view.cluster.hpas())
    for hpa in hpas:
        if hpa.target == owner.ref:
            bounds = {"minReplicas": replicas}
            if replicas > hpa.max_replicas:
                bounds["maxReplicas"] = replicas
            return change_of(RiskKind.MORE_REPLICAS, spec_patch(hpa.ref, bounds))

    # A dump without a single HPA may just have been made without them.
    parts = (owner.ref, *(pod.ref for pod in view.cluster.pods_of(owner.ref)))
    is_dumped = not any(map(view.cluster.documents.get, parts))
    risk = RiskKind.MORE_REPLICAS_UNLESS_HPA if is_dumped and not hpas else RiskKind.MORE_REPLICAS
    return change_of(risk, commands.Scale(owner.ref, replicas))


def _allowing_one(view: View, budget: Budget) -> dict[str, int | None]:
    """maxUnavailable follows the replicas, but only a whole minAvailable works for every owner."""
    cluster = view.cluster
    by_replicas = replace(budget, min_available=None, max_unavailable=Portion(1))
    counted = disruptions.allowance(cluster, by_replicas, view.state.now)
    if counted.expected:
        most = max(1, counted.expected + counted.withheld - counted.healthy + 1)
        return {"minAvailable": None, "maxUnavailable": most}
    by_pods = replace(budget, min_available=Portion(0), max_unavailable=None)
    counted = disruptions.allowance(cluster, by_pods, view.state.now)
    return {"maxUnavailable": None, "minAvailable": max(0, counted.allowed - 1)}


def for_several_budgets(view: View, budgets: Sequence[Budget]) -> list[Change]:
    """All but one must go. It is an operator's if there is one, and otherwise the widest."""

    def claim_to_stay(budget: Budget) -> tuple[bool, int]:
        allowance = disruptions.allowance(view.cluster, budget, view.state.now)
        return budget.owner is not None, allowance.healthy

    *going, _ = sorted(budgets, key=claim_to_stay)
    if any(budget.owner for budget in going):
        return []
    risk = Risk(RiskKind.BUDGET_GONE)
    if unguarded := _guarded_only_by(view, going):
        risk = Risk(RiskKind.UNGUARDED, unguarded)
    return [Change(tuple(commands.Delete(budget.ref) for budget in going), risk)]


def _guarded_only_by(view: View, budgets: Sequence[Budget]) -> tuple[str, ...]:
    subjects: dict[str, None] = {}
    for pod in view.cluster.pods.values():
        guards = view.cluster.budgets.selecting(pod.shape)
        if guards and all(guard in budgets for guard in guards):
            subjects[str(pod.subject)] = None
    return tuple(subjects)


def for_stuck_upgrade(view: View, stuck: UpgradeStuck) -> Iterator[Change]:
    match stuck.refusal:
        case BudgetSpent(budget) if pod := view.cluster.pods.get(stuck.pod):
            # Only the eviction API heeds this policy, so it frees no node for an autoscaler.
            if failing := failing_pods(view, pod):
                patch = spec_patch(budget, {"unhealthyPodEvictionPolicy": "AlwaysAllow"})
                names = tuple(other.name for other in failing)
                yield Change((patch,), Risk(RiskKind.FAILING_PODS, names))
            yield from for_budget(view, budget, pod)
        case SeveralBudgets(refs):
            budgets = filter(None, (view.cluster.get(ref, Budget) for ref in refs))
            yield from for_several_budgets(view, list(budgets))


def _can_add_replicas(owner: Workload) -> bool:
    """A claim in the template is one disk, which a second pod may be unable to mount."""
    volumes = owner.template.spec.volumes
    shares_a_claim = any(volume.type == "persistentVolumeClaim" for volume in volumes)
    return owner.ref.row.scalable and not shares_a_claim
