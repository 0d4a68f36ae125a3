"""A lesson: a scenario with a prediction, a task and goals. Each can be proven against the engine."""

import json
from pathlib import Path
from typing import NamedTuple

from sandbox import commands
from sandbox.commands import Command, Refused
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Problem
from sandbox.kinds import Ref, Workload
from sandbox.kubectl.wording import words_of
from sandbox.model.moments import Moment
from sandbox.scenario.expect import COMPARISONS, Expectation, Outcome, judge, read_expectation
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.timeline import read_timeline
from sandbox.simulation.history import History

TEXTS = ("title", "misconception", "setting", "explanation", "task")
LESSON_FIELDS = (*TEXTS, "view", "prediction", "run", "by", "goals", "hints", "solution")
NEEDED = (*TEXTS, "prediction", "goals", "solution")
PREDICTION_FIELDS = ("question", "measure", "choices", "answer")
CHOICE_FIELDS = ("say", *COMPARISONS)
LESSON_VIEWS = ("Cluster", "Workloads", "Timeline", "Settings")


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
    solution: tuple[tuple[int, Command], ...]


def _prediction(fields: Fields) -> Prediction:
    fields.only(PREDICTION_FIELDS)
    fields.need(*PREDICTION_FIELDS)
    measure = fields.child("measure")
    read_expectation(measure, bounded=False)
    fields.findings.check()  # or each choice would repeat a mistake in the measure
    choices = []
    for choice in fields.each("choices"):
        choice.only(CHOICE_FIELDS)
        choice.need("say")
        whole = Fields(
            {**measure.data, **choice.data}, choice.file, choice.findings, choice.line, choice.path
        )
        choices.append(read_expectation(whole))
    says = [choice.say for choice in choices]
    if len(set(says)) < len(says):
        fields.error("choices", "two choices say the same")
    answer = fields.choice("answer", says)
    return Prediction(
        fields.text("question").strip(), tuple(choices), says.index(answer) if answer else 0
    )


def load_lesson(path: Path) -> Lesson:
    scenario = load(str(path))
    if "Lesson" not in scenario.companions:
        raise BadInput(
            [
                Problem(
                    str(path),
                    1,
                    "",
                    "a lesson needs a document of kind: Lesson beside its Scenario",
                )
            ]
        )
    spec = scenario.companions["Lesson"].child("spec")
    spec.only(LESSON_FIELDS)
    spec.need(*NEEDED)
    title, misconception, setting, explanation, task = (spec.text(key).strip() for key in TEXTS)
    goals = tuple(map(read_expectation, spec.each("goals")))
    if any(goal.at_s is not None for goal in goals):
        spec.error("goals", "a goal has no at: all are judged at the lesson's by")
    lesson = Lesson(
        path.stem,
        scenario,
        title,
        misconception,
        setting,
        explanation,
        task,
        spec.choice("view", LESSON_VIEWS, "Cluster"),
        _prediction(spec.child("prediction")),
        spec.duration("run"),
        spec.duration("by", 60),
        goals,
        spec.texts("hints"),
        read_timeline(spec, "solution", path.parent),
    )
    spec.findings.check()
    return lesson


class Verdict(NamedTuple):
    outcomes: list[Outcome]
    shortcut: str = ""  # an edit that the task does not allow

    @property
    def passed(self) -> bool:
        return not self.shortcut and all(outcome.met for outcome in self.outcomes)


def _empties(command: Command) -> Ref | None:
    """The workload that a command leaves without replicas, however it is worded."""
    match command:
        case commands.Scale(ref, 0) | commands.Apply(Workload(ref=ref, replicas=0)):
            return ref
        case commands.Patch(ref, patch):
            spec = json.loads(patch).get("spec")
            return ref if isinstance(spec, dict) and spec.get("replicas") == 0 else None
    return None


def _is_shortcut(command: Command, own: set[Ref], history: History) -> bool:
    """Taking away what the lesson is about, or changing the rules of the game."""
    if emptied := _empties(command):
        setup = history.setup
        scripted = [
            *(command for _, command in setup.timeline),
            *map(commands.Apply, setup.objects),
        ]
        # To edit a workload that the lesson itself has at 0 is to apply it with 0 replicas.
        editing = not isinstance(command, commands.Scale) and emptied in map(_empties, scripted)
        return emptied not in own and not editing
    match command:
        case commands.Delete(ref) if ref.kind == "Pod":  # an owned pod comes back
            bare = (
                item.ref
                for item in history.setup.objects
                if isinstance(item, Workload) and not item.owner
            )
            return ref in bare
        case commands.Delete(ref):
            return ref not in own
        case commands.SetPool(nodes=nodes):
            return nodes is not None
    return isinstance(
        command,
        commands.Finish | commands.Fault | commands.SetRules | commands.SetProfile | commands.Dial,
    )


def examine(lesson: Lesson, history: History) -> Verdict:
    """Judges the goals on a copy, at the lesson's deadline."""
    trial = history.copy()
    trial.seek(Moment(lesson.by_s))
    made = [command for edit in trial.branch.edits[: trial.applied] for command in edit.commands]
    setup = history.setup
    given = {
        item.ref for item in (*setup.objects, *setup.loads, *(pool for pool, _ in setup.pools))
    }
    given |= {item.owner for item in setup.objects if isinstance(item, Workload) and item.owner}
    given |= {
        command.item.ref for _, command in setup.timeline if isinstance(command, commands.Apply)
    }
    applied = {command.item.ref for command in made if isinstance(command, commands.Apply)}
    own = {ref for ref in applied - given if ref.kind != "Node"}
    taught = [command for _, command in lesson.solution]
    shortcuts = (
        command for command in made if command not in taught and _is_shortcut(command, own, history)
    )
    return Verdict(
        [judge(trial.engine, goal) for goal in lesson.goals], next(map(words_of, shortcuts), "")
    )


def solved(lesson: Lesson, history: History) -> History:
    for at_s, command in lesson.solution:
        if at_s > history.engine.now:
            history.seek(Moment(at_s))
        history.submit([command])
    return history


def faults_of(lesson: Lesson) -> list[str]:
    """Empty if its stated answer is the engine's, its start fails, and its solution passes."""
    faults, setup = [], lesson.scenario.setup
    run = History(setup)
    run.seek(Moment(lesson.run_s))
    for number, choice in enumerate(lesson.prediction.choices):
        outcome = judge(run.engine, choice)
        if outcome.met != (number == lesson.prediction.answer):
            role = (
                "a wrong choice, holds too" if outcome.met else "the stated answer, does not hold"
            )
            faults.append(f'"{choice.say}", {role}: the engine gives {outcome.found}')
    if examine(lesson, History(setup)).passed:
        faults.append("its goals are met without doing anything")
    try:
        outcomes = examine(lesson, solved(lesson, History(setup))).outcomes
    except Refused as refusal:
        return [*faults, f"its solution is refused: {refusal}"]
    return faults + [
        f'its solution misses "{o.expectation}": found {o.found}' for o in outcomes if not o.met
    ]
