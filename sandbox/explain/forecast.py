"""What will happen if nothing else changes. It comes from running a copy of the engine ahead."""

from collections.abc import Callable
from typing import NamedTuple

from sandbox.engine.engine import Engine
from sandbox.events import Event, EventType
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S


class Forecast(NamedTuple):
    until_s: int
    settled: bool  # nothing at all happens later, so what has not happened by then never will
    goes: dict[str, int]  # node → when its removal is decided
    runs: dict[str, tuple[int, str]]  # pending pod → when it is Running, and where
    deleted: dict[str, int]  # pending pod → when it is deleted, never having run
    events: list[Event]
    end: Engine


def look_ahead(
    engine: Engine, go_on: Callable[[], bool] = lambda: True, horizon_s: int = DAY_S
) -> Forecast | None:
    """Runs the engine that it is given, so give it a copy. None if `go_on` stopped it."""
    limit, seen = Moment(engine.now + horizon_s), engine.log.next_id
    events: list[Event] = []
    runs: dict[str, tuple[int, str]] = {}
    deleted: dict[str, int] = {}
    pending = list(engine.cluster.pending)
    while not engine.settled and engine.step(limit):
        if not go_on():
            return None
        events += engine.log.since(seen)
        seen, pods = engine.log.next_id, engine.cluster.pods
        runs |= {
            key: (pods[key].ready_s or 0, pods[key].node)
            for key in pending
            if key in pods and pods[key].node
        }
        deleted |= {key: engine.now for key in pending if key not in pods}
        pending = [key for key in pending if key in engine.cluster.pending]
    failed = {
        event.data["node"]: event.id for event in events if event.kind is EventType.DRAIN_FAILED
    }
    goes: dict[str, int] = {}
    for event in events:
        if event.kind in (EventType.SCALE_IN, EventType.NODE_GONE) and event.id > failed.get(
            event.data["node"], -1
        ):
            goes.setdefault(event.data["node"], event.at)
    return Forecast(engine.now, engine.settled, goes, runs, deleted, events, engine)
