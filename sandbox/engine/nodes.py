"""A node's life: ordered, Ready, emptied, gone."""

from sandbox.autoscalers.scratch import daemon_pods_for
from sandbox.cluster.pods import Pod
from sandbox.engine.pods import create_pod, evict, stop_pod, subject
from sandbox.engine.state import Emptying, State
from sandbox.events import EventType
from sandbox.kinds import Life, Node
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.selectors import Taint
from sandbox.model.times import length

DEFAULT_TOLERATION_S = 300  # what the API server gives every pod for an unready or unreachable node
_LEAVING = Taint(keys.TO_BE_DELETED)
_CONDITION_KEYS = (keys.NOT_READY, keys.UNREACHABLE)


def put_node(state: State, node: Node) -> None:
    """Adds or changes a node, and tells whatever watches nodes."""
    old = state.cluster.nodes.get(node.name)
    state.cluster.put_node(node)
    for taint in old.taints if old else ():
        if taint not in node.taints:
            state.tainted.pop((node.name, taint), None)
    if node.coming:
        return
    if old and old.ready != node.ready:
        state.dirty.update(dict.fromkeys(map(subject, state.cluster.pods_on(node.name))))
    for taint in node.taints:
        if taint.effect == "NoExecute":
            state.tainted.setdefault((node.name, taint), state.now)
    if not node.leaving:
        state.dirty.update(dict.fromkeys(state.cluster.daemon_shapes))


def order_node(state: State, pool: Pool, spec: Spec) -> Node:
    node = pool.new_node(state.cluster.node_name(pool.name), spec)._replace(
        life=Life.BOOTING, created_s=state.now
    )
    if not state.fault_on(node, "never-registers"):
        node = node._replace(due_s=state.now + state.timing.node_boot_s)
        state.wake(state.now + state.timing.node_boot_s, node.ref)
    put_node(state, node)
    return node


def node_due(state: State, node: Node) -> None:
    if node.due_s is None or node.due_s > state.now:
        return
    if node.leaving:
        remove_node(state, node)
        return
    if node.life is Life.LOST:
        return
    copies = [
        (owner, shape)
        for owner, shape in daemon_pods_for(state.cluster, node)
        if owner not in state.cluster.daemon_shapes
    ]
    node = node._replace(life=Life.UP, due_s=None)
    fault = state.fault_on(node, "zone-down", "node-down")
    put_node(state, with_readiness(node, not fault))
    for number, (owner, shape) in enumerate(copies):
        key = (
            state.cluster.pod_key(owner)
            if owner and not shape.mirror
            else f"{shape.namespace}/static-{number}-{node.name}"
        )
        create_pod(state, key, shape, None if shape.mirror else owner, pinned=node.name)
    message = (
        f"{node.name} arrives, and is unavailable: {fault}" if fault else f"{node.name} is Ready"
    )
    state.emit(
        EventType.NODE_READY, message, [node.ref], [node.ref], node=node.name, pool=node.pool
    )


def with_readiness(node: Node, ready: bool) -> Node:
    """With the taints that the node controller would set or clear."""
    taints = tuple(taint for taint in node.taints if taint.key not in _CONDITION_KEYS)
    if not ready:
        taints += (Taint(keys.UNREACHABLE), Taint(keys.UNREACHABLE, effect="NoExecute"))
    return node._replace(ready=ready, taints=taints)


def remove_node(state: State, node: Node) -> None:
    cluster = state.cluster
    pinned = [cluster.pods[key] for key in cluster.pending if cluster.pods[key].pinned == node.name]
    for pod in cluster.pods_on(node.name) + pinned:
        if pod.daemon_or_mirror or not pod.node:
            stop_pod(state, pod, at_once=True, replace=False)
        else:
            evict(state, [pod], "its node is gone", node.ref, at_once=True)
    for taint in node.taints:
        state.tainted.pop((node.name, taint), None)
    cluster.drop_node(node.name)
    state.emptying.pop(node.name, None)
    state.autoscaler.forget(node.name)
    state.emit(
        EventType.NODE_GONE,
        f"{node.name} is gone",
        [node.ref],
        [node.ref],
        node=node.name,
        pool=node.pool,
    )
    pool = cluster.pools.get(node.pool)
    if pool and pool.provisioned and not cluster.members[pool.name]:
        cluster.drop_pool(pool.name)
        state.emit(
            EventType.POOL,
            f"the pool {pool.name} is empty, and is deleted",
            [pool.ref],
            [node.ref],
            pool=pool.name,
        )


def start_removal(state: State, node: Node, cause: int) -> None:
    state.autoscaler.forget(node.name)
    put_node(state, node._replace(life=Life.DRAINING, taints=(*node.taints, _LEAVING)))
    state.emptying[node.name] = Emptying(state.now + state.autoscaler.settings.eviction_s, cause)
    continue_drain(state, node.name)


def delete_after(state: State, node: Node, wait_s: int) -> None:
    state.emptying.pop(node.name, None)
    state.autoscaler.forget(node.name)
    if not wait_s:
        remove_node(state, node)
        return
    taints = tuple(dict.fromkeys((*node.taints, _LEAVING)))
    put_node(state, node._replace(life=Life.DELETING, due_s=state.now + wait_s, taints=taints))
    state.wake(state.now + wait_s, node.ref)


def may_evict(state: State, pod: Pod) -> bool:
    """The eviction API's answer."""
    cluster = state.cluster
    if not pod.running(state.now):
        return True
    counts = (
        cluster.allowance(budget, state.now) for budget in cluster.budgets.selecting(pod.shape)
    )
    healthy = cluster.healthy(pod, state.now)
    return all(counted.healthy - healthy >= counted.needed for counted in counts)


def _to_drain(state: State, name: str) -> list[Pod]:
    """A replacement that tolerates every taint may land on the same node. Evicting that too would never end."""
    began = state.log.get(state.emptying[name].cause)
    since_s = began.at if began else state.now
    return [
        pod
        for pod in state.cluster.pods_on(name)
        if not pod.daemon_or_mirror and (pod.created_s or 0) <= since_s
    ]


def continue_drain(state: State, name: str) -> None:
    """Evicts what the budgets allow now. The rest waits for the replacements to be Ready."""
    give_up_s, cause = state.emptying[name]
    held = None
    for pod in _to_drain(state, name):
        if pod.gone_s is None:
            if may_evict(state, pod):
                evict(state, [pod], "its node is being drained", cause)
            else:
                held = held or pod
    node = state.cluster.nodes[name]
    if give_up_s is None:
        if not held:
            del state.emptying[name]
    elif held and state.now >= give_up_s:
        del state.emptying[name]
        put_node(
            state,
            node._replace(
                life=Life.UP, taints=tuple(taint for taint in node.taints if taint != _LEAVING)
            ),
        )
        tried = length(state.autoscaler.settings.eviction_s)
        message = f"{name} stays: a budget kept {held.name} from being evicted for {tried}"
        ids = state.gke_id("scale.down.error.failed.to.evict.pods")
        state.emit(
            EventType.DRAIN_FAILED, message, [node.ref], [cause], node=name, pool=node.pool, **ids
        )
    elif held:
        state.wake(give_up_s, node.ref)
    elif not _to_drain(state, name):
        delete_after(state, node, state.timing.node_delete_s)


def eviction_due_s(pod: Pod, taint: Taint, since_s: int, pod_start_s: int) -> int | None:
    """When a NoExecute taint evicts a pod, if it ever does."""
    seconds = [
        toleration.seconds
        for toleration in pod.shape.rules.tolerations
        if toleration.tolerates(taint)
    ]
    if (
        pod.gone_s is not None
        or pod.shape.mirror
        or (seconds and all(wait_s is None for wait_s in seconds))
    ):
        return None
    default_s = DEFAULT_TOLERATION_S if taint.key in _CONDITION_KEYS else 0
    tolerated_s = min((wait_s for wait_s in seconds if wait_s is not None), default=default_s)
    return max(since_s, (pod.ready_s or 0) - pod_start_s) + max(1, tolerated_s)


def evict_tainted(state: State) -> None:
    for (name, taint), since_s in list(state.tainted.items()):
        node = state.cluster.nodes[name]
        for pod in state.cluster.pods_on(name):
            due_s = eviction_due_s(pod, taint, since_s, state.timing.pod_start_s)
            if due_s is not None and due_s <= state.now:
                evict(state, [pod], f"its toleration of {taint.key} ran out", node.ref)
            elif due_s is not None:
                state.wake(due_s, node.ref)
