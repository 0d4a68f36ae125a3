"""The DaemonSet and mirror pods that a node will carry once it is there."""

from typing import NamedTuple

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import InferredOwner, Life, Node, Ref
from sandbox.model.value import replace
from sandbox.scheduler.filters import node_refusal


class DaemonPod(NamedTuple):
    owner: Ref | None
    shape: Shape
    copied: bool = False  # no controller here would put it on a new node, and a real one would


def daemon_pods_for(cluster: Cluster, node: Node) -> list[DaemonPod]:
    if node.cordoned:
        node = replace(node, cordoned=False)
    found = [
        DaemonPod(ref, shape)
        for ref, shape in cluster.daemon_shapes.items()
        if not node_refusal(shape.rules, node)
    ]
    for pod in _on_a_sibling(cluster, node):
        owner = cluster.owner_of(pod)
        if pod.shape.mirror or (isinstance(owner, InferredOwner) and owner.is_per_node):
            found.append(DaemonPod(pod.owner, pod.shape, copied=True))
        elif pod.shape.poses_as_daemon and pod.owner not in cluster.daemon_shapes:
            found.append(DaemonPod(pod.owner, pod.shape))  # the autoscaler expects it, wrongly
    return found


def _on_a_sibling(cluster: Cluster, node: Node) -> list[Pod]:
    """Pods that no controller here would make can only be copied from a node of the same pool."""
    for name in cluster.members[node.pool]:
        sibling = cluster.nodes[name]
        if sibling.life is Life.UP and sibling.ready:
            return cluster.layout.states[name].daemon_pods()
    return []
