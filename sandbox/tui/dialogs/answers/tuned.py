"""The results of tuning, under their plot. Any of them can be opened as a branch."""

import re

from textual import on

from sandbox.explain.lines import Line, Tone
from sandbox.explain.tuning import plot, report
from sandbox.explain.tuning.results import Trial, Tuning
from sandbox.tui.dialogs.answers.illustrated import Illustrated
from sandbox.tui.dialogs.dialog import CLOSE, MOVE
from sandbox.tui.keys import Hint
from sandbox.tui.widgets.grid import Grid
from sandbox.tui.widgets.panel import Panel

_MOST_ROWS = 16
_LEAST_ROWS = 5
_INKS = {
    plot.BEST: "good bold",
    plot.MEETS: "good",
    plot.MISSES: "bad",
    plot.BASELINE: "head",
    plot.CHOSEN: "key",
}


class Tuned(Illustrated[Trial]):
    """It opens at once, and is given its answer later. Its result is the trial to open."""

    def __init__(self) -> None:
        hints = (MOVE, Hint("enter", "open as a branch"), CLOSE)
        super().__init__("Tune", [Line("Running each combination…", Tone.DIM)], hints)
        self._tuning: Tuning | None = None

    def show_progress(self, done: int, planned: int) -> None:
        if not self._tuning:
            self.present(self.heading, [Line(f"Tried {done:,} of {planned:,}…", Tone.DIM)])

    def show_answer(self, answer: Tuning | str) -> None:
        """A string says why there is none."""
        if isinstance(answer, str):
            self.present(self.heading, [Line(answer, Tone.BAD)])
            return
        self._tuning = answer
        names, headings, baseline, *rows = report.table_lines(answer, answer.trials)
        lines = [report.verdict_line(answer), names, headings, baseline]
        lines += [row._replace(link=number) for number, row in enumerate(rows)]
        lines.append(Line(f"{report.coverage_text(answer)} Figures count from 0s.", Tone.DIM))
        lines += [Line(text, Tone.WAIT) for text in answer.caveats]
        self.present(f"Tune. {report.goals_text(answer)}", lines)
        self._go_to_best()

    @on(Panel.Resized)  # the answer may come before the panel has its size
    def _go_to_best(self) -> None:
        self.panel.to_top()
        self.panel.to_first_link()
        self.picture.redraw()

    @on(Panel.Moved)
    def _follow_cursor(self) -> None:
        self.picture.redraw()

    @on(Panel.Followed)
    def _choose(self, message: Panel.Followed) -> None:
        if self._tuning and isinstance(message.link, int):
            self.finish(self._tuning.trials[message.link])

    def picture_height(self, width: int, most: int) -> int:
        return _MOST_ROWS if self._tuning else 0

    def draw(self, grid: Grid) -> None:
        if not self._tuning or grid.height < _LEAST_ROWS:
            return
        link = self.panel.item.line.link if self.panel.item else None
        pointed = self._tuning.trials[link] if isinstance(link, int) else None
        rows = plot.plot_rows(self._tuning, grid.width - 2, grid.height - 1, pointed)
        for y, row in enumerate(rows):
            grid.write(1, y, row, "dim")
        for y, row in enumerate(rows[:-2]):
            for mark in re.finditer(f"[{re.escape(''.join(_INKS))}]", row):
                grid.write(1 + mark.start(), y, mark[0], _INKS[mark[0]])
        grid.write(1, len(rows), f"{plot.CHOSEN} cursor  {plot.LEGEND}", "dim")
