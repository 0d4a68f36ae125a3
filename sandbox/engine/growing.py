"""Acts on the autoscaler's plans for more nodes."""

from typing import Any, NamedTuple

from sandbox.autoscalers import policies
from sandbox.autoscalers.scale_out import Order, Planner, label, ranked
from sandbox.autoscalers.scratch import Scratch
from sandbox.autoscalers.state import AFTER_ADD
from sandbox.cluster.pods import Pod
from sandbox.engine.faults import fault_ref
from sandbox.engine.nodes import order_node, put_node, remove_node
from sandbox.engine.pods import subject
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.kinds import Life
from sandbox.kinds.pool import Pool, Spec
from sandbox.model.text import count, listing
from sandbox.model.times import length

_GKE_IDS = {
    "sold-out": "scale.up.error.out.of.resources",
    "zone-down": "scale.up.error.out.of.resources",
    "over-quota": "scale.up.error.quota.exceeded",
}
_MOST_DETAILS = 40


class _Refused(NamedTuple):
    """Why no pool takes a pod."""

    headline: str
    lines: tuple[str, ...] = ()
    gke_id: str = ""


def for_pods(state: State, scratch: Scratch) -> tuple[bool, list[str]]:
    """Whether a scale-out was attempted, and what was examined."""
    autoscaler = state.autoscaler
    if not scratch.waiting:
        autoscaler.refused = {}
        return False, ["no pod needs a new node"]
    if not autoscaler.settings.scale_up_for_pods:
        why = "scale-out for pods that cannot be scheduled is switched off"
        _tell_refused(state, {pod.key: _Refused(why) for pod in scratch.waiting})
        return False, [why]
    plan = Planner(state.cluster, autoscaler, scratch, state.now).plan()
    refused = {}
    for key, reasons in plan.refusals.items():
        pairs = ranked(reasons)
        lines = tuple(f"{name}: {refusal.text}" for name, refusal in pairs)
        refused[key] = (
            _Refused(lines[0], lines, pairs[0][1].gke_id) if pairs else _Refused("there is no pool")
        )
    _tell_refused(state, refused)
    if plan.order:
        carry_out(state, plan.order, plan.considered)
    return bool(plan.order), list(plan.considered)


def _tell_refused(state: State, refused: dict[str, _Refused]) -> None:
    told, state.autoscaler.refused = state.autoscaler.refused, {}
    for key, (headline, lines, message_id) in refused.items():
        pod = state.cluster.pods[key.removesuffix(" (moving)")]
        ref = subject(pod)
        if ref in state.autoscaler.refused:
            continue
        state.autoscaler.refused[ref] = headline
        if told.get(ref) != headline:
            message = f"no new node for {pod.name} ({headline}{', …' if len(lines) > 1 else ''})"
            because, ids = [state.waiting.get(key)], state.gke_id(message_id)
            state.emit(
                EventType.NO_SCALE_OUT,
                message,
                (),
                because,
                lines[:_MOST_DETAILS],
                pod=pod.key,
                **ids,
            )


def _pods_in_words(pods: list[Pod]) -> str:
    owners = list({subject(pod).short: None for pod in pods})
    return pods[0].name if len(pods) == 1 else f"{count(len(pods), 'pod')} of {listing(owners, 2)}"


def _provider_refuses(
    state: State, pool: Pool, spec: Spec, because: list[int | None], lines: tuple[str, ...]
) -> bool:
    """If a fault stands in the way, this backs the pool off and says so."""
    autoscaler = state.autoscaler
    fault = state.fault_on(pool.new_node("", spec), *_GKE_IDS)
    if not fault:
        return False
    whole_pool, cause = fault.kind == "over-quota", fault.kind.replace("-", " ")
    doubling = whole_pool or autoscaler.profile.sold_out_doubles
    backoff = autoscaler.back_off(
        pool.name, "" if whole_pool else spec.name, state.now, cause, doubling
    )
    what = (
        f"{label(pool, spec)} in {spec.zone}"
        if pool.provisioned and spec.zone
        else label(pool, spec)
    )
    message = f"{what} cannot grow: {cause}; it rests for {length(backoff.length_s)}"
    data = {"pool": pool.name, **state.gke_id(_GKE_IDS[fault.kind])}
    if autoscaler.profile.failure_restarts_cooldown:
        data |= _cool_down(state, pool.name)
        if autoscaler.settings.after_add_s:
            message += ", and the cooldown restarts"
    lines = tuple(line.replace(": chosen, ", ": tried first, ", 1) for line in lines)
    state.emit(
        EventType.SCALE_OUT_FAILED, message, [pool.ref], [*because, fault_ref(fault)], lines, **data
    )
    return True


def carry_out(state: State, order: Order, considered: tuple[str, ...] = ()) -> None:
    autoscaler, pool = state.autoscaler, order.pool
    because = [state.waiting.get(pod.key) for _, planned in order.nodes for pod in planned]
    specs = dict.fromkeys(spec for spec, _ in order.nodes)
    refused = [spec for spec in specs if _provider_refuses(state, pool, spec, because, considered)]
    accepted = [(spec, planned) for spec, planned in order.nodes if spec not in refused]
    pods = [pod for _, planned in accepted for pod in planned]
    if not accepted:
        return
    if pool.name not in state.cluster.pools:
        state.cluster.put_pool(pool)
        state.emit(
            EventType.POOL,
            f"the pool {pool.name} ({label(pool, pool.specs[0])}) is made",
            [pool.ref],
            because,
            pool=pool.name,
        )
    nodes = [(order_node(state, pool, spec), planned) for spec, planned in accepted]
    autoscaler.promised |= {pod.key: node.name for node, planned in nodes for pod in planned}
    plans = [
        f"{node.name} will take {listing([pod.name for pod in planned], 6)}"
        for node, planned in nodes[:_MOST_DETAILS]
        if planned
    ]
    why = f"for {_pods_in_words(pods)} ({order.why})" if pods else f"because {order.why}"
    state.emit(
        EventType.SCALE_OUT,
        f"{pool.name} +{len(nodes)} {why}",
        [pool.ref, *(node.ref for node, _ in nodes)],
        because,
        (*considered[:_MOST_DETAILS], *plans),
        pool=pool.name,
        count=len(nodes),
        nodes=tuple(node.name for node, _ in nodes),
        **_cool_down(state, pool.name),
    )


def _cool_down(state: State, pool: str) -> dict[str, Any]:
    state.autoscaler.start_cooldown(AFTER_ADD, pool, state.now)
    return {"cooldown": state.autoscaler.settings.after_add_s}


def by_rules(state: State) -> tuple[bool, list[str]]:
    cluster, autoscaler = state.cluster, state.autoscaler
    attempted, lines = False, []
    for pool in policies.pools_with_rules(cluster, autoscaler):
        if policies.busy(cluster, pool):
            lines.append(f"{pool.name}: its rules wait while it grows")
            continue
        periodic = autoscaler.owed.pop(pool.name, 0)
        if periodic:
            wanted, why = periodic, "a periodic rule is due"
        else:
            wanted, why = policies.by_metric(cluster, autoscaler, pool, state.now)
        order = (
            policies.order_nodes(cluster, autoscaler, pool, wanted, why, state.now)
            if wanted
            else None
        )
        lines.append(
            f"{pool.name}: {why or 'no rule fires'}{', but it cannot grow' if wanted and not order else ''}"
        )
        if order:
            if not periodic:
                autoscaler.rule_fired[pool.name] = state.now
            carry_out(state, order)
            attempted = True
        elif periodic:
            state.emit(EventType.NO_SCALE_OUT, lines[-1], pool=pool.name)
    return attempted, lines


def to_minimum(state: State) -> None:
    cluster = state.cluster
    for pool in list(cluster.pools.values()):
        short = pool.min - len(cluster.members[pool.name])
        why = f"it is below its minimum of {pool.min}"
        if short > 0 and (
            order := policies.order_nodes(cluster, state.autoscaler, pool, short, why, state.now)
        ):
            carry_out(state, order)


def give_up_on_late_nodes(state: State) -> bool:
    """Backs off a pool whose nodes are overdue, and takes them away a scan later. True if it took any."""
    cluster, autoscaler = state.cluster, state.autoscaler
    coming = [node for node in cluster.nodes.values() if node.coming]
    lost = [node for node in coming if node.life is Life.LOST]
    for node in lost:
        remove_node(state, node)
    limit_s = autoscaler.settings.provision_s
    for node in coming:
        if node.life is Life.BOOTING and state.now - (node.created_s or 0) > limit_s:
            put_node(state, node._replace(life=Life.LOST))
            doubling = autoscaler.profile.sold_out_doubles
            rest_s = autoscaler.back_off(
                node.pool, node.spec, state.now, "a node never registered", doubling
            ).length_s
            message = f"{node.name} did not register within {length(limit_s)}; {node.pool} rests for {length(rest_s)}"
            ids = state.gke_id("scale.up.error.waiting.for.instances.timeout")
            state.emit(
                EventType.SCALE_OUT_FAILED,
                message,
                [node.ref],
                [node.ref],
                pool=node.pool,
                node=node.name,
                **ids,
            )
    return bool(lost)
