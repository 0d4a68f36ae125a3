"""What every dialog has: a titled box, a line of keys, and a way out."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from sandbox.tui.keys import Hint
from sandbox.tui.widgets.key_line import KeyLine
from sandbox.tui.widgets.painted import set_title

T = TypeVar("T")

CANCEL = Hint("escape", "cancel")
CLOSE = Hint("escape", "close")
MOVE = Hint("down", "move", "↑↓")


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]
    BOX_CLASSES: ClassVar[str] = ""

    def __init__(self, heading: str, hints: Sequence[Hint]) -> None:
        super().__init__()
        self.heading = heading
        self.box = Vertical(classes=f"dialog {self.BOX_CLASSES}")
        self.key_line = KeyLine("dialog-keys", hints)

    def compose(self) -> ComposeResult:
        set_title(self.box, self.heading)
        with self.box:
            yield from self.compose_body()
            yield self.key_line

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def finish(self, result: T | None = None) -> None:
        # A second click can be on its way as the first closes the dialog, and dismissing again
        # would close the screen beneath.
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        self.finish()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:  # beside the box
            self.action_close()
