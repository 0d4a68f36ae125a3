"""What an unneeded node waits for: first its timers, then the limits on one round of removals.

A timed wait also needs a row in `timers.TIMERS`, or the scan at its end would be skipped.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sandbox.autoscalers.reasons import Cooldown, Wait, WaitKind
from sandbox.autoscalers.rules import Clock, Round, Situation
from sandbox.autoscalers.scale_in.node_rules import is_at_minimum
from sandbox.autoscalers.state import EVERY_POOL
from sandbox.autoscalers.totals import Totals, totals
from sandbox.kinds import Life, Node
from sandbox.model.frozen import EMPTY
from sandbox.model.quantity import GI
from sandbox.model.value import replace

_COOLDOWNS = tuple(Cooldown)  # iterating over an enum is slow, and this is done for each node

# A node's own clock


def clock_from_unneeded(situation: Situation, node: Node) -> Clock | None:
    """The time is up in the first scan after it has passed."""
    unneeded = situation.autoscaler.unneeded.get(node.name)
    if not unneeded:
        return None
    return _clock(situation, node, unneeded.since_s)


def clock_with_zero_at_once(situation: Situation, node: Node) -> Clock | None:
    """A time of zero is up in the very scan that starts it."""
    clock = clock_from_unneeded(situation, node)
    if clock and not _own_time_s(situation, node):
        return replace(clock, due_s=situation.autoscaler.scan_at(clock.since_s))
    return clock


def clock_from_unavailable(situation: Situation, node: Node) -> Clock | None:
    """An unavailable node's time runs from the scan that first saw it so, unneeded or not."""
    if node.ready:
        return clock_from_unneeded(situation, node)
    since_s = situation.autoscaler.unready_since.get(node.name)
    if since_s is None:
        return None
    return _clock(situation, node, since_s)


def clock_of(situation: Situation, node: Node) -> Clock | None:
    return situation.profile.scale_in.clock(situation, node)


def _clock(situation: Situation, node: Node, since_s: int) -> Clock:
    length_s = _own_time_s(situation, node)
    due_s = situation.autoscaler.scan_at(since_s + length_s + 1)
    return Clock(unavailable=not node.ready, since_s=since_s, due_s=due_s, length_s=length_s)


def _own_time_s(situation: Situation, node: Node) -> int:
    settings = situation.pool_settings[node.pool]
    if node.ready:
        return settings.unneeded_s
    return settings.unready_s


# Timed waits


def own_time(situation: Situation, node: Node) -> Iterator[Wait]:
    clock = clock_of(situation, node)
    if clock and clock.unavailable:
        yield Wait(WaitKind.UNAVAILABLE_TIME, clock.due_s)
    elif clock:
        yield Wait(WaitKind.UNNEEDED_TIME, clock.due_s)


def cooldowns(situation: Situation, node: Node) -> Iterator[Wait]:
    for kind, _, ends_s in cooldowns_in(situation, cooldown_scope(situation, node.pool)):
        yield Wait(WaitKind.COOLDOWN, situation.autoscaler.scan_at(ends_s), kind)


def new_node_cooldown(situation: Situation, node: Node) -> Iterator[Wait]:
    length_s = situation.pool_settings[node.pool].new_node_cooldown_s
    if length_s and node.created_s is not None:
        until_s = situation.autoscaler.scan_at(node.created_s + length_s)
        yield Wait(WaitKind.NEW_NODE_COOLDOWN, until_s)


def cooldown_scope(situation: Situation, pool: str) -> str:
    """Whose cooldowns a pool's nodes wait for."""
    if situation.settings.local_cooldowns:
        return pool
    return EVERY_POOL


def cooldowns_in(situation: Situation, scope: str) -> Iterator[tuple[Cooldown, int, int]]:
    """Each cooldown that has ever begun, with its latest beginning and end."""
    autoscaler = situation.autoscaler
    if not autoscaler.cooldowns:
        return
    for kind in _COOLDOWNS:
        since_s = autoscaler.cooldowns.get((kind, scope))
        if since_s is not None:
            yield kind, since_s, since_s + autoscaler.cooldown_length_s(kind)


def timed_waits(situation: Situation, node: Node) -> list[Wait]:
    """Everything that must have run out before an unneeded node goes, over or not."""
    rules = situation.profile.scale_in.timed_waits
    return [wait for rule in rules for wait in rule(situation, node)]


def running_waits(situation: Situation, node: Node) -> list[Wait]:
    return [wait for wait in timed_waits(situation, node) if end_of(wait) > situation.now_s]


def end_of(wait: Wait) -> int:
    return wait.until_s or 0


# Limits on a round


def pool_minimum(situation: Situation, node: Node, so_far: Round) -> Wait | None:
    if is_at_minimum(situation, node.pool, so_far.pool_sizes):
        return Wait(WaitKind.POOL_MINIMUM)
    return None


def least_totals(situation: Situation, node: Node, so_far: Round) -> Wait | None:
    least_milli = situation.settings.cores.least * 1000
    least_bytes = situation.settings.memory_gib.least * GI
    if least_milli and so_far.cpu_milli - node.capacity.cpu_milli < least_milli:
        return Wait(WaitKind.LEAST_TOTALS)
    if least_bytes and so_far.memory_bytes - node.capacity.memory_bytes < least_bytes:
        return Wait(WaitKind.LEAST_TOTALS)
    return None


def removal_parallelism(situation: Situation, node: Node, so_far: Round) -> Wait | None:
    most = situation.settings.parallelism
    if so_far.leaving >= most:
        return Wait(WaitKind.PARALLELISM, most_at_once=most)
    return None


def drain_parallelism(situation: Situation, node: Node, so_far: Round) -> Wait | None:
    if _needs_drain(situation, node) and so_far.draining >= situation.settings.drain_parallelism:
        return Wait(WaitKind.TURN)
    return None


def one_kind_a_round(situation: Situation, node: Node, so_far: Round) -> Wait | None:
    """A round removes idle nodes, or else drains one."""
    if _needs_drain(situation, node) and so_far.idle_node_went:
        return Wait(WaitKind.TURN)
    return None


def _needs_drain(situation: Situation, node: Node) -> bool:
    return not situation.autoscaler.unneeded[node.name].idle


# The round itself


class Removals(NamedTuple):
    going: list[Node]
    waits: dict[str, Wait]  # for each other unneeded node


def plan_removals(situation: Situation, known: Mapping[str, Wait] = EMPTY) -> Removals:
    """Idle nodes go first, and those that would strain a budget go last.

    `known` has the deciding timers that need not be worked out again.
    """
    unneeded = situation.autoscaler.unneeded
    removals = Removals([], {})
    if not unneeded:
        return removals

    def turn(name: str) -> tuple[bool, bool]:
        return not unneeded[name].idle, unneeded[name].strains_budget

    so_far = _open_round(situation)
    for name in sorted(unneeded, key=turn):
        if name in known:
            removals.waits[name] = known[name]
            continue
        node = situation.cluster.nodes[name]
        if wait := _deciding_timer(situation, node) or _first_limit(situation, node, so_far):
            removals.waits[name] = wait
        else:
            removals.going.append(node)
            _count_removal(so_far, node, idle=unneeded[name].idle)
    return removals


def _deciding_timer(situation: Situation, node: Node) -> Wait | None:
    """The node's own time while that runs, and then whatever ends last."""
    own, *others = situation.profile.scale_in.timed_waits
    for wait in own(situation, node):
        if end_of(wait) > situation.now_s:
            return wait
    last = None
    last_s = situation.now_s
    for rule in others:
        for wait in rule(situation, node):
            if end_of(wait) > last_s:
                last, last_s = wait, end_of(wait)
    return last


def _first_limit(situation: Situation, node: Node, so_far: Round) -> Wait | None:
    for limit in situation.profile.scale_in.removal_limits:
        if wait := limit(situation, node, so_far):
            return wait
    return None


def _open_round(situation: Situation) -> Round:
    cluster = situation.cluster
    leaving = [node for node in cluster.changing_nodes() if node.leaving]
    left = Totals(0, 0, 0)
    # Adding up every node is worth it only where there is a least total to keep.
    if situation.settings.cores.least or situation.settings.memory_gib.least:
        staying = (node for node in cluster.nodes.values() if not node.leaving)
        left = totals(staying, situation.profile.totals_count)
    return Round(
        leaving=len(leaving),
        draining=sum(node.life is Life.DRAINING for node in leaving),
        pool_sizes=situation.pool_sizes.copy(),
        cpu_milli=left.cpu_milli,
        memory_bytes=left.memory_bytes,
    )


def _count_removal(so_far: Round, node: Node, idle: bool) -> None:
    so_far.leaving += 1
    if idle:
        so_far.idle_node_went = True
    else:
        so_far.draining += 1
    so_far.pool_sizes[node.pool] -= 1
    so_far.cpu_milli -= node.capacity.cpu_milli
    so_far.memory_bytes -= node.capacity.memory_bytes
