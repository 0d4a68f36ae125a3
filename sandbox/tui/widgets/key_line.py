"""The line of keys at the foot of the screen, or of a dialog."""

from collections.abc import Sequence

from textual import events

from sandbox.tui.keys import Hint
from sandbox.tui.look import Spans, width_of
from sandbox.tui.widgets.painted import Canvas


class KeyLine(Canvas):
    """A click on a key presses it."""

    def __init__(self, id: str, always: Sequence[Hint] = ()) -> None:
        super().__init__(self._draw_hints, id)
        self._always = always
        self._if_room: Sequence[Hint] = ()

    def show(self, always: Sequence[Hint], if_room: Sequence[Hint] = ()) -> None:
        """Those `if_room` come first, and as many as need be are dropped from their end."""
        if (always, if_room) != (self._always, self._if_room):
            self._always = always
            self._if_room = if_room
            self.redraw()

    def _fitting(self, width: int) -> list[Hint]:
        optional = list(self._if_room)
        while optional and width_of(_spans([*optional, *self._always])) > width:
            optional.pop()
        return [*optional, *self._always]

    def _draw_hints(self, width: int, _height: int) -> list[Spans]:
        return [_spans(self._fitting(width))]

    def on_click(self, event: events.Click) -> None:
        right_edge = 0
        for hint in self._fitting(self.size.width):
            right_edge += width_of(_spans([hint]))
            if event.x < right_edge:
                self.app.simulate_key(hint.key)
                return


def _spans(hints: Sequence[Hint]) -> Spans:
    spans = []
    for hint in hints:
        spans.append((f" {hint.shown}", "key"))
        spans.append((f" {hint.label} ", "dim"))
    return spans
