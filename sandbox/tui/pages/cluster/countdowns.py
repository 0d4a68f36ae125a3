"""The timers that are running, each with a bar of the time that it has left."""

from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from sandbox.explain.countdowns import Countdown, CountdownKind, countdowns
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.model.times import length
from sandbox.tui.look import Spans, bar, fit
from sandbox.tui.widgets.painted import set_title
from sandbox.tui.widgets.rows import Rows

_TIME_WIDTH = 7


class Order(StrEnum):
    KIND = "kind"
    TIME_LEFT = "time left"


class CountdownRow(NamedTuple):
    countdown: Countdown
    is_note: bool = False  # the row below the countdown's own


class CountdownList(Rows[CountdownRow]):
    marks_cursor = False

    def __init__(self) -> None:
        super().__init__(
            self._draw_row,
            "clocks",
            empty="No timer is running.",
            orders=tuple(Order),
        )
        self._now_s = 0

    @property
    def subject(self) -> Ref | None:
        return self.item.countdown.about if self.item else None

    def show(self, view: View) -> None:
        self._now_s = view.state.now
        running = [one for one in countdowns(view.state) if self.matches(one.label)]
        if self.order == Order.TIME_LEFT:
            running.sort(key=attrgetter("until_s"))
        rows = []
        for countdown in running:
            rows.append(CountdownRow(countdown))
            if countdown.note:
                rows.append(CountdownRow(countdown, is_note=True))
        self.set_items(rows)
        set_title(self, self.titled("Countdowns"))

    def _draw_row(self, row: CountdownRow, width: int) -> Spans:
        if row.is_note:
            return _note_spans(row.countdown, width)
        return _timer_spans(row.countdown, self._now_s, width)


def _note_spans(countdown: Countdown, width: int) -> Spans:
    text = f"  {countdown.note}"
    if len(text) > width:
        text = f"  {countdown.short_note}"
    return [(text, "wait")]


def _timer_spans(countdown: Countdown, now_s: int, width: int) -> Spans:
    left_s = countdown.until_s - now_s
    if left_s > 0:
        time_left = length(left_s)
    elif countdown.kind is CountdownKind.NEXT_SCAN:
        time_left = "now"
    else:
        time_left = "due"
    bar_width = min(24, width - 34) if width >= 38 else 0
    style = "wait" if countdown.kind is CountdownKind.COOLDOWN else "bar"
    label = fit(countdown.label, min(30, width - bar_width - _TIME_WIDTH))
    return [
        (label, "plain"),
        *bar(left_s, countdown.until_s - countdown.since_s, bar_width, style=style),
        (time_left.rjust(_TIME_WIDTH), "head"),
    ]
