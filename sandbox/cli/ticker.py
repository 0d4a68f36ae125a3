"""Progress on standard error, for work that may take more than a second."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from sandbox.cli.output import tell
from sandbox.simulation.watching import Headway, watched_by

_QUIET_S = 1.0  # work that is over by then shows none
_TERMINAL_GAP_S = 0.1
_LOG_GAP_S = 10.0


class Ticker:
    """A terminal has one line, which is written over and then cleared. A log gets a few lines."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._is_shown = False
        self._next_s = time.monotonic() + (_QUIET_S if self._is_terminal else _LOG_GAP_S)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def __call__(self, text: str) -> None:
        if not self.is_due:
            return
        if self._is_terminal:
            self._write_over(f"{text} (ctrl+c stops)")
        else:
            tell(text)
        self._next_s = time.monotonic() + (_TERMINAL_GAP_S if self._is_terminal else _LOG_GAP_S)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_s

    def clear(self) -> None:
        if self._is_shown:
            self._write_over("")

    def _write_over(self, text: str) -> None:
        print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
        self._is_shown = bool(text)


class _ClockTicker(Ticker):
    def moved(self, headway: Headway) -> None:
        if self.is_due:
            self(f"simulating: {headway}")

    def ended(self) -> None:
        self.clear()


@contextmanager
def progress_shown() -> Iterator[None]:
    """How far the clock has come, in every run that starts meanwhile."""
    with _ClockTicker() as ticker, watched_by(ticker):
        yield
