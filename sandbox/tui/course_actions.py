"""A lesson beside the live cluster: its panel and its keys."""

from functools import partial
from typing import TYPE_CHECKING

from sandbox.commands import Refused
from sandbox.documents.problems import BadInput
from sandbox.explain.lines import Line
from sandbox.model.moments import Moment, Stage
from sandbox.tui.base import Actions
from sandbox.tui.dialogs import Choice, Option
from sandbox.tui.rows import set_title
from sandbox.workshop import panel
from sandbox.workshop.course import Course, Step
from sandbox.workshop.lesson import Verdict, examine, solved

if TYPE_CHECKING:
    from sandbox.tui.main_screen import MainScreen

_NEXT = {
    Step.PREDICT: "predict",
    Step.RUN: "run",
    Step.EXPLAIN: "to the task",
    Step.TASK: "check",
    Step.DONE: "next lesson",
}


class CourseActions(Actions):
    def __init__(self, main: "MainScreen") -> None:
        super().__init__(main)
        self.course: Course | None = None
        self.failed: tuple[int, Verdict] | None = (
            None  # the last check, for as long as nothing is edited
        )
        self._saved: object = None

    @property
    def active(self) -> bool:
        return self.course is not None

    def hints(self) -> list[tuple[str, str]]:
        if not self.course:
            return []
        return [
            ("l", _NEXT[self.course.step]),
            *[("h", "hint")] * (self.course.step is Step.TASK),
            ("M", "lessons"),
        ]

    def begin(self, course: Course) -> None:
        """Opens the course's present lesson where it was left."""
        self.course, self.failed, app = course, None, self.app
        session = app.new_session(course.lesson.scenario)
        if course.step in (Step.TASK, Step.DONE) and (saved := course.saved_work()):
            try:
                session = app.new_session(saved)
            except BadInput:
                course.set_aside_work()
        app.begin(session)
        self.main.lesson.display = True
        self.main.lay_out()
        self.main.switch(course.lesson.view)
        if course.step is Step.EXPLAIN:
            self.main.clock.travel(Moment(course.lesson.run_s))
        self.main.say(course.notice, "wait")
        self._turn(course.step)

    def leave(self) -> None:
        self.save()
        self.course, self.main.lesson.display = None, False
        self.main.lay_out()

    def save(self) -> None:
        course, history = self.course, self.session.history
        if (
            course
            and course.step in (Step.TASK, Step.DONE)
            and self._saved != (stamp := (id(history), history.revision, history.engine.moment))
        ):
            self._saved = stamp
            course.save_work(self.session.workspace())

    def check_may_edit(self) -> None:
        if self.course and self.course.step in (Step.PREDICT, Step.RUN):
            raise Refused("the lesson asks for your prediction and its run first; press l")

    def show(self) -> None:
        course, session = self.course, self.session
        if not course:
            return
        # The prediction comes before the clock moves.
        if course.step is Step.PREDICT and (session.running or session.engine.now):
            session.go_to(Moment(0, Stage.BEFORE_SCAN))
            self.main.say("Predict first: press l.", "wait")
        if (
            course.step is Step.RUN and session.history.settled
        ):  # the rest of the run is only waiting
            session.history.seek(max(session.engine.moment, Moment(course.lesson.run_s)))
        if course.step is Step.RUN and session.engine.moment >= Moment(course.lesson.run_s):
            session.stop()
            self._turn(Step.EXPLAIN)
        failed = (
            self.failed[1] if self.failed and self.failed[0] == session.history.revision else None
        )
        set_title(
            self.main.lesson, f"{course.position + 1}/{len(course.lessons)} {course.lesson.title}"
        )
        self.main.lesson.show(panel.lesson_lines(course, session.engine, failed))

    @property
    def predicting(self) -> bool:
        """Until the run is over, the forecast and the admitted sizes are hidden: they would give the answer away."""
        return bool(self.course and self.course.step in (Step.PREDICT, Step.RUN))

    def _turn(self, step: Step) -> None:
        if self.course:
            self.course.turn_to(step)
            self.main.lesson.to_top()
            self.main.foot.redraw()

    def next(self) -> None:
        course, main = self.course, self.main
        if not course:
            main.say("No lesson is open. M lists them.", "wait")
        elif course.step is Step.PREDICT:
            prediction = course.lesson.prediction
            options = [
                (choice.say, partial(self._predict, number))
                for number, choice in enumerate(prediction.choices)
            ]
            self.app.push_screen(
                Choice("Your prediction", options, [Line(prediction.question), Line("")])
            )
        elif course.step is Step.RUN:
            main.clock.travel(Moment(course.lesson.run_s))
        elif course.step is Step.EXPLAIN:
            self._start_task()
        elif course.step is Step.TASK:
            self._check(course)
        elif course.position + 1 < len(course.lessons):
            self._open(course.position + 1)
        else:
            self.menu()

    def _predict(self, number: int) -> None:
        if self.course:
            self.course.predict(number)
            self._turn(Step.RUN)
            if not self.course.lesson.run_s:
                self.main.clock.travel(Moment(0))
            self.main.say("")
            self.main.update()

    def _start_task(self) -> None:
        if self.course:
            self.course.turn_to(Step.TASK)
            self.course.set_aside_work()
            self.begin(self.course)
            self.main.say("The clock is back at 0:00.", "plain")

    def _check(self, course: Course) -> None:
        self.session.stop()
        verdict = examine(course.lesson, self.session.history)
        if verdict.passed:
            self._turn(Step.DONE)
            self.main.clock.travel(Moment(course.lesson.by_s))
        else:
            self.failed = self.session.history.revision, verdict
            self.main.say("Not yet: the panel shows what is missing. h gives a hint.", "wait")

    def hint(self) -> None:
        course = self.course
        if not course or course.step is not Step.TASK:
            self.main.say("Hints come with a lesson's task.", "wait")
        elif course.record.hints < len(course.lesson.hints):
            course.take_hint()
            self.main.say(course.lesson.hints[course.record.hints - 1], "wait")
            self.show()
            self.main.lesson.call_after_refresh(self.main.lesson.to_end)
        else:
            options: list[Option] = [("Let me do it", lambda: None), ("Do it for me", self._solve)]
            course.see_solution()
            self.app.push_screen(
                Choice("The solution", options, [*panel.solution_lines(course.lesson), Line("")])
            )

    def _solve(self) -> None:
        if self.course:
            session = self.app.new_session(self.course.lesson.scenario)
            solved(self.course.lesson, session.history)
            self.app.begin(session)
            self.main.say("The solution is applied; l checks it.", "plain")

    def _open(self, position: int) -> None:
        course = self.course or self.app.course or Course.shipped(self.app.options.home)
        self.save()
        course.open(position)
        self.app.course = course
        self.begin(course)

    def _reset(self) -> None:
        if self.course and self.course.step in (Step.TASK, Step.DONE):
            self._start_task()
        elif self.course:
            self.course.turn_to(Step.PREDICT)
            self.begin(self.course)

    def menu(self) -> None:
        course = self.course or self.app.course or Course.shipped(self.app.options.home)
        options: list[Option] = []
        if self.course:
            options.append(("Start this step again", self._reset))
            options += [("Skip to the next lesson", partial(self._open, course.position + 1))] * (
                course.position + 1 < len(course.lessons)
            )
        for position, lesson in enumerate(course.lessons):
            done = lesson.name in course.records and course.records[lesson.name].step is Step.DONE
            options.append(
                (
                    f"{'✓' if done else ' '} {position + 1:>2} {lesson.title}",
                    partial(self._open, position),
                )
            )
        options.append(
            (
                "Export my results",
                partial(
                    self.main.filing.offer,
                    "Export results",
                    f"results-{course.learner}.yaml",
                    course.results,
                ),
            )
        )
        self.app.push_screen(Choice("Lessons", options))
