"""The DaemonSet and mirror pods that a node will carry once it is there."""

from typing import NamedTuple

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import InferredOwner, Life, Node, Ref
from sandbox.scheduler.filters import node_refusal


class DaemonPod(NamedTuple):
    owner: Ref | None
    shape: Shape


def daemon_pods_for(cluster: Cluster, node: Node) -> list[DaemonPod]:
    if node.cordoned:
        node = node._replace(cordoned=False)
    found = [
        DaemonPod(ref, shape)
        for ref, shape in cluster.daemon_shapes.items()
        if not node_refusal(shape.rules, node)
    ]
    for pod in _on_a_sibling(cluster, node):
        if pod.shape.mirror or _has_inferred_daemon_set(cluster, pod):
            found.append(DaemonPod(pod.owner, pod.shape))
    return found


def _on_a_sibling(cluster: Cluster, node: Node) -> list[Pod]:
    """Pods that no controller here would make can only be copied from a node of the same pool."""
    for name in cluster.members[node.pool]:
        sibling = cluster.nodes[name]
        if sibling.life is Life.UP and sibling.ready:
            return cluster.layout.states[name].daemon_pods()
    return []


def _has_inferred_daemon_set(cluster: Cluster, pod: Pod) -> bool:
    return pod.daemon and isinstance(cluster.owner_of(pod), InferredOwner)
