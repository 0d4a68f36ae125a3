"""The part of the app that opens, applies, saves and exports.

A file is read or written in a thread. If that ends at once, the dialog that asked hears how it
went, and can stay open to show a mistake. If not, the dialog closes, the keys go on working, and a
mistake is told afterwards.
"""

import re
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from textual import on
from textual.binding import BindingType

from sandbox.commands import Command
from sandbox.documents.problems import BadInput
from sandbox.explain.lines import Line, Tone
from sandbox.scenario import presets, storage
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs import on_demand
from sandbox.tui.dialogs.choice import Choice, Option
from sandbox.tui.disk.chores import PATIENCE_S, Chores
from sandbox.tui.disk.files import Progress
from sandbox.tui.disk.opening import Opening
from sandbox.tui.disk.saver import Saver
from sandbox.tui.keys import Key, Topic
from sandbox.tui.main_screen import MainScreen
from sandbox.tui.messages import ApplyFile, Edit, Offer, Open, Opened, OpenPreset, Request, Write
from sandbox.tui.session import Session
from sandbox.tui.typeahead import TypeaheadApp
from sandbox.tui.widgets.part import ask

T = TypeVar("T")

_MISTAKES = (ValueError, BadInput)
_QUIT_PATIENCE_S = 0.5
_NOT_IN_FILE_NAMES = re.compile(r"[^\w.-]+")
_MOST_STEM_CHARS = 60

key = partial(Key, topic=Topic.FILES)


class FileKeys(TypeaheadApp):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+s", "save", "Save the workspace"),
        key("E", "export", "Export the present cluster as a scenario"),
    ]

    session: Session
    main: MainScreen

    def __init__(self, chores: Chores) -> None:
        super().__init__()
        self.chores = chores
        self.gives_up_work = False  # the user quits, knowing that it is not saved
        self._quit_question: Choice[Callable[[], None]] | None = None
        self._told_failure = ""
        self._untold_writes: list[Future[Any]] = []

    def _follow(
        self,
        request: Request,
        future: Future[T],
        *,
        doing: str,
        failed: str,
        then: Callable[[T], object],
    ) -> None:
        """`doing` is said while it lasts, and `failed` is the title over a late mistake."""

        def end(refused: Callable[[str], object], accepted: Callable[[], object]) -> None:
            if future in self._untold_writes:
                self._untold_writes.remove(future)
            try:
                result = future.result()
            except CancelledError:
                return
            except _MISTAKES as error:
                refused(str(error))
                return
            accepted()
            then(result)

        # A demo of version 1 counts on the file being there for its next key.
        patience_s = None if self.session.options.keys_version == 1 else PATIENCE_S
        if wait([future], patience_s).done:
            end(request.refused, request.accepted)
            return
        request.accepted()
        self.main.say(doing, Tone.WAIT)
        end_late = partial(end, partial(self._complain, failed), lambda: None)
        future.add_done_callback(lambda _: self.call_later(end_late))

    def _complain(self, heading: str, message: str) -> None:
        self.main.say(f"{heading}.", Tone.BAD)
        lines = [Line(text, Tone.BAD) for text in message.split("\n")]
        self.push_screen(on_demand.Reader[None](heading, lines))

    def _say_refusal(self, message: str) -> None:
        self.main.say(message, Tone.BAD)

    # Opening

    def show_simulation(self, simulation: Simulation) -> None:
        self.main.lesson.leave()
        self.session.open(simulation)
        self.session.saver.paused = False
        if self.main.is_mounted:  # at launch it may not be, and then shows the session as it mounts
            self.main.show_new_scenario()

    @on(Opened)
    def _leave_saving_to_a_lesson(self) -> None:
        self.session.saver.paused = self.main.lesson.course is not None

    def open_preset(self, name: str) -> None:
        self._open(Open(name, refused=self._say_refusal))

    @on(OpenPreset)
    def _open_preset_for_page(self, request: OpenPreset) -> None:
        self.open_preset(request.name)
        if request.opened:
            request.opened()

    @on(Open)
    def _open(self, request: Open) -> None:
        files = self.session.files
        if request.name not in presets.shipped():
            read = partial(files.open, request.name)
            self._read_scenario(request, request.name, read=read, then=self.show_simulation)
            return
        # A preset is small, and the keys that follow its name are meant for it.
        simulation = files.open(request.name)
        request.accepted()
        self.show_simulation(simulation)

    def reopen(self, autosave: Path) -> None:
        def refused(reason: str) -> None:
            self._say_refusal(f"It cannot be resumed, and is left as it is: {reason}")

        def resume(simulation: Simulation) -> None:
            self.show_simulation(simulation)
            self.session.saver.keep(simulation)  # a kill must find it, though nothing is changed
            self.session.saver.write_soon()

        read = partial(self.session.files.reopen, autosave)
        self._read_scenario(Request(refused=refused), "the workspace", read=read, then=resume)

    def _read_scenario(
        self,
        request: Request,
        name: str,
        *,
        read: Callable[[Progress], Simulation],
        then: Callable[[Simulation], object],
    ) -> None:
        """It is dropped if something else is opened, or asked for, before it has been read."""
        session = self.session
        session.opening = request
        scenario = session.scenarios_opened

        def wanted() -> bool:
            return session.opening is request and session.scenarios_opened == scenario

        def tell(text: str) -> None:
            if wanted():
                self.main.say(text, Tone.WAIT)

        def show(simulation: Simulation) -> None:
            if wanted():
                then(simulation)

        def forget() -> None:
            if session.opening is request:
                session.opening = None

        opening = Opening(name, session.background, wanted, partial(self.call_later, tell))
        future = self.chores.read(partial(opening.carry_out, read))
        self._follow(request, future, doing=f"Reading {name}…", failed="Not opened", then=show)
        future.add_done_callback(lambda _: self.call_later(forget))

    def offer_resume(self, path: Path) -> None:
        def answered(resume: bool) -> None:
            if resume:
                self.reopen(path)
            storage.dismiss(path)

        name = self.session.simulation.scenario.setup.name
        options = [("Resume it", True), (f"Go on with {name} (O can still open it)", False)]
        story = f"A workspace on {storage.summary_of(path).name} was open when the app was cut off."
        ask(self, Choice("Resume?", options, [Line(story)]), answered)

    # Applying

    @on(ApplyFile)
    def _apply_file(self, request: ApplyFile) -> None:
        scenario = self.session.scenarios_opened
        read = partial(self.session.files.commands_in, request.path, self.session.simulation.fork())
        future = self.chores.read(read)

        def apply(commands: list[Command]) -> None:
            if self.session.scenarios_opened == scenario:
                edit = Edit(
                    commands, request.typed, accepted=request.accepted, refused=request.refused
                )
                self.post_message(edit)

        self._follow(
            Request(refused=request.refused),  # to have been read is not yet to be accepted
            future,
            doing=f"Reading {request.path}…",
            failed="Not applied",
            then=apply,
        )
        if not future.done():
            request.accepted()

    # Saving

    def autosave(self) -> None:
        saver = self.session.saver
        if not saver.busy:
            self.session.keep_if_changed()
            saver.write_soon()
        self.main.lesson.save_work()
        if saver.failure != self._told_failure and self.main.is_mounted:
            self._told_failure = saver.failure
            if saver.failure:
                self.main.say(f"{saver.failure}. Press ctrl+s to save it elsewhere.", Tone.BAD)
            else:
                self.main.say("The workspace is being saved again.", Tone.GOOD)

    async def action_quit(self) -> None:
        """It asks first if work would be lost. A slow write is waited for after the end instead."""
        if self._quit_question in self.screen_stack:  # ctrl+c, for the second time
            self._give_up_work()
            return
        saver = self.session.saver
        self.session.keep_if_changed()
        saver.try_now(_QUIT_PATIENCE_S)
        if not saver.loss:
            self.exit()
            return

        options: list[Option[Callable[[], None]]] = [
            ("Save it elsewhere", self.action_save),
            ("Quit, and lose it", self._give_up_work),
        ]
        self._quit_question = Choice("Your work is not saved", options, [Line(f"{saver.loss}.")])
        ask(self, self._quit_question, lambda chosen: chosen())

    def _give_up_work(self) -> None:
        self.gives_up_work = True
        self.exit()

    def action_save(self) -> None:
        simulation = self.session.simulation.fork()
        file_name = f"{_file_stem(simulation)}-workspace.yaml"
        self._offer(Offer("Save the workspace", file_name, simulation.workspace_text, verb="save"))

    def action_export(self) -> None:
        simulation = self.session.simulation.fork()
        file_name = f"{_file_stem(simulation)}-now.yaml"
        title = "Export the present cluster as a scenario"
        self._offer(Offer(title, file_name, simulation.export_text, verb="export"))

    @on(Offer)
    def _offer(self, offer: Offer) -> None:
        if self.session.options.confined:
            self._download(offer)
        else:
            self.push_screen(on_demand.SaveForm(offer, self.session.files))

    def _download(self, offer: Offer) -> None:
        def deliver(text: str) -> None:
            self.deliver_text(
                StringIO(text),
                save_filename=offer.file_name,
                encoding="utf-8",
                mime_type="application/yaml",
            )
            self.session.saver.note_saved_elsewhere(text)
            self.main.say(f"Your browser downloads {offer.file_name}.", Tone.GOOD)

        self._follow(
            Request(refused=self._say_refusal),
            self.chores.write(offer.make_text),
            doing=f"Making {offer.file_name}…",
            failed="Not downloaded",
            then=deliver,
        )

    @on(Write)
    def write_file(self, write: Write) -> None:
        if not write.path.exists():
            self._overwrite(write)
            return
        options: list[Option[Write]] = [
            ("Keep the file that is there", None),
            ("Overwrite it", write),
        ]
        ask(self, Choice("Overwrite?", options, [Line(f"{write.path} exists.")]), self._overwrite)

    def _overwrite(self, write: Write) -> None:
        def refused(reason: str) -> None:
            self._say_refusal(reason)
            write.refused(reason)

        future = self.chores.write(partial(_written, write, self.session.saver))
        self._untold_writes.append(future)
        self._follow(
            Request(accepted=write.accepted, refused=refused),
            future,
            doing=f"Writing {write.path}…",
            failed="Not saved",
            then=lambda path: self.main.say(f"Saved {path}.", Tone.GOOD),
        )

    def finish_writing(self) -> list[str]:
        """Waits for the files that were asked for. Returns why any could not be written."""
        errors = [future.exception() for future in self._untold_writes]
        return [str(error) for error in errors if error]


def _file_stem(simulation: Simulation) -> str:
    """A scenario's name may be anything, such as a path."""
    stem = _NOT_IN_FILE_NAMES.sub("-", simulation.scenario.setup.name).strip(".-")
    return stem[:_MOST_STEM_CHARS] or "scenario"


def _written(write: Write, saver: Saver) -> Path:
    text = write.make_text()
    try:
        storage.write_atomically(write.path, text)
    except OSError as error:
        raise ValueError(f"{write.path} could not be written: {error.strerror}") from None
    saver.note_saved_elsewhere(text)
    return write.path
