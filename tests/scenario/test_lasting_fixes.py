"""A fix must be one that a real cluster accepts, and does not undo."""

from sandbox import Simulation
from sandbox.explain.diagnosis import report
from sandbox.model import keys
from tests.helpers import budget, cli, pod, pool, scenario, workload, written
from tests.scenario.test_unmodelled import DUMP, answer, custom, node

SPARE = node("n2")
OWNED = {"ownerReferences": [{"kind": "Shop", "name": "s", "controller": True}]}


def first_cause(folder, *objects):
    return answer(folder, "why", *objects)["causes"][0]


def lone_replica(*others, kind="Deployment", **bound):
    web = workload("web", cpu="100m", memory="128Mi", kind=kind)
    running = pod("web-1", node="n2", owner=kind)
    return *DUMP, SPARE, web, running, budget("web", **bound), *others


def hpa(most):
    target = {"kind": "Deployment", "name": "web"}
    return custom(
        "autoscaling/v2", "HorizontalPodAutoscaler", scaleTargetRef=target, maxReplicas=most
    )


def test_under_an_hpa_its_bounds_are_raised(tmp_path):
    fix = first_cause(tmp_path, *lone_replica(hpa(1), minAvailable=1))["mend"]
    assert fix["works"]
    assert fix["commands"] == [
        "kubectl patch horizontalpodautoscaler/x -n default --type=merge "
        """-p '{"spec":{"minReplicas":2,"maxReplicas":2}}'"""
    ]


def test_under_keda_only_the_budget_is_changed(tmp_path):
    keda = custom("keda.sh/v1alpha1", "ScaledObject", scaleTargetRef={"name": "web"})
    [command] = first_cause(tmp_path, *lone_replica(keda, minAvailable=1))["mend"]["commands"]
    assert command.startswith("kubectl patch poddisruptionbudget/web -n default")


def test_a_jobs_budget_gets_a_whole_minimum(tmp_path):
    fix = first_cause(tmp_path, *lone_replica(kind="Job", maxUnavailable=1))["mend"]
    assert '"minAvailable":0' in fix["commands"][0]


def test_an_operators_budget_is_not_edited(tmp_path):
    *others, guard = lone_replica(maxUnavailable=0)
    guard["metadata"] |= OWNED
    cause = first_cause(tmp_path, *others, guard)
    assert cause["mend"] is None
    assert cause["advice"] == "Shop/s would undo an edit, so make the change there"


def test_a_stateful_sets_stuck_pod_is_deleted_too(tmp_path):
    fix = first_cause(tmp_path, *DUMP, workload("db", cpu="5", kind="StatefulSet"))["mend"]
    assert fix["works"]
    assert fix["commands"][1:] == ["kubectl delete pod/db-0 -n default"]


def test_a_smaller_request_that_a_limit_range_refuses_does_not_work(tmp_path):
    bounds = custom("v1", "LimitRange", limits=[{"type": "Container", "min": {"cpu": "4500m"}}])
    assert not first_cause(tmp_path, *DUMP, bounds, workload("web", cpu="5"))["mend"]["works"]


def test_on_gke_a_daemon_set_gets_a_class_that_needs_no_quota(tmp_path):
    agent = workload("agent", cpu="2", kind="DaemonSet")
    fix = first_cause(tmp_path, node("n1", keys.GKE_POOL), DUMP[1], agent)["mend"]
    assert fix["commands"][0] == "kubectl create priorityclass node-agents --value=1000000000"
    assert "system-node-critical" not in str(fix["commands"])


def test_a_fix_for_two_causes_is_shown_once(tmp_path):
    marks = {"annotations": {keys.SAFE_TO_EVICT: "false"}}
    stubborn = pod("job-1", node="n2", meta=marks), pod("cache-1", node="n2", meta=marks)
    text = cli("why", "-f", written(tmp_path, *DUMP, SPARE, *stubborn)).out
    assert text.count("kubectl annotate pod/job-1") == 1
    assert text.count("cover this too") == 1


def test_pods_at_a_pools_maximum_are_a_cause_though_the_peak_will_pass(tmp_path):
    calm = [{"at": "30m", "scale": "deployment/web", "replicas": 1}]
    cluster = scenario(pool(nodes=1, max=1), timeline=calm)
    simulation = Simulation.open(str(written(tmp_path, cluster, workload("web", 3, cpu="3"))))
    simulation.run("1m")
    [finding] = simulation.diagnose().findings
    assert finding.proof.words == ("pool std --max=3",)
    assert "2 pods would run sooner" in report.outcome_line(finding.proof).text


def test_what_the_add_on_manager_keeps_is_not_scaled(tmp_path):
    dump = lone_replica(minAvailable=1)
    web = next(item for item in dump if item["kind"] == "Deployment")
    web["metadata"]["labels"] = {"addonmanager.kubernetes.io/mode": "Reconcile"}
    [command] = first_cause(tmp_path, *dump)["mend"]["commands"]
    assert command.startswith("kubectl patch poddisruptionbudget/web")
    [cause, *_] = answer(tmp_path, "why", *dump, flags=["--anonymize"])["causes"]
    assert cause["mend"]["commands"][0].startswith("kubectl patch poddisruptionbudget/")


def test_deleting_a_budget_names_what_it_alone_guarded(tmp_path):
    wide = budget("wide", maxUnavailable=1)
    wide["spec"]["selector"] = {"matchLabels": {"tier": "front"}}
    wider = budget("wider", maxUnavailable=1)
    wider["spec"]["selector"] = {"matchLabels": {"team": "shop"}}
    pods = []
    for name, home, labels in (
        ("both", "n2", {"tier": "front", "team": "shop"}),
        ("front", "n1", {"tier": "front"}),
        ("shop", "n1", {"team": "shop"}),
        ("till", "n1", {"team": "shop"}),
    ):
        pods.append(pod(f"{name}-1", node=home, owner="Deployment"))
        pods[-1]["metadata"]["labels"] = labels
    fix = first_cause(tmp_path, *DUMP, SPARE, *pods, wide, wider)["mend"]
    assert fix["commands"] == ["kubectl delete poddisruptionbudget/wide -n default"]
    assert fix["risks"][0].startswith("no budget is then left over deployment/front")


def test_a_mark_on_a_pod_says_that_its_successor_lacks_it(tmp_path):
    owned = pod("db-1", node="n2", owner="Cluster")
    [risk] = first_cause(tmp_path, *DUMP, SPARE, owned)["mend"]["risks"]
    assert risk.endswith("it works once, as new pods are like the old until Cluster/db is changed")


def test_a_pod_too_large_for_any_command_gets_the_size_that_would_fit(tmp_path):
    cause = first_cause(tmp_path, *DUMP, workload("etl", cpu="9", kind="Job"))
    assert cause["advice"] == "have a pod of job/etl ask for 4 cpu at most, or add larger machines"


def test_a_failed_fix_names_the_limit_range_that_refuses_it(tmp_path):
    floor = custom("v1", "LimitRange", limits=[{"type": "Container", "min": {"cpu": "5"}}])
    fix = first_cause(tmp_path, *DUMP, floor, workload("big", cpu="5"))["mend"]
    assert fix["outcome"] == "limitrange/x then refuses the pods of deployment/big"


def test_a_command_of_two_fixes_is_printed_once(tmp_path):
    kept = {"annotations": {keys.SAFE_TO_EVICT: "false"}}
    web = workload("web", 2, cpu="100m", memory="128Mi")
    web["spec"]["template"]["metadata"] |= kept
    pods = [pod(f"web-{n}", node=f"n{n}", owner="Deployment") for n in (2, 3)]
    for each in pods:
        each["metadata"] |= kept
    bare = pod("one", node="n2", owner=None), pod("two", node="n3", owner=None)
    text = cli("why", "-f", written(tmp_path, *DUMP, SPARE, node("n3"), web, *pods, *bare)).out
    assert text.count("kubectl patch deployment/web") == 1
    assert "It needs the patch command for deployment/web under cause 1 too." in text
    assert "It does not free n3." in text
