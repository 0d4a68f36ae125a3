"""Loading what kubectl prints."""

import pytest

from sandbox.model import keys
from sandbox.scenario import presets
from sandbox.simulation.simulation import Simulation
from tests.benchmarks.dumps import budget, deployment, template
from tests.helpers import cli, engine_of, events, loaded, run_to, written
from tests.scenario.small_dumps import TROUBLES, app, disk, nodes, troubled

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("provider", "profile", "pools"),
    [
        ("cce", "cce", ["acmepool"]),
        ("gke", "upstream-1.31", ["acmepool"]),
        ("eks", "upstream-1.31", ["acmepool"]),
        ("aks", "upstream-1.31", ["acmepool"]),
        ("autopilot", "autopilot", ["acmepool"]),
        ("karpenter", "upstream-1.31", []),
    ],
)
def test_the_profile_and_the_pools_come_from_the_nodes(provider, profile, pools):
    found = loaded(*nodes(provider))
    assert (found.setup.rules, found.setup.profile) == ("none", profile)
    assert [pool.name for pool, _ in found.setup.pools] == pools
    assert any("Karpenter" in note for note in found.assumptions) == (provider == "karpenter")


@pytest.mark.parametrize(
    "left_out", [(), ("ReplicaSet",), ("Deployment",), ("Deployment", "ReplicaSet")]
)
def test_pods_stay_and_nothing_is_created_twice(left_out):
    objects = [
        item for item in app("web", 1200, ["acme-n1", "acme-n2"]) if item["kind"] not in left_out
    ]
    engine = engine_of(*nodes("eks"), *objects, until=900)
    assert [(pod.node, str(pod.owner)) for pod in engine.state.cluster.pods.values()] == [
        ("acme-n1", "deployment/acmeshop/acmeweb"),
        ("acme-n2", "deployment/acmeshop/acmeweb"),
    ]
    assert not events(engine, "Created")


def test_finished_pods_and_pods_on_unknown_nodes_hold_nothing():
    _, _, finished, astray = app("web", 1200, ["acme-n1", "gone"])
    finished["status"]["phase"] = "Succeeded"
    assert not engine_of(*nodes("eks"), finished, astray).state.cluster.pods
    assert any(
        "1 pod on nodes that are not" in note for note in loaded(*nodes("eks"), astray).assumptions
    )


def test_a_disk_driver_s_zone_label_does_not_keep_a_pod_off_a_new_node():
    other = nodes("eks")[1]
    other["metadata"]["labels"] |= {
        key: "zone-b" for key in other["metadata"]["labels"] if key.endswith("/zone")
    }
    waiting = TROUBLES["disk in another zone"][:3]
    engine = engine_of(
        nodes("eks")[0], other, *app("web", 1900, ["acme-n1", "acme-n2"]), *waiting, *disk("zone-b")
    )
    run_to(engine, 300)
    assert not engine.state.cluster.pending
    assert engine.state.cluster.nodes["acmepool-1"].zone == "zone-b"


def autoscaler(*flags):
    made = template("scaler", 100)
    made["spec"]["containers"][0] |= {
        "image": "example/cluster-autoscaler:v1.35.0",
        "args": list(flags),
    }
    return deployment("scaler", made, ["acme-n1"], keys.KUBE_SYSTEM)


def test_the_autoscaler_s_own_deployment_gives_flags_limits_and_version():
    flags = ("--scale-down-unneeded-time", "3m", "--nodes=1:4:eks-acmepool-12ab", "--v=4")
    setup = loaded(*nodes("eks"), *autoscaler(*flags)).setup
    assert (setup.profile, setup.settings) == ("upstream-1.37", {"scale-down-unneeded-time": "3m"})
    assert [(pool.min, pool.max) for pool, _ in setup.pools] == [(1, 4)]


def test_planted_secrets_reach_no_output(tmp_path):
    made = template(
        "leaky",
        100,
        {"example.com/token": SECRET},
        volumes=[{"name": "s", "secret": {"secretName": SECRET}}],
    )
    made["spec"]["containers"][0] |= {
        "env": [{"name": "PASSWORD", "value": SECRET}],
        "command": ["run", SECRET],
        "args": [f"--password={SECRET}"],
        "lifecycle": {"preStop": {"exec": {"command": [SECRET]}}},
    }
    held = {"apiVersion": "v1", "metadata": {"name": "settings"}, "data": {"password": SECRET}}
    objects = [
        *troubled("eks", "two causes"),
        *deployment("leaky", made, ["acme-n2", None]),
        *autoscaler(f"--cloud-token={SECRET}", f"--expander={SECRET}", "--api-key", SECRET),
        held | {"kind": "Secret", "stringData": {"password": SECRET}},
        held | {"kind": "ConfigMap"},
    ]
    objects[0]["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] = (
        SECRET
    )
    path = written(tmp_path, *objects)
    lines = [
        "why",
        "why -o json",
        "why -o markdown",
        "why deployment/leaky",
        "export",
        "export --at 20m",
        "run -o json",
    ]
    runs = [cli(*line.split(), "-f", path) for line in lines]
    assert [done.status for done in runs] == [0] * len(lines)
    scenario = loaded(*objects)
    saved = Simulation(scenario).workspace_text()
    for text in (saved, repr(scenario), *(done.out + done.err for done in runs)):
        assert "leaky" in text or "acme" in text
        assert SECRET not in text


def test_a_fault_that_sibling_pods_share_is_told_of_each(tmp_path):
    *owners, first, second = app("web", 500, ["acme-n1", "acme-n2"])
    for pod in (first, second):
        pod["metadata"]["labels"] = pod["metadata"]["labels"] | {"tier": "front end"}
    done = cli("why", "-f", written(tmp_path, *nodes("eks"), *owners, first, second))
    assert (done.status, done.err.count("is not a valid label value")) == (2, 2)


def test_only_a_dump_is_asked_for_its_hpas(tmp_path):
    apps = *app("web", 400, ["acme-n1"]), *app("api", 1100, ["acme-n2"])
    guard = budget("acmeweb", "acmeshop", minAvailable=1)
    dump = written(tmp_path, *nodes("eks"), *apps, guard)
    assert "add `hpa` to kubectl get" in cli("why", "-f", dump).out
    assert "add `hpa`" not in cli("why", "-f", presets.locate("blockers")).out


def test_why_says_where_a_file_goes():
    done = cli("why", "cluster.json")
    assert (done.status, "why -f cluster.json" in done.err) == (2, True)
