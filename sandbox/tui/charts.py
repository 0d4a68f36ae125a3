"""A run over time, as text: block charts, event marks, cooldown bands and a lane for each node."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sandbox.engine.hpa import load_in_words
from sandbox.engine.meter import Sample
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.model.text import count, money
from sandbox.model.times import moment
from sandbox.tui.look import Spans, fit, hue_of

LABEL_WIDTH = 21
_BLOCKS = " ▁▂▃▄▅▆▇█"
_MARKS = {
    EventType.COMMAND: ("•", "bar"),
    EventType.HPA: ("h", "plain"),
    EventType.PREEMPTED: ("p", "wait"),
    EventType.SCALE_OUT: ("▲", "wait"),
    EventType.SCALE_IN: ("▼", "good"),
    **dict.fromkeys(
        (EventType.FAULT, EventType.SCALE_OUT_FAILED, EventType.SCALE_IN_FAILED), ("✗", "bad")
    ),
}
LEGEND = "▲ out  ▼ in  h HPA  ✗ fault  • edit    ░ boot  ━ up  ╌ unneeded  ▒ leaving"


class Axis(NamedTuple):
    end_s: int
    columns: int

    def column(self, at_s: int) -> int:
        return min(self.columns - 1, at_s * self.columns // self.end_s)

    def second(self, column: int) -> int:
        return -(-column * self.end_s // self.columns)

    def labels(self, now_s: int | None = None) -> Spans:
        cells = [" "] * self.columns
        steps = (60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400)
        step_s = next((step for step in steps if step * self.columns >= 9 * self.end_s), self.end_s)
        for at_s in range(0, self.end_s, step_s):
            text, column = "▏" + moment(at_s), self.column(at_s)
            if column + len(text) <= self.columns:
                cells[column : column + len(text)] = text
        spans = [(cell, "dim") for cell in cells]
        if now_s is not None and cells[self.column(now_s)] in " ▏":
            spans[self.column(now_s)] = ("▲", "key")
        return [(" " * LABEL_WIDTH, "dim"), *spans]


class Series(NamedTuple):
    label: str
    values: list[float]  # one for each column that has happened
    reading: str  # its value at the cursor
    style: str = "bar"
    top: float = 0  # its scale, if not its own highest value


def sampled(state: State, axis: Axis, read: Callable[[Sample], float]) -> list[float]:
    """The highest value within each column, so that a short spike still shows."""
    samples, values = state.meter.samples, []
    times = [sample.at for sample in samples]
    for column in range(axis.column(state.now) + 1):
        first, last = (
            bisect_right(times, at_s) for at_s in (axis.second(column), axis.second(column + 1) - 1)
        )
        values.append(max(map(read, samples[first - 1 : max(first, last)])))
    return values


def chart(series: Series, height: int) -> list[Spans]:
    top = series.top or max(series.values, default=0) or 1
    eighths = [max(value > 0, round(value / top * (height * 8 - 2))) for value in series.values]
    lines = []
    for row in reversed(range(height)):
        label = (
            [(" " + fit(series.label, 11), "plain"), (f"{series.reading:>8} ", "head")]
            if row == 0
            else [(" " * LABEL_WIDTH, "dim")]
        )
        cells = [
            (_BLOCKS[max(0, min(8, level - 8 * row))], series.style)
            if level or row
            else ("▁", "faint")
            for level in eighths
        ]
        lines.append([*label, *cells])
    return lines


def all_series(state: State, axis: Axis, now_s: int) -> list[Series]:
    samples = state.meter.samples
    here = samples[bisect_right(samples, now_s, key=lambda sample: sample.at) - 1]

    def series(
        label: str,
        read: Callable[[Sample], float],
        shown: Callable[[float], str],
        style: str,
        top: float = 0,
    ) -> Series:
        return Series(label, sampled(state, axis, read), shown(read(here)), style, top)

    def nodes_of(pool: str) -> Series:
        return series(
            pool or "default",
            lambda s: dict(s.nodes).get(pool, 0),
            lambda n: count(int(n), "node"),
            f"hue{hue_of(pool)}",
        )

    pools = list({pool: None for sample in samples for pool, _ in sample.nodes})
    found = (
        [nodes_of(pool) for pool in pools]
        if len(pools) <= 4
        else [series("all pools", lambda s: s.node_count, lambda n: count(int(n), "node"), "bar")]
    )
    found.append(series("pending", lambda s: s.pending, lambda n: count(int(n), "pod"), "wait"))
    found.append(
        series(
            "cpu asked",
            lambda s: 100 * s.asked_milli / (s.allocatable_milli or 1),
            lambda n: f"{int(n)}%",
            "bar",
            100,
        )
    )
    for name in list(state.loads)[:3]:
        changes = [(at_s, load) for at_s, load in state.meter.load_history if load.name == name]
        moments = [*map(axis.second, range(axis.column(state.now) + 1)), now_s]
        loads = [
            changes[max(0, bisect_right(changes, at_s, key=lambda change: change[0]) - 1)][1]
            for at_s in moments
        ]
        values = [float(load.at(at_s)) for load, at_s in zip(loads, moments, strict=True)]
        found.append(
            Series(f"load {name}", values[:-1], load_in_words(loads[-1], now_s).split()[0], "hue2")
        )
    return [
        *found,
        series(
            "cost by pod" if state.by_pod else "node cost",
            lambda s: s.hourly,
            lambda d: f"{money(d)}/h",
            "hue1",
        ),
    ]


def _row(label: str, cells: Sequence[tuple[str, str]]) -> Spans:
    return [(" " + fit(label, LABEL_WIDTH - 1), "dim"), *cells]


def marks(state: State, axis: Axis) -> list[Spans]:
    events, bands = [(" ", "dim")] * axis.columns, [(" ", "dim")] * axis.columns
    for event in state.log.events:
        column = axis.column(event.at)
        if event.kind in _MARKS and (
            event.kind is not EventType.COMMAND or events[column][0] == " "
        ):
            events[column] = _MARKS[event.kind]
        if event.data.get("cooldown"):
            for covered in range(column, axis.column(event.at + event.data["cooldown"]) + 1):
                bands[covered] = ("░", _MARKS[event.kind][1])
    return [_row("events", events), _row("cooldowns", bands)]


def lanes(state: State, axis: Axis, most: int) -> list[Spans]:
    up, gone = ("━", "bar"), (" ", "dim")
    looks = {
        EventType.NODE_READY: up,
        EventType.NEEDED: up,
        EventType.DRAIN_FAILED: up,
        EventType.NODE_GONE: gone,
    }
    looks |= {EventType.UNNEEDED: ("╌", "good"), EventType.SCALE_IN: ("▒", "wait")}
    changes: dict[str, list[tuple[int, tuple[str, str]]]] = {}
    for event in state.log.events:
        if event.kind is EventType.SCALE_OUT:
            changes |= {name: [(event.at, ("░", "wait"))] for name in event.data["nodes"]}
        elif event.kind in looks:
            changes.setdefault(event.data["node"], [(0, up)]).append((event.at, looks[event.kind]))
    names = list({**changes, **state.cluster.nodes})
    rows, shown = [], most if len(names) <= most else max(0, most - 1)
    for name in sorted(names[:shown], key=lambda name: (name.rpartition("-")[0], len(name), name)):
        cells, end = [gone] * axis.columns, axis.column(state.now) + 1
        for at_s, look in changes.get(name, [(0, up)]):
            cells[axis.column(at_s) : end] = [look] * (end - axis.column(at_s))
        rows.append(_row(name, cells))
    return rows + [_row(f"and {len(names) - shown:,} more nodes", [])] * (
        shown < min(most, len(names))
    )


def draw_timeline(state: State, now_s: int, axis: Axis, height: int) -> list[Spans]:
    found = all_series(state, axis, now_s)
    room = height - 4
    node_lanes = lanes(state, axis, max(0, min(room - len(found), max(6, room // 3))))
    each = max(1, min(4, (room - len(node_lanes)) // len(found)))
    lines = (
        [line for series in found[: max(1, room)] for line in chart(series, each)]
        + marks(state, axis)
        + node_lanes
    )
    cursor = axis.column(now_s)
    for line in lines:
        start = next(n for n in (1, 2) if sum(len(text) for text, _ in line[:n]) >= LABEL_WIDTH)
        line += [(" ", "dim")] * (start + axis.columns - len(line))
        if line[start + cursor][0] == " ":
            line[start + cursor] = ("│", "key")
    return [*lines, axis.labels(now_s), [(" " + LEGEND, "dim")]]
