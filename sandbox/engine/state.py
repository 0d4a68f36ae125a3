"""Everything about a run at one moment, as data.

Invariants:
- No generator or callback lives across a step, so a copy is exact, even in the middle of a scan.
- Each attribute is either frozen or a container of frozen values that `copy` copies.
- Whatever must happen at a later second is on the `agenda` or among the `alarms`, or the engine
  would skip that second.
"""

import copy
from collections.abc import Iterable
from typing import Self

from sandbox.admission.rules import RULE_SETS, RuleSet
from sandbox.autoscalers.autoscaler import new_autoscaler
from sandbox.autoscalers.protocol import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.index import Index
from sandbox.cluster.records import Birth
from sandbox.cluster.revisions import Revision
from sandbox.commands import Fault
from sandbox.engine.creation_facts import PodRefusal
from sandbox.engine.hpa_math import HpaState
from sandbox.engine.hpas.roster import Roster
from sandbox.engine.meter import Meter
from sandbox.engine.progress import Progress
from sandbox.engine.setup import Setup
from sandbox.engine.upgrade_facts import Upgrading
from sandbox.events import Cause, Fact, Log
from sandbox.kinds import Load, Node, Ref, Workload
from sandbox.model.frozen import FrozenMap
from sandbox.model.moments import Moment, Stage
from sandbox.model.selectors import Taint
from sandbox.model.value import Value

LoadsByTarget = FrozenMap[tuple[Ref, str], tuple[Load, ...]]  # and by resource


class Emptying(Value):
    """A node whose pods are being evicted."""

    give_up_s: int | None  # None for a drain by hand, which waits for ever and leaves the node
    cause: int
    stuck_s: int | None = None  # when a drain by hand is called stuck, unless a pod goes first
    said_stuck: bool = False


class State:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.rules = setup.rules
        self.timing = setup.timing
        self.cluster = Cluster()
        self.autoscaler: Autoscaler = new_autoscaler(
            setup.profile, setup.settings, calendar=setup.calendar, most_nodes=setup.most_nodes
        )
        self.log = Log()
        self.meter = Meter(setup.prices)

        # The clock
        self.now = 0
        self.stage = Stage.BEFORE_SCAN
        self.played = 0  # entries of the timeline
        self.agenda: Index[int, Ref | None, None] = Index()  # what to look at again, by second
        # The cluster's version when each part last looked. While that stands, it has nothing to do.
        self.seen = dict.fromkeys(("controllers", "room", "scheduler", "hpa", "refused"), -1)

        # Workloads and pods
        self.dirty: dict[Ref, None] = {}  # workloads whose controller has work to do
        self.progress: dict[Ref, Progress] = {}
        # When each controller asked to look again. Unlike the agenda's entries, these can be taken
        # back, so a deadline that was met does not keep the run from settling.
        self.alarms: dict[Ref, int] = {}
        self.denied: dict[Ref, Workload] = {}  # as last asked for
        self.orphans: dict[Ref, Revision] = {}  # pods and ReplicaSets whose owner let them go
        self.refused: dict[Ref, PodRefusal] = {}  # why a controller lacks pods, or a Pod is denied
        self.waiting: dict[str, int] = {}  # for each pending pod, the event that says so
        self.pairs_scheduled = 0  # of a pod and a node; it decides only how they are scored
        self.loads: dict[str, Load] = {}  # changed only by put_load and drop_load
        self._loads_by_target: LoadsByTarget | None = None  # made from them when it is needed
        self.hpas: dict[Ref, HpaState] = {}
        self.hpa_roster = Roster()

        # Nodes
        self.emptying: dict[str, Emptying] = {}
        self.tainted: dict[tuple[str, Taint], int] = {}  # since when each NoExecute taint has stood
        self.upgrade: Upgrading | None = None  # the latest, which may be over
        self.faults: tuple[Fault, ...] = ()
        self.fault_events: dict[Fault, int] = {}  # by its identity, the event that last started it

    def copy(self) -> Self:
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, FrozenMap):
                continue
            if isinstance(value, dict | Index | Cluster | Log | Meter | Roster):
                setattr(other, name, value.copy())
        other.autoscaler = self.autoscaler.copy()
        return other

    @property
    def moment(self) -> Moment:
        return Moment(self.now, self.stage)

    @property
    def mid_scan(self) -> bool:
        return self.stage not in (Stage.BEFORE_SCAN, Stage.DONE)

    @property
    def has_begun(self) -> bool:
        """What is made before the scheduler's first round counts as there from the start."""
        return self.now > 0 or self.seen["scheduler"] >= 0

    @property
    def rule_set(self) -> RuleSet:
        return RULE_SETS[self.rules]

    @property
    def by_pod(self) -> bool:
        """Whether the bill is by pod, and the nodes are the provider's."""
        return self.autoscaler.profile.provisions

    @property
    def birth(self) -> Birth:
        """Of whatever is made now."""
        return Birth(self.log.next_id, self.now)

    @property
    def loads_by_target(self) -> LoadsByTarget:
        if self._loads_by_target is None:
            found: dict[tuple[Ref, str], tuple[Load, ...]] = {}
            for load in self.loads.values():
                key = load.target, load.resource
                found[key] = (*found.get(key, ()), load)
            self._loads_by_target = FrozenMap(found)
        return self._loads_by_target

    def put_load(self, load: Load) -> None:
        self.loads[load.name] = load
        self._loads_by_target = None

    def drop_load(self, name: str) -> None:
        del self.loads[name]
        self._loads_by_target = None

    def record(self, fact: Fact, about: Iterable[Ref] = (), because: Iterable[Cause] = ()) -> int:
        """Logs an event now, and returns its id."""
        return self.log.add(self.now, fact, about, because)

    def wake(self, at_s: int, ref: Ref | None = None) -> None:
        """Makes the engine stop at a later second, and look at this object if one is given."""
        self.agenda.put(max(at_s, self.now + 1), ref, None)

    def fault_on(self, node: Node, *kinds: str) -> Fault | None:
        for fault in self.faults:
            if fault.kind in kinds and fault.strikes(node):
                return fault
        return None
