"""The widgets that everything live is drawn with. They use the Line API, so only visible rows cost anything."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from sandbox.explain.lines import SIGNS, Line
from sandbox.model.text import printable
from sandbox.tui.look import Spans, strip_of, styles

Row = tuple[Spans, bool]  # and whether the cursor is on it
_TITLES: WeakKeyDictionary[Widget, str] = WeakKeyDictionary()


def set_title(widget: Widget, title: str) -> None:
    """As text, never markup. Setting a title redraws the whole widget, so an unchanged one is left alone."""
    if _TITLES.get(widget) != title:
        _TITLES[widget], widget.border_title = title, Text(printable(title))


class Painted(Widget):
    """Draws rows of spans, and redraws only those that have changed."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._painted: dict[int, Row] = {}
        self._look = Style(), True, 0

    def row(self, y: int) -> Row:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        for y in range(height):
            if y not in self._painted or self._painted[y] != self.row(y):
                self.refresh(Region(0, y, width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        # Slow to work out, so once for all rows.
        self._look = (
            self.rich_style,
            self.app.current_theme.dark,
            self.scrollable_content_region.width,
        )
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        spans, highlighted = self._painted[y] = self.row(y)
        base, dark, width = self._look
        return strip_of(spans, width, dark, base + styles(dark)["cursor"] if highlighted else base)


class Canvas(Painted):
    """Draws whatever its function returns for its size."""

    def __init__(self, draw: Callable[[int, int], list[Spans]], id: str) -> None:
        super().__init__(id)
        self._draw = draw
        self._lines: list[Spans] | None = None

    def redraw(self) -> None:
        self._lines = None
        super().redraw()

    def on_resize(self) -> None:
        self.redraw()

    def row(self, y: int) -> Row:
        if self._lines is None:
            self._lines = self._draw(*self.size)
        return self._lines[y] if y < len(self._lines) else [], False


class Rows(Painted, ScrollView, can_focus=True):
    """A list with a cursor, which stays on its item while the items change."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", "move(-1000000000)", show=False),
        Binding("end,G", "move(1000000000)", show=False),
        Binding("enter", "choose", show=False),
    ]

    class Moved(Message):
        """The cursor is on another item, or the list has gained the focus."""

    class Resized(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Rows.Resized)

    @dataclass
    class Chosen(Message):
        rows: "Rows"
        item: Any

    @dataclass
    class Dragged(Message):
        item: Any
        onto: Any

    def __init__(
        self, draw: Callable[[Any, int], Spans], id: str, empty: str = "", follows: bool = False
    ) -> None:
        """A list that `follows` keeps its cursor at the end, as a log does, until the user moves it."""
        super().__init__(id)
        self._draw, self.empty, self.follows = draw, empty, follows
        self.items: Sequence[Any] = ()
        self.cursor = 0
        self.filter = ""
        self.order = 0
        self.marks_cursor = True  # even without the focus
        self._held: int | None = None

    @property
    def item(self) -> Any:
        return self.items[self.cursor] if self.cursor < len(self.items) else None

    def matches(self, *texts: str) -> bool:
        return not self.filter or any(self.filter.lower() in text.lower() for text in texts)

    def titled(self, title: str, *orders: str) -> str:
        """With its filter, and the name of its order unless that is the usual one, which comes before `orders`."""
        order = ("", *orders)[self.order % (len(orders) + 1)]
        return title + f" /{self.filter}" * bool(self.filter) + f" by {order}" * bool(order)

    def set_items(self, items: Sequence[Any]) -> None:
        if items is not self.items and items != self.items:
            item, at_end = self.item, self.cursor >= len(self.items) - 1
            self.items = items
            self.virtual_size = Size(0, len(items))
            if self.follows and (at_end or not self.has_focus):
                self.place_cursor(len(items) - 1)
            elif self.item != item or item is None:
                self.place_cursor(items.index(item) if item in items else self.cursor)
        self.redraw()

    def place_cursor(self, position: int) -> None:
        self.cursor = max(0, min(position, len(self.items) - 1))
        if self.size.height:
            self.scroll_to_region(
                Region(0, self.cursor, 1, 1), animate=False, immediate=True, force=True
            )
        self.redraw()

    def select(self, item: Any) -> None:
        if item in self.items:
            self.place_cursor(self.items.index(item))

    def on_resize(self) -> None:
        self.place_cursor(self.cursor)
        self.post_message(self.Resized())

    def on_focus(self) -> None:
        self.post_message(self.Moved())

    def action_move(self, by: int) -> None:
        self.place_cursor(self.cursor + by)
        self.post_message(self.Moved())

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self.size.height - 1))

    def action_choose(self) -> None:
        if self.item is not None:
            self.post_message(self.Chosen(self, self.item))

    def _row_at(self, event: events.MouseEvent) -> int | None:
        offset = event.get_content_offset(self)
        row = offset.y + self.scroll_offset.y if offset else len(self.items)
        return row if row < len(self.items) else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._held = self._row_at(event)
        if self._held is not None:
            self.action_move(self._held - self.cursor)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        held, row, self._held = self._held, self._row_at(event), None
        if held is not None and row is not None and held != row and held < len(self.items):
            self.post_message(self.Dragged(self.items[held], self.items[row]))

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and self._row_at(event) is not None:
            self.action_choose()

    def row(self, y: int) -> Row:
        position = y + self.scroll_offset.y
        if position >= len(self.items):
            return [(" " + self.empty, "dim")] * (position == 0), False
        here = position == self.cursor and (self.has_focus or self.marks_cursor)
        spans = self._draw(self.items[position], self.size.width - 1 - self.show_vertical_scrollbar)
        return [("▸" if here else " ", "key"), *spans], here and self.has_focus


@dataclass(frozen=True)
class Piece:
    """One screen row of a wrapped line."""

    text: str
    line: Line


class Panel(Rows):
    """Lines of an explanation, wrapped. Enter follows a line that has a link."""

    def __init__(self, id: str, empty: str = "") -> None:
        super().__init__(self._draw_piece, id, empty)
        self.marks_cursor = False
        self.lines: list[Line] = []

    def _draw_piece(self, piece: Piece, width: int) -> Spans:
        follows = (
            self.has_focus
            and piece.line.link is not None
            and piece is self.item
            and len(piece.text) + 9 <= width
        )
        return [(piece.text, piece.line.tone), ("  enter →" * follows, "key")]

    def show(self, lines: list[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self._wrap()

    def on_resize(self) -> None:
        self._wrap()

    def _wrap(self) -> None:
        width, pieces = max(12, self.size.width - 2), []
        for line in self.lines:
            text = printable(str(line))
            hang = "  " * (
                line.indent + (line.tone in SIGNS or line.text.startswith(("└", *"123456789")))
            )
            parts = (
                textwrap.wrap(
                    text, width, subsequent_indent=hang[: width // 2], break_on_hyphens=False
                )
                if len(text) > width
                else [text]
            )
            pieces += [Piece(part, line) for part in parts]
        self.items = pieces
        # A new virtual size lays the whole screen out again, so it changes only while there is something to scroll.
        self.virtual_size = Size(0, len(pieces) if len(pieces) > self.size.height else 0)
        self.cursor = max(0, min(self.cursor, len(pieces) - 1))
        self.redraw()

    def to_top(self) -> None:
        self.place_cursor(0)

    def to_end(self) -> None:
        self.place_cursor(len(self.items))
