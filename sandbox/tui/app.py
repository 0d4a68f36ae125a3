"""The app: its start and end, getting around, the clipboard, and every edit."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import App
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.filter import ANSIToTruecolor, LineFilter
from textual.screen import Screen
from textual.theme import Theme

from sandbox.commands import Apply, Command, Refused
from sandbox.documents.problems import BadInput
from sandbox.events import EventType
from sandbox.explain.events import told
from sandbox.explain.lines import Tone
from sandbox.kinds import Workload
from sandbox.scenario import presets
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario
from sandbox.tui.colours import DARK, LIGHT, THEMES
from sandbox.tui.dialogs import errands, on_demand
from sandbox.tui.dialogs.errands import Errand, Start
from sandbox.tui.disk.chores import Chores
from sandbox.tui.disk.files import VISITOR_LIMITS, Files
from sandbox.tui.disk.saver import Saver
from sandbox.tui.file_keys import FileKeys
from sandbox.tui.keys import Key, Keymap, Topic
from sandbox.tui.look import AsciiOnly, NoControls
from sandbox.tui.main_screen import KEY_OWNERS, MainScreen
from sandbox.tui.messages import Edit, Reveal, ServeApi, Write
from sandbox.tui.options import Options
from sandbox.tui.palette import key_commands
from sandbox.tui.session import Session
from sandbox.tui.widgets.part import ask
from sandbox.workshop.course import Course

if TYPE_CHECKING:
    from sandbox.apiserver.door import Door

__all__ = ["KEYMAP", "VISITOR_LIMITS", "Options", "SandboxApp"]

SAVE_EVERY_S = 1.0
_MOST_COMMANDS_ECHOED = 40
# For how long threads stand still.
_LONGEST_KEY_S = 1.0
_DRAWING_S = 0.03
_CLICK_S = 0.1
_CLICKS = (events.MouseDown, events.MouseUp, events.MouseScrollDown, events.MouseScrollUp)
# What an accepted edit may log that the user must not miss.
_NOTICES = {
    EventType.DENIED: Tone.BAD,
    EventType.FAILED_CREATE: Tone.BAD,
    EventType.WARNING: Tone.WAIT,
}
# One of each for all, as a line remembers its results by filter.
_ASCII_ONLY = AsciiOnly()
_NO_CONTROLS = NoControls()

key = partial(Key, topic=Topic.GETTING_AROUND)
file_key = partial(Key, topic=Topic.FILES)


class SandboxApp(FileKeys):
    TITLE = "autopilot-sandbox"
    CSS_PATH = sorted(Path(__file__).with_name("styles").glob("*.tcss"))
    BINDINGS: ClassVar[list[BindingType]] = [
        key("colon", "command_bar", "Type a command in kubectl's words", label="command"),
        key("T", "switch_theme", "Light or dark"),
        key("question_mark,f1", "help", "Help", label="help"),
        file_key(
            "O", "open", "The start screen: presets, the course, recent work, a file", label="open"
        ),
        file_key("V", "paste_manifest", "Paste a manifest", label="paste YAML"),
        file_key("q", "quit", "Quit"),
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+a", "select_all", priority=True),
    ]

    def __init__(
        self,
        scenario: Scenario | None,
        options: Options,
        course: Course | None = None,
        door: "Door | None" = None,
    ) -> None:
        """With a course, its lesson is the scenario. With neither, the tour is. Raises BadInput.

        With a door, it serves the Kubernetes API there.
        """
        self.options = options  # first, as Textual asks for the line filters while it starts
        super().__init__(Chores(options.scripted))
        self.animation_level = "none"
        self._start_with_theme(THEMES[options.theme])
        self.rescued: Path | None = None  # where the workspace was kept after a failure
        self.unsaved: list[str] = []  # why files that were being written at the end were not
        self.lost = ""  # why the last autosave was not, unless the user chose to quit without it

        if course:
            scenario = course.lesson.scenario
        simulation = Files(options.confined).simulate(scenario or load(None))
        self.session = Session(simulation, options, Saver(options.home, self.chores))
        self.session.saver.paused = course is not None
        self._door = door
        export_line = door.kubeconfig.export_line if door else ""
        self.main = MainScreen(self.session, KEYMAP, course, export_line)
        self._abandoned = self.session.saver.abandoned() if options.offers_resume else None
        self._launches_by_asking = options.start_screen and not self._abandoned

    def _start_with_theme(self, first: Theme) -> None:
        """Assigning to `theme` would have every stylesheet parsed twice before the first frame."""
        for theme in THEMES.values():
            self.register_theme(theme)
        self.set_reactive(App.theme, first.name)
        self.stylesheet.set_variables(self.get_css_variables())
        self.update_classes({"-dark-mode": first.dark, "-light-mode": not first.dark}, update=False)

    def get_default_screen(self) -> Screen[None]:
        """The start screen does not wait for the main one, which is mounted once it is left."""
        if self._launches_by_asking:
            return Screen()
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Every colour here is RGB already, so converting ANSI colours would only cost time.
        usual = super().get_line_filters()
        filters = [one for one in usual if not isinstance(one, ANSIToTruecolor)]
        filters.append(_NO_CONTROLS)
        if self.options.ascii:
            filters.append(_ASCII_ONLY)
        return filters

    def on_mount(self) -> None:
        if not self.options.scripted:
            self.set_interval(SAVE_EVERY_S, self.autosave)
        if self._door:
            self.run_worker(self._serve_api(self._door), group="api")
        if self._abandoned:
            self.offer_resume(self._abandoned)
        elif self._launches_by_asking:
            self.push_screen(self._start_screen(at_launch=True), self._leave_launch)

    async def _serve_api(self, door: "Door") -> None:
        """Until the app ends, which cancels it."""
        from sandbox.apiserver.server import serving  # slow to import, and seldom wanted
        from sandbox.tui.api_host import AppHost

        try:
            async with serving(AppHost(self.main), door):
                await asyncio.Future()
        except BadInput as error:
            self.main.say(f"The API is not served: {error}.", Tone.BAD)

    @on(ServeApi)
    def _serve_for_a_lesson(self) -> None:
        """Not for a visitor, whose second terminal is on another machine."""
        home = self.options.home
        if self._door or self.options.confined or self.options.scripted or not home:
            return
        if shutil.which("kubectl"):
            self.run_worker(self._open_door_and_serve(home), group="api")

    async def _open_door_and_serve(self, home: Path) -> None:
        from sandbox.apiserver.door import opened_door

        if self._door:  # it was asked for twice in one burst of keys
            return
        try:
            with opened_door(str(home / f"kube-{os.getpid()}"), port=0) as door:
                self._door = door
                self.main.show_api(door.kubeconfig.export_line)
                await self._serve_api(door)
        except BadInput as error:
            self.main.say(f"The API is not served: {error}.", Tone.BAD)

    def finish(self) -> None:
        """After the terminal is restored: keeps the workspace, even if the app failed."""
        self.main.lesson.save_work()
        if self._door:  # a worker that opened it may not have been ended yet
            self._door.kubeconfig.remove()
        self.unsaved = self.finish_writing()
        if self.return_code:
            self.rescued = self.session.save_now()
        else:
            self.session.close()
            self.session.saver.write()
            if not self.gives_up_work:
                self.lost = self.session.saver.loss

    # Threads give way to the user

    def typing_began(self) -> None:
        self.session.background.give_way(_LONGEST_KEY_S)

    def typing_ended(self) -> None:
        self.session.background.give_way(_DRAWING_S)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, _CLICKS):
            self.session.background.give_way(_CLICK_S)
            self.session.finish_replay()
        await super().on_event(event)

    async def deliver(self, event: events.Event) -> None:
        if not (isinstance(event, events.Key) and event.key == "escape"):  # that one stops it
            self.session.finish_replay()
        await super().deliver(event)

    # Getting around

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """In a window that is too small to show what they would do, the keys only quit."""
        if action == "select_all":
            return self.options.confined  # in a terminal, ctrl+a goes to the start of the line
        if action == "paste_manifest" and self.options.keys_version == 1:
            return False
        return action == "quit" or action not in KEYMAP or not self.main.too_small

    async def action_perform(self, action: str) -> None:
        """What a key does, without the key: for the help and the palette."""
        if not await self.run_action(action):
            await self.run_action(f"hand_over({action!r})", self.main)

    def action_command_palette(self) -> None:
        if self.main.is_active:
            self.push_screen(CommandPalette([key_commands(KEYMAP)], id="--command-palette"))

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def action_help(self) -> None:
        page = self.main.page
        keys = dict(KEYMAP.by_topic)
        if not self.main.lesson.course:
            del keys[Topic.LESSONS]
        dialog = on_demand.Help(
            page.NAME, introduction=page.HELP, keys=keys, commands=on_demand.USAGE.values()
        )
        ask(self, dialog, lambda chosen: self.call_later(self.action_perform, chosen.action))

    def action_command_bar(self) -> None:
        ask(self, on_demand.CommandBar(self.session), self._run_errand)

    def action_open(self) -> None:
        if self.options.keys_version == 1:
            ask(self, on_demand.first_menu(), self._run_errand)
        else:
            ask(self, self._start_screen(at_launch=False), self._run_errand)

    def _start_screen(self, at_launch: bool) -> Screen[Errand | None]:
        return on_demand.StartScreen(self.session, self.main.lesson.known_course, at_launch)

    async def _leave_launch(self, errand: Errand | None) -> None:
        with self.batch_update():
            await self.push_screen(self.main)
            if isinstance(errand, errands.Paste):
                self._run_errand(Start.EMPTY)
            # The tour is open already, with whatever the command line's flags changed.
            if errand and errand != errands.Preset(presets.DEFAULT):
                self._run_errand(errand)

    def _run_errand(self, errand: Errand) -> None:
        match errand:
            case errands.Quit():
                self.call_later(self.action_quit)
            case errands.Listing(heading, lines):
                self.push_screen(on_demand.Reader[None](heading, lines))
            case errands.Describe(ref):
                self.main.page.explain(ref)
            case errands.GoTo(moment):
                self.main.travel(moment)
            case errands.Results(path):
                self.write_file(Write(path, self.main.lesson.known_course().results))
            case Write():
                self.write_file(errand)
            case errands.Preset(name):
                self.open_preset(name)
            case errands.Recent(path):
                self.reopen(path)
            case errands.Paste(text):
                self._show_pasted(text)
            case Start.COURSE:
                self.main.lesson.resume_course()
            case Start.EMPTY:
                self.show_simulation(self.session.files.empty_cluster())
                self.main.say("One node and no pods. Press a to add a workload, or V to paste one.")
            case Start.FILE:
                self.push_screen(on_demand.OpenForm(self.session.files))

    # The clipboard. A browser's page turns ctrl+v into a terminal's paste.

    async def action_interrupt(self) -> None:
        """In a browser, ctrl+c is the key that copies."""
        if not self.options.confined:
            await self.action_quit()
        elif selected := getattr(self.focused, "selected_text", ""):
            self.copy_to_clipboard(selected)
        elif self.main.is_active:
            self.main.say("Nothing is selected to copy. To end the visit, press q.", Tone.WAIT)

    async def action_select_all(self) -> None:
        if self.focused:
            await self.run_action("select_all", self.focused)

    def action_paste_manifest(self) -> None:
        self._show_pasted("")

    def on_paste(self, event: events.Paste) -> None:
        """One that no field has taken."""
        if self.main.is_active and not self.main.too_small:
            self._show_pasted(event.text)

    def _show_pasted(self, text: str) -> None:
        editor = on_demand.YamlEditor(self.session.simulation, "Paste a manifest", text)
        ask(self, editor, self._reveal_applied)

    def _reveal_applied(self, commands: list[Command]) -> None:
        for command in commands:
            if isinstance(command, Apply) and isinstance(command.item, Workload):
                self.main.post_message(Reveal(command.item.ref))
                return

    # Edits

    @on(Edit)
    def _edit(self, edit: Edit) -> None:
        history = self.session.history
        branch = history.current
        first_event = history.log.next_id
        line = self._line_of(edit)  # beforehand, as it says only what differs from now
        try:
            self.session.submit(edit.commands)
        except Refused as refusal:
            self.main.say(f"Refused: {refusal}.", Tone.BAD)
            edit.refused(str(refusal))
            return
        echo = f"{len(edit.commands):,} changes were made."
        if line:
            echo = f"$ {line}"
            self._remember(line)
        if history.current != branch:
            echo = f"New branch {history.current}. {echo}"
        self.main.say(echo, "bar")
        for event in history.log.since(first_event):
            if event.type in _NOTICES:
                self.main.say(told(event.fact).message, _NOTICES[event.type])
        self.main.update()
        edit.accepted()

    def _line_of(self, edit: Edit) -> str:
        """An edit is shown as the command that it equals, which is how users learn the commands."""
        if edit.typed or len(edit.commands) > _MOST_COMMANDS_ECHOED:
            return edit.typed
        return self.session.simulation.line_of(edit.commands)

    def _remember(self, line: str) -> None:
        """The bar's history has it whole, however little of it the screen has room for."""
        typed_lines = self.session.typed_lines
        if typed_lines[-1:] != [line] and self.options.keys_version > 1:
            typed_lines.append(line)


KEYMAP = Keymap([*KEY_OWNERS, MainScreen, FileKeys, SandboxApp])
