"""A lesson as it is read from its file: a scenario with a prediction, a task and goals."""

from pathlib import Path
from typing import NamedTuple

from sandbox.documents.problems import BadInput, Problem
from sandbox.scenario.expect import (
    Expectation,
    bounds_of,
    check_bounded,
    check_bounds,
    expectations_from,
    measure_from,
)
from sandbox.scenario.formats.parts import read
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.timeline import Timeline, timeline_from
from sandbox.workshop import formats as declared


class Prediction(NamedTuple):
    question: str
    choices: tuple[Expectation, ...]  # each says what the run would show if it were the right one
    answer: int


class Lesson(NamedTuple):
    name: str
    scenario: Scenario
    title: str
    misconception: str
    setting: str
    explanation: str
    task: str
    view: str
    prediction: Prediction
    run_s: int  # how long the run that answers the prediction lasts
    by_s: int  # when the goals are judged
    goals: tuple[Expectation, ...]
    hints: tuple[str, ...]
    solution: Timeline


def load_lesson(path: Path) -> Lesson:
    """Raises BadInput."""
    scenario = load(str(path))
    document = scenario.companions.get("Lesson")
    if document is None:
        message = "a lesson needs a document of kind: Lesson beside its Scenario"
        raise BadInput([Problem(str(path), 1, "", message)])

    spec = read(declared.Lesson, document.child("spec"))
    if any(goal.at is not None for goal in spec.goals):
        spec.place.error("goals", "a goal has no at: all are judged at the lesson's by")
    lesson = Lesson(
        name=path.stem,
        scenario=scenario,
        title=spec.title.strip(),
        misconception=spec.misconception.strip(),
        setting=spec.setting.strip(),
        explanation=spec.explanation.strip(),
        task=spec.task.strip(),
        view=spec.view,
        prediction=_prediction_from(spec.prediction),
        run_s=spec.run,
        by_s=spec.by,
        goals=expectations_from(spec.goals),
        hints=spec.hints,
        solution=timeline_from(spec.solution, path.parent),
    )
    document.findings.check()
    return lesson


def _prediction_from(given: declared.Prediction) -> Prediction:
    says = [choice.say for choice in given.choices]
    if len(set(says)) < len(says):
        given.place.error("choices", "two choices say the same")

    answer = 0
    if says and (said := given.place.choice("answer", says)):
        answer = says.index(said)

    choices: tuple[Expectation, ...] = ()
    if measure := measure_from(given.measure):
        choices = tuple(_choice_from(choice, measure) for choice in given.choices)
    return Prediction(given.question.strip(), choices, answer)


def _choice_from(given: declared.Choice, measure: Expectation) -> Expectation:
    """A bound that stands in the measure counts for every choice that has no other."""
    own_bounds = bounds_of(given.is_, given.at_least, given.at_most)
    bounds = dict(measure.bounds + own_bounds)
    choice = measure._replace(bounds=tuple(bounds.items()), say=given.say)
    check_bounds(choice, given.place)
    check_bounded(choice, given.place)
    return choice
