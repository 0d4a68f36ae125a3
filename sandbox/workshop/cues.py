"""What the lesson's banner says at each step, and the longer brief behind it."""

from typing import NamedTuple

from sandbox.explain.lines import Line, Tone
from sandbox.kubectl.wording import words_of
from sandbox.model.text import money
from sandbox.model.times import into_run, length
from sandbox.scenario.expect import Outcome
from sandbox.workshop.checking.scoring import PAR, Score
from sandbox.workshop.checking.verdicts import Verdict
from sandbox.workshop.course import Course, Step
from sandbox.workshop.lesson import CHARGE_UNITS, Challenge, Lesson, Task

_GAP = Line("")


class Standing(NamedTuple):
    """How a learner's work stands at this moment."""

    verdict: Verdict | None = None  # None until it has been judged
    was_checked: bool = False  # the learner has asked, and has not edited since
    now_s: int = 0
    hints: int = 0  # taken in this task
    has_terminal: bool = False  # a second one, in which kubectl reaches this cluster


class Cue(NamedTuple):
    lines: list[Line]
    going_on: str  # what the lesson's key does next
    aside: str = ""  # beside the title, if there is room
    goals: tuple[Line, ...] = ()
    score: str = ""  # in place of the goals, once they are met


def cue_of(course: Course, standing: Standing) -> Cue:
    lesson = course.lesson
    lines = _paragraphs(course.scene.say)
    belief = f'"{lesson.misconception}"' if lesson.misconception else ""
    match course.step:
        case Step.PREDICT:
            return Cue([*lines, *_question(lesson)], "predict", belief)
        case Step.RUN if lesson.watch:
            return Cue(lines, "next", f"You said: {course.record.predicted}")
        case Step.RUN:
            said = f"You said: {course.record.predicted}"
            return Cue([*lines, *_question(lesson)], f"run {length(lesson.run_s)}", said)
        case Step.EXPLAIN:
            return Cue([*_answer(course), *lines], "to the task", belief and f"Not so: {belief}")
        case Step.TASK:
            return _task_cue(course, standing)
    going_on = _after_done(course)
    if course.part:
        return Cue(lines, going_on)
    return _done_cue(course, standing)._replace(going_on=going_on)


def _question(lesson: Lesson) -> list[Line]:
    return [Line(lesson.prediction.question, Tone.HEAD)] if lesson.prediction else []


def _answer(course: Course) -> list[Line]:
    prediction = course.lesson.prediction
    if prediction is None:
        return []
    answer = prediction.choices[prediction.answer].say
    if course.record.right:
        return [Line(f"Right: {answer}", Tone.GOOD)]
    return [Line(f"Not what you said. It is: {answer}", Tone.BAD)]


def _task_cue(course: Course, standing: Standing) -> Cue:
    lesson = course.lesson
    verdict = standing.verdict
    lines = _paragraphs(course.scene.say)
    aside = f"goals at {length(lesson.by_s)}"
    if lesson.kubectl:
        aside = "in your other terminal" if standing.has_terminal else "type each after :"
    going_on = "check"
    if verdict and verdict.passed:
        going_on = "hand in" if lesson.challenge else "done"
    elif verdict and (objection := _objection(verdict)):
        lines = [objection]
    elif standing.now_s > lesson.by_s and not lesson.from_start:
        late = f"Edits after the first {length(lesson.by_s)} do not count; t goes back."
        lines.append(Line(late, Tone.WAIT))
    return Cue(lines, going_on, aside, _goal_lines(course, standing), _score_words(verdict))


def _done_cue(course: Course, standing: Standing) -> Cue:
    verdict = standing.verdict
    record = course.record
    words = "Done. The cluster is yours to explore."
    if course.lesson.challenge and record.saw_solution:
        words = "Done. You have seen the solution, so no further score is kept."
    elif course.lesson.challenge:
        words = f"Done. Your best score is {record.score or 0}, and par is {PAR}. "
        words += "Go on editing: a better one is kept at once."
    line = (verdict and course.lesson.challenge and _objection(verdict)) or Line(words, Tone.HEAD)
    return Cue([line], "", goals=_goal_lines(course, standing), score=_score_words(verdict))


def _after_done(course: Course) -> str:
    if course.part < len(course.lesson.afterwards):
        return "one more thing"
    return "next lesson" if course.has_next else "all lessons"


def _objection(verdict: Verdict) -> Line | None:
    undo = "`z` undoes it"
    if verdict.undos > 1:
        undo = f"That was {verdict.undos} edits ago, and `z` undoes one"
    if verdict.shortcut and verdict.feedback:
        return Line(f"{verdict.feedback} {undo}.", Tone.BAD)
    if verdict.shortcut:
        advice = f"{undo}, and B says what you may change."
        return Line(f"{verdict.shortcut} is not part of this task. {advice}", Tone.BAD)
    if verdict.feedback:
        return Line(verdict.feedback, Tone.WAIT)
    if verdict.is_still_rolling:
        words = "An update is unfinished at the deadline: its new pods have not replaced the old."
        return Line(words, Tone.WAIT)
    return None


def _goal_lines(course: Course, standing: Standing) -> tuple[Line, ...]:
    """This task's goals, and any earlier one that is no longer met."""
    own = course.task.goals
    if standing.verdict is None:
        return tuple(Line(str(goal)) for goal in own)
    outcomes = standing.verdict.outcomes
    shown = [outcome for outcome in outcomes if outcome.expectation in own or not outcome.met]
    return tuple(_goal_line(outcome, standing.was_checked) for outcome in shown)


def _goal_line(outcome: Outcome, was_checked: bool) -> Line:
    """A goal that is not met yet is no failure, until the learner asks for a check."""
    goal = outcome.expectation
    if outcome.met:
        return Line(str(goal), Tone.GOOD)
    if not was_checked:
        return Line(str(goal))
    # A goal's own words may leave out the figure that it needs.
    figures = [text for _, text in goal.bounds if text.isdecimal()]
    if goal.say and not any(letter.isdigit() for letter in goal.say) and figures:
        return Line(f"{goal} (is {outcome.found_in_words}; needs {goal.wanted})", Tone.BAD)
    return Line(f"{goal} (is {outcome.found_in_words})", Tone.BAD)


def _score_words(verdict: Verdict | None) -> str:
    if verdict is None or verdict.score is None or not verdict.passed:
        return ""
    return score_line(verdict.score)


def score_line(score: Score) -> str:
    parts = [f"{money(score.bill)} bill"]
    parts += [f"{money(dollars)} {name}" for name, dollars in score.charges if dollars]
    return f"Score {score.points}: {' + '.join(parts)}, against a par of {money(score.par)}"


def brief_lines(course: Course, standing: Standing) -> list[Line]:
    """All that the banner may have no room for."""
    lesson = course.lesson
    if course.step not in (Step.TASK, Step.DONE) or (course.step is Step.DONE and course.part):
        return cue_of(course, standing).lines

    verdict = standing.verdict
    lines = _paragraphs(course.scene.say)
    if verdict and (objection := _objection(verdict)):
        lines += [_GAP, objection]
    lines += [_GAP, Line(f"Goals, judged at {length(lesson.by_s)}", Tone.HEAD)]
    lines += _goal_lines(course, standing._replace(was_checked=True))
    if lesson.permits:
        lines += [_GAP, Line("You may change", Tone.HEAD)]
        lines += [Line(words, indent=1) for words in dict.fromkeys(map(str, lesson.permits))]
    if lesson.from_start:
        lines.append(Line("Each change counts as made at the start.", Tone.DIM))
    if lesson.challenge and verdict and verdict.score:
        lines += [_GAP, *_score_lines(lesson.challenge, verdict.score)]
    if hints := course.task.hints[: standing.hints]:
        lines += [_GAP, *(Line(f"Hint: {text}", Tone.WAIT) for text in hints)]
    return lines


def _score_lines(challenge: Challenge, score: Score) -> list[Line]:
    rows = [("the bill", score.bill)]
    for charge, (name, dollars) in zip(challenge.charges, score.charges, strict=True):
        unit = CHARGE_UNITS[charge.measure.measure]
        rows.append((f"{name}, at {money(charge.dollars)} for each {unit}", dollars))
    rows += [("in all", score.total), ("par", score.par)]
    rule = f"The score is {PAR} × par ÷ your total. It counts once the goals are met."
    return [
        Line(f"Score {score.points}", Tone.HEAD),
        *(Line(f"{money(dollars):>9}  {name}") for name, dollars in rows),
        Line(rule, Tone.DIM),
    ]


def solution_lines(task: Task) -> list[Line]:
    """As the command bar takes it."""
    lines = []
    for at_s, command in task.solution:
        words = words_of(command)
        if at_s:
            words = f"{into_run(at_s)}: {words}"
        lines.append(Line(words))
    return lines


def _paragraphs(text: str) -> list[Line]:
    return [Line(paragraph) for paragraph in text.split("\n") if paragraph]
