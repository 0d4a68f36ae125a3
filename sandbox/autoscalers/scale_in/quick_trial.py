"""The fast path for a scan's trial drains. A property test holds it to the moves of `Trial`.

As load falls, every scan drains hundreds of nodes on trial. For pods with simple rules this keeps a
few numbers, and leaves the layout alone. At any other pod, or one that finds no home, it gives up,
and the scan starts again with `Trial`.

Nothing is ever taken back here, so room only shrinks, and a node that is full stays full.
"""

from collections.abc import Mapping

from sandbox.autoscalers.scale_in.simple_rules import simple_rules
from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Demand, Pod, Shape
from sandbox.model.frozen import EMPTY
from sandbox.model.pod import Spread
from sandbox.model.value import Value
from sandbox.scheduler.filters import node_refusal
from sandbox.scheduler.topology import spread_domains

_MOST_DOMAINS = 8


class TooHard(Exception):
    """Only the whole scheduler can tell."""


class _Room:
    """What is still free on a node."""

    __slots__ = ("cpu", "memory", "pods", "storage")

    def __init__(self, state: NodeState) -> None:
        allocatable = state.node.allocatable
        self.cpu = allocatable.cpu_milli - state.cpu
        self.memory = allocatable.memory_bytes - state.memory
        self.storage = allocatable.storage_bytes - state.storage
        self.pods = allocatable.pods - len(state.pods)


class _Lane:
    """One demand's way along the order of homes: over all of them, or over those of one domain."""

    __slots__ = ("domain", "domain_of", "start")

    def __init__(self, domain_of: Mapping[str, str] = EMPTY, domain: str | None = None) -> None:
        self.domain_of = domain_of
        self.domain = domain
        self.start = 0  # none of its nodes before this position has room


class _Spreading(Value):
    domain_of: dict[str, str]
    max_skew: int
    twins: dict[str, int]  # in each domain
    lanes: dict[str, _Lane]


class _Needs(Value):
    lane: _Lane
    barred: set[str] | None  # the hosts of its twins, if it keeps apart from them
    spreading: _Spreading | None


class QuickTrial:
    def __init__(self, layout: Layout, order: list[str], *, drained_node_leaves: bool) -> None:
        self.arrivals: dict[str, list[Pod]] = {}
        self._layout = layout
        self._order = order
        self._drained_node_leaves = drained_node_leaves
        self._drained = 0
        self._rooms: dict[str, _Room] = {}  # of the nodes that have been tried or drained
        self._needs: dict[Shape, _Needs] = {}
        self._lanes: dict[Demand, _Lane] = {}
        # By the identity of a table of domains, which the layout keeps alive.
        self._domain_lanes: dict[tuple[int, Demand], dict[str, _Lane]] = {}
        self._smallest_domain = len(layout.states)

    def drain(self, node: str, pods: list[Pod]) -> None:
        """Moves the pods as `Trial.lift` would, and closes the node. Raises TooHard."""
        self._room_on(node).pods = 0  # so that it is no home
        self._drained += 1
        all_needs = [self._needs.get(pod.shape) or self._needs_of(pod.shape) for pod in pods]
        for needs in all_needs:
            if needs.spreading and node in needs.spreading.domain_of:
                needs.spreading.twins[needs.spreading.domain_of[node]] -= 1
        if self._drained_node_leaves and self._drained >= self._smallest_domain:
            raise TooHard  # a domain may be gone
        for pod, needs in zip(pods, all_needs, strict=True):
            self._move(pod, needs)

    def _move(self, pod: Pod, needs: _Needs) -> None:
        spreading = needs.spreading
        if spreading:
            position = self._first_evenly(pod.shape, spreading, needs.barred)
        else:
            position = self._first(pod.shape, needs.lane, needs.barred, len(self._order))
        if position == len(self._order) or pod.claims or pod.pinned:
            raise TooHard

        home = self._order[position]
        self.arrivals.setdefault(home, []).append(pod)
        request = pod.shape.request
        room = self._rooms[home]
        room.cpu -= request.cpu_milli
        room.memory -= request.memory_bytes
        room.storage -= request.storage_bytes
        room.pods -= 1
        if needs.barred is not None:
            needs.barred.add(home)
        if spreading:
            spreading.twins[spreading.domain_of[home]] += 1

    def _first_evenly(self, shape: Shape, spreading: _Spreading, barred: set[str] | None) -> int:
        too_many = min(spreading.twins.values()) + spreading.max_skew
        first = len(self._order)
        for domain, twins in spreading.twins.items():
            if twins < too_many:
                first = self._first(shape, spreading.lanes[domain], barred, first)
        return first

    def _first(self, shape: Shape, lane: _Lane, barred: set[str] | None, end: int) -> int:
        """The position of the lane's first node that takes the pod, if that is before the end."""
        # This is the innermost loop of an evening's scans, so `Fit.has_room` is spelt out again.
        asked = shape.request
        for position in range(lane.start, end):
            name = self._order[position]
            if lane.domain is None or lane.domain_of.get(name) == lane.domain:
                room = self._rooms.get(name) or self._room_on(name)
                is_full = (
                    (asked.cpu_milli and asked.cpu_milli > room.cpu)
                    or (asked.memory_bytes and asked.memory_bytes > room.memory)
                    or (asked.storage_bytes and asked.storage_bytes > room.storage)
                    or room.pods < 1
                    or self._refuses(name, shape)
                )
                if not is_full:
                    if not barred or name not in barred:
                        return position
                    continue  # the lane keeps it, as it may take another workload's pod
            if position == lane.start:
                lane.start += 1
        return end

    def _refuses(self, name: str, shape: Shape) -> bool:
        node = self._layout.states[name].node
        may_refuse = node.taints or node.cordoned or shape.rules.choosy
        return bool(may_refuse and node_refusal(shape.rules, node))

    def _room_on(self, name: str) -> _Room:
        if name not in self._rooms:
            self._rooms[name] = _Room(self._layout.states[name])
        return self._rooms[name]

    # What a shape needs is worked out before the first of its pods moves.

    def _needs_of(self, shape: Shape) -> _Needs:
        rules = simple_rules(self._layout, shape)
        if rules is None:
            raise TooHard
        if shape.demand not in self._lanes:
            self._lanes[shape.demand] = _Lane()
        needs = self._needs[shape] = _Needs(
            self._lanes[shape.demand],
            barred=set(self._layout.placed[shape].values()) if rules.apart else None,
            spreading=self._spreading(shape, rules.spread) if rules.spread else None,
        )
        return needs

    def _spreading(self, shape: Shape, spread: Spread) -> _Spreading:
        layout = self._layout
        selector = spread.selector
        if not (selector and selector.requirements) or layout.selected(selector) != [shape]:
            raise TooHard

        domain_of, sizes = spread_domains(layout, shape.rules, spread)
        key = id(domain_of), shape.demand
        if key not in self._domain_lanes:
            if not 0 < len(sizes) <= _MOST_DOMAINS:
                raise TooHard
            self._smallest_domain = min(self._smallest_domain, *sizes.values())
            self._domain_lanes[key] = {domain: _Lane(domain_of, domain) for domain in sizes}

        homes = list(map(domain_of.get, layout.staying_homes(shape)))
        twins = {domain: homes.count(domain) for domain in sizes}
        return _Spreading(domain_of, spread.max_skew, twins, self._domain_lanes[key])
