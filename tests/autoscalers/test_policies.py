"""The rest of the CCE page: scaling rules, specifications and a pool's own conditions."""

import pytest

from sandbox.explain.describe import describe
from sandbox.explain.view import View
from sandbox.kinds import pool_ref
from tests.helpers import do, engine_of, events, loaded, pod, pool, run_to, scenario, workload


def ruled(*rules, until=0, settings=None, profile="cce", most=10, replicas=9):
    """Nine pods ask for 86% of the CPU and 58% of the memory of three nodes."""
    std = pool(nodes=3, machine="s7n.large.2", rules=rules, max=most)
    web = workload("web", replicas, "555m", "560Mi")
    return engine_of(scenario(std, settings=settings, profile=profile), web, until=until)


def growth(engine):
    return events(engine, "ScaleOut", "count")


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        pytest.param([{"cpu": 70, "add": 2}], [(0, 2)], id="fixed"),
        pytest.param([{"cpu": 70, "add": "auto"}], [(0, 1)], id="calculated"),
        pytest.param([{"cpu": 51, "add": "auto"}], [(0, 3)], id="calculated from far above"),
        pytest.param([{"cpu": 87, "add": 2}], [], id="not above"),
        pytest.param(
            [{"cpu": 70, "add": 1}, {"memory": 55, "add": 3}], [(0, 3)], id="the larger of two"
        ),
        pytest.param(
            [{"cpu": 70, "add": 1}, {"schedule": "0 0 * * *", "add": 2}],
            [(0, 2)],
            id="periodic first",
        ),
        pytest.param(
            [{"cpu": 70, "add": 1}, {"schedule": "@every 30s"}],
            [(0, 1), (60, 2)],
            id="metric first",
        ),
    ],
)
def test_how_rules_count_and_combine(rules, expected):
    assert growth(ruled(*rules, until=100)) == expected


def test_a_metric_rule_rests_before_it_fires_again():
    assert growth(ruled({"cpu": 60, "add": 1}, until=500)) == [(0, 1), (300, 1)]


def test_rules_heed_their_switch_the_profile_and_every_limit():
    rule = {"cpu": 70, "add": 4}
    assert growth(ruled(rule, settings={"scale-up-utilization-enabled": False})) == []
    assert growth(ruled(rule, profile="upstream-1.31")) == []
    assert growth(ruled(rule, most=5)) == [(0, 2)]
    assert growth(ruled(rule, settings={"cores-total": 8})) == [(0, 1)]


def test_a_rules_scale_out_starts_the_cooldown():
    engine = ruled({"schedule": "5 0 * * *", "add": 1}, replicas=0, until=1000)
    assert (growth(engine), events(engine, "Held", "count")) == ([(300, 1)], [(610, 3), (970, 1)])
    assert events(engine, "ScaleIn")[0] == 900


def test_a_rule_at_or_below_the_scale_in_threshold_warns():
    [warning] = loaded(scenario(pool(rules=[{"cpu": 50}]))).warnings
    assert "not above the scale-in threshold" in warning.message


def test_cces_own_object_gives_the_same_rules():
    trigger = {"metricName": "Cpu", "metricOperation": ">", "metricValue": "70"}
    rules = [
        {"type": "Metric", "metricTrigger": trigger, "action": {"type": "ScaleUp", "value": -1}},
        {
            "type": "Cron",
            "cronTrigger": {"schedule": "0 8 * * *"},
            "action": {"type": "ScaleUp", "value": 2},
        },
    ]
    policy = {
        "apiVersion": "autoscaling.cce.io/v1alpha1",
        "kind": "HorizontalNodeAutoscaler",
        "metadata": {"name": "p"},
    }
    policy["spec"] = {"rules": rules, "targetNodepoolIds": ["std"]}
    own = pool(rules=[{"cpu": 70, "add": "auto"}, {"schedule": "0 8 * * *", "add": 2}])
    assert loaded(scenario(pool()), policy).setup.pools == loaded(scenario(own)).setup.pools


def test_scale_out_for_pods_can_be_switched_off():
    engine = engine_of(
        scenario(pool(), settings={"scale-up-unscheduled-pod-enabled": False}),
        workload("web"),
        until=60,
    )
    assert (growth(engine), events(engine, "NoScaleOut")) == ([], [0])
    do(engine, "set scale-up-unscheduled-pod-enabled=")
    run_to(engine, 70)
    assert growth(engine) == [(70, 1)]


SMALL, LARGE = {"machine": "c7n.xlarge.4"}, {"machine": "c7n.2xlarge.4"}


@pytest.mark.parametrize(
    ("specifications", "timeline", "expected"),
    [
        pytest.param([LARGE, SMALL], [], SMALL, id="the least that serves"),
        pytest.param([LARGE | {"priority": 1}, SMALL], [], LARGE, id="priority first"),
        pytest.param([LARGE, SMALL | {"autoscaling": False}], [], LARGE, id="switched off"),
        pytest.param(
            [LARGE, SMALL], [{"at": "0s", "fault": "sold-out"} | SMALL], LARGE, id="sold out"
        ),
    ],
)
def test_which_specification_is_chosen(specifications, timeline, expected):
    pools = pool(specifications=specifications, priority=1), pool("other")
    engine = engine_of(scenario(*pools, timeline=timeline), workload("web", cpu="3"), until=10)
    assert [node.machine for node in engine.state.cluster.nodes.values()] == [expected["machine"]]


def test_new_nodes_even_out_the_zones():
    engine = engine_of(
        scenario(pool(nodes=1, zones=["a", "b", "c"])), workload("web", 6, "3"), until=0
    )
    assert sorted(node.zone for node in engine.state.cluster.nodes.values()) == list("aabbcc")


@pytest.mark.parametrize(
    ("version", "switch", "reason"),
    [
        ("1.31.10", True, None),
        ("1.25.181", True, None),
        ("1.32.1", True, None),
        ("1.31.9", True, "too old"),
        ("1.27.151", True, "too old"),
        ("1.23.500", True, "too old"),
        ("1.31.10", False, "autoscaling is off"),
    ],
)
def test_a_pools_own_conditions_need_the_add_on_and_every_specification(version, switch, reason):
    specifications = [SMALL | {"priority": 1}, LARGE | {"autoscaling": switch}]
    std = pool(nodes=1, specifications=specifications, settings={"scale-down-unneeded-time": "1m"})
    engine = engine_of(scenario(std, settings={"addon-version": version}), until=700)
    lines = describe(View(engine.state), pool_ref("std"))
    said = [line.text for line in lines if "conditions do not apply" in line.text]
    assert events(engine, "ScaleIn") == [610 if reason else 70]
    assert [reason in text for text in said] == ([True] if reason else [])


def test_a_pools_cooldown_holds_its_new_nodes():
    std = pool(settings={"scale-down-cooldown-time": "30m"})
    engine = engine_of(
        scenario(std, timeline=[{"at": "2m", "finish": "pod/job-1"}]), pod("job-1"), until=2000
    )
    assert events(engine, "ScaleIn") == [1800]
