"""The real autoscaler's node groups, and the pool that each belongs to.

A pool is named by its nodes' label. A group has the cloud's own name for one zone of a pool, which
may hold the pool's name, a part of it, or only an id.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sandbox.kinds import MOST_NODES, Node

# What clouds put behind a pool's name: a hash, a zone's number, or a word of their own.
_A_SUFFIX = r"$|-[a-z]*[0-9]|-(?:NodeGroup|vmss|grp)"


class Limits(NamedTuple):
    least: int
    most: int

    @staticmethod
    def within_ours(least: int, most: int) -> "Limits":
        return Limits(min(least, MOST_NODES), min(max(least, most), MOST_NODES))

    def __str__(self) -> str:
        return f"{self.least}:{self.most}"


class NodeGroup(NamedTuple):
    name: str
    limits: Limits
    size: int | None = None  # a flag does not say
    backoff: str = ""  # what the status says, if scale-outs are failing


class Matched(NamedTuple):
    limits: dict[str, Limits]  # by pool, whose zonal groups add up
    strays: list[NodeGroup]  # of no pool


def match_groups(groups: Iterable[NodeGroup], nodes: Sequence[Node]) -> Matched:
    pooled = [node for node in nodes if node.labelled_pool]
    matched = Matched({}, [])
    for group in groups:
        pool = _pool_of(group, pooled)
        if pool is None:
            matched.strays.append(group)
            continue
        least, most = matched.limits.get(pool, (0, 0))
        matched.limits[pool] = Limits.within_ours(
            least + group.limits.least, most + group.limits.most
        )
    return matched


def _pool_of(group: NodeGroup, nodes: Sequence[Node]) -> str | None:
    pools = list(dict.fromkeys(node.labelled_pool for node in nodes))
    name = group.name.rpartition("/")[2]
    if name in pools:
        return name

    # GKE and AKS name a node after its group. DigitalOcean puts the group's id in a label.
    prefix = f"{name.removesuffix('-grp')}-" if name.endswith("-grp") else name
    names_nodes = name.endswith(("-grp", "-vmss"))
    by_nodes = {
        node.labelled_pool
        for node in nodes
        if name in node.labels.values() or (names_nodes and node.name.startswith(prefix))
    }
    if len(by_nodes) == 1:
        return by_nodes.pop()
    return _pool_named_in(name, pools, is_empty=group.size == 0)


def _pool_named_in(name: str, pools: list[str], is_empty: bool) -> str | None:
    """The cluster's name comes first and may hold a pool's too, so the last and longest wins.

    An empty group may be of a pool that no node shows, such as workers-spot beside workers.
    """
    ending = _A_SUFFIX if is_empty else "$|-"
    places = {
        pool: (found.end(), len(pool))
        for pool in pools
        for found in re.finditer(rf"(?:^|(?<=-)){re.escape(pool)}(?={ending})", name)
    }
    return max(places, key=places.__getitem__, default=None)
