"""Small dialogs: a choice, a form, and a page of explanation."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.reactive import Reactive
from textual.screen import ModalScreen
from textual.widgets import Checkbox, Input, Label

from sandbox.explain.lines import Line
from sandbox.model.text import printable
from sandbox.tui.keys import name_of
from sandbox.tui.look import Spans, width_of
from sandbox.tui.rows import Canvas, Panel, Rows, set_title

T = TypeVar("T")
Option = tuple[str, Callable[[], object]]
_LONG_MENU = 9  # options


def hint_spans(hints: Sequence[tuple[str, str]]) -> Spans:
    return [span for key, label in hints for span in ((f" {key}", "key"), (f" {label} ", "dim"))]


def key_at(hints: Sequence[tuple[str, str]], x: int) -> str | None:
    """The key of the hint that was clicked, by Textual's name."""
    for hint in hints:
        x -= width_of(hint_spans([hint]))
        if x < 0:
            return name_of(hint[0])
    return None


class Field(Input):
    # Its width is fixed, so typing need not lay the whole screen out again.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self, value: str, name: str, **options: Any) -> None:
        super().__init__(value, name=name, compact=True, max_length=2000, **options)
        self.cursor_blink = False


class Switch(Checkbox):
    """Its state shows without colour."""

    @property
    def _button(self) -> Content:
        return Content("[x]" if self.value else "[ ]")


class Note(Label):
    """The message beside a field."""

    def __init__(self, name: str) -> None:
        super().__init__("", name=name, markup=False)
        self.display, self.text = False, ""

    def tell(self, error: str | None, warning: str | None = None) -> None:
        field = (self.name or "").rpartition(".")[2]
        text = (
            printable(f"{'✗' if error else '•'} {field}: {error or warning}")
            if error or warning
            else ""
        )
        if text != self.text:
            self.text, self.display = text, bool(text)
            self.set_class(not error, "warning")
            self.update(text)


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", show=False)]
    hints: Sequence[tuple[str, str]] = (("esc", "close"),)

    def footer(self) -> Canvas:
        return Canvas(lambda *_: [hint_spans(self.hints)], "dialog-keys")

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()
        elif (
            event.widget
            and event.widget.id == "dialog-keys"
            and (key := key_at(self.hints, event.x))
        ):
            self.app.simulate_key(key)


class Choice(Dialog):
    """A list of things to do, under some lines of explanation."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", show=False),
        Binding("o", "order", show=False),
    ]

    def __init__(self, title: str, options: Sequence[Option], lines: Sequence[Line] = ()) -> None:
        super().__init__()
        self.heading, self.options, self.lines = title, options, list(lines)
        finding = (("/", "filter"), ("o", "sort")) if len(options) >= _LONG_MENU else ()
        self.hints = (("enter", "choose"), *finding, ("esc", "cancel"))
        self.rows = Rows(
            lambda position, _: [(f" {options[position][0]}", "plain")],
            "choices",
            "Nothing matches.",
        )

    def compose(self) -> ComposeResult:
        self.rows.styles.height = min(len(self.options), 16)
        with Vertical(classes="dialog") as self.box:
            if self.lines:
                yield Label(
                    printable("\n".join(map(str, self.lines))), markup=False, classes="preamble"
                )
            yield from (self.rows, self.footer())
        self._list()

    def _list(self) -> None:
        rows, texts = self.rows, [text for text, _ in self.options]
        found = [position for position, text in enumerate(texts) if rows.matches(text)]
        rows.set_items(sorted(found, key=texts.__getitem__) if rows.order % 2 else found)
        set_title(self.box, rows.titled(self.heading, "name"))

    def action_filter(self) -> None:
        self.app.push_screen(filter_form(self.rows, self._list, "part of a line"))

    def action_order(self) -> None:
        self.rows.order += 1
        self._list()

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if self.is_active:
            self.dismiss()
            self.app.call_later(self.options[message.item][1])


class Entry(NamedTuple):
    key: str
    label: str
    value: str = ""
    placeholder: str = ""
    help: str = ""  # shown under the form while the field has the focus


class FieldError(ValueError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Form(Dialog, Generic[T]):
    """Checked at every key. It stays open, with all that was typed, until `use` accepts what `build` made."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]
    hints = (("enter", "apply"), ("esc", "cancel"))

    def __init__(
        self,
        title: str,
        entries: Sequence[Entry],
        build: Callable[[dict[str, str]], T],
        use: Callable[[T], object],
    ) -> None:
        super().__init__()
        self.heading, self.entries, self.build, self.use = title, entries, build, use

    def compose(self) -> ComposeResult:
        width = max(len(entry.label) for entry in self.entries) + 2
        with Vertical(classes="dialog") as box:
            set_title(box, self.heading)
            with VerticalScroll(can_focus=False):
                for entry in self.entries:
                    yield Horizontal(
                        Label(entry.label.ljust(width)),
                        Field(entry.value, entry.key, placeholder=entry.placeholder),
                    )
                    yield Note(entry.key)
            if any(entry.help for entry in self.entries):
                yield Canvas(self._draw_help, "field-help")
            yield self.footer()

    def _draw_help(self, width: int, _: int) -> list[Spans]:
        return [
            [(f" {e.help}", "dim")]
            for e in self.entries
            if self.focused and e.key == self.focused.name
        ]

    def on_descendant_focus(self) -> None:
        for canvas in self.query(Canvas):
            canvas.redraw()

    def _tell(self, key: str, message: str | None) -> None:
        notes = list(self.query(Note))
        at_fault = next((note for note in notes if note.name == key), notes[0])
        for note in notes:
            note.tell(message if note is at_fault else None)

    def _built(self) -> list[T]:
        try:
            built = self.build({field.name or "": field.value for field in self.query(Field)})
        except ValueError as error:
            self._tell(getattr(error, "key", ""), str(error))
            return []
        self._tell("", None)
        return [built]

    def on_input_changed(self) -> None:
        self._built()

    def on_input_submitted(self) -> None:
        for built in self._built() if self.is_active else ():
            # If `use` opens another dialog, such as a question, this one waits beneath it.
            depth = len(self.app.screen_stack)
            if self.use(built) is False:
                self._tell("", getattr(self.app, "refusal", ""))
            elif len(self.app.screen_stack) == depth:
                self.dismiss()


def filter_form(rows: Rows, changed: Callable[[], object], placeholder: str) -> "Form[None]":
    """Narrows a list at every key."""

    def narrow(values: dict[str, str]) -> None:
        rows.filter = values["filter"].strip()
        changed()

    return Form(
        "Filter", [Entry("filter", "/", rows.filter, placeholder)], narrow, lambda _: None
    ).add_class("at-foot")


class Reader(Dialog):
    """A page of lines."""

    def __init__(self, title: str, lines: list[Line]) -> None:
        super().__init__()
        self.heading, self.lines = title, lines
        self.panel = Panel("reading")

    def compose(self) -> ComposeResult:
        self.box = Vertical(self.panel, self.footer(), classes="dialog page")
        yield self.box

    def on_mount(self) -> None:
        self.present(self.heading, self.lines)

    def present(self, title: str, lines: list[Line]) -> None:
        set_title(self.box, title)
        self.panel.show(lines)
        self.panel.to_top()
        self.call_after_refresh(self._fit_height)

    def on_resize(self) -> None:
        self.call_after_refresh(self._fit_height)

    def _fit_height(self) -> None:
        self.box.styles.height = min(self.size.height, len(self.panel.items) + 4)
