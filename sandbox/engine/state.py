"""Everything about a run at one moment, as data. No generator or callback lives across a step, so a copy is exact."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from sandbox.autoscalers.scratch import Scratch
from sandbox.autoscalers.state import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.index import Index
from sandbox.cluster.pods import Pod
from sandbox.commands import Fault
from sandbox.engine.hpa_math import HpaState
from sandbox.engine.meter import Meter
from sandbox.engine.setup import Setup
from sandbox.events import EventType, Fact, Log, Said
from sandbox.kinds import Node, Ref, Workload
from sandbox.kinds.load import Load
from sandbox.model.frozen import FrozenMap
from sandbox.model.moments import Moment, Stage
from sandbox.model.selectors import Taint


class Progress(NamedTuple):
    """What a controller remembers about its workload."""

    revision: int = 0
    spares: tuple[
        Pod, ...
    ] = ()  # lost pods to be copied: an inferred owner's, or a Deployment's outdated ones
    retired: tuple[str, ...] = ()  # the StatefulSet pods, or DaemonSet nodes, whose work is done
    next_run_s: int | None = None  # a CronJob's


class Emptying(NamedTuple):
    """A node whose pods are being evicted."""

    give_up_s: int | None  # None for a drain by hand, which waits for ever and leaves the node
    cause: int


class Scan(NamedTuple):
    """A scan under way."""

    before: tuple[Any, ...]  # what it found, to tell at the end whether it changed anything
    scratch: Scratch | None = None


class State:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.rules, self.timing = setup, setup.rules, setup.timing
        self.now, self.stage = 0, Stage.BEFORE_SCAN
        self.cluster = Cluster()
        self.autoscaler = Autoscaler(
            setup.profile, setup.settings, setup.calendar, setup.most_nodes
        )
        self.log = Log()
        self.meter = Meter(setup.prices)
        self.played = 0  # entries of the timeline
        self.agenda: Index[int, Ref, None] = Index()  # what to look at again, by second
        self.dirty: dict[Ref, None] = {}  # workloads whose controller has work to do
        self.progress: dict[Ref, Progress] = {}
        self.denied: dict[Ref, Workload] = {}  # as last asked for
        self.waiting: dict[str, int] = {}  # pending pod → the event that says so
        self.emptying: dict[str, Emptying] = {}
        self.tainted: dict[tuple[str, Taint], int] = {}  # since when each NoExecute taint has stood
        self.faults: tuple[Fault, ...] = ()
        self.loads: dict[str, Load] = {}
        self.hpas: dict[Ref, HpaState] = {}
        self.scan: Scan | None = None
        self.scan_wake_s: int | None = (
            0  # the next scan that may find something, if the cluster stays as it is
        )
        # The cluster's version when each part last looked. While it stands, that part has nothing new to do.
        self.seen = dict.fromkeys(("controllers", "scheduler", "hpa", "scan"), -1)

    def copy(self) -> Self:
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | Index | Cluster | Autoscaler | Log | Meter):
                setattr(other, name, value.copy())
        if self.scan and (scratch := self.scan.scratch):
            other.scan = self.scan._replace(scratch=scratch._replace(layout=scratch.layout.copy()))
        return other

    @property
    def moment(self) -> Moment:
        return Moment(self.now, self.stage)

    @property
    def by_pod(self) -> bool:
        """Whether the bill is by pod, and the nodes are the provider's."""
        return self.autoscaler.profile.provisions

    def emit(
        self,
        kind: EventType,
        message: str,
        about: Iterable[Ref] = (),
        because: Iterable[Ref | int | None] = (),
        details: Iterable[str] = (),
        **data: Any,
    ) -> int:
        # TEMPORARY
        return self.record(Said(kind, message, tuple(details), FrozenMap(data)), about, because)

    def record(
        self, fact: Fact, about: Iterable[Ref] = (), because: Iterable[Ref | int | None] = ()
    ) -> int:
        """Logs an event now, and returns its id."""
        return self.log.add(self.now, fact, about, because)

    def gke_id(self, message_id: str) -> dict[str, Any]:
        """The field that lets an Autopilot user match an event to GKE's own logs."""
        return {"messageId": message_id} if self.by_pod and message_id else {}

    def wake(self, at_s: int, ref: Ref) -> None:
        self.agenda.put(max(at_s, self.now + 1), ref, None)

    def fault_on(self, node: Node, *kinds: str) -> Fault | None:
        return next(
            (fault for fault in self.faults if fault.kind in kinds and fault.strikes(node)), None
        )
