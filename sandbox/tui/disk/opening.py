"""A file being read, and a workspace being replayed, in a thread that says how far it has come."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError

from sandbox.simulation.running import GoOn
from sandbox.simulation.simulation import Simulation
from sandbox.simulation.watching import Headway, watched_by
from sandbox.tui.background import Background
from sandbox.tui.disk.files import Progress

TELL_EVERY_S = 0.25


class Opening:
    def __init__(
        self, name: str, background: Background, wanted: GoOn, tell: Callable[[str], object]
    ) -> None:
        self._name = name
        self._background = background
        self._wanted = wanted
        self._tell = tell
        self._due = time.monotonic() + TELL_EVERY_S

    def carry_out(self, read: Callable[[Progress], Simulation]) -> Simulation:
        """Raises CancelledError once it is no longer wanted."""
        with watched_by(self):
            return read(self._has_read)

    def _has_read(self, objects: int) -> None:
        self._look_up()
        self._tell(f"Reading {self._name}: {objects:,} objects so far…")

    def moved(self, headway: Headway) -> None:
        self._look_up()
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + TELL_EVERY_S
            self._tell(f"Replaying {self._name}: {headway}. Escape stops it.")

    def ended(self) -> None:
        """What comes of it is said next."""

    def _look_up(self) -> None:
        self._background.wait_for_keys()
        if not self._wanted():
            raise CancelledError
