"""Proves a lesson against the simulation, for `learn --check`."""

from collections.abc import Iterator

from sandbox.commands import Refused
from sandbox.kinds import Ref
from sandbox.model.moments import Moment
from sandbox.model.text import money
from sandbox.model.times import length
from sandbox.scenario.timeline import Timeline
from sandbox.simulation.simulation import Simulation
from sandbox.workshop.checking.replaying import play, solution_of, start_of, type_in
from sandbox.workshop.checking.scoring import PAR
from sandbox.workshop.checking.verdicts import Verdict, examine
from sandbox.workshop.lesson import Lesson, Prediction, Scene, Wrong


def faults_of(lesson: Lesson) -> list[str]:
    """Empty if all that it says is true, its solutions pass, and its wrong ones fail."""
    start = start_of(lesson.scenario)
    faults: list[str] = []
    if lesson.prediction:
        faults += _faults_of_prediction(lesson.prediction, _run(start, (), lesson.run_s))
        faults += _faults_of_scene(lesson.opening, start)
    for scene in lesson.watch:
        faults += _faults_of_scene(scene, _run(start, (), scene.at_s))
    try:
        for number in range(len(lesson.tasks)):
            faults += _faults_of_task(lesson, number, start)
    except Refused as refusal:
        return [*faults, f"its solution is refused: {refusal}"]
    try:
        for scene in lesson.afterwards:
            commands = solution_of(lesson) + scene.commands
            faults += _faults_of_scene(scene, _run(start, commands, scene.at_s))
    except Refused as refusal:
        faults.append(f"a command of a scene is refused: {refusal}")
    return faults


def _run(start: Simulation, commands: Timeline, until_s: int | None = None) -> Simulation:
    simulation = start.fork()
    play(commands, simulation)
    if until_s is not None:
        simulation.go_to(Moment(until_s))
    return simulation


def _faults_of_prediction(prediction: Prediction, simulation: Simulation) -> Iterator[str]:
    for number, choice in enumerate(prediction.choices):
        outcome = simulation.judge(choice)
        is_the_answer = number == prediction.answer
        found = f"the simulation gives {outcome.found_in_words}"
        if is_the_answer and not outcome.met:
            yield f'"{choice.say}", the stated answer, is not true: {found}'
        elif outcome.met and not is_the_answer:
            yield f'"{choice.say}", a wrong choice, is true too: {found}'


def _faults_of_scene(scene: Scene, simulation: Simulation) -> Iterator[str]:
    name = f"the scene at {length(scene.at_s)}"
    if isinstance(scene.point, Ref) and simulation.lookup(scene.point) is None:
        yield f"{name} points at {scene.point}, which is not there"
    for outcome in map(simulation.judge, scene.expectations):
        if not outcome.met:
            yield f'{name} misses "{outcome.expectation}": found {outcome.found_in_words}'


def _faults_of_task(lesson: Lesson, number: int, start: Simulation) -> Iterator[str]:
    task = lesson.tasks[number]
    whose = f"task {number + 1}'s" if len(lesson.tasks) > 1 else "its"
    earlier = solution_of(lesson, number)
    yield from _faults_of_scene(task.scene, _run(start, earlier, task.scene.at_s))
    if examine(lesson, _run(start, earlier), number).passed:
        yield f"{whose} goals are met without doing anything"

    verdict = examine(lesson, _run(start, earlier + task.solution), number)
    yield from (f"{whose} solution {fault}" for fault in _faults_of_solution(verdict))
    score = verdict.score
    if score and task is lesson.tasks[-1] and score.points != PAR:
        yield f"its par is {money(score.par)}, but its solution comes to {money(score.total)}"

    for wrong in task.wrong:
        name = "; ".join(wrong.lines)
        attempt = _run(start, earlier)
        try:
            type_in(wrong.lines, attempt)
        except Refused as refusal:
            yield f"the wrong solution `{name}` is refused: {refusal}"
            continue
        if fault := _fault_of_wrong(wrong, examine(lesson, attempt, number)):
            yield f"the wrong solution `{name}` {fault}"


def _faults_of_solution(verdict: Verdict) -> Iterator[str]:
    if verdict.shortcut:
        yield f"is not allowed by mayChange: {verdict.shortcut}"
    if verdict.is_still_rolling:
        yield "leaves an update unfinished at the deadline"
    for outcome in verdict.outcomes:
        if not outcome.met:
            yield f'misses "{outcome.expectation}": found {outcome.found_in_words}'


def _fault_of_wrong(wrong: Wrong, verdict: Verdict) -> str:
    if verdict.passed:
        return "passes"
    if verdict.feedback == wrong.feedback:
        return ""
    if verdict.feedback:
        return f'earns the feedback of another: "{verdict.feedback}"'
    return "fails, but is not recognised; give it a when that is true of it"
