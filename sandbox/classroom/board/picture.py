"""What the board shows, as JSON. What is not revealed is not sent."""

from collections import Counter
from typing import Any

from sandbox.classroom.board.watch import Standing, Watch
from sandbox.model.text import count
from sandbox.workshop.course import Step
from sandbox.workshop.lesson import Lesson

Data = dict[str, Any]

FAILED_CHECKS_WHEN_STUCK = 3
CHALLENGE_PATIENCE = 3  # times --stuck-after: a challenge is one long step
_DOING = {
    Step.PREDICT: "predicting",
    Step.RUN: "watching the run",
    Step.EXPLAIN: "reading why",
    Step.TASK: "at the task",
    Step.DONE: "done",
}


def picture(watch: Watch, stuck_s: int) -> Data:
    standings = watch.standings()
    room = watch.seats.folder.room
    return {
        "learners": [_learner(standing, stuck_s) for standing in standings],
        "lessons": [
            _lesson(lesson, standings, room.revealed.get(lesson.name))
            for lesson in watch.lessons.values()
        ],
        "ranking": _ranking(list(watch.lessons), standings),
        "sentTo": room.summons.lesson,
    }


def _learner(standing: Standing, stuck_s: int) -> Data:
    learner = standing.visitor.learner
    return {
        "number": learner.number,
        "name": learner.name,
        "present": standing.visitor.is_present,
        "lesson": standing.lesson.name if standing.lesson else None,
        "step": str(standing.record.step) if standing.lesson else None,
        "progress": _progress(standing),
        "doing": _doing(standing),
        "seconds": int(learner.step_s),
        "stuck": _why_stuck(standing, stuck_s),
    }


def _doing(standing: Standing) -> str:
    if standing.lesson is None:
        scenario = standing.place.scenario
        return f"exploring {scenario}" if scenario else "at the start"
    lesson = standing.lesson
    record = standing.record
    if lesson.challenge:
        if record.score is not None:
            return f"scored {record.score}"
        return "saw the solution" if record.saw_solution else "at the challenge"
    step, part = lesson.nearest_place(record.step, record.part)
    if step is Step.TASK and len(lesson.tasks) > 1:
        return f"task {part + 1} of {len(lesson.tasks)}"
    return _DOING[step]


def _progress(standing: Standing) -> Data:
    """In the steps that the learner's own banner counts."""
    lesson = standing.lesson
    if lesson is None:
        return {"reached": 0, "of": 1}
    place = lesson.nearest_place(standing.record.step, standing.record.part)
    return {"reached": 1 + lesson.places.index(place), "of": len(lesson.places)}


def _why_stuck(standing: Standing, stuck_s: int) -> str | None:
    record = standing.record
    if not standing.visitor.is_present or not standing.lesson or record.step is Step.DONE:
        return None
    if record.failed_checks >= FAILED_CHECKS_WHEN_STUCK:
        return count(record.failed_checks, "failed check")
    if standing.lesson.challenge:
        stuck_s *= CHALLENGE_PATIENCE
    if standing.visitor.learner.step_s >= stuck_s:
        return "long on this step"
    return None


def _lesson(lesson: Lesson, standings: list[Standing], revealed: str | None) -> Data:
    records = [one.records[lesson.name] for one in standings if lesson.name in one.records]
    votes = Counter(record.predicted for record in records if record.predicted)
    return {
        "name": lesson.name,
        "title": lesson.title,
        "challenge": lesson.challenge is not None,
        "here": sum(one.lesson is lesson and one.visitor.is_present for one in standings),
        "started": len(records),
        "done": sum(record.step is Step.DONE for record in records),
        "prediction": _prediction(lesson, votes, revealed),
    }


def _prediction(lesson: Lesson, votes: Counter[str], revealed: str | None) -> Data | None:
    prediction = lesson.prediction
    if not prediction:
        return None
    choices: list[Data] = [{"say": choice.say} for choice in prediction.choices]
    if revealed:
        for choice in choices:
            choice["votes"] = votes[choice["say"]]
    if revealed == "answer":
        choices[prediction.answer]["right"] = True
    return {
        "question": prediction.question,
        "answered": votes.total(),
        "revealed": revealed,
        "choices": choices,
    }


def _ranking(lessons: list[str], standings: list[Standing]) -> list[Data]:
    """By the sum of each learner's best scores. Equal sums share a rank."""
    rows: list[Data] = []
    for standing in standings:
        scores = {
            name: record.score
            for name, record in standing.records.items()
            if name in lessons and record.score is not None
        }
        if scores:
            learner = standing.visitor.learner
            total = sum(scores.values())
            rows.append(
                {"number": learner.number, "name": learner.name, "scores": scores, "total": total}
            )

    rows.sort(key=lambda row: -row["total"])
    totals = [row["total"] for row in rows]
    return [{"rank": 1 + totals.index(row["total"]), **row} for row in rows]
