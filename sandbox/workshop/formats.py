"""The declarations of the Lesson, Results and Demo documents. See `scenario.formats`."""

import re
from enum import StrEnum
from typing import Annotated

from msgspec import field

from sandbox.scenario.formats.expectations import AtLeast, AtMost, Exactly, Expectation
from sandbox.scenario.formats.parts import ALWAYS_WRITTEN, Part
from sandbox.scenario.formats.timeline import TimedEntry
from sandbox.scenario.formats.values import Duration, Name, Scalar, about, one_of, parsed

LESSON_VIEWS = ("Cluster", "Workloads", "Timeline", "Settings")
_MOST_COLUMNS = 400
_MOST_ROWS = 200


class Choice(Part, kw_only=True):
    """An answer, with what the measure would be if it were the right one."""

    say: str
    is_: Exactly = field(default=None, name="is")
    at_least: AtLeast = None
    at_most: AtMost = None


class Prediction(Part, kw_only=True):
    """What the learner is asked before the run."""

    question: str
    measure: Expectation
    choices: tuple[Choice, ...]
    answer: Annotated[str, about("What the right choice says")]


class Lesson(Part, kw_only=True):
    """A prediction and a task, on the Scenario that stands beside it."""

    title: str
    misconception: Annotated[str, about("The belief that the lesson corrects")]
    setting: Annotated[str, about("Shown before the prediction")]
    explanation: Annotated[str, about("Shown after the run")]
    task: Annotated[str, about("What the learner must then do")]
    view: Annotated[str, one_of(LESSON_VIEWS), about("The view that it opens in")] = "Cluster"
    prediction: Prediction
    run: Annotated[Duration, about("How long the run that answers the prediction lasts")] = 0
    by: Annotated[Duration, about("When the goals are judged")] = 60
    goals: Annotated[tuple[Expectation, ...], about("The task is done when all are met")]
    hints: Annotated[tuple[str, ...], about("Shown one at a time, on request")] = ()
    solution: Annotated[tuple[TimedEntry, ...], about("Commands that meet the goals")]


class Step(StrEnum):
    """How far a learner has come in a lesson, in order."""

    PREDICT = "predict"
    RUN = "run"
    EXPLAIN = "explain"
    TASK = "task"
    DONE = "done"


class LessonResult(Part, kw_only=True):
    """What a learner did in one lesson."""

    name: str = ""
    step: Annotated[str, one_of(Step), ALWAYS_WRITTEN] = Step.PREDICT.value
    predicted: Annotated[str, about("The first answer that was given")] = ""
    right: bool = False
    hints: Annotated[int, about("How many were taken")] = 0
    saw_solution: bool = False


class Results(Part, kw_only=True):
    """A learner's progress, as it is kept and as it is handed in."""

    learner: Annotated[Name, about("A random name, which tells learners apart")] = ""
    current: Annotated[str, about("The lesson that is open")] = ""
    lessons: Annotated[tuple[LessonResult, ...], ALWAYS_WRITTEN] = ()


def parse_size(text: str) -> tuple[int, int]:
    """Columns and rows."""
    match = re.fullmatch(r"([0-9]{2,3})x([0-9]{2,3})", text)
    if not match or int(match[1]) > _MOST_COLUMNS or int(match[2]) > _MOST_ROWS:
        raise ValueError(f"{text!r} is not a size such as 80x24")
    return int(match[1]), int(match[2])


def _size_text(size: tuple[int, int]) -> str:
    columns, rows = size
    return f"{columns}x{rows}"


Size = Annotated[tuple[int, int], parsed(parse_size, write=_size_text)]


class DemoStep(Part, kw_only=True):
    """Its fields are played in the order caption, keys, type, wait, shot."""

    caption: Annotated[str | None, about('Shown until the next caption; "" clears it')] = None
    keys: Annotated[str, about("Keys to press, separated by spaces")] = ""
    type: Annotated[str, about("Text to type")] = ""
    wait: Annotated[Duration, about("Moves the simulated clock on")] = 0
    shot: Annotated[Name, about("Names a screenshot")] = ""


class Demo(Part, kw_only=True):
    """Keys, waits, captions and screenshots, to be played on a scenario."""

    scenario: Annotated[str, about("A preset, or a path from this file")] = ""
    lesson: Annotated[Scalar, about("A lesson to open, in place of a scenario")] = ""
    size: Annotated[Size, about("Of the screenshots")] = (80, 24)
    theme: Annotated[str, one_of(("dark", "light"))] = "dark"
    ascii: Annotated[bool, about("As the app's --ascii")] = False
    steps: tuple[DemoStep, ...]
