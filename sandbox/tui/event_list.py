"""The event log as a list."""

from collections.abc import Callable

from sandbox.engine.state import State
from sandbox.events import ACTIONS, Event, EventType
from sandbox.model.times import moment
from sandbox.tui.look import Spans
from sandbox.tui.rows import Rows, set_title

_TONES = {
    **dict.fromkeys(ACTIONS, "head"),
    **dict.fromkeys(
        (
            EventType.DENIED,
            EventType.FAULT,
            EventType.SCALE_OUT_FAILED,
            EventType.SCALE_IN_FAILED,
            EventType.DRAIN_FAILED,
            EventType.HEALTH,
        ),
        "bad",
    ),
    **dict.fromkeys(
        (EventType.UNSCHEDULABLE, EventType.NO_SCALE_OUT, EventType.WARNING, EventType.NEEDED),
        "wait",
    ),
    **dict.fromkeys((EventType.CREATED, EventType.SCHEDULED), "dim"),
    EventType.UNNEEDED: "good",
    EventType.COMMAND: "bar",
}
ORDERS = ("time", "type")


class EventList(Rows):
    def __init__(self, source: Callable[[], State], now_s: Callable[[], int], id: str) -> None:
        super().__init__(self._draw_event, id, "Nothing has happened yet.", follows=True)
        self.marks_cursor = False
        self.source, self.now_s = source, now_s

    @property
    def event(self) -> Event | None:
        return None if self.item is None else self.source().log.get(self.item)

    def show(self, title: str) -> None:
        log = self.source().log
        by_type = self.order % len(ORDERS)
        if self.filter or by_type:
            found = [event for event in log.events if self.matches(event.message, event.kind)]
            self.set_items(
                [
                    event.id
                    for event in (sorted(found, key=lambda event: event.kind) if by_type else found)
                ]
            )
        else:
            self.set_items(range(log.next_id - len(log.events), log.next_id))
        set_title(self, self.titled(title, *ORDERS[1:]))

    def _draw_event(self, number: int, _: int) -> Spans:
        event = self.source().log.get(number)
        if not event:
            return []
        later = event.at > self.now_s()
        return [
            (f"{moment(event.at):>5} {'○' if later else ''} ", "dim"),
            (event.message, "dim" if later else _TONES.get(event.kind, "plain")),
        ]
