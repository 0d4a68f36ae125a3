"""The causes that hold nodes and pods, each with the smallest changes that might lift it."""

import json
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from sandbox.autoscaler.drain import local_volumes
from sandbox.autoscaler.reasons import Blocker, Reason
from sandbox.autoscaler.scratch import fixtures_for
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.cluster.pods import Pod
from sandbox.engine import commands
from sandbox.engine.commands import Command
from sandbox.engine.pods import subject
from sandbox.explain.pods import why_no_new_node
from sandbox.explain.view import View
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.objects import MOST_NODES, SCALABLE, Budget, Life, Node, Portion, Ref
from sandbox.model.quantity import CPU, MEMORY, MI
from sandbox.model.selectors import Selector

HIGHEST_THRESHOLD = Fraction(8, 10)  # a node fuller than this is simply in use


class Change(NamedTuple):
    commands: tuple[Command, ...]
    risk: str


class Hold(NamedTuple):
    name: str
    nodes: tuple[str, ...] = ()
    pods: tuple[str, ...] = ()  # pending ones
    monthly: float = 0.0
    changes: tuple[Change, ...] = ()  # alternatives, the smallest first


def _mark(ref: Ref, field: str, key: str, value: str | None) -> Command:
    return commands.Mark(ref, field, FrozenMap({key: value}))


def find_holds(view: View) -> list[Hold]:
    """Ranked by the nodes and money that they hold. A node that is simply in use has none."""
    found: dict[str, list[tuple[Node, Blocker]]] = {}
    for node in view.cluster.nodes.values():
        if node.life is not Life.UP or not view.checks.autoscaled(node):
            continue
        if node.ready and view.checks.busy(view.review.state(node.name)):
            if _rate(view, node) < HIGHEST_THRESHOLD:
                found.setdefault("the allocation threshold", []).append((node, Blocker(Reason.BUSY)))
            continue
        for blocker in view.review.blockers(node.name):
            if name := _name(view, node, blocker):
                found.setdefault(name, []).append((node, blocker))
    holds = []
    for name, cases in found.items():
        nodes = {node.name: node for node, _ in cases}
        monthly = (
            0
            if view.state.by_pod
            else sum(view.state.meter.prices.node(node).hourly for node in nodes.values()) * MONTH_HOURS
        )
        holds.append(Hold(name, tuple(nodes), (), monthly, tuple(_changes(view, cases))))
    holds.sort(key=lambda hold: (hold.name == "the allocation threshold", -round(hold.monthly, 2), -len(hold.nodes)))
    return [*_pending_holds(view), *holds]


def _rate(view: View, node: Node) -> Fraction:
    return max(
        Fraction(rate.asked, max(1, rate.allocatable)) for rate in view.checks.rates(view.review.state(node.name))[0]
    )


def _name(view: View, node: Node, blocker: Blocker) -> str | None:
    pod = view.cluster.pods.get(blocker.pod)
    who = subject(pod) if pod else ""
    return {
        Reason.MIN_SIZE: f"the minimum of pool {node.pool}",
        Reason.PROTECTED: "scale-in protection",
        Reason.UNREADY_DISABLED: "scale-down-unready-enabled=false",
        Reason.NOT_REPLICATED: f"{who}, with {'a third-party' if pod and pod.owner else 'no'} controller,",
        Reason.SYSTEM_POD: f"{who}, in kube-system,",
        Reason.NOT_SAFE: f"the non-scale label on {who}",
        Reason.LOCAL_STORAGE: f"the local storage of {who}",
        Reason.BUDGET: f"budget {blocker.budget.short if blocker.budget else ''}",
        Reason.NO_PLACE: "lack of room elsewhere",
        Reason.NOT_EXAMINED: None if view.autoscaler.settings.scale_down else "scale-down-enabled=false",
    }.get(blocker.reason)


def _changes(view: View, cases: list[tuple[Node, Blocker]]) -> Iterator[Change]:
    node, blocker = cases[0]
    pods = [view.cluster.pods[b.pod] for _, b in cases if b.pod in view.cluster.pods]
    ours = not view.state.by_pod
    match blocker.reason:
        case Reason.MIN_SIZE if ours:
            least = max(0, view.checks.sizes[node.pool] - len(cases))
            yield Change((commands.SetPool(node.pool, min=least),), "less spare capacity for a spike")
        case Reason.PROTECTED if ours:
            yield Change(
                tuple(_mark(n.ref, "annotations", keys.SCALE_DOWN_DISABLED, None) for n, _ in cases),
                "someone protected them for a reason",
            )
        case Reason.UNREADY_DISABLED if ours:
            yield Change(
                (commands.SetSetting("scale-down-unready-enabled", "true"),),
                "a broken node goes before anyone has looked at it",
            )
        case Reason.NOT_EXAMINED if ours:
            yield Change((commands.SetSetting("scale-down-enabled", "true"),), "pods are evicted as nodes go")
        case Reason.BUSY if ours:
            yield from _threshold_changes(view, [n for n, _ in cases])
        case Reason.NOT_REPLICATED if pods:
            risk = "its controller must cope with evictions" if pods[0].owner else "the pod is lost for good"
            yield Change(_annotating(view, pods, keys.SAFE_TO_EVICT, "true"), risk)
        case Reason.SYSTEM_POD if pods:
            yield from _system_pod_changes(view, pods[0])
        case Reason.NOT_SAFE if pods:
            labelled = keys.SAFE_TO_EVICT not in pods[0].shape.annotations
            yield Change(
                _annotating(view, pods, keys.SAFE_TO_EVICT, None, "labels" if labelled else "annotations"),
                "it may be evicted in mid-work",
            )
        case Reason.LOCAL_STORAGE if pods:
            shape = pods[0].shape
            volumes = ",".join(filter(None, [shape.annotations.get(keys.SAFE_VOLUMES), *local_volumes(shape)]))
            yield Change(
                _annotating(view, pods, keys.SAFE_VOLUMES, volumes),
                "what it keeps in those volumes is lost when it moves",
            )
        case Reason.BUDGET if pods and blocker.budget:
            yield from _budget_changes(view, blocker.budget, pods[0])
        case Reason.NO_PLACE if pods:
            yield from _smaller_elsewhere(view, node, pods[0])


def _annotating(
    view: View, pods: list[Pod], key: str, value: str | None, field: str = "annotations"
) -> tuple[Command, ...]:
    """On the workload's template where that reaches its pods, since a mark on a pod dies with it."""
    owner = view.cluster.workloads.get(pods[0].owner) if pods[0].owner else None
    if (
        owner
        and not owner.inferred
        and owner.ref.kind in ("Deployment", "StatefulSet")
        and owner.strategy != "OnDelete"
    ):
        on_template = value is not None or key in getattr(owner.template, field)
        if on_template and not any(key == r.key for r in (owner.selector or Selector()).requirements):
            patch = {"spec": {"template": {"metadata": {field: {key: value}}}}}
            return (commands.Patch(owner.ref, json.dumps(patch, separators=(",", ":"))),)
    return tuple(_mark(pod.ref, field, key, value) for pod in {pod.key: pod for pod in pods}.values())


def _threshold_changes(view: View, nodes: list[Node]) -> Iterator[Change]:
    settings = view.autoscaler.settings
    if not settings.ignore_daemons and any(pod.daemon for pod in view.cluster.pods_on(nodes[0].name)):
        yield Change(
            (commands.SetSetting("ignore-daemonsets-utilization", "true"),),
            "more nodes are drained, so pods move more often",
        )
    name = "scale-down-utilization-threshold"
    emptiest = min(nodes, key=lambda node: _rate(view, node))
    threshold = (math.floor(_rate(view, emptiest) * 20) + 1) / 20
    own = name in view.cluster.pools[emptiest.pool].settings
    yield Change(
        (commands.SetSetting(name, f"{threshold:g}", emptiest.pool * own),),
        "fuller nodes are drained, and less room is left for spikes",
    )


def _system_pod_changes(view: View, pod: Pod) -> Iterator[Change]:
    if not view.autoscaler.profile.system_pods_always_block:
        labels = {key: value for key, value in pod.shape.labels.items() if "hash" not in key and "pod-" not in key}
        if labels and view.state.rules == "none":
            budget = Budget(
                Ref("PodDisruptionBudget", keys.KUBE_SYSTEM, subject(pod).name), Selector.of(labels), None, Portion(1)
            )
            yield Change((commands.Apply(budget),), "one of its pods at a time is down while it moves")
    else:
        staying = [
            n.name
            for n in view.cluster.nodes.values()
            if n.ready and n.name != pod.node and n.life is Life.UP and view.checks.busy(view.review.state(n.name))
        ]
        if staying and pod.owner:
            moving = (commands.Cordon(pod.node), commands.Delete(pod.ref))
            yield Change(moving, "the pod is down while it moves, and holds whichever node it lands on")


def _budget_changes(view: View, ref: Ref, pod: Pod) -> Iterator[Change]:
    budget = view.cluster.objects[ref.kind][ref]
    assert isinstance(budget, Budget)
    counted = view.cluster.allowance(budget, view.state.now)
    owner = view.cluster.workloads.get(pod.owner) if pod.owner else None
    if owner and owner.ref.kind in SCALABLE and budget.min_available and not budget.min_available.is_percent:
        more = max(1, counted.needed + 1 - counted.healthy)
        yield Change(
            (commands.Scale(owner.ref, owner.replicas + more),),
            "it must be able to run as several pods, and they cost too",
        )
    patch = {"spec": {"minAvailable": None, "maxUnavailable": max(1, counted.expected - counted.healthy + 1)}}
    yield Change(
        (commands.Patch(ref, json.dumps(patch, separators=(",", ":"))),),
        "one of its pods at a time is down while it moves",
    )


def _shrunk(view: View, pod: Pod, free: tuple[int, int]) -> Iterator[Change]:
    """The pod's largest container, cut so that the pod fits this much CPU and memory. Never by more than half."""
    owner = view.cluster.workloads.get(pod.owner) if pod.owner else None
    container = max(pod.shape.spec.containers, key=lambda c: c.effective_requests.get(CPU, 0))
    requests = {}
    for name, asked, room, unit in zip((CPU, MEMORY), pod.shape.request, free, (10, MI), strict=False):
        own = int(container.effective_requests.get(name, 0))
        if asked > room:
            requests[name] = (own - (asked - room)) // unit * unit
            if requests[name] * 2 < own or requests[name] <= 0:
                return
    if requests and (not pod.owner or (owner and owner.ref.kind in ("Deployment", "StatefulSet"))):
        yield Change(
            (commands.SetResources(subject(pod), FrozenMap(requests), container=container.name),),
            "it is restarted, and must get by on less",
        )


def _smaller_elsewhere(view: View, node: Node, pod: Pod) -> Iterator[Change]:
    trial = view.review.trial
    others = [
        s
        for name, s in trial.layout.states.items()
        if name != node.name and name not in trial.homes.closed and s.node.ready
    ]
    rooms = [(s.node.allocatable.cpu_milli - s.cpu, s.node.allocatable.memory_bytes - s.memory) for s in others]
    request = pod.shape.request
    if rooms:
        yield from _shrunk(
            view,
            pod,
            max(rooms, key=lambda room: min(room[0] / (request.cpu_milli or 1), room[1] / (request.memory_bytes or 1))),
        )


def _pending_holds(view: View) -> Iterator[Hold]:
    groups: dict[Ref, list[Pod]] = {}
    for key in view.cluster.pending:
        groups.setdefault(subject(view.cluster.pods[key]), []).append(view.cluster.pods[key])
    for ref, pods in sorted(groups.items(), key=lambda item: -len(item[1])):
        if all(line.tone == "bad" for line in why_no_new_node(view, pods[-1])):
            yield Hold(
                f"no node or pool for {ref}",
                pods=tuple(pod.key for pod in pods),
                changes=tuple(_growth_changes(view, pods)),
            )


def _growth_changes(view: View, pods: list[Pod]) -> Iterator[Change]:
    cluster, settings, said = (
        view.cluster,
        view.autoscaler.settings,
        " ".join(line.text for line in why_no_new_node(view, pods[-1])),
    )
    pools = [pool for pool in cluster.pools.values() if not pool.provisioned]
    if "is switched off" in said:
        yield Change((commands.SetSetting("scale-up-unscheduled-pod-enabled", "true"),), "more nodes, and their cost")
    for pool in pools:
        if f"{pool.name}: it is at its maximum" in said or (f"{pool.name} (" in said and "at its maximum" in said):
            yield Change(
                (commands.SetPool(pool.name, max=min(MOST_NODES, len(cluster.members[pool.name]) + len(pods))),),
                "more nodes, and their cost",
            )
    largest = [
        max(column)
        for column in zip(
            *(spec.capacity[:2] for pool in cluster.pools.values() for spec in pool.specs), (16_000, 2**36), strict=True
        )
    ]
    for word, name, most, each in (
        ("nodes", "max-nodes-total", settings.most_nodes, 1),
        ("cores", "cores-total", settings.cores.most, -(-largest[0] // 1000)),
        ("GiB", "memory-total", settings.memory_gib.most, -(-largest[1] // 2**30)),
    ):
        if most is not None and f"the total of {most} {word}" in said:
            yield Change((commands.SetSetting(name, str(most + each * len(pods))),), "more nodes, and their cost")
    for pool in sorted(pools, key=lambda pool: -pool.specs[0].allocatable.cpu_milli)[:1]:
        spec = pool.specs[0]
        taken = [shape.request for _, shape in fixtures_for(cluster, pool.new_node("new", spec))]
        yield from _shrunk(
            view,
            pods[-1],
            (
                spec.allocatable.cpu_milli - sum(r.cpu_milli for r in taken),
                spec.allocatable.memory_bytes - sum(r.memory_bytes for r in taken),
            ),
        )
