"""What pods really use. A load is shared evenly among its workload's running pods."""

from typing import NamedTuple

from sandbox.cluster.pods import Shape
from sandbox.engine.state import State
from sandbox.kinds import Ref
from sandbox.kinds.load import Load


class Usage(NamedTuple):
    wanted: int
    used: int  # it stops at the admitted limit

    @property
    def throttled(self) -> bool:
        return self.used < self.wanted


def loads_on(state: State, ref: Ref, resource: str) -> list[Load]:
    return [
        load for load in state.loads.values() if load.target == ref and load.resource == resource
    ]


def share_of(state: State, ref: Ref, resource: str) -> int | None:
    """What each running pod is asked to do, or None without a load."""
    loads = loads_on(state, ref, resource)
    if not loads:
        return None
    running = sum(state.cluster.healthy(pod, state.now) for pod in state.cluster.pods_of(ref))
    return sum(load.at(state.now) for load in loads) // max(1, running)


def usage_of(shape: Shape, resource: str, share: int) -> Usage:
    limit = shape.spec.limit(resource)
    return Usage(share, min(share, int(limit)) if limit else share)
