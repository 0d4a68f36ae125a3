"""What will happen if nothing else changes. `simulation.forecast` finds it by running a copy."""

from typing import NamedTuple

from sandbox.engine.state import State
from sandbox.events import Event


class Start(NamedTuple):
    """When a pending pod is Running, and where."""

    at_s: int
    node: str


class Forecast(NamedTuple):
    until_s: int
    settled: bool  # nothing at all happens later, so what has not happened by then never will
    goes: dict[str, int]  # node → when its removal is decided
    runs: dict[str, Start]  # by the key of a pod that is pending now
    deleted: dict[str, int]  # pending pod → when it is deleted, never having run
    events: list[Event]
    end: State
