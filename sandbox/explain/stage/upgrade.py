"""What an upgrade is doing with a node. While it has its turn, that outweighs any scale-in rule."""

from typing import NamedTuple

from sandbox.cluster.budgets import EvictionRefusal
from sandbox.cluster.pods import Pod
from sandbox.commands import FaultKind
from sandbox.engine.nodes import eviction_refusal
from sandbox.engine.upgrade_facts import Swap, Task
from sandbox.engine.upgrading import order_fault
from sandbox.explain.view import View
from sandbox.kinds import Node

WAITING_WORDS = ("the upgrade waits", "blocked")  # for a wide place, and for a narrow one


class Turn(NamedTuple):
    swap: Swap
    refused: list[tuple[Pod, EvictionRefusal]]
    fault: FaultKind | None  # that keeps its replacement from being ordered now

    @property
    def is_draining(self) -> bool:
        return self.swap.tasks[0] is Task.AWAIT_EMPTY


def turn_of(view: View, node: Node) -> Turn | None:
    """None unless the node is being replaced now."""
    upgrade = view.state.upgrade
    for swap in upgrade.swaps if upgrade else ():
        if swap.old.name == node.name and swap.tasks:
            pods = view.cluster.pods_on(node.name)
            staying = [pod for pod in pods if pod.serial in swap.staying and pod.gone_s is None]
            refusals = ((pod, eviction_refusal(view.state, pod)) for pod in staying)
            refused = [(pod, refusal) for pod, refusal in refusals if refusal]
            fault = order_fault(view.state, swap) if swap.tasks[0] is Task.ORDER else None
            return Turn(swap, refused, fault)
    return None
