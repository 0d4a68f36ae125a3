"""Finds what a name refers to."""

from sandbox.cluster.pods import Pod
from sandbox.commands import Refused
from sandbox.engine.state import State
from sandbox.kinds import Held, Ref, Workload, node_ref, pod_ref, pool_ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.model.text import closest


def as_object(pod: Pod, admitted: bool = False) -> Workload:
    template = pod.shape.template if admitted else pod.shape.asked
    return Workload(
        pod.ref, template, owner=pod.owner, node_name=pod.node, terminating=pod.gone_s is not None
    )


def get(state: State, ref: Ref) -> Held | Pool | Load | None:
    """A workload comes as last asked for, even if that was denied."""
    cluster = state.cluster
    if ref in state.denied:
        return state.denied[ref]
    match ref.kind:
        case "Pod":
            return as_object(cluster.pods[ref.key]) if ref.key in cluster.pods else None
        case "Node":
            return cluster.nodes.get(ref.name)
        case "Pool":
            return cluster.pools.get(ref.name)
        case "Load":
            return state.loads.get(ref.name)
    return cluster.workloads.get(ref) or cluster.objects[ref.kind].get(ref)


def refs_of(state: State, kind: str) -> list[Ref]:
    cluster = state.cluster
    match kind:
        case "Node":
            return list(map(node_ref, cluster.nodes))
        case "Pool":
            return list(map(pool_ref, cluster.pools))
        case "Load":
            return [load.ref for load in state.loads.values()]
    held = map(pod_ref, cluster.pods) if kind == "Pod" else cluster.workloads
    return [
        ref
        for ref in dict.fromkeys((*held, *state.denied, *cluster.objects[kind]))
        if ref.kind == kind
    ]


def missing(state: State, ref: Ref) -> Refused:
    others = refs_of(state, ref.kind)
    near = next((other.short for other in others if other.name == ref.name), None)
    near = near or closest(ref.short, (other.short for other in others[:2000]), 0.8)
    return Refused(
        f"{ref} does not exist" + (f"; did you mean {near}?" if near and near != ref.short else "")
    )


def find(state: State, ref: Ref) -> Held | Pool | Load:
    found = get(state, ref)
    if found is None:
        raise missing(state, ref)
    return found
