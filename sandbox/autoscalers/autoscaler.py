"""The Cluster Autoscaler's loop, which every profile shares: one scan, in five phases.

A scan is quiet if it began on the cluster that the last one left, and changed nothing. Until the
cluster changes or a timer ends, every later scan would be the same, so the engine may skip them.
If the cluster had changed but the scan changed nothing, the next one is known to be quiet.
"""

import copy
from datetime import datetime
from typing import Self

from sandbox.autoscalers import timers
from sandbox.autoscalers.health import check_health
from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.protocol import Autoscaler, Host, PhaseReport
from sandbox.autoscalers.reasons import Blocker, Ending
from sandbox.autoscalers.review import Review
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in.acting import check_nodes, remove_due_nodes
from sandbox.autoscalers.scale_out.acting import (
    give_up_on_late_nodes,
    note_periodic_rules,
    restore_minimums,
    scale_out,
)
from sandbox.autoscalers.scale_out.facts import PendingFindings
from sandbox.autoscalers.scratch import Scratch, prepare
from sandbox.autoscalers.settings import SETTINGS
from sandbox.autoscalers.state import AutoscalerState, Unneeded
from sandbox.cluster.cluster import Cluster
from sandbox.model.frozen import FrozenMap
from sandbox.model.moments import Stage
from sandbox.model.value import Value, replace


class _Snapshot(Value):
    """All that a scan could change, to tell at its end whether it did."""

    cluster_version: int
    events_logged: int
    unneeded: list[tuple[str, Unneeded]]  # their order decides the next scan's
    blocked: dict[str, Blocker]
    rechecks: set[str]
    owed: dict[str, int]


class ClusterAutoscaler(AutoscalerState):
    def __init__(
        self, profile: str, overrides: FrozenMap[str, str], *, calendar: datetime, most_nodes: int
    ) -> None:
        super().__init__(calendar, most_nodes)
        self.configure(profile, overrides)
        self._scanned_version = -1  # of the cluster, as the last scan left it
        self._wake_s: int | None = 0  # the next scan worth running, if the cluster stays so
        self._unmoved_s: int | None = None  # when the last scan was, if it changed nothing
        # Set only during a scan.
        self._before: _Snapshot | None = None
        self._scratch: Scratch | None = None

    def configure(self, profile: str, overrides: FrozenMap[str, str]) -> None:
        self.profile = PROFILES[profile]
        self.overrides = overrides
        heeded = frozenset(name for name in SETTINGS if self.profile.has(name))
        texts = {name: text for name, text in overrides.items() if name in heeded}
        self.use_settings(self.profile.defaults.changed(texts), heeded)
        if not self.profile.scans:
            self.forget_verdicts()
            self.promised = {}

    def text_of(self, name: str) -> str:
        return self.overrides.get(name, self.profile.default(name))

    @property
    def drain_limit_s(self) -> int:
        return self.settings.eviction_s

    def copy(self) -> Self:
        other = copy.copy(self)
        for name, value in vars(self).items():
            if type(value) is dict:  # and not a FrozenMap, which is shared
                setattr(other, name, value.copy())
        if self._scratch:
            other._scratch = replace(self._scratch, layout=self._scratch.layout.copy())
        return other

    def situation(self, cluster: Cluster, now_s: int) -> Situation:
        return Situation(cluster, self, profile=self.profile, now_s=now_s)

    def blockers(self, cluster: Cluster, now_s: int, node: str) -> list[Blocker]:
        return Review(self.situation(cluster, now_s)).blockers(node)

    # When to scan

    def needs_scan(self, cluster: Cluster, now_s: int) -> bool:
        if self._scanned_version != cluster.version:
            return True
        if self._unmoved_s is not None:
            self._wake_s = self._wake_after_repeat(cluster, self._unmoved_s, now_s)
            self._unmoved_s = None
        return self._wake_s is not None and self._wake_s <= now_s

    def _wake_after_repeat(self, cluster: Cluster, last_s: int, now_s: int) -> int | None:
        """This scan would only repeat the last, unless a timer has ended since."""
        wake_s = timers.next_deadline_s(self.situation(cluster, last_s))
        return wake_s if wake_s is None else max(wake_s, now_s)

    def next_wake_s(self, cluster: Cluster, now_s: int) -> int | None:
        if not self.profile.scans:
            return None
        if self._scanned_version != cluster.version:
            return self.scan_at(now_s + 1)
        return self._wake_s

    def _snapshot(self, host: Host) -> _Snapshot:
        return _Snapshot(
            cluster_version=host.cluster.version,
            events_logged=host.events_logged,
            unneeded=list(self.unneeded.items()),
            blocked=self.blocked,
            rechecks=set(self.rechecks),
            owed=self.owed.copy(),
        )

    def _close_scan(self, host: Host) -> None:
        """Decides when the next scan is worth running."""
        situation = self.situation(host.cluster, host.now)
        unmoved = self._before == self._snapshot(host)
        quiet = unmoved and self._scanned_version == host.cluster.version
        self._scanned_version = host.cluster.version
        self._unmoved_s = None
        self._before = None
        self._scratch = None
        if quiet and not timers.a_pod_has_just_aged(situation):
            self.confirm_rechecks(host.now)
            self._wake_s = timers.next_deadline_s(situation)
        else:
            self.epoch += 1
            self._wake_s = self.scan_at(host.now + 1)
            if unmoved:
                self._unmoved_s = host.now

    # The phases

    def run_phase(self, host: Host, phase: Stage) -> PhaseReport:
        report = _PHASES[phase](self, host, self.situation(host.cluster, host.now))
        if report.ends_scan:
            self._close_scan(host)
        return report

    def _check_health(self, host: Host, situation: Situation) -> PhaseReport:
        self._before = self._snapshot(host)
        note_periodic_rules(situation)
        findings = check_health(host, situation)
        ending = None
        if self.unhealthy:
            ending = Ending.UNHEALTHY
        elif findings.booting and give_up_on_late_nodes(host, situation):
            ending = Ending.LOST_NODES_REMOVED
        return PhaseReport(Stage.HEALTH, findings, ending)

    def _sort_pending_pods(self, host: Host, situation: Situation) -> PhaseReport:
        scratch = prepare(situation)
        self._scratch = scratch
        self.promised = scratch.promised.copy()
        findings = PendingFindings(
            waiting=scratch.waiting,
            promised=FrozenMap(scratch.promised),
            ignored=FrozenMap(scratch.ignored),
        )
        return PhaseReport(Stage.PENDING, findings)

    def _scale_out(self, host: Host, situation: Situation) -> PhaseReport:
        assert self._scratch
        findings = scale_out(host, situation, self._scratch)
        ending = None
        if findings.attempted and self.profile.scale_out.ends_scan:
            ending = Ending.SCALED_OUT
        return PhaseReport(Stage.SCALE_OUT, findings, ending)

    def _check_nodes(self, host: Host, situation: Situation) -> PhaseReport:
        assert self._scratch
        return PhaseReport(Stage.CHECK, check_nodes(host, situation, self._scratch))

    def _remove_nodes(self, host: Host, situation: Situation) -> PhaseReport:
        findings = remove_due_nodes(host, situation)
        if self.settings.enforce_minimum:
            restore_minimums(host, situation)
        return PhaseReport(Stage.DONE, findings)


_PHASES = {
    Stage.HEALTH: ClusterAutoscaler._check_health,
    Stage.PENDING: ClusterAutoscaler._sort_pending_pods,
    Stage.SCALE_OUT: ClusterAutoscaler._scale_out,
    Stage.CHECK: ClusterAutoscaler._check_nodes,
    Stage.DONE: ClusterAutoscaler._remove_nodes,
}


def new_autoscaler(
    profile: str, overrides: FrozenMap[str, str], *, calendar: datetime, most_nodes: int
) -> Autoscaler:
    """The one place that knows which class serves a profile. So far, one serves them all."""
    return ClusterAutoscaler(profile, overrides, calendar=calendar, most_nodes=most_nodes)
