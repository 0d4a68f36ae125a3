"""A dialog of text fields."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label

from sandbox.commands import Command
from sandbox.tui.dialogs.dialog import CANCEL, Dialog
from sandbox.tui.keys import Hint
from sandbox.tui.look import Spans
from sandbox.tui.messages import Edit
from sandbox.tui.widgets.fields import Field, Note
from sandbox.tui.widgets.painted import Canvas

T = TypeVar("T")
Values = dict[str, str]  # by the entries' keys, without the spaces around them


class Entry(NamedTuple):
    key: str
    label: str
    value: str = ""
    placeholder: str = ""
    help: str = ""  # shown under the form while the field has the focus


class FieldError(ValueError):
    """A mistake that belongs under one field. Any other ValueError is shown under the first."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def parsed(values: Values, key: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(values[key])
    except ValueError as error:
        raise FieldError(key, str(error)) from None


class Form(Dialog[T]):
    """It is checked at every key, and keeps all that was typed while something is wrong."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(self, heading: str, entries: Sequence[Entry]) -> None:
        super().__init__(heading, (Hint("enter", "apply"), CANCEL))
        self.entries = entries
        self._help = Canvas(self._draw_help, "field-help")

    def check(self, values: Values) -> None:
        """At every key. Raises ValueError."""
        raise NotImplementedError

    def submit(self, values: Values) -> None:
        """At Enter. Raises ValueError."""
        raise NotImplementedError

    def compose_body(self) -> ComposeResult:
        label_width = max(len(entry.label) for entry in self.entries) + 2
        with VerticalScroll(can_focus=False):
            for entry in self.entries:
                with Horizontal():
                    yield Label(entry.label.ljust(label_width))
                    yield Field(entry.value, entry.key, placeholder=entry.placeholder)
                yield Note(entry.key)
        if any(entry.help for entry in self.entries):
            yield self._help

    def show_error(self, message: str, key: str = "") -> None:
        notes = list(self.query(Note))
        at_fault = next((note for note in notes if note.key == key), notes[0])
        for note in notes:
            note.show(message if note is at_fault else "")

    @on(Input.Changed)
    def _check(self) -> None:
        self._showing_errors(self.check)

    @on(Input.Submitted)
    def _submit(self) -> None:
        if self.is_active:
            self._showing_errors(self.submit)

    def _showing_errors(self, use: Callable[[Values], None]) -> None:
        values = {field.key: field.value.strip() for field in self.query(Field)}
        try:
            use(values)
        except FieldError as error:
            self.show_error(str(error), error.key)
        except ValueError as error:
            self.show_error(str(error))
        else:
            self.show_error("")

    def on_descendant_focus(self) -> None:
        if self._help.is_attached:
            self._help.redraw()

    def _draw_help(self, _width: int, _height: int) -> list[Spans]:
        for entry in self.entries:
            if self.focused and self.focused.name == entry.key:
                return [[(f" {entry.help}", "dim")]]
        return []


class EditForm(Form[None]):
    """A form that means some commands. It closes once they are accepted."""

    def commands(self, values: Values) -> list[Command]:
        """Raises ValueError."""
        raise NotImplementedError

    def check(self, values: Values) -> None:
        self.commands(values)

    def submit(self, values: Values) -> None:
        edit = Edit(self.commands(values), accepted=self.finish, refused=self.show_error)
        self.post_message(edit)
