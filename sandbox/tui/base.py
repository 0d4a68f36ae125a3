"""What every view, and every group of key actions, has in common."""

from typing import TYPE_CHECKING, ClassVar, cast

from textual.containers import Vertical

from sandbox.kinds import Ref
from sandbox.tui.rows import Panel, Rows
from sandbox.tui.session import Session

if TYPE_CHECKING:
    from sandbox.tui.app import SandboxApp
    from sandbox.tui.main_screen import MainScreen


class Page(Vertical):
    """One of the five views."""

    HELP: ClassVar[str] = ""
    HINTS: ClassVar[tuple[tuple[str, str], ...]] = ()  # the keys that the bottom line offers

    @property
    def main(self) -> "MainScreen":
        return cast("MainScreen", self.screen)

    @property
    def session(self) -> Session:
        return self.main.session

    @property
    def rows(self) -> Rows | None:
        """The list that has the focus, or else the view's first."""
        lists = [rows for rows in self.query(Rows) if not isinstance(rows, Panel)]
        return next((rows for rows in lists if rows.has_focus), lists[0] if lists else None)

    @property
    def target(self) -> Ref | int | None:
        """What the cursor is on: an object, or an event's id."""
        item = self.rows.item if self.rows else None
        return item if isinstance(item, Ref | int) else None

    def show(self) -> None:
        """Brings the widgets up to the session."""

    def enter(self) -> None:
        if self.rows:
            self.rows.focus()


class Actions:
    def __init__(self, main: "MainScreen") -> None:
        self.main = main

    @property
    def app(self) -> "SandboxApp":
        return self.main.sandbox

    @property
    def session(self) -> Session:
        return self.main.session

    def chosen(self, *kinds: str, otherwise: str) -> Ref | None:
        """The object under the cursor if it is of one of these kinds; if not, the user is told what to pick."""
        target = self.main.page.target
        if (
            isinstance(target, Ref)
            and (target.kind in kinds or not kinds)
            and target.kind != "Group"
        ):
            return target
        self.main.say(otherwise, "wait")
        return None
