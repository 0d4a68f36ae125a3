"""The rows on a busy day: `run` at three sizes, `tune`, and the app at the middle one."""

import asyncio
import tempfile
import time
from functools import partial
from pathlib import Path

from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S, HOUR_S
from sandbox.simulation.simulation import Simulation
from sandbox.simulation.tuning.trials import usable_cores
from sandbox.tui.app import Options
from tests.benchmarks.app import in_app, key_shown_s, latencies
from tests.benchmarks.busy_day import day_of, text_of_day
from tests.benchmarks.measure import PRODUCT, Figure, Row, median_of, timed, whole_process
from tests.helpers import loaded

_APP_NODES = 200
_ENDINGS = ("After 24h", "At 24:00:00")  # the second is release 1.0's


def day(nodes: int, share: float = 1) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "day.yaml")
        path.write_text(text_of_day(int(nodes * share)))
        report = Path(folder, "out")
        figure = whole_process(*PRODUCT, "run", path, "--for", "24h", output=report)
        with report.open() as lines:
            end = next(line for line in lines if line.startswith(_ENDINGS))
    return figure._replace(note=end.strip())


def tune(_: float) -> Figure:
    varied = {
        "scale-down-unneeded-time": "2m,5m,10m,20m",
        "scale-down-utilization-threshold": "0.4,0.5,0.6,0.7",
        "hpa/service-0.target": "60,70,80",
    }
    flags = [word for name, values in varied.items() for word in ("--vary", f"{name}={values}")]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "day.yaml")
        path.write_text(text_of_day(20))
        started = time.perf_counter()
        words = "tune", path, "--for", "24h", "--goal", "unserved=1%", *flags
        figure = whole_process(*PRODUCT, *words)
        wall_s = time.perf_counter() - started
    return figure._replace(cpu_s=wall_s, note=f"wall time for 48 days, on {usable_cores()} cores")


def _scenario():
    return loaded(*day_of(_APP_NODES))


async def _arrived(app):
    while app.session.goal:
        await asyncio.sleep(0.02)


async def _cursor_keys(app, is_busy):
    """The times of keys that came while it was so."""
    times = []
    for key in ("down", "up") * 20:
        await asyncio.sleep(0.1)
        if not is_busy():
            break
        times.append(await key_shown_s(app, key, lambda: app.main.cluster.picture.cursor))
    return times


def key_while_forecasting(_):
    async def measure(app, pilot):
        app.main.travel(Moment(13 * HOUR_S))
        await _arrived(app)
        times = await _cursor_keys(app, lambda: app.session.forecast is None)
        return latencies(times, f"under a forecast, on {len(app.session.cluster.nodes)} nodes")

    return in_app(_scenario(), Options(), measure)


def key_while_resuming(_):
    async def measure(app, pilot):
        saved = Simulation(_scenario())
        saved.run(23 * HOUR_S)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "workspace.yaml")
            saved.save(path)
            app.reopen(path)
            times = await _cursor_keys(app, lambda: app.session.simulation.now == 0)
            while app.session.simulation.now == 0:
                await asyncio.sleep(0.1)
        return latencies(times, "while a workspace was replayed to 23h")

    return in_app(None, Options(), measure)


def jump(_):
    """Both are wall time, and leave out reading the file."""

    async def measure(app, pilot):
        started = time.perf_counter()
        app.main.travel(Moment(DAY_S))
        await _arrived(app)
        return time.perf_counter() - started

    simulation = Simulation(_scenario())
    started = time.perf_counter()
    simulation.run(DAY_S)
    run_s = time.perf_counter() - started
    del simulation
    jump_s = in_app(_scenario(), Options(), measure)
    note = f"wall time; without the app the day takes {run_s:.1f} s"
    return Figure(jump_s, timed(lambda: None).peak_bytes, note, target_s=1.5 * run_s)


ROWS = (
    Row("busy-20", 1, lambda _: median_of(5, partial(day, 20)), grows=False, is_command=True),
    Row("busy-200", 10, partial(day, 200), is_command=True),
    Row("busy-2000", 120, partial(day, 2000), most_bytes=10**9),
    Row("tune", 40, tune, grows=False),
    Row("busy-key", 0.05, key_while_forecasting, grows=False),
    Row("busy-resume", 0.05, key_while_resuming, grows=False),
    Row("busy-jump", None, jump, grows=False),
)
