"""Help for the present view. It is also the menu through which the mouse reaches every action."""

from typing import TYPE_CHECKING

from sandbox.explain.lines import Line, Tone
from sandbox.tui.command_bar import ALL_USAGE
from sandbox.tui.dialogs import Reader
from sandbox.tui.keys import GROUPS, KEYS
from sandbox.tui.rows import Rows

if TYPE_CHECKING:
    from sandbox.tui.main_screen import MainScreen


class HelpScreen(Reader):
    hints = (("↑↓", "move"), ("enter", "do it (or double-click)"), ("esc", "close"))

    def __init__(self, main: "MainScreen") -> None:
        lines = [Line(main.page.HELP)]
        for heading, keys in GROUPS.items():
            if heading != "Lessons" or main.course.active:
                lines += [Line(""), Line(heading, Tone.HEAD)]
                lines += [Line(f"{key.shown:>7}  {key.does}", link=KEYS.index(key)) for key in keys]
        lines += [
            Line(f"{'ctrl+p':>7}  Search all of these by name"),
            Line(""),
            Line("Commands after :", Tone.HEAD),
        ]
        lines += [Line(usage, indent=1) for usage in ALL_USAGE.values()]
        super().__init__(f"Help: the {main.page_name} view", lines)
        self.main = main

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if message.item.line.link is not None and self.is_active:
            self.dismiss()
            self.app.call_later(self.main.action_do, KEYS[message.item.line.link].action)
