"""Boundaries and orders of precedence in scale-out, scale-in, back-off and health."""

import pytest

from tests.helpers import do, engine_of, events, pool, run_to, scenario, workload

UPSTREAM = "upstream-1.31"
THREE_HOURS_S = 3 * 3600


def down(pool_name, nodes):
    return [
        {"at": "0s", "fault": "node-down", "node": f"{pool_name}-{number}"}
        for number in range(1, nodes + 1)
    ]


@pytest.mark.parametrize(("least_gib", "left"), [(32, 2), (33, 3)])
def test_scale_in_may_reach_the_least_memory_but_not_go_below_it(least_gib, left):
    """Each node has 16 GiB."""
    settings = {"memory-total": f"{least_gib}:1000"}
    engine = engine_of(scenario(pool(nodes=4), profile=UPSTREAM, settings=settings), until=2000)
    assert len(engine.state.cluster.nodes) == left


@pytest.mark.parametrize(("unavailable", "stops"), [(9, []), (10, [0])])
def test_the_autoscaler_stops_only_above_the_share_of_unavailable_nodes(unavailable, stops):
    """Nine of twenty is exactly the 45% that is allowed."""
    cluster = scenario(pool(nodes=20, max=20), profile=UPSTREAM, timeline=down("std", unavailable))
    assert events(engine_of(cluster, until=60), "HealthChanged") == stops


def test_an_unhealthy_pool_is_passed_over_in_a_healthy_cluster():
    """Four unavailable nodes are all of their pool, but only 40% of the cluster."""
    cluster = scenario(
        pool("sick", nodes=4, priority=2),
        pool("well", nodes=6, priority=1),
        profile=UPSTREAM,
        settings={"expander": "priority"},
        timeline=down("sick", 4),
    )
    engine = engine_of(cluster, until=5)
    do(engine, "create deployment web --replicas=7 --requests=cpu=3")
    run_to(engine, 60)
    assert events(engine, "ScaleOut", "pool", "count") == [(10, "well", 1)]


def test_the_estimator_sizes_pods_by_memory_as_well_as_by_cpu():
    """On nodes of 16 GiB, the large pods go first and each is joined by a small one.

    By CPU alone the small ones would go first and share a node, which would make three.
    """
    small = workload("small", 2, "200m", "6Gi")
    large = workload("large", 2, "100m", "9Gi")
    engine = engine_of(scenario(pool(), profile=UPSTREAM), small, large, until=0)
    assert events(engine, "ScaleOut", "count") == [(0, 2)]


def test_a_pools_priority_comes_before_a_specifications():
    def ranked(name, *, of_pool, of_spec):
        specification = {"machine": "c7n.xlarge.4", "priority": of_spec}
        return pool(name, priority=of_pool, specifications=[specification])

    cluster = scenario(ranked("low", of_pool=1, of_spec=9), ranked("high", of_pool=2, of_spec=1))
    assert events(engine_of(cluster, workload("web"), until=0), "ScaleOut", "pool") == [(0, "high")]


@pytest.mark.parametrize(
    ("again_s", "backoff_s"),
    [(THREE_HOURS_S, 600), (THREE_HOURS_S + 10, 300)],
    ids=["remembered", "forgotten"],
)
def test_the_three_hours_run_from_the_failure_and_not_from_its_back_offs_end(again_s, backoff_s):
    timeline = [
        {"at": "0s", "fault": "sold-out"},
        {"at": "1m", "scale": "deployment/web", "replicas": 0},
        {"at": f"{again_s - 5}s", "scale": "deployment/web", "replicas": 1},
    ]
    cluster = scenario(pool(), profile=UPSTREAM, timeline=timeline)
    engine = engine_of(cluster, workload("web"), until=again_s + 700)
    next_scan_s = again_s + backoff_s + 10
    assert events(engine, "ScaleOutFailed")[:3] == [0, again_s, next_scan_s]
