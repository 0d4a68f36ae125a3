"""A run's state as the JSON of `run` and `why`."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sandbox.autoscalers.reasons import GKE_IDS
from sandbox.autoscalers.scale_in import clock_of
from sandbox.cluster.pods import Pod
from sandbox.events import Event
from sandbox.explain.view import View
from sandbox.kinds import Life, Node
from sandbox.kinds.write import resources_data
from sandbox.model.quantity import format_amount

Data = dict[str, Any]
_resources_text = lru_cache(maxsize=4096)(resources_data)


def node_condition(node: Node) -> str:
    if node.life is not Life.UP:
        return str(node.life)
    return "unavailable" if not node.ready else "cordoned" if node.cordoned else "ready"


def pod_phase(view: View, pod: Pod) -> str:
    if pod.gone_s is not None:
        return "Terminating"
    return "Pending" if not pod.node else "Running" if pod.running(view.state.now) else "Starting"


def node_data(view: View, node: Node) -> Data:
    scale_in: Data = {"unneeded": node.name in view.autoscaler.unneeded, "blockers": []}
    for blocker in view.review.blockers(node.name):
        entry = {
            "reason": str(blocker.reason),
            "pod": blocker.pod or None,
            "message": view.review.sentence(node.name, blocker),
        }
        if view.state.by_pod and blocker.reason in GKE_IDS:
            entry["messageId"] = GKE_IDS[blocker.reason]
        scale_in["blockers"].append(entry)
    if scale_in["unneeded"] and (clock := clock_of(node, view.cluster, view.autoscaler)):
        wait = view.waits[node.name]
        scale_in |= {"since": clock.since_s, "waitingFor": wait.what, "until": wait.until_s}
    if view.forecast:
        scale_in["goesAt"] = view.forecast.goes.get(node.name)
    state = view.cluster.layout.states.get(node.name)
    requested = {
        "cpu": format_amount("cpu", state.cpu if state else 0),
        "memory": format_amount("memory", state.memory if state else 0),
    }
    return {
        "name": node.name,
        "pool": node.pool or None,
        "machine": node.machine or None,
        "zone": node.zone or None,
        "state": node_condition(node),
        "allocatable": _resources_text(node.allocatable),
        "requested": requested,
        "scaleIn": scale_in,
    }


def pod_data(view: View, pod: Pod) -> Data:
    namespace, _, name = pod.key.partition("/")
    return {
        "namespace": namespace,
        "name": name,
        "node": pod.node or None,
        "message": None if pod.node else view.scheduler_says(pod),
        "phase": pod_phase(view, pod),
        "owner": pod.owner and str(pod.owner),
        "requests": _resources_text(pod.shape.request),
    }


def event_data(event: Event) -> Data:
    return {
        "at": event.at,
        "type": str(event.kind),
        **event.data,
        "message": event.message,
        "id": event.id,
        "causes": event.causes,
        "details": event.details,
    }


def cluster_data(view: View, events: Iterable[Event] | None = None) -> Data:
    state = view.state
    return {
        "scenario": state.setup.name,
        "rules": state.rules,
        "profile": view.autoscaler.profile.name,
        "time": state.now,
        "nodes": [node_data(view, node) for node in view.cluster.nodes.values()],
        "pods": [pod_data(view, pod) for pod in view.cluster.pods.values()],
    } | ({} if events is None else {"events": [event_data(event) for event in events]})
