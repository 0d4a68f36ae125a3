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


def home() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or user_state_path("autopilot-sandbox"))


def write_atomically(path: Path, text: str) -> None:
    """A reader, or a crash, sees the old file or the new one and never half of either."""
    path = path.resolve()
    name = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with name.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            os.chmod(name, path.stat().st_mode)
        os.replace(name, path)
    except BaseException:
        name.unlink(missing_ok=True)
        raise


class Autosave:
    """One running app's own file, so two copies never write to the same one.

    While the app runs, a marker stands beside the file and holds the system's lock. A marker that nobody has locked
    is one that a killed app left behind.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "autosaves"
        self.path = self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.yaml"
        self._lock: FileLock | None = None

    def write(self, text: str) -> None:
        if not self._lock:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = _lock_of(self.path)
            self._lock.acquire()
            self.path.with_suffix(".open").touch()
            self._tidy()
        write_atomically(self.path, text)

    def close(self) -> None:
        """After a clean exit the file stays, but is not offered."""
        if self._lock:
            self._lock.release()
            dismiss(self.path)
            self._lock = None

    def abandoned(self) -> Path | None:
        """The newest autosave of an app that did not exit cleanly."""
        for path in sorted(self.folder.glob("*.yaml"), reverse=True):
            if path != self.path and path.with_suffix(".open").exists():
                try:
                    with _lock_of(path):
                        return path
                except TimeoutError:
                    continue
        return None

    def latest(self) -> Path | None:
        return max(
            (path for path in self.folder.glob("*.yaml") if path != self.path),
            key=os.path.getmtime,
            default=None,
        )

    def _tidy(self) -> None:
        closed = [
            path
            for path in sorted(self.folder.glob("*.yaml"))
            if not path.with_suffix(".open").exists()
        ]
        for path in closed[:-MOST_AUTOSAVES]:
            path.unlink(missing_ok=True)


def _lock_of(path: Path) -> "FileLock":
    from filelock import FileLock  # slow to import, and not needed for the first frame

    return FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)


def scenario_name(path: Path) -> str:
    """For a question about an autosave, before it is read as a whole."""
    with path.open(encoding="utf-8", errors="replace") as stream:
        match = re.search(
            r"^kind: Scenario\nmetadata:\n  name: (.+)", stream.read(1_000_000), re.MULTILINE
        )
    return match[1][:40] if match else "an unknown scenario"


def dismiss(path: Path) -> None:
    for suffix in (".open", ".lock"):
        path.with_suffix(suffix).unlink(missing_ok=True)
