"""What a run costs the service. Each figure is worked out by hand, or second by second."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.engine.outcome import consequences
from sandbox.engine.service import demand
from sandbox.explain.timeline.axis import Axis
from sandbox.explain.timeline.charts import charts_of
from sandbox.explain.timeline.run import Run
from sandbox.kinds import Load, Ref
from sandbox.simulation.simulation import Simulation
from tests.helpers import (
    INSTANT,
    budget,
    cli,
    container,
    do,
    engine_of,
    loaded,
    pool,
    run_to,
    scenario,
    workload,
    written,
)
from tests.tui.driving import opened, story

WEB = Ref.parse("deployment/web")


def limited(name, replicas, limit="1", request="1"):
    resources = {"requests": {"cpu": request}, "limits": {"cpu": limit}}
    return workload(name, replicas, containers=[container(resources=resources)])


def load(name="web", **shape):
    return {"target": f"deployment/{name}"} | shape


def fixed(nodes, *loads, **spec):
    return scenario(pool(nodes=nodes), profile="none", loads=loads, **spec)


def after(seconds, *objects):
    return consequences(engine_of(*objects, until=seconds).state)


def test_four_cores_under_a_load_of_47(tmp_path):
    path = written(tmp_path, fixed(2, load(constant="47")), limited("web", 4))
    result = cli("run", path, "--for", "10m", "-o", "json").json
    assert result["unservedPercent"] == pytest.approx(100 * 43 / 47, abs=1e-4)


def test_nothing_is_unserved_without_loads(tmp_path):
    path = written(tmp_path, fixed(1), workload("web", 9))
    assert cli("run", path, "--for", "1m", "-o", "json").json["unservedPercent"] == 0


def test_a_pod_serves_up_to_its_limit_and_only_once_it_is_ready():
    timeline = [{"at": "100s", "scale": "deployment/web", "replicas": 2}]
    timing = INSTANT | {"podStart": "20s"}
    cluster = fixed(1, load(constant="3"), timeline=timeline, timing=timing)
    figures = after(200, cluster, limited("web", 1, limit="2", request="500m"))
    assert figures.unserved_percent == pytest.approx(100 * (1 * 120) / (3 * 200))


def test_pods_without_limits_share_what_nobody_requested():
    # Of 4 cores, 1 is spare until 60s and none after: web can serve 1.5 cores, and then 1.
    timeline = [{"at": "60s", "scale": "deployment/idle", "replicas": 2}]
    loads = load(constant="2"), load("api", constant="500m")
    apps = workload("web"), workload("api"), workload("idle")
    figures = after(100, fixed(1, *loads, timeline=timeline), *apps)
    assert figures.unserved_percent == pytest.approx(100 * (0.5 * 60 + 1 * 40) / (2.5 * 100))


def test_unasked_and_unused_shares_of_what_is_paid_for():
    figures = after(3600, fixed(2, load(constant="500m")), limited("web", 2), workload("other"))
    assert figures.unasked_percent == pytest.approx(100 * 5 / 8)
    assert figures.unused_percent == pytest.approx(100 * 1.5 / 8)
    assert figures.unasked_cost == pytest.approx(figures.cost * 5 / 8)


def test_an_outage_and_a_broken_budget_last_until_the_pods_are_back():
    timeline = [{"at": "50s", "fault": "node-down", "node": "std-1", "until": "80s"}]
    objects = workload("web", 2), budget("web", minAvailable=1)
    figures = after(200, fixed(1, load(constant="1"), timeline=timeline), *objects)
    assert (figures.outage_s, figures.under_budget_s) == (30, 30)
    assert figures.unserved_percent == pytest.approx(15)


def test_a_wait_counts_though_the_pod_never_got_a_node():
    timeline = [{"at": "7m", "scale": "deployment/web", "replicas": 4}]
    assert after(600, fixed(1, timeline=timeline), workload("web", 5)).longest_wait_s == 420


def test_a_changed_or_deleted_load_counts_as_it_was_at_the_time():
    engine = engine_of(fixed(1, load(constant="2")), limited("web", 1), until=100)
    do(engine, "load web 200%")
    run_to(engine, 150)
    do(engine, "delete load/web")
    run_to(engine, 900)
    unserved = consequences(engine.state).unserved_percent
    assert unserved == pytest.approx(100 * (1 * 100 + 3 * 50) / (2 * 100 + 4 * 50))


def test_a_rewind_takes_the_measures_back():
    steps = [{"at": "0s", "value": "1"}, {"at": "100s", "value": "3"}]
    simulation = Simulation(loaded(fixed(1, load(steps=steps)), limited("web", 1)))
    simulation.run("200s")
    assert simulation.result()["unservedPercent"] == 50
    simulation.rewind("150s")
    assert simulation.result()["unservedPercent"] == 40


def test_expectations_can_use_them(tmp_path):
    expect = [
        {"unservedPercent": "all", "is": "50%"},
        {"unservedPercent": "deployment/web", "atMost": 10},
        {"cost": "all", "is": "$0.19"},  # 4 × 0.031611 + 16 × 0.004237
        {"outage": "deployment/web", "is": "0s"},
        {"underBudget": "all", "is": "0s"},
        {"evictions": "all", "is": 0},
        {"longestWait": "all", "is": "0s"},
        {"unaskedPercent": "all", "is": 75},
    ]
    path = written(tmp_path, fixed(1, load(constant="2"), expect=expect), limited("web", 1))
    judged = cli("run", path, "--for", "1h", "-o", "json").json["expectations"]
    assert [each["found"] for each in judged if not each["met"]] == ["50%"]


def unserved_now(state):
    """The manual's rule, applied to one second of a cluster."""
    cluster = state.cluster
    demands = {each.target: each.at(state.now) for each in state.loads.values()}
    serving = [
        pod
        for pod in cluster.pods.values()
        if pod.owner in demands and cluster.healthy(pod, state.now)
    ]
    left = dict(demands)
    for pod in serving:
        here = [other for other in serving if other.node == pod.node]
        takers = sum(not other.shape.spec.limit("cpu") for other in here)
        spare = 4000 - sum(other.shape.request.cpu_milli for other in cluster.pods_on(pod.node))
        left[pod.owner] -= (
            pod.shape.spec.limit("cpu") or pod.shape.request.cpu_milli + spare // takers
        )
    return sum(max(0, each) for each in left.values()), sum(demands.values())


def test_a_stormy_run_equals_a_count_of_every_second():
    loads = [
        load(wave={"low": 1, "high": 9, "period": "5m"}),
        load("api", ramp={"from": 6, "to": 1, "over": "9m"}),
        load("db", wave={"low": 0, "high": 3, "period": "77s"}),
    ]
    lines = [
        "autoscale deployment/web --max=6",
        "scale deployment/api --replicas=3",
        "drain std-1",
        "fault node-down --node=std-2 --until=5m",
        "set resources deployment/api --requests=cpu=300m",
        "upgrade --max-unavailable=1",
    ]
    timeline = [{"at": f"{71 * n}s", "do": line} for n, line in enumerate(lines, 1)]
    timing = {"nodeBoot": "40s", "podStart": "7s", "podStop": "4s"}
    objects = scenario(pool(nodes=2), loads=loads, timeline=timeline, timing=timing)
    objects = objects, workload("web", 2), workload("api"), limited("db", 2), workload("idle")
    engine = engine_of(*objects)
    seconds = []
    for second in range(700):
        run_to(engine, second)
        seconds.append(unserved_now(engine.state))
    unserved, demanded = map(sum, zip(*seconds, strict=True))
    assert unserved > demanded / 10
    assert after(700, *objects).unserved_percent == pytest.approx(
        100 * unserved / demanded, abs=0.03
    )


amounts = st.integers(0, 5000)
moments = st.integers(0, 200)
shapes = st.one_of(
    st.dictionaries(moments, amounts).map(lambda steps: ("steps", tuple(sorted(steps.items())))),
    st.builds(
        lambda at, over, a, b: ("ramp", ((at, a), (at + over + 1, b))),
        *[moments] * 2,
        *[amounts] * 2,
    ),
    st.builds(lambda p, at, a, b: ("wave", ((p + 2, a), (at, b))), *[moments] * 2, *[amounts] * 2),
)
loads = st.builds(lambda shape, dial: Load("web", WEB, "cpu", *shape, dial), shapes, moments)


@given(st.lists(loads, min_size=1, max_size=2), amounts, moments, moments)
def test_sums_equal_those_taken_second_by_second(loads, capacity, from_s, span_s):
    to_s = from_s + span_s
    values = [sum(each.at(second) for each in loads) for second in range(from_s, to_s)]
    rounding = 3 * len(loads) * span_s  # `at` rounds down, before and after a dial of up to 200%
    assert 0 <= demand.total(loads, from_s, to_s) - sum(values) <= rounding
    above = sum(max(0, value - capacity) for value in values)
    assert 0 <= demand.excess(loads, capacity, from_s, to_s) - above <= rounding


def stuck_at_its_maximum(tmp_path):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    hpas = [
        {
            "apiVersion": "autoscaling/v1",
            "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": name},
            "spec": {"scaleTargetRef": target | {"name": name}, "maxReplicas": 4},
        }
        for name in ("web", "api")
    ]
    apps = limited("web", 4), workload("api"), workload("big", cpu="9")
    return written(tmp_path, fixed(4, load(constant="47")), *apps, *hpas)


def test_a_run_ends_with_what_went_wrong_in_order_of_harm(tmp_path):
    words = "run", stuck_at_its_maximum(tmp_path), "--for", "10m"
    problems = cli(*words, "-o", "json").json["problems"]
    kinds = ["Unserved", "StillPending", "HpaAtMaximum", "HpaCannotCompute", "Unasked"]
    assert [each["kind"] for each in problems] == kinds
    ending = cli(*words).out.strip().splitlines()[-5:]
    assert [line[2:] for line in ending] == [each["message"] for each in problems]
    assert ending[0].endswith(
        "91.5% of its load unserved; at worst its pods could serve 4 of 47 cores"
    )
    assert "| unserved load | 91.5% |" in cli(*words, "-o", "markdown").out


def test_a_run_goes_on_while_a_load_changes_though_no_hpa_reads_it(tmp_path):
    steps = [{"at": at, "value": value} for at, value in (("0s", 1), ("1m", 3), ("2m", 1))]
    path = written(tmp_path, fixed(1, load(steps=steps)), limited("web", 1))
    result = cli("run", path, "-o", "json").json
    assert (result["time"], result["unservedPercent"]) == (120, 50)


def test_compare_sweeps_several_settings_at_once():
    words = "compare", "hpa", "--set", "scan-interval=10s,1m", "--set", "cores-total=4,64"
    runs = cli(*words, "-o", "json").json["runs"]
    assert [run["name"] for run in runs] == ["hpa", "10s + 4", "10s + 64", "1m + 4", "1m + 64"]
    assert runs[3]["settings"] == {"scan-interval": "1m", "cores-total": "4"}
    assert [run["peakNodes"] for run in runs] == [4, 2, 4, 2, 4]  # a node has 2 cores
    # The first pod's crowded node gives it 630m of 950m, for the 5s until two more are Ready.
    assert [run["unservedPercent"] for run in runs] == [0.2028] * 5
    assert "|  | hpa | 10s + 4 |" in cli(*words, "-o", "markdown").out


def test_autopilot_against_nodes_says_where_it_is_not_like_for_like(tmp_path):
    path = written(
        tmp_path, scenario(pool(nodes=1)), workload("web"), workload("agent", hostPID=True)
    )
    text = cli("compare", path, "--profile", "autopilot", "--rules", "autopilot-2021").out
    assert "Neither side includes a cluster fee" in text
    assert "changed does not run, or pay for, deployment/agent" in text


def test_why_prices_the_same_pods_on_both_sides(tmp_path):
    apps = workload("web"), workload("agent", hostPID=True), workload("big", cpu="8", memory="8Gi")
    path = written(tmp_path, fixed(1), *apps)
    bills = cli("why", "-f", path, "-o", "json").json["autopilot"]["likeForLike"]
    one_pod = 0.0445 + 0.0049225 + 0.0001389  # a core, a GiB, and a GiB of storage
    assert bills["monthlyByPod"] == pytest.approx(2 * one_pod * 730, abs=0.01)


@story
async def test_the_stage_and_the_timeline_show_unserved_load():
    async with opened(loaded(fixed(2, load(constant="47")), limited("web", 4)), (132, 38)) as user:
        assert "✗ 43 cores unserved" in await user.reads()
        assert "4 of 47 cores" in await user.reads()
        await user.command("goto 10m")
        await user.press("4")
        assert "43 cores; 91.5% of all load" in await user.reads()


def test_limits_serve_no_more_than_their_node_has():
    crowd = limited("web", 8, limit="2", request="100m")
    assert after(60, fixed(1, load(constant="16")), crowd).unserved_percent == 75


def test_what_a_limit_leaves_of_an_equal_part_goes_to_the_others():
    modest = limited("modest", 1, limit="1500m")
    cluster = fixed(1, load(constant="2500m"), load("modest", constant="1500m"))
    assert after(60, cluster, workload("web"), modest).unserved_percent == 0
    cluster = fixed(1, load(constant="3500m"), load("modest", constant="1500m"))
    assert after(60, cluster, workload("web"), modest).unserved_percent == 20


def test_a_summary_leaves_out_the_events_and_a_scale_out_under_way_is_no_fault(tmp_path):
    path = written(tmp_path, scenario(pool(nodes=1)), workload("web", 2, cpu="3"))
    text = cli("run", path, "--for", "10s", "--no-events").out
    assert "After 10s" in text
    assert "Events" not in text
    assert "ends with" not in text


def test_the_timeline_forecasts_unserved_load():
    simulation = Simulation(loaded(fixed(2, load(constant="47")), limited("web", 4)))
    simulation.run(120)
    run = Run(simulation.view, Axis(600, 60), simulation.forecast())
    [chart] = [each for each in charts_of(run, 300) if each.title == "Unserved"]
    assert chart.series[0].values == [43] * run.columns
    assert chart.series[0].label.startswith("43 cores")
