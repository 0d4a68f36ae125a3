"""The present cluster as a scenario that starts from here.

Timers, cooldowns, booting nodes and a Deployment's empty ReplicaSets are not kept.
"""

from collections.abc import Iterator
from datetime import timedelta

from sandbox.autoscalers.profiles.autopilot import NODE_AGENTS
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Pod
from sandbox.commands import Apply, Command, Fault
from sandbox.engine.objects.documents import current_document, with_own_claims
from sandbox.engine.objects.lookup import pod_object
from sandbox.engine.setup import Setup
from sandbox.engine.state import State
from sandbox.kinds import InferredOwner, Life, Load, Node, Object, PodObject, Workload
from sandbox.model import keys
from sandbox.model.value import replace


def present_setup(state: State) -> Setup:
    cluster = state.cluster
    now_s = state.now

    items = list(_objects(state))
    documents = {}
    for item in items:
        if document := current_document(state, item):
            documents[item.ref] = document

    loads = [load for load in state.loads.values() if load.target in cluster.workloads]
    to_come = [*((now_s, fault) for fault in state.faults), *state.setup.timeline[state.played :]]
    return replace(
        state.setup,
        rules=state.rules,
        profile=state.autoscaler.profile.name,
        settings=state.autoscaler.overrides,
        calendar=state.setup.calendar + timedelta(seconds=now_s),
        pools=tuple((pool, 0) for pool in cluster.pools.values()),
        objects=tuple(items),
        documents=documents,
        loads=tuple(_shifted(load, now_s) for load in loads),
        timeline=tuple((at_s - now_s, _shifted_command(each, now_s)) for at_s, each in to_come),
    )


def _objects(state: State) -> Iterator[Object]:
    cluster = state.cluster
    for kind in cluster.objects:
        yield from cluster.objects[kind].values()

    nodes = {
        name: node for name, node in cluster.nodes.items() if node.life in (Life.UP, Life.DRAINING)
    }
    yield from map(_staying, nodes.values())

    running = {ref: each for ref, each in cluster.workloads.items() if _was_given(each)}
    yield from (state.denied | running).values()

    for pod in cluster.pods.values():
        home = pod.node or pod.pinned
        if pod.gone_s is None and (not home or home in nodes):
            yield _pod(cluster, pod)


def _staying(node: Node) -> Node:
    taints = tuple(taint for taint in node.taints if taint.key != keys.TO_BE_DELETED)
    return replace(node, life=Life.UP, taints=taints)


def _was_given(workload: Workload) -> bool:
    """The others come back by themselves: from their pods, or with the profile."""
    return not isinstance(workload, InferredOwner) and workload != NODE_AGENTS


def _pod(cluster: Cluster, pod: Pod) -> PodObject:
    """A running pod will not be admitted again, so it is written as admitted."""
    item = with_own_claims(pod, pod_object(cluster, pod, admitted=bool(pod.node)))
    if cluster.revisions.is_outdated(pod):
        item = item.annotated(keys.OUTDATED, "true")
    if not pod.node:
        item = replace(item, pinned=pod.pinned)
    return item


def _shifted_command(command: Command, by_s: int) -> Command:
    if isinstance(command, Fault) and command.until_s:
        return replace(command, until_s=command.until_s - by_s)
    if isinstance(command, Apply) and isinstance(command.item, Load):
        return Apply(_shifted(command.item, by_s))
    return command


def _shifted(load: Load, by_s: int) -> Load:
    if load.shape == "wave":
        (period_s, low), (peak_s, high) = load.points
        return replace(load, points=((period_s, low), ((peak_s - by_s) % period_s, high)))

    present = (0, replace(load, percent=100).at(by_s))
    later = tuple((at_s - by_s, value) for at_s, value in load.points if at_s > by_s)
    if load.shape == "ramp" and later:
        return replace(load, points=(present, *later)[-2:])
    return replace(load, shape="steps", points=(present, *later))
