"""Makes a forecast by running an engine ahead, so that it cannot differ from what then happens."""

from collections.abc import Iterable

from sandbox.autoscalers.scale_in.facts import ScaledIn
from sandbox.engine.engine import Engine
from sandbox.engine.node_facts import DrainFailed, NodeGone
from sandbox.events import Event
from sandbox.explain.forecast import Forecast, Start
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S
from sandbox.simulation.running import Goal, GoOn, always, steps


def look_ahead(engine: Engine, go_on: GoOn = always, horizon_s: int = DAY_S) -> Forecast | None:
    """Runs the engine that it is given, so give it a copy. None if `go_on` stopped it."""
    state = engine.state
    goal = Goal(Moment(state.now + horizon_s), stops_settled=True)
    events: list[Event] = []  # gathered step by step, since the log drops its oldest
    runs: dict[str, Start] = {}
    deleted: dict[str, int] = {}
    pending = list(state.cluster.pending)

    for new_events in steps(engine, goal):
        if not go_on():
            return None
        events += new_events
        for key in pending:
            pod = state.cluster.pods.get(key)
            if pod is None:
                deleted[key] = state.now
            elif pod.node:
                runs[key] = Start(pod.ready_s or 0, pod.node)
        pending = [key for key in pending if key in state.cluster.pending]

    return Forecast(
        until_s=state.now,
        settled=engine.settled,
        goes=removal_times(events),
        runs=runs,
        deleted=deleted,
        events=events,
        end=state,
    )


def removal_times(events: Iterable[Event]) -> dict[str, int]:
    """When each node's removal was decided. A removal whose drain then failed does not count."""
    times: dict[str, int] = {}
    for event in events:
        match event.fact:
            case ScaledIn(node=node) | NodeGone(node=node):
                times.setdefault(node, event.at)
            case DrainFailed(node=node):
                times.pop(node, None)
    return times
