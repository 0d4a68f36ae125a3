"""Charts over time, in block characters: a label, and then one cell for each column of an axis."""

from typing import NamedTuple

from sandbox.explain.timeline import Axis, Series
from sandbox.model.times import moment
from sandbox.tui.look import Span, Spans, clamp, fit

LABEL_WIDTH = 21
BLANK = (" ", "dim")
_BLOCKS = " ▁▂▃▄▅▆▇█"
_TICK_STEPS_S = (60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400)
_TICK_COLUMNS = 9  # the least room for a tick and its time


class ChartRow(NamedTuple):
    label: Spans
    cells: list[Span]

    @property
    def spans(self) -> Spans:
        return [*self.label, *self.cells]


def axis_for(end_s: int, width: int) -> Axis:
    return Axis(end_s, columns=max(10, width - LABEL_WIDTH - 1))


def plain_row(label: str, cells: list[Span]) -> ChartRow:
    return ChartRow([(" " + fit(label, LABEL_WIDTH - 1), "dim")], cells)


def chart(series: Series, style: str, height: int) -> list[ChartRow]:
    """The lowest row has the label and the reading."""
    levels = _levels(series, height)
    rows = []
    for row in range(height - 1, 0, -1):
        cells = [(_block(level - 8 * row), style) for level in levels]
        rows.append(plain_row("", cells))
    label = [(" " + fit(series.label, 11), "plain"), (f"{series.reading:>8} ", "head")]
    cells = [(_block(level), style) if level else ("▁", "faint") for level in levels]
    return [*rows, ChartRow(label, cells)]


def _levels(series: Series, height: int) -> list[int]:
    """In eighths of a row. Two are left free, to part this chart from the one above."""
    top = series.top or max(series.values, default=0) or 1
    levels = []
    for value in series.values:
        level = round(value / top * (height * 8 - 2))
        if value > 0:
            level = max(1, level)
        levels.append(level)
    return levels


def _block(eighths: int) -> str:
    return _BLOCKS[clamp(eighths, 0, 8)]


def axis_labels(axis: Axis, now_s: int | None = None) -> Spans:
    """Ticks at round times, and a mark at now where it hides no figure."""
    roomy = (s for s in _TICK_STEPS_S if s * axis.columns >= _TICK_COLUMNS * axis.end_s)
    step_s = next(roomy, axis.end_s)
    letters = [" "] * axis.columns
    for at_s in range(0, axis.end_s, step_s):
        tick = "▏" + moment(at_s)
        column = axis.column(at_s)
        if column + len(tick) <= axis.columns:
            letters[column : column + len(tick)] = tick
    cells = [(letter, "dim") for letter in letters]
    if now_s is not None and letters[axis.column(now_s)] in " ▏":
        cells[axis.column(now_s)] = ("▲", "key")
    return plain_row("", cells).spans
