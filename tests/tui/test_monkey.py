"""Seeded keys, clicks and resizes in every view. Any exception in the app fails the test."""

import random

import pytest
from textual import events

from sandbox.tui.keys import KEYS, VIEWS
from tests.tui.driving import opened, story

ACTIONS = [key.keys.partition(",")[0] for key in KEYS if key.action not in ("filing.quit", "course.menu")]
COMMON = ["enter", "escape", "escape", "tab", "down", "down", "up", "left", "right", "end", "backspace", "f2", "m", "0"]
SIZES = [(80, 24), (120, 36), (200, 60), (72, 20), (40, 10)]
STEPS = 500


@pytest.mark.parametrize(
    ("seed", "preset"), list(enumerate(["tour", "blockers", "autopilot", "zone-outage", "example-3", "spike"]))
)
@story
async def test_no_crash(seed, preset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where it saves
    chance, seen = random.Random(seed), set()
    async with opened(preset, size=(80, 24)) as user:
        app = user.app
        for step in range(STEPS):
            roll = chance.random()
            if step % 50 == 0:
                while app.screen is not app.main:
                    await app.pop_screen()
                await user.pilot.resize_terminal(*SIZES[step // 50 % 4])
                app.main.switch(VIEWS[step // 50 % len(VIEWS)])
            elif roll < 0.01:
                await user.pilot.resize_terminal(*chance.choice(SIZES))
            elif roll < 0.06:
                await user.pilot.click(offset=(chance.randrange(app.size.width), chance.randrange(app.size.height - 1)))
            else:
                key = chance.choice(ACTIONS if roll < 0.55 else COMMON)
                app.post_message(events.Key(key, key if len(key) == 1 else None))
                await user.pilot.pause(0)
            seen.add(app.main.page_name)
        assert app.is_running
    assert seen == set(VIEWS)
