"""Sums up a room's result files: which predictions went wrong, and where people stopped."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from sandbox.documents.problems import Findings
from sandbox.explain.lines import Line, Tone, table
from sandbox.kinds.read import read_documents
from sandbox.model.text import count
from sandbox.workshop.course import Results, Step, read_results


def read_room(paths: Iterable[str]) -> list[Results]:
    """A learner who handed in twice counts once, with the file that got further."""
    findings = Findings()
    found = [read_results(document) for document in read_documents(paths, findings)]
    findings.check()
    found.sort(
        key=lambda results: sum(
            1 + list(Step).index(record.step) for record in results.records.values()
        )
    )
    return list(
        {results.learner or str(number): results for number, results in enumerate(found)}.values()
    )


def room_data(room: list[Results]) -> dict[str, Any]:
    lessons = []
    for name in sorted({name for results in room for name in results.records}):
        records = [results.records[name] for results in room if name in results.records]
        lessons.append(
            {
                "name": name,
                "started": len(records),
                "predicted": sum(bool(record.predicted) for record in records),
                "wrong": dict(
                    Counter(
                        r.predicted for r in records if r.predicted and not r.right
                    ).most_common()
                ),
                "finished": sum(record.step is Step.DONE for record in records),
                "sawSolution": sum(record.saw_solution for record in records),
                "stoppedHere": sum(results.current == name for results in room),
            }
        )
    return {"learners": len(room), "lessons": lessons}


def room_lines(data: dict[str, Any]) -> list[Line]:
    rows = [
        [
            "lesson",
            "predicted wrong",
            "finished",
            "saw the solution",
            "stopped here",
            "commonest wrong answer",
        ]
    ]
    for lesson in data["lessons"]:
        wrong = lesson["wrong"]
        rows.append(
            [
                lesson["name"],
                f"{sum(wrong.values())} of {lesson['predicted']}",
                f"{lesson['finished']} of {lesson['started']}",
                str(lesson["sawSolution"]),
                str(lesson["stoppedHere"]),
                next((f"{answer} ({number})" for answer, number in wrong.items()), ""),
            ]
        )
    head, *body = table(rows, right=(1, 2, 3, 4))
    return [
        Line(count(data["learners"], "learner"), Tone.HEAD),
        Line(head, Tone.DIM),
        *map(Line, body),
    ]
