"""What is written is read back as the same object."""

import json
from random import Random

from sandbox.manifests import files
from sandbox.manifests.problems import Findings
from sandbox.manifests.read import read_items, read_object
from sandbox.manifests.write import manifest, to_yaml
from sandbox.model.objects import Other
from tests.admission.pods import random_workload
from tests.helpers import ROOT

OTHERS = """
apiVersion: v1
kind: List
items:
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    scaleTargetRef: {kind: Deployment, name: web}
    maxReplicas: 5
    metrics:
    - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 300Mi}}}
    - {type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 1500m}}}
    behavior: {scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk, labels: {topology.kubernetes.io/zone: a}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: disk}}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: "y"}}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -1, preemptionPolicy: Never}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 0
    podManagementPolicy: Parallel
    updateStrategy: {type: OnDelete}
    volumeClaimTemplates: [{metadata: {name: data}}]
    template: {spec: {containers: [{name: db, image: db, resources: {requests: {memory: 0.1Gi}}}]}}
"""


def objects_in(text):
    findings = Findings()
    items = read_items(files.documents(text, "f", findings))
    findings.check()
    return [item.object for item in items]


def recorded_objects():
    for path in sorted((ROOT / "tests" / "recorded").glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            case = json.loads(line)
            if case["expect"].get("exit") != 2:
                yield from (data for data in case.get("objects", [])[-3:] if data["kind"] != "Scenario")


def test_write_then_read():
    dice = Random(1)
    objects = [read_object(data) for data in (*recorded_objects(), *(random_workload(dice) for _ in range(50)))]
    held = [one for one in dict.fromkeys([*objects, *objects_in(OTHERS)]) if not isinstance(one, Other)]
    assert len({one.ref.kind for one in held}) == 15
    for before, after in zip(held, objects_in(to_yaml(map(manifest, held))), strict=True):
        assert after == before
