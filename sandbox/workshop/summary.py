"""Sums up a room's result files: which predictions went wrong, and where people stopped."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.documents import files
from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.explain.lines import Line, Tone, table
from sandbox.model.text import count
from sandbox.workshop.formats import Step
from sandbox.workshop.results import Results, load_results

_HEADINGS = [
    "lesson",
    "predicted wrong",
    "finished",
    "saw the solution",
    "last open",
    "commonest wrong answer",
]


class LessonSummary(NamedTuple):
    """Each number counts learners."""

    name: str
    started: int
    predicted: int
    wrong: Counter[str]  # by the answer that was given
    finished: int
    saw_solution: int
    stopped_here: int


def read_room(paths: Iterable[str], findings: Findings) -> list[Results]:
    """A learner who handed in twice counts once, with the file that got further.

    A file that holds no results is skipped, with a warning. Raises BadInput if all of them are.
    """
    paths = list(paths)
    handed_in: list[Results] = []
    skipped: list[Problem] = []
    for file in files.expand(paths):
        try:
            handed_in += load_results([file])
        except BadInput as error:
            skipped.append(error.problems[0])
    if not handed_in:
        raise BadInput(skipped)
    skipped += (Problem(str(file), 0, "", "it is not YAML or JSON") for file in _strays(paths))
    findings.warnings += [one._replace(message=f"{one.message} (skipped)") for one in skipped]

    by_learner = {}
    for number, results in enumerate(sorted(handed_in, key=_steps_reached)):
        by_learner[results.learner or str(number)] = results
    return list(by_learner.values())


def _strays(paths: Iterable[str]) -> list[Path]:
    """The files that lie directly in a folder, and that their names rule out."""
    inside = (file for path in map(Path, paths) if path.is_dir() for file in path.glob("[!.]*"))
    return sorted(
        file for file in inside if file.is_file() and file.suffix.lower() not in files.SUFFIXES
    )


def _steps_reached(results: Results) -> int:
    steps = list(Step)
    return sum(1 + steps.index(record.step) for record in results.records.values())


def _summaries(room: list[Results]) -> list[LessonSummary]:
    names = {name for results in room for name in results.records}
    return [_summary(name, room) for name in sorted(names)]


def _summary(name: str, room: list[Results]) -> LessonSummary:
    records = [results.records[name] for results in room if name in results.records]
    answered = [record for record in records if record.predicted]
    return LessonSummary(
        name=name,
        started=len(records),
        predicted=len(answered),
        wrong=Counter(record.predicted for record in answered if not record.right),
        finished=sum(record.step is Step.DONE for record in records),
        saw_solution=sum(record.saw_solution for record in records),
        stopped_here=sum(results.current == name for results in room),
    )


def room_data(room: list[Results]) -> dict[str, Any]:
    lessons = [
        {
            "name": lesson.name,
            "started": lesson.started,
            "predicted": lesson.predicted,
            "wrong": dict(lesson.wrong.most_common()),
            "finished": lesson.finished,
            "sawSolution": lesson.saw_solution,
            "stoppedHere": lesson.stopped_here,
        }
        for lesson in _summaries(room)
    ]
    return {"learners": len(room), "lessons": lessons}


def room_lines(room: list[Results]) -> list[Line]:
    rows = [_HEADINGS, *map(_row, _summaries(room))]
    head, *body = table(rows, right=(1, 2, 3, 4))
    return [Line(count(len(room), "learner"), Tone.HEAD), Line(head, Tone.DIM), *map(Line, body)]


def _row(lesson: LessonSummary) -> list[str]:
    commonest = ""
    if lesson.wrong:
        [(answer, times)] = lesson.wrong.most_common(1)
        commonest = f"{answer} ({times})"
    return [
        lesson.name,
        f"{lesson.wrong.total()} of {lesson.predicted}" if lesson.predicted else "–",
        f"{lesson.finished} of {lesson.started}",
        str(lesson.saw_solution),
        str(lesson.stopped_here),
        commonest,
    ]
