"""The keys that open and save. Every path that the app touches goes through here, and a browser's visitor gets none."""

import os
from collections.abc import Callable
from functools import partial
from io import StringIO
from pathlib import Path

from sandbox.commands import Command
from sandbox.documents.problems import MOST_SHOWN, BadInput, Findings
from sandbox.explain.lines import Line, Tone
from sandbox.kinds.read import read_documents
from sandbox.model.text import hint
from sandbox.scenario import presets
from sandbox.scenario.export import present_setup
from sandbox.scenario.load import Options, load
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.storage import write_atomically
from sandbox.scenario.workspace import scenario_text
from sandbox.tui.base import Actions
from sandbox.tui.dialogs import Choice, Dialog, Entry, Form, Option, Reader
from sandbox.tui.session import Session
from sandbox.tui.yaml_screen import commands_in

LARGE_BYTES = 2_000_000
NO_FILES = "files on the host cannot be used from a browser"


class FileActions(Actions):
    def path(self, text: str) -> Path:
        if self.app.options.confined:
            raise ValueError(f"{NO_FILES}; y takes pasted YAML, and ctrl+s downloads")
        if text.strip() in ("", "-") or "\0" in text:
            raise ValueError("give the path of a file")
        try:
            return Path(text.strip()).expanduser()
        except RuntimeError as error:
            raise ValueError(str(error)) from None

    def manifests(self, text: str) -> list[Command]:
        findings = Findings()
        return commands_in(list(read_documents([str(self.path(text))], findings)), findings)

    def opener(self, name: str) -> Callable[[], None]:
        """Reads a preset or a file, and returns what switches to it."""
        known = presets.shipped()
        if name not in known and self.app.options.confined:
            raise ValueError(f"{NO_FILES}, and there is no such preset; {hint(name, known)}")
        source = name if name in known else str(self.path(name))
        if os.path.isfile(source) and os.path.getsize(source) > LARGE_BYTES:
            return partial(self._open_meanwhile, source)
        try:
            return partial(self.switch_to, self.app.new_session(load(source)))
        except BadInput as error:
            raise ValueError(str(error)) from None

    def _open_meanwhile(self, source: str) -> None:
        """A large file is read while the keys go on working, so a mistake in it is told afterwards."""
        app, session = self.app, self.session

        def tell(objects: int) -> None:
            if self.session is session:
                self.main.say(f"Reading {source}: {objects:,} objects so far…", "wait")

        def read(_: Callable[[], bool]) -> Callable[[], object]:
            try:
                scenario = load(source, options=Options(progress=partial(app.call_later, tell)))
                return partial(self.switch_to, app.new_session(scenario))
            except BadInput as error:
                return partial(
                    app.push_screen,
                    Reader(
                        "Not opened", [Line(str(p), Tone.BAD) for p in error.problems[:MOST_SHOWN]]
                    ),
                )

        tell(0)
        app.runner.in_background(read, lambda then: then(), lambda: self.session is session)

    def switch_to(self, session: Session) -> None:
        self.main.course.leave()
        self.app.begin(session)

    def open(self) -> None:
        known = presets.shipped()
        width = max(map(len, known))
        options: list[Option] = [
            (f"{name:{width}}  {presets.description_of(path)}", partial(self._open, name))
            for name, path in known.items()
        ]
        if not self.app.options.confined:
            options.insert(0, ("A file…", self._ask_for_file))
            if latest := self.app.saver.latest():
                options.insert(
                    1, ("The workspace before this one", partial(self._open, str(latest)))
                )
        self.app.push_screen(Choice("Open", options))

    def _open(self, name: str) -> None:
        try:
            self.opener(name)()
        except ValueError as error:
            self.main.say(str(error), "bad")

    def _ask_for_file(self) -> None:
        def use(path: Path) -> bool:
            try:
                self.app.call_later(self.opener(str(path)))
            except ValueError as error:
                self.app.refusal = str(error)
                return False
            return True

        entry = Entry("path", "path", "", "a scenario, a workspace, manifests or a dump")
        self.app.push_screen(
            Form("Open a file", [entry], lambda values: self.path(values["path"]), use)
        )

    def writable(self, text: str) -> Path:
        path = self.path(text)
        try:
            if path.is_dir() or not path.parent.is_dir():
                raise ValueError(
                    f"{path} is a folder" if path.is_dir() else f"there is no folder {path.parent}"
                )
        except OSError as error:
            raise ValueError(error.strerror) from None
        return path

    def exported(self) -> str:
        return scenario_text(Scenario(present_setup(self.session.engine)))

    def save(self) -> None:
        self.offer(
            "Save the workspace",
            f"{self.session.scenario.setup.name}-workspace.yaml",
            self.session.workspace,
        )

    def export(self) -> None:
        self.offer(
            "Export the present cluster as a scenario",
            f"{self.session.scenario.setup.name}-now.yaml",
            self.exported,
        )

    def offer(self, title: str, name: str, make: Callable[[], str]) -> None:
        """As a file of the user's choosing or, in a browser, as a download."""
        if self.app.options.confined:
            self.app.deliver_text(
                StringIO(make()), save_filename=name, encoding="utf-8", mime_type="application/yaml"
            )
            self.main.say(f"Your browser downloads {name}.", "good")
        else:
            form = Form(
                title,
                [Entry("path", "path", name)],
                lambda values: self.writable(values["path"]),
                lambda path: self.write(path, make),
            )
            self.app.push_screen(form)

    def write(self, path: Path, make: Callable[[], str], overwrite: bool = False) -> bool:
        if path.exists() and not overwrite:
            options: list[Option] = [
                ("Keep the file that is there", lambda: None),
                ("Overwrite it", partial(self.write, path, make, True)),
            ]
            self.app.push_screen(Choice("Overwrite?", options, [Line(f"{path} exists.")]))
            return True
        try:
            write_atomically(path, make())
        except OSError as error:
            self.app.refusal = f"{path} could not be written: {error.strerror}"
            self.main.say(self.app.refusal, "bad")
            return False
        self.main.say(f"Saved {path}.", "good")
        if overwrite and isinstance(self.app.screen, Dialog):
            self.app.screen.action_close()
        return True

    def quit(self) -> None:
        self.app.exit()
