"""Where an upgrade stands, and what it leaves in the log."""

from enum import Enum, auto

from sandbox.cluster.budgets import EvictionRefusal
from sandbox.commands import FaultKind, Upgrade
from sandbox.events import EventType, Fact
from sandbox.kinds import Node, Pool, Ref
from sandbox.model.value import Value


class Task(Enum):
    ORDER = auto()
    AWAIT_READY = auto()
    CORDON = auto()
    AWAIT_EMPTY = auto()
    AWAIT_GONE = auto()


class UpgradeStuck(Fact):
    """It goes on trying."""

    type = EventType.UPGRADE_STUCK

    node: str
    since_s: int
    pod: str = ""  # empty if it is the new node that does not come
    refusal: EvictionRefusal | None = None
    fault: FaultKind | None = None  # that keeps the new node from coming


class Swap(Value):
    """One node's replacement."""

    old: Node
    pool: Pool | None  # Autopilot deletes a pool with its last node
    surges: bool  # the new node comes before the old one goes
    tasks: tuple[Task, ...]  # those that are left
    since_s: int  # when it last got anywhere
    least_nodes: int  # its pool's minimum, or the fewer that the pool had
    new: str = ""
    staying: tuple[int, ...] = ()  # the serials of the pods that the drain still waits for
    stuck: UpgradeStuck | None = None  # from when that is logged, until the node gets anywhere


class Upgrading(Value):
    command: Upgrade
    cause: int
    started_s: int
    nodes: int
    waiting: tuple[str, ...]  # the nodes whose turn has not come
    swaps: tuple[Swap, ...] = ()
    replaced: int = 0
    short: tuple[Ref, ...] = ()  # workloads and budgets that have lacked pods, however briefly
    ended_s: int | None = None

    @property
    def stuck(self) -> UpgradeStuck | None:
        """The first of its nodes that has been called stuck, and has got nowhere since."""
        return next((swap.stuck for swap in self.swaps if swap.stuck), None)


class SwapBegun(Fact):
    type = EventType.UPGRADE

    node: str
    new: str  # empty if the node goes before its replacement comes


class SwapDraining(Fact):
    type = EventType.UPGRADE

    node: str
    new: str


class SwapDone(Fact):
    type = EventType.UPGRADE

    node: str
    new: str
    replaced: int
    nodes: int


class UpgradeFinished(Fact):
    type = EventType.UPGRADE_FINISHED

    replaced: int
    nodes: int  # the rest were removed before their turn
    took_s: int
