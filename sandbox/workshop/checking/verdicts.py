"""A learner's work, judged on a copy that is played to the lesson's deadline."""

from typing import NamedTuple

from sandbox.commands import Refused
from sandbox.explain.rollouts import has_outdated_pods
from sandbox.kubectl.wording import words_of
from sandbox.model.moments import Moment
from sandbox.scenario.expect import Outcome
from sandbox.simulation.simulation import Simulation
from sandbox.workshop.changes import Change, changes_in
from sandbox.workshop.checking.replaying import moved_to_start, start_of, type_in
from sandbox.workshop.checking.scoring import Score, score_of
from sandbox.workshop.checking.shortcuts import Shortcuts
from sandbox.workshop.lesson import Lesson, Task, Wrong
from sandbox.workshop.permits import forbidden


class Verdict(NamedTuple):
    outcomes: list[Outcome]  # of this task's goals, and then of those before it
    shortcut: str = ""  # names an edit that the lesson does not allow
    feedback: str = ""  # of the known wrong solution that the work resembles
    score: Score | None = None
    quiet_from_s: int = 0  # when the last thing happens before the deadline
    # Goals read a workload's template, so old pods that an update never replaces would go unseen.
    is_still_rolling: bool = False
    undos: int = 1  # how many edits must be taken back to be rid of the shortcut

    @property
    def passed(self) -> bool:
        if self.shortcut or self.is_still_rolling:
            return False
        return all(outcome.met for outcome in self.outcomes)


def examine(lesson: Lesson, simulation: Simulation, task: int = -1) -> Verdict:
    """Up to that task, by default the last. Edits after the deadline do not count."""
    tasks = lesson.tasks[: task % len(lesson.tasks) + 1]
    trial, shortcut = _at_deadline(lesson, simulation)
    feedback = ""
    undos = 1
    if not lesson.permits:
        if not shortcut:
            shortcut, undos = _shortcut_in(lesson, trial)
    elif ruled_out := forbidden(changes_in(trial), lesson.permits):
        shortcut = str(ruled_out[0])
        feedback = _feedback_for(ruled_out[0], lesson, tasks[-1], start_of(trial.scenario))
        undos = len(trial.history.branch.edits) - ruled_out[0].edit

    verdict = Verdict(
        outcomes=[trial.judge(goal) for each in reversed(tasks) for goal in each.goals],
        shortcut=shortcut,
        feedback=feedback,
        score=score_of(lesson.challenge, trial) if lesson.challenge else None,
        quiet_from_s=max((event.at for event in trial.history.log.events[-1:]), default=0),
        is_still_rolling=bool(lesson.permits) and has_outdated_pods(trial.view),
        undos=undos,
    )
    if verdict.passed or verdict.feedback or not trial.history.applied:
        return verdict
    # Without permits, every wrong solution has a `when`, and that may be a shortcut's too.
    if shortcut and lesson.permits:
        return verdict
    alike = (wrong for wrong in tasks[-1].wrong if wrong.when and trial.judge(wrong.when).met)
    return verdict._replace(feedback=next((wrong.feedback for wrong in alike), ""))


def _at_deadline(lesson: Lesson, simulation: Simulation) -> tuple[Simulation, str]:
    trial = simulation.fork()
    shortcut = ""
    if lesson.from_start:
        try:
            trial = moved_to_start(simulation) or trial
        except Refused as refusal:
            shortcut = f"An edit that cannot be made at the start ({refusal})"
    trial.go_to(Moment(lesson.by_s))
    return trial, shortcut


def _shortcut_in(lesson: Lesson, trial: Simulation) -> tuple[str, int]:
    """The first, and how many edits ago it was."""
    history = trial.history
    edits = history.branch.edits[: history.applied]
    made = [command for edit in edits for command in edit.commands]
    shortcuts = Shortcuts(lesson, made)
    for number, edit in enumerate(edits):
        for command in filter(shortcuts.include, edit.commands):
            return f"`{words_of(command)}`", len(history.branch.edits) - number
    return "", 1


def _feedback_for(change: Change, lesson: Lesson, present: Task, start: Simulation) -> str:
    """That of a wrong solution that made this change or, in the present task, one like it."""
    known = [
        (other, wrong.feedback)
        for task in lesson.tasks
        for wrong in task.wrong
        if not wrong.when
        for other in _ruled_out_in(wrong, lesson, start.fork())
        if task is present or other.object == change.object
    ]
    alike = [(other, feedback) for other, feedback in known if _sort_of(other) == _sort_of(change)]
    alike.sort(key=lambda pair: pair[0].object != change.object)
    return alike[0][1] if alike else ""


def _ruled_out_in(wrong: Wrong, lesson: Lesson, start: Simulation) -> list[Change]:
    try:
        type_in(wrong.lines, start)
    except Refused:  # `--check` tells its author
        return []
    return forbidden(changes_in(start), lesson.permits)


def _sort_of(change: Change) -> tuple[object, ...]:
    """The same thing done to another object of the kind is the same mistake."""
    kind = change.object.kind if change.object else ""
    field = change.field.partition(".")[0]
    if field in ("settings", "labels", "annotations"):  # each key of these is a thing of its own
        field = change.field
    verb = change.of_the_game.partition(" ")[0]
    return kind, field, change.action, verb
