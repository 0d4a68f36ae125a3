"""A surge upgrade: every node is replaced by a new one of its kind.

Up to `max_surge` nodes at a time get their replacement first, and up to `max_unavailable` more go
first. A drain heeds budgets, as one by hand does, and never forces a pod out.
"""

from collections.abc import Sequence

from sandbox.cluster.pods import Pod
from sandbox.commands import FaultKind
from sandbox.engine import nodes
from sandbox.engine.state import State
from sandbox.engine.upgrade_facts import (
    Swap,
    SwapBegun,
    SwapDone,
    SwapDraining,
    Task,
    UpgradeFinished,
    UpgradeStuck,
    Upgrading,
)
from sandbox.kinds import Life, Node
from sandbox.kinds.pool import lasting_taints
from sandbox.model import keys
from sandbox.model.times import HOUR_S
from sandbox.model.value import replace

PATIENCE_S = HOUR_S  # without any progress, after which it is called stuck

_COMING = (Task.ORDER, Task.AWAIT_READY)
_GOING = (Task.CORDON, Task.AWAIT_EMPTY, Task.AWAIT_GONE)
_ORDER_FAULTS = (FaultKind.SOLD_OUT, FaultKind.OVER_QUOTA, FaultKind.ZONE_DOWN)


def continue_upgrade(state: State) -> None:
    """Does all that can be done in this second."""
    upgrade = state.upgrade
    if not upgrade or upgrade.ended_s is not None:
        return
    before = None
    while upgrade != before:
        before = upgrade
        upgrade = _advanced(state, _with_new_swaps(state, upgrade))

    # Before the controllers act: a pod that starts at once would hide that there was none.
    service = state.meter.service
    service.observe(state.cluster, state.now)
    upgrade = replace(upgrade, short=tuple(dict.fromkeys((*upgrade.short, *service.lapsed))))
    if not upgrade.swaps:
        upgrade = replace(upgrade, ended_s=state.now)
        took_s = state.now - upgrade.started_s
        state.record(UpgradeFinished(upgrade.replaced, upgrade.nodes, took_s), [], [upgrade.cause])
    state.upgrade = upgrade


def _with_new_swaps(state: State, upgrade: Upgrading) -> Upgrading:
    """One pool is finished before the next begins."""
    command = upgrade.command
    while upgrade.waiting and len(upgrade.swaps) < command.max_surge + command.max_unavailable:
        node = state.cluster.nodes.get(upgrade.waiting[0])
        if node and upgrade.swaps and upgrade.swaps[0].old.pool != node.pool:
            break
        upgrade = replace(upgrade, waiting=upgrade.waiting[1:])
        if node and node.life is not Life.DELETING:
            surges = sum(swap.surges for swap in upgrade.swaps) < command.max_surge
            tasks = _COMING + _GOING if surges else _GOING + _COMING
            pool = state.cluster.pools.get(node.pool)
            least = min(pool.min if pool else 0, len(_nodes_in(state, node.pool)))
            swap = Swap(node, pool, surges, tasks, since_s=state.now, least_nodes=least)
            upgrade = replace(upgrade, swaps=(*upgrade.swaps, swap))
    return upgrade


def _advanced(state: State, upgrade: Upgrading) -> Upgrading:
    swaps: list[Swap] = []
    replaced = upgrade.replaced
    for position, swap in enumerate(upgrade.swaps):
        swap = _TASKS[swap.tasks[0]](state, swap, upgrade.cause)
        if not swap.tasks:
            others = (*swaps, *upgrade.swaps[position + 1 :])
            if _leaves_a_gap(state, swap, others):
                swap = replace(swap, tasks=_COMING)
        if swap.tasks:
            swaps.append(swap)
            continue
        replaced += 1
        done = SwapDone(swap.old.name, swap.new, replaced, upgrade.nodes)
        state.record(done, because=[swap.old.ref])
    return replace(upgrade, swaps=tuple(swaps), replaced=replaced)


def _leaves_a_gap(state: State, swap: Swap, others: Sequence[Swap]) -> bool:
    """While a drain waits, the autoscaler takes the surge for spare room, and may remove a node."""
    if not has_replacement(state, swap):
        return True
    present = _nodes_in(state, swap.old.pool)
    going = sum(other.old.name in present for other in others)
    to_be_ordered = sum(Task.ORDER in other.tasks for other in others)
    return len(present) - going + to_be_ordered < swap.least_nodes


def _nodes_in(state: State, pool: str) -> set[str]:
    """Those that are not leaving. Many swaps ask at once, so it is kept."""
    return state.cluster.pool_fact(
        pool, "not leaving", lambda members: {node.name for node in members if not node.leaving}
    )


def _next_task(state: State, swap: Swap) -> Swap:
    return replace(swap, tasks=swap.tasks[1:], since_s=state.now, stuck=None)


def order_fault(state: State, swap: Swap) -> FaultKind | None:
    """What keeps its replacement from being ordered."""
    fault = state.fault_on(swap.old, *_ORDER_FAULTS)
    return fault.kind if fault else None


def has_replacement(state: State, swap: Swap) -> bool:
    new = state.cluster.nodes.get(swap.new)
    return new is not None and not new.leaving


def _order(state: State, swap: Swap, cause: int) -> Swap:
    if fault := order_fault(state, swap):
        return _waiting(state, swap, UpgradeStuck(swap.old.name, swap.since_s, fault=fault))
    new = _ordered_like(state, swap)
    if swap.surges:
        state.record(SwapBegun(swap.old.name, new.name), [new.ref], [cause])
    if swap.new:  # a second try is no progress
        return replace(swap, new=new.name, tasks=swap.tasks[1:])
    return _next_task(state, replace(swap, new=new.name))


def _ordered_like(state: State, swap: Swap) -> Node:
    cluster, old = state.cluster, swap.old
    if pool := cluster.pools.get(old.pool, swap.pool):
        if pool.name not in cluster.pools:
            cluster.put_pool(pool)
        return nodes.order_node(state, pool, pool.spec_of(old))

    # A node of no pool is its own pattern.
    name = cluster.node_name("node")
    twin = Node(
        name,
        capacity=old.capacity,
        allocatable=old.allocatable,
        labels=old.labels.changed({keys.HOSTNAME: name}),
        taints=lasting_taints([old]),
    )
    return nodes.boot(state, twin)


def _await_ready(state: State, swap: Swap, cause: int) -> Swap:
    new = state.cluster.nodes.get(swap.new)
    if not new:  # it never registered, and the autoscaler gave up on it
        return replace(swap, tasks=(Task.ORDER, *swap.tasks))
    if new.ready and not new.coming:
        return _next_task(state, swap)
    if new.life is Life.BOOTING and new.due_s is not None:
        return swap
    fault = state.fault_on(new, FaultKind.NEVER_REGISTERS, *nodes.DOWN_FAULTS)
    stuck = UpgradeStuck(swap.old.name, swap.since_s, fault=fault.kind if fault else None)
    return _waiting(state, swap, stuck)


def _cordon(state: State, swap: Swap, cause: int) -> Swap:
    node = state.cluster.nodes.get(swap.old.name)
    if node and node.life is not Life.DELETING:
        fact = SwapDraining(node.name, swap.new) if swap.surges else SwapBegun(node.name, "")
        state.record(fact, about=[node.ref], because=[cause])
        nodes.put_node(state, replace(node, cordoned=True))
        # Only these are waited for. A replacement that tolerates every taint may land here again.
        pods = [pod for pod in state.cluster.pods_on(node.name) if not pod.daemon_or_mirror]
        swap = replace(swap, staying=tuple(pod.serial for pod in pods))
    return _next_task(state, swap)


def _await_empty(state: State, swap: Swap, cause: int) -> Swap:
    node = state.cluster.nodes.get(swap.old.name)
    if not node or node.life is Life.DELETING:
        return _next_task(state, swap)

    running = [pod for pod in _staying(state, swap) if pod.gone_s is None]
    refused = nodes.evict_what_may_go(state, running, state.log.latest(node.ref) or cause)
    staying = tuple(pod.serial for pod in _staying(state, swap))
    if not staying:
        nodes.delete_after(state, node, state.timing.node_delete_s)
        return _next_task(state, swap)
    if staying != swap.staying:
        swap = replace(swap, staying=staying, since_s=state.now, stuck=None)
    if not refused:
        return replace(swap, stuck=None)
    key, refusal = next(iter(refused.items()))
    return _waiting(state, swap, UpgradeStuck(node.name, swap.since_s, key, refusal))


def _staying(state: State, swap: Swap) -> list[Pod]:
    return [pod for pod in state.cluster.pods_on(swap.old.name) if pod.serial in swap.staying]


def _await_gone(state: State, swap: Swap, cause: int) -> Swap:
    if swap.old.name in state.cluster.nodes:
        return swap
    return _next_task(state, swap)


def _waiting(state: State, swap: Swap, stuck: UpgradeStuck) -> Swap:
    if swap.stuck:  # it is logged once, though its cause may change
        return replace(swap, stuck=stuck)
    if state.now < swap.since_s + PATIENCE_S:
        state.wake(swap.since_s + PATIENCE_S)
        return swap
    state.record(stuck, about=[swap.old.ref], because=[swap.old.ref])
    return replace(swap, stuck=stuck)


_TASKS = {
    Task.ORDER: _order,
    Task.AWAIT_READY: _await_ready,
    Task.CORDON: _cordon,
    Task.AWAIT_EMPTY: _await_empty,
    Task.AWAIT_GONE: _await_gone,
}
