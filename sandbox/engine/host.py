"""The engine's side of the autoscaler protocol. It acts as it is told, and decides nothing."""

from collections.abc import Iterable

from sandbox.autoscalers.protocol import BackoffCause, ProviderRefusal
from sandbox.commands import FaultKind
from sandbox.engine import nodes
from sandbox.engine.faults import identity
from sandbox.engine.state import State
from sandbox.events import Fact
from sandbox.kinds import Life, Node, Pool, Ref
from sandbox.kinds.pool import Spec
from sandbox.model.value import replace

_ORDER_FAULTS = {
    FaultKind.SOLD_OUT: BackoffCause.SOLD_OUT,
    FaultKind.ZONE_DOWN: BackoffCause.ZONE_DOWN,
    FaultKind.OVER_QUOTA: BackoffCause.OVER_QUOTA,
}


class EngineHost:
    """It serves for one phase of one scan."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.cluster = state.cluster
        self.now = state.now

    @property
    def events_logged(self) -> int:
        return self._state.log.next_id

    def record(
        self, fact: Fact, about: Iterable[Ref] = (), because: Iterable[Ref | int | None] = ()
    ) -> int:
        return self._state.record(fact, about, because)

    def unschedulable_event(self, pod: str) -> int | None:
        return self._state.waiting.get(pod)

    def order_refusal(self, pool: Pool, spec: Spec) -> ProviderRefusal | None:
        fault = self._state.fault_on(pool.new_node("", spec), *_ORDER_FAULTS)
        if not fault:
            return None
        return ProviderRefusal(_ORDER_FAULTS[fault.kind], self._state.fault_events[identity(fault)])

    def removal_refusal(self, node: Node) -> int | None:
        fault = self._state.fault_on(node, FaultKind.DELETE_FAILS)
        if not fault:
            return None
        return self._state.fault_events[identity(fault)]

    def create_pool(self, pool: Pool) -> None:
        self.cluster.put_pool(pool)

    def order_node(self, pool: Pool, spec: Spec) -> Node:
        return nodes.order_node(self._state, pool, spec)

    def give_up_on(self, node: Node) -> None:
        nodes.put_node(self._state, replace(node, life=Life.LOST))

    def remove_at_once(self, node: Node) -> None:
        nodes.remove_node(self._state, node)

    def start_removal(self, node: Node, cause: int) -> None:
        nodes.start_removal(self._state, node, cause)
