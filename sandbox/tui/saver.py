"""Keeps the workspace on disk as the user works.

Saving has two halves: `keep` takes a copy, which is quick, and `write` puts it on disk, from any
thread. Only the newest copy is ever written, so a slow writer cannot undo a later one's work.
"""

import threading
from collections import deque
from pathlib import Path

from sandbox.scenario.storage import Autosave
from sandbox.simulation.simulation import Simulation


class Saver:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder nothing is saved."""
        self.failure = ""  # why the last write failed, until the app has said so
        self._folder = folder
        self._autosave = Autosave(folder) if folder else None
        # A deque, as its `append` and `pop` are safe between threads.
        self._unwritten: deque[Simulation] = deque(maxlen=1)
        self._writing = threading.Lock()

    @property
    def busy(self) -> bool:
        return bool(self._unwritten) or self._writing.locked()

    @property
    def written(self) -> Path | None:
        """This run's own file, once there is one."""
        if self._autosave and self._autosave.path.exists():
            return self._autosave.path
        return None

    def latest(self) -> Path | None:
        """The workspace of the run before this one."""
        return self._autosave.latest() if self._autosave else None

    def abandoned(self) -> Path | None:
        """The workspace of an app that was cut off."""
        return self._autosave.abandoned() if self._autosave else None

    def keep(self, simulation: Simulation) -> None:
        if self._autosave:
            self._unwritten.append(simulation.fork())

    def write(self) -> None:
        """Returns once all that was kept is on disk."""
        with self._writing:
            if not (self._autosave and self._unwritten):
                return
            try:
                self._autosave.write(self._unwritten.pop().workspace_text())
            except OSError as error:
                folder = self._autosave.folder
                self.failure = f"The workspace cannot be saved in {folder}: {error.strerror}"

    def close_file(self) -> None:
        """The file stays, but is not offered for resuming. A later run gets a new one."""
        self.write()
        if self._autosave and self._folder:
            self._autosave.close()
            self._autosave = Autosave(self._folder)
