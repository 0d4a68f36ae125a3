"""Long work that must not hold up the keys."""

from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode
from textual.worker import get_current_worker

from sandbox.simulation.running import GoOn, always

T = TypeVar("T")
Work = Callable[[GoOn], T | None]  # it returns None if it was told to stop


class Background:
    def __init__(self, scripted: bool) -> None:
        # A script does all work at once, so that its screens never depend on the machine's speed.
        self._scripted = scripted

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
            result = work(lambda: not worker.is_cancelled and wanted())
            owner.call_later(deliver, result)

        if self._scripted:
            deliver(work(wanted))
        else:
            owner.run_worker(in_thread, thread=True)
