"""A lesson above the live cluster: its banner, its keys, and the way from step to step."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from textual.binding import BindingType

from sandbox.commands import Edit, Refused
from sandbox.documents.problems import BadInput
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Ref
from sandbox.model.moments import Moment
from sandbox.model.times import MINUTE_S
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs import on_demand
from sandbox.tui.dialogs.choice import Choice, Option
from sandbox.tui.frame.lesson_banner import USUAL_ROWS, Heading, banner_rows
from sandbox.tui.keys import Hint, Key, Topic
from sandbox.tui.look import Spans
from sandbox.tui.messages import Offer, Opened, PageName, ServeApi, ShowPage, ShowScene, Travel
from sandbox.tui.session import PREDICT_FIRST, START, Session
from sandbox.tui.widgets.painted import Canvas
from sandbox.tui.widgets.part import Part
from sandbox.workshop.checking.replaying import moved_to_start, play, solution_of
from sandbox.workshop.checking.verdicts import Verdict, examine
from sandbox.workshop.course import Course, Step
from sandbox.workshop.cues import Cue, Standing, brief_lines, cue_of, score_line, solution_lines
from sandbox.workshop.lesson import Scene

key = partial(Key, topic=Topic.LESSONS)
GO_ON = key("l", "go_on_with_lesson", "Go on with the lesson")
HINT = key("h", "hint", "A hint, and at last the solution", label="hint")
BRIEF = key("B", "brief", "The brief: goals, what may be changed, the score", label="brief")
MENU = key("M", "lessons", "Lessons: reset, skip, open another, export results", label="lessons")


class Judged(NamedTuple):
    """It stands until something is edited, wherever the clock goes."""

    edits: tuple[Edit, ...]
    task: int
    verdict: Verdict
    was_checked: bool = False


class LessonPanel(Canvas, Part):
    BINDINGS: ClassVar[list[BindingType]] = [GO_ON, HINT, BRIEF, MENU]

    def __init__(self, session: Session) -> None:
        super().__init__(self._draw_banner, "lesson")
        self.session = session
        self.display = False
        self.course: Course | None = None  # while one of its lessons is open
        self.has_terminal = False  # the API is served
        self.last_course: Course | None = None
        self._judged: Judged | None = None
        self._hints_shown = 0
        self._shown: tuple[Heading, Cue] | None = None
        self._saved_position: object = None

    @property
    def hints(self) -> list[Hint]:
        """The banner has the key that goes on. For a prediction it is the only way forward."""
        if self.course is None:
            return []
        if self.course.step is Step.PREDICT:
            return [GO_ON.hint._replace(label="predict"), MENU.hint]
        if self.course.step is Step.TASK:
            return [HINT.hint, BRIEF.hint, MENU.hint]
        return [MENU.hint]

    # Opening and leaving

    def begin(self, course: Course) -> None:
        """Opens the course's present lesson where it was left."""
        self.course = self.last_course = course
        self.display = self.session.in_lesson = True
        self._open_run(self._where_it_was_left(course))
        self._turn_to(course, course.step, course.part)
        if course.part == 0:
            self._hints_shown = course.record.hints
        if course.lesson.kubectl:
            self.send(ServeApi())
        if course.notice:
            self.say(course.notice, Tone.WAIT)

    def _where_it_was_left(self, course: Course) -> Simulation:
        simulation = self._at_start(course)
        if course.step is Step.DONE and course.part:
            play(solution_of(course.lesson) + course.scene.commands, simulation)
        elif course.has_own_work and (saved := course.saved_work()):
            try:
                return self.session.files.simulate(saved)
            except BadInput:
                course.set_aside_work()
        return simulation

    def _at_start(self, course: Course) -> Simulation:
        return self.session.files.simulate(course.lesson.scenario)

    def _open_run(self, simulation: Simulation) -> None:
        self._judged = None
        self.session.open(simulation)
        self.send(Opened())

    def leave(self) -> None:
        self.save_work()
        self.course = None
        self.display = self.session.in_lesson = False
        self.session.predicting = self.session.watching = False
        self.session.pointed = None

    def save_work(self) -> None:
        session = self.session
        if self.course is None or not self.course.has_own_work:
            return
        if self._saved_position != session.position:
            self._saved_position = session.position
            self.course.save_work(session.simulation.workspace_text())

    def _turn_to(self, course: Course, step: Step, part: int = 0) -> None:
        session = self.session
        course.turn_to(step, part)
        self._hints_shown = 0
        session.predicting = step is Step.PREDICT
        session.watching = step in (Step.PREDICT, Step.RUN)
        if step in (Step.RUN, Step.EXPLAIN) and session.history.branch.edits:
            # A what-if was taken up, and the words are fixed.
            self._open_run(self._at_start(course))
        scene = course.scene
        if self._sets_the_clock(course):
            self._go_to(Moment(scene.at_s))
        self._show_scene(scene)

    def _sets_the_clock(self, course: Course) -> bool:
        if course.has_own_work:
            return course.step is Step.TASK and course.scene.at_s > 0
        return course.step is not Step.PREDICT and course.scene is not course.lesson.opening

    def _go_to(self, moment: Moment) -> None:
        self.session.go_to(moment)
        if self.session.goal and not self.session.large:  # what is pointed at must be there
            self.session.stop()
            self.session.simulation.go_to(moment)

    def _show_scene(self, scene: Scene) -> None:
        self.say("")
        self.send(ShowScene(PageName(scene.view), scene.point))

    # Following the session

    def follow_session(self) -> None:
        """Whichever key has moved the clock, the lesson's step follows it or turns it back."""
        course = self.course
        if course is None:
            return
        if course.step is Step.PREDICT:
            self._keep_at_start()
        elif course.step is Step.RUN:
            self._follow_run(course)
        elif course.has_own_work and not self.session.large:
            self._judge(course)
        shown = (_heading_of(course), cue_of(course, self._standing(course)))
        if shown != self._shown:
            self._shown = shown
            self.fit_to_screen()

    def _keep_at_start(self) -> None:
        if self.session.running or self.session.simulation.now:
            self.session.go_to(START)
            self.say(PREDICT_FIRST, Tone.WAIT)

    def keeps_back(self, request: ShowPage) -> bool:
        """Before the prediction, the views that would give the answer away do not open."""
        course = self.course
        if course is None or course.step is not Step.PREDICT or request.name == course.scene.view:
            return False
        if request.name in (PageName.WORKLOADS, PageName.SETTINGS):
            return False
        self.say(PREDICT_FIRST, Tone.WAIT)
        return True

    def _follow_run(self, course: Course) -> None:
        """The clock stops at the next scene, which then opens."""
        session = self.session
        step, part = _next_place(course)
        due = Moment(course.lesson.scene_at(step, part).at_s)
        if course.lesson.watch and due.time_s == course.scene.at_s:
            if session.simulation.moment <= due:
                return
        elif session.history.settled and (session.running or not course.lesson.watch):
            session.simulation.go_to(max(session.simulation.moment, due))  # the rest is waiting
        if session.simulation.moment >= due:
            self._turn_to(course, step, part)

    def _judge(self, course: Course) -> Judged:
        session = self.session
        task = course.lesson.tasks.index(course.task)
        judged = self._judged
        if judged and (judged.edits, judged.task) == (session.history.branch.edits, task):
            return judged
        if course.lesson.from_start:
            self._move_edits_to_start()
            was_undone = judged and len(session.history.branch.edits) < len(judged.edits)
            if was_undone and not session.simulation.now:  # an undo goes to its edit's moment
                self._go_to(Moment(course.scene.at_s))
        verdict = examine(course.lesson, session.simulation, task)
        if verdict.passed and verdict.score and course.step is Step.DONE:
            course.earn(verdict.score.points)
        self._judged = Judged(session.history.branch.edits, task, verdict)
        return self._judged

    def _move_edits_to_start(self) -> None:
        """So the picture shows what the check sees: this moment, had they been made in time."""
        session = self.session
        try:
            moved = moved_to_start(session.simulation)
        except Refused:  # the verdict says so
            return
        if moved:
            moved.go_to(session.simulation.moment)
            session.take_up(moved)

    def _standing(self, course: Course) -> Standing:
        judged = self._judged
        if judged and judged.edits != self.session.history.branch.edits:
            judged = None
        return Standing(
            verdict=judged.verdict if judged and course.has_own_work else None,
            was_checked=bool(judged and judged.was_checked),
            now_s=self.session.simulation.now,
            hints=self._hints_shown,
            has_terminal=self.has_terminal,
        )

    # Drawing

    def fit_to_screen(self) -> None:
        self.styles.height = len(self._draw_banner(self.app.size.width, 0)) or USUAL_ROWS
        self.redraw()

    def _draw_banner(self, width: int, _height: int) -> list[Spans]:
        if self._shown is None:
            return []
        return banner_rows(*self._shown, width, most_rows=self.app.size.height // 3)

    def on_click(self) -> None:
        self.action_brief()

    # Going on

    def action_go_on_with_lesson(self) -> None:
        course = self.course
        if course is None:
            self.say("No lesson is open. M lists them.", Tone.WAIT)
            return
        match course.step:
            case Step.PREDICT:
                self._ask_for_prediction(course)
            case Step.RUN if self.session.options.keys_version == 1:
                self._turn_to(course, Step.EXPLAIN)
            case Step.RUN:
                self._turn_to(course, *_next_place(course))
            case Step.EXPLAIN:
                self._start_tasks(course)
            case Step.TASK:
                self._check(course)
            case Step.DONE:
                self._go_on_from_done(course)

    def _ask_for_prediction(self, course: Course) -> None:
        prediction = course.lesson.prediction
        assert prediction
        options = [(choice.say, number) for number, choice in enumerate(prediction.choices)]
        menu = Choice("Your prediction", options, [Line(prediction.question), Line("")])
        self.ask(menu, partial(self._predict, course))

    def _predict(self, course: Course, number: int) -> None:
        course.predict(number)
        has_a_run = course.lesson.run_s or course.lesson.watch
        self._turn_to(course, Step.RUN if has_a_run else Step.EXPLAIN)

    def _start_tasks(self, course: Course) -> None:
        course.turn_to(Step.TASK)
        course.set_aside_work()
        self.begin(course)
        self._hints_shown = 0
        if course.lesson.from_start:
            self.say("Each change counts as made at the start, and the picture follows at once.")
        else:
            self.say("The clock is back at the start.")

    def _check(self, course: Course) -> None:
        self.pause()
        judged = self._judge(course)
        verdict = judged.verdict
        if not verdict.passed:
            self._judged = judged._replace(was_checked=True)
            course.fail_check()
            self.say("Not yet. h gives a hint, and B has the whole task.", Tone.WAIT)
            return
        if verdict.score:
            course.earn(verdict.score.points)
        self._turn_to(course, *_next_place(course))
        if course.step is Step.DONE:
            settled = Moment(min(course.lesson.by_s, verdict.quiet_from_s + MINUTE_S))
            self.send(Travel(max(self.session.simulation.moment, settled)))
        if verdict.score:
            self.say(f"{score_line(verdict.score)}.", Tone.GOOD)

    def _go_on_from_done(self, course: Course) -> None:
        has_more = course.part < len(course.lesson.afterwards)
        if has_more and self.session.options.keys_version > 1:
            self.save_work()
            course.turn_to(Step.DONE, course.part + 1)
            self.begin(course)
        elif course.has_next:
            self._open(course, course.position + 1)
        else:
            self.action_lessons()

    # Help with a task

    def action_brief(self) -> None:
        course = self.course
        if course is None:
            self.say("No lesson is open. M lists them.", Tone.WAIT)
            return
        lines = brief_lines(course, self._standing(course))
        self.app.push_screen(on_demand.Reader[None](course.lesson.title, lines))

    def action_hint(self) -> None:
        course = self.course
        if course is None or course.step is not Step.TASK:
            self.say("Hints come with a lesson's task.", Tone.WAIT)
        elif self._hints_shown < len(course.task.hints):
            hint = course.task.hints[self._hints_shown]
            self._hints_shown += 1
            is_last = self._hints_shown == len(course.task.hints)
            self.say(f"{'Last hint' if is_last else 'Hint'}: {hint}", Tone.WAIT)
            course.take_hint()
        elif course.lesson.challenge and not course.record.saw_solution:
            options: list[Option[Course]] = [("Keep trying", None), ("Show it", course)]
            warning = Line("Once you have seen it, no further score of yours counts here.")
            self.ask(Choice("The solution?", options, [warning, Line("")]), self._show_solution)
        else:
            self._show_solution(course)

    def _show_solution(self, course: Course) -> None:
        course.see_solution()
        options: list[Option[Course]] = [("Let me do it", None), ("Do it for me", course)]
        lines = [*solution_lines(course.task), Line("")]
        self.ask(Choice("The solution", options, lines), self._solve)

    def _solve(self, course: Course) -> None:
        self.save_work()
        course.set_aside_work()
        simulation = self._at_start(course)
        play(solution_of(course.lesson, course.part + 1), simulation)
        self._open_run(simulation)
        self._turn_to(course, Step.TASK, course.part)
        self._hints_shown = len(course.task.hints)
        self.say("The solution is applied; l goes on.")

    # The menu

    def known_course(self) -> Course:
        """The last that was open, or else the shipped one."""
        return self.last_course or Course.shipped(self.session.options.home)

    def resume_course(self) -> None:
        course = self.known_course()
        self._open(course, course.position)

    def action_lessons(self) -> None:
        course = self.known_course()
        options: list[Option[Callable[[], None]]] = []
        if self.course:
            options.append(("Start this step again", partial(self._ask_to_start_again, course)))
        if self.course and course.has_next:
            skip = partial(self._open, course, course.position + 1)
            options.append(("Skip to the next lesson", skip))
        for position in range(len(course.lessons)):
            options.append((_menu_line(course, position), partial(self._open, course, position)))
        export = Offer(
            "Export results", f"results-{course.learner}.yaml", course.results, "results"
        )
        options.append(("Export my results", partial(self.send, export)))
        self.ask(Choice("Lessons", options), lambda chosen: chosen())

    def _open(self, course: Course, position: int) -> None:
        self.save_work()
        course.open(position)
        if course.step is Step.DONE:  # to come back is to see one's own work
            course.turn_to(Step.DONE)
        self.begin(course)

    def _ask_to_start_again(self, course: Course) -> None:
        if course.step not in (Step.TASK, Step.DONE):
            course.turn_to(Step.PREDICT)
            self.begin(course)
        elif self.session.history.branch.edits:
            options: list[Option[Course]] = [("Keep my work", None), ("Start again", course)]
            warning = Line("This takes back all your edits in this lesson, from its first task on.")
            self.ask(Choice("Start again?", options, [warning, Line("")]), self._start_tasks)
        else:
            self._start_tasks(course)


def _next_place(course: Course) -> tuple[Step, int]:
    places = course.lesson.places
    return places[places.index((course.step, course.part)) + 1]


def _heading_of(course: Course) -> Heading:
    places = course.lesson.places
    point = course.scene.point
    return Heading(
        number=f"{course.position + 1}/{len(course.lessons)}",
        title=course.lesson.title,
        place=places.index((course.step, course.part)),
        places=len(places),
        points_at=point.name if isinstance(point, Ref) else "",
    )


def _menu_line(course: Course, position: int) -> str:
    lesson = course.lessons[position]
    record = course.records.get(lesson.name)
    tick = "✓" if record and record.step is Step.DONE else " "
    line = f"{tick} {position + 1:>2} {lesson.title}"
    if record and record.score is not None:
        return f"{line} (best score {record.score})"
    return f"{line} (challenge)" if lesson.challenge else line
