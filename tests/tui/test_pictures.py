"""What the Timeline, Workloads and Settings views and the answering dialogs show."""

import re

import pytest
from rich.segment import Segment
from textual.color import Color

from sandbox.explain.timeline.axis import end_beyond
from sandbox.explain.timeline.run import Run
from sandbox.explain.view import View
from sandbox.tui.colours import GREY
from sandbox.tui.look import AsciiOnly
from sandbox.tui.pages.timeline.drawing import Picture, left_margin
from sandbox.tui.widgets.grid import Grid
from sandbox.tui.widgets.plot import axis_for
from sandbox.tui.widgets.tiles import Box, Tile, draw_tiles
from tests.helpers import do, engine_of, loaded, pool, run_to, scenario, workload
from tests.tui.driving import opened, story

SIZES = [(80, 24), (120, 36), (200, 50)]


def text_of(grid):
    return "\n".join("".join(text for text, _ in line) for line in grid.lines())


def timeline_of(engine, width, height):
    axis = axis_for(end_beyond(engine.now), width, left_margin(width))
    grid = Grid(width, height)
    Picture(Run(View(engine.state), axis), grid, engine.now, paint_of=lambda _: GREY).draw()
    return text_of(grid)


async def go_to(user, time):
    await user.press("t")
    await user.type(time)
    await user.press("enter")
    await user.screen()


async def row_of(user, name):
    rows = (await user.screen()).split("\n")
    return next(row for row in rows if row[1:].startswith(name))


@pytest.mark.parametrize("size", SIZES)
@story
async def test_the_timeline_says_why_a_node_left_late(size):
    async with opened(size=size) as user:
        await go_to(user, "15m20s")
        await user.press("4")
        text = await user.reads()
        assert "18.8 placed" in text
        assert "3.8 waiting (5 pods)" in text
        assert "now 15m20s" in text
        assert "after scale-out: 10m" in await row_of(user, "Cooldowns")
        lane = await row_of(user, "general-2")
        assert "unneeded" in lane
        assert "waits" in lane or "cooldown" in lane


@story
async def test_a_lane_says_what_blocked_its_node():
    async with opened() as user:
        await go_to(user, "5m")
        await user.press("4")
        assert "found blocked by" in await row_of(user, "general-3")
        assert "blocked" not in await row_of(user, "general-1")


@story
async def test_starting_and_waiting_pods_differ_by_more_than_colour():
    async with opened() as user:
        await go_to(user, "15m1s")
        await user.press("3 down")
        text = await user.reads()
        assert "○ 5 waiting ▲ 9 starting" in text
        assert "○ web-19" in text
        assert "▲ web-1" in text


def test_in_ascii_an_arrow_does_not_read_as_a_comparison():
    written = Segment("660m → 750m, 2Gi ≥ 512Mi")
    (shown,) = AsciiOnly().apply([written], Color(0, 0, 0))
    assert shown.text == "660m-->750m, 2Gi>= 512Mi"
    assert shown.cell_length == written.cell_length


@story
async def test_the_settings_show_lengths_as_set_and_the_lower_limit_of_the_pools():
    async with opened() as user:
        await user.press("5")
        text = await user.reads()
        assert "set to 10m" in text
        assert "4 of 2,000" in text
        assert "4 of 9 nodes" in text


@story
async def test_the_forecast_stays_while_scrubbing_and_a_click_goes_to_its_time():
    async with opened() as user:
        await go_to(user, "2m")
        await user.press("4 left")
        assert user.engine.now == 104  # the first second of the column before
        assert "after scale-out" in await row_of(user, "Cooldowns")
        rows = (await user.screen()).split("\n")
        y = next(y for y, row in enumerate(rows) if "▏10m" in row)
        user.click(rows[y].index("▏10m"), y)
        await user.screen()
        assert 590 < user.engine.now <= 600


@story
async def test_a_prediction_hides_the_forecast_and_the_admitted_sizes():
    async with opened() as user:
        await user.press("4")
        assert "large-1" in await user.reads()
        user.app.session.predicting = True
        user.app.main.update()
        assert "large-1" not in await user.reads()
        await user.press("3 down")
        text = await user.reads()
        assert "660m" in text
        assert "750m" not in text


@story
async def test_a_script_of_version_1_scrubs_by_its_old_steps():
    async with opened(keys_version=1) as user:
        await user.press("4 right right right right")
        await user.screen()
        assert user.engine.now == 25  # four of 96 columns, over ten minutes


@story
async def test_a_scenario_with_a_start_has_times_of_day():
    async with opened("morning") as user:
        await user.press("4")
        axis = await row_of(user, "time of day")
        assert "now 07:50" in axis
        assert "08:00" in axis


def test_hundreds_of_nodes_are_counted_by_state():
    engine = engine_of(scenario(pool(nodes=200, max=300)), workload("web", 20, cpu="3"))
    do(engine, "set scale-down-delay-after-delete=1m")
    run_to(engine, 20 * 60)
    heading = next(row for row in timeline_of(engine, 120, 16).split("\n") if "Node states" in row)
    counts = [int(entry.split()[0]) for entry in re.split("[█▒]", heading)[1:]]
    assert counts[0] == 20
    assert sum(counts) == len(engine.state.cluster.nodes)


@pytest.mark.parametrize("nodes", [0, 3, 30])
def test_the_timeline_has_its_chart_and_its_axis_at_every_height(nodes):
    engine = engine_of(scenario(pool(nodes=nodes, max=40)), until=25 * 60)
    for height in range(9, 60):
        text = timeline_of(engine, 39, height)
        assert "Cores" in text
        assert "now 25m" in text


@story
async def test_a_workload_shows_what_admission_added_and_which_pods_wait():
    async with opened() as user:
        await go_to(user, "15m20s")
        await user.press("3 down")
        assert "■□" in await row_of(user, "deploy/web")
        text = await user.reads()
        assert "asked 660m, admitted 750m" in text
        assert "+90m" in text
        assert "17 placed ○ 5 waiting" in text
        assert "web 12.8 cores" in text


@story
async def test_a_setting_has_its_unit_its_meaning_and_its_effect_on_each_node():
    async with opened() as user:
        await user.command("set scale-down-utilization-threshold=0.2")
        await user.press("5 /")
        await user.type("lower than")
        await user.press("enter down")
        text = await user.reads()
        assert "Allocation rate lower than 20% * default 50%" in text
        assert "A node may leave only while" in text
        assert text.count("%, under") == 1


@story
async def test_the_fixes_picture_follows_the_cursor_and_the_comparison_sums_up():
    async with opened(size=(80, 24)) as user:
        await go_to(user, "30m20s")
        await user.press("f")
        assert "1 helped by this fix ! 1 blocked" in await user.reads()
        await user.press("home")
        assert "! 2 blocked" in await user.reads()
        await user.press("down down enter")
        text = await user.reads()
        assert "▼ $141.79 less" in text
        assert "only original" in text


@pytest.mark.parametrize("size", [(72, 20), (200, 50)])
@story
async def test_an_empty_cluster_can_be_looked_at(size):
    async with opened(loaded(scenario()), size=size) as user:
        seen = {"3": "No workloads", "4": "now 0s", "5": "Settings", "i": "A node boots"}
        for key, text in (seen | {"escape f": "Nothing blocks"}).items():
            await user.press(key)
            assert text in await user.reads()


def test_tiles_that_do_not_fit_are_counted():
    grid = Grid(20, 2)
    draw_tiles(grid, Box(0, 0, 20, 2), [Tile("pod", (), "white", "red", "!")] * 100)
    assert text_of(grid).count("!") == 27
    assert text_of(grid).endswith("and 73 more")


@story
async def test_charts_and_bars_can_be_read_without_colour():
    async with opened() as user:
        await go_to(user, "3m30s")
        for view in "14":
            await user.press(view)
            assert "█ 7 placed ▒ 5 waiting" in await user.reads()
            assert "░ 15.7 capacity" in await user.reads()
        await user.press("3")
        small, large = await row_of(user, "ds/logs"), await row_of(user, "job/report")
        assert small.count("▆") < large.count("▆")


@story
async def test_the_fixes_call_a_busy_node_busy():
    async with opened("blockers") as user:
        await user.press(". f")
        assert "busy, and blocked" in await user.reads()


@story
async def test_the_cursor_goes_to_a_new_pool():
    async with opened() as user:
        await user.press("A enter enter")
        await user.screen()
        assert user.app.main.cluster.target.name == "pool1"


@story
async def test_a_what_if_gives_a_settings_name_and_present_value():
    async with opened() as user:
        await user.press("w enter")
        assert "Allocation rate lower than: 50%" in await user.reads()
        await user.press("slash")
        await user.type("low for")
        await user.press("enter enter")
        assert "Allocation rate low for: it is now 10m." in await user.reads()


@story
async def test_the_scores_explain_the_taint_on_an_unneeded_node():
    async with opened() as user:
        await user.press(". home down down right right enter")
        assert "The autoscaler taints an unneeded node" in await user.reads()
