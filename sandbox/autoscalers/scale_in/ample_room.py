"""Shows by counting that a scan's trial drains must all succeed, so that none need be made.

As load falls, hundreds of nodes are drained on trial in every scan, onto nodes that have room to
spare. A *slot* is room for the largest of the pods, so that no pod takes more than one.

A pod goes to the first node that takes it. So if the first nodes have a slot for every pod, those
that need only room all stay there. The slots behind are left to the pods with rules, and are
enough if all of those could go to any one domain. A property test holds this to `Trial`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from sandbox.autoscalers.scale_in.simple_rules import SimpleRules, simple_rules
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Shape
from sandbox.kinds import Node
from sandbox.model.resources import Resources
from sandbox.scheduler.board import Board, Column
from sandbox.scheduler.scores import Scoring


def has_ample_room(layout: Layout, moving: Mapping[Shape, int], shunned: Iterable[str]) -> bool:
    """Whether so many pods of each shape are sure to fit the other nodes. False if it can't tell.

    No pod may have a claim, or be pinned.
    """
    with_rules = 0
    most_barred: dict[str, int] = {}  # by spread key: the hosts that a pod's twins may hold
    for shape, pods in moving.items():
        rules = simple_rules(layout, shape)
        if rules is None or shape.rules.choosy:
            return False
        if shape.has_hard_terms:
            with_rules += pods
            barred = _most_barred(layout, shape, rules, pods)
            key = rules.spread.topology_key if rules.spread else ""
            most_barred[key] = max(barred, most_barred.get(key, 0))

    slots = _slots(layout, _largest(moving), shunned)
    last_needed = int(np.searchsorted(slots.cumsum(), sum(moving.values())))
    if last_needed == len(slots):
        return False
    slots[: last_needed + 1] = 0
    return all(
        _fewest_in_a_domain(layout, slots, key, barred) >= with_rules
        for key, barred in most_barred.items()
    )


def _most_barred(layout: Layout, shape: Shape, rules: SimpleRules, moving: int) -> int:
    """How many hosts of any one domain its twins may come to hold."""
    if not rules.apart:
        return 0
    homes = layout.placed[shape].values()
    if not rules.spread:
        return len(homes)
    key = rules.spread.topology_key
    by_domain = Counter(layout.states[name].node.labels.get(key) for name in homes)
    # At worst, every twin that moves joins the domain that has most.
    return min(len(homes), max(by_domain.values()) + moving)


def _largest(shapes: Iterable[Shape]) -> Resources:
    requests = [shape.request for shape in shapes]
    return Resources(
        cpu_milli=max(request.cpu_milli for request in requests),
        memory_bytes=max(request.memory_bytes for request in requests),
        storage_bytes=max(request.storage_bytes for request in requests),
    )


def _slots(layout: Layout, slot: Resources, shunned: Iterable[str]) -> Column:
    """For each node. One that might refuse a pod has none."""
    board = Board(layout, Scoring())
    slots = board.copies_of(slot)
    slots[layout.node_table("tainted", _with_tainted).nonzero()] = 0
    slots[[board.positions[name] for name in shunned if name in board.positions]] = 0
    return slots


def _fewest_in_a_domain(layout: Layout, slots: Column, key: str, barred: int) -> int:
    """Of its slots, without those of its roomiest nodes. Without a key, all are one domain."""
    numbers, of_node = layout.node_table(("domains", key), partial(_with_domains, key))
    counted = [number for value, number in numbers.items() if value is not None or not key]
    left = [np.sort(slots[of_node == number])[::-1][barred:].sum() for number in counted]
    return int(min(left, default=0))


def _with_tainted(before: Column | None, nodes: list[Node]) -> Column:
    added = np.array([bool(node.taints or node.cordoned) for node in nodes], np.int64)
    return added if before is None else np.concatenate((before, added))


class _Domains(NamedTuple):
    numbers: dict[str | None, int]  # by the label's value
    of_node: Column


def _with_domains(key: str, before: _Domains | None, nodes: list[Node]) -> _Domains:
    numbers = before.numbers.copy() if before else {}
    found = before.of_node.tolist() if before else []
    found += [numbers.setdefault(node.labels.get(key), len(numbers)) for node in nodes]
    return _Domains(numbers, np.array(found, np.int64))
