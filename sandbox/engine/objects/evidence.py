"""Where a dump's own evidence and the model differ, the evidence stands."""

from collections.abc import Hashable

from sandbox.engine.state import State
from sandbox.model import keys
from sandbox.model.value import replace
from sandbox.scheduler.filters import kind_of
from sandbox.scheduler.misfits import unschedulable


def hold_unscheduled(state: State) -> None:
    """A pod for which the real scheduler found no node, though one fits here, goes on waiting."""
    cluster = state.cluster
    fits: dict[Hashable, bool] = {}
    for key in list(cluster.pending):
        pod = cluster.pods[key]
        shape = pod.shape
        if keys.UNSCHEDULED not in shape.annotations:
            continue
        kind = kind_of(pod)
        if kind not in fits:
            fits[kind] = unschedulable(cluster.layout, pod) is None
        if fits[kind]:
            annotations = shape.annotations.changed({keys.WAITS_FOR: "unknown"})
            held = shape.template._replace(annotations=annotations)
            cluster.put_pod(replace(pod, shape=shape.with_templates(held, shape.asked)))
