"""Starts and ends faults. Those that strike a scale-out or a removal are looked up where that happens."""

from sandbox.autoscalers.provisioning import ZONES
from sandbox.commands import FAULTS, Fault, Refused
from sandbox.engine.nodes import delete_after, put_node, with_readiness
from sandbox.engine.pods import evict
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.kinds import Node, Ref
from sandbox.model.text import hint
from sandbox.model.times import moment

SPOT_NOTICE_S = 30
_DOWN = ("node-down", "zone-down")


def fault_ref(fault: Fault) -> Ref:
    return Ref("Fault", "", str(fault))


def check_fault(fault: Fault) -> None:
    """Raises ValueError if it does not say enough."""
    if fault.kind not in FAULTS:
        raise ValueError(f"unknown fault {fault.kind!r}; {hint(fault.kind, FAULTS)}")
    if fault.kind == "zone-down" and not fault.zone:
        raise ValueError("zone-down needs a zone")
    if fault.kind in ("node-down", "spot-reclaim") and not any(fault.target):
        raise ValueError(f"{fault.kind} needs a node or a pool")
    if fault.kind in ("sold-out", "over-quota", "never-registers") and fault.node:
        raise ValueError(f"{fault.kind} strikes a pool, not a node")
    if fault.kind == "spot-reclaim" and fault.until_s is not None:
        raise ValueError("a reclaimed node does not come back, so spot-reclaim takes no until")


def _struck(state: State, fault: Fault) -> list[Node]:
    return [
        node for node in state.cluster.nodes.values() if fault.strikes(node) and not node.coming
    ]


def start_fault(state: State, fault: Fault) -> None:
    cluster = state.cluster
    zones = {spec.zone for pool in cluster.pools.values() for spec in pool.specs}
    zones |= {node.zone for node in cluster.nodes.values()}
    if state.by_pod:
        zones |= set(ZONES)
    for noun, name, known in (
        ("pool", fault.pool, cluster.pools),
        ("node", fault.node, cluster.nodes),
        ("zone", fault.zone, zones),
    ):
        if name and name not in known:
            raise Refused(f"there is no {noun} {name}; {hint(name, sorted(filter(None, known)))}")
    if fault.until_s is not None and fault.until_s <= state.now:
        raise Refused(f"the fault would be over already, at {moment(fault.until_s)}")
    nodes = _struck(state, fault) if fault.kind in (*_DOWN, "spot-reclaim") else []
    until = f", until {moment(fault.until_s)}" if fault.until_s else ""
    about = [fault_ref(fault), *(node.ref for node in nodes)]
    event = state.emit(
        EventType.FAULT, f"{fault}: {FAULTS[fault.kind]}{until}", about, fault=fault.kind
    )
    if fault.kind == "spot-reclaim":
        for node in nodes:
            evict(
                state,
                [pod for pod in cluster.pods_on(node.name) if not pod.daemon_or_mirror],
                "its node is reclaimed",
                event,
            )
            delete_after(state, node, SPOT_NOTICE_S)
        return
    state.faults = (*(other for other in state.faults if str(other) != str(fault)), fault)
    if fault.until_s is not None:
        state.wake(fault.until_s, fault_ref(fault))
    for node in nodes:
        put_node(state, with_readiness(node, False))
    cluster.touch()


def end_fault(state: State, fault: Fault) -> None:
    """For a node that is down this works whatever brought it down, the input included."""
    active = any(str(other) == str(fault) for other in state.faults)
    down = [node for node in _struck(state, fault) if not node.ready] if fault.kind in _DOWN else []
    if not (active or down):
        raise Refused(f"there is no fault {fault}")
    state.faults = tuple(other for other in state.faults if str(other) != str(fault))
    back = [node for node in down if not (active and state.fault_on(node, *_DOWN))]
    state.emit(
        EventType.FAULT,
        f"{fault} is over",
        [node.ref for node in back],
        [fault_ref(fault)],
        fault=fault.kind,
        over=True,
    )
    for node in back:
        put_node(state, with_readiness(node, True))
    state.cluster.touch()
