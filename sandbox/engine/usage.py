"""What pods really use. A load is shared evenly among its workload's healthy pods.

Usage is worked out when it is asked for and never stored, so a load that changes every second
costs nothing while nobody reads it.
"""

from sandbox.cluster.pods import Shape
from sandbox.engine.hpas.inputs import limit_of
from sandbox.engine.state import State
from sandbox.kinds import Load, Ref
from sandbox.model.value import Value


class Usage(Value):
    wanted: int
    used: int  # it stops at the admitted limit

    @property
    def throttled(self) -> bool:
        return self.used < self.wanted


def loads_on(state: State, workload: Ref, resource: str) -> tuple[Load, ...]:
    return state.loads_by_target.get((workload, resource), ())


def share_of(state: State, workload: Ref, resource: str) -> int | None:
    """What each healthy pod is asked to do, or None without a load."""
    loads = loads_on(state, workload, resource)
    if not loads:
        return None
    cluster = state.cluster
    total = sum(load.at(state.now) for load in loads)
    healthy = sum(cluster.healthy(pod, state.now) for pod in cluster.pods_of(workload))
    return total // max(1, healthy)


def usage_of(shape: Shape, resource: str, share: int, container: str = "") -> Usage:
    """With a container's name, the load is taken to be that container's alone."""
    limit = limit_of(shape, resource, container)
    return Usage(wanted=share, used=min(share, limit or share))
