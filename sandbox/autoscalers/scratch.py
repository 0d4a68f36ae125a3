"""The scratch copy of the cluster that a scan works on, and first-fit placement in it.

The copy shows the cluster as it soon will be: booting nodes have arrived, expendable pods take no
room, and pending pods sit wherever they fit.
"""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from sandbox.autoscalers.reasons import Ignored, IgnoredKind
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.settings import Settings
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Demand, Pod
from sandbox.kinds import Life, Node
from sandbox.model.value import Value, replace
from sandbox.scheduler.daemons import DaemonPod, daemon_pods_for
from sandbox.scheduler.filters import Fit, awaited_elsewhere, missing_claim
from sandbox.scheduler.refusals import EarlyRefusal

# Pods that agree in all of these are placed as one run.
_likeness = attrgetter("shape", "owner", "pinned", "claims", "nominated")
_TOO_YOUNG = Ignored(IgnoredKind.TOO_YOUNG)


class FirstFit:
    """Finds the first node, in a fixed order, that takes a pod.

    Room only shrinks while pods are added, so for each kind of request a cursor skips the nodes
    already found full. Without that, draining every node on trial would take quadratic time.
    """

    def __init__(self, layout: Layout, order: list[str]) -> None:
        self.layout = layout
        self.order = order
        self.closed: set[str] = set()
        self._cursors: dict[Demand, int] = {}
        # Since begin(): where each cursor that has moved stood, and the first node that got a pod.
        self._moved: dict[Demand, int] = {}
        self._first_used = len(order)

    def find(self, fit: Fit, besides: str = "") -> str | None:
        # This runs for every pod of every node on trial, so the cursor's loop is kept inline.
        states = self.layout.states
        order = self.order
        closed = self.closed
        demand = fit.shape.demand
        end = len(order)

        start = position = self._cursors.get(demand, 0)
        while position < end:
            name = order[position]
            if name not in closed and fit.has_room(states[name]):
                break
            position += 1
        if position != start:
            self._moved.setdefault(demand, start)
            self._cursors[demand] = position

        if position < end and (order[position] == besides or not fit.needs_only_room):
            position = self._first_allowed(fit, position, besides)
        if position == end:
            return None
        if position < self._first_used:
            self._first_used = position
        return order[position]

    def _first_allowed(self, fit: Fit, start: int, besides: str) -> int:
        states = self.layout.states
        for position in range(start, len(self.order)):
            name = self.order[position]
            if name != besides and name not in self.closed and fit.allows(states[name]):
                return position
        return len(self.order)

    def begin(self) -> None:
        self._moved.clear()
        self._first_used = len(self.order)

    def undone(self) -> None:
        """The placements since begin() were taken back, so their nodes have room again."""
        for demand, start in self._moved.items():
            self._cursors[demand] = max(start, min(self._cursors[demand], self._first_used))


class Scratch(Value):
    layout: Layout
    promised: dict[str, str]  # pending pods that fit a node which is there or on its way
    waiting: tuple[Pod, ...]  # those that need a new node
    ignored: dict[str, Ignored]  # those that cause none
    originals: dict[str, Pod]  # by the key of its stand-in, each pod that a drain is about to evict

    def real_pod(self, cluster: Cluster, key: str) -> Pod | None:
        """The cluster's pod behind one in the scratch layout."""
        return self.originals.get(key) or cluster.pods.get(key)


def open_node(layout: Layout, node: Node, daemon_pods: Iterable[DaemonPod]) -> None:
    layout.put_node(node)
    for number, (owner, shape, _) in enumerate(daemon_pods):
        key = f"{shape.namespace}/({node.name} {number})"
        layout.place(Pod(key, shape, owner), node.name)


def old_enough_s(created_s: int, settings: Settings) -> int:
    """The first second in which a new pod may cause a scale-out."""
    return created_s + settings.new_pod_delay_s + 1


def prepare(situation: Situation) -> Scratch:
    cluster = situation.cluster
    settings = situation.settings
    layout = cluster.layout.copy()
    _remove_expendable_pods(layout, settings)
    homeless = [cluster.pods[key] for key in cluster.pending]
    originals: dict[str, Pod] = {}
    for node in cluster.changing_nodes():
        if node.coming:
            expected = situation.profile.scale_out.template(cluster, node)
            open_node(layout, expected, daemon_pods_for(cluster, expected))
        elif node.life is Life.DRAINING:
            for pod in _to_be_replaced(layout, node):
                # The pod itself still takes room on its node, so its stand-in needs another key.
                stand_in = replace(pod, key=f"{pod.key} (moving)", node="")
                originals[stand_in.key] = pod
                homeless.append(stand_in)
    homeless.sort(key=lambda pod: (not pod.nominated, -pod.shape.priority))

    promised: dict[str, str] = {}
    ignored: dict[str, Ignored] = {}
    waiting: list[Pod] = []
    homes = FirstFit(layout, list(layout.states))
    for _, run in groupby(homeless, _likeness):
        pods = list(run)
        if reason := _never_helped(layout, pods[0], settings):
            ignored |= {pod.key: reason for pod in pods}
            continue
        nodes = _place_alike(homes, pods)
        promised |= {pod.key: node for pod, node in zip(pods, nodes, strict=False)}
        for pod in pods[len(nodes) :]:
            if settings.new_pod_delay_s and _is_too_young(pod, settings, situation.now_s):
                ignored[pod.key] = _TOO_YOUNG
            else:
                waiting.append(pod)
    return Scratch(
        layout=layout,
        promised=promised,
        waiting=tuple(waiting),
        ignored=ignored,
        originals=originals,
    )


def _remove_expendable_pods(layout: Layout, settings: Settings) -> None:
    for shape in layout.shapes_below(settings.expendable_below):
        for pod, node in layout.pods_of(shape):
            layout.unplace(pod, node)


def _to_be_replaced(layout: Layout, draining: Node) -> list[Pod]:
    pods = layout.states[draining.name].pods.values()
    return [pod for pod in pods if pod.gone_s is None and pod.owner and not pod.daemon_or_mirror]


def _is_too_young(pod: Pod, settings: Settings, now_s: int) -> bool:
    return pod.created_s is not None and now_s < old_enough_s(pod.created_s, settings)


def _place_alike(homes: FirstFit, pods: list[Pod]) -> list[str]:
    """Places identical pods until one fits nowhere, and returns their nodes."""
    layout = homes.layout
    fit = Fit(layout, pods[0], scored=False)
    nominated = pods[0].nominated
    nodes: list[str] = []
    while len(nodes) < len(pods):
        home = nominated if nominated in layout.states else homes.find(fit)
        if not home:
            break
        placed = len(nodes)
        # At least one, because a nominated node has no room until the pod's victims have stopped.
        number = max(1, min(fit.copies_on(layout.states[home]), len(pods) - placed))
        layout.place_run(pods[placed : placed + number], [home] * number)
        fit.placed(layout.states[home].node)
        nodes += [home] * number
    return nodes


def _never_helped(layout: Layout, pod: Pod, settings: Settings) -> Ignored | None:
    shape = pod.shape
    if shape.priority < settings.expendable_below:
        return Ignored(IgnoredKind.EXPENDABLE, shape.priority, settings.expendable_below)
    if pod.daemon:
        return Ignored(IgnoredKind.DAEMON_SET_POD)
    if pod.pinned:
        return Ignored(IgnoredKind.PINNED)
    if shape.spec.gates:
        return Ignored(IgnoredKind.GATED)
    awaited = awaited_elsewhere(layout, pod)
    if awaited is EarlyRefusal.UNBOUND_CLAIM:
        return Ignored(IgnoredKind.VOLUME_NOT_MADE)
    if awaited is EarlyRefusal.REPORTED:
        return Ignored(IgnoredKind.REPORTED)
    if awaited:
        return Ignored(IgnoredKind.OTHER_SCHEDULER)
    if pod.claims and missing_claim(layout, pod):
        return Ignored(IgnoredKind.MISSING_CLAIM)
    return None
