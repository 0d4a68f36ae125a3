"""Saves the workspace as it goes, off the app's own thread."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from sandbox.scenario.storage import Autosave
from sandbox.simulation.history import History
from sandbox.tui.session import Session

EVERY_S = 1.0


class Saver:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder nothing is saved."""
        self.folder = folder
        self.autosave = Autosave(folder) if folder else None
        self.failure = ""
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._saved: object = None

    def latest(self) -> Path | None:
        return self.autosave.latest() if self.autosave else None

    def begin(self, session: Session) -> None:
        """A run is worth saving once it differs from how it was opened. The run before keeps its own file."""
        if self.autosave and self.folder:
            self._thread.submit(self.autosave.close)
            self.autosave = Autosave(self.folder)
        self._saved = _progress(session)

    def save(self, session: Session, wait: bool = False) -> None:
        busy = self._writing and not self._writing.done()
        if self.autosave and self._saved != _progress(session) and (wait or not busy):
            self._saved = _progress(session)
            self._writing = self._thread.submit(
                self._write, self.autosave, session, session.history.copy()
            )
        if wait and self._writing:
            self._writing.result()

    def rescue(self, session: Session) -> Path | None:
        """After an internal error: the file that holds the workspace, which the next start will offer."""
        self._saved = None
        self.save(session, wait=True)
        return self.autosave.path if self.autosave and self.autosave.path.exists() else None

    def close(self, session: Session) -> None:
        self.save(session, wait=True)
        if self.autosave:
            self.autosave.close()

    def _write(self, autosave: Autosave, session: Session, history: History) -> None:
        try:
            autosave.write(session.workspace(history))
        except OSError as error:
            self.failure = f"The workspace cannot be saved in {autosave.folder}: {error.strerror}"


def _progress(session: Session) -> object:
    history = session.history
    return history.revision, history.engine.moment
