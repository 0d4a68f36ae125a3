"""Two runs side by side."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sandbox.explain.comparison import comparison_lines
from sandbox.explain.lines import Line, Tone
from sandbox.explain.timeline import Measure, Series, node_counts
from sandbox.explain.view import View
from sandbox.model.text import count
from sandbox.tui.dialogs.dialog import CLOSE
from sandbox.tui.dialogs.reader import Reader
from sandbox.tui.keys import Hint
from sandbox.tui.look import Spans
from sandbox.tui.widgets.charts import axis_for, axis_labels, chart
from sandbox.tui.widgets.painted import Canvas

_STYLES = ("bar", "wait")  # of the present run's chart, and of the other's


class Comparison(Reader[bool]):
    """It opens at once, and is given its runs later. Its result is True to go to the other run."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "take_up", priority=True)]

    def __init__(self, heading: str, enter_does: str) -> None:
        hints = (Hint("enter", enter_does), Hint("down", "scroll", "↑↓"), CLOSE)
        super().__init__(heading, [Line("Running both…", Tone.DIM)], hints)
        self._runs: dict[str, View] = {}
        self._charts = Canvas(self._draw_charts, "compared")

    def compose_body(self) -> ComposeResult:
        yield self._charts
        yield self.panel

    def show_answer(self, runs: dict[str, View]) -> None:
        self._runs = runs
        states = [(name, view.state) for name, view in runs.items()]
        self.present(self.heading, comparison_lines(states))
        self._charts.redraw()

    def action_take_up(self) -> None:
        self.finish(True)

    @property
    def _charts_height(self) -> int:
        return 9 if self.app.size.height >= 32 else 3

    def on_resize(self) -> None:
        self._charts.styles.height = self._charts_height

    def body_height(self) -> int:
        return self._charts_height + len(self.panel.items)

    def _draw_charts(self, width: int, height: int) -> list[Spans]:
        if not self._runs:
            return []
        views = self._runs.values()
        axis = axis_for(max(view.state.now for view in views) + 1, width)
        most_nodes = max(view.state.meter.peak_nodes for view in views)
        chart_height = max(1, (height - 1) // 2)
        lines = []
        for (name, view), style in zip(self._runs.items(), _STYLES, strict=True):
            series = Series(
                measure=Measure.NODES,
                label=name,
                values=node_counts(view, axis),
                reading=count(len(view.cluster.nodes), "node"),
                top=most_nodes,
            )
            lines += [row.spans for row in chart(series, style, chart_height)]
        return [*lines, axis_labels(axis)]
