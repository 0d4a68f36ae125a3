"""Rewind, undo and branches. A branch is a list of edits; any moment of it is a checkpoint plus replay."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sandbox.commands import Branch as Branch
from sandbox.commands import Command
from sandbox.commands import Edit as Edit
from sandbox.engine.engine import Engine
from sandbox.engine.setup import Setup
from sandbox.engine.state import State
from sandbox.events import Log
from sandbox.model.moments import Moment, Stage

MOST_CHECKPOINTS = 48
# Work between checkpoints. The machine's clock decides only where they fall, never what a run does.
_REPLAY_BUDGET_S = 0.1


class Checkpoint(NamedTuple):
    edits: tuple[Edit, ...]  # those applied
    engine: Engine


class History:
    def __init__(self, setup: Setup, engine: Engine | None = None) -> None:
        self.setup = setup
        self.engine = engine or Engine(setup)
        self.branches = {"main": Branch("main", reached=self.engine.moment)}
        self.current = "main"
        self.applied = 0  # how many of the branch's edits the engine has had
        self.revision = (
            0  # rises whenever the engine is replaced or edited, as against merely running on
        )
        self._checkpoints = [Checkpoint((), self.engine.copy())]
        self._worked_s = 0.0
        self._undone: list[tuple[Branch, Moment, int]] = []

    def copy(self) -> "History":
        other = History.__new__(History)
        vars(other).update(vars(self))
        other.engine, other.branches = self.engine.copy(), self.branches.copy()
        other._checkpoints, other._undone = self._checkpoints.copy(), self._undone.copy()
        return other

    @property
    def state(self) -> State:
        return self.engine

    @property
    def log(self) -> Log:
        return self.state.log

    @property
    def branch(self) -> Branch:
        return self.branches[self.current]

    @property
    def in_past(self) -> bool:
        return self.applied < len(self.branch.edits) or self.engine.now < self.branch.reached.time_s

    @property
    def next_edit(self) -> Edit | None:
        return self.branch.edits[self.applied] if self.applied < len(self.branch.edits) else None

    @property
    def settled(self) -> bool:
        return self.engine.settled and not self.next_edit

    def replay_due_edit(self, limit: Moment) -> bool:
        edit = self.next_edit
        if not edit or edit.moment > min(self.engine.moment, limit):
            return False
        self.engine.submit(edit.commands)
        self.applied += 1
        self.revision += 1
        return True

    def step(self, limit: Moment) -> bool:
        """One piece of work on the way to a moment, replaying the branch's edits as they come."""
        started, edit = time.thread_time(), self.next_edit
        moved = self.replay_due_edit(limit) or self.engine.step(
            min(limit, edit.moment) if edit else limit
        )
        self.moved(time.thread_time() - started)
        return moved

    def moved(self, worked_s: float = 0.0) -> None:
        if self.engine.moment > self.branch.reached:
            self.branches[self.current] = self.branch._replace(reached=self.engine.moment)
        self._worked_s += worked_s
        if self._worked_s > _REPLAY_BUDGET_S:
            self._checkpoint()

    def _checkpoint(self) -> None:
        self._worked_s = 0.0
        self._checkpoints.append(Checkpoint(self.branch.edits[: self.applied], self.engine.copy()))
        if len(self._checkpoints) > MOST_CHECKPOINTS:
            del self._checkpoints[1 : MOST_CHECKPOINTS * 3 // 4 : 2]

    def seek(self, target: Moment, applied: int | None = None) -> None:
        """To any moment of the branch: by default after the edits made at it, or after just `applied` edits."""
        edits = self.branch.edits
        wanted = sum(edit.moment <= target for edit in edits) if applied is None else applied

        def usable(point: Checkpoint) -> bool:
            had = len(point.edits)
            if had > wanted or point.edits != edits[:had]:
                return False
            return point.engine.moment <= (edits[had].moment if had < wanted else target)

        # The first always serves: without an autoscaler it already stands beyond the moments of the first scan.
        points = [self._checkpoints[0], *filter(usable, self._checkpoints)]
        start = max(points, key=lambda point: (len(point.edits), point.engine.moment))
        self.engine, self.applied, self._worked_s = start.engine.copy(), len(start.edits), 0.0
        self.revision += 1
        while (self.applied < wanted or self.engine.moment < target) and self.step(target):
            pass

    def submit(self, commands: Iterable[Command], branch_name: str = "") -> None:
        """An edit now, all or nothing. In the past, or given a name, it starts a branch and the old one is kept."""
        started, engine = time.thread_time(), self.engine.copy()
        if engine.stage is not Stage.BEFORE_SCAN:
            engine.finish_second()
        edit = Edit(engine.moment, tuple(commands))
        engine.submit(edit.commands)
        if self.in_past or branch_name:
            self._fork(branch_name)
        self.branches[self.current] = self.branch._replace(edits=(*self.branch.edits, edit))
        self.engine, self.applied, self._undone = engine, self.applied + 1, []
        self.revision += 1
        self.moved(time.thread_time() - started)

    def _fork(self, name: str = "") -> None:
        stem = name or "branch"
        numbered = (f"{stem}-{number}" for number in range(1, len(self.branches) + 2))
        name = next(free for free in numbered if free not in self.branches)
        self.branches[name] = Branch(
            name,
            self.branch.edits[: self.applied],
            self.engine.moment,
            self.current,
            self.engine.now,
        )
        self.current = name

    def undo(self) -> Edit | None:
        """Back to just before the last edit."""
        if not self.applied:
            return None
        self._undone.append((self.branch, self.engine.moment, self.applied))
        if self.next_edit:
            self._fork()
        edit = self.branch.edits[self.applied - 1]
        self.branches[self.current] = self.branch._replace(
            edits=self.branch.edits[:-1], reached=edit.moment
        )
        self.seek(edit.moment)
        return edit

    def redo(self) -> Edit | None:
        if not self._undone:
            return None
        branch, moment, applied = self._undone.pop()
        if branch.name != self.current:
            del self.branches[self.current]
        self.current, self.branches[branch.name] = branch.name, branch
        self.seek(moment, applied)
        return branch.edits[applied - 1]

    def switch(self, name: str, moment: Moment | None = None) -> None:
        self.current, self._undone = name, []
        self.seek(moment or self.branch.reached)

    def engine_of(self, name: str, moment: Moment) -> Engine:
        """Another branch's engine at a moment, leaving this one as it is."""
        other = self.copy()
        other.switch(name, moment)
        return other.engine
