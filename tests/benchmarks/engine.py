"""The rows that time the engine."""

import importlib

from sandbox.cluster.pods import shape_of
from sandbox.commands import Scale
from sandbox.engine.engine import Engine
from sandbox.engine.pods import create_pod
from sandbox.engine.setup import Setup
from sandbox.events import EventType
from sandbox.kinds import Ref
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S, HOUR_S
from sandbox.model.value import replace
from sandbox.simulation.history import History
from tests.benchmarks import clusters
from tests.benchmarks.measure import Figure, Row, median_of, timed
from tests.helpers import run_to


def _first_scan(engine: Engine) -> Figure:
    """On a fresh copy, which remembers no scan."""
    copy = engine.copy()
    figure = timed(copy.finish_second)
    added = copy.log.counts.get(EventType.SCALE_OUT, 0)
    return figure._replace(
        note=f"{added} nodes ordered"
        if added
        else f"{len(copy.state.autoscaler.unneeded)} nodes unneeded"
    )


def scale_in_scan(share: float) -> Figure:
    engine = Engine(clusters.under_used(share))
    return median_of(5, lambda: _first_scan(engine))


def scale_out_scan(share: float) -> Figure:
    setup = clusters.under_used(share, "upstream-1.31")
    empty = ((clusters.pool_of("b", 32, 128), 0), (clusters.pool_of("c", 8, 64), 0))
    engine = Engine(replace(setup, pools=setup.pools + empty))
    # Past the scheduler, so that the scan meets all 5,000 as pending, although some fit a node.
    for workload in clusters.rush(share):
        shape = shape_of("default", workload.template)
        for _ in range(workload.replicas):
            key = engine.state.cluster.pod_key(workload.ref)
            create_pod(engine.state, key, shape, owner=workload.ref)
    return median_of(5, lambda: _first_scan(engine))


def _placing(setup: Setup) -> Figure:
    importlib.import_module("sandbox.scheduler.board")  # numpy's import is no part of placing
    engines = []  # freeing it is no part either
    figure = timed(lambda: engines.append(Engine(setup)))
    cluster = engines[0].state.cluster
    return figure._replace(
        note=f"{len(cluster.pods) - len(cluster.pending):,} of {len(cluster.pods):,} pods placed"
    )


def quiet_day(share: float) -> Figure:
    engine = Engine(clusters.full_size(share))
    figure = timed(lambda: run_to(engine, DAY_S))
    return figure._replace(note=f"{len(engine.state.cluster.nodes):,} nodes at the end")


def _edited_hours(share: float) -> History:
    """Two hours at full size, in which a Deployment is scaled every ten minutes."""
    history = History(clusters.full_size(share))
    for number, at_s in enumerate(range(600, 2 * HOUR_S + 1, 600)):
        while history.step(Moment(at_s)):
            pass
        history.submit([Scale(Ref("Deployment", "default", f"app{number}"), 100)])
    return history


def branch(share: float) -> Figure:
    history = History(clusters.full_size(share))
    history.engine.finish_second()
    copies = []
    return median_of(5, lambda: timed(lambda: copies.append(history.copy())))


def rewind(share: float) -> Figure:
    history = _edited_hours(share)
    figures = [
        timed(lambda at_s=at_s: history.seek(Moment(at_s)))
        for at_s in range(2 * HOUR_S - 1, 0, -797)
    ]
    return max(figures, key=lambda figure: figure.cpu_s)._replace(
        note=f"the slowest of {len(figures)}"
    )


ROWS = (
    Row("scale-in-scan", 0.15, scale_in_scan),
    Row("scale-out-scan", 0.12, scale_out_scan),
    Row(
        "place",
        5,
        lambda share: median_of(3, lambda: _placing(clusters.full_size(share))),
        most_bytes=10**9,
    ),
    Row("place-apart", 10, lambda share: _placing(clusters.kept_apart(share))),
    Row("quiet-day", 2, quiet_day),
    Row("branch", 0.02, branch),
    Row("rewind", 0.3, rewind),
)
