"""`upgrade`. A node takes 60s to come and 30s to go; a pod 10s to start and 5s to stop."""

import random

import pytest

from sandbox.simulation.simulation import Simulation
from tests.engine.test_invariants import tick
from tests.helpers import (
    INSTANT,
    budget,
    cli,
    do,
    engine_of,
    events,
    fingerprint,
    loaded,
    pod,
    pool,
    run_to,
    scenario,
    workload,
    written,
)
from tests.tui.driving import opened, story

NODE_HOUR = 4 * 0.031611 + 16 * 0.004237
TIMING = {"nodeBoot": "60s", "nodeDelete": "30s", "podStart": "10s", "podStop": "5s"}


def cluster(nodes=3, **spec):
    return scenario(pool(nodes=nodes), **{"profile": "none", "timing": TIMING} | spec)


def upgrade(tmp_path, objects, *flags):
    return cli("upgrade", written(tmp_path, *objects), *flags, "-o", "json")


@pytest.mark.parametrize(
    ("flags", "seconds", "peak", "extra_node_s"),
    [
        ((), 3 * 95, 4, 3 * 35),
        (("--max-surge", "3"), 95, 6, 3 * 35),
        (("--max-surge", "2", "--max-unavailable", "1"), 95, 5, 2 * 35 - 60),
        (("--max-surge", "0", "--max-unavailable", "1"), 3 * 95, 3, -3 * 60),
    ],
)
def test_its_time_and_its_cost(tmp_path, flags, seconds, peak, extra_node_s):
    done = upgrade(tmp_path, [cluster(), workload("web", 3, cpu="3")], *flags)
    result = done.json
    assert (done.status, result["time"], result["replaced"]) == (0, seconds, 3)
    assert result["peakNodes"] == peak
    assert result["extraCost"] == pytest.approx(extra_node_s * NODE_HOUR / 3600, abs=1e-4)


@pytest.mark.parametrize(("timing", "seconds"), [(TIMING, 10), (INSTANT, 0)])
def test_a_single_replica_drops_to_zero_however_quickly_it_starts(tmp_path, timing, seconds):
    bare = pod("debug", node="std-1", owner=None)
    objects = cluster(1, timing=timing), workload("one"), workload("two", 2), bare
    result = upgrade(tmp_path, [*objects, budget("two", minAvailable=1)]).json
    found = [(each["object"], each["seconds"]) for each in result["toZero"]]
    assert found == [("deployment/one", seconds)]
    assert (result["belowBudget"], result["lostPods"]) == ([], ["default/debug"])


def test_it_names_the_pod_that_it_is_stuck_on_and_proves_a_fix_for_every_budget(tmp_path):
    apps = workload("db"), workload("web", 2)
    budgets = budget("db", minAvailable=1), budget("web", maxUnavailable=0)
    done = upgrade(tmp_path, [cluster(1), *apps, *budgets])
    result = done.json
    assert (done.status, result["finished"], result["time"]) == (1, False, 60 + 3600)
    assert (result["stuck"]["node"], result["stuck"]["pod"]) == ("std-1", "default/db-1")
    assert result["fix"]["proven"]

    simulation = Simulation.open(tmp_path / "input.yaml")
    for line in (*result["fix"]["commands"], "upgrade"):
        simulation.kubectl(line)
    simulation.run("1h")
    assert [each.at for each in simulation.events if each.type == "UpgradeFinished"] == [
        result["fix"]["time"]
    ]
    assert [node["metadata"]["name"] for node in simulation.get("nodes")] == ["std-2"]


def test_where_pods_only_lack_room_the_fix_is_to_surge(tmp_path):
    objects = cluster(2), workload("web", 4, cpu="2"), budget("web", maxUnavailable=1)
    fix = upgrade(tmp_path, objects, "--max-surge", "0", "--max-unavailable", "1").json["fix"]
    assert (fix["proven"], fix["commands"]) == (True, ["upgrade --max-surge=1 --max-unavailable=0"])


def test_a_pod_tied_to_its_node_is_left_pending(tmp_path):
    tied = workload("tied", nodeSelector={"kubernetes.io/hostname": "std-1"})
    result = upgrade(tmp_path, [cluster(1), tied, workload("never", cpu="99")]).json
    assert list(result["leftPending"]) == ["deployment/tied"]


def test_a_node_of_no_pool_is_replaced_by_its_like(tmp_path):
    size = {"cpu": "2", "memory": "4Gi", "pods": "10"}
    status = {
        "capacity": size,
        "allocatable": size,
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "status": status}
    done = cli("upgrade", "-f", written(tmp_path, node, pod("web-1", node="a")), "-o", "markdown")
    assert done.status == 0
    assert "1 node replaced in 2m35s" in done.out


@pytest.mark.parametrize(
    ("flags", "said"),
    [(("--node-pool", "stdd"), "did you mean"), (("--max-surge", "0"), "raise --max-surge")],
)
def test_bad_usage(tmp_path, flags, said):
    done = upgrade(tmp_path, [cluster()], *flags)
    assert (done.status, done.out) == (2, "")
    assert said in done.err


def test_it_waits_for_machines_that_are_sold_out():
    engine = engine_of(cluster(1))
    do(engine, "fault sold-out --until=2h", "upgrade")
    run_to(engine, 3 * 3600)
    assert (events(engine, "UpgradeStuck"), events(engine, "UpgradeFinished")) == ([3600], [7290])


def test_skipping_idle_time_changes_nothing():
    loads = [{"target": "deployment/web", "wave": {"low": 1, "high": 9, "period": "7m"}}]
    objects = cluster(profile="cce", loads=loads), workload("web", 7), budget("web", minAvailable=6)
    skipping, ticking = engine_of(*objects), engine_of(*objects)
    for engine in (skipping, ticking):
        do(engine, "upgrade --max-unavailable=1")
    run_to(skipping, 600)
    tick(ticking, 600)
    assert events(skipping, "UpgradeFinished")
    assert fingerprint(skipping) == fingerprint(ticking)


def test_a_workspace_keeps_it(tmp_path):
    simulation = Simulation(loaded(cluster()))
    simulation.kubectl("upgrade std --max-surge=2")
    simulation.run("100s")
    simulation.save(tmp_path / "saved.yaml")
    assert Simulation.open(tmp_path / "saved.yaml").result() == simulation.result()


@story
async def test_it_is_played_on_the_stage():
    async with opened(loaded(cluster(), workload("web", 3, cpu="3"))) as user:
        await user.command("upgrade")
        await user.command("goto 100s")
        assert "upgraded 1 of 3" in await user.reads()
        await user.command("upgrade")
        assert "an upgrade is under way" in await user.reads()


def test_a_fix_names_its_namespace_and_the_outage_that_follows_it(tmp_path):
    objects = cluster(), workload("web", cpu="3"), budget("web", minAvailable="100%")
    fix = upgrade(tmp_path, objects).json["fix"]
    assert fix["commands"][0].startswith("kubectl patch poddisruptionbudget/web -n default ")
    assert [harm["object"] for harm in fix["harms"]] == ["deployment/web"]


def test_unready_pods_under_a_budget_are_let_go(tmp_path):
    failing = workload("web", 2, marks={"autopilot-sandbox/ready": "false"})
    fix = upgrade(tmp_path, [cluster(), failing, budget("web", minAvailable=1)]).json["fix"]
    assert fix["proven"]
    assert "AlwaysAllow" in fix["commands"][0]


@story
async def test_f_says_where_an_upgrade_is_stuck():
    async with opened(loaded(cluster(), workload("web"), budget("web", minAvailable=1))) as user:
        await user.command("upgrade")
        await user.burst("t70m\r")
        await user.press("f")
        text = await user.reads()
        assert "The upgrade is stuck on std-1" in text
        assert "kubectl scale deployment/web -n default --replicas=2" in text
        assert "Tried on a copy: it finishes 3m55s from now" in text
        assert "Nothing blocks" not in text
        await user.press("enter")
        text = await user.reads()
        assert "upgrade stuck at 0 of 3 took 1h13m55s" in text
        assert "▼ 3 fewer" in text
        assert "makes the same decisions" not in text


def diagnosed(*objects, after, given=None, line="upgrade"):
    simulation = Simulation(loaded(given or cluster(), *objects))
    simulation.kubectl(line)
    simulation.run(after)
    return simulation, simulation.diagnose().upgrade


@pytest.mark.parametrize("after", ["0s", "5m", "70m"])
def test_a_fix_for_an_upgrade_under_way_is_proven_from_the_present(after):
    guarded = [(workload(name), budget(name, minAvailable=1)) for name in ("web", "api")]
    simulation, found = diagnosed(*guarded[0], *guarded[1], after=after)
    assert found.stuck.node == "std-1"
    assert found.remedy.commands == [
        "kubectl scale deployment/web -n default --replicas=2",
        "kubectl scale deployment/api -n default --replicas=2",
    ]
    assert found.remedy.is_proven

    for line in found.remedy.commands:
        simulation.kubectl(line)
    simulation.run("1h")
    assert simulation.view.state.upgrade.ended_s == found.remedy.attempt.view.state.now


def test_a_change_that_leaves_an_upgrade_stuck_is_passed_over():
    too_large_for_two = workload("web", cpu="3", nodeSelector={"kubernetes.io/hostname": "std-1"})
    _, found = diagnosed(too_large_for_two, budget("web", minAvailable=1), after="70m")
    [line] = found.remedy.commands
    assert line.startswith("kubectl patch poddisruptionbudget/web")


def test_an_upgrade_that_will_finish_needs_no_fix():
    _, found = diagnosed(workload("web", 2), budget("web", minAvailable=1), after="0s")
    assert found is None


def test_why_foresees_a_stuck_upgrade_in_a_timeline(tmp_path):
    planned = cluster(timeline=[{"at": "10m", "do": "upgrade"}])
    path = written(tmp_path, planned, workload("web"), budget("web", minAvailable=1))
    said = cli("why", "-f", path).out
    assert "The upgrade will get stuck on std-1" in said
    assert "Tried on a copy: it finishes 14m45s from now, and takes 4m45s in all" in said

    found = cli("why", "-f", path, "-o", "json").json["stuckUpgrade"]
    assert (found["node"], found["at"], found["proven"]) == ("std-1", 660, True)

    [worst, *_] = cli("run", path, "--for", "2h", "-o", "json").json["problems"]
    assert (worst["kind"], worst["subject"]) == ("UpgradeStuck", "node/std-1")


@story
async def test_the_stage_says_what_the_upgrade_does_with_a_node():
    async with opened(loaded(cluster(), workload("web"), budget("web", minAvailable=1))) as user:
        await user.command("upgrade")
        assert "to be replaced" in await user.reads()
        await user.burst("t5m\r")
        assert "on a budget, for 4m" in await user.reads()
        await user.press("home down")
        assert 'web-1 cannot be evicted the budget "web" allows no eviction' in await user.card()


GUARDED = workload("web"), budget("web", minAvailable=1)


@pytest.mark.parametrize("line", ["scale deployment/web --replicas=2", "delete pdb web"])
def test_once_the_user_has_mended_it_no_further_fix_is_offered(line):
    simulation, found = diagnosed(*GUARDED, after="70m")
    assert found.remedy.is_proven
    simulation.kubectl(line)
    assert simulation.diagnose().upgrade is None


def test_the_cause_of_a_stuck_upgrade_follows_the_budgets():
    second = budget("web", minAvailable=1)
    second["metadata"]["name"] = "second"
    simulation, found = diagnosed(*GUARDED, second, after="70m")
    assert [line.split()[1] for line in found.remedy.commands] == ["delete", "scale"]
    simulation.kubectl("delete pdb second")
    assert simulation.view.state.upgrade.stuck.refusal.budget.name == "web"


def test_a_pod_that_stops_slowly_does_not_spoil_a_fix():
    slow = workload("web", terminationGracePeriodSeconds=7200)
    _, found = diagnosed(slow, budget("web", minAvailable=1), after="70m")
    assert found.remedy.is_proven


def test_an_earlier_upgrade_may_finish_before_one_gets_stuck():
    timeline = [
        {"at": "30m", "do": "scale deployment/web --replicas=1"},
        {"at": "40m", "do": "upgrade"},
    ]
    objects = workload("web", 2), budget("web", minAvailable=1)
    _, found = diagnosed(*objects, after="0s", given=cluster(timeline=timeline))
    assert (found.stuck.since_s, found.remedy.is_proven) == (41 * 60, True)


def test_a_budget_used_up_by_a_pod_without_room_is_mended_by_room():
    full = scenario(pool(nodes=3, min=3, max=3), timing=TIMING)
    objects = workload("web", 9, cpu="1200m"), budget("web", maxUnavailable=1)
    line = "upgrade --max-surge=0 --max-unavailable=1"
    _, found = diagnosed(*objects, after="10m", given=full, line=line)
    assert (found.remedy.commands, found.remedy.is_proven) == (["pool std --max=4"], True)
    assert found.left_alone.reason.endswith("no eviction while there is no node for web-10")


def test_a_fault_is_named_as_the_cause_and_its_end_is_foreseen(tmp_path):
    timeline = [
        {"at": "0s", "fault": "sold-out", "pool": "std", "until": "2h"},
        {"at": "5m", "do": "upgrade"},
    ]
    path = written(tmp_path, cluster(timeline=timeline), workload("web"))
    said = cli("why", "-f", path).out
    assert "its replacement does not come, because of the fault sold-out" in said
    assert "Left alone, it still finishes 2h4m" in said
    assert "upgrade leaves out the timeline" in cli("upgrade", path).err


@story
async def test_the_card_names_the_fault_that_an_upgrade_waits_on():
    sold_out = cluster(timeline=[{"at": "0s", "fault": "sold-out", "pool": "std"}])
    async with opened(loaded(sold_out, workload("web"))) as user:
        await user.command("upgrade")
        await user.press("home down")
        assert "No replacement can be ordered because of the fault sold-out" in await user.card()


@pytest.mark.parametrize("surge", [1, 2])
@pytest.mark.parametrize(("big_pods", "removed"), [(3, "std-4"), (0, "std-3")])
def test_what_the_autoscaler_removes_during_a_surge_is_made_up_for(surge, big_pods, removed):
    given = scenario(pool(nodes=3, min=3, max=6), timing=TIMING)
    guarded = workload("web", 2, cpu="100m"), budget("web", minAvailable="100%")
    big = workload("big", big_pods, cpu="3"), budget("big", maxUnavailable=0)
    simulation = Simulation(loaded(given, *guarded, *big))
    simulation.kubectl(f"upgrade --max-surge={surge}")
    simulation.run("30m")
    assert removed not in simulation.view.cluster.nodes
    simulation.kubectl("delete pdb web big")
    simulation.run("1h")
    assert simulation.view.state.upgrade.ended_s
    assert len(simulation.view.cluster.nodes) == 3


def test_a_fix_names_the_pods_that_the_rest_of_the_upgrade_loses(tmp_path):
    objects = cluster(), *GUARDED, pod("debug", owner=None, node="std-3")
    result = upgrade(tmp_path, objects).json
    assert (result["lostPods"], result["fix"]["lostPods"]) == ([], ["default/debug"])
    _, found = diagnosed(*objects[1:], after="70m")
    assert [ref.name for ref in found.remedy.attempt.lost_pods] == ["debug"]


def random_upgrade(rng):
    """Under way, with budgets that often stop it."""
    nodes = rng.randint(2, 6)
    sizes = pool(nodes=nodes, min=rng.randint(0, nodes), max=nodes + rng.randint(0, 3))
    objects = [scenario(sizes, timing=TIMING, profile=rng.choice(["cce", "upstream-1.37", "none"]))]
    bounds = [{"minAvailable": 1}, {"minAvailable": "100%"}, {"maxUnavailable": 0}]
    for number in range(rng.randint(1, 4)):
        objects.append(workload(f"w{number}", rng.randint(1, 4), rng.choice(["100m", "1", "2"])))
        if rng.random() < 0.6:
            objects.append(budget(f"w{number}", **rng.choice(bounds)))
    simulation = Simulation(loaded(*objects))
    surge, unavailable = rng.choice([(1, 0), (2, 0), (0, 1), (2, 1), (3, 2)])
    simulation.kubectl(f"upgrade --max-surge={surge} --max-unavailable={unavailable}")
    simulation.run(rng.choice(["0s", "5m", "40m", "80m"]))
    return simulation


def test_every_proven_fix_works_when_it_is_typed_and_keeps_the_pools_minimum():
    proven = 0
    for seed in range(80):
        simulation = random_upgrade(random.Random(seed))
        found = simulation.diagnose(most=0).upgrade
        if not (found and found.remedy.is_proven):
            continue
        proven += 1
        for line in found.remedy.commands:
            simulation.kubectl(line)
        simulation.run("6h")
        state = simulation.view.state
        assert state.upgrade.ended_s == found.remedy.attempt.view.state.now, seed
        assert len(state.cluster.nodes) >= state.cluster.pools["std"].min, seed
    assert proven > 30
