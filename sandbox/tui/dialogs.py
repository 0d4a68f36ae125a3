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
from sandbox.tui.look import Spans
from sandbox.tui.rows import Canvas, Panel, Rows, set_title

T = TypeVar("T")
Option = tuple[str, Callable[[], object]]


def hint_spans(hints: Sequence[tuple[str, str]]) -> Spans:
    return [span for key, label in hints for span in ((f" {key}", "key"), (f" {label} ", "dim"))]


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
        text = printable(f"{'✗' if error else '•'} {field}: {error or warning}") if error or warning else ""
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


class Choice(Dialog):
    """A list of things to do, under some lines of explanation."""

    hints = (("enter", "choose"), ("esc", "cancel"))

    def __init__(self, title: str, options: Sequence[Option], lines: Sequence[Line] = ()) -> None:
        super().__init__()
        self.heading, self.options, self.lines = title, options, list(lines)

    def compose(self) -> ComposeResult:
        rows = Rows(lambda position, _: [(f" {self.options[position][0]}", "plain")], "choices")
        rows.styles.height = min(len(self.options), 16)
        with Vertical(classes="dialog") as box:
            set_title(box, self.heading)
            if self.lines:
                yield Label(printable("\n".join(map(str, self.lines))), markup=False, classes="preamble")
            yield from (rows, self.footer())
        rows.set_items(range(len(self.options)))

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if self.is_active:
            self.dismiss()
            self.app.call_later(self.options[message.item][1])


class Entry(NamedTuple):
    key: str
    label: str
    value: str = ""
    placeholder: str = ""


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
        self, title: str, entries: Sequence[Entry], build: Callable[[dict[str, str]], T], use: Callable[[T], object]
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
                        Label(entry.label.ljust(width)), Field(entry.value, entry.key, placeholder=entry.placeholder)
                    )
                    yield Note(entry.key)
            yield self.footer()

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
