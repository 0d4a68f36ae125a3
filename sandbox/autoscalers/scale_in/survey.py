"""Sorts the nodes into unneeded and blocked. Like the real program, it stops at a first blocker."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in.dossiers import Cargo, Dossiers, movable
from sandbox.autoscalers.scale_in.drain import Trial
from sandbox.autoscalers.scale_in.quick_trial import QuickTrial, TooHard
from sandbox.autoscalers.state import Recheck, Unneeded
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod

# Fewer pods are quicker to move on trial, and on fewer nodes numpy would not repay its import.
COUNTED_FROM_PODS = 20
COUNTED_FROM_NODES = 60
_AWAITS_RECHECK = Blocker(Reason.RECHECK)


@dataclass
class Survey:
    unneeded: dict[str, Unneeded] = field(default_factory=dict)
    blocked: dict[str, Blocker] = field(default_factory=dict)
    rechecks: dict[str, Recheck] = field(default_factory=dict)
    drained: int = 0  # how many nodes were drained on trial

    def copy(self) -> "Survey":
        return Survey(self.unneeded.copy(), self.blocked.copy(), self.rechecks.copy(), self.drained)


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
    idle = {name for name in names if not movable(layout.states[name])}
    return _in_trial_order(situation, names, idle)


def _in_trial_order(situation: Situation, names: list[str], idle: set[str]) -> list[str]:
    unneeded = situation.autoscaler.unneeded
    given = set(names)
    ordered = [name for name in unneeded if name in given]
    ordered += [name for name in names if name not in unneeded]
    if idle:
        ordered.sort(key=lambda name: name not in idle)
    return ordered


def survey(situation: Situation, layout: Layout) -> Survey:
    """It leaves `layout` as it is."""
    dossiers = Dossiers(situation)
    by_rules, eligible = _apply_node_rules(situation, dossiers, layout)
    if not eligible:
        return by_rules
    cargoes = {name: dossiers.cargo_of(layout.states[name]) for name in eligible}
    idle = {name for name, cargo in cargoes.items() if not cargo.pods}
    eligible = _in_trial_order(situation, eligible, idle)
    candidates = [name for name in eligible if name not in situation.autoscaler.rechecks]

    trial = Trial(situation, layout, candidates)
    if is_sure_to_fit(trial, [pod for name in candidates for pod in cargoes[name].pods]):
        with suppress(TooHard):
            return _SureExaminer(dossiers, trial, layout, by_rules.copy()).examine(eligible)
    with suppress(TooHard):
        trial = Trial(situation, layout, candidates)
        return _QuickExaminer(dossiers, trial, layout, by_rules.copy()).examine(eligible)
    trial = Trial(situation, layout.copy(), candidates)
    return _Examiner(dossiers, trial, layout, by_rules).examine(eligible)


def is_sure_to_fit(trial: Trial, pods: list[Pod]) -> bool:
    if len(pods) < COUNTED_FROM_PODS or len(trial.layout.states) < COUNTED_FROM_NODES:
        return not pods
    if any(map(attrgetter("claims"), pods)) or any(map(attrgetter("pinned"), pods)):
        return False
    from sandbox.autoscalers.scale_in.ample_room import has_ample_room  # it imports numpy

    return has_ample_room(trial.layout, Counter(map(attrgetter("shape"), pods)), trial.shunned)


def _apply_node_rules(
    situation: Situation, dossiers: Dossiers, layout: Layout
) -> tuple[Survey, list[str]]:
    """The nodes that they block and the rechecks that still run, and the rest of the nodes."""
    now_s = situation.now_s
    changing = {node.name for node in situation.cluster.changing_nodes()}
    blocked, passed = dossiers.sort_nodes(layout)
    for name in changing:
        blocked.pop(name, None)
    eligible = [name for name in passed if name not in changing]
    rechecks = {
        name: recheck
        for name, recheck in situation.autoscaler.rechecks.items()
        if now_s < recheck.due_s and name in layout.states and name not in changing
    }
    return Survey(blocked=blocked, rechecks=rechecks), eligible


class _Examiner:
    """Applies the pod rules and the trial drain to each node that the node rules let through."""

    def __init__(self, dossiers: Dossiers, trial: Trial, before: Layout, found: Survey) -> None:
        self._found = found
        self._dossiers = dossiers
        self._trial = trial
        self._before = before  # as it was until any trial moved pods
        self._situation = trial.situation

    def examine(self, names: list[str]) -> Survey:
        situation = self._situation
        found = self._found
        most_unneeded = situation.profile.scale_in.most_unneeded(situation)
        recheck = Recheck(situation.now_s + situation.autoscaler.recheck_length_s)
        for name in names:
            if name in found.rechecks:
                found.blocked[name] = _standing_blocker(situation, name)
                continue
            if len(found.unneeded) >= most_unneeded:
                continue
            cargo = self._cargo(name)
            blocker = self._pod_blocker(cargo)
            if not blocker:
                found.drained += bool(cargo.pods)
                blocker = self._drain(name, cargo.pods)
            if blocker:
                found.blocked[name] = blocker
                found.rechecks[name] = recheck
            else:
                found.unneeded[name] = self._unneeded(name, cargo)
        return found

    def _cargo(self, name: str) -> Cargo:
        return self._dossiers.cargo_of(self._trial.layout.states[name])

    def _drain(self, name: str, pods: list[Pod]) -> Blocker | None:
        outcome = self._trial.lift(name, pods)
        if outcome.stuck:
            self._trial.undo(name, pods, outcome)
            return Blocker(Reason.NO_PLACE, outcome.stuck.key)
        self._trial.homes.closed.add(name)
        return None

    def _pod_blocker(self, cargo: Cargo) -> Blocker | None:
        left = self._trial.disruptions.left
        if cargo.only_budgets_matter and min(map(left, cargo.budgets), default=1) > 0:
            return None
        return self._trial.first_blocker(cargo.pods)

    def _unneeded(self, name: str, cargo: Cargo) -> Unneeded:
        strains_budget = self._trial.disruptions.claim(cargo.budgets)
        state = self._before.states[name]
        busy = not state.node.ready and self._dossiers.checks.busy(state)
        since_s = _unneeded_since_s(self._situation, name, busy=busy)
        return Unneeded(since_s, not cargo.pods, strains_budget, busy)


class _SureExaminer(_Examiner):
    """For when every candidate's pod is sure of a home on another node. It may raise TooHard."""

    def _drain(self, name: str, pods: list[Pod]) -> Blocker | None:
        # A node whose recheck is due was counted as a home, and its own pods were not counted.
        if name not in self._trial.shunned:
            raise TooHard
        return None


class _QuickExaminer(_Examiner):
    """It leaves the trial's layout alone, and may raise TooHard."""

    @cached_property
    def _quick(self) -> QuickTrial:
        leaves = self._situation.profile.scale_in.drained_node_leaves
        return QuickTrial(self._before, self._trial.order, drained_node_leaves=leaves)

    def _cargo(self, name: str) -> Cargo:
        cargo = super()._cargo(name)
        arrivals = self._quick.arrivals.get(name)
        if not arrivals:
            return cargo
        budgets = cargo.budgets + self._dossiers.budgets_of(arrivals)
        return Cargo(cargo.pods + arrivals, budgets, only_budgets_matter=False)

    def _drain(self, name: str, pods: list[Pod]) -> Blocker | None:
        self._quick.drain(name, pods)
        return None


def _standing_blocker(situation: Situation, node: str) -> Blocker:
    """Until its recheck, a node is blocked by the pod that blocked it last."""
    last = situation.autoscaler.blocked.get(node)
    if last and last.pod:
        return last
    return _AWAITS_RECHECK


def _unneeded_since_s(situation: Situation, node: str, busy: bool) -> int:
    """Time spent busy and unavailable does not count once the node is no longer both."""
    before = situation.autoscaler.unneeded.get(node)
    if before and (busy or not before.busy):
        return before.since_s
    return situation.now_s
