"""The app: its first frame, a frame of a large cluster, and how soon a key shows."""

import asyncio
import os
import pty
import statistics
import subprocess
import tempfile
import termios
import time

from textual import events

from sandbox.commands import Scale
from sandbox.kinds import Ref
from sandbox.model.value import replace
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.storage import HOME_VARIABLE
from sandbox.tui.app import Options, SandboxApp
from sandbox.tui.pages.stage.motion import FLIGHT_S
from tests.benchmarks.clusters import full_size
from tests.benchmarks.measure import PRODUCT, Figure, Row, median_of, timed, usage_of
from tests.helpers import loaded, pool, scenario, workload

SIZE = (160, 50)


def _draw(app):
    """What has changed, down to the escape codes, as the app would send it to a terminal."""
    screen = app.screen
    waiting = {
        widget for widget in screen.walk_children() if widget._repaint_required and widget.display
    }
    screen._compositor.update_widgets(waiting | screen._dirty_widgets)
    if update := screen._compositor.render_update():
        update.render_segments(app.console)


def in_app(scenario, options, measure):
    async def run():
        app = SandboxApp(scenario, options)
        async with app.run_test(size=SIZE) as pilot:
            await pilot.pause()
            return await measure(app, pilot)

    return asyncio.run(run())


async def key_shown_s(app, key, shown):
    """Wall time from a key to a drawn screen that has its effect."""
    before, started = shown(), time.perf_counter()
    app.post_message(events.Key(key, key if len(key) == 1 else None))
    while shown() == before:
        await asyncio.sleep(0)
    _draw(app)
    return time.perf_counter() - started


def latencies(times, what):
    slowest = f"the slowest took {max(times) * 1000:.0f} ms"
    note = f"wall time, the median of {len(times)} keys {what}; {slowest}"
    return Figure(statistics.median(times), timed(lambda: None).peak_bytes, note)


def _until_first_frame(arguments, *words):
    """The command itself, in a terminal, until the last line of its screen has come."""
    ours, its = pty.openpty()
    termios.tcsetwinsize(its, (36, 120))
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {HOME_VARIABLE: home, "TERM": "xterm-256color"}
        child = subprocess.Popen(
            [*PRODUCT, *arguments],
            stdin=its,
            stdout=its,
            stderr=its,
            env=environment,
            start_new_session=True,
        )
        os.close(its)
        seen = b""
        while not all(word in seen for word in words):
            seen += os.read(ours, 65536)
        child.kill()
        return usage_of(child)


def first_frame(_):
    return median_of(5, lambda: _until_first_frame(["tour"], b"general-1", b" help "))


def start_screen(_):
    return median_of(5, lambda: _until_first_frame([], b"Take the tour", b" quit "))


def preview_key(_):
    async def measure(app, pilot):
        await pilot.press("a", "1")
        times = []
        for digit in "123456789" * 2:
            for key in (digit, "backspace"):
                times.append(await key_shown_s(app, key, lambda: app.main.page.preview))
                await pilot.pause()
        return latencies(times, "in the admission form")

    return in_app(None, Options(scripted=True), measure)


def frame(share):
    async def measure(app, pilot):
        await pilot.press("full_stop", "down")
        app.session.playing = True

        def one():
            app.session.history.state.now += 1
            app.main.update()
            _draw(app)
            return f"a heat map of {len(app.session.cluster.nodes):,} nodes"

        return median_of(21, lambda: timed(one))

    return in_app(Scenario(full_size(share)), Options(scripted=True), measure)


def frame_in_motion(_):
    async def measure(app, pilot):
        picture = app.main.cluster.picture
        await pilot.press("full_stop")
        app.session.submit([Scale(Ref("Deployment", "default", "web"), 120)])
        app.main.update()
        _draw(app)
        moving = len(picture._motion.pods)
        assert moving
        picture._motion_timer.stop()
        shares = iter(range(1, 22))

        def one():
            picture._motion._started = time.monotonic() - FLIGHT_S * next(shares) / 25
            picture._move_on()
            _draw(app)
            return f"{moving} pods on their way to 20 nodes"

        return median_of(21, lambda: timed(one))

    return in_app(_twenty_nodes(), Options(), measure)


def frame_of_twenty(_):
    async def measure(app, pilot):
        await pilot.press("full_stop")
        app.session.playing = True

        def one():
            app.session.history.state.now += 1
            app.main.update()
            _draw(app)
            return "20 nodes as bars, with 100 pods"

        return median_of(21, lambda: timed(one))

    return in_app(_twenty_nodes(), Options(scripted=True), measure)


def _twenty_nodes():
    return loaded(scenario(pool(nodes=20, cpu=8, max=20)), workload("web", 100))


def key_while_running(share):
    async def measure(app, pilot):
        await pilot.press("end", *["greater_than_sign"] * 3)
        app.session.playing = True
        times = []
        for key in ("up", "down") * 20:
            await asyncio.sleep(0.1)
            times.append(await key_shown_s(app, key, lambda: app.main.cluster.picture.cursor))
        assert app.session.playing
        app.session.stop()
        return latencies(times, f"while the engine ran to second {app.session.simulation.now}")

    setup = full_size(share)
    scaled = [item.ref for item in setup.objects if item.ref.kind == "Deployment"]
    timeline = tuple((10 * number, Scale(ref, 20)) for number, ref in enumerate(scaled, 1))
    return in_app(Scenario(replace(setup, timeline=timeline)), Options(), measure)


ROWS = [
    Row("first-frame", 0.7, first_frame, grows=False),
    Row("start-screen", 0.7, start_screen, grows=False),
    Row("preview-key", 0.03, preview_key, grows=False),
    Row("frame", 0.016, frame, grows=False),
    Row("frame-bars", 0.016, frame_of_twenty, grows=False),
    Row("frame-motion", 0.016, frame_in_motion, grows=False),
    Row("key-running", 0.05, key_while_running, grows=False),
]
