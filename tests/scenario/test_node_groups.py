"""What the real autoscaler wrote into a dump decides which pools grow."""

import json

import pytest

from sandbox.model import keys
from tests.helpers import cli, pod, scenario, written
from tests.scenario.test_unmodelled import answer, named, node, with_condition

GCE = "https://compute.example/projects/p/zones/a/instanceGroups"
PENDING = with_condition(pod("web-1", cpu="3"), "PodScheduled", "False", "0/2 nodes are available")


def full_node(name, pool, label=keys.EKS_POOL, **labels):
    item = node(name, label)
    item["metadata"]["labels"] = {label: pool} | labels
    return item, pod(f"on-{name}", cpu="3", node=name)


def status(*groups, health="Healthy"):
    """Each group is a name, a size and a maximum."""
    listed = [
        {"name": name, "health": {"cloudProviderTarget": size, "minSize": 0, "maxSize": most}}
        for name, size, most in groups
    ]
    text = json.dumps({"clusterWide": {"health": {"status": health}}, "nodeGroups": listed})
    metadata = {"name": "cluster-autoscaler-status", "namespace": "kube-system"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"status": text}}


def event(message, reason="NotTriggerScaleUp"):
    return {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": reason.lower()},
        "involvedObject": {"kind": "Pod", "namespace": "default", "name": "web-1"},
        "reason": reason,
        "message": message,
    }


def grown(folder, *objects, flags=()):
    events = answer(folder, "run", *objects, PENDING, flags=flags)["events"]
    return [each["pool"] for each in events if each["type"] == "ScaleOut"]


@pytest.mark.parametrize(
    ("nodes", "groups"),
    [
        (
            [*full_node("a", "workers"), *full_node("b", "workers-spot")],
            ["eks-workers-a2c4", "eks-workers-spot-b2c4"],
        ),
        (
            [*full_node("a", "workers"), *full_node("b", "gpu-workers")],
            ["eks-workers-a2c4", "eks-gpu-workers-b2c4"],
        ),
        (
            [*full_node("a", "web", keys.GKE_POOL), *full_node("b", "db", keys.GKE_POOL)],
            [f"{GCE}/gke-web-web-1a2b-grp", f"{GCE}/gke-web-db-3c4d-grp"],
        ),
        (
            full_node("gke-prod-highmem-wor-5e5e-abcd", "highmem-workers", keys.GKE_POOL),
            [f"{GCE}/gke-prod-highmem-wor-5e5e-grp"],
        ),
        (full_node("a", "web", keys.DOKS_POOL, id="6f1c-aaaa"), ["6f1c-aaaa"]),
    ],
)
def test_each_group_limits_its_own_pool_alone(tmp_path, nodes, groups):
    assert grown(tmp_path, *nodes, status(*((name, 1, 1) for name in groups))) == []
    assert len(grown(tmp_path, *nodes, status(*((name, 1, 2) for name in groups)))) == 1


def test_an_empty_group_lends_no_room_to_a_pool_of_a_like_name(tmp_path):
    groups = status(("eks-workers-a2c4", 1, 1), ("eks-workers-spot-b2c4", 0, 9))
    assert grown(tmp_path, *full_node("a", "workers"), groups) == []


def test_a_pool_that_the_status_does_not_list_is_fixed_unless_it_is_given_limits(tmp_path):
    dump = *full_node("a", "system"), *full_node("b", "user"), status(("aks-user-2-vmss", 1, 1))
    assert grown(tmp_path, *dump) == []
    assert grown(tmp_path, *dump, flags=("--pool", "system=0:3")) == ["system"]


def test_a_group_of_no_pool_is_named_and_fixes_none(tmp_path):
    dump = *full_node("a", "system"), *full_node("b", "user"), status(("user", 1, 1), ("x", 1, 1))
    assert grown(tmp_path, *dump) == ["system"]
    [entry] = answer(tmp_path, "why", *dump, PENDING)["unmodelled"]
    assert entry["effect"].startswith("the node group x (0 to 1 nodes) matches no pool")


def test_a_scenario_beside_a_dump_keeps_its_limits_and_says_which_profile_is_nearer(tmp_path):
    own = written(tmp_path, scenario(), name="timing.yaml")
    dump = *full_node("a", "apps"), status(("apps", 1, 1))
    assert grown(tmp_path, *dump, flags=("-f", own)) == []
    assumed = answer(tmp_path, "why", *dump, flags=("-f", own))["assumptions"]
    assert assumed[0].startswith("the profile is cce, though the nodes suggest upstream-1.31")


def test_an_event_of_a_full_group_stands_for_its_maximum(tmp_path):
    said = "pod didn't trigger scale-up: 1 max node group size reached"
    dump = *full_node("a", "apps"), event(said)
    assert grown(tmp_path, *dump) == []
    assert grown(tmp_path, *dump, event("pod triggered scale-up", "TriggeredScaleUp")) == ["apps"]
    text = cli("why", "-f", written(tmp_path, *dump, PENDING)).out
    assert f'The real autoscaler said: "{said}"' in text
    assert "pool apps --max=2" in text
    assert "decide nothing" not in text


def test_an_event_with_further_reasons_caps_no_pool(tmp_path):
    said = "pod didn't trigger scale-up: 1 max node group size reached, 1 node(s) didn't match"
    assert grown(tmp_path, *full_node("a", "apps"), event(said)) == ["apps"]


def test_beside_a_scenario_an_unlisted_pool_takes_limits_and_a_lost_pod_is_left_out(tmp_path):
    flags = "-f", written(tmp_path, scenario(), name="timing.yaml"), "--pool", "system=0:3"
    dump = *full_node("a", "system"), *full_node("b", "user"), status(("user", 1, 1))
    assert grown(tmp_path, *dump, pod("lost-1", node="gone"), flags=flags) == ["system"]


def test_where_the_model_adds_a_node_against_an_event_it_says_so(tmp_path):
    dump = *full_node("a", "apps"), event("pod didn't trigger scale-up: 1 in backoff"), PENDING
    assert "The model differs" in cli("why", "-f", written(tmp_path, *dump)).out


def test_an_unhealthy_cluster_is_told_beside_each_verdict(tmp_path):
    dump = node("n1"), *full_node("a", "apps"), status(("apps", 2, 5), health="Unhealthy")
    text = cli("why", "-f", written(tmp_path, *dump)).out
    assert "n1 (apps): leaves in 10m10s (not modelled: the real autoscaler has stopped)" in text
    assert "has stopped" in cli("why", "-f", tmp_path / "input.yaml", "--anonymize").out


def test_karpenters_nodes_are_named_without_its_objects(tmp_path):
    dump = full_node("a", "default", "karpenter.sh/nodepool")
    assert named(answer(tmp_path, "why", *dump)) == [("NodePool", "default")]


def test_a_waiting_containers_reason_is_quoted(tmp_path):
    stuck = with_condition(pod("web-1", node="n1"), "Ready", "False", "")
    stuck["status"]["containerStatuses"] = [{"state": {"waiting": {"reason": "ImagePullBackOff"}}}]
    note = "not Ready in the input, and taken to stay so: pod/web-1 (ImagePullBackOff)"
    assert note in answer(tmp_path, "why", node("n1"), stuck)["assumptions"]
