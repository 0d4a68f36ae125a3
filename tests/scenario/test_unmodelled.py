"""What is not modelled is named, operators' pods are counted, and a dump's evidence stands."""

import pytest

from sandbox import Simulation
from sandbox.engine.engine import Engine
from sandbox.model import keys
from sandbox.scenario.load import load_text
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import scenario_text
from tests.helpers import (
    ROOT,
    cli,
    container,
    do,
    engine_of,
    loaded,
    pod,
    pool,
    run_out,
    scenario,
    workload,
    written,
)

OWN_TABLE = ROOT / "tests" / "samples" / "operators-v1.yaml"
SIZE = {"requests": {"cpu": "1", "memory": "2Gi"}}
TEMPLATE = {"spec": {"containers": [{"image": "app", "resources": SIZE}]}}


def custom(version, kind, name="x", **spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def node(name, label=keys.EKS_POOL, version="v1.31.4"):
    size = {"cpu": "4", "memory": "16Gi", "pods": "110"}
    status = {"capacity": size, "allocatable": size, "nodeInfo": {"kubeletVersion": version}}
    status["conditions"] = [{"type": "Ready", "status": "True"}]
    metadata = {"name": name, "labels": {label: "apps"}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}


DUMP = node("n1"), pod("anchor-1", cpu="2500m", node="n1")


def with_condition(item, condition_type, status, message):
    condition = {"type": condition_type, "status": status, "message": message}
    return item | {"status": {"conditions": [condition]}}


def answer(folder, command, *objects, flags=()):
    done = cli(command, "-f", written(folder, *objects), "-o", "json", *flags)
    assert done.status == 0, done.err
    return done.json


def named(result):
    return [(entry["kind"], entry["name"]) for entry in result["unmodelled"]]


@pytest.mark.parametrize("command", ["admit", "run", "why"])
def test_an_unknown_kind_is_named_and_an_idle_one_is_not(tmp_path, command):
    objects = (
        workload("web"),
        custom("example.com/v1", "Widget"),
        custom("cert-manager.io/v1", "Certificate"),
        custom(
            "autoscaling.k8s.io/v1", "VerticalPodAutoscaler", updatePolicy={"updateMode": "Off"}
        ),
    )
    assert named(answer(tmp_path, command, *objects)) == [("Widget", "x")]
    assert "Widget/x: an unknown kind" in cli(command, "-f", tmp_path / "input.yaml").out


@pytest.mark.parametrize("command", ["admit", "run", "why"])
def test_plain_manifests_get_no_such_warning(tmp_path, command):
    assert answer(tmp_path, command, workload("web"))["unmodelled"] == []
    text = cli(command, "-f", tmp_path / "input.yaml").out
    assert "ot modelled" not in text
    assert "at least" not in text


def test_a_field_that_is_read_past_is_named_for_as_long_as_it_is_there(tmp_path):
    web = workload("web", resourceClaims=[{"name": "card"}])
    simulation = Simulation.open(str(written(tmp_path, scenario(pool(nodes=1)), web)))
    assert "resourceClaims" in simulation.result()["unmodelled"][0]["effect"]
    simulation.apply(workload("web"))
    assert simulation.result()["unmodelled"] == []


@pytest.mark.parametrize(
    ("resource", "pods"),
    [
        (custom("monitoring.coreos.com/v1", "Prometheus", replicas=2, shards=2, resources=SIZE), 4),
        (custom("monitoring.coreos.com/v1", "Alertmanager", resources=SIZE), 1),
        (custom("postgresql.cnpg.io/v1", "Cluster", instances=3, resources=SIZE), 3),
        (custom("kafka.strimzi.io/v1beta2", "KafkaNodePool", replicas=3, resources=SIZE), 3),
        (
            custom(
                "kafka.strimzi.io/v1beta2",
                "Kafka",
                kafka={"replicas": 3, "resources": SIZE},
                zookeeper={"replicas": 2, "resources": SIZE},
            ),
            5,
        ),
        (
            custom(
                "keda.sh/v1alpha1",
                "ScaledJob",
                minReplicaCount=2,
                jobTargetRef={"template": TEMPLATE},
            ),
            2,
        ),
        (
            custom(
                "serving.knative.dev/v1",
                "Service",
                template=TEMPLATE
                | {"metadata": {"annotations": {"autoscaling.knative.dev/min-scale": "3"}}},
            ),
            3,
        ),
        (
            workload("x", 2, memory="2Gi", kind="Rollout") | {"apiVersion": "argoproj.io/v1alpha1"},
            2,
        ),
    ],
)
def test_an_operators_pods_are_billed_and_run(tmp_path, resource, pods):
    like = answer(tmp_path, "admit", workload("x", pods, memory="2Gi"))["cost"]["monthly"]
    assert answer(tmp_path, "admit", resource)["cost"]["monthly"] == like
    assert cli("admit", "-f", tmp_path / "input.yaml", "-o", "yaml").status == 0
    result = answer(tmp_path, "run", resource)
    assert [each["requests"]["cpu"] for each in result["pods"] if each["node"]] == ["1"] * pods
    assert named(result) == [(resource["kind"], "x")]


def test_a_user_extends_the_table_in_a_file(tmp_path):
    store = {"count": 2, "resources": SIZE}
    ledger = custom("db.example.com/v1", "Ledger", "books", store=store, proxy=TEMPLATE)
    flags = "-f", OWN_TABLE
    pods = answer(tmp_path, "run", ledger, flags=flags)["pods"]
    assert {each["name"] for each in pods} == {"books-store-0", "books-store-1", "books-proxy-1"}
    bill = answer(tmp_path, "admit", ledger, flags=flags)
    assert [each["cost"]["basis"] for each in bill["operated"]] == ["2 pods", "1 pod"]
    assert bill["cost"]["atLeast"]


def test_an_operators_pods_are_not_made_twice(tmp_path):
    database = custom("postgresql.cnpg.io/v1", "Cluster", "db", instances=1, resources=SIZE)
    result = answer(tmp_path, "why", *DUMP, database, pod("db-1", node="n1", owner="Cluster"))
    assert (len(result["pods"]), result["unmodelled"]) == (2, [])

    exported = cli("export", "-f", written(tmp_path, database)).out
    assert len(Engine(load_text(exported, "again").setup).state.cluster.pods) == 1


def test_keda_keeps_its_minimum(tmp_path):
    keda = custom(
        "keda.sh/v1alpha1", "ScaledObject", scaleTargetRef={"name": "web"}, minReplicaCount=3
    )
    assert len(answer(tmp_path, "run", workload("web", 0), keda)["pods"]) == 3


def test_a_dumps_custom_resource_is_kept_by_name_alone(tmp_path):
    widget = custom("example.com/v1", "Widget", password="hunter2")
    exported = cli("export", "-f", written(tmp_path, *DUMP, widget)).out
    assert "kind: Widget" in exported
    assert "hunter2" not in exported
    assert "Widget" not in cli("why", "-f", tmp_path / "input.yaml", "--anonymize").out


def reopened(setup):
    return Engine(load_text(scenario_text(Scenario(setup)), "again").setup)


def test_a_pod_that_the_real_scheduler_refused_waits_though_it_fits_here(tmp_path):
    refused = with_condition(pod("web-1"), "PodScheduled", "False", "secret-sauce is short")
    setup = loaded(*DUMP, refused).setup
    for engine in (Engine(setup), reopened(setup)):
        run_out(engine)
        assert list(engine.state.cluster.pending) == ["default/web-1"]
        assert len(engine.state.cluster.nodes) == 1

    path = written(tmp_path, *DUMP, refused)
    assert "they differ" in cli("why", "-f", path).out
    hidden = cli("why", "-f", path, "--anonymize").out
    assert "they differ" in hidden
    assert "secret-sauce" not in hidden


def test_a_pod_on_which_both_agree_gets_its_node():
    refused = with_condition(pod("web-1", cpu="3"), "PodScheduled", "False", "Insufficient cpu")
    engine = engine_of(*DUMP, refused, until=600)
    assert not engine.state.cluster.pending


@pytest.mark.parametrize(("message", "replaced"), [("exceeded quota: team, …", 1), ("denied", 0)])
def test_a_replica_failure_keeps_pods_from_being_invented(message, replaced):
    web = with_condition(workload("web", 5, cpu="100m"), "ReplicaFailure", "True", message)
    engine = engine_of(*DUMP, web, pod("web-1", node="n1", owner="Deployment"), until=0)
    assert len(engine.state.cluster.pods) == 2
    do(engine, "delete pod/web-1")
    run_out(engine)
    assert len(engine.state.cluster.pods) == 1 + replaced


def test_the_autoscalers_status_gives_limits_and_empty_groups(tmp_path):
    text = """
nodeGroups:
- name: eks-apps-1a2b
  health: {cloudProviderTarget: 1, minSize: 1, maxSize: 1}
  scaleUp: {status: Backoff, backoffInfo: {errorMessage: out of stock}}
- name: eks-night-3c4d
  health: {cloudProviderTarget: 0, minSize: 0, maxSize: 6}
"""
    metadata = {"name": "cluster-autoscaler-status", "namespace": "kube-system"}
    status = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "data": {"status": text},
    }
    result = answer(tmp_path, "why", *DUMP, status, pod("web-1", cpu="3"))
    assert result["causes"][0]["mend"]["commands"] == ["pool apps --max=2"]
    [entry] = result["unmodelled"]
    assert "eks-night-3c4d (0 to 6 nodes)" in entry["effect"]
    assert "out of stock" in entry["effect"]
    assert answer(tmp_path, "why", *DUMP, status)["unmodelled"] == []


@pytest.mark.parametrize(
    ("label", "version", "setting"),
    [
        (keys.GKE_POOL, "v1.31.4", "false"),
        (keys.GKE_POOL, "v1.21.4", None),
        (keys.AKS_POOL, "v1.31.4", "false"),
        (keys.EKS_POOL, "v1.31.4", None),
        (keys.DOKS_POOL, "v1.31.4", None),
    ],
)
def test_each_provider_has_its_own_defaults(label, version, setting):
    settings = loaded(node("n1", label, version), DUMP[1]).setup.settings
    assert settings.get("skip-nodes-with-local-storage") == setting


def test_an_injected_sidecar_counts_beside_a_scenario_too(tmp_path):
    containers = [container("100m", "128Mi"), container("400m", name="proxy")]
    running = pod("web-1", node="n1", owner="Deployment", containers=containers)
    dump = written(tmp_path, node("n1"), workload("web", 2, cpu="100m", memory="128Mi"), running)
    own = written(tmp_path, scenario(), name="scenario.yaml")
    pods = cli("run", own, "-f", dump, "-o", "json").json["pods"]
    assert [each["requests"]["cpu"] for each in pods] == ["500m", "500m"]


def test_logs_in_a_cluster_info_dump_may_hold_anything(tmp_path):
    whose = "logs for container app of pod default/anchor-1 ===="
    logs = f'\n==== START {whose}\n{{"kind": "Pod"\n---\nno newline==== END {whose}\n'
    first, second = (written(tmp_path, item).read_text() for item in DUMP)
    (tmp_path / "dump").write_text(first + logs + second)
    assert len(cli("why", "-f", tmp_path / "dump", "-o", "json").json["pods"]) == 1


def test_a_kafka_with_node_pools_has_only_their_brokers_at_its_own_size(tmp_path):
    kafka = custom("kafka.strimzi.io/v1", "Kafka", "bus", kafka={"replicas": 3, "resources": SIZE})
    brokers = custom("kafka.strimzi.io/v1", "KafkaNodePool", replicas=2)
    brokers["metadata"]["labels"] = {"strimzi.io/cluster": "bus"}
    pods = answer(tmp_path, "run", kafka, brokers)["pods"]
    assert [each["requests"]["cpu"] for each in pods] == ["1", "1"]


def test_knatives_older_spelling_and_kedas_pause_give_the_count(tmp_path):
    marks = {"metadata": {"annotations": {"autoscaling.knative.dev/minScale": "5"}}}
    service = custom("serving.knative.dev/v1", "Service", template=TEMPLATE | marks)
    paused = custom("keda.sh/v1alpha1", "ScaledObject", scaleTargetRef={"name": "web"})
    paused["metadata"]["annotations"] = {"autoscaling.keda.sh/paused-replicas": "7"}
    bill = answer(tmp_path, "admit", service, paused, workload("web"))["workloads"]
    assert [each["cost"]["basis"].split()[0] for each in bill] == ["5", "7"]
    assert len(answer(tmp_path, "run", service, paused, workload("web"))["pods"]) == 12


def test_instances_that_must_keep_apart_get_a_node_each(tmp_path):
    apart = {"podAntiAffinityType": "required"}
    database = custom("postgresql.cnpg.io/v1", "Cluster", instances=3, affinity=apart)
    assert len({each["node"] for each in answer(tmp_path, "run", database)["pods"]}) == 3


@pytest.mark.parametrize("command", ["admit", "run"])
def test_a_path_of_ones_own_table_that_leads_to_nothing_gets_a_warning(tmp_path, command):
    ledger = custom("db.example.com/v1", "Ledger", store={"resources": SIZE}, proxy=TEMPLATE)
    done = cli(command, "-f", written(tmp_path, ledger), "-f", OWN_TABLE)
    assert "Ledger/x has no spec.store.count, which the Operators file names" in done.err


def test_why_tells_of_an_outage_that_a_drain_will_cause(tmp_path):
    hook = with_condition(workload("hook", cpu="100m"), "ReplicaFailure", "True", "webhook is down")
    dump = *DUMP, node("n2"), hook, pod("hook-1", node="n2", owner="Deployment")
    text = cli("why", "-f", written(tmp_path, *dump)).out
    assert "That leaves deployment/hook without a Ready pod, for good." in text
