"""balance-similar-node-groups: which specifications count as alike, and how they share an order.

Upstream's node group is one specification here, so the zones of one pool are partners too.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from sandbox.autoscalers.rules import Group, Situation
from sandbox.autoscalers.scale_out import limits
from sandbox.autoscalers.scale_out.estimator import Estimate
from sandbox.autoscalers.settings import Settings
from sandbox.cluster.layout import NodeState
from sandbox.kinds import Pool
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.quantity import CPU, MEMORY, PODS, STORAGE
from sandbox.model.value import Value, replace

# The labels that may differ: where a node is, and what each provider calls its group.
_OVERLOOKED = frozenset(
    {
        keys.HOSTNAME,
        keys.REGION,
        keys.OLD_REGION,
        *keys.POOL_LABELS,
        "alpha.eksctl.io/instance-id",
        "k8s.amazonaws.com/eniConfig",
        "kops.k8s.io/instancegroup",
    }
)
_ANY_ZONE = "/zone"  # Kubernetes' two keys end so, and so do the disk drivers'


class Taker(Value):
    """A specification that could grow now, with the groups of pods that its new node takes."""

    pool: Pool
    spec: Spec
    estimate: Estimate
    groups: list[Group]


def partners_of(taker: Taker, takers: Sequence[Taker], settings: Settings) -> list[Taker]:
    """The similar ones that would take all that it takes. Similarity is not transitive."""
    if not settings.balance:
        return []
    wanted = _first_pods(taker)
    return [
        other
        for other in takers
        if other is not taker
        and are_similar(taker.estimate.blank, other.estimate.blank, settings)
        and wanted <= _first_pods(other)
    ]


def _first_pods(taker: Taker) -> set[str]:
    return {group[0].key for group in taker.groups}


def are_similar(one: NodeState, other: NodeState, settings: Settings) -> bool:
    """Of two new nodes with their DaemonSet pods. Taints are not compared."""
    size = one.node.capacity
    other_size = other.node.capacity
    if replace(size, memory_bytes=0) != replace(other_size, memory_bytes=0):
        return False
    if not _is_near(size.memory_bytes, other_size.memory_bytes, settings.memory_difference):
        return False

    room = one.node.allocatable.amounts()
    other_room = other.node.allocatable.amounts()
    return (
        _are_near(room, other_room, settings.allocatable_difference)
        and _are_near(_free(one), _free(other), settings.free_difference)
        and _compared_labels(one) == _compared_labels(other)
    )


def _is_near(one: int, other: int, share: Fraction) -> bool:
    return abs(one - other) <= share * max(one, other)


def _are_near(one: dict[str, int], other: dict[str, int], share: Fraction) -> bool:
    if one.keys() != other.keys():
        return False
    return all(_is_near(amount, other[name], share) for name, amount in one.items())


def _free(state: NodeState) -> dict[str, int]:
    # Upstream sums the pods' requests, and no pod requests a slot.
    used = {CPU: state.cpu, MEMORY: state.memory, STORAGE: state.storage, PODS: 0, **state.extended}
    room = state.node.allocatable.amounts()
    return {name: max(0, amount - used.get(name, 0)) for name, amount in room.items()}


def _compared_labels(state: NodeState) -> dict[str, str]:
    return {
        key: value
        for key, value in state.node.labels.items()
        if key not in _OVERLOOKED and not key.endswith(_ANY_ZONE)
    }


def room_in(situation: Situation, takers: Sequence[Taker]) -> dict[str, int]:
    """How many nodes each of their pools may add before its maximum."""
    return {
        taker.pool.name: limits.pool_maximum(situation, taker.pool, taker.spec).nodes
        for taker in takers
    }


def deal(situation: Situation, takers: Sequence[Taker], nodes: int) -> list[Taker]:
    """Who gets each node: the smallest, then the one that began smaller, then the first given."""
    room = room_in(situation, takers)
    staying = Counter(
        (node.pool, node.spec)
        for pool in room
        for node in situation.cluster.nodes_of(pool)
        if not node.leaving
    )
    began = [staying[taker.pool.name, taker.spec.name] for taker in takers]
    sizes = began.copy()
    dealt = []
    for _ in range(nodes):
        _, _, position = min(
            (sizes[position], began[position], position)
            for position, taker in enumerate(takers)
            if room[taker.pool.name] > 0
        )
        sizes[position] += 1
        room[takers[position].pool.name] -= 1
        dealt.append(takers[position])
    return dealt
