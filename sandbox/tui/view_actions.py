"""The keys for getting around: views, filters, the command bar and help."""

from collections.abc import Callable
from functools import partial

from sandbox.commands import Refused
from sandbox.documents.problems import BadInput
from sandbox.engine.lookup import find
from sandbox.kubectl.parsing import Words, parse
from sandbox.model.text import hint
from sandbox.tui.base import Actions
from sandbox.tui.command_bar import ALL_USAGE, CommandBar
from sandbox.tui.dialogs import Reader, filter_form
from sandbox.tui.getting import get_lines
from sandbox.tui.help_screen import HelpScreen
from sandbox.tui.look import DARK, LIGHT


class ViewActions(Actions):
    def cluster(self) -> None:
        self.main.switch("Cluster")

    def admission(self) -> None:
        self.main.switch("Admission")

    def workloads(self) -> None:
        self.main.switch("Workloads")

    def timeline(self) -> None:
        self.main.switch("Timeline")

    def settings(self) -> None:
        self.main.switch("Settings")

    def map(self) -> None:
        self.main.switch("Cluster")
        self.main.cluster.toggle_class("map-first")

    def back(self) -> None:
        rows, main = self.main.page.rows, self.main
        if rows and rows.filter:
            rows.filter = ""
        elif main.page is main.admission:
            main.switch(main.came_from)
        else:
            main.cluster.remove_class("map-first")
            main.switch("Cluster")
        self.session.report = None
        main.say("")

    def filter(self) -> None:
        if rows := self.main.page.rows:
            self.app.push_screen(
                filter_form(rows, self.main.update, "part of a name, a pool or a reason")
            )

    def order(self) -> None:
        if rows := self.main.page.rows:
            rows.order += 1

    def theme(self) -> None:
        self.app.theme = (LIGHT if self.app.current_theme.dark else DARK).name

    def help(self) -> None:
        self.app.push_screen(HelpScreen(self.main))

    def command(self) -> None:
        self.app.push_screen(
            CommandBar("Command", self.session.engine, self.main.typed, self.run_line)
        )

    def run_line(self, line: str) -> Callable[[], object] | None:
        try:
            return self._run_line(line)
        except (Refused, BadInput) as error:
            raise ValueError(str(error)) from None

    def _run_line(self, line: str) -> Callable[[], object] | None:
        main, words = self.main, Words(line)
        match words.verb:
            case "q" | "quit":
                return main.filing.quit
            case "get":
                return partial(
                    self.app.push_screen, Reader(line, get_lines(self.session.view, words))
                )
            case "describe":
                ref = words.ref()
                find(self.session.engine, ref)
                return partial(main.asking.why, ref)
            case "apply":
                commands = main.filing.manifests(words.text("filename"))
            case "open":
                return main.filing.opener(words.next("a preset or a path"))
            case "save" | "export":
                path = main.filing.writable(words.next("a path"))
                return partial(
                    main.filing.write,
                    path,
                    main.filing.exported if words.verb == "export" else self.session.workspace,
                )
            case verb if verb not in ALL_USAGE:
                raise ValueError(f"unknown command {verb!r}; {hint(verb, ALL_USAGE)}")
            case _:
                commands = parse(line)
        if not main.submit(commands, typed=line):
            raise ValueError(self.app.refusal)
        return None
