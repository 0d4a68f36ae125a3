"""Sorts the nodes into unneeded and blocked. Like the real program, it stops at a first blocker."""

from dataclasses import dataclass, field

from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in.drain import Trial
from sandbox.autoscalers.scale_in.node_rules import NodeChecks
from sandbox.autoscalers.state import Recheck, Unneeded
from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Pod
from sandbox.kinds import Life

_AWAITS_RECHECK = Blocker(Reason.RECHECK)


@dataclass
class Survey:
    unneeded: dict[str, Unneeded] = field(default_factory=dict)
    blocked: dict[str, Blocker] = field(default_factory=dict)
    rechecks: dict[str, Recheck] = field(default_factory=dict)
    drained: int = 0  # how many nodes were drained on trial


def every_node(situation: Situation) -> int:
    return len(situation.cluster.nodes)


def as_many_as_can_soon_go(situation: Situation) -> int:
    """Upstream saves time by finding no more unneeded nodes than it could remove before long."""
    settings = situation.settings
    scans_until_due = settings.unneeded_s // settings.scan_interval_s + 1
    a_few_more = len(situation.autoscaler.unneeded) + 2 * settings.parallelism
    return min(a_few_more, scans_until_due * settings.parallelism)


def in_trial_order(situation: Situation, layout: Layout, names: list[str]) -> list[str]:
    """Idle nodes first, then those that were unneeded a scan ago."""
    ranks = {name: rank for rank, name in enumerate(situation.autoscaler.unneeded)}

    def turn(name: str) -> tuple[bool, int]:
        return not _is_idle(layout.states[name]), ranks.get(name, len(ranks))

    return sorted(names, key=turn)


def _is_idle(state: NodeState) -> bool:
    return all(pod.daemon_or_mirror or pod.gone_s is not None for pod in state.pods.values())


def survey(situation: Situation, layout: Layout) -> Survey:
    """Works on `layout`, and leaves the successful trial drains in it."""
    autoscaler = situation.autoscaler
    checks = NodeChecks(situation)
    found = Survey()
    eligible = _apply_node_rules(checks, layout, found)
    # Measured now, before any trial has moved pods onto them.
    busy = {
        name
        for name in eligible
        if not layout.states[name].node.ready and checks.busy(layout.states[name])
    }
    eligible = in_trial_order(situation, layout, eligible)
    candidates = [name for name in eligible if name not in autoscaler.rechecks]
    trial = Trial(situation, layout, candidates)

    most_unneeded = situation.profile.scale_in.most_unneeded(situation)
    for name in eligible:
        if name in found.rechecks:
            found.blocked[name] = _standing_blocker(situation, name)
            continue
        if len(found.unneeded) >= most_unneeded:
            continue
        pods = trial.movable(name)
        blocker = trial.first_blocker(pods)
        if pods and not blocker:
            found.drained += 1
            blocker = _find_homes(trial, name, pods)
        if blocker:
            found.blocked[name] = blocker
            found.rechecks[name] = Recheck(situation.now_s + autoscaler.recheck_length_s)
        else:
            strains_budget = trial.keep(name, pods)
            found.unneeded[name] = Unneeded(
                since_s=_unneeded_since_s(situation, name, busy=name in busy),
                idle=not pods,
                strains_budget=strains_budget,
                busy=name in busy,
            )
    return found


def _apply_node_rules(checks: NodeChecks, layout: Layout, found: Survey) -> list[str]:
    """Notes the nodes that they block and the rechecks that still run, and returns the rest."""
    rechecks = checks.situation.autoscaler.rechecks
    now_s = checks.situation.now_s
    eligible = []
    for name, state in layout.states.items():
        if state.node.life is not Life.UP:
            continue
        recheck = rechecks.get(name)
        if recheck and now_s < recheck.due_s:
            found.rechecks[name] = recheck
        if blocker := checks.first_blocker(state):
            found.blocked[name] = blocker
        else:
            eligible.append(name)
    return eligible


def _standing_blocker(situation: Situation, node: str) -> Blocker:
    """Until its recheck, a node is blocked by the pod that blocked it last."""
    last = situation.autoscaler.blocked.get(node)
    if last and last.pod:
        return last
    return _AWAITS_RECHECK


def _find_homes(trial: Trial, node: str, pods: list[Pod]) -> Blocker | None:
    outcome = trial.lift(node, pods)
    if not outcome.stuck:
        return None
    trial.undo(node, pods, outcome)
    return Blocker(Reason.NO_PLACE, outcome.stuck.key)


def _unneeded_since_s(situation: Situation, node: str, busy: bool) -> int:
    """Time spent busy and unavailable does not count once the node is no longer both."""
    before = situation.autoscaler.unneeded.get(node)
    if before and (busy or not before.busy):
        return before.since_s
    return situation.now_s
