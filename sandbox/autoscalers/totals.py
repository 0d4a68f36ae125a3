"""The cluster's totals of nodes, cores and memory. Profiles differ in which nodes they count."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from sandbox.cluster.cluster import Cluster
from sandbox.kinds import Node
from sandbox.model.value import Value


class Totals(Value):
    nodes: int
    cpu_milli: int
    memory_bytes: int


class Counting(NamedTuple):
    """Which nodes count towards the total of nodes, and which towards cores and memory."""

    in_number: Callable[[Node], bool]
    in_size: Callable[[Node], bool]


def _any(node: Node) -> bool:
    return True


def _usable(node: Node) -> bool:
    return (node.ready and not node.cordoned) or node.coming


def _usable_or_pooled(node: Node) -> bool:
    return bool(node.pool) or _usable(node)


def _ready_or_pooled(node: Node) -> bool:
    return node.ready or bool(node.pool)


EVERY_NODE = Counting(in_number=_any, in_size=_any)
USABLE_NODES = Counting(in_number=_usable, in_size=_usable_or_pooled)
READY_OR_POOLED_NODES = Counting(in_number=_ready_or_pooled, in_size=_ready_or_pooled)


def cluster_totals(cluster: Cluster, counting: Counting) -> Totals:
    """Only a pool whose nodes have changed is counted again."""
    of_pool = partial(totals, counting=counting)
    pools = [cluster.pool_fact(pool, counting, of_pool) for pool in cluster.members]
    return Totals(
        nodes=sum(pool.nodes for pool in pools),
        cpu_milli=sum(pool.cpu_milli for pool in pools),
        memory_bytes=sum(pool.memory_bytes for pool in pools),
    )


def totals(nodes: Iterable[Node], counting: Counting) -> Totals:
    in_number, in_size = counting
    number = cpu_milli = memory_bytes = 0
    for node in nodes:
        if in_number(node):
            number += 1
        if in_size(node):
            cpu_milli += node.capacity.cpu_milli
            memory_bytes += node.capacity.memory_bytes
    return Totals(number, cpu_milli, memory_bytes)
