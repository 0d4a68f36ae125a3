"""How a front end follows a long run that it starts only indirectly, as by opening a workspace.

A watcher belongs to the thread that set it. It may raise, and so abandon the work.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from sandbox.model.times import MINUTE_S, length
from sandbox.model.value import Value


class Headway(Value):
    now_s: int
    until_s: int
    may_end_sooner: bool = False

    def __str__(self) -> str:
        now = length(self.now_s // MINUTE_S * MINUTE_S)
        at_most = "at most " if self.may_end_sooner else ""
        return f"{now} of {at_most}{length(self.until_s)}"


class Watcher(Protocol):
    def moved(self, headway: Headway) -> None:
        """After every step, so it must be quick."""

    def ended(self) -> None:
        """The clock has stopped, for whatever reason. Another run may follow."""


_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def present_watcher() -> Watcher | None:
    return _WATCHER.get()


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)
