"""On a busy cluster too, skipping and remembering change nothing."""

import pytest

from sandbox.autoscalers.scale_in import ample_room, survey
from sandbox.engine.engine import Engine
from sandbox.engine.scheduling import FAST_FROM_PAIRS
from sandbox.events import EventType
from sandbox.model.times import HOUR_S
from sandbox.scenario.load import load
from tests.benchmarks.busy_day import day_of
from tests.engine.ticking import tick
from tests.helpers import fingerprint, loaded, run_to


def hurried_day(nodes, profile):
    """Its waves come and go within the hour."""
    scenario, *objects = day_of(nodes)
    for number, given in enumerate(scenario["spec"]["loads"]):
        given["wave"] |= {"period": "1h", "peak": f"{15 + number % 9}m"}
    settings = {
        "scale-down-unneeded-time": "2m",
        "scale-down-delay-after-add": "2m",
        "scale-down-delay-after-delete": "1m",
    }
    scenario["spec"]["autoscaler"] = {"profile": profile, "settings": settings}
    return Engine(loaded(scenario, *objects).setup)


@pytest.mark.parametrize(
    ("nodes", "profile"),
    [(50, "cce"), (12, "upstream-1.31"), (12, "upstream-1.37"), (8, "autopilot")],
)
def test_skipping_equals_ticking(nodes, profile):
    skipping = hurried_day(nodes, profile)
    skipping.state.pairs_scheduled = FAST_FROM_PAIRS  # as later in a day
    ticking = skipping.copy()
    for until_s in range(451, HOUR_S, 451):
        run_to(skipping, until_s)
        tick(ticking, until_s)
        assert fingerprint(skipping) == fingerprint(ticking)
    busy = {EventType.HPA, EventType.SCALE_OUT, EventType.SCALE_IN, EventType.FINISHED}
    assert busy <= skipping.log.counts.keys()


def test_counting_room_equals_draining_on_trial(monkeypatch):
    monkeypatch.setattr(survey, "COUNTED_FROM_PODS", 1)
    monkeypatch.setattr(survey, "COUNTED_FROM_NODES", 1)
    answers = []
    counting = ample_room.has_ample_room

    def noted(*args):
        answers.append(counting(*args))
        return answers[-1]

    monkeypatch.setattr(ample_room, "has_ample_room", noted)
    skipping = hurried_day(80, "cce")
    ticking = skipping.copy()
    run_to(skipping, HOUR_S)
    tick(ticking, HOUR_S)
    assert fingerprint(skipping) == fingerprint(ticking)
    assert set(answers) == {True, False}


def test_a_node_whose_recheck_is_due_is_drained_on_trial_though_no_other_is():
    engine = Engine(load("blockers").setup)
    run_to(engine, HOUR_S)
    assert engine.settled
