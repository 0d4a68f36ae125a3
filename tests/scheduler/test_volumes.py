"""Claims, volumes, classes and attach limits, from manifests to where pods end up."""

import pytest

from sandbox import Simulation
from sandbox.engine.engine import Engine
from sandbox.model import keys
from sandbox.model.value import replace
from sandbox.scenario.dumps.anonymize import anonymized
from sandbox.scenario.load import load
from tests.helpers import (
    do,
    engine_of,
    events,
    loaded,
    messages,
    pod,
    pool,
    run_to,
    scenario,
    workload,
    written,
)

TWO_ZONES = scenario(pool(nodes=2, zones=["a", "b"]), profile="none")


def storage_class(provisioner="csi", mode="WaitForFirstConsumer", **fields):
    head = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "disk"}}
    return head | {"provisioner": provisioner, "volumeBindingMode": mode} | fields


def claim(name, status=None, **spec):
    spec = {"storageClassName": "disk", "resources": {"requests": {"storage": "5Gi"}}} | spec
    head = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}}
    return head | {"spec": spec, "status": status}


def local_volume(name, node, size="10Gi"):
    term = {"matchExpressions": [{"key": keys.HOSTNAME, "operator": "In", "values": [node]}]}
    spec = {
        "storageClassName": "disk",
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": size},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name},
        "spec": spec,
    }


def user(name, *claims, **spec):
    volumes = [{"name": each, "persistentVolumeClaim": {"claimName": each}} for each in claims]
    return pod(name, owner=None, volumes=volumes, **spec)


def homes(engine):
    return {each.name: each.node for each in engine.state.cluster.pods.values()}


def test_each_claim_takes_a_free_volume_of_its_own_that_is_large_enough():
    engine = engine_of(
        TWO_ZONES,
        storage_class("kubernetes.io/no-provisioner"),
        local_volume("small", "std-1", size="1Gi"),
        local_volume("large", "std-2"),
        *map(claim, ("one", "two", "three", "four")),
        user("greedy", "three", "four"),
        user("first", "one"),
        user("second", "two"),
        until=0,
    )
    assert homes(engine) == {"greedy": "", "first": "std-2", "second": ""}
    assert "2 node(s) didn't find available persistent volumes to bind" in messages(engine)[-1]


def test_a_stateful_sets_claims_follow_their_templates_class():
    allowed = [{"matchLabelExpressions": [{"key": keys.ZONE, "values": ["b"]}]}]
    templates = {"volumeClaimTemplates": [claim("data")]}
    database = workload("db", 2, kind="StatefulSet", outer=templates)
    engine = engine_of(TWO_ZONES, storage_class(allowedTopologies=allowed), database, until=0)
    assert homes(engine) == {"db-0": "std-2", "db-1": "std-2"}


@pytest.mark.parametrize(("status", "home"), [(None, "std-1"), ({"phase": "Pending"}, "")])
def test_an_immediate_claim_holds_its_pod_only_if_it_was_seen_to_be_stuck(status, home):
    objects = (storage_class(mode="Immediate"), claim("data", status), user("db", "data"))
    assert homes(engine_of(TWO_ZONES, *objects, until=0)) == {"db": home}


def test_editing_a_new_claim_does_not_make_it_stuck(tmp_path):
    path = written(tmp_path, TWO_ZONES, storage_class(mode="Immediate"), claim("data"))
    simulation = Simulation.open(path)
    simulation.kubectl("label pvc/data team=shop")
    simulation.apply(user("db", "data"))
    simulation.run("10s")
    assert simulation.get("pod/db")["spec"]["nodeName"] == "std-1"


def test_a_claim_for_one_pod_passes_to_a_pod_that_preempts_its_holder():
    engine = engine_of(
        TWO_ZONES,
        claim("data", accessModes=["ReadWriteOncePod"]),
        user("holder", "data", node="std-2"),
        user("urgent", "data", priority=10),
        until=0,
    )
    assert events(engine, "Preempted", "pod") == [(0, "default/holder")]
    assert homes(engine) == {"urgent": "std-2"}


def test_an_ephemeral_volume_is_a_claim_that_comes_and_goes_with_its_pod():
    web = workload("web", 3, volumes=[{"name": "scratch", "ephemeral": {}}])
    engine = engine_of(TWO_ZONES, web, until=0)
    cluster = engine.state.cluster
    assert list(cluster.layout.storage.claims) == [f"default/web-{n}-scratch" for n in (1, 2, 3)]
    do(engine, "scale deployment/web --replicas=0")
    run_to(engine, 10)
    assert list(engine.state.cluster.objects) == []


def test_faults_in_what_used_to_be_only_stored_are_warnings():
    faulty = (storage_class(mode="Later"), claim("data", accessModes="ReadWriteOnce"))
    fields = [warning.field for warning in loaded(TWO_ZONES, *faulty).warnings]
    assert fields == ["volumeBindingMode", "spec.accessModes"]


@pytest.mark.parametrize("preset", ["disks", "balance"])
def test_anonymizing_keeps_limits_and_priorities(preset):
    def story(setup):
        replicas = {"disks": 4, "balance": 12}[preset]
        engine = Engine(replace(setup, timeline=()))
        last = list(engine.state.cluster.workloads)[-1]
        do(engine, f"scale {last} --replicas={replicas}")
        run_to(engine, 600)
        return events(engine, "ScaleOut", "count")

    given = load(preset)
    assert len(story(given.setup)) > 1
    assert story(anonymized(given)[0].setup) == story(given.setup)


def test_get_says_what_each_storage_object_does():
    simulation = Simulation.open("disks")
    assert "makes volumes for any node" in simulation.kubectl("get sc")
    assert "attaches up to 2 volumes of disk.csi.example.com" in simulation.kubectl("get csinodes")
    assert "reached from zone-a" in simulation.kubectl("get pv")
    assert "bound to default-reports" in simulation.kubectl("get pvc")
