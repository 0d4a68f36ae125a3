"""The Timeline view: the run as charts that can be scrubbed, and every event."""

from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sandbox.explain.timeline import Axis
from sandbox.model.moments import Moment
from sandbox.model.times import on_grid
from sandbox.tui.keys import Hint
from sandbox.tui.look import Spans
from sandbox.tui.messages import PageName, Travel
from sandbox.tui.pages.page import Page
from sandbox.tui.pages.timeline.drawing import draw_timeline
from sandbox.tui.session import Session
from sandbox.tui.widgets.charts import LABEL_WIDTH, axis_for
from sandbox.tui.widgets.event_list import EventList
from sandbox.tui.widgets.painted import Canvas, set_title
from sandbox.tui.widgets.rows import Rows

_AXIS_STEP_S = 600  # the axis grows in steps, so the charts do not shift at every second


class TimelinePage(Page):
    NAME = PageName.TIMELINE
    HELP = (
        "The whole run, with the present moment marked. Left and right scrub, and so does the "
        "mouse. Enter on an event goes to it: the cluster is then exactly as it was. An edit made "
        "in the past starts a branch; b lists them."
    )
    HINTS = (
        Hint("right", "scrub", "←→"),
        Hint("enter", "go to event"),
        "why",
        "play",
        "what_if",
        "branches",
        "filter",
    )
    # With priority, or the list would take these keys to scroll sideways.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "scrub(-1)", priority=True),
        Binding("right", "scrub(1)", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.charts = Canvas(self._draw_charts, "charts")
        self.event_list = EventList("Events", "events")
        self.lists = (self.event_list,)
        self._shown_s = 0

    def compose(self) -> ComposeResult:
        yield self.charts
        yield self.event_list

    @property
    def axis(self) -> Axis:
        end_s = on_grid(self.session.frontier.state.now + 1, _AXIS_STEP_S)
        return axis_for(end_s, self.charts.size.width)

    def show(self) -> None:
        session = self.session
        now_s = session.simulation.now
        set_title(self.charts, f"Timeline of {session.history.current}")
        self.charts.redraw()
        self.event_list.show(session.frontier.state.log, now_s)
        # When the clock moves away from the cursor's event, the cursor goes with it.
        event = self.event_list.event
        if now_s != self._shown_s and event and event.at != now_s:
            self.event_list.select(session.history.log.next_id - 1)
        self._shown_s = now_s

    def _draw_charts(self, _width: int, height: int) -> list[Spans]:
        now_s = self.session.simulation.now
        return draw_timeline(self.session.frontier, self.axis, now_s=now_s, height=height)

    def choose(self, rows: Rows[Any], item: Any) -> None:
        if event := self.event_list.event:
            self.send(Travel(Moment(event.at)))

    def action_scrub(self, columns: int) -> None:
        column = self.axis.column(self.session.simulation.now) + columns
        self._travel_to_column(max(0, column))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._scrub_to(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._scrub_to(event)

    def _scrub_to(self, event: events.MouseEvent) -> None:
        region = self.charts.content_region
        column = event.screen_x - region.x - LABEL_WIDTH
        if region.contains(event.screen_x, event.screen_y) and column >= 0:
            self._travel_to_column(min(column, self.axis.columns - 1))

    def _travel_to_column(self, column: int) -> None:
        self.send(Travel(Moment(self.axis.second(column))))
