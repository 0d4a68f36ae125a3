"""The cluster's totals of nodes, cores and memory. Profiles differ in which nodes they count."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sandbox.kinds import Node


class Totals(NamedTuple):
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
