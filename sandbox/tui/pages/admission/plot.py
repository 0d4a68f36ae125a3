"""A plot of the sizes that admission allows a pod: CPU across and memory up."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sandbox.admission.result import Admitted
from sandbox.admission.rules import Envelope
from sandbox.kinds import Workload
from sandbox.model.quantity import GI, format_cpu, show_bytes
from sandbox.tui.look import Spans

_AXIS_WIDTH = 9
_ASKED = ("○", "wait")
_ADMITTED = ("●", "good")


class Scale(NamedTuple):
    columns: int
    rows: int
    most_cpu: float
    most_memory: int

    def column(self, cpu: float) -> int:
        return round(cpu / self.most_cpu * (self.columns - 1))

    def row(self, memory: float) -> int:
        return round(memory / self.most_memory * (self.rows - 1))


def draw_plot(workload: Workload, result: Admitted, *, width: int, height: int) -> list[Spans]:
    columns = width - _AXIS_WIDTH
    rows = height - 2
    if rows < 3:
        return []
    envelope = result.envelope
    bounded = envelope and envelope.gib_per_cpu and envelope.minimum
    if not (envelope and bounded and result.template) or columns < 10:
        return [[(" These rules put no bounds on this pod's size.", "dim")]]

    asked = workload.template.spec.request()
    admitted = result.template.spec.request()
    scale = Scale(
        columns=columns,
        rows=rows,
        most_cpu=max(asked.cpu_milli, admitted.cpu_milli, 1) * 3 / 2,
        most_memory=max(asked.memory_bytes, admitted.memory_bytes, 1) * 2,
    )
    # Steps that are less than two columns apart are drawn as an area, and others as lines.
    cpus: Iterable[float]
    if envelope.cpu_step_milli * columns < 2 * scale.most_cpu:
        shade = ("░", "faint")
        cpus = (column * scale.most_cpu / (columns - 1) for column in range(columns))
    else:
        shade = ("┊", "bar")
        cpus = range(0, int(scale.most_cpu) + 1, envelope.cpu_step_milli)

    grid = [[(" ", "dim")] * columns for _ in range(rows)]
    for cpu in cpus:
        for row in _allowed_rows(envelope, scale, cpu):
            grid[row][scale.column(cpu)] = shade
    for size, mark in ((asked, _ASKED), (admitted, _ADMITTED)):
        grid[scale.row(size.memory_bytes)][scale.column(size.cpu_milli)] = mark
    shade_glyph, _ = shade
    return [*_with_axes(grid, scale), _legend(shade_glyph)]


def _allowed_rows(envelope: Envelope, scale: Scale, cpu: float) -> range:
    least = envelope.minimum
    if not (least and envelope.gib_per_cpu):
        return range(0)
    most = envelope.maximum or least
    if not least.cpu_milli <= cpu <= most.cpu_milli:
        return range(0)
    low_ratio, high_ratio = map(float, envelope.gib_per_cpu)
    bottom = scale.row(max(least.memory_bytes, cpu / 1000 * low_ratio * GI))
    top = min(scale.rows - 1, scale.row(cpu / 1000 * high_ratio * GI))
    return range(bottom, top + 1)


def _with_axes(grid: list[Spans], scale: Scale) -> Iterator[Spans]:
    labels = {scale.rows - 1: show_bytes(scale.most_memory), 0: "0"}
    for row in reversed(range(scale.rows)):
        yield [(f"{labels.get(row, ''):>7}│", "dim"), *grid[row]]
    most_cpu = f" {format_cpu(round(scale.most_cpu))} cpu"
    yield [("       └" + most_cpu.rjust(scale.columns, "─"), "dim")]


def _legend(shade_glyph: str) -> Spans:
    return [
        ("        ○", "wait"),
        (" asked  ", "dim"),
        _ADMITTED,
        (f" admitted  {shade_glyph} allowed", "dim"),
    ]
