"""The limits on scale-out, and the rules that keep a specification from adding any node."""

from collections.abc import Iterable

from sandbox.autoscalers.health import too_many_unavailable
from sandbox.autoscalers.reasons import Limit, LimitKind, Refusal, RefusalKind
from sandbox.autoscalers.rules import Headroom, LimitRule, Situation
from sandbox.kinds import Pool
from sandbox.kinds.pool import Spec
from sandbox.model.quantity import GI
from sandbox.model.value import replace

# Raising the others would not help: they only slow a scale-out down, or are not the user's.
_WORTH_RAISING = (LimitKind.POOL_MAXIMUM, LimitKind.NODES, LimitKind.CORES, LimitKind.MEMORY)

# Limits


def pool_maximum(situation: Situation, pool: Pool, spec: Spec) -> Headroom:
    size = len(situation.cluster.members[pool.name])
    return Headroom(Limit(LimitKind.POOL_MAXIMUM, pool.max), used=size)


def total_nodes(situation: Situation, pool: Pool, spec: Spec) -> Headroom | None:
    most = situation.settings.most_nodes
    if not most:
        return None
    return Headroom(Limit(LimitKind.NODES, most), used=situation.totals.nodes)


def nodes_in_one_scale_out(situation: Situation, pool: Pool, spec: Spec) -> Headroom:
    return Headroom(Limit(LimitKind.ONE_SCALE_OUT, situation.settings.most_per_scale_up), used=0)


def sandbox_nodes(situation: Situation, pool: Pool, spec: Spec) -> Headroom:
    limit = Limit(LimitKind.SANDBOX, situation.autoscaler.most_nodes)
    return Headroom(limit, used=len(situation.cluster.nodes))


def total_cores(situation: Situation, pool: Pool, spec: Spec) -> Headroom | None:
    most = situation.settings.cores.most
    if most is None or not spec.capacity.cpu_milli:
        return None
    return Headroom(
        Limit(LimitKind.CORES, most),
        used=situation.totals.cpu_milli,
        each=spec.capacity.cpu_milli,
        scale=1000,
    )


def total_memory(situation: Situation, pool: Pool, spec: Spec) -> Headroom | None:
    most = situation.settings.memory_gib.most
    if most is None or not spec.capacity.memory_bytes:
        return None
    return Headroom(
        Limit(LimitKind.MEMORY, most),
        used=situation.totals.memory_bytes,
        each=spec.capacity.memory_bytes,
        scale=GI,
    )


def _apply(
    rules: Iterable[LimitRule], situation: Situation, pool: Pool, spec: Spec
) -> list[Headroom]:
    answers = (rule(situation, pool, spec) for rule in rules)
    return [answer for answer in answers if answer]


def _every_limit(situation: Situation, pool: Pool, spec: Spec) -> list[Headroom]:
    rules = situation.profile.scale_out
    return _apply(rules.count_limits + rules.size_limits, situation, pool, spec)


def _nodes(headroom: Headroom) -> int:
    return headroom.nodes


def headroom(situation: Situation, pool: Pool, spec: Spec) -> Headroom:
    """Under the nearest limit. Of two that are as near, the profile's first is named."""
    return min(_every_limit(situation, pool, spec), key=_nodes)


def headroom_by_count(situation: Situation, pool: Pool, spec: Spec, lent: int = 0) -> Headroom:
    """Similar pools may have `lent` it the room that they have below their own maximums."""
    rooms = []
    for room in _apply(situation.profile.scale_out.count_limits, situation, pool, spec):
        is_own = room.limit.kind is LimitKind.POOL_MAXIMUM
        rooms.append(replace(room, used=room.used - lent) if is_own else room)
    return min(rooms, key=_nodes)


def headroom_by_size(situation: Situation, pool: Pool, spec: Spec) -> Headroom | None:
    rules = situation.profile.scale_out.size_limits
    return min(_apply(rules, situation, pool, spec), key=_nodes, default=None)


def raised_limits(situation: Situation, pool: Pool, spec: Spec, nodes: int) -> tuple[Limit, ...]:
    """Each of the user's limits that so many more nodes would pass, raised just enough."""
    return tuple(
        room.raised_for(nodes)
        for room in _every_limit(situation, pool, spec)
        if room.nodes < nodes and room.limit.kind in _WORTH_RAISING
    )


# Refusals


def autoscaling_off(situation: Situation, pool: Pool, spec: Spec) -> Refusal | None:
    if spec.autoscaling:
        return None
    return Refusal(RefusalKind.AUTOSCALING_OFF)


def backed_off(situation: Situation, pool: Pool, spec: Spec) -> Refusal | None:
    backoff = situation.autoscaler.backoff_of(pool, spec, situation.now_s)
    if not backoff:
        return None
    return Refusal(RefusalKind.BACKED_OFF, backoff=backoff.cause, until_s=backoff.until_s)


def pool_unhealthy(situation: Situation, pool: Pool, spec: Spec) -> Refusal | None:
    if not situation.autoscaler.unready_since:
        return None
    if too_many_unavailable(situation.settings, situation.cluster.nodes_of(pool.name)):
        return Refusal(RefusalKind.TOO_MANY_UNAVAILABLE)
    return None


def at_a_limit(situation: Situation, pool: Pool, spec: Spec) -> Refusal | None:
    room = headroom(situation, pool, spec)
    if room.nodes > 0:
        return None
    if room.limit.kind is not LimitKind.POOL_MAXIMUM:
        return Refusal(RefusalKind.CLUSTER_LIMIT, room.limit)
    if room.nodes < 0:
        return Refusal(RefusalKind.ABOVE_MAXIMUM, room.limit)
    return Refusal(RefusalKind.AT_MAXIMUM, room.limit)


def first_refusal(situation: Situation, pool: Pool, spec: Spec) -> Refusal | None:
    """What keeps a specification from adding a node, whatever the pods."""
    for rule in situation.profile.scale_out.refusals:
        if refusal := rule(situation, pool, spec):
            return refusal
    return None
