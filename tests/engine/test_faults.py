"""Faults, and the back-offs that were probed on Cluster Autoscaler 1.31.5."""

import pytest

from sandbox.explain.events import told
from tests.helpers import (
    INSTANT,
    budget,
    do,
    engine_of,
    events,
    pod,
    pool,
    run_to,
    scenario,
    workload,
)


def struck(fault, *pools, profile="upstream-1.31", until=2500, **fields):
    timeline = [{"at": "0s", "fault": fault} | fields]
    cluster = scenario(
        *pools or [pool()], profile=profile, settings={"expander": "priority"}, timeline=timeline
    )
    return engine_of(cluster, workload("web"), until=until)


def test_a_provider_that_always_refuses_is_tried_ever_more_rarely():
    engine = struck("sold-out", until=6000)
    assert events(engine, "ScaleOutFailed") == [0, 310, 920, 2130, 3940, 5750]
    assert not engine.state.autoscaler.cooldowns


@pytest.mark.parametrize(
    ("fault", "attempts"),
    [("sold-out", [0, 310, 620, 930]), ("over-quota", [0, 310, 920])],
    ids=["flat", "doubling"],
)
def test_on_cce_only_a_quotas_back_off_doubles(fault, attempts):
    assert events(struck(fault, profile="cce", until=1000), "ScaleOutFailed") == attempts


def test_a_failure_is_forgotten_after_three_hours():
    engine = struck("sold-out", until=1000)
    do(engine, "scale deployment/web --replicas=0")
    run_to(engine, 20_000)
    do(engine, "scale deployment/web --replicas=1")
    run_to(engine, 20_400)
    assert events(engine, "ScaleOutFailed")[-2:] == [20_010, 20_320]


def test_another_pool_is_chosen_in_the_next_scan():
    assert events(
        struck("sold-out", pool("a", priority=2), pool("b"), pool="a"), "ScaleOut", "pool"
    ) == [(10, "b")]


def test_a_node_that_never_registers_is_given_up():
    alone = struck("never-registers", until=1300)
    assert (events(alone, "ScaleOut"), events(alone, "NodeGone")) == ([0, 1220], [920])
    both = struck("never-registers", pool("a", priority=2), pool("b"), pool="a")
    assert events(both, "ScaleOut", "pool") == [(0, "a"), (930, "b")]


@pytest.mark.parametrize(("seconds", "evicted"), [(None, []), (20, [120]), ("default", [400])])
def test_pods_leave_a_dead_node_when_their_toleration_runs_out(seconds, evicted):
    own = (
        [{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}]
        if seconds != "default"
        else []
    )
    timeline = [{"at": "100s", "fault": "node-down", "node": "std-1"}]
    cluster = scenario(pool(nodes=2), profile="none", timeline=timeline)
    assert (
        events(engine_of(cluster, workload("web", tolerations=own), until=2000), "Evicted")
        == evicted
    )


def test_a_node_that_is_back_in_time_loses_no_pod():
    timeline = [{"at": "100s", "fault": "node-down", "node": "std-1", "until": "399s"}]
    engine = engine_of(scenario(pool(nodes=1), timeline=timeline), workload("web"), until=2000)
    assert (
        events(engine, "Evicted"),
        engine.state.cluster.nodes["std-1"].taints,
        engine.state.faults,
    ) == (
        [],
        (),
        (),
    )


def test_a_zone_that_is_down_takes_its_nodes_and_gives_no_new_ones():
    engine = engine_of(scenario(pool(nodes=2, zones=["a", "b"])), workload("web", 2, "3"), until=0)
    do(engine, "fault zone-down --zone=a")
    run_to(engine, 600)
    assert [(node.zone, node.ready) for node in engine.state.cluster.nodes.values()] == [
        ("a", False),
        ("b", True),
        ("b", True),
    ]
    assert not engine.state.cluster.pending


def test_a_reclaimed_node_heeds_no_budget():
    engine = engine_of(
        scenario(pool(nodes=1)), workload("web"), budget("web", minAvailable=1), until=5
    )
    do(engine, "fault spot-reclaim --node=std-1")
    run_to(engine, 100)
    assert [events(engine, kind) for kind in ("Evicted", "ScaleOut", "NodeGone")] == [
        [5],
        [10],
        [35],
    ]


def test_a_failed_deletion_evicts_nothing_and_keeps_the_timer():
    timeline = [{"at": "9m", "fault": "delete-fails", "pool": "std", "until": "12m"}]
    pods = pod("busy-1", "3", node="std-1"), pod("web-1", node="std-2")
    engine = engine_of(scenario(pool(nodes=2), timeline=timeline), *pods, until=1000)
    assert [events(engine, kind) for kind in ("ScaleInFailed", "Evicted", "ScaleIn")] == [
        [610],
        [790],
        [790],
    ]


def test_too_many_dead_nodes_stop_the_autoscaler():
    timeline = [
        {"at": "0s", "fault": "node-down", "node": f"std-{number}"} for number in range(1, 5)
    ]
    engine = engine_of(
        scenario(pool(nodes=5), profile="upstream-1.31", timeline=timeline), until=5000
    )
    assert (events(engine, "HealthChanged"), events(engine, "ScaleIn")) == ([0], [])
    do(engine, "recover node-down --node=std-4")
    run_to(engine, 7000)
    assert events(engine, "ScaleIn") == [5620, 5620, 6220, 6220, 6220]


def draining(pod_start):
    pods = pod("busy-1", "3", node="std-1"), pod("web-1", node="std-2"), pod("web-2", node="std-2")
    cluster = scenario(pool(nodes=2), timing=INSTANT | {"podStart": pod_start})
    return engine_of(cluster, *pods, budget("web", minAvailable=1), until=800)


def test_a_drain_waits_for_the_budget():
    engine = draining("30s")
    assert (events(engine, "Evicted"), events(engine, "NodeGone")) == ([610, 641], [641])


def test_a_drain_gives_up_after_two_minutes():
    engine = draining("5m")
    assert (events(engine, "Evicted"), events(engine, "DrainFailed")) == ([610], [730])
    assert engine.state.cluster.nodes["std-2"].taints == ()


def test_a_drain_ends_although_its_pod_tolerates_the_leaving_node():
    pods = (
        pod("busy-1", "3", node="std-1"),
        pod("web-1", node="std-2", tolerations=[{"operator": "Exists"}]),
    )
    engine = engine_of(
        scenario(pool(nodes=2), timing=INSTANT | {"podStop": "5s"}), *pods, until=700
    )
    assert events(engine, "NodeGone") == [615]
    assert [pod.node for pod in engine.state.cluster.pods.values()] == ["std-1", "std-1"]


def test_a_pool_that_could_not_grow_is_not_called_chosen():
    failure = next(
        event for event in struck("sold-out", until=0).log.events if event.type == "ScaleOutFailed"
    )
    assert told(failure.fact).details[0].startswith("std: tried first, 1 node")
