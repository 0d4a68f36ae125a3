"""What the lesson's panel says at each step."""

from sandbox.engine.pods import revision_of
from sandbox.engine.state import State
from sandbox.explain.lines import Line, Tone
from sandbox.kubectl.wording import words_of
from sandbox.model.times import moment
from sandbox.scenario.expect import Outcome, judge
from sandbox.workshop.course import Course, Step
from sandbox.workshop.lesson import Lesson, Verdict

_GAP = Line("")


def _paragraphs(text: str) -> list[Line]:
    return [Line(paragraph) for paragraph in text.split("\n") if paragraph]


def _shortfall(outcome: Outcome) -> str:
    """A goal's own words may leave out the figure that it needs."""
    goal = outcome.expectation
    stated = not goal.say or all(
        text in goal.say or not text.isdecimal() for _, text in goal.bounds
    )
    return f"is {outcome.found}" + f"; needs {goal.wanted}" * (not stated)


def lesson_lines(course: Course, state: State, failed: Verdict | None) -> list[Line]:
    """`failed` is the last check, if nothing has been edited since."""
    lesson, record = course.lesson, course.record
    prediction = lesson.prediction
    if course.step in (Step.PREDICT, Step.RUN):
        lines = [
            Line(f'"{lesson.misconception}"', Tone.DIM),
            _GAP,
            *_paragraphs(lesson.setting),
            _GAP,
            Line(prediction.question, Tone.HEAD),
        ]
        if course.step is Step.PREDICT:
            return [*lines, Line("Press l to answer.", Tone.WAIT)]
        # The misconception makes way, so that the keys stay in sight on a small screen.
        onward = f"Play with space, step with . or press l for {moment(lesson.run_s)}."
        return [*lines[2:], Line(f"You said: {record.predicted}"), Line(onward, Tone.WAIT)]
    if course.step is Step.EXPLAIN:
        answer = prediction.choices[prediction.answer].say
        wrong = [
            Line(f"You said: {record.predicted}", Tone.BAD),
            Line(f"It is: {answer}", Tone.HEAD),
        ]
        verdict = [Line(f"Right: {answer}", Tone.GOOD)] if record.right else wrong
        return [
            *verdict,
            _GAP,
            *_paragraphs(lesson.explanation),
            _GAP,
            Line("Press l for the task.", Tone.WAIT),
        ]

    outcomes = failed.outcomes if failed else [judge(state, goal) for goal in lesson.goals]
    when = (
        f"At {moment(lesson.by_s)} it would be:"
        if failed
        else f"Goals for {moment(lesson.by_s)}, and now:"
    )
    goals = [
        Line(
            str(o.expectation) + ("" if o.met else f" ({_shortfall(o)})"),
            Tone.GOOD if o.met else Tone.BAD,
        )
        for o in outcomes
    ]
    if course.step is Step.DONE:
        last = course.position + 1 == len(course.lessons)
        ending = (
            "That was the last lesson. M exports your results."
            if last
            else "Press l for the next lesson."
        )
        return [Line("Done.", Tone.HEAD), _GAP, *goals, _GAP, Line(ending, Tone.WAIT)]
    lines = [*_paragraphs(lesson.task), _GAP, Line(when, Tone.HEAD), *goals]
    if failed and failed.shortcut:
        lines.append(Line(f"Do it without `{failed.shortcut}`; z undoes.", Tone.BAD))
    if not failed and any(
        pod.revision != revision_of(state, pod.owner) for pod in state.cluster.pods.values()
    ):
        lines.append(Line("Old and new pods both count until the update has rolled.", Tone.DIM))
    if state.now > lesson.by_s:
        lines.append(
            Line(f"Edits after {moment(lesson.by_s)} do not count; t goes back.", Tone.WAIT)
        )
    return [
        *lines,
        Line("Press l to check.", Tone.WAIT),
        *(Line(f"Hint: {text}", Tone.DIM) for text in lesson.hints[: record.hints]),
    ]


def solution_lines(lesson: Lesson) -> list[Line]:
    """As the command bar takes it."""
    return [
        Line(f"at {moment(at_s)}: " * bool(at_s) + words_of(command))
        for at_s, command in lesson.solution
    ]
