"""The virtual clock.

Within one second the order is: what falls due, the timeline, the controllers, the scheduler, and the autoscaler if it
is time for a scan. Seconds and scans in which nothing can happen are skipped, and the result is exactly that of
running them all.
"""

from collections.abc import Iterable

from sandbox.commands import Command, Refused
from sandbox.engine import scanning
from sandbox.engine.actions import perform
from sandbox.engine.applying import populate
from sandbox.engine.controllers import reconcile
from sandbox.engine.faults import end_fault
from sandbox.engine.hpa import next_sync_s, sync_hpas
from sandbox.engine.hpa_math import SYNC_S
from sandbox.engine.nodes import continue_drain, evict_tainted, node_due
from sandbox.engine.pods import stop_pod
from sandbox.engine.scheduling import schedule
from sandbox.engine.setup import Setup
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.kinds import Ref
from sandbox.kubectl.wording import words_of
from sandbox.model.moments import Moment, Stage


class Engine(State):
    def __init__(self, setup: Setup) -> None:
        """It stands in second 0, with the pods placed and the first scan still to come."""
        super().__init__(setup)
        populate(self)
        self.enter(0)

    @property
    def state(self) -> State:
        return self

    def next_second_s(self) -> int | None:
        """The next second in which something may happen, or None if nothing ever will."""
        version, timeline = self.cluster.version, self.setup.timeline
        if self.dirty or self.seen["controllers"] != version:
            return self.now + 1
        moments = [min(self.agenda, default=None), next_sync_s(self)]
        if self.played < len(timeline):
            moments.append(timeline[self.played][0])
        if self.autoscaler.profile.scans:
            moments.append(
                self.scan_wake_s
                if self.seen["scan"] == version
                else self.autoscaler.scan_at(self.now + 1)
            )
        return min((moment for moment in moments if moment is not None), default=None)

    def enter(self, second: int) -> None:
        """Moves to a second no later than next_second_s(), and does all of it but the scan."""
        self.autoscaler.pass_quiet_scans(second - 1)
        self.now = second
        self._fall_due()
        timeline = self.setup.timeline
        while self.played < len(timeline) and timeline[self.played][0] <= second:
            command = timeline[self.played][1]
            self.played += 1
            try:
                perform(self, command)
            except Refused as refusal:
                self.emit(
                    EventType.WARNING, f"the timeline's `{words_of(command)}` is skipped: {refusal}"
                )
        if second % SYNC_S == 0 and second:
            sync_hpas(self)
        self._settle()
        if not second:  # an HPA's first look needs the first pods
            sync_hpas(self)
            self._settle()
        scans = self.autoscaler.profile.scans and self.autoscaler.scan_at(second) == second
        self.stage = Stage.BEFORE_SCAN if scans else Stage.DONE

    def _fall_due(self) -> None:
        cluster = self.cluster
        due = self.agenda.take(self.now)
        nodes = [
            cluster.nodes[ref.name]
            for ref in due
            if ref.kind == "Node" and ref.name in cluster.nodes
        ]
        for node in sorted(nodes, key=lambda node: node.coming):
            node_due(self, node)
        for fault in self.faults:
            if fault.until_s == self.now:
                end_fault(self, fault)
        for ref in due:
            if ref.kind not in ("Node", "Fault"):
                self._wake_workload(ref)

    def _wake_workload(self, ref: Ref) -> None:
        pod = self.cluster.pods.get(ref.key) if ref.kind == "Pod" else None
        if pod and pod.gone_s == self.now:
            stop_pod(self, pod, at_once=True)
        else:
            self.dirty[ref] = None
            self.cluster.touch()

    def _settle(self) -> None:
        """The controllers, then the scheduler."""
        self.seen["controllers"] = self.cluster.version
        evict_tainted(self)
        for name in list(self.emptying):
            continue_drain(self, name)
        reconcile(self)
        schedule(self)
        # A StatefulSet makes its next pod when the last is Ready, which may be in this very second.
        while any(ref.kind == "StatefulSet" for ref in self.dirty):
            reconcile(self, "StatefulSet")
            schedule(self)
        self.meter.observe(self.cluster, self.now, self.by_pod)

    def step_phase(self) -> tuple[Stage, list[str]]:
        """Runs the next phase of this second's scan, and says what it examined."""
        report = scanning.run_phase(self)
        self.meter.observe(self.cluster, self.now, self.by_pod)
        return report

    def finish_second(self) -> None:
        if self.stage is Stage.BEFORE_SCAN and not scanning.needed(self):
            self.autoscaler.pass_quiet_scans(self.now)
            self.stage = Stage.DONE
        while self.stage is not Stage.DONE:
            self.step_phase()

    def step(self, limit: Moment) -> bool:
        """Does the next piece of work on the way to a moment. False once it is there."""
        if self.moment >= limit:
            return False
        if self.stage is Stage.DONE:
            self.enter(min(self.next_second_s() or limit.time_s, limit.time_s))
        elif self.now == limit.time_s and limit.stage is not Stage.DONE:
            self.step_phase()
        elif self.stage is Stage.BEFORE_SCAN and not scanning.needed(self):
            self.finish_second()
        else:
            self.step_phase()
        return True

    def run_to(self, time_s: int) -> None:
        """Through the whole of that second."""
        limit = Moment(time_s)
        while self.step(limit):
            pass

    @property
    def settled(self) -> bool:
        return self.stage is Stage.DONE and self.next_second_s() is None

    def submit(self, commands: Iterable[Command]) -> None:
        """A user's edit. A scan under way is finished first. Raises Refused at the first command that is."""
        if self.stage is not Stage.BEFORE_SCAN:
            self.finish_second()
        for command in commands:
            perform(self, command)
        self._settle()
        if not (self.autoscaler.profile.scans and self.autoscaler.scan_at(self.now) == self.now):
            self.stage = Stage.DONE
