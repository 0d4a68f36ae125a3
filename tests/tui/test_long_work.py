"""Long work shows how far it has come, the keys go on working, and escape stops it.

A gate holds every thread's clock, so that nothing depends on the machine's speed.
"""

import threading
import time

import pytest

from sandbox.engine.engine import Engine
from sandbox.model.moments import Moment
from sandbox.model.times import HOUR_S
from sandbox.simulation import history
from sandbox.simulation.simulation import Simulation
from sandbox.tui import background, session
from sandbox.tui.disk import opening
from tests.benchmarks.busy_day import day_of
from tests.helpers import loaded
from tests.tui.driving import opened, story
from tests.tui.test_slow_files import until


@pytest.fixture
def gate(monkeypatch):
    """While it is shut, a thread takes a step only now and then."""
    gate = threading.Event()
    step = Engine.step

    def held(*args):
        if threading.current_thread() is not threading.main_thread() and not gate.is_set():
            time.sleep(0.05)
        return step(*args)

    monkeypatch.setattr(Engine, "step", held)
    monkeypatch.setattr(background, "SLICE_S", 0)
    monkeypatch.setattr(background, "SHOWN_AFTER_S", 0)
    monkeypatch.setattr(session, "_SEEK_S", 0)
    monkeypatch.setattr(opening, "TELL_EVERY_S", 0)
    yield gate
    gate.set()


def busy():
    return loaded(*day_of(20))


def at(time_s):
    simulation = Simulation(busy())
    simulation.run(time_s)
    return simulation


def header(user):
    return user.app.screen._compositor.render_strips()[0].text


@story
async def test_a_jump_shows_its_progress_and_escape_stops_it(gate):
    async with opened(busy(), scripted=False) as user:
        await user.burst("t20h\r")
        await until(lambda: "of 20h · esc stops" in header(user))
        await user.press("escape")
        assert user.status.startswith("Stopped at ")
        assert not user.app.session.running
        assert user.engine.now < HOUR_S


@story
async def test_a_jump_in_a_thread_ends_where_a_plain_run_does(gate):
    gate.set()
    async with opened(busy(), scripted=False) as user:
        await user.burst("t2h\r")
        await until(lambda: user.engine.now == 2 * HOUR_S and not user.app.session.running)
        assert user.app.session.simulation.events == at(2 * HOUR_S).events


@story
async def test_a_forecast_shows_its_progress_and_escape_puts_it_off(gate):
    async with opened(busy(), scripted=False) as user:
        await until(lambda: "forecast 0%" in header(user))
        await user.press("escape")
        assert user.status == "The forecast is put off until the next step or edit."
        await until(lambda: "forecast" not in header(user))
        await user.press("n")
        await until(lambda: "forecast 0%" in header(user))


@story
async def test_a_long_way_back_is_finished_behind_the_keys(gate, monkeypatch):
    monkeypatch.setattr(history, "_LEAST_REPLAY_BUDGET_S", 10**6)
    monkeypatch.setattr(history, "_REPLAY_BUDGET_S", 10**6)  # so there is no checkpoint to go to
    async with opened(busy(), scripted=False) as user:
        user.app.show_simulation(at(2 * HOUR_S))
        user.app.main.travel(Moment(HOUR_S))
        assert user.engine.now < HOUR_S
        gate.set()
        await until(lambda: not user.app.session.running)
        assert user.app.session.simulation.events == at(HOUR_S).events


@pytest.fixture
def edited(monkeypatch):
    """Scaled at 1h, 2h and 3h, and without a checkpoint to go back to."""
    monkeypatch.setattr(history, "_LEAST_REPLAY_BUDGET_S", 10**6)
    monkeypatch.setattr(history, "_REPLAY_BUDGET_S", 10**6)
    simulation = Simulation(busy())
    for replicas in (3, 4, 5):
        simulation.run(HOUR_S)
        simulation.kubectl(f"scale deployment/service-0 --replicas={replicas}")
    return simulation


@story
async def test_a_second_undo_waits_for_the_first(gate, edited):
    async with opened(busy(), scripted=False) as user:
        user.app.show_simulation(edited)
        await user.burst("zz")
        gate.set()
        await until(lambda: not user.app.session.running)
        past = user.app.session.history
        assert (past.current, len(past.branch.edits), past.now) == ("main", 1, 2 * HOUR_S)


def test_an_edit_or_a_save_finishes_a_seek_that_was_cut_short(edited, tmp_path):
    edited.go_to(Moment(2 * HOUR_S + 600), go_on=lambda: False)
    assert edited.now == 0
    edited.fork().save(tmp_path / "saved.yaml")
    assert Simulation.open(tmp_path / "saved.yaml").now == 2 * HOUR_S + 600
    edited.kubectl("scale deployment/service-0 --replicas=9")
    assert [edit.moment.time_s for edit in edited.history.branch.edits] == [3600, 7200, 7800]


@story
async def test_escape_stops_the_replay_of_a_workspace(gate, tmp_path):
    at(2 * HOUR_S).save(tmp_path / "day.yaml")
    async with opened(scripted=False) as user:
        user.app.reopen(tmp_path / "day.yaml")
        await until(lambda: "of 2h. Escape stops it." in user.status)
        await user.press("escape")
        assert (user.status, user.scenario_name) == ("Nothing was opened.", "tour")
