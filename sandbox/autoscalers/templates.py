"""The node that an autoscaler imagines a pool would add. The provider may well make another."""

from functools import partial

from sandbox.cluster.cluster import Cluster
from sandbox.kinds import Life, Node
from sandbox.kinds.pool import lasting_taints
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.selectors import Taint
from sandbox.model.value import Value, replace

# Every real node has these, so one that lacks them was only written briefly.
_ALWAYS_THERE = (keys.OS, keys.ARCH, keys.INSTANCE_TYPE, keys.ZONE, keys.REGION, keys.POOL)


class _Survey(Value):
    """What a specification's live nodes carry."""

    labels_of_all: dict[str, str]
    keys_of_any: set[str]
    taints_of_all: tuple[Taint, ...]
    taints_of_any: set[Taint]


def as_described(cluster: Cluster, node: Node) -> Node:
    """Just as its pool describes it."""
    return node


def like_live_nodes(cluster: Cluster, node: Node) -> Node:
    """With the labels and taints of the pool's Ready nodes, even those that were put on by hand.

    Upstream copies any one of them. Where they differ, the pool's description stands here.
    """
    survey = cluster.pool_fact(node.pool, ("live nodes", node.spec), partial(_survey, node.spec))
    if not survey:
        return node
    labels = {
        key: value
        for key, value in node.labels.items()
        if key in survey.keys_of_any or key in _ALWAYS_THERE
    }
    labels |= survey.labels_of_all
    labels[keys.HOSTNAME] = node.name
    kept = (taint for taint in node.taints if taint in survey.taints_of_any)
    taints = tuple(dict.fromkeys((*kept, *survey.taints_of_all)))
    return replace(node, labels=FrozenMap(labels), taints=taints)


def _survey(spec: str, nodes: list[Node]) -> _Survey | None:
    live = [
        node
        for node in nodes
        if node.spec == spec and node.life is Life.UP and node.ready and not node.cordoned
    ]
    if not live:
        return None
    labels = [node.labels for node in live]
    shared = set(labels[0].items()).intersection(*(each.items() for each in labels))
    return _Survey(
        labels_of_all={key: value for key, value in labels[0].items() if (key, value) in shared},
        keys_of_any=set().union(*labels),
        taints_of_all=lasting_taints(live),
        taints_of_any={taint for node in live for taint in node.taints},
    )
