"""An order for nodes, with why it is made and what else was considered."""

from enum import Enum, auto

from sandbox.autoscalers.reasons import Limit, Refusal
from sandbox.autoscalers.scale_out.expanders import Judgement
from sandbox.cluster.pods import Pod
from sandbox.kinds import Pool
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.value import Value


class Candidate(Value):
    """A specification, by as much as a user needs to tell it from the others.

    Autopilot's pools have no names worth showing, so they go by machine, whatever their zone.
    """

    pool: str = ""
    spec: str = ""  # only where the pool has several
    machine: str = ""
    spot: bool = False

    @staticmethod
    def of(pool: Pool, spec: Spec) -> "Candidate":
        if pool.provisioned:
            return Candidate(machine=spec.machine, spot=keys.SPOT in pool.labels)
        if len(pool.specs) == 1:
            return Candidate(pool.name)
        return Candidate(pool.name, spec.name)


class Everywhere(Enum):
    """In place of a candidate, for a pod that is refused before any is tried."""

    EVERY_POOL = auto()
    PROVISIONING = auto()


Refusals = tuple[tuple[Candidate | Everywhere, Refusal], ...]  # the most telling first


class Contender(Value):
    """A candidate that could take some of the pods."""

    candidate: Candidate
    nodes: int
    pods: int
    judgement: Judgement
    chosen: bool
    share: int | None = None  # its part of the winner's nodes, if similar pools share them

    @property
    def added(self) -> int:
        if self.share is not None:
            return self.share
        return self.nodes if self.chosen else 0


class Excluded(Value):
    candidate: Candidate
    refusal: Refusal


Considered = tuple[Contender | Excluded, ...]  # the winner first, then from best to worst


class RateAbove(Value, order=True):
    """A pool's metric rule fires."""

    resource: str
    asked: int
    allocatable: int
    above_percent: int


class Periodic(Value):
    """A pool's periodic rules are due."""

    nodes: int


class BelowMinimum(Value):
    minimum: int


class Shared(Value):
    """Similar pools share the nodes that the winner's estimate asked for."""

    winner: Candidate
    nodes: int  # of them all


class Cut(Value):
    wanted: int
    limit: Limit


Motive = Contender | Shared | RateAbove | Periodic | BelowMinimum


class NewNode(Value):
    spec: Spec
    pods: tuple[Pod, ...] = ()  # those planned on it


class Order(Value):
    pool: Pool
    nodes: tuple[NewNode, ...]
    motive: Motive
    cut: Cut | None = None
    reaches: Limit | None = None  # it takes the last node that this allows
