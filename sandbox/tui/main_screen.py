"""The main screen: one of the pages, between the clock and tabs and a line of keys."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from sandbox.explain.lines import Tone
from sandbox.model.moments import Moment
from sandbox.model.times import moment
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs import on_demand
from sandbox.tui.forecaster import Forecaster
from sandbox.tui.frame.api_line import ApiLine
from sandbox.tui.frame.banner import Banner
from sandbox.tui.frame.caption import Caption
from sandbox.tui.frame.clock import Clock
from sandbox.tui.frame.lesson import LessonPanel
from sandbox.tui.frame.lesson_banner import USUAL_ROWS
from sandbox.tui.frame.tabs import Tabs
from sandbox.tui.keys import Hint, Key, Keymap, Topic, declared_by
from sandbox.tui.look import Spans
from sandbox.tui.messages import (
    Changed,
    Opened,
    PageName,
    PointAt,
    Reveal,
    Say,
    ShowPage,
    ShowRule,
    ShowScene,
    Travel,
)
from sandbox.tui.pages.admission.examples import opening_request
from sandbox.tui.pages.asking import AskingKeys
from sandbox.tui.pages.changing import ChangingKeys
from sandbox.tui.pages.on_demand import new_page
from sandbox.tui.pages.page import Page
from sandbox.tui.pages.stage.node_keys import NodeKeys
from sandbox.tui.pages.stage.page import ClusterPage
from sandbox.tui.runner import FRAME_S, Runner
from sandbox.tui.session import Session
from sandbox.tui.widgets.key_line import KeyLine
from sandbox.tui.widgets.painted import Canvas
from sandbox.tui.widgets.rows import Rows
from sandbox.workshop.course import Course

LEAST_WIDTH = 72
LEAST_HEIGHT = 20
# The sizes at which a page is laid out another way. The heights leave out a lesson's banner.
_WIDE_FROM = 110
_TIGHT_BELOW = 70
_TALL_FROM = 30
_TOWERING_FROM = 44
_FIRST_HINT = "New here? Press . to step. Press a to add a pod, space to play, ? for all keys."

# The classes, within the screen, that declare keys.
KEY_OWNERS = (Clock, AskingKeys, ChangingKeys, NodeKeys, ClusterPage, LessonPanel)

key = partial(Key, topic=Topic.GETTING_AROUND)


class MainScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            key(str(number), f"show_page('{name}')", f"The {name} view")
            for number, name in enumerate(PageName, 1)
        ),
        key("slash", "filter", "Filter the list", label="filter"),
        key("o", "sort", "Sort the list another way"),
        key("escape", "go_back", "Go back", label="back"),
        # Textual offers a key only to the focused widget and those around it. These keys must
        # work wherever the focus is, so the screen takes any that gets this far to its owner.
        *(Binding(one.key, f"hand_over({one.action!r})") for one in declared_by(KEY_OWNERS)),
    ]
    AUTO_FOCUS = ""
    ALLOW_SELECT = False

    def __init__(
        self, session: Session, keymap: Keymap, course: Course | None, export_line: str = ""
    ) -> None:
        super().__init__()
        self.session = session
        self.status = Say("")
        self.has_opened = False  # unlike `is_mounted`, it stays so when the app ends
        self.caption = ""  # a demo's
        self._keys = keymap
        self._first_course = course
        self._runner = Runner(session, self)
        self._forecaster = Forecaster(session, self)
        self._drawn: object = None

        self.clock = Clock(session, self._runner, self._forecaster)
        self.tabs = Tabs(session)
        self.lesson = LessonPanel(session)
        self.banner = Banner(session)
        self.caption_line = Caption()
        self.api_line = ApiLine(export_line) if export_line else None
        self.lesson.has_terminal = bool(export_line)
        self.key_line = KeyLine("keys")
        self.cluster = ClusterPage(session)
        self.pages: dict[PageName, Page] = {self.cluster.NAME: self.cluster}  # those shown so far
        self.page: Page = self.cluster
        self._before_form: Page = self.cluster
        self._before_rules: Page = self.cluster
        self._rule_request = ShowRule()

    def compose(self) -> ComposeResult:
        self._lay_out()  # before there are widgets, which would be styled twice
        yield self.clock
        yield self.tabs
        yield self.lesson
        yield self.banner
        yield Horizontal(self.cluster, id="body")
        yield self.caption_line
        if self.api_line:
            yield self.api_line
        yield self.key_line
        yield Canvas(_draw_too_small, "too-small")

    def on_mount(self) -> None:
        session = self.session
        scenario = session.simulation.scenario
        self.has_opened = True
        self.page.enter()
        has_caveats = scenario.assumptions or session.simulation.view.gaps
        if _is_first_run(session.options.home) and not has_caveats:
            self.say(_FIRST_HINT, Tone.WAIT)
        else:
            self.say(_opening_words(session.simulation))
        if self._first_course:
            self.lesson.begin(self._first_course)
        else:
            self._open_example_in_lab()
        if not session.options.scripted:
            self.set_interval(FRAME_S, self._frame)
        self.update()

    # Layout

    @property
    def too_small(self) -> bool:
        width, height = self.app.size
        return width < LEAST_WIDTH or height < LEAST_HEIGHT

    @on(events.Resize)
    def _lay_out(self) -> None:
        # A screen's resize handler must post nothing to it. Each resize makes Textual post
        # another, and two of different sizes with a message between them chase each other for ever.
        width, height = self.app.size
        if self.api_line:
            self.api_line.fit_to(width)
        self.set_class(self.lesson.course is not None, "in-lesson")
        if self.lesson.course:
            self.lesson.fit_to_screen()
            height -= USUAL_ROWS
        if self.has_class("too-small") and not self.too_small:
            self.page.call_after_refresh(self._restore_focus)
        self.set_class(self.too_small, "too-small")
        self.set_class(width >= _WIDE_FROM, "wide")
        self.set_class(width < _TIGHT_BELOW, "tight")
        self.set_class(height >= _TALL_FROM, "tall")
        self.set_class(height >= _TOWERING_FROM, "towering")

    def _restore_focus(self) -> None:
        """A page loses the focus while it is hidden."""
        if self.focused is None:
            self.page.enter()

    def on_screen_resume(self) -> None:
        self._lay_out()
        self.call_after_refresh(self.update)

    # Drawing

    def _frame(self) -> None:
        self._runner.frame(may_play=self.is_active)
        if self._drawn != (self.session.stamp, self.session.running):
            self.update()
        else:
            self.clock.follow_headway()

    @on(Changed)
    @on(Rows.Moved)
    @on(Rows.Resized)  # how much a page says depends on the room that its panels have
    def update(self) -> None:
        """Brings all that is in sight up to the session."""
        session = self.session
        self.lesson.follow_session()
        if not session.predicting:
            self._forecaster.keep_current(self._runner.is_jumping)
        self._drawn = (session.stamp, session.running)
        self.clock.redraw()
        self.banner.show(self.status)
        self.tabs.show(self.page.NAME)
        self._show_hints()
        self.page.show()

    def _show_hints(self) -> None:
        entries = self.page.HINTS
        if self.session.predicting:  # the app's own keys would mostly give the answer away
            entries = [entry for entry in entries if isinstance(entry, Hint)]
        hints = [self._hint_for(entry) for entry in entries]
        if self.page.IS_FORM:  # where a letter would be typed into a field
            self.key_line.show([Hint("f1", "help")], if_room=hints)
        else:
            always = [self._keys.hint("command_bar"), self._keys.hint("help")]
            paste = self._keys.hint("paste_manifest")
            if self.session.options.confined and not self.lesson.course:
                always.insert(0, paste)  # a visitor has no other way to bring in their own
            elif not self.session.predicting:
                hints.append(paste)
            self.key_line.show(always, if_room=self.lesson.hints + hints)

    def _hint_for(self, entry: str | Hint) -> Hint:
        if isinstance(entry, Hint):
            return entry
        hint = self._keys.hint(entry)
        if entry == "play" and self.session.running:
            return hint._replace(label="pause")
        return hint

    def say(self, text: str, style: str = Tone.PLAIN) -> None:
        self._show_status(Say(text, style))

    @on(Say)
    def _show_status(self, status: Say) -> None:
        self.status = status
        self.banner.show(status)

    def show_api(self, export_line: str) -> None:
        self.api_line = ApiLine(export_line)
        self.mount(self.api_line, before=self.key_line)
        self.lesson.has_terminal = True
        self._lay_out()
        self.update()

    def show_caption(self, text: str) -> None:
        self.caption = text
        self.caption_line.show(text)

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.too_small

    async def action_hand_over(self, action: str) -> None:
        """Runs a key's action in the part that has it, with the page in sight before the others."""
        for owner in (self.page, self.clock, self.cluster, self.lesson, self):
            if await self.app.run_action(action, owner):
                return

    def on_key(self, event: events.Key) -> None:
        # A click beside the form's fields takes the focus from them, and Enter must still apply it.
        if event.key == "enter" and self.focused is None:
            self.page.apply()

    async def action_show_page(self, name: str) -> None:
        await self._show_requested_page(ShowPage(PageName(name)))

    def action_filter(self) -> None:
        if rows := self.page.current_list:
            form = on_demand.FilterForm(rows, self.update, "part of a name, a pool or a reason")
            self.app.push_screen(form)

    def action_sort(self) -> None:
        if rows := self.page.current_list:
            rows.next_order()
            self.update()

    def action_go_back(self) -> None:
        if self._stop_long_work():
            return
        if self.page.NAME is not PageName.RULES:  # a look at the book leaves all as it was
            self.session.report = None
            self.say("")
        rows = self.page.current_list
        if rows and rows.filter:
            rows.filter = ""
            self.update()
        elif self.page.IS_FORM:
            self.show_page(self._before_form)
        elif self.page.NAME is PageName.RULES:
            self._leave_rules()
        else:
            self.page.go_back()
            if not self.lesson.keeps_back(ShowPage(self.cluster.NAME)):
                self.show_page(self.cluster)

    def _stop_long_work(self) -> bool:
        """Only work whose progress is on the screen, so that the key is never a surprise."""
        session = self.session
        if session.opening:
            session.opening = None
            self.say("Nothing was opened.", Tone.WAIT)
        elif self._runner.jump_headway:
            session.simulation.abandon_seek()
            session.stop()
            self.say(f"Stopped at {moment(session.simulation.now)}.", Tone.WAIT)
        elif self._forecaster.percent is not None and self.page is self.cluster:
            self._forecaster.put_off()
            self.say("The forecast is put off until the next step or edit.", Tone.WAIT)
        else:
            return False
        self.update()
        return True

    # What the parts ask for

    def show_page(self, page: Page) -> None:
        if page is not self.page:
            if not self.page.IS_FORM and self.page.NAME is not PageName.RULES:
                self._before_form = self.page
            self.set_focus(None)
            self.page.display = False
            self.page = page
            page.display = True
            page.enter()
        self.update()

    @on(ShowPage)
    async def _show_requested_page(self, request: ShowPage) -> None:
        if self.lesson.keeps_back(request):
            return
        if request.name is PageName.RULES and self.page.NAME is not PageName.RULES:
            if self.session.options.keys_version == 1:
                return
            request = self._leave_for_rules(request)
        if request.name not in self.pages:
            new = self.pages[request.name] = new_page(request.name, self.session)
            new.display = False
            await self.query_one("#body").mount(new)
        page = self.pages[request.name]
        page.prepare(request)
        self.show_page(page)
        if isinstance(request, ShowScene):
            self.session.pointed = page.point_at(request.point)
            self.update()

    def _leave_for_rules(self, request: ShowPage) -> ShowRule:
        """Unless a rule was named, the book opens at those behind what the cursor is on."""
        if not isinstance(request, ShowRule):
            request = ShowRule(self.page.rule_links, self.page.target)
        self._before_rules = self.page
        self._rule_request = request
        return request

    def _leave_rules(self) -> None:
        self.show_page(self._before_rules)
        if self._rule_request.on_return:
            self._rule_request.on_return()

    def travel(self, target: Moment) -> None:
        self.session.go_to(target, at_once=False)
        self.say("")
        self._runner.work()
        self.update()

    @on(Travel)
    def _travel(self, message: Travel) -> None:
        self.travel(message.moment)

    @on(Opened)
    def show_new_scenario(self) -> None:
        self._lay_out()
        for page in self.pages.values():
            page.forget_scenario()
        self.say(_opening_words(self.session.simulation))
        self.show_page(self.cluster)
        self._open_example_in_lab()

    def _open_example_in_lab(self) -> None:
        if request := opening_request(self.session):
            self.post_message(request)

    @on(PointAt)
    def _point_at(self, message: PointAt) -> None:
        self.show_page(self.cluster)
        if isinstance(message.target, int):
            self.cluster.explain(message.target)
        else:
            self.cluster.select(message.target)
        self.update()

    @on(Reveal)
    def _reveal(self, message: Reveal) -> None:
        page: Page = self.cluster
        if self._before_form.NAME is PageName.WORKLOADS:
            page = self._before_form
        self.show_page(page)
        pods = self.session.cluster.pods_of(message.ref)
        pending = next((pod.ref for pod in pods if not pod.node), None)
        if pending and page is self.cluster:
            page.select(pending)
        else:
            page.select(message.ref)
        if pending and self.status.style != Tone.BAD:  # a denial matters more
            advice = f"{pending.name} fits no node. Press . to see what the autoscaler does."
            self.say(advice, Tone.WAIT)
        self.update()


def _draw_too_small(width: int, height: int) -> list[Spans]:
    return [
        [(f"This window is {width}×{height}.", "head")],
        [(f"It needs {LEAST_WIDTH}×{LEAST_HEIGHT} or more.", "plain")],
    ]


def _opening_words(simulation: Simulation) -> str:
    scenario = simulation.scenario
    if simulation.lacks:
        return "This differs from the run that was saved: i says how."
    if simulation.view.gaps:
        return "Some of this is not modelled, and could change the answer: i lists it."
    if scenario.assumptions or scenario.warnings:
        return "Some things were assumed: i lists them. Press . to step, or space to play."
    if not scenario.setup.description:
        return ""
    first_sentence, _, _ = scenario.setup.description.partition(". ")
    return f"{first_sentence.rstrip('.')}. (i)"


def _is_first_run(home: Path | None) -> bool:
    """Every run is the first where nothing can be kept."""
    if home is None:
        return True
    marker = home / "has-run"
    try:
        if marker.exists():
            return False
        home.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError:
        pass
    return True
