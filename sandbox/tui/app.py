"""The app: its themes, its timers, and what happens at its start and end."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.screen import Screen

from sandbox.documents.problems import BadInput
from sandbox.explain.lines import Line
from sandbox.scenario import storage
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario
from sandbox.tui import saver
from sandbox.tui.dialogs import Choice
from sandbox.tui.keys import KEYS
from sandbox.tui.look import THEMES, AsciiOnly
from sandbox.tui.main_screen import MainScreen
from sandbox.tui.runner import FRAME_S, Runner
from sandbox.tui.session import Session
from sandbox.tui.typeahead import TypeaheadApp
from sandbox.workshop.course import Course

FIRST_HINT = "New here? Press a to add a pod, . to step, space to play, ? for all keys."
VISITOR_LIMITS = {"most_pods": 1500, "most_nodes": 150}


class Options(NamedTuple):
    theme: str = "dark"
    ascii: bool = False
    home: Path | None = None  # for autosaves and progress; None keeps nothing
    offers_resume: bool = False
    confined: bool = False  # a browser's visitor: no files, and a small cluster
    scripted: bool = False  # a demo or a test: no timers and no threads


class KeyCommands(Provider):
    """The palette offers what the keys do, and nothing else."""

    def _commands(self) -> list[tuple[str, partial[None]]]:
        main = self.app.main  # type: ignore[attr-defined]
        return [(f"{key.does}  ({key.shown})", partial(main.action_do, key.action)) for key in KEYS]

    async def discover(self) -> Hits:
        for text, run in self._commands():
            yield DiscoveryHit(Content(text), run, text)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for text, run in self._commands():
            if score := matcher.match(text):
                yield Hit(score, Content(text), run, text)


class SandboxApp(TypeaheadApp):
    TITLE = "autopilot-sandbox"
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar = {KeyCommands}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(
        self, scenario: Scenario | None, options: Options, course: Course | None = None
    ) -> None:
        """With a course, its lesson is the scenario."""
        self.options, self._ascii = options, [AsciiOnly()] * options.ascii
        super().__init__()
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = THEMES[options.theme].name
        self.course = course
        self.session = self.new_session(
            course.lesson.scenario if course else scenario or load(None)
        )
        self.main, self.runner, self.saver = (
            MainScreen(self),
            Runner(self),
            saver.Saver(None if course else options.home),
        )
        self.refusal = ""  # why the last edit was refused
        self.rescued: Path | None = None

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Every colour here is RGB already, so converting ANSI colours would only cost time.
        wanted = [
            item for item in super().get_line_filters() if not isinstance(item, ANSIToTruecolor)
        ]
        return [*wanted, *self._ascii]

    def action_command_palette(self) -> None:
        if self.screen is self.main:
            super().action_command_palette()

    def new_session(self, scenario: Scenario) -> Session:
        if self.options.confined:
            scenario = scenario._replace(setup=scenario.setup._replace(**VISITOR_LIMITS))  # type: ignore[arg-type]
        return Session(scenario)

    def begin(self, session: Session) -> None:
        """Leaves the present run, which stays in its autosave, for another."""
        self.saver.save(self.session, wait=True)
        self.session = session
        self.main.admission.forget_drafts()
        self.saver.begin(session)
        self.main.switch("Cluster")
        self.main.say(self._opening_words(), "plain")
        self.main.update()

    def _opening_words(self) -> str:
        scenario = self.session.scenario
        if scenario.assumptions or scenario.warnings:
            return "Some things were assumed: i lists them. Press . to step, or space to play."
        return scenario.setup.description.partition(". ")[0].rstrip(".") + ". (i)" * bool(
            scenario.setup.description
        )

    def started(self) -> None:
        self.saver.begin(self.session)
        self.main.say(
            *(
                (FIRST_HINT, "wait")
                if self._first_run() and not self.session.scenario.assumptions
                else (self._opening_words(),)
            )
        )
        if self.course:
            self.main.course.begin(self.course)
        if not self.options.scripted:
            self.set_interval(FRAME_S, self.runner.frame)
            self.set_interval(saver.EVERY_S, self._save)
        if (
            self.options.offers_resume
            and self.saver.autosave
            and (path := self.saver.autosave.abandoned())
        ):
            self._offer_resume(path)

    def _first_run(self) -> bool:
        marker = self.options.home / "has-run" if self.options.home else None
        try:
            if marker and not marker.exists():
                marker.parent.mkdir(parents=True, exist_ok=True)
                marker.touch()
                return True
        except OSError:
            return True
        return marker is None

    def _offer_resume(self, path: Path) -> None:
        def resume() -> None:
            try:
                self.begin(self.new_session(load(str(path))))
            except BadInput as error:
                self.main.say(f"It cannot be resumed, and is left as it is: {error}", "bad")
            else:
                self.saver.rescue(self.session)
            storage.dismiss(path)

        options = [
            ("Resume it", resume),
            (
                f"Go on with {self.session.scenario.setup.name} (O can still open it)",
                lambda: storage.dismiss(path),
            ),
        ]
        self.push_screen(
            Choice(
                "Resume?",
                options,
                [
                    Line(
                        f"A workspace on {storage.scenario_name(path)} was open when the app was cut off."
                    )
                ],
            )
        )

    def _save(self) -> None:
        self.saver.save(self.session)
        self.main.course.save()
        if self.saver.failure:
            self.main.say(self.saver.failure, "bad")
            self.saver.failure = ""

    def finish(self) -> None:
        """After the terminal is restored: keeps the workspace, whether the app was quit or failed."""
        self.main.course.save()
        if self.return_code:
            self.rescued = self.saver.rescue(self.session)
        else:
            self.saver.close(self.session)
