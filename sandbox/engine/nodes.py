"""A node's life: ordered, Ready, drained, gone.

Every change to a node goes through `put_node`, which keeps the controllers and the record of
NoExecute taints in step with it.
"""

from sandbox.cluster import disruptions
from sandbox.cluster.budgets import BudgetSpent, EvictionRefusal, SeveralBudgets
from sandbox.cluster.pods import Pod
from sandbox.commands import FaultKind
from sandbox.engine.node_facts import DrainFailed, DrainStuck, EmptyPoolDeleted, NodeGone, NodeReady
from sandbox.engine.pods import Eviction, create_pod, evict, stop_pod
from sandbox.engine.state import Emptying, State
from sandbox.kinds import CsiNode, Life, Node, Pool
from sandbox.kinds.pool import Spec
from sandbox.kinds.volumes import CSI_NODE, csi_node_ref
from sandbox.model import keys
from sandbox.model.selectors import Taint
from sandbox.model.value import replace
from sandbox.scheduler.daemons import DaemonPod, daemon_pods_for

DEFAULT_TOLERATION_S = 300  # what the API server gives every pod for an unready or unreachable node
STUCK_AFTER_S = 300  # long enough for a replacement to get a new node
DOWN_FAULTS = (FaultKind.NODE_DOWN, FaultKind.ZONE_DOWN)
_LEAVING = Taint(keys.TO_BE_DELETED)
_CONDITION_KEYS = (keys.NOT_READY, keys.UNREACHABLE)


def put_node(state: State, node: Node) -> None:
    """Adds or changes a node, and tells whatever watches nodes."""
    cluster = state.cluster
    old = cluster.nodes.get(node.name)
    cluster.put_node(node)
    if old:
        for taint in old.taints:
            if taint not in node.taints:
                state.tainted.pop((node.name, taint), None)
    if node.coming:
        return
    if old and old.ready != node.ready:
        for pod in cluster.pods_on(node.name):
            state.dirty[pod.subject] = None
    for taint in node.taints:
        if taint.effect == "NoExecute":
            state.tainted.setdefault((node.name, taint), state.now)
    if not node.leaving:
        state.dirty.update(dict.fromkeys(cluster.daemon_shapes))


def with_readiness(node: Node, ready: bool) -> Node:
    """With the taints that the node controller would set or clear."""
    taints = tuple(taint for taint in node.taints if taint.key not in _CONDITION_KEYS)
    if not ready:
        taints += (Taint(keys.UNREACHABLE), Taint(keys.UNREACHABLE, effect="NoExecute"))
    return replace(node, ready=ready, taints=taints)


# Coming


def order_node(state: State, pool: Pool, spec: Spec) -> Node:
    return boot(state, pool.new_node(state.cluster.node_name(pool.name), spec))


def boot(state: State, node: Node) -> Node:
    node = replace(node, life=Life.BOOTING, created_s=state.now)
    if not state.fault_on(node, FaultKind.NEVER_REGISTERS):
        ready_s = state.now + state.timing.node_boot_s
        node = replace(node, due_s=ready_s)
        state.wake(ready_s, node.ref)
    put_node(state, node)
    return node


def node_due(state: State, node: Node) -> None:
    """Ends a node's boot or its deletion, if that is why it is on the agenda."""
    if node.due_s is None or node.due_s > state.now:
        return
    if node.leaving:
        remove_node(state, node)
    elif node.life is not Life.LOST:
        _register(state, node)


def _register(state: State, node: Node) -> None:
    cluster = state.cluster
    # Asked while the node is still booting, or it might serve as its own example.
    daemon_pods = daemon_pods_for(cluster, node)
    node = replace(node, life=Life.UP, due_s=None)
    fault = state.fault_on(node, *DOWN_FAULTS)
    put_node(state, with_readiness(node, not fault))
    _copy_daemon_pods(state, node, [pod for pod in daemon_pods if pod.copied])
    _copy_attach_limits(state, node)
    state.record(NodeReady(node.name, node.pool, fault), about=[node.ref], because=[node.ref])


def _copy_attach_limits(state: State, node: Node) -> None:
    """Its disk drivers would report what they do on the pool's other nodes."""
    cluster = state.cluster
    if CSI_NODE.name not in cluster.objects:
        return
    for name in cluster.members[node.pool]:
        if found := cluster.get(csi_node_ref(name), CsiNode):
            cluster.put(replace(found, ref=csi_node_ref(node.name)))
            return


def _copy_daemon_pods(state: State, node: Node, pods: list[DaemonPod]) -> None:
    for number, (owner, shape, _) in enumerate(pods):
        if owner and not shape.mirror:
            create_pod(state, state.cluster.pod_key(owner), shape, owner=owner, pinned=node.name)
        else:
            key = f"{shape.namespace}/static-{number}-{node.name}"
            create_pod(state, key, shape, owner=None, pinned=node.name)


# Going


def start_removal(state: State, node: Node, cause: int) -> None:
    state.autoscaler.forget(node.name)
    put_node(state, replace(node, life=Life.DRAINING, taints=(*node.taints, _LEAVING)))
    state.emptying[node.name] = Emptying(state.now + state.autoscaler.drain_limit_s, cause)
    continue_drain(state, node.name)


def continue_drain(state: State, name: str) -> None:
    """Evicts what the budgets allow now. The rest waits for the replacements to be Ready."""
    drain = state.emptying[name]
    staying = [pod for pod in _to_drain(state, name) if pod.gone_s is None]
    refused = evict_what_may_go(state, staying, drain.cause)
    node = state.cluster.nodes[name]
    if drain.give_up_s is None and refused:
        _watch_by_hand(state, node, refused, moved=len(refused) < len(staying))
    elif drain.give_up_s is None:
        del state.emptying[name]
    elif refused and state.now >= drain.give_up_s:
        _give_up_drain(state, node, *next(iter(refused.items())))
    elif refused:
        state.wake(drain.give_up_s, node.ref)
    elif not _to_drain(state, name):
        delete_after(state, node, state.timing.node_delete_s)


def evict_what_may_go(state: State, pods: list[Pod], cause: int) -> dict[str, EvictionRefusal]:
    """Returns the refusals, by pod."""
    refused = {}
    for pod in pods:
        if refusal := eviction_refusal(state, pod):
            refused[pod.key] = refusal
        else:
            evict(state, pod, Eviction.DRAIN, cause=cause)
    return refused


def _to_drain(state: State, name: str) -> list[Pod]:
    """Only the pods that were there when the drain began.

    A replacement that tolerates every taint may land on the same node. Evicting that too would
    never end.
    """
    began = state.log.get(state.emptying[name].cause)
    since_s = began.at if began else state.now
    pods = state.cluster.pods_on(name)
    return [pod for pod in pods if not pod.daemon_or_mirror and (pod.created_s or 0) <= since_s]


def eviction_refusal(state: State, pod: Pod) -> EvictionRefusal | None:
    """The eviction API's answer. Nothing changes."""
    cluster = state.cluster
    is_starting = pod.ready_s is not None and pod.ready_s > state.now
    if not pod.node or is_starting or pod.gone_s is not None:
        return None
    budgets = cluster.budgets.selecting(pod.shape)
    if not budgets:
        return None
    if len(budgets) > 1:
        return SeveralBudgets(tuple(budget.ref for budget in budgets))

    [budget] = budgets
    allowance = disruptions.allowance(cluster, budget, state.now)
    is_met = allowance.healthy >= allowance.needed > 0
    if not cluster.healthy(pod, state.now) and (budget.always_allow or is_met):
        return None
    if allowance.allowed:
        return None
    return BudgetSpent(budget.ref, allowance)


def _watch_by_hand(
    state: State, node: Node, refused: dict[str, EvictionRefusal], moved: bool
) -> None:
    """A drain by hand never gives up, so it says once that it has stopped getting anywhere."""
    drain = state.emptying[node.name]
    stuck_s = drain.stuck_s
    if moved or stuck_s is None:
        stuck_s = state.now + STUCK_AFTER_S
        drain = replace(drain, stuck_s=stuck_s, said_stuck=False)
        state.wake(stuck_s, node.ref)
    if state.now >= stuck_s and not drain.said_stuck:
        drain = replace(drain, said_stuck=True)
        key, refusal = next(iter(refused.items()))
        fact = DrainStuck(node=node.name, pod=key, refusal=refusal, tried_s=STUCK_AFTER_S)
        state.record(fact, about=[node.ref], because=[drain.cause])
    state.emptying[node.name] = drain


def _give_up_drain(state: State, node: Node, pod_key: str, refusal: EvictionRefusal) -> None:
    drain = state.emptying.pop(node.name)
    taints = tuple(taint for taint in node.taints if taint != _LEAVING)
    put_node(state, replace(node, life=Life.UP, taints=taints))
    fact = DrainFailed(
        node=node.name,
        pool=node.pool,
        pod=pod_key,
        refusal=refusal,
        tried_s=state.autoscaler.drain_limit_s,
        on_gke=state.by_pod,
    )
    state.record(fact, about=[node.ref], because=[drain.cause])


def delete_after(state: State, node: Node, wait_s: int) -> None:
    state.emptying.pop(node.name, None)
    state.autoscaler.forget(node.name)
    if not wait_s:
        remove_node(state, node)
        return
    gone_s = state.now + wait_s
    taints = tuple(dict.fromkeys((*node.taints, _LEAVING)))
    put_node(state, replace(node, life=Life.DELETING, due_s=gone_s, taints=taints))
    state.wake(gone_s, node.ref)


def remove_node(state: State, node: Node) -> None:
    cluster = state.cluster
    _remove_pods(state, node)
    for taint in node.taints:
        state.tainted.pop((node.name, taint), None)
    cluster.drop_node(node.name)
    state.emptying.pop(node.name, None)
    state.autoscaler.forget(node.name)
    state.record(NodeGone(node.name, node.pool), about=[node.ref], because=[node.ref])

    pool = cluster.pools.get(node.pool)
    if pool and pool.provisioned and not cluster.members[pool.name]:
        cluster.drop_pool(pool.name)
        state.record(EmptyPoolDeleted(pool.name), about=[pool.ref], because=[node.ref])


def _remove_pods(state: State, node: Node) -> None:
    """Those on it, and the pending ones that can run nowhere else."""
    cluster = state.cluster
    pinned = [cluster.pods[key] for key in cluster.pending if cluster.pods[key].pinned == node.name]
    for pod in cluster.pods_on(node.name) + pinned:
        if pod.daemon_or_mirror or not pod.node:
            stop_pod(state, pod, at_once=True, lost=False)
        else:
            evict(state, pod, Eviction.NODE_GONE, cause=node.ref)


# NoExecute taints


def eviction_due_s(state: State, pod: Pod, taint: Taint) -> int | None:
    """When a NoExecute taint on its node evicts a pod, if it ever does."""
    if pod.gone_s is not None or pod.shape.mirror:
        return None
    tolerated_s = _tolerated_s(pod, taint)
    if tolerated_s is None:
        return None
    bound_s = (pod.ready_s or 0) - state.timing.pod_start_s
    since_s = max(state.tainted[pod.node, taint], bound_s)
    return since_s + max(1, tolerated_s)


def _tolerated_s(pod: Pod, taint: Taint) -> int | None:
    """None is for ever. As in Kubernetes, only the first toleration that matches counts."""
    for toleration in pod.shape.rules.tolerations:
        if toleration.tolerates(taint):
            return toleration.seconds
    if taint.key in _CONDITION_KEYS:
        return DEFAULT_TOLERATION_S
    return 0


def evict_tainted(state: State) -> None:
    for name, taint in list(state.tainted):
        node = state.cluster.nodes[name]
        for pod in state.cluster.pods_on(name):
            due_s = eviction_due_s(state, pod, taint)
            if due_s is None:
                continue
            if due_s <= state.now:
                evict(state, pod, Eviction.TOLERATION_OVER, cause=node.ref, taint_key=taint.key)
            else:
                state.wake(due_s, node.ref)
