"""Writing to disk: atomic files, and the autosaves that let a killed app resume."""

import os
import re
import time
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_state_path

if TYPE_CHECKING:
    from filelock import FileLock

HOME_VARIABLE = "AUTOPILOT_SANDBOX_HOME"
MOST_AUTOSAVES = 20
_SCENARIO_NAME = re.compile(r"^kind: Scenario\nmetadata:\n  name: (.+)", re.MULTILINE)


def home() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or user_state_path("autopilot-sandbox"))


def write_atomically(path: Path, text: str) -> None:
    """A reader, or a crash, sees the old file or the new one and never half of either."""
    path = path.resolve()  # so that a link stays a link
    # Beside the file, because a rename is atomic only within one file system.
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            os.chmod(temporary, path.stat().st_mode)
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


class Autosave:
    """One running app's own file, so two copies never write to the same one.

    While the app runs, a marker stands beside the file, and the app holds the system's lock on it.
    A marker without a lock is one that a killed app left behind.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "autosaves"
        # Names sort in the order in which their apps were started.
        started = time.strftime("%Y%m%d-%H%M%S")
        self.path = self.folder / f"{started}-{uuid.uuid4().hex[:6]}.yaml"
        self._lock: FileLock | None = None

    def write(self, text: str) -> None:
        if not self._lock:
            self._claim()
            self._remove_oldest()
        write_atomically(self.path, text)

    def close(self) -> None:
        """After a clean exit the file stays, but is not offered."""
        if self._lock:
            self._lock.release()
            dismiss(self.path)
            self._lock = None

    def abandoned(self) -> Path | None:
        """The newest autosave of an app that did not exit cleanly."""
        for path in reversed(self._others()):
            if _marker_of(path).exists() and not _is_locked(path):
                return path
        return None

    def latest(self) -> Path | None:
        return max(self._others(), key=os.path.getmtime, default=None)

    def _others(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.yaml") if path != self.path)

    def _claim(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The lock comes before the marker, or another app could take this one for killed.
        self._lock = _lock_of(self.path)
        self._lock.acquire()
        _marker_of(self.path).touch()

    def _remove_oldest(self) -> None:
        closed = [path for path in self._others() if not _marker_of(path).exists()]
        for path in closed[:-MOST_AUTOSAVES]:
            path.unlink(missing_ok=True)


def _marker_of(path: Path) -> Path:
    return path.with_suffix(".open")


def _lock_of(path: Path) -> "FileLock":
    from filelock import FileLock  # slow to import, and not needed for the first frame

    return FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)


def _is_locked(path: Path) -> bool:
    try:
        with _lock_of(path):
            return False
    except TimeoutError:
        return True


def scenario_name(path: Path) -> str:
    """For a question about an autosave, before it is read as a whole."""
    with path.open(encoding="utf-8", errors="replace") as stream:
        match = _SCENARIO_NAME.search(stream.read(1_000_000))
    if not match:
        return "an unknown scenario"
    return match[1][:40]


def dismiss(path: Path) -> None:
    """The autosave stays, but is no longer offered."""
    _marker_of(path).unlink(missing_ok=True)
    path.with_suffix(".lock").unlink(missing_ok=True)
