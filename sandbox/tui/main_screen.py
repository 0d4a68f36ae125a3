"""The main screen: the five views between a title and a line of keys."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from sandbox.commands import Command, Refused
from sandbox.events import EventType
from sandbox.kinds import Ref
from sandbox.kubectl.wording import words_of
from sandbox.tui import chrome, keys
from sandbox.tui.admission_page import AdmissionPage
from sandbox.tui.ask_actions import AskActions
from sandbox.tui.base import Page
from sandbox.tui.clock_actions import ClockActions
from sandbox.tui.cluster_page import ClusterPage
from sandbox.tui.course_actions import CourseActions
from sandbox.tui.dialogs import hint_spans, key_at
from sandbox.tui.edit_actions import EditActions
from sandbox.tui.file_actions import FileActions
from sandbox.tui.look import Spans
from sandbox.tui.node_actions import NodeActions
from sandbox.tui.rows import Canvas, Panel, Piece, Rows
from sandbox.tui.session import Session
from sandbox.tui.settings_page import SettingsPage
from sandbox.tui.timeline_page import TimelinePage
from sandbox.tui.view_actions import ViewActions
from sandbox.tui.workloads_page import WorkloadsPage

if TYPE_CHECKING:
    from sandbox.tui.app import SandboxApp

LEAST_SIZE = (72, 20)
_WIDE, _TIGHT = 110, 70  # columns that a view has


class MainScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings()
    AUTO_FOCUS = ""
    ALLOW_SELECT = False

    def __init__(self, sandbox: "SandboxApp") -> None:
        super().__init__()
        self.sandbox = sandbox
        self.clock, self.asking, self.editing = (
            ClockActions(self),
            AskActions(self),
            EditActions(self),
        )
        self.nodes, self.viewing, self.filing = (
            NodeActions(self),
            ViewActions(self),
            FileActions(self),
        )
        self.course = CourseActions(self)
        self.cluster, self.admission, self.workloads = (
            ClusterPage(),
            AdmissionPage(),
            WorkloadsPage(),
        )
        self.settings = SettingsPage()
        pages = (self.cluster, self.admission, self.workloads, TimelinePage(), self.settings)
        self.pages: dict[str, Page] = dict(zip(keys.VIEWS, pages, strict=True))
        self.page_name = self.came_from = "Cluster"
        self.typed: list[str] = []  # the command bar's history
        self.status: tuple[str, str] = ("", "plain")
        self.caption = ""  # a demo's, which outranks the status
        self.ready = False
        self._drawn: object = None

    @property
    def session(self) -> Session:
        return self.sandbox.session

    @property
    def page(self) -> Page:
        return self.pages[self.page_name]

    def compose(self) -> ComposeResult:
        self.top, self.foot = Canvas(self._draw_top, "title"), Canvas(self._draw_foot, "foot")
        self.lesson = Panel("lesson")
        self.lesson.display = False
        self.lay_out()  # before there are widgets to style twice
        for page in self.pages.values():
            page.display = page is self.page
        yield from (self.top, Horizontal(*self.pages.values(), self.lesson, id="body"), self.foot)
        yield Canvas(self._draw_too_small, "too-small")

    def on_mount(self) -> None:
        self.ready = True
        self.page.enter()
        self.sandbox.started()
        self.update()

    def on_resize(self) -> None:
        self.lay_out()

    def lay_out(self) -> None:
        width, height = self.app.size
        self.set_class(width < LEAST_SIZE[0] or height < LEAST_SIZE[1], "too-small")
        self.lesson.styles.width = side = min(56, max(33, width * 3 // 10))
        width -= side * self.lesson.display
        self.set_class(width >= _WIDE, "wide")
        self.set_class(width < _TIGHT, "tight")
        self.set_class(height >= 30, "tall")
        self.call_after_refresh(self.update)

    # Drawing

    def _hints(self) -> list[tuple[str, str]]:
        typing = self.page is self.admission
        hints = [
            ("space", "pause") if hint[0] == "space" and self.session.running else hint
            for hint in self.page.HINTS
        ]
        lesson = self.course.hints() if not typing else []
        return chrome.fitting_hints(
            [*lesson, *hints], self.size.width, (("f1", "help"),) if typing else chrome.ALWAYS
        )

    def _draw_top(self, width: int, _: int) -> list[Spans]:
        return [
            chrome.title_line(self.session, width),
            chrome.tabs_line(self.session, self.page_name, width),
        ]

    def _draw_foot(self, width: int, _: int) -> list[Spans]:
        status = (
            (f" {self.caption} ".center(width), "tab")
            if self.caption
            else (f" {self.status[0]}", self.status[1])
        )
        return [[status], hint_spans(self._hints())]

    def _draw_too_small(self, width: int, height: int) -> list[Spans]:
        return [
            [(f"This window is {width}×{height}.", "head")],
            [(f"It needs {LEAST_SIZE[0]}×{LEAST_SIZE[1]} or more.", "plain")],
        ]

    def update(self) -> None:
        if not self.ready:
            return
        if not self.course.predicting:
            self.sandbox.runner.keep_forecast_current()
        self.course.show()
        self._drawn = self.session.stamp, self.session.running
        self.top.redraw()
        self.foot.redraw()
        self.page.show()

    def update_if_changed(self) -> None:
        if self._drawn != (self.session.stamp, self.session.running):
            self.update()

    def say(self, text: str, tone: str = "plain") -> None:
        self.status = text, tone
        if self.ready:
            self.foot.redraw()

    # Doing

    def action_do(self, name: str) -> None:
        group, method = name.split(".")
        if not self.has_class("too-small") or name == "filing.quit":
            getattr(getattr(self, group), method)()
            self.update()

    def switch(self, name: str) -> None:
        if name != self.page_name:
            self.came_from = self.page_name if self.page is not self.admission else self.came_from
            self.set_focus(None)
            self.page.display, self.page_name = False, name
            self.page.display = True
            self.page.enter()
        self.update()

    def reveal(self, ref: Ref) -> None:
        """Leaves the form for a list, with the cursor on what was just applied."""
        self.switch(self.came_from if self.came_from == "Workloads" else "Cluster")
        waiting = [pod.ref for pod in self.session.engine.cluster.pods_of(ref) if not pod.node]
        if rows := self.page.rows:
            rows.select(waiting[0] if waiting and self.page is self.cluster else ref)
        if waiting and self.status[1] != "bad":
            self.say(
                f"{waiting[0].name} fits no node. Press . to see what the autoscaler does.", "wait"
            )
        self.update()

    def submit(self, commands: Iterable[Command], typed: str = "") -> bool:
        """An edit, shown as the command that it equals. False if it was refused; the app's `refusal` says why."""
        commands, session = list(commands), self.session
        branch, seen = session.history.current, session.engine.log.next_id
        if not commands:
            return True
        try:
            self.course.check_may_edit()
            session.submit(commands)
        except Refused as refusal:
            self.sandbox.refusal = str(refusal)
            self.say(f"Refused: {refusal}.", "bad")
            return False
        forked = f"New branch {session.history.current}. " * (session.history.current != branch)
        self.say(f"{forked}$ {typed or '; '.join(map(words_of, commands[:4]))}", "bar")
        for event in session.engine.log.since(seen):
            if event.kind in (EventType.DENIED, EventType.WARNING):
                self.say(event.message, "bad" if event.kind is EventType.DENIED else "wait")
        self.update()
        return True

    def on_rows_moved(self) -> None:
        self.session.report = None if self.cluster.nodes.has_focus else self.session.report
        self.update()

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        target = message.item.line.link if isinstance(message.item, Piece) else self.page.target
        if target is not None:
            self.asking.why(target)

    def on_rows_resized(self) -> None:
        """How much a view says depends on the room that its panels have."""
        self.update()

    def on_key(self, event: events.Key) -> None:
        """A click beside the form's fields takes the focus from them, and enter still applies the form."""
        if event.key == "enter" and self.focused is None and self.page is self.admission:
            self.admission.on_input_submitted()

    def on_screen_resume(self) -> None:
        self.lay_out()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.top and event.y == 1 and (name := chrome.tab_at(event.x)):
            self.switch(name)
        elif event.widget is self.top and event.y == 0:
            self.action_do("clock.play")
        elif event.widget is self.foot and event.y == 1 and (key := key_at(self._hints(), event.x)):
            self.app.simulate_key(key)
