"""Boundaries and rare branches of the controllers, the HPA, faults and commands."""

import pytest

from tests.engine.test_controllers import SLOW, each_second, job, names, roomy, sizes
from tests.engine.test_hpa import autoscaled, scalings
from tests.helpers import budget, do, engine_of, events, pool, run_to, scenario, workload


def test_a_rolling_update_rounds_its_surge_up_and_its_unavailable_down():
    """Both default to 25%, which of ten is 2.5: three more may exist, and two may be missing."""
    engine = roomy(workload("web", 10), timing=SLOW)
    do(engine, "set resources deployment/web --requests=cpu=2")
    seen = [
        (len(pods), sum(pod.running(engine.now) for pod in pods))
        for pods in each_second(engine, 60)
    ]
    assert max(count for count, _ in seen) == 10 + 3
    assert min(running for _, running in seen) == 10 - 2


def test_a_change_of_limits_alone_rolls_a_deployment():
    engine = roomy(workload("web", 2))
    do(engine, "set resources deployment/web --limits=cpu=2")
    run_to(engine, 60)
    assert names(engine) == ["web-3", "web-4"]


def test_a_stateful_set_rolls_its_ordinals_by_number_and_not_by_spelling():
    engine = roomy(workload("db", 11, kind="StatefulSet"), timing=SLOW, until=200)
    do(engine, "set resources sts/db --requests=cpu=2")
    run_to(engine, 400)
    rolled = [key for at_s, key in events(engine, "Scheduled", "pod") if at_s >= 200]
    assert rolled == [f"default/db-{ordinal}" for ordinal in reversed(range(11))]


def test_a_job_without_completions_adds_no_pod_once_one_has_succeeded():
    engine = roomy(job(3), until=10)
    do(engine, "finish pod/work-1")
    assert names(engine) == ["work-2", "work-3"]
    run_to(engine, 600)
    assert (names(engine), engine.settled) == ([], True)


@pytest.mark.parametrize(
    ("direction", "load", "replicas"), [("scaleDown", "50m", 1), ("scaleUp", "400m", 8)]
)
def test_a_recommendation_as_old_as_the_behaviors_window_no_longer_counts(
    direction, load, replicas
):
    """The load changes at 600, so the last sync to recommend four pods is the one at 585."""
    steps = [{"at": "0s", "value": "200m"}, {"at": "600s", "value": load}]
    behavior = {direction: {"stabilizationWindowSeconds": 60}}
    engine = autoscaled(4, {"steps": steps}, behavior=behavior, until=900)
    assert scalings(engine) == [(585 + 60, replicas)]


@pytest.mark.parametrize(("node_until_s", "zone_until_s"), [(100, 200), (200, 100)])
def test_a_node_under_two_faults_is_down_until_both_are_over(node_until_s, zone_until_s):
    timeline = [
        {"at": "10s", "fault": "node-down", "node": "std-1", "until": f"{node_until_s}s"},
        {"at": "10s", "fault": "zone-down", "zone": "a", "until": f"{zone_until_s}s"},
    ]
    cluster = scenario(pool(nodes=1, zones=["a"]), profile="none", timeline=timeline)
    engine = engine_of(cluster, until=199)
    assert not engine.state.cluster.nodes["std-1"].ready
    run_to(engine, 200)
    assert engine.state.cluster.nodes["std-1"].ready


def test_uncordoning_a_node_ends_a_drain_that_waits_for_a_budget():
    engine = roomy(workload("web"), budget("web", minAvailable=1))
    do(engine, "drain std-1")
    run_to(engine, 10)
    do(engine, "uncordon std-1", "delete pdb/web")
    run_to(engine, 100)
    assert events(engine, "Evicted") == []
    assert engine.state.cluster.pods["default/web-1"].node == "std-1"


@pytest.mark.parametrize("replicas", [0, 1, 5])
def test_a_paused_deployment_is_scaled_with_its_old_template(replicas):
    engine = roomy(workload("web", 2, outer={"paused": True}))
    do(engine, "set resources deployment/web --requests=cpu=2")
    do(engine, f"scale deployment/web --replicas={replicas}")
    run_to(engine, 60)
    assert sizes(engine) == [1000] * replicas


def test_of_two_tolerations_for_one_taint_the_first_counts():
    for_ever = {"operator": "Exists", "effect": "NoExecute"}
    briefly = for_ever | {"key": "node.kubernetes.io/unreachable", "tolerationSeconds": 20}
    timeline = [{"at": "100s", "fault": "node-down", "node": "std-1"}]
    cluster = scenario(pool(nodes=1), profile="none", timeline=timeline)

    def evictions(*tolerations):
        engine = engine_of(cluster, workload("web", tolerations=tolerations), until=1000)
        return events(engine, "Evicted")

    assert (evictions(for_ever, briefly), evictions(briefly, for_ever)) == ([], [120])
