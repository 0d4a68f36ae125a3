"""The second line: a tab for each page, and the cluster in a few figures."""

from textual import events

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.explain.view import View
from sandbox.model.text import count, money
from sandbox.tui.look import Spans, spread, width_of
from sandbox.tui.messages import PageName, ShowPage
from sandbox.tui.session import Session
from sandbox.tui.widgets.painted import Canvas


class Tabs(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(self._draw_line, "tabs")
        self._session = session
        self._current = PageName.CLUSTER

    def show(self, current: PageName) -> None:
        self._current = current
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        right_edge = 0
        for name, tab in self._tabs().items():
            right_edge += width_of(tab)
            if event.x < right_edge:
                self.post_message(ShowPage(name))
                return

    def _tabs(self) -> dict[PageName, Spans]:
        tabs = {}
        for number, name in enumerate(PageName, 1):
            if name is self._current:
                tabs[name] = [(f"[{number} {name}]", "tab")]
            else:
                tabs[name] = [(f" {number}", "key"), (f" {name} ", "dim")]
        return tabs

    def _draw_line(self, width: int, _height: int) -> list[Spans]:
        view = self._session.view
        cluster = view.cluster
        nodes = [(f"{count(len(cluster.nodes), 'node')} ", "plain")]
        pods = [(f" {count(len(cluster.pods), 'pod')}  ", "plain")]
        pending = []
        if cluster.pending:
            pending = [(f"{len(cluster.pending):,} pending ", "wait")]
        counts = nodes + pods + pending
        cost = [(f"{_monthly_cost(view)}  ", "dim")]
        tabs = [span for tab in self._tabs().values() for span in tab]
        return [spread(tabs, [cost + counts, counts, pending or nodes], width)]


def _monthly_cost(view: View) -> str:
    meter = view.state.meter
    cost = f"{money(meter.samples[-1].hourly * MONTH_HOURS)} a month"
    if view.state.by_pod:
        return f"{cost} by pod"
    first = next(iter(view.cluster.nodes.values()), None)
    if first and meter.prices.node(first).stand_in:
        return f"{cost} by node (stand-in)"
    return f"{cost} by node"
