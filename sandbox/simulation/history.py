"""Rewind, undo and branches.

A run is deterministic, so a branch is no more than a list of edits, and any moment of it is a
checkpoint plus replay. `step` is the only place where edits are replayed.

Invariants:
- The engine has had exactly the first `applied` edits of the current branch.
- A checkpoint's engine is never run: it is copied first.
- A seek that was cut short leaves `unreached`, until it is finished or abandoned.
  Whatever edits, undoes or saves finishes it first, so the machine's speed never picks a moment.
"""

import copy
import time
from collections.abc import Iterable
from typing import NamedTuple

from sandbox.autoscalers.protocol import PhaseReport
from sandbox.commands import Branch, Command, Edit
from sandbox.engine.engine import Engine
from sandbox.engine.setup import Setup
from sandbox.engine.state import State
from sandbox.events import Log
from sandbox.model.moments import Moment
from sandbox.model.value import replace
from sandbox.simulation.running import GoOn, always
from sandbox.simulation.watching import Headway, present_watcher

MOST_CHECKPOINTS = 48
# A checkpoint takes about 65 bytes for each pod, so a large cluster keeps fewer.
_FEWEST_CHECKPOINTS = 12
_MOST_PODS_KEPT = 2_000_000
# Work between checkpoints. The machine's clock decides only where they fall, never what a run does.
_REPLAY_BUDGET_S = 0.1
# A smaller cluster is quicker to copy, and so can afford a step back that no one waits for.
_LEAST_REPLAY_BUDGET_S = 0.015
_PODS_FOR_WHOLE_BUDGET = 20_000
# Early in a long jump they lie further apart, since most of those would be thinned out by its end.
_LONGEST_REPLAY_S = 0.5
_CHECKPOINTS_AHEAD = 16
_UNATTENDED_REPLAY_S = 2.0


class Checkpoint(NamedTuple):
    edits: tuple[Edit, ...]  # those applied
    engine: Engine
    worked_s: float = 0.0  # in all, by the time that it was made


class Undone(NamedTuple):
    """Where things stood before an undo."""

    branch: Branch
    moment: Moment
    applied: int


class History:
    def __init__(self, setup: Setup, unattended: bool = False) -> None:
        """A command or a program runs `unattended`: it reports every event, and seldom rewinds."""
        self._unattended = unattended
        self.setup = setup
        self.engine = Engine(setup)
        self.engine.log.keeps_all = unattended
        self.branches = {"main": Branch("main", reached=self.engine.moment)}
        self.current = "main"
        self.applied = 0
        # It rises whenever the engine is replaced or edited, as against merely running on.
        self.revision = 0
        self.unreached: Moment | None = None
        self._checkpoints = [Checkpoint((), self.engine.copy())]
        self._worked_s = 0.0
        self._undone: list[Undone] = []

    def copy(self) -> "History":
        other = copy.copy(self)
        other.engine = self.engine.copy()
        other.branches = self.branches.copy()
        other._checkpoints = self._checkpoints.copy()
        other._undone = self._undone.copy()
        return other

    @property
    def state(self) -> State:
        return self.engine.state

    @property
    def now(self) -> int:
        return self.engine.state.now

    @property
    def log(self) -> Log:
        return self.engine.state.log

    @property
    def branch(self) -> Branch:
        return self.branches[self.current]

    @property
    def next_edit(self) -> Edit | None:
        if self.applied < len(self.branch.edits):
            return self.branch.edits[self.applied]
        return None

    @property
    def in_past(self) -> bool:
        return self.next_edit is not None or self.engine.now < self.branch.reached.time_s

    @property
    def settled(self) -> bool:
        return self.engine.settled and not self.next_edit

    # Moving

    def step(self, limit: Moment) -> bool:
        """One piece of work on the way to a moment, or an edit that is due. False once there."""
        started = time.perf_counter()
        edit = self.next_edit
        if edit is None:
            moved = self.engine.step(limit)
        elif edit.moment > min(self.engine.moment, limit):
            moved = self.engine.step(min(limit, edit.moment))
        else:
            self.engine.submit(edit.commands, replaying=True)
            self.applied += 1
            self.revision += 1
            moved = True
        self._note_progress(time.perf_counter() - started, limit.time_s)
        if not moved and limit == self.unreached:
            self.unreached = None
        return moved

    def step_phase(self) -> PhaseReport:
        report = self.engine.step_phase()
        self._note_progress(worked_s=0.0)
        return report

    def _note_progress(self, worked_s: float, heading_s: int = 0) -> None:
        moment = self.engine.moment
        branch = self.branch
        if moment > branch.reached:
            self.branches[self.current] = replace(branch, reached=moment)
        self._worked_s += worked_s
        if self._worked_s <= _LEAST_REPLAY_BUDGET_S or self._worked_s <= self._replay_budget_s():
            return
        covered_s = abs(moment.time_s - self._checkpoints[-1].engine.now)
        is_near = covered_s * _CHECKPOINTS_AHEAD >= heading_s - moment.time_s
        if is_near or self._worked_s > _LONGEST_REPLAY_S:
            self._checkpoint()

    def _replay_budget_s(self) -> float:
        if self._unattended:
            return _UNATTENDED_REPLAY_S
        share = len(self.state.cluster.pods) / _PODS_FOR_WHOLE_BUDGET
        return _REPLAY_BUDGET_S * min(1, share)

    def _checkpoint(self) -> None:
        worked_s = self._checkpoints[-1].worked_s + self._worked_s
        self._worked_s = 0.0
        edits = self.branch.edits[: self.applied]
        self._checkpoints.append(Checkpoint(edits, self.engine.copy(), worked_s))
        affordable = _MOST_PODS_KEPT // max(1, len(self.state.cluster.pods))
        most = min(MOST_CHECKPOINTS, max(_FEWEST_CHECKPOINTS, affordable))
        while len(self._checkpoints) > most:
            del self._checkpoints[self._least_missed()]

    def _least_missed(self) -> int:
        """People mostly rewind a little, so the gap that one leaves may grow with its age."""
        works = [point.worked_s for point in self._checkpoints]

        def loss(position: int) -> float:
            age_s = works[-1] - works[position]
            return (works[position + 1] - works[position - 1]) / (age_s + _LEAST_REPLAY_BUDGET_S)

        return min(range(1, len(works) - 1), key=loss)

    def seek(self, target: Moment, applied: int | None = None, go_on: GoOn = always) -> None:
        """To any moment of the branch: after the edits made at it, or after `applied` edits.

        If `go_on` says no, it stands at an earlier moment, and `unreached` has the target.
        """
        every_edit = sum(edit.moment <= target for edit in self.branch.edits)
        if applied is None:
            applied = every_edit
        start = self._nearest_checkpoint(target, applied)
        self.engine = start.engine.copy()
        self.applied = len(start.edits)
        self.unreached = None
        self._worked_s = 0.0
        self.revision += 1
        watcher = present_watcher()
        while self.applied < applied or self.engine.moment < target:
            # Merely running on could not stop between two edits of one moment.
            if applied == every_edit and not go_on():
                self.unreached = target
                break
            if not self.step(target):
                break
            if watcher:
                watcher.moved(Headway(self.now, target.time_s))
        if watcher:
            watcher.ended()

    def finish_seek(self) -> None:
        while self.unreached:
            self.step(self.unreached)

    def abandon_seek(self) -> None:
        """The present moment, as far as it got, then stands."""
        self.unreached = None

    def _nearest_checkpoint(self, target: Moment, applied: int) -> Checkpoint:
        edits = self.branch.edits

        def is_on_the_way(point: Checkpoint) -> bool:
            had = len(point.edits)
            if had > applied or point.edits != edits[:had]:
                return False
            if had < applied:
                return point.engine.moment <= edits[had].moment
            return point.engine.moment <= target

        # The first always serves, although without an autoscaler it stands after the first scan.
        usable = [self._checkpoints[0], *filter(is_on_the_way, self._checkpoints)]
        return max(usable, key=lambda point: (len(point.edits), point.engine.moment))

    # Editing

    def submit(self, commands: Iterable[Command], branch_name: str = "") -> None:
        """An edit now, all or nothing. In the past, or given a name, it starts a branch."""
        self.finish_seek()
        started = time.perf_counter()
        engine = self.engine.copy()
        if engine.state.mid_scan:
            engine.finish_second()
        edit = Edit(engine.moment, tuple(commands))
        engine.submit(edit.commands)

        if self.in_past or branch_name:
            self._start_branch(branch_name or "branch")
        self.branches[self.current] = replace(self.branch, edits=(*self.branch.edits, edit))
        self.engine = engine
        self.applied += 1
        self.revision += 1
        self._undone = []
        self._note_progress(time.perf_counter() - started)

    def _start_branch(self, stem: str) -> None:
        number = 1
        while (name := f"{stem}-{number}") in self.branches:
            number += 1
        self.branches[name] = Branch(
            name,
            edits=self.branch.edits[: self.applied],
            reached=self.engine.moment,
            parent=self.current,
            forked_s=self.engine.now,
        )
        self.current = name

    def undo(self, go_on: GoOn = always) -> Edit | None:
        """Back to just before the last edit. Later ones are kept, on their own branch."""
        self.finish_seek()
        if not self.applied:
            return None
        self._undone.append(Undone(self.branch, self.engine.moment, self.applied))
        if self.next_edit:
            self._start_branch("branch")
        *earlier, last = self.branch.edits
        self.branches[self.current] = replace(
            self.branch, edits=tuple(earlier), reached=last.moment
        )
        self.seek(last.moment, go_on=go_on)
        return last

    def redo(self, go_on: GoOn = always) -> Edit | None:
        if not self._undone:
            return None
        branch, moment, applied = self._undone.pop()
        if branch.name != self.current:  # the undo started it
            del self.branches[self.current]
        self.current = branch.name
        self.branches[branch.name] = branch
        self.seek(moment, applied, go_on)
        return branch.edits[applied - 1]

    # Branches

    def switch(self, name: str, moment: Moment | None = None, go_on: GoOn = always) -> None:
        self.current = name
        self._undone = []
        self.seek(moment or self.branch.reached, go_on=go_on)

    def state_of(self, name: str, moment: Moment) -> State:
        """Any branch at any moment, leaving the present as it is."""
        other = self.copy()
        other.switch(name, moment)
        return other.state
