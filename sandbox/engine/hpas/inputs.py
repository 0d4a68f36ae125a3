"""All that one sync of an HPA reads from the cluster, as a frozen value.

The loads are kept as functions of time. So while the inputs stand, any sync can be worked out from
them alone: an earlier one that was skipped, or a later one to see whether it is worth running.
"""

from collections.abc import Callable
from functools import lru_cache

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Shape
from sandbox.kinds import Hpa, Load, Metric
from sandbox.model.quantity import CPU, MEMORY
from sandbox.model.value import Value


class Alike(Value):
    """Pods that read alike, since a workload may have thousands."""

    shape: Shape
    running: bool
    healthy: bool
    pods: int


class Inputs(Value):
    hpa: Hpa
    loads: tuple[tuple[Load, ...], ...]  # for each of its metrics
    current: int | None = None  # None without a target that can be scaled
    shape: Shape | None = None  # of the pods that the target makes now
    groups: tuple[Alike, ...] = ()  # of the pods that are not terminating
    healthy: int = 0
    next_ready_s: int | None = None  # when a pod becomes Ready, and so the groups change
    has_rival: bool = False  # another HPA with the same target

    @property
    def every_load(self) -> list[Load]:
        return list(dict.fromkeys(load for loads in self.loads for load in loads))


def is_per_pod(metric: Metric) -> bool:
    return metric.name in (CPU, MEMORY)


def read_inputs(
    cluster: Cluster, hpa: Hpa, loads_for: Callable[[Metric], tuple[Load, ...]], now_s: int
) -> Inputs:
    loads = tuple(map(loads_for, hpa.metrics))
    workload = cluster.workloads.get(hpa.target)
    if not workload or not hpa.target.row.scalable:
        return Inputs(hpa, loads)

    counts: dict[tuple[Shape, bool, bool], int] = {}
    starting = []
    nodes = cluster.nodes
    for pod in cluster.pods_of(hpa.target):
        if pod.gone_s is not None:
            continue
        running = pod.running(now_s)
        likeness = (pod.shape, running, running and nodes[pod.node].ready)
        counts[likeness] = counts.get(likeness, 0) + 1
        if not running and pod.ready_s is not None:
            starting.append(pod.ready_s)

    groups = tuple([Alike(*likeness, pods) for likeness, pods in counts.items()])
    return Inputs(
        hpa,
        loads,
        current=workload.pod_count,
        shape=cluster.shapes.get(hpa.target),
        groups=groups,
        healthy=sum([group.pods for group in groups if group.healthy]),
        next_ready_s=min(starting, default=None),
    )


def _request_of(shape: Shape, metric: Metric) -> int:
    """What a percentage is of, or 0 if there is nothing.

    That is the pod's own request if it has one, or else the sum over the containers that keep
    running, each of which must have one. A metric that names a container takes that one alone.
    """
    spec = shape.spec
    if (spec.pod_requests or spec.pod_limits) and not metric.container:
        return shape.request.amounts().get(metric.name, 0)
    sidecars = [container for container in spec.init_containers if container.sidecar]
    requests = [
        int(container.effective_requests.get(metric.name, 0))
        for container in (*spec.containers, *sidecars)
        if metric.container in ("", container.name)
    ]
    if not all(requests):
        return 0
    return sum(requests)


def limit_of(shape: Shape, resource: str, container: str = "") -> int | None:
    """Where a pod's usage stops. With a container's name, the load is that container's alone."""
    if container:
        named = (each for each in shape.spec.all_containers if each.name == container)
        limit = next((each.limits.get(resource) for each in named), None)
    else:
        limit = shape.spec.limit(resource)
    return int(limit) if limit else None


@lru_cache(maxsize=4096)
def bounds_of(shape: Shape, metric: Metric) -> tuple[int, int | None]:
    """The request and the limit that a metric goes by. A shape never changes, so they are kept."""
    return _request_of(shape, metric), limit_of(shape, metric.name, metric.container)
