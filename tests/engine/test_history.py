"""Going back, branches, undo and forecasts."""

import random

import pytest

from sandbox.commands import Refused
from sandbox.events import EventType
from sandbox.explain.event_tree import explain_event
from sandbox.kubectl.parsing import parse
from sandbox.model.moments import Moment, Stage
from sandbox.scenario.load import load
from sandbox.simulation import history as history_module
from sandbox.simulation.forecast import look_ahead
from sandbox.simulation.history import History
from tests.engine.chaos import go, random_history
from tests.helpers import engine_of, fingerprint, loaded, pod, pool, run_to, scenario, workload

WEB = parse("scale deployment/web --replicas=0")[0].ref


def small():
    return History(loaded(scenario(pool(nodes=1)), workload("web", 2)).setup)


def scale(history, replicas, **options):
    history.submit(parse(f"scale deployment/web --replicas={replicas}"), **options)


def replicas(history):
    return history.state.cluster.workloads[WEB].replicas


@pytest.mark.parametrize("seed", range(10))
def test_going_back_and_forward_gives_the_same_state(seed, monkeypatch):
    # With a checkpoint at every step, and with none at all.
    monkeypatch.setattr(history_module, "_REPLAY_BUDGET_S", -1 if seed % 2 else 1e9)
    _, history = random_history(seed)
    end, at_end = history.engine.moment, fingerprint(history.engine.copy())
    history.seek(Moment(0, Stage.BEFORE_SCAN), applied=0)
    seen = []
    while history.step(end):
        seen.append((history.engine.moment, history.applied, history.engine.copy()))
    assert fingerprint(history.engine) == at_end
    for moment, applied, engine in random.Random(seed).sample(seen, 4):
        history.seek(moment, applied)
        assert fingerprint(history.engine) == fingerprint(engine)


@pytest.mark.parametrize("seed", range(10, 15))
def test_a_branch_never_changes_its_parent(seed):
    _, history = random_history(seed)
    parent, before = history.branch, fingerprint(history.engine.copy())
    history.seek(Moment(history.engine.now // 2))
    history.submit(
        parse("create deployment extra --replicas=9 --requests=cpu=1"), branch_name="what-if"
    )
    go(history, parent.reached)
    assert (history.current, history.branch.parent) == ("what-if-1", "main")
    assert fingerprint(history.engine) != before
    assert history.branches["main"] == parent
    assert fingerprint(history.state_of("main", parent.reached)) == before
    history.switch("main")
    assert fingerprint(history.engine) == before


@pytest.mark.parametrize("seed", range(15, 20))
def test_undoing_every_edit_and_redoing_it_changes_nothing(seed):
    _, history = random_history(seed, edits=5)
    branches, before = dict(history.branches), fingerprint(history.engine.copy())
    undone = list(iter(history.undo, None))
    assert tuple(reversed(undone)) == branches["main"].edits
    assert not history.branch.edits
    assert list(iter(history.redo, None)) == undone[::-1]
    assert (history.branches, fingerprint(history.engine)) == (branches, before)


def test_an_edit_in_the_past_starts_a_branch():
    history = small()
    go(history, Moment(60))
    scale(history, 5)
    assert list(history.branches) == ["main"]
    history.seek(Moment(30))
    scale(history, 7)
    go(history, Moment(90))
    assert (history.current, history.branch.forked_s, replicas(history)) == ("branch-1", 30, 7)


def test_undo_in_the_past_keeps_the_later_edits_on_their_branch():
    history = small()
    scale(history, 3)
    go(history, Moment(60))
    scale(history, 4)
    history.seek(Moment(30))
    history.undo()
    assert (replicas(history), len(history.branches["main"].edits)) == (2, 2)
    history.redo()
    assert (replicas(history), history.engine.now, list(history.branches)) == (3, 30, ["main"])


def test_a_new_edit_ends_redo():
    history = small()
    scale(history, 3)
    history.undo()
    scale(history, 4)
    assert (history.redo(), replicas(history)) == (None, 4)


def test_an_edit_is_all_or_nothing():
    history = small()
    before = fingerprint(history.engine.copy())
    with pytest.raises(Refused):
        history.submit(parse("delete deployment web nope"))
    assert (fingerprint(history.engine), history.branch.edits) == (before, ())


@pytest.mark.parametrize("seed", range(20, 30))
def test_a_forecast_is_what_then_happens(seed):
    engine = random_history(seed, edits=5)[1].engine
    before, first = fingerprint(engine.copy()), engine.log.next_id
    forecast = look_ahead(engine.copy(), horizon_s=600)
    assert fingerprint(engine) == before
    promises = [(at_s, "goes", name) for name, at_s in forecast.goes.items()]
    promises += [
        (at_s, node, key) for key, (at_s, node) in forecast.runs.items() if at_s <= forecast.until_s
    ]
    for at_s, what, name in sorted(promises):
        run_to(engine, at_s)
        if what == "goes":
            assert (
                name not in engine.state.cluster.nodes or engine.state.cluster.nodes[name].leaving
            )
        else:
            assert (
                engine.state.cluster.pods[name].node,
                engine.state.cluster.pods[name].running(at_s),
            ) == (
                what,
                True,
            )
    run_to(engine, forecast.until_s)
    assert engine.log.since(first) == forecast.events


def test_a_forecast_sees_through_cooldowns_and_says_never_only_when_settled():
    pods = [
        pod("busy-1", "3", node="std-1"),
        pod("a-1", node="std-2"),
        pod("b-1", node="std-3"),
        pod("huge-1", "99"),
    ]
    engine = engine_of(scenario(pool(nodes=3)), *pods)
    forecast = look_ahead(engine.copy())
    assert (forecast.goes, forecast.runs, forecast.settled) == (
        {"std-2": 610, "std-3": 1210},
        {},
        True,
    )
    assert not look_ahead(engine.copy(), horizon_s=700).settled
    assert look_ahead(engine.copy(), go_on=lambda: False) is None


def test_a_scale_out_is_traced_back_to_the_load():
    history = History(load("hpa").setup)
    go(history, Moment(120))
    log = history.engine.log
    lines = explain_event(
        log, next(event for event in log.events if event.type is EventType.SCALE_OUT)
    )
    chain = [log.get(line.link).type for line in lines if line.link is not None]
    assert chain == [EventType.UNSCHEDULABLE, EventType.CREATED, EventType.HPA, EventType.LOAD]
