"""The Timeline view: the run as charts that can be scrubbed, and every event."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sandbox.model.moments import Moment
from sandbox.model.times import on_grid
from sandbox.tui.base import Page
from sandbox.tui.charts import LABEL_WIDTH, Axis, draw_timeline
from sandbox.tui.event_list import EventList
from sandbox.tui.look import Spans
from sandbox.tui.rows import Canvas, Rows, set_title


class TimelinePage(Page):
    HELP = (
        "The whole run, with the present moment marked. Left and right scrub, and so does the mouse. Enter on an event "
        "goes to it: the cluster is then exactly as it was. An edit made in the past starts a branch; b lists them."
    )
    HINTS = (
        ("←→", "scrub"),
        ("enter", "go to event"),
        ("d", "why"),
        ("space", "play"),
        ("w", "what if"),
        ("b", "branches"),
        ("/", "filter"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "scrub(-1)", show=False, priority=True),
        Binding("right", "scrub(1)", show=False, priority=True),
    ]

    def compose(self) -> ComposeResult:
        self._shown_s = 0
        self.charts = Canvas(self._draw, "charts")
        self.log_list = EventList(
            lambda: self.session.frontier, lambda: self.session.engine.now, "events"
        )
        yield from (self.charts, self.log_list)

    @property
    def axis(self) -> Axis:
        return Axis(
            on_grid(self.session.frontier.now + 1, 600),
            max(10, self.charts.size.width - LABEL_WIDTH - 1),
        )

    def _draw(self, _: int, height: int) -> list[Spans]:
        return draw_timeline(self.session.frontier, self.session.engine.now, self.axis, height)

    def show(self) -> None:
        set_title(self.charts, f"Timeline of {self.session.history.current}")
        self.charts.redraw()
        self.log_list.show("Events")
        now = self.session.engine.now
        if now != self._shown_s and (event := self.log_list.event) and event.at != now:
            self.log_list.select(self.session.engine.log.next_id - 1)
        self._shown_s = now

    def action_scrub(self, by: int) -> None:
        axis = self.axis
        self.main.clock.travel(
            Moment(axis.second(max(0, axis.column(self.session.engine.now) + by)))
        )

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        region = self.charts.content_region
        column = event.screen_x - region.x - LABEL_WIDTH
        if region.contains(event.screen_x, event.screen_y) and column >= 0:
            self.main.clock.travel(Moment(self.axis.second(min(column, self.axis.columns - 1))))

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        message.stop()
        if event := self.log_list.event:
            self.main.clock.travel(Moment(event.at))
