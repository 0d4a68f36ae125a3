"""A pod's birth and end."""

from collections.abc import Iterable, Sequence

from sandbox.cluster.pods import Pod, Shape
from sandbox.engine.state import Progress, State
from sandbox.events import EventType
from sandbox.kinds import Ref, node_ref


def subject(pod: Pod) -> Ref:
    """Events about an owned pod are filed under its workload."""
    return pod.owner or pod.ref


def nodes_under(pods: Iterable[Pod]) -> list[Ref]:
    return [node_ref(name) for name in dict.fromkeys(pod.node for pod in pods) if name]


def revision_of(state: State, owner: Ref | None, outdated: bool = False) -> int:
    return (state.progress[owner].revision if owner in state.progress and owner else 0) - outdated


def create_pod(
    state: State,
    key: str,
    shape: Shape,
    owner: Ref | None,
    pinned: str = "",
    claims: tuple[str, ...] = (),
    outdated: bool = False,
) -> Pod:
    revision = revision_of(state, owner, outdated)
    created_s = state.now if state.now or state.seen["scheduler"] >= 0 else None
    pod = Pod(
        key,
        shape,
        owner,
        "",
        state.cluster.next_serial(),
        created_s,
        None,
        None,
        revision,
        pinned,
        shape.claims + claims,
    )
    state.cluster.put_pod(pod)
    return pod


def stop_pod(state: State, pod: Pod, at_once: bool = False, replace: bool = True) -> None:
    """Deletes a pod. It holds its room until it has stopped."""
    cluster = state.cluster
    owner = cluster.workloads.get(pod.owner) if pod.owner else None
    if owner:
        state.dirty[owner.ref] = None
        of_old_set = owner.ref.kind == "Deployment" and pod.revision != revision_of(
            state, owner.ref
        )
        if (owner.inferred or of_old_set) and replace and pod.gone_s is None:
            progress = state.progress.get(owner.ref, Progress())
            state.progress[owner.ref] = progress._replace(spares=(*progress.spares, pod))
    state.waiting.pop(pod.key, None)
    if at_once or not pod.node or not state.timing.pod_stop_s:
        cluster.drop_pod(pod.key)
    elif pod.gone_s is None:
        cluster.put_pod(pod._replace(gone_s=state.now + state.timing.pod_stop_s))
        state.wake(state.now + state.timing.pod_stop_s, pod.ref)


def evict(
    state: State, pods: Sequence[Pod], why: str, cause: Ref | int | None, at_once: bool = False
) -> None:
    for pod in pods:
        if pod.gone_s is None:
            fate = "" if pod.owner else "; nothing will replace it"
            message = f"{pod.name} evicted from {pod.node}: {why}{fate}"
            state.emit(
                EventType.EVICTED, message, [subject(pod)], [cause], pod=pod.key, node=pod.node
            )
        stop_pod(state, pod, at_once)


def finish_pod(state: State, pod: Pod) -> None:
    """Its work is done: it goes, and is not replaced."""
    cluster = state.cluster
    stop_pod(state, pod, at_once=True, replace=False)
    owner = cluster.workloads.get(pod.owner) if pod.owner else None
    if not owner or pod.gone_s is not None:
        return
    progress = state.progress.get(owner.ref, Progress())
    if owner.ref.kind == "Job" and not owner.inferred:
        cluster.put_workload(owner._replace(succeeded=owner.succeeded + 1))
    elif owner.ref.kind in ("StatefulSet", "DaemonSet") and not owner.inferred:
        state.progress[owner.ref] = progress._replace(
            retired=(*progress.retired, pod.pinned or pod.key)
        )
    else:
        cluster.put_workload(owner._replace(replicas=max(0, owner.replicas - 1)))
