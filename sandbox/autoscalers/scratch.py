"""The scratch copy of the cluster that a scan works on, and first-fit placement in it."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sandbox.autoscalers.settings import Settings
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Demand, Pod, Shape
from sandbox.kinds import Life, Node, Ref
from sandbox.model import keys
from sandbox.scheduler.filters import OTHER_SCHEDULER, Fit, missing_claim, node_refusal


class FirstFit:
    """Finds the first node, in a fixed order, that takes a pod.

    Room only shrinks while pods are added, so for each kind of request a cursor skips the nodes already found full.
    """

    def __init__(self, layout: Layout, order: list[str]) -> None:
        self.layout, self.order = layout, order
        self.closed: set[str] = set()
        self._cursors: dict[Demand, int] = {}
        self._moved: dict[Demand, int] = {}  # since begin(): where each cursor stood
        self._first_used = len(order)

    def find(self, fit: Fit, besides: str = "") -> str | None:
        states, order, closed, demand = (
            self.layout.states,
            self.order,
            self.closed,
            fit.shape.demand,
        )
        start = first = self._cursors.get(demand, 0)
        end = len(order)
        while first < end and (order[first] in closed or not fit.has_room(states[order[first]])):
            first += 1
        if first != start:
            self._moved.setdefault(demand, start)
            self._cursors[demand] = first
        position = first
        if first < end and (order[first] == besides or not fit.needs_only_room):
            later = (n for n in range(first, end) if order[n] != besides and order[n] not in closed)
            position = next((n for n in later if fit.allows(states[order[n]])), end)
        if position < self._first_used:
            self._first_used = position
        return order[position] if position < end else None

    def begin(self) -> None:
        self._moved.clear()
        self._first_used = len(self.order)

    def undone(self) -> None:
        """The placements since begin() were taken back, so the nodes that had them have room again."""
        for demand, start in self._moved.items():
            self._cursors[demand] = max(start, min(self._cursors[demand], self._first_used))


def daemon_pods_for(cluster: Cluster, node: Node) -> list[tuple[Ref | None, Shape]]:
    """The DaemonSet and mirror pods that a new node will carry.

    A DaemonSet that is only inferred, and a mirror pod, are copied from a node of the same pool.
    """
    node = node._replace(cordoned=False) if node.cordoned else node
    found: list[tuple[Ref | None, Shape]] = [
        (ref, shape)
        for ref, shape in cluster.daemon_shapes.items()
        if not node_refusal(shape.rules, node)
    ]
    siblings = (cluster.nodes[name] for name in cluster.members[node.pool])
    if sample := next((other for other in siblings if other.life is Life.UP and other.ready), None):
        for pod in cluster.layout.states[sample.name].daemon_pods():
            workload = cluster.workloads.get(pod.owner) if pod.owner else None
            if pod.shape.mirror or (pod.daemon and workload and workload.inferred):
                found.append((pod.owner, pod.shape))
    return found


def open_node(layout: Layout, node: Node, fixtures: Iterable[tuple[Ref | None, Shape]]) -> None:
    layout.put_node(node)
    for number, (owner, shape) in enumerate(fixtures):
        layout.place(Pod(f"{shape.namespace}/({node.name} {number})", shape, owner), node.name)


class Scratch(NamedTuple):
    layout: Layout
    promised: dict[str, str]  # pending pods that fit a node which is there or on its way
    waiting: tuple[Pod, ...]  # those that need a new node
    ignored: dict[str, str]  # those that never cause one, with the reason


def prepare(cluster: Cluster, settings: Settings, now_s: int) -> Scratch:
    layout = cluster.layout.copy()
    for shape in [shape for shape in layout.placed if shape.priority < settings.expendable_below]:
        for pod, name in layout.pods_of(shape):
            layout.unplace(pod, name)
    homeless = [cluster.pods[key] for key in cluster.pending]
    for node in cluster.changing_nodes():
        if node.life is Life.DRAINING:
            going = (pod for pod in layout.states[node.name].pods.values() if pod.gone_s is None)
            homeless += [
                pod._replace(key=f"{pod.key} (moving)", node="")
                for pod in going
                if pod.owner and not pod.daemon_or_mirror
            ]
        elif node.coming:
            open_node(layout, node, daemon_pods_for(cluster, node))

    promised: dict[str, str] = {}
    ignored: dict[str, str] = {}
    waiting: list[Pod] = []
    homes = FirstFit(layout, list(layout.states))
    homeless.sort(key=lambda pod: (not pod.nominated, -pod.shape.priority))
    for _, run in groupby(homeless, attrgetter("shape", "owner", "pinned", "claims", "nominated")):
        pods = list(run)
        if reason := _never_helped(layout, pods[0], settings):
            ignored |= {pod.key: reason for pod in pods}
            continue
        nodes = _place_alike(homes, pods)
        promised |= {pod.key: node for pod, node in zip(pods, nodes, strict=False)}
        for pod in pods[len(nodes) :]:
            if (
                settings.new_pod_delay_s
                and pod.created_s is not None
                and now_s - pod.created_s <= settings.new_pod_delay_s
            ):
                ignored[pod.key] = "it is younger than new-pod-scale-up-delay"
            else:
                waiting.append(pod)
    return Scratch(layout, promised, tuple(waiting), ignored)


def _place_alike(homes: FirstFit, pods: list[Pod]) -> list[str]:
    """Places identical pods until one fits nowhere, and returns their nodes."""
    layout = homes.layout
    fit, nominated = Fit(layout, pods[0], scored=False), pods[0].nominated
    nodes: list[str] = []
    while len(nodes) < len(pods) and (
        home := nominated if nominated in layout.states else homes.find(fit)
    ):
        number = max(1, min(fit.copies_on(layout.states[home]), len(pods) - len(nodes)))
        layout.place_run(pods[len(nodes) : len(nodes) + number], [home] * number)
        fit.placed(layout.states[home].node)
        nodes += [home] * number
    return nodes


def _never_helped(layout: Layout, pod: Pod, settings: Settings) -> str | None:
    shape = pod.shape
    if shape.priority < settings.expendable_below:
        return f"its priority {shape.priority} is below {settings.expendable_below}, so it is expendable"
    if pod.pinned or pod.daemon:
        return "it is tied to one node" + (", as a DaemonSet's pod is" if pod.daemon else "")
    if shape.spec.gates:
        return "it has a scheduling gate"
    if waits_for := shape.annotations.get(keys.WAITS_FOR):
        return "its volume has yet to be made" if waits_for == "volume" else OTHER_SCHEDULER
    if pod.claims and missing_claim(layout, pod):
        return "its volume claim does not exist"
    return None
