"""A change that might free a node or place a pod, and what it risks.

It is only a guess: a change is offered to the user as a fix only with the result of trying it.
"""

import json
from enum import StrEnum, auto
from typing import Any, NamedTuple

from sandbox import commands
from sandbox.autoscalers.reasons import Blocker
from sandbox.commands import Command
from sandbox.kinds import (
    Deployment,
    InferredOwner,
    Node,
    Ref,
    StatefulSet,
    Strategy,
    Workload,
)
from sandbox.model.frozen import EMPTY
from sandbox.model.pod import Amounts


class RiskKind(StrEnum):
    NONE = auto()
    # Of changing pools, nodes or the autoscaler
    LESS_HEADROOM = auto()
    PROTECTED_ON_PURPOSE = auto()
    BROKEN_NODE_UNSEEN = auto()
    EVICTIONS = auto()
    FULLER_NODES_DRAINED = auto()
    MORE_NODES = auto()
    LOW_PRIORITY_ADDS_NODES = auto()
    # Of changing workloads or budgets
    CONTROLLER_MUST_COPE = auto()
    POD_LOST = auto()
    EVICTED_IN_MID_WORK = auto()
    LOCAL_DATA_LOST = auto()
    ONE_POD_DOWN = auto()
    SEVERAL_PODS_DOWN = auto()
    ALL_PODS_DOWN = auto()
    FAILING_PODS = auto()
    MORE_REPLICAS = auto()
    MORE_REPLICAS_UNLESS_HPA = auto()
    BUDGET_GONE = auto()
    UNGUARDED = auto()
    SMALLER_REQUEST = auto()
    PREEMPTS = auto()


class Risk(NamedTuple):
    """What a user should weigh before making a change."""

    kind: RiskKind
    names: tuple[str, ...] = ()  # the pods of FAILING_PODS, or the workloads of UNGUARDED
    remade_by: Ref | None = None  # the controller whose next pods will lack a mark


class AdviceKind(StrEnum):
    RECREATE = auto()  # a bare pod, with smaller requests
    CAP = auto()  # what a VerticalPodAutoscaler may ask for
    ASK_OPERATOR = auto()
    ASK_PROVIDER = auto()
    SHRINK = auto()  # a pod that no pool can hold, where no one command would do it


class Advice(NamedTuple):
    """What to do by hand, where no command would last."""

    kind: AdviceKind
    ref: Ref
    requests: Amounts = EMPTY


class Change(NamedTuple):
    commands: tuple[Command, ...]
    risk: Risk


class BlockedNode(NamedTuple):
    node: Node
    blocker: Blocker


def change_of(risk: RiskKind, *steps: Command) -> Change:
    return Change(steps, Risk(risk))


def spec_patch(ref: Ref, spec: dict[str, Any]) -> Command:
    return commands.Patch(ref, json.dumps({"spec": spec}, separators=(",", ":")))


def rolls(owner: Workload | None) -> bool:
    """Whether a change of its template reaches its running pods."""
    if isinstance(owner, InferredOwner):
        owner = owner.declared()
    if not isinstance(owner, Deployment | StatefulSet):
        return False
    if isinstance(owner, Deployment) and owner.paused:
        return False
    return owner.rollout.strategy is not Strategy.ON_DELETE
