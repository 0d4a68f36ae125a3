"""A pod's priority, as the API server works it out from the cluster's PriorityClasses."""

from sandbox.cluster.cluster import Cluster
from sandbox.kinds import PRIORITY_CLASS, PriorityClass
from sandbox.model.pod import SYSTEM_PRIORITIES, PodSpec
from sandbox.model.value import Value


class Priority(Value):
    value: int = 0
    preempts: bool = True


def priority_of(cluster: Cluster, spec: PodSpec) -> Priority | None:
    """None if it names a class that does not exist."""
    found = _priority_class(cluster, spec.priority_class)
    preempts = spec.preemption_policy != "Never" and (found is None or found.preempts)
    if spec.priority is not None:
        return Priority(spec.priority, preempts)
    if found:
        return Priority(found.value, preempts)
    if not spec.priority_class or spec.priority_class in SYSTEM_PRIORITIES:
        return Priority(SYSTEM_PRIORITIES.get(spec.priority_class, 0), preempts)
    return None


def _priority_class(cluster: Cluster, name: str) -> PriorityClass | None:
    """With no name, the default class."""
    for item in cluster.every(PRIORITY_CLASS, PriorityClass):
        if item.ref.name == name or (item.is_default and not name):
            return item
    return None
