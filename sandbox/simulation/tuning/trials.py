"""Running one combination, and many at once on every core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import NamedTuple

from sandbox.commands import Refused
from sandbox.engine.outcome import consequences, last_load_change_s
from sandbox.explain.consequences.harms import harms
from sandbox.explain.evidence import absent
from sandbox.explain.tuning.results import Chosen, Trial
from sandbox.model.moments import Moment
from sandbox.simulation.running import Goal, GoOn, Stopped, always, until_settled
from sandbox.simulation.tuning.benches import Bench

MOST_HARMS = 5
_BEAT_S = 0.25


class Job(NamedTuple):
    chosen: Chosen
    until_s: int
    settles: bool = False  # it then goes on until nothing more will change, as `run` does


Outcome = Trial | str  # or why that combination cannot be
RunAll = Callable[[Iterable[Job]], Iterable[Outcome]]  # in the order given


def run_trial(bench: Bench, job: Job, go_on: GoOn = always) -> Outcome:
    """Raises Stopped."""
    try:
        simulation = bench.start(job.chosen)
    except (ValueError, Refused) as error:
        return str(error)

    def run_to(goal: Goal) -> None:
        if not simulation.advance(goal, go_on):
            raise Stopped

    to_the_end = until_settled(simulation.now)
    run_to(Goal(Moment(job.until_s)))
    if job.settles:
        run_to(to_the_end)
        run_to(Goal(Moment(last_load_change_s(simulation.history.state, to_the_end.limit.time_s))))

    state = simulation.history.state
    prices = (state.meter.prices.node(node) for node in state.cluster.nodes.values())
    return Trial(
        chosen=job.chosen,
        end_s=state.now,
        figures=consequences(state),
        harms=harms(state)[:MOST_HARMS],
        lacking=tuple(ref for ref, _ in absent(state)),
        stand_in=not state.by_pod and any(price.stand_in for price in prices),
    )


def in_turn(bench: Bench, go_on: GoOn = always) -> RunAll:
    return lambda jobs: (run_trial(bench, job, go_on) for job in jobs)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def on_every_core(
    make_bench: Callable[[], Bench], workers: int, waiting: Callable[[], object]
) -> Iterator[RunAll]:
    """Only for a process without threads. No worker outlives the block, or this process.

    `waiting` is called now and then while a result is awaited.
    """
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _begin_work, (make_bench, lifeline, held))

    def run_all(jobs: Iterable[Job]) -> Iterator[Outcome]:
        for future in [pool.submit(_work, job) for job in jobs]:
            while not wait([future], _BEAT_S).done:
                waiting()
            yield future.result()

    try:
        yield run_all
        pool.shutdown()
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


_bench: list[Bench] = []  # a worker's own


def _begin_work(make_bench: Callable[[], Bench], lifeline: Connection, held: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers it, for all
    held.close()
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    _bench.append(make_bench())


def _end_with(lifeline: Connection) -> None:
    """Nothing is ever sent, so it is readable only once the parent's end is closed."""
    lifeline.poll(None)
    os._exit(1)


def _work(job: Job) -> Outcome:
    return run_trial(_bench[0], job)
