"""The forms that ask for a file's path."""

from collections.abc import Callable

from sandbox.tui.dialogs.form import Entry, Form, Values
from sandbox.tui.files import Files, Opening
from sandbox.tui.messages import Write


class OpenForm(Form[Opening]):
    def __init__(self, files: Files) -> None:
        entry = Entry("path", "path", placeholder="a scenario, a workspace, manifests or a dump")
        super().__init__("Open a file", [entry])
        self._files = files

    def check(self, values: Values) -> None:
        self._files.path(values["path"])

    def submit(self, values: Values) -> None:
        path = self._files.path(values["path"])
        self.finish(self._files.open(str(path)))


class SaveForm(Form[None]):
    """It waits beneath the question about overwriting, in case the user wants another name."""

    def __init__(
        self,
        heading: str,
        *,
        files: Files,
        file_name: str,
        make_text: Callable[[], str],
    ) -> None:
        super().__init__(heading, [Entry("path", "path", file_name)])
        self._files = files
        self._make_text = make_text

    def check(self, values: Values) -> None:
        self._files.path_to_write(values["path"])

    def submit(self, values: Values) -> None:
        path = self._files.path_to_write(values["path"])
        write = Write(path, self._make_text, accepted=self.finish, refused=self.show_error)
        self.post_message(write)
