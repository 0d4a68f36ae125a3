"""The timers that unneeded nodes wait for, kept from scan to scan.

Invariant: a node waits for the same timer until that ends, as long as the node, the start of its
time as unneeded, the scan's grounds and the cooldowns all stand. An unavailable node has another
clock, and its wait is never kept.
"""

from sandbox.autoscalers.reasons import Cooldown, Wait
from sandbox.autoscalers.rules import Situation
from sandbox.kinds import Node
from sandbox.model.value import Value


class _Kept(Value):
    grounds: object
    cooldowns: dict[tuple[Cooldown, str], int]
    waits: dict[str, tuple[Node, int, Wait]]  # with the second from which it is unneeded


def standing_waits(situation: Situation) -> dict[str, Wait]:
    """Ask before any removal starts a cooldown, and after the nodes have been checked."""
    autoscaler = situation.autoscaler
    kept = autoscaler.kept_waits
    if not (isinstance(kept, _Kept) and _serves(kept, situation)):
        return {}
    nodes = situation.cluster.nodes
    unneeded = autoscaler.unneeded
    return {
        name: wait
        for name, (node, since_s, wait) in kept.waits.items()
        if name in unneeded
        and unneeded[name].since_s == since_s
        and nodes[name] is node
        and (wait.until_s or 0) > situation.now_s
    }


def keep_waits(situation: Situation, waits: dict[str, Wait], standing: dict[str, Wait]) -> None:
    autoscaler = situation.autoscaler
    before = autoscaler.kept_waits.waits if isinstance(autoscaler.kept_waits, _Kept) else {}
    kept = {name: before[name] for name in standing}
    for name in waits.keys() - standing.keys():
        node = situation.cluster.nodes[name]
        if node.ready:
            kept[name] = node, autoscaler.unneeded[name].since_s, waits[name]
    autoscaler.kept_waits = _Kept(autoscaler.grounds, autoscaler.cooldowns.copy(), kept)


def _serves(kept: _Kept, situation: Situation) -> bool:
    autoscaler = situation.autoscaler
    return kept.grounds is autoscaler.grounds and kept.cooldowns == autoscaler.cooldowns
