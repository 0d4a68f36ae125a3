"""The smallest changes that might free a node or place a pod. Each function yields alternatives, smallest first."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sandbox import commands
from sandbox.autoscalers.drain import local_volumes
from sandbox.autoscalers.estimator import Estimate
from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.autoscalers.totals import Caps
from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod
from sandbox.commands import Command
from sandbox.engine.pods import subject
from sandbox.explain.view import View
from sandbox.kinds import MOST_NODES, SCALABLE, Budget, Node, Portion, Ref, Workload
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.quantity import CPU, GI, MEMORY, MI
from sandbox.model.selectors import Selector
from sandbox.model.text import listing
from sandbox.scheduler.filters import node_refusal

_ROLLING = ("Deployment", "StatefulSet")
_MORE_NODES = "more nodes, and their cost"
_ONE_DOWN = "one of its pods at a time is down while it moves"
_PER_POD_LABELS = (*keys.CONTROLLER_LABELS, "statefulset.kubernetes.io/", "apps.kubernetes.io/")


class Change(NamedTuple):
    commands: tuple[Command, ...]
    risk: str


def _setting(name: str, value: object, risk: str, pool: str = "") -> Change:
    return Change((commands.SetSetting(name, str(value), pool),), risk)


def _patch(ref: Ref, spec: dict[str, Any]) -> Command:
    return commands.Patch(ref, json.dumps({"spec": spec}, separators=(",", ":")))


def _owner(view: View, pod: Pod) -> Workload | None:
    return view.cluster.workloads.get(pod.owner) if pod.owner else None


def _rolls(owner: Workload | None) -> bool:
    """Whether a change of its template reaches its running pods."""
    return bool(
        owner
        and owner.ref.kind in _ROLLING
        and owner.strategy != "OnDelete"
        and not owner.suspended
    )


def _with_operator(view: View, pod: Pod, changes: Iterable[Change]) -> Iterator[Change]:
    owner = _owner(view, pod)
    for change in changes:
        if (
            owner
            and owner.owner
            and any(getattr(command, "ref", None) == owner.ref for command in change.commands)
        ):
            change = change._replace(
                risk=f"{change.risk}; {owner.owner} owns it, so make the change there"
            )
        yield change


def for_nodes(view: View, cases: list[tuple[Node, Blocker]]) -> Iterator[Change]:
    """The cases share one cause. On Autopilot the nodes and the autoscaler are not the user's to change."""
    node, blocker = cases[0]
    pods = [
        view.cluster.pods[key]
        for key in dict.fromkeys(b.pod for _, b in cases)
        if key in view.cluster.pods
    ]
    if pods:
        yield from _with_operator(view, pods[0], _for_blocking_pods(view, blocker, pods))
    elif view.state.by_pod:
        return
    elif blocker.reason is Reason.MIN_SIZE:
        least = max(0, view.checks.sizes[node.pool] - len(cases))
        yield Change((commands.SetPool(node.pool, min=least),), "less spare capacity for a spike")
    elif blocker.reason is Reason.PROTECTED:
        marks = (
            commands.Mark(n.ref, "annotations", FrozenMap({keys.SCALE_DOWN_DISABLED: None}))
            for n, _ in cases
        )
        yield Change(tuple(marks), "someone protected them for a reason")
    elif blocker.reason is Reason.UNREADY_DISABLED:
        yield _setting(
            "scale-down-unready-enabled",
            "true",
            "a broken node goes before anyone has looked at it",
        )
    elif blocker.reason is Reason.NOT_EXAMINED:
        yield _setting("scale-down-enabled", "true", "pods are evicted as nodes go")


def _for_blocking_pods(view: View, blocker: Blocker, pods: list[Pod]) -> Iterator[Change]:
    first, shape = pods[0], pods[0].shape
    match blocker.reason:
        case Reason.NOT_REPLICATED:
            risk = (
                "its controller must cope with evictions"
                if first.owner
                else "the pod is lost for good"
            )
            yield Change(_marking(view, pods, keys.SAFE_TO_EVICT, "true"), risk)
        case Reason.SYSTEM_POD if not view.state.by_pod:
            yield from _for_system_pods(view, pods)
        case Reason.NOT_SAFE:
            labelled = shape.annotations.get(keys.SAFE_TO_EVICT) != "false"
            yield Change(
                _marking(view, pods, keys.SAFE_TO_EVICT, None, labelled),
                "it may be evicted in mid-work",
            )
        case Reason.ON_COMPLETION:
            yield Change(
                tuple(commands.Finish(pod.ref) for pod in pods),
                "none: this is waiting for it to finish",
            )
        case Reason.LOCAL_STORAGE:
            volumes = ",".join(
                filter(None, [shape.annotations.get(keys.SAFE_VOLUMES), *local_volumes(shape)])
            )
            risk = "what it keeps in those volumes is lost when it moves"
            yield Change(_marking(view, pods, keys.SAFE_VOLUMES, volumes), risk)
        case Reason.BUDGET if blocker.budget:
            yield from _for_budget(view, blocker.budget, first)
        case Reason.NO_PLACE:
            trial = view.review.trial
            gone = {first.node, *trial.homes.closed}
            yield from _shrunk(
                view,
                first,
                [state for name, state in trial.layout.states.items() if name not in gone],
            )


def _marking(
    view: View, pods: list[Pod], key: str, value: str | None, label: bool = False
) -> tuple[Command, ...]:
    """On the workload's template where that reaches its pods, since a mark on a pod dies with it."""
    owner, field = _owner(view, pods[0]), "labels" if label else "annotations"
    if owner and not owner.inferred and _rolls(owner):
        written = owner.template.labels if label else owner.template.annotations
        selected_by = any(key == rule.key for rule in (owner.selector or Selector()).requirements)
        if (value is not None or key in written) and not selected_by:
            return (_patch(owner.ref, {"template": {"metadata": {field: {key: value}}}}),)
    return tuple(commands.Mark(pod.ref, field, FrozenMap({key: value})) for pod in pods)


def for_threshold(view: View, nodes: list[Node], percent: int) -> Iterator[Change]:
    if view.state.by_pod:
        return
    name = "scale-down-utilization-threshold"
    own = nodes[0].pool if name in view.cluster.pools[nodes[0].pool].settings else ""
    yield _setting(
        name,
        f"{percent / 100:g}",
        "fuller nodes are drained, and less room is left for spikes",
        own,
    )


def _for_system_pods(view: View, pods: list[Pod]) -> Iterator[Change]:
    first = pods[0]
    if not view.autoscaler.profile.system_pods_always_block:
        labels = {
            key: value
            for key, value in first.shape.labels.items()
            if not key.startswith(_PER_POD_LABELS)
        }
        if labels and view.state.rules == "none":
            ref = Ref("PodDisruptionBudget", keys.KUBE_SYSTEM, subject(first).name)
            yield Change(
                (commands.Apply(Budget(ref, Selector.of(labels), None, Portion(1))),), _ONE_DOWN
            )
    elif first.owner:
        cordons = [commands.Cordon(node) for node in dict.fromkeys(pod.node for pod in pods)]
        risk = "its pods are down while they move, and hold whichever nodes they land on"
        yield Change((*cordons, *(commands.Delete(pod.ref) for pod in pods)), risk)


def failing_pods(view: View, pod: Pod) -> list[Pod]:
    """Those of its workload that the input shows as running and not Ready."""
    return [
        other
        for other in view.cluster.pods_of(subject(pod))
        if other.node and other.ready_s is None
    ]


def _for_budget(view: View, ref: Ref, pod: Pod) -> Iterator[Change]:
    budget, owner = view.cluster.objects[ref.kind][ref], _owner(view, pod)
    assert isinstance(budget, Budget)
    counted = view.cluster.allowance(budget, view.state.now)
    failing = failing_pods(view, pod)
    # More pods would fail too, or would want a disk that only one may hold.
    may_grow = owner and owner.ref.kind in SCALABLE and not failing and not _shares_a_claim(owner)
    if owner and may_grow and budget.min_available and not budget.min_available.is_percent:
        replicas = owner.replicas + max(1, counted.needed + 1 - counted.healthy)
        yield Change(
            (commands.Scale(owner.ref, replicas),),
            "it must be able to run as more pods, and they cost too",
        )
    risk = (
        f"the budget is used up by {listing([p.name for p in failing])}, not Ready; mend that first"
    )
    risk = risk if failing else _ONE_DOWN
    allowing_one = max(1, counted.expected - counted.healthy + 1)
    yield Change((_patch(ref, {"minAvailable": None, "maxUnavailable": allowing_one}),), risk)


def _shares_a_claim(owner: Workload) -> bool:
    return any(volume.type == "persistentVolumeClaim" for volume in owner.template.spec.volumes)


def _shrunk(view: View, pod: Pod, homes: list[NodeState]) -> Iterator[Change]:
    """The pod's largest container, cut to fit the roomiest home that accepts it. Never by more than half."""
    owner, asked = _owner(view, pod), pod.shape.request
    rooms = [
        (
            state.node.allocatable.cpu_milli - state.cpu,
            state.node.allocatable.memory_bytes - state.memory,
        )
        for state in homes
        if not node_refusal(pod.shape.rules, state.node)
    ]
    injected = owner.annotations.get(keys.INJECTED, "").split(",") if owner else []
    own_containers = [
        container for container in pod.shape.spec.containers if container.name not in injected
    ]
    if not (rooms and own_containers) or (pod.owner and not _rolls(owner)):
        return
    free = max(
        rooms,
        key=lambda room: min(room[0] / (asked.cpu_milli or 1), room[1] / (asked.memory_bytes or 1)),
    )
    container = max(own_containers, key=lambda c: c.effective_requests.get(CPU, 0))
    requests = {}
    for name, excess, unit in (
        (CPU, asked.cpu_milli - free[0], 10),
        (MEMORY, asked.memory_bytes - free[1], MI),
    ):
        if excess > 0:
            own = int(container.effective_requests.get(name, 0))
            requests[name] = (own - excess) // unit * unit
            if requests[name] * 2 < own or requests[name] <= 0:
                return
    if requests:
        command = commands.SetResources(subject(pod), FrozenMap(requests), container=container.name)
        yield Change((command,), "it is restarted, and must get by on less")


def for_pending(view: View, pods: list[Pod]) -> Iterator[Change]:
    """The pods are one workload's, and nothing will take them as things stand."""
    return _with_operator(view, pods[-1], _for_pending(view, pods))


def _for_pending(view: View, pods: list[Pod]) -> Iterator[Change]:
    pod, settings, profile = pods[-1], view.autoscaler.settings, view.autoscaler.profile
    if pod.daemon:
        if (owner := _owner(view, pod)) and not owner.inferred:
            critical = {"template": {"spec": {"priorityClassName": "system-node-critical"}}}
            yield Change(
                (_patch(owner.ref, critical),),
                "it preempts other pods, which may then need a new node",
            )
        return
    if not profile.scans:
        yield from _shrunk(view, pod, list(view.cluster.layout.states.values()))
        return
    if not settings.scale_up_for_pods:
        yield _setting("scale-up-unscheduled-pod-enabled", "true", _MORE_NODES)
    if pod.shape.priority < settings.expendable_below:
        risk = "every pod of that priority or above then adds nodes, and holds them"
        yield _setting("expendable-pods-priority-cutoff", pod.shape.priority, risk)
    blanks: list[NodeState] = []
    raises: dict[tuple[Command, ...], None] = {}
    caps = Caps(view.cluster, view.autoscaler)
    for pool in view.cluster.pools.values():
        for spec in pool.specs:
            estimate = Estimate(view.cluster, view.review.scratch.layout, pool, spec, profile)
            blanks.append(estimate.blank)
            if estimate.fit(pod).allows(estimate.blank):
                raises[
                    tuple(_raised_caps(caps, pool, spec, len(estimate.pack([pods], MOST_NODES))))
                ] = None
    yield from (Change(raised, _MORE_NODES) for raised in raises if raised)
    if not raises:
        yield from _shrunk(view, pod, blanks)


def _raised_caps(caps: Caps, pool: Pool, spec: Spec, nodes: int) -> Iterator[Command]:
    """Every limit that so many more nodes would pass, raised just enough."""
    settings, totals = caps.settings, caps.totals
    if (size := len(caps.cluster.members[pool.name]) + nodes) > pool.max:
        yield commands.SetPool(pool.name, max=min(MOST_NODES, size))
    if 0 < settings.most_nodes < totals.nodes + nodes:
        yield commands.SetSetting("max-nodes-total", str(totals.nodes + nodes))
    for name, limits, needed, unit in (
        ("cores-total", settings.cores, totals.cpu_milli + nodes * spec.capacity.cpu_milli, 1000),
        (
            "memory-total",
            settings.memory_gib,
            totals.memory_bytes + nodes * spec.capacity.memory_bytes,
            GI,
        ),
    ):
        if limits.most is not None and needed > limits.most * unit:
            yield commands.SetSetting(name, f"{limits.least}:{-(-needed // unit)}")
