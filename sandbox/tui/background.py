"""Long work that must not hold up the keys."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode
from textual.worker import get_current_worker

from sandbox.simulation.running import GoOn, always, for_about

T = TypeVar("T")
Work = Callable[[GoOn], T | None]  # it returns None if it was told to stop

SLICE_S = 0.012  # of work between two frames
SHOWN_AFTER_S = 0.5  # long work then shows its progress, and escape stops it
_NAP_S = 0.005


def has_lasted(began: float) -> bool:
    return time.monotonic() - began >= SHOWN_AFTER_S


class Background:
    def __init__(self, scripted: bool) -> None:
        # A script does all work at once, so that its screens never depend on the machine's speed.
        self._scripted = scripted
        self._keys_until = 0.0

    def slice(self) -> GoOn:
        """For work on the event loop itself."""
        return always if self._scripted else for_about(SLICE_S)

    def give_way(self, seconds: float) -> None:
        """Threads stand still for so long, or until they are told another length.

        Python runs one thread at a time. A key passes through the event loop dozens of times, and
        would wait 5 ms for a busy thread each time.
        """
        self._keys_until = time.monotonic() + seconds

    def wait_for_keys(self) -> None:
        """For a thread, between two pieces of work. The event loop's own never waits for itself."""
        if threading.current_thread() is threading.main_thread():
            return
        while time.monotonic() < self._keys_until:
            time.sleep(_NAP_S)

    def run(
        self,
        owner: DOMNode,
        work: Work[T],
        done: Callable[[T], object],
        wanted: GoOn = always,
    ) -> None:
        """Does the work in a thread, so it must touch only copies, and hands its result to `done`.

        It is told to stop, and its result is dropped, once it is not wanted or its owner is gone.
        """

        def deliver(result: T | None) -> None:
            if result is not None and wanted():
                done(result)

        def in_thread() -> None:
            worker = get_current_worker()

            def go_on() -> bool:
                self.wait_for_keys()
                return not worker.is_cancelled and wanted()

            self.wait_for_keys()
            owner.call_later(deliver, work(go_on))

        if self._scripted:
            deliver(work(wanted))
        else:
            owner.run_worker(in_thread, thread=True)
