"""The HorizontalPodAutoscaler, against upstream's test rows and its manual's worked numbers."""

import pytest

from sandbox.engine.hpa import HpaFailed, HpaScaled, LoadChanged
from sandbox.engine.hpa_math import Basis, Reading, from_pods
from sandbox.engine.usage import share_of, usage_of
from sandbox.explain.events import told
from sandbox.kinds import Hpa, Metric, Ref
from tests.helpers import container, do, engine_of, pool, run_to, scenario, workload

WEB = Ref("Deployment", "default", "web")
PLAIN = Hpa(WEB, WEB, 1, 100, ())


def readings(text, requests=None):
    """Each word is a pod's usage in millicores: u is unready, p pending and ? without a sample."""
    found = []
    for index, word in enumerate(text.split()):
        usage = None if word in "p?" else int(word.rstrip("u"))
        found.append(Reading(requests[index] if requests else 1000, usage, word[-1] in "up"))
    return found


# From TestReplicaCalc in kubernetes/kubernetes. The controller drops failed pods before this step.
ROWS = {
    "ScaleUp": (3, readings("300 500 700"), 30, 50, 5),
    "ScaleUpUnreadyLessScale": (3, readings("300u 500 700"), 30, 60, 4),
    "ScaleUpUnreadyNoScale": (3, readings("400 500u 700u"), 30, 40, 3),
    "ScaleUpIgnoresFailedPods": (2, readings("500 700"), 30, 60, 4),
    "ScaleDown": (5, readings("100 300 500 250 250"), 50, 28, 3),
    "ScaleDownExcludeUnscheduledPods": (5, readings("100 p p p p"), 50, 10, 1),
    "Tolerance": (3, readings("1010 1030 1020", (900, 1000, 1100)), 100, 102, 3),
    "MissingMetrics": (4, readings("400 95 ? ?"), 100, 24, 3),
    "MissingMetricsNoChangeGt": (2, readings("1900 ?"), 100, 190, 2),
    "MissingMetricsUnreadyScaleDown": (4, readings("100u 100 100 ?"), 50, 10, 3),
}


@pytest.mark.parametrize(
    ("current", "pods", "target", "reported", "result"), ROWS.values(), ids=ROWS
)
def test_upstreams_rows(current, pods, target, reported, result):
    proposal = from_pods(PLAIN, Metric("cpu", "Utilization", target), pods, current)
    assert (proposal.reported, proposal.replicas) == (reported, result)


@pytest.mark.parametrize(
    ("kind", "target", "usage", "pods", "result"),
    [
        pytest.param("AverageValue", 100, 200, 4, 8, id="twice the target doubles"),
        pytest.param("AverageValue", 100, 50, 4, 2, id="half the target halves"),
        pytest.param("Utilization", 50, 550, 10, 10, id="the edge of the tolerance holds"),
        pytest.param("Utilization", 50, 140, 25, 8, id="float rounding gives 8 and not 7"),
    ],
)
def test_worked_numbers(kind, target, usage, pods, result):
    assert (
        from_pods(
            PLAIN, Metric("cpu", kind, target), [Reading(1000, usage, pods=pods)], pods
        ).replicas
        == result
    )


def resource(name, **target):
    kind = "Utilization" if "averageUtilization" in target else "AverageValue"
    return {"type": "Resource", "resource": {"name": name, "target": {"type": kind} | target}}


def autoscaled(replicas, *loads, metrics=None, most=100, until=0, web=None, name="web", **spec):
    spec |= {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": most}
    spec["metrics"] = metrics or [resource("cpu", averageUtilization=50)]
    hpa = {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": name},
        "spec": spec,
    }
    loads = [{"target": "deployment/web"} | load for load in loads]
    cluster = scenario(pool(nodes=1, cpu=64), profile="none", loads=loads)
    return engine_of(cluster, web or workload("web", replicas, "100m", "100Mi"), hpa, until=until)


def logged(engine, kind):
    return [event for event in engine.state.log.events if isinstance(event.fact, kind)]


def scalings(engine):
    return [(event.at, event.fact.replicas) for event in logged(engine, HpaScaled)]


def test_the_two_paths_limit_growth_differently():
    assert scalings(autoscaled(1, {"constant": "1"}, until=120)) == [
        (0, 4),
        (15, 8),
        (30, 16),
        (45, 20),
    ]
    assert scalings(autoscaled(1, {"constant": "1"}, until=120, behavior={})) == [
        (0, 5),
        (15, 10),
        (30, 20),
    ]


def test_the_walk_through_ends_at_seven():
    assert scalings(autoscaled(1, {"constant": "305m"}, most=10, until=600))[-1] == (15, 7)


def test_the_larger_of_two_policies_is_taken():
    policies = [
        {"type": "Pods", "value": 4, "periodSeconds": 60},
        {"type": "Percent", "value": 10, "periodSeconds": 60},
    ]
    behavior = {"scaleDown": {"policies": policies, "stabilizationWindowSeconds": 0}}
    found = scalings(autoscaled(80, {"constant": "500m"}, until=1200, behavior=behavior))
    assert found[:2] == [(0, 72), (60, 64)]
    counts = [replicas for _, replicas in found]
    assert counts[counts.index(40) :][:4] == [40, 36, 32, 28]


@pytest.mark.parametrize(("each", "expected"), [(105, []), (106, [(0, 11)])])
def test_a_tolerance_for_one_direction(each, expected):
    load, metric = (
        {"resource": "memory", "constant": f"{10 * each}Mi"},
        resource("memory", averageValue="100Mi"),
    )
    assert (
        scalings(
            autoscaled(10, load, metrics=[metric], behavior={"scaleUp": {"tolerance": "0.05"}})
        )
        == expected
    )


def test_a_fall_waits_for_the_window_and_the_log_says_so():
    steps = [{"at": "0s", "value": "200m"}, {"at": "10m", "value": "50m"}]
    engine = autoscaled(4, {"steps": steps}, until=1200)
    assert scalings(engine) == [(900, 1)]
    fall = next(event for event in engine.state.log.events if event.at == 600)
    assert (
        told(fall.fact).message == "load web falls to 50m cpu; "
        "the HPA's stabilisation window keeps web as it is until 15m into the run"
    )
    assert engine.settled


def test_a_new_hpa_cannot_shrink_for_five_minutes():
    assert scalings(autoscaled(4, {"constant": "50m"}, until=600)) == [(315, 1)]


def test_a_custom_metric_comes_from_the_load_of_its_name():
    source = {
        "metric": {"name": "requests"},
        "target": {"type": "AverageValue", "averageValue": "100"},
    }
    load = {"name": "requests", "resource": "custom", "constant": 350}
    assert scalings(
        autoscaled(2, load, metrics=[{"type": "External", "external": source}], until=60)
    ) == [(0, 4)]


@pytest.mark.parametrize(("load", "expected"), [("50m", []), ("400m", [(0, 8)])])
def test_a_metric_that_cannot_be_read_blocks_only_a_decrease(load, expected):
    metrics = [resource("cpu", averageUtilization=50), resource("memory", averageUtilization=50)]
    assert scalings(autoscaled(4, {"constant": load}, metrics=metrics, until=900)) == expected


def test_without_a_request_there_is_no_percentage():
    engine = autoscaled(1, {"constant": "4"}, web=workload("web", 1, None, None), until=60)
    assert scalings(engine) == []
    [memory] = engine.state.hpas.values()
    assert memory.calculation.proposals[0].basis is Basis.NO_REQUEST


def test_the_range_comes_first_and_zero_switches_it_off():
    assert scalings(autoscaled(12, most=10)) == [(0, 10)]
    assert scalings(autoscaled(0, {"constant": "4"}, until=60)) == []


def test_usage_stops_at_the_limit():
    limited = container() | {"resources": {"requests": {"cpu": "100m"}, "limits": {"cpu": "100m"}}}
    engine = autoscaled(1, {"constant": "5"}, web=workload("web", containers=[limited]))
    assert scalings(engine) == [(0, 2)]  # it sees 100%, not 5000%
    usage = usage_of(engine.state.cluster.shapes[WEB], "cpu", share_of(engine.state, WEB, "cpu"))
    assert (usage.wanted, usage.used, usage.throttled) == (2500, 100, True)


def test_turning_the_dial_is_the_cause_of_what_follows():
    engine = autoscaled(2, {"constant": "100m"}, until=400)
    do(engine, "load web 200%")
    run_to(engine, 500)
    assert scalings(engine) == [(405, 4)]
    rise = logged(engine, LoadChanged)[-1]
    assert told(rise.fact).message == "load web rises to 200m cpu"
    [cause] = rise.causes
    assert told(engine.state.log.get(cause).fact).message == "load web 200%"


def test_a_scaling_keeps_each_step_of_its_arithmetic():
    [event] = logged(autoscaled(1, {"constant": "1"}, most=3), HpaScaled)
    calculation = event.fact.calculation
    assert (calculation.proposals[0].replicas, calculation.rate_limited) == (20, 4)
    words = told(event.fact)
    assert words.message == "HPA scales web 1 → 3 replicas (cpu 1000% against a target of 50%)"
    assert words.details == (
        "cpu 1000% against a target of 50%: ceil(1 pod × 1000% ÷ 50%) = 20 replicas",
        "limited to 4 replicas in this step",
        "kept within 1 to 3 replicas",
    )


def test_a_percentage_is_of_the_pod_level_request():
    own = {"requests": {"cpu": "500m"}}
    web = workload("web", 2, cpu=None, memory=None, resources=own)
    assert scalings(autoscaled(2, {"constant": "1"}, web=web, until=60)) == [(0, 4)]


def test_a_metric_on_one_container_needs_only_that_ones_request():
    web = workload("web", 2, containers=[container("500m"), container(name="proxy")])
    source = resource("cpu", averageUtilization=50)["resource"] | {"container": "app"}
    metrics = [{"type": "ContainerResource", "containerResource": source}]
    assert scalings(autoscaled(2, {"constant": "1"}, web=web, metrics=metrics)) == [(0, 4)]


@pytest.mark.parametrize(
    ("loads", "web", "why"),
    [
        ([{"constant": "1"}], workload("web", cpu=None), "cpu: a container has no request"),
        ([], workload("web", cpu=None), "cpu: a container has no request"),
        ([], workload("web"), "cpu: no load is given for it"),
        ([{"constant": "1"}], workload("web", cpu="100"), "cpu: no ready pod has a sample"),
        ([], workload("other"), "deployment/web does not exist"),
    ],
)
def test_an_hpa_that_cannot_compute_says_so_once(loads, web, why):
    engine = autoscaled(1, *loads, web=web, until=600)
    [event] = logged(engine, HpaFailed)
    assert why in told(event.fact).message


def test_two_hpas_with_one_target_both_stop_until_one_is_deleted():
    engine = autoscaled(1, {"constant": "200m"}, name="first")
    do(engine, "autoscale deployment/web --max=9 --cpu-percent=10")
    run_to(engine, 600)
    assert scalings(engine) == [(0, 4)]
    messages = [told(event.fact).message for event in logged(engine, HpaFailed)]
    assert [text.endswith("(AmbiguousSelector)") for text in messages] == [True, True]

    do(engine, "delete hpa/first")
    run_to(engine, 1200)
    assert scalings(engine)[-1][1] == 9
