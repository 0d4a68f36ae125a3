"""Shows by counting that a scan's trial drains must all succeed, so that none need be made.

As load falls, hundreds of nodes are drained on trial in every scan, onto nodes that have room to
spare. A *slot* is room for the largest of the pods, so that no pod takes more than one.

A pod goes to the first node that takes it. So if the first nodes have a slot for every pod, those
that need only room all stay there. The slots behind are left to the pods with rules, and are
enough if all of those could go to any one domain. A property test holds this to `Trial`.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Shape
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.pod import PodTerm
from sandbox.model.resources import Resources
from sandbox.scheduler.board import Board, Column
from sandbox.scheduler.scores import Scoring


class _Rules(NamedTuple):
    spread_key: str = ""
    apart: tuple[PodTerm, ...] = ()  # each by host


def has_ample_room(layout: Layout, moving: Mapping[Shape, int], shunned: Iterable[str]) -> bool:
    """Whether so many pods of each shape are sure to fit the other nodes. False if it can't tell.

    No pod may have a claim, or be pinned.
    """
    with_rules = 0
    most_barred: dict[str, int] = {}  # by spread key: the hosts that a pod's twins may hold
    for shape, pods in moving.items():
        rules = _rules_of(shape)
        if rules is None or not _minds_only_twins(layout, shape, rules):
            return False
        if shape.has_hard_terms:
            with_rules += pods
            barred = len(layout.placed[shape]) if rules.apart else 0
            most_barred[rules.spread_key] = max(barred, most_barred.get(rules.spread_key, 0))

    slots = _slots(layout, _largest(moving), shunned)
    last_needed = int(np.searchsorted(slots.cumsum(), sum(moving.values())))
    if last_needed == len(slots):
        return False
    slots[: last_needed + 1] = 0
    return all(
        _fewest_in_a_domain(layout, slots, key, barred) >= with_rules
        for key, barred in most_barred.items()
    )


@lru_cache(maxsize=4096)
def _rules_of(shape: Shape) -> _Rules | None:
    """None for rules that counting cannot answer."""
    if shape.ports or shape.request.extended or shape.rules.choosy:
        return None
    if not all(term.weight for term in shape.affinity):
        return None
    apart = tuple(term for term in shape.anti_affinity if not term.weight)
    if any(term.topology_key != keys.HOSTNAME for term in apart):
        return None
    # Under one constraint, the domain with the fewest pods is always allowed.
    hard = [spread for spread in shape.spread if spread.hard]
    if len(hard) > 1 or any(spread.min_domains > 1 for spread in hard):
        return None
    return _Rules(hard[0].topology_key if hard else "", apart)


def _minds_only_twins(layout: Layout, shape: Shape, rules: _Rules) -> bool:
    for other in layout.watchers(shape):
        if other.repels and other is not shape:
            return False
    if not rules.apart:
        return True
    selected = (layout.selected(term.selector) for term in rules.apart)
    return layout.hosts_unique and all(shapes == [shape] for shapes in selected)


def _largest(shapes: Iterable[Shape]) -> Resources:
    cpu, memory, storage, _, _ = zip(*(shape.request for shape in shapes), strict=True)
    return Resources(max(cpu), max(memory), max(storage))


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
