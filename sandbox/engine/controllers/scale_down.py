"""Which pods go first when there are too many. Budgets are not asked."""

import re
from collections import Counter

from sandbox.cluster.pods import Pod
from sandbox.engine.state import State
from sandbox.kinds import JOB, Controller, Workload
from sandbox.model import keys
from sandbox.model.value import Value

_COST = re.compile(r"-?[0-9]{1,10}")


class _Worth(Value, order=True):
    """The lowest goes first."""

    is_placed: bool
    has_started: bool
    is_ready: bool
    deletion_cost: int
    solitude: int
    time_ready: int
    age: int


def least_missed(state: State, workload: Workload, pods: list[Pod]) -> list[Pod]:
    """They are ranked once, so one step may take every pod from the node that has most."""
    cluster = state.cluster
    crowds = _crowds(state, workload)
    heeds_cost = not workload.ref.is_a(JOB)

    def worth(pod: Pod) -> _Worth:
        is_ready = cluster.healthy(pod, state.now)
        return _Worth(
            is_placed=bool(pod.node),
            has_started=(pod.ready_s or 0) <= state.now,
            is_ready=is_ready,
            deletion_cost=_deletion_cost(pod) if heeds_cost else 0,
            solitude=-crowds[pod.node],
            time_ready=-(pod.ready_s or 0) if is_ready else 0,
            age=-pod.serial,
        )

    return sorted(pods, key=worth)


def _crowds(state: State, workload: Workload) -> Counter[str]:
    """By node, the pods of all of one owner's ReplicaSets. One that stands alone counts none."""
    controller = workload.ref.row.controller
    stands_alone = controller is Controller.REPLICA_SET and not workload.owner
    if stands_alone or controller is Controller.JOB:
        return Counter()
    return Counter(pod.node for pod in state.cluster.pods_of(workload.ref) if pod.gone_s is None)


def _deletion_cost(pod: Pod) -> int:
    text = pod.shape.annotations.get(keys.DELETION_COST)
    return int(text) if text and _COST.fullmatch(text) else 0
