"""The smallest changes that might place a pod. Each function gives alternatives, smallest first."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sandbox import commands
from sandbox.autoscalers.reasons import Limit, LimitKind
from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod
from sandbox.commands import Command
from sandbox.explain.diagnosis.changes import (
    Advice,
    AdviceKind,
    Change,
    RiskKind,
    change_of,
    rolls,
    spec_patch,
)
from sandbox.explain.view import View
from sandbox.kinds import (
    STATEFUL_SET,
    DaemonSet,
    PriorityClass,
    Ref,
    Workload,
)
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container
from sandbox.model.quantity import CPU, MEMORY, MI
from sandbox.scheduler.filters import node_refusal

# A smaller request is rounded down to these, so that it looks like one that a person would write.
_CPU_STEP_MILLI = 10
_MEMORY_STEP_BYTES = MI
# The highest value that a user's class may have.
_OWN_CLASS = PriorityClass(Ref("PriorityClass", "", "node-agents"), value=1_000_000_000)


class _Room(NamedTuple):
    cpu_milli: int
    memory_bytes: int


def smaller_request(view: View, pod: Pod, homes: Iterable[NodeState]) -> Iterator[Change]:
    """Cuts the pod's largest container to fit the roomiest home, but never by more than half."""
    owner = view.cluster.owner_of(pod)
    if pod.owner and not rolls(owner):
        return
    container = _largest_own_container(pod, owner)
    room = _roomiest(pod, homes)
    if container is None or room is None:
        return

    asked = pod.shape.request
    requests = {}
    for resource, excess, step in (
        (CPU, asked.cpu_milli - room.cpu_milli, _CPU_STEP_MILLI),
        (MEMORY, asked.memory_bytes - room.memory_bytes, _MEMORY_STEP_BYTES),
    ):
        if excess <= 0:
            continue
        before = int(container.effective_requests.get(resource, 0))
        after = (before - excess) // step * step
        if after <= 0 or after * 2 < before:
            return
        requests[resource] = after
    if requests:
        resize = commands.SetResources(pod.subject, FrozenMap(requests), container=container.name)
        yield change_of(RiskKind.SMALLER_REQUEST, resize, *_unsticking(view, owner))


def _unsticking(view: View, owner: Workload | None) -> list[Command]:
    """A StatefulSet's rollout waits for a pending pod, so that one never gets the new template."""
    if owner is None or not owner.ref.is_a(STATEFUL_SET):
        return []
    return [commands.Delete(pod.ref) for pod in view.cluster.pods_of(owner.ref) if not pod.node]


def _largest_own_container(pod: Pod, owner: Workload | None) -> Container | None:
    """An injected sidecar is not in the user's manifest, and so cannot be resized there."""
    injected: list[str] = []
    if owner:
        injected = owner.annotations.get(keys.INJECTED, "").split(",")
    own = [container for container in pod.shape.spec.containers if container.name not in injected]
    return max(own, key=lambda container: container.effective_requests.get(CPU, 0), default=None)


def _roomiest(pod: Pod, homes: Iterable[NodeState]) -> _Room | None:
    """What is free on the node that could take the greatest share of the pod."""
    asked = pod.shape.request

    def share(room: _Room) -> float:
        of_cpu = room.cpu_milli / (asked.cpu_milli or 1)
        of_memory = room.memory_bytes / (asked.memory_bytes or 1)
        return min(of_cpu, of_memory)

    rooms = []
    for state in homes:
        if not node_refusal(pod.shape.rules, state.node):
            most = state.node.allocatable
            rooms.append(_Room(most.cpu_milli - state.cpu, most.memory_bytes - state.memory))
    return max(rooms, key=share, default=None)


def for_pending(view: View, pods: list[Pod]) -> list[Change]:
    """The pods are one workload's, and nothing will take them as things stand."""
    pod = pods[-1]  # the newest has the workload's present template
    if pod.daemon:
        changes = _for_daemon_set_pod(view, pod)
    elif view.autoscaler.profile.scans:
        changes = _for_scale_out(view, pods)
    else:
        changes = smaller_request(view, pod, view.cluster.layout.states.values())
    return list(changes)


def for_too_large(view: View, pod: Pod) -> Advice | None:
    """None unless its size is all that keeps it from some pool's new node."""
    if pod.daemon or not view.autoscaler.profile.scans:
        return None
    room = _roomiest(pod, [prospect.blank for prospect in view.review.prospects([pod])])
    if room is None or min(room) <= 0:
        return None
    asked = pod.shape.request
    most = {}
    if asked.cpu_milli > room.cpu_milli:
        most[CPU] = room.cpu_milli
    if asked.memory_bytes > room.memory_bytes:
        most[MEMORY] = room.memory_bytes // _MEMORY_STEP_BYTES * _MEMORY_STEP_BYTES
    return Advice(AdviceKind.SHRINK, pod.subject, FrozenMap(most)) if most else None


def _for_daemon_set_pod(view: View, pod: Pod) -> Iterator[Change]:
    """No new node can help it, so it must push other pods off its own."""
    owner = view.cluster.owner_of(pod)
    if not isinstance(owner, DaemonSet):
        return
    name = "system-node-critical"
    creation = []
    # Outside kube-system, GKE admits the system classes only under a quota that names them.
    nodes = view.cluster.nodes.values()
    on_gke = view.state.by_pod or any(keys.GKE_POOL in node.labels for node in nodes)
    if on_gke and owner.ref.namespace != keys.KUBE_SYSTEM:
        name = _OWN_CLASS.ref.name
        if not view.cluster.get(_OWN_CLASS.ref, PriorityClass):
            creation.append(commands.Apply(_OWN_CLASS))
    patch = spec_patch(owner.ref, {"template": {"spec": {"priorityClassName": name}}})
    yield change_of(RiskKind.PREEMPTS, *creation, patch)


def _for_scale_out(view: View, pods: list[Pod]) -> Iterator[Change]:
    pod = pods[-1]
    settings = view.autoscaler.settings
    if not settings.scale_up_for_pods:
        setting = commands.SetSetting("scale-up-unscheduled-pod-enabled", "true")
        yield change_of(RiskKind.MORE_NODES, setting)
    if pod.shape.priority < settings.expendable_below:
        setting = commands.SetSetting("expendable-pods-priority-cutoff", str(pod.shape.priority))
        yield change_of(RiskKind.LOW_PRIORITY_ADDS_NODES, setting)

    prospects = view.review.prospects(pods)
    fitting = [prospect for prospect in prospects if prospect.fits]
    if not fitting:
        yield from smaller_request(view, pod, [prospect.blank for prospect in prospects])
        return
    alternatives = [
        tuple(_raising(view, prospect.pool.name, limit) for limit in prospect.raised)
        for prospect in fitting
        if prospect.raised
    ]
    for raises in dict.fromkeys(alternatives):
        yield change_of(RiskKind.MORE_NODES, *raises)


def _raising(view: View, pool: str, limit: Limit) -> Command:
    """The command that sets a limit to its new amount. A range keeps its lower end."""
    settings = view.autoscaler.settings
    match limit.kind:
        case LimitKind.POOL_MAXIMUM:
            return commands.SetPool(pool, max=limit.amount)
        case LimitKind.NODES:
            return commands.SetSetting("max-nodes-total", str(limit.amount))
        case LimitKind.CORES:
            return commands.SetSetting("cores-total", f"{settings.cores.least}:{limit.amount}")
        case LimitKind.MEMORY:
            least = settings.memory_gib.least
            return commands.SetSetting("memory-total", f"{least}:{limit.amount}")
    raise AssertionError(f"no command raises {limit.kind}")
