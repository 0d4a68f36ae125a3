"""The pages that answer a question: why, what would fix it, and what if."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from sandbox.engine.engine import Engine
from sandbox.explain.comparison import comparison_lines
from sandbox.explain.describe import describe, title
from sandbox.explain.diagnosis import report as words
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.model.text import count
from sandbox.simulation.fixes import Diagnosis, Proof
from sandbox.tui.charts import LABEL_WIDTH, Axis, Series, chart, sampled
from sandbox.tui.dialogs import Reader
from sandbox.tui.look import Spans
from sandbox.tui.rows import Canvas, Rows


class WhyScreen(Reader):
    """Enter follows a line to what it names, and Esc comes back the same way."""

    hints = (("↑↓", "move"), ("enter", "follow"), ("esc", "back"))

    def __init__(self, view: View, target: Ref | int) -> None:
        super().__init__(title(view, target), describe(view, target))
        self.view, self.trail = view, [target]

    def _show(self) -> None:
        self.present(title(self.view, self.trail[-1]), describe(self.view, self.trail[-1]))

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if message.item.line.link is not None:
            self.trail.append(message.item.line.link)
            self._show()

    def action_close(self) -> None:
        if len(self.trail) > 1:
            self.trail.pop()
            self._show()
        else:
            super().action_close()


class FixesScreen(Reader):
    hints: Sequence[tuple[str, str]] = (
        ("↑↓", "move"),
        ("enter", "try this mend as a what-if"),
        ("esc", "close"),
    )

    def __init__(self, try_mend: Callable[[Proof], object]) -> None:
        super().__init__(
            "What holds nodes and pods", [Line("Running each mend on a copy…", Tone.DIM)]
        )
        self.try_mend = try_mend
        self.proofs: list[Proof] = []

    def answer(self, engine: Engine, found: Diagnosis) -> None:
        lines = words.outlook_lines(engine, found)
        for number, finding in enumerate(found.findings[:30], 1):
            link = len(self.proofs) if finding.proof else None
            self.proofs += [finding.proof] if finding.proof else []
            block = [
                Line(f"{number}. {words.finding_title(finding)}", Tone.HEAD),
                *words.finding_lines(finding),
            ]
            lines += [Line(""), *(line._replace(link=link) for line in block)]
        if not found.findings:
            lines.append(
                Line("Nothing holds a node that is not in use, or a pod that waits.", Tone.GOOD)
            )
        if not engine.by_pod:
            autopilot = words.on_autopilot(engine)
            lines += [
                Line(""),
                Line(f"The same workloads on Autopilot ({autopilot.rules})", Tone.HEAD),
                *autopilot.lines(),
            ]
        self.hints = FixesScreen.hints if self.proofs else Reader.hints
        self.query_one(Canvas).redraw()
        self.present(self.heading, lines)
        self.panel.place_cursor(
            next((n for n, piece in enumerate(self.panel.items) if piece.line.link is not None), 0)
        )

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if message.item.line.link is not None and self.is_active:
            self.dismiss()
            self.app.call_later(self.try_mend, self.proofs[message.item.line.link])


class CompareScreen(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "adopt", show=False, priority=True)]

    def __init__(self, title: str, adopt: Callable[[], object], adopting: str) -> None:
        super().__init__(title, [Line("Running both…", Tone.DIM)])
        self.adopt, self.hints = adopt, (("enter", adopting), ("↑↓", "scroll"), ("esc", "close"))
        self.runs: list[tuple[str, Engine]] = []
        self.charts = Canvas(self._draw, "compared")

    def compose(self) -> ComposeResult:
        self.box = Vertical(self.charts, self.panel, self.footer(), classes="dialog page")
        yield self.box

    def answer(self, runs: list[tuple[str, Engine]]) -> None:
        self.runs = runs
        self.present(self.heading, comparison_lines(runs))
        self.charts.redraw()

    def _fit_height(self) -> None:
        self.charts.styles.height = height = 9 if self.size.height >= 32 else 3
        self.box.styles.height = min(self.size.height, len(self.panel.items) + height + 4)

    def _draw(self, width: int, height: int) -> list[Spans]:
        if not self.runs:
            return []
        axis = Axis(self.runs[0][1].now + 1, max(10, width - LABEL_WIDTH - 1))
        top = max(engine.meter.peak_nodes for _, engine in self.runs)
        found = [
            Series(
                name,
                sampled(engine, axis, lambda sample: sample.node_count),
                count(len(engine.cluster.nodes), "node"),
                style,
                top,
            )
            for (name, engine), style in zip(self.runs, ("bar", "wait"), strict=True)
        ]
        return [
            *(line for series in found for line in chart(series, max(1, (height - 1) // 2))),
            axis.labels(),
        ]

    def action_adopt(self) -> None:
        if self.is_active:
            self.dismiss()
            self.app.call_later(self.adopt)
