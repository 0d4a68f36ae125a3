"""`tune`, on a cluster small enough to work out by hand."""

import pickle
from functools import partial

import pytest

from sandbox.scenario.load import load
from sandbox.simulation.simulation import Simulation
from sandbox.simulation.tuning.benches import ScenarioBench
from tests.helpers import cli, container, loaded, pod, pool, scenario, workload, written
from tests.tui.driving import opened, story

NODE_HOUR = 4 * 0.031611 + 16 * 0.004237


def shop(version="autoscaling/v2", **spec):
    """A load of 10 cores wants 10 pods of 1 core. Each node holds 4, and takes 60s to come."""
    resources = {"requests": {"cpu": 1}, "limits": {"cpu": 1}}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    hpa = {
        "apiVersion": version,
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "web"},
        "spec": {"scaleTargetRef": target, "minReplicas": 10, "maxReplicas": 10},
    }
    loads = [{"target": "deployment/web", "constant": 10}]
    return (
        scenario(pool(nodes=1), loads=loads, **spec),
        workload("web", 10, containers=[container(resources=resources)]),
        hpa,
    )


@pytest.fixture
def path(tmp_path):
    return written(tmp_path, *shop())


def tune(path, *words):
    return cli("tune", path, "--for", "1h", "--jobs", "1", *words)


def test_the_cheapest_that_meets_the_goal_wins(path):
    done = tune(path, "--vary", "pool/std.max=1,2,3,4", "--goal", "unserved=25%", "-o", "json")
    result = done.json
    assert (done.status, result["tried"], result["exhaustive"]) == (0, 4, True)
    best = result["best"]
    assert best["set"] == {"pool/std.max": "2"}
    assert best["cost"] == pytest.approx(NODE_HOUR * (1 + 59 / 60), abs=1e-4)
    assert best["unservedPercent"] == pytest.approx((60 * 1 + 20 * 59) / 60, abs=1e-4)
    assert [each["set"]["pool/std.max"] for each in result["front"]] == ["1", "2", "3"]
    assert result["baseline"]["unservedPercent"] == 1


def test_nothing_meets_the_goals(path):
    words = "--vary", "pool/std.max=1,2", "--goal", "unserved=25%", "--goal", "longest-wait=2m"
    done = tune(path, *words, "-o", "json")
    assert (done.status, done.json["best"]) == (1, None)
    assert "Nothing meets the goals. The nearest has longest-wait 1h" in tune(path, *words).out
    assert "```text" in tune(path, *words, "-o", "markdown").out


@pytest.mark.parametrize("version", ["autoscaling/v1", "autoscaling/v2"])
def test_its_commands_make_the_best_choice(tmp_path, version):
    path = written(tmp_path, *shop(version))
    vary = ["hpa/web.target=55", "hpa/web.min=3", "deployment/web.cpu=2", "scan-interval=20s"]
    vary.append("pool/std.machine=c7n.2xlarge.4")
    words = [word for each in vary for word in ("--vary", each)]
    simulation = Simulation.open(path)
    for line in tune(path, *words, "--goal", "unserved=100", "-o", "json").json["best"]["commands"]:
        simulation.kubectl(line)
    [hpa] = simulation.view.cluster.hpas()
    assert (hpa.min_replicas, hpa.metrics[0].target) == (3, 55)
    [app] = simulation.get("deployment/web")["spec"]["template"]["spec"]["containers"]
    assert [str(app["resources"][side]["cpu"]) for side in ("requests", "limits")] == ["2", "2"]
    assert simulation.view.cluster.pools["std"].specs[0].machine == "c7n.2xlarge.4"
    assert simulation.view.autoscaler.text_of("scan-interval") == "20s"


def test_runs_that_settle_at_different_times_are_given_one_length():
    sweep = "scale-down-unneeded-time=1m,1h"
    tuned = cli("tune", "idle-nodes", "--vary", sweep, "--goal", "evictions=0", "-o", "json").json
    compared = cli("compare", "idle-nodes", "--set", sweep, "-o", "json").json
    assert tuned["time"] == compared["time"]
    costs = [each["cost"] for each in (tuned["baseline"], *tuned["trials"])]
    assert costs == [run["cost"] for run in compared["runs"]]


def test_a_choice_that_admission_denies_never_wins(tmp_path):
    cluster = scenario(profile="autopilot", admission="autopilot-2021")
    path = written(tmp_path, cluster, workload("web"))
    result = tune(path, "--vary", "deployment/web.cpu=64,2", "--goal", "evictions=0", "-o", "json")
    assert result.json["best"]["set"] == {"deployment/web.cpu": "2"}


def test_a_dump_s_workload_is_rolled_to_its_new_size(tmp_path):
    pods = [pod(f"web-{n}", "3", "1Gi", node=f"std-{n}", owner="Deployment") for n in (1, 2)]
    path = written(tmp_path, scenario(pool(nodes=2)), workload("web", 2, cpu="3"), *pods)
    result = tune(path, "--vary", "deployment/web.cpu=3,500m", "--goal", "outage=0s", "-o", "json")
    assert result.json["best"]["set"] == {"deployment/web.cpu": "500m"}


def test_a_search_finds_the_best_of_many_and_the_same_on_any_number_of_cores(path):
    words = ["--goal", "unserved=25%", "--trials", "40", "-o", "json"]
    words += ["--vary", "pool/std.max=1,2,3,4,5,6,7,8", "--vary", "scan-interval=10s,20s,30s,40s"]
    words += ["--vary", "deployment/web.cpu=400m,700m,1,1500m,2"]
    result = tune(path, *words).json
    assert (result["tried"], result["combinations"], result["exhaustive"]) == (40, 160, False)
    # Ten pods of 400m fit on the first node, but its 4 cores serve too little. The second boots.
    assert result["best"]["cost"] == pytest.approx(NODE_HOUR * (2 - 1 / 60), abs=1e-4)
    assert tune(path, *words, "--jobs", "2").json == result


def test_a_bench_can_be_sent_to_a_worker_that_is_not_forked():
    sent = pickle.dumps(partial(ScenarioBench, load("hpa"), ["hpa/web.min=2"]))
    assert (
        pickle.loads(sent)().start({"hpa/web.min": "2"}).get("hpa/web")["spec"]["minReplicas"] == 2
    )


MANY = ",".join(map(str, range(1, 51)))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--vary scan-intervall=1s", "did you mean scan-interval?"),
        ("--vary pool/sdt.max=1", "did you mean pool/std?"),
        ("--vary hpa/web=50", "hpa/web.target, hpa/web.min"),
        ("--vary deployment/web.replicas=2", "deployment/web.cpu, deployment/web.memory"),
        ("--vary statefulset/web.cpu=2", "there is no statefulset/web"),
        ("--vary pool/std.machine=c7n.xlarg.4", "c7n.xlarge.4"),
        ("--vary deployment/web.memory=1GB", "1Gi"),
        ("--vary scan-interval=1s,", "is not NAME=A,B"),
        ("--vary pool/std.min=1 --vary pool/std.min=2", "varied twice"),
        ("--vary pool/std.min=11,12", "minimum of 11 above its maximum of 10"),
        ("--vary pool/std.max=1 --profile autopilot", "GKE manages the nodes"),
        ("--vary pool/std.max=1 --goal unservd=1%", "did you mean unserved?"),
        ("--vary pool/std.max=1 --goal longest-wait=2", "longest-wait=2m"),
        (
            f"--vary pool/std.max={MANY} --vary hpa/web.min={MANY} --vary hpa/web.max={MANY}",
            "125,000",
        ),
        (f"--vary pool/std.max={MANY} --for 100000h", "write --for 24000h, or --trials 12"),
        ("", "say what to vary"),
    ],
)
def test_what_names_nothing_or_is_too_large_is_refused(path, words, said):
    done = tune(path, "--goal", "unserved=1%", *words.split())
    assert (done.status, done.out) == (2, "")
    assert said in done.err


@story
async def test_what_if_tunes_and_opens_a_result_as_a_branch():
    async with opened(loaded(*shop())) as user:
        await user.press("w " + "down " * 6 + "enter")
        await user.fill(**{"vary": "pool/std.max=1,2,3", "vary-2": "", "vary-3": "pool/x.min=1"})
        assert "there is no pool/x" in await user.reads()
        await user.fill(**{"vary-3": "", "goals": "unserved=25%", "for": "1h"})
        await user.press("enter")
        assert "best $0.39 20.7% 2" in await user.reads()
        await user.press("down enter")
        assert user.app.session.history.current == "tuned-1"
        assert user.engine.cluster.pools["std"].max == 3


def test_it_says_what_a_memory_request_or_a_machine_leaves_out(path):
    words = "--vary", "deployment/web.memory=64Mi,1Gi", "--vary", "pool/std.machine=e2-standard-8"
    memory, machine = tune(path, *words, "--goal", "unserved=50%", "-o", "json").json["caveats"]
    assert memory.startswith("Running out of memory is not modelled")
    assert "The command changes only new nodes" in machine


def test_where_nothing_beats_the_baseline_it_says_to_keep_that(path):
    text = tune(path, "--vary", "pool/std.max=3,4", "--goal", "unserved=50%").out
    assert "which meets the goals too: keep it" in text
    assert "✓" not in text


def test_the_plot_takes_another_goal_where_no_run_leaves_load_unserved(tmp_path):
    path = written(tmp_path, scenario(pool(nodes=1), loads=[]), workload("web", 2, cpu="3"))
    words = "--goal", "evictions=5", "--goal", "longest-wait=5m"
    text = tune(path, "--vary", "pool/std.max=1,2", *words).out
    [axis] = [line for line in text.splitlines() if line.lstrip().startswith("0s ")]
    assert "longest-wait" in axis


def test_another_machine_leaves_a_fixed_pool_fixed(tmp_path):
    path = written(
        tmp_path, scenario(pool(nodes=1, autoscaling=False)), workload("web", 2, cpu="3")
    )
    words = "--vary", "pool/std.machine=e2-standard-4", "--goal", "longest-wait=5m", "-o", "json"
    result = tune(path, *words).json
    assert result["best"] is None
    assert "has autoscaling off" in result["caveats"][0]


def test_a_maximum_below_the_nodes_that_a_pool_starts_with_is_named(tmp_path):
    _, *objects = shop()
    loads = [{"target": "deployment/web", "constant": 8}]
    path = written(tmp_path, scenario(pool(nodes=2), loads=loads), *objects)
    said = tune(path, "--vary", "pool/std.max=1,3", "--goal", "unserved=1%").out
    assert "The pool std starts with 2 nodes, and a maximum removes none" in said


def test_no_command_follows_the_advice_to_keep_the_baseline(path):
    said = tune(path, "--vary", "pool/std.max=3,4", "--goal", "unserved=5%").out
    assert "keep it" in said
    assert "pool std --" not in said
