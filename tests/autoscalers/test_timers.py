"""Skipping idle scans must not skip the end of any timer.

Each case is a cluster in which nothing but one timer brings the next action about.
"""

from typing import NamedTuple

import pytest

from sandbox.autoscalers.timers import TIMERS, TimerKind
from sandbox.events import EventType
from sandbox.model.moments import Stage
from tests.helpers import engine_of, events, pod, pool, scenario, workload

UNTIL_S = 1300
BUSY = pod("busy-1", "3", node="std-1")
DNS = pod("dns-1", node="std-2", meta={"namespace": "kube-system"})
AT_ONCE = {"scale-down-unneeded-time": "0s"}


class Case(NamedTuple):
    objects: tuple
    action: EventType
    at_s: list[int]


def at(moment, **entry):
    return [{"at": moment, **entry}]


CASES = {
    TimerKind.COOLDOWN: Case(
        (scenario(pool(), settings=AT_ONCE, timeline=at("2m", finish="pod/job-1")), pod("job-1")),
        EventType.SCALE_IN,
        [600],
    ),
    TimerKind.NODE_CLOCK: Case((scenario(pool(nodes=1)),), EventType.SCALE_IN, [610]),
    TimerKind.NEW_NODE_COOLDOWN: Case(
        (
            scenario(
                pool(settings={"scale-down-cooldown-time": "20m"}),
                timeline=at("2m", finish="pod/job-1"),
            ),
            pod("job-1"),
        ),
        EventType.SCALE_IN,
        [1200],
    ),
    TimerKind.RECHECK: Case(
        (
            scenario(pool(nodes=2), timeline=at("1m", finish="pod/bare-1")),
            BUSY,
            pod("bare-1", node="std-2", owner=None),
        ),
        EventType.UNNEEDED,
        [300],
    ),
    TimerKind.SYSTEM_POD_AGE: Case(
        (
            scenario(
                pool(nodes=2),
                profile="upstream-1.37",
                settings={"blocking-system-pod-distruption-timeout": "12m"},
                timeline=at("100s", apply=DNS),
            ),
            BUSY,
        ),
        EventType.UNNEEDED,
        [0, 1000],
    ),
    TimerKind.NEW_POD_DELAY: Case(
        (
            scenario(
                pool(),
                settings={"new-pod-scale-up-delay": "2m"},
                timeline=at("100s", apply=workload("web")),
            ),
        ),
        EventType.SCALE_OUT,
        [230],
    ),
    TimerKind.REGISTRATION: Case(
        (scenario(pool(), timeline=at("0s", fault="never-registers")), workload("web")),
        EventType.SCALE_OUT_FAILED,
        [910],
    ),
    TimerKind.BACKOFF: Case(
        (scenario(pool(), timeline=at("0s", fault="sold-out", until="1m")), workload("web")),
        EventType.SCALE_OUT,
        [310],
    ),
    TimerKind.PERIODIC_RULE: Case(
        (scenario(pool(rules=[{"schedule": "5 0 * * *", "add": 1}])),),
        EventType.SCALE_OUT,
        [300],
    ),
    TimerKind.RULE_COOLDOWN: Case(
        (
            scenario(
                pool(nodes=1, max=3, rules=[{"cpu": 30, "add": 1}]),
                settings={"scale-down-enabled": "false"},
            ),
            BUSY,
        ),
        EventType.SCALE_OUT,
        [0, 300],
    ),
}


def skipping(case):
    return engine_of(*case.objects, until=UNTIL_S)


def ticking(case):
    """Runs every second and every scan."""
    engine = engine_of(*case.objects)
    for second in range(1, UNTIL_S + 2):
        while engine.state.stage is not Stage.DONE:
            engine.step_phase()
        engine.enter(second)
    return engine


@pytest.mark.parametrize("kind", TimerKind)
def test_skipping_equals_ticking(kind):
    case = CASES[kind]
    engine = skipping(case)
    assert events(engine, case.action) == case.at_s
    assert engine.log.events == ticking(case).log.events


@pytest.mark.parametrize("kind", TimerKind)
def test_each_case_depends_on_its_timer(kind, monkeypatch):
    monkeypatch.setitem(TIMERS, kind, lambda situation: iter(()))
    case = CASES[kind]
    assert events(skipping(case), case.action) != case.at_s


def test_a_cooldown_that_no_node_waits_for_keeps_no_run_going():
    engine = engine_of(scenario(pool()), workload("web", cpu="3"), until=120)
    assert engine.state.autoscaler.cooldowns
    assert engine.settled


def test_a_local_cooldown_wakes_the_scan_for_its_own_pool():
    settings = AT_ONCE | {"scale-down-delay-type-local": "true"}
    cluster = scenario(pool(), settings=settings, timeline=at("2m", finish="pod/job-1"))
    assert events(engine_of(cluster, pod("job-1"), until=UNTIL_S), EventType.SCALE_IN) == [600]
