"""Sorts nodes into unneeded and blocked, then picks those that go now."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.autoscalers.drain import Trial
from sandbox.autoscalers.node_rules import NodeChecks
from sandbox.autoscalers.reasons import GKE_IDS, Blocker, Reason
from sandbox.autoscalers.state import Autoscaler, Recheck, Timer
from sandbox.autoscalers.totals import totals
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.kinds import Life, Node
from sandbox.model.quantity import GI

_BLOCKERS = {reason: Blocker(reason) for reason in Reason}


class Survey(NamedTuple):
    unneeded: dict[str, Timer]
    blocked: dict[str, Blocker]
    rechecks: dict[str, Recheck]
    drained: int  # how many were drained on trial


def in_trial_order(names: list[str], autoscaler: Autoscaler, layout: Layout) -> list[str]:
    """Idle nodes first, then those that were unneeded a scan ago."""
    ranks = {name: rank for rank, name in enumerate(autoscaler.unneeded)}

    def key(name: str) -> tuple[bool, int]:
        idle = all(
            pod.daemon_or_mirror or pod.gone_s is not None
            for pod in layout.states[name].pods.values()
        )
        return not idle, ranks.get(name, len(ranks))

    return sorted(names, key=key)


def survey(cluster: Cluster, autoscaler: Autoscaler, layout: Layout, now_s: int) -> Survey:
    """Works on `layout`, and leaves the successful trial drains in it."""
    checks, settings = NodeChecks(cluster, autoscaler), autoscaler.settings
    blocked: dict[str, Blocker] = {}
    rechecks = {}
    eligible = []
    for name, state in layout.states.items():
        if state.node.life is not Life.UP:
            continue
        if (recheck := autoscaler.rechecks.get(name)) and now_s < recheck.due_s:
            rechecks[name] = recheck
        if reasons := checks.reasons(state):
            blocked[name] = _BLOCKERS[reasons[0]]
        else:
            eligible.append(name)
    busy = {
        name
        for name in eligible
        if not cluster.nodes[name].ready and checks.busy(layout.states[name])
    }
    eligible = in_trial_order(eligible, autoscaler, layout)
    trial = Trial(
        cluster,
        autoscaler,
        layout,
        [name for name in eligible if name not in autoscaler.rechecks],
        now_s,
    )

    most = len(eligible)
    if autoscaler.profile.limits_candidates:
        rounds = settings.unneeded_s // settings.scan_interval_s + 1
        most = min(
            len(autoscaler.unneeded) + 2 * settings.parallelism, rounds * settings.parallelism
        )
    unneeded: dict[str, Timer] = {}
    drained = 0
    for name in eligible:
        if name in rechecks:
            last = autoscaler.blocked.get(name)
            blocked[name] = last if last and last.pod else _BLOCKERS[Reason.RECHECK]
            continue
        if len(unneeded) >= most:
            continue
        pods = trial.movable(name)
        blocker = trial.first_blocker(pods)
        if not blocker and pods:
            drained += 1
            if (outcome := trial.lift(name, pods)).stuck:
                trial.undo(name, pods, outcome)
                blocker = Blocker(Reason.NO_PLACE, outcome.stuck.key)
        if blocker:
            blocked[name], rechecks[name] = blocker, Recheck(now_s + max(1, settings.recheck_s), -1)
        else:
            old = autoscaler.unneeded.get(name)
            since_s = old.since_s if old and (name in busy or not old.busy) else now_s
            unneeded[name] = Timer(since_s, not pods, trial.keep(name, pods), name in busy)
    return Survey(unneeded, blocked, rechecks, drained)


class Clock(NamedTuple):
    """A node's own timer."""

    name: str  # unneeded or unavailable
    since_s: int
    length_s: int
    due_s: int  # the first scan that finds the time up


def clock_of(node: Node, cluster: Cluster, autoscaler: Autoscaler) -> Clock | None:
    timer, profile = autoscaler.unneeded.get(node.name), autoscaler.profile
    settings = autoscaler.settings_of(cluster.pools.get(node.pool))
    since_s = timer.since_s if timer else None
    if not node.ready and profile.unready_by_its_own_clock:
        since_s = autoscaler.unready_since.get(node.name)
    if since_s is None:
        return None
    name, length_s = (
        ("unneeded", settings.unneeded_s) if node.ready else ("unavailable", settings.unready_s)
    )
    at_once = not length_s and profile.zero_time_is_at_once
    return Clock(name, since_s, length_s, autoscaler.scan_at(since_s + length_s + (not at_once)))


class Wait(NamedTuple):
    what: str
    until_s: int | None = None  # None for a limit, which no time lifts
    gke_id: str = ""
    own: bool = False  # the node's own timer, as against a cooldown


_POOL_MINIMUM = Wait("its pool's minimum", gke_id=GKE_IDS[Reason.MIN_SIZE])
_LEAST_TOTALS = Wait(
    "the cluster's least cores or memory",
    gke_id="no.scale.down.node.minimal.resource.limits.exceeded",
)
_ITS_TURN = Wait(
    "its turn: idle nodes go first, and others one by one", gke_id="no.scale.down.in.progress"
)


def timed_waits(node: Node, cluster: Cluster, autoscaler: Autoscaler) -> Iterator[Wait]:
    """Everything that must have run out before an unneeded node goes, over or not."""
    if clock := clock_of(node, cluster, autoscaler):
        yield Wait(f"its {clock.name} time", clock.due_s, own=True)
    for kind, end_s in autoscaler.cooldown_ends(node.pool).items():
        yield Wait(
            f"the cooldown after {kind}", autoscaler.scan_at(end_s), "no.scale.down.in.backoff"
        )
    hold_s = autoscaler.settings_of(cluster.pools.get(node.pool)).new_node_hold_s
    if hold_s and node.created_s is not None:
        yield Wait("its pool's cooldown for new nodes", autoscaler.scan_at(node.created_s + hold_s))


def removals(
    cluster: Cluster, autoscaler: Autoscaler, now_s: int
) -> tuple[list[Node], dict[str, Wait]]:
    """The nodes that go in this scan, and what each other unneeded node waits for."""
    if not autoscaler.unneeded:
        return [], {}
    settings, checks = autoscaler.settings, NodeChecks(cluster, autoscaler)
    leaving = [node for node in cluster.changing_nodes() if node.leaving]
    slots = settings.parallelism - len(leaving)
    drains = settings.drain_parallelism - sum(node.life is Life.DRAINING for node in leaving)
    least_milli, least_bytes = settings.cores.least * 1000, settings.memory_gib.least * GI
    staying = (
        (node for node in cluster.nodes.values() if not node.leaving)
        if least_milli or least_bytes
        else ()
    )
    _, cpu_milli, memory_bytes = totals(staying, autoscaler.profile.totals_count)
    going: list[Node] = []
    waits: dict[str, Wait] = {}
    idle_went = False
    for name, timer in sorted(
        autoscaler.unneeded.items(), key=lambda item: (not item[1].idle, item[1].strains_budget)
    ):
        node = cluster.nodes[name]
        running = [
            wait
            for wait in timed_waits(node, cluster, autoscaler)
            if wait.until_s and wait.until_s > now_s
        ]
        if running:
            waits[name] = (
                running[0] if running[0].own else max(running, key=lambda wait: wait.until_s or 0)
            )
        elif not node.pool or checks.sizes[node.pool] <= checks.minimum(node.pool):
            waits[name] = _POOL_MINIMUM
        elif (least_milli and cpu_milli - node.capacity.cpu_milli < least_milli) or (
            least_bytes and memory_bytes - node.capacity.memory_bytes < least_bytes
        ):
            waits[name] = _LEAST_TOTALS
        elif slots < 1:
            waits[name] = _ITS_TURN._replace(
                what=f"its turn: at most {settings.parallelism} go at once"
            )
        elif not timer.idle and (drains < 1 or (idle_went and autoscaler.profile.one_kind_a_round)):
            waits[name] = _ITS_TURN
        else:
            going.append(node)
            slots -= 1
            if timer.idle:
                idle_went = True
            else:
                drains -= 1
            checks.sizes[node.pool] -= 1
            cpu_milli, memory_bytes = (
                cpu_milli - node.capacity.cpu_milli,
                memory_bytes - node.capacity.memory_bytes,
            )
    return going, waits
