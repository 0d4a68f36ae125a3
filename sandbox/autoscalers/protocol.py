"""The boundary between the engine and an autoscaler: all that each may ask of the other.

An autoscaler reads the cluster freely, but changes it only through its host. It keeps no reference
to the host or the cluster between calls, so a copy of it can serve a copy of the engine.
"""

from collections.abc import Collection, Iterable
from typing import Protocol, Self

from sandbox.autoscalers.reasons import BackoffCause, Blocker, Ending
from sandbox.autoscalers.rules import Profile
from sandbox.cluster.cluster import Cluster
from sandbox.events import Fact
from sandbox.kinds import Node, Pool, Ref
from sandbox.kinds.pool import Spec
from sandbox.model.frozen import FrozenMap
from sandbox.model.moments import Stage
from sandbox.model.value import Value

__all__ = ["Autoscaler", "BackoffCause", "Host", "PhaseReport", "ProviderRefusal"]


class PhaseReport(Value):
    """What one phase of a scan examined."""

    phase: Stage
    findings: object  # a frozen value of the autoscaler's own, which `explain` words
    ending: Ending | None = None  # why the later phases are left out, if they are

    @property
    def ends_scan(self) -> bool:
        return self.phase is Stage.DONE or self.ending is not None


class ProviderRefusal(Value):
    cause: BackoffCause
    event: int  # the one that started the fault


class Host(Protocol):
    """What an autoscaler may ask of the engine during a scan."""

    @property
    def cluster(self) -> Cluster: ...

    @property
    def now(self) -> int: ...

    @property
    def events_logged(self) -> int: ...

    def record(
        self, fact: Fact, about: Iterable[Ref] = (), because: Iterable[Ref | int | None] = ()
    ) -> int:
        """Logs an event, and returns its id."""

    def unschedulable_event(self, pod: str) -> int | None:
        """The event in which the scheduler found no node for a pod."""

    def order_refusal(self, pool: Pool, spec: Spec) -> ProviderRefusal | None:
        """Whether the provider would refuse an order for such a node."""

    def removal_refusal(self, node: Node) -> int | None:
        """If the provider would refuse to remove a node, the event that started that fault."""

    def create_pool(self, pool: Pool) -> None: ...

    def order_node(self, pool: Pool, spec: Spec) -> Node: ...

    def give_up_on(self, node: Node) -> None:
        """Marks a booting node as one that will never register."""

    def remove_at_once(self, node: Node) -> None: ...

    def start_removal(self, node: Node, cause: int) -> None:
        """Drains a node, and then deletes it."""


class Autoscaler(Protocol):
    """What the engine may ask of an autoscaler."""

    @property
    def profile(self) -> Profile: ...

    @property
    def overrides(self) -> FrozenMap[str, str]:
        """The settings that the user has given, as written."""

    @property
    def unneeded(self) -> Collection[str]:
        """The nodes that it means to remove, which the scheduler would rather not use."""

    @property
    def drain_limit_s(self) -> int:
        """How long a drain of its own may wait for a budget."""

    @property
    def epoch(self) -> int:
        """Rises whenever its verdicts may have changed, even though the cluster has not."""

    def configure(self, profile: str, overrides: FrozenMap[str, str]) -> None: ...

    def text_of(self, name: str) -> str:
        """A setting's present value, as a user would write it."""

    def copy(self) -> Self: ...

    def scan_at(self, earliest_s: int) -> int:
        """The first moment for a scan that is no earlier than this."""

    def needs_scan(self, cluster: Cluster, now_s: int) -> bool:
        """Whether a scan now could differ from the last one."""

    def next_wake_s(self, cluster: Cluster, now_s: int) -> int | None:
        """The first later scan that could differ, if the cluster stays as it is."""

    def pass_quiet_scans(self, until_s: int) -> None:
        """Leaves it exactly as if it had run the needless scans up to this moment."""

    def run_phase(self, host: Host, phase: Stage) -> PhaseReport:
        """Phases are run in order, until a report ends the scan."""

    def forget(self, node: str) -> None:
        """The node is leaving or gone."""

    def blockers(self, cluster: Cluster, now_s: int, node: str) -> list[Blocker]:
        """All that keeps a node from being unneeded."""
