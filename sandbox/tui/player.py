"""Plays a demo script: live for a presenter, or without a terminal into SVG shots."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.pilot import Pilot

from sandbox.model.moments import Moment
from sandbox.tui.app import Options, SandboxApp
from sandbox.workshop.course import Course
from sandbox.workshop.script import Script, Step

_LIVE_KEY_S = 0.12
_LIVE_WAIT_FRAMES = 30


class DemoApp(SandboxApp):
    CSS_PATH = "app.tcss"
    # Presenters' clickers send page down.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown,ctrl+n", "go_on", show=False, priority=True)
    ]

    def __init__(self, script: Script, live: bool = False) -> None:
        course = Course.shipped(None) if script.lesson else None
        if course:
            course.open(course.find(script.lesson))
            course.learner = "demo"
        super().__init__(
            script.scenario, Options(script.theme, script.ascii, scripted=not live), course
        )
        self.script, self.live, self.asked = script, live, asyncio.Event()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.live if action == "go_on" else super().check_action(action, parameters)

    def action_go_on(self) -> None:
        self.asked.set()

    def show_caption(self, text: str) -> None:
        self.main.caption = text
        self.main.update()


async def settle(pilot: Pilot[Any]) -> None:
    """A key may set off a chain of layouts and callbacks; this waits until the screen has stopped changing."""
    last = None
    while True:
        await pilot.pause()
        await pilot.pause(0.02)
        if (screen := pilot.app.export_screenshot()) == last:
            return
        last = screen


async def play_step(app: DemoApp, pilot: Pilot[Any], step: Step) -> None:
    if step.caption is not None:
        app.show_caption(step.caption)
    for key in step.keys:
        await pilot.press("space" if key == " " else key)
        await app.keys_handled()
        await pilot.pause(_LIVE_KEY_S if app.live else None)
    start_s, frames = app.session.engine.now, _LIVE_WAIT_FRAMES if app.live else 1
    for frame in range(1, frames + 1) if step.wait_s else ():
        app.main.clock.travel(Moment(start_s + step.wait_s * frame // frames))
        await pilot.pause(0.05 if app.live else None)
        while app.session.goal:
            await pilot.pause(0.05)


def presenter(app: DemoApp) -> Callable[[Pilot[Any]], Awaitable[None]]:
    """Waits for the presenter before each step that has a caption. Every other key works meanwhile."""

    async def present(pilot: Pilot[Any]) -> None:
        app.show_caption("Page down, or ctrl+n, plays the next step.")
        for position, step in enumerate(app.script.steps):
            if step.caption is not None or not position:
                app.asked.clear()
                await app.asked.wait()
            await play_step(app, pilot, step)
        app.asked.clear()
        await app.asked.wait()
        app.show_caption("")
        app.main.say("That is the end of the demo. The cluster is yours.", "good")

    return present


def clean_svg(svg: str) -> str:
    """Without the web font, so that a shot needs no network, and with ids that do not depend on a hash."""
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = re.sub(r"terminal-[0-9]+", "terminal", svg).replace(
        "font-family: arial", "font-family: sans-serif"
    )
    return re.sub(
        r"\n\s+",
        "\n",
        svg.replace(
            "Fira Code, monospace", "Fira Code, Menlo, Consolas, DejaVu Sans Mono, monospace"
        ),
    )


async def record(script: Script) -> dict[str, str]:
    """Each named shot as SVG."""
    app, shots = DemoApp(script), {}
    async with app.run_test(size=script.size) as pilot:
        await settle(pilot)
        for step in script.steps:
            await play_step(app, pilot, step)
            if step.shot:
                await settle(pilot)
                shots[step.shot] = clean_svg(
                    app.export_screenshot(title="autopilot-sandbox", simplify=True)
                )
    return shots


def animation(shots: list[str], frame_s: int = 3) -> str:
    """The shots in turn, as one SVG that needs no script."""
    box = re.search(r'viewBox="([^"]+)"', shots[0])
    assert box
    share = 100 / len(shots)
    style = (
        f".frame {{ visibility: hidden; animation: frame {frame_s * len(shots)}s step-end infinite }} "
        f"@keyframes frame {{ 0% {{ visibility: visible }} {share:.3f}% {{ visibility: hidden }} }}"
    )
    frames = "".join(
        f'<g class="frame" style="animation-delay: {n * frame_s}s">'
        + shot.replace("terminal-", f"frame{n}-")
        + "</g>"
        for n, shot in enumerate(shots)
    )
    return f'<svg viewBox="{box[1]}" xmlns="http://www.w3.org/2000/svg"><style>{style}</style>\n{frames}</svg>\n'
