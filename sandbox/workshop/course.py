"""A pack of lessons and one learner's way through it. Progress and exported results are the same small document."""

import contextlib
import hashlib
import secrets
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.versions import API_VERSION, own_kind
from sandbox.kinds.read import read_documents
from sandbox.kinds.write import given, to_yaml
from sandbox.model.text import hint
from sandbox.scenario import presets
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.storage import write_atomically
from sandbox.workshop.lesson import Lesson, load_lesson

SHIPPED = presets.FOLDER / "lessons"


class Step(StrEnum):
    PREDICT = "predict"
    RUN = "run"
    EXPLAIN = "explain"
    TASK = "task"
    DONE = "done"


class Record(NamedTuple):
    step: Step = Step.PREDICT
    predicted: str = ""  # the first answer, which is the one that tells an instructor something
    right: bool = False
    hints: int = 0
    saw_solution: bool = False


class Results(NamedTuple):
    learner: str
    current: str
    records: dict[str, Record]


def read_results(document: Fields) -> Results:
    if own_kind(document) != "Results":
        document.error("kind", "expected a learner's results, of kind: Results")
        return Results("", "", {})
    spec = document.child("spec")
    spec.only(("learner", "current", "lessons"))
    records = {}
    for fields in spec.each("lessons"):
        fields.only(("name", "step", "predicted", "right", "hints", "sawSolution"))
        step = Step(fields.choice("step", list(Step), Step.PREDICT))
        records[fields.text("name")] = Record(
            step,
            fields.text("predicted"),
            fields.flag("right"),
            fields.integer("hints"),
            fields.flag("sawSolution"),
        )
    return Results(spec.name("learner"), spec.text("current"), records)


def lesson_files(folder: Path) -> list[Path]:
    files = (
        [folder]
        if folder.is_file()
        else sorted(path for path in folder.iterdir() if path.suffix in (".yaml", ".yml"))
    )
    if not files:
        raise BadInput(f"{folder}: this folder has no lesson; each is one .yaml file")
    return files


class Course:
    def __init__(self, source: Path, home: Path | None) -> None:
        """`source` is a folder of lessons, or one lesson. Without a `home`, progress is not kept."""
        self.lessons = [load_lesson(path) for path in lesson_files(source)]
        pack = (
            "course"
            if source == SHIPPED
            else f"{source.stem}-{hashlib.sha256(bytes(source.resolve())).hexdigest()[:8]}"
        )
        self.folder = home / "lessons" / pack if home else None
        self.learner, self.position, self.notice = secrets.token_hex(3), 0, ""
        self.records: dict[str, Record] = {}
        if self.folder and (self.folder / "progress.yaml").exists():
            self._resume(self.folder / "progress.yaml")

    @classmethod
    def shipped(cls, home: Path | None) -> "Course":
        return cls(SHIPPED, home)

    def _resume(self, path: Path) -> None:
        findings = Findings()
        try:
            found = [read_results(document) for document in read_documents([str(path)], findings)]
            findings.check()
            if len(found) != 1:
                raise BadInput(f"{path}: expected one document of kind: Results")
        except BadInput as error:
            self.folder, self.notice = (
                None,
                f"Progress is not kept, and its file is left alone: {error}",
            )
            return
        self.learner, current, self.records = found[0]
        self.position = next(
            (n for n, lesson in enumerate(self.lessons) if lesson.name == current), 0
        )

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.position]

    @property
    def record(self) -> Record:
        return self.records.get(self.lesson.name, Record())

    @property
    def step(self) -> Step:
        return self.record.step

    def find(self, word: str) -> int:
        """A lesson by its number or its name, with or without the number in front."""
        for position, lesson in enumerate(self.lessons):
            if word in (lesson.name, lesson.name.lstrip("0123456789-")) or word.lstrip("0") == str(
                position + 1
            ):
                return position
        raise BadInput(
            f"{word}: no such lesson, file or folder; {hint(word, [lesson.name for lesson in self.lessons])}"
        )

    def open(self, position: int) -> None:
        self.position = position
        self._keep(self.record)

    def turn_to(self, step: Step) -> None:
        self._keep(self.record._replace(step=step))

    def predict(self, number: int) -> None:
        prediction = self.lesson.prediction
        if not self.record.predicted:
            self._keep(
                self.record._replace(
                    predicted=prediction.choices[number].say, right=number == prediction.answer
                )
            )

    def take_hint(self) -> None:
        self._keep(self.record._replace(hints=self.record.hints + 1))

    def see_solution(self) -> None:
        self._keep(self.record._replace(saw_solution=True))

    def results(self) -> str:
        lessons = [
            given(
                name=name,
                step=str(r.step),
                predicted=r.predicted,
                right=r.right,
                hints=r.hints or None,
                sawSolution=r.saw_solution,
            )
            for name, r in self.records.items()
        ]
        spec = {"learner": self.learner, "current": self.lesson.name, "lessons": lessons}
        return to_yaml([{"apiVersion": API_VERSION, "kind": "Results", "spec": spec}])

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.folder, self.notice = None, f"Progress cannot be kept: {error.strerror}"

    def _write(self, name: str, text: str) -> None:
        if self.folder:
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
                write_atomically(self.folder / name, text)

    def _keep(self, record: Record) -> None:
        self.records[self.lesson.name] = record
        self._write("progress.yaml", self.results())

    # The learner's edits in the task are an ordinary workspace.

    def save_work(self, workspace: str) -> None:
        self._write(f"{self.lesson.name}.work.yaml", workspace)

    def saved_work(self) -> Scenario | None:
        path = self.folder and self.folder / f"{self.lesson.name}.work.yaml"
        try:
            return load(str(path)) if path and path.exists() else None
        except BadInput:
            self.set_aside_work()
            return None

    def set_aside_work(self) -> None:
        path = self.folder and self.folder / f"{self.lesson.name}.work.yaml"
        if path and path.exists():
            with self._writing():
                path.replace(path.with_suffix(".old.yaml"))
