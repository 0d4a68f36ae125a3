"""What the pages, the clock and the lesson's panel share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from textual.app import App
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from sandbox.commands import Command
from sandbox.explain.lines import Tone
from sandbox.tui.messages import Changed, Edit, Say
from sandbox.tui.session import Session

T = TypeVar("T")


def ask(app: App[Any], dialog: Screen[T | None], then: Callable[[T], object]) -> None:
    """Opens a dialog, and goes on with its result unless it is cancelled."""

    def answered(result: T | None) -> None:
        if result is not None:
            then(result)

    app.push_screen(dialog, answered)


class Part(Widget):
    """A part of the main screen. It knows the session, and no other part."""

    session: Session

    def send(self, message: Message) -> None:
        """Straight to the screen's queue, which keeps all parts' messages in their order.

        The next key waits for that queue too, and not for that of a part without the focus.
        """
        self.screen.post_message(message)

    def say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self.send(Say(text, tone))

    def changed(self) -> None:
        self.send(Changed())

    def pause(self) -> None:
        self.session.stop()
        self.changed()

    def submit(self, commands: Sequence[Command]) -> None:
        self.send(Edit(commands))

    def ask(self, dialog: Screen[T | None], then: Callable[[T], object]) -> None:
        ask(self.app, dialog, then)
