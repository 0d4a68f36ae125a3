"""Stands in for a controller that is not in the input: a lost pod comes back as it was."""

from sandbox.cluster.pods import Pod
from sandbox.engine.controllers.control import PodControl
from sandbox.kinds import STATEFUL_SET, InferredOwner
from sandbox.model.value import replace


def sync_inferred(control: PodControl, owner: InferredOwner) -> None:
    cluster = control.cluster
    keeps_names = owner.ref.is_a(STATEFUL_SET)

    still_stopping = []
    for loss in control.progress.lost:
        pod = loss.pod
        # A copy that needs the same name, or the same node, waits for its original to go.
        if (keeps_names or pod.pinned) and pod.key in cluster.pods:
            still_stopping.append(loss)
        elif _has_a_place(control, pod):
            control.create(
                key=pod.key if keeps_names else "",
                shape=pod.shape,
                pinned=pod.pinned,
                claims=pod.claims_from_templates,
            )
    control.progress = replace(control.progress, lost=tuple(still_stopping))

    if not owner.is_per_node:
        wanted = max(0, owner.replicas - len(still_stopping))
        control.keep(control.live + control.created, wanted)


def _has_a_place(control: PodControl, pod: Pod) -> bool:
    if not pod.pinned:
        return True
    node = control.cluster.nodes.get(pod.pinned)
    return node is not None and not pod.shape.rules.barring(node)
