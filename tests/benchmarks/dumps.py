"""Objects as `kubectl get -o json` prints them from a running cluster, with all their bulk."""

import hashlib
import json
import random
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from sandbox.model import keys

Data = dict[str, Any]
ZONES = ("zone-a", "zone-b", "zone-c")
_THEN = "2026-01-05T08:00:00Z"
_NODE_MILLI = 15_890


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def _metadata(name: str, namespace: str | None, **fields: Any) -> Data:
    fixed = {
        "creationTimestamp": _THEN,
        "name": name,
        "resourceVersion": "1234567",
        "uid": f"u{digest(name, 31)}",
    }
    return fixed | ({"namespace": namespace} if namespace else {}) | fields


def _condition(kind: str, status: str = "True") -> Data:
    return {"lastProbeTime": None, "lastTransitionTime": _THEN, "status": status, "type": kind}


def node(
    name: str, labels: dict[str, str], cpu_milli: int = _NODE_MILLI, zone: str = ZONES[0]
) -> Data:
    cores = -(-cpu_milli // 1000)
    size = {
        "cpu": str(cores),
        "ephemeral-storage": "100Gi",
        "memory": f"{4 * cores}Gi",
        "pods": "110",
    }
    labels = {keys.HOSTNAME: name, keys.OS: "linux", keys.ARCH: "amd64", keys.ZONE: zone} | labels
    pressures = [_condition(f"{kind}Pressure", "False") for kind in ("Memory", "Disk", "PID")]
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": _metadata(
            name, None, labels=labels, annotations={"node.alpha.kubernetes.io/ttl": "0"}
        ),
        "spec": {"podCIDR": "10.4.0.0/24", "providerID": f"cloud:///{zone}/{name}"},
        "status": {
            "allocatable": size | {"cpu": f"{cpu_milli}m"},
            "capacity": size,
            "conditions": [*pressures, _condition("Ready")],
            "images": [
                {"names": [f"images.example/i{n}@sha256:{digest(name, 64)}"], "sizeBytes": n}
                for n in range(20)
            ],
            "nodeInfo": {"kubeletVersion": "v1.31.4", "operatingSystem": "linux"},
        },
    }


def template(
    app: str, cpu_milli: int, annotations: dict[str, str] | None = None, **spec: Any
) -> Data:
    probe = {
        "failureThreshold": 3,
        "httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"},
        "periodSeconds": 10,
    }
    container = {
        "args": ["--listen=:8080", f"--name={app}"],
        "env": [{"name": f"SETTING_{n}", "value": f"v{digest(app, 8 + n)}"} for n in range(6)],
        "image": f"images.example/{app}:1.0",
        "imagePullPolicy": "IfNotPresent",
        "livenessProbe": probe,
        "name": "app",
        "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
        "readinessProbe": dict(probe, httpGet=dict(probe["httpGet"])),
        "resources": {
            "limits": {"memory": f"{2 * cpu_milli}Mi"},
            "requests": {"cpu": f"{cpu_milli}m"},
        },
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    }
    defaults = {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
    }
    return {
        "metadata": {
            "annotations": {"prometheus.io/scrape": "true"} | (annotations or {}),
            "labels": {"app": app},
        },
        "spec": {"containers": [container], "terminationGracePeriodSeconds": 30} | defaults | spec,
    }


def _owned_by(owner: Data) -> list[Data]:
    named = {"name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}
    return [{"apiVersion": owner["apiVersion"], "controller": True, "kind": owner["kind"]} | named]


def controller(
    kind: str, name: str, namespace: str, made: Data, replicas: int | None = None
) -> Data:
    spec = {"selector": {"matchLabels": dict(made["metadata"]["labels"])}, "template": made}
    spec |= {} if replicas is None else {"replicas": replicas}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": _metadata(name, namespace),
        "spec": spec,
    }


def pod(
    name: str, namespace: str, made: Data, node_name: str | None, owner: Data | None = None
) -> Data:
    token = f"kube-api-access-{digest(name, 5)}"
    mount = {
        "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount",
        "name": token,
        "readOnly": True,
    }
    sources = [
        {"serviceAccountToken": {"path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt"}},
    ]
    lenient = [
        {"effect": "NoExecute", "key": key, "operator": "Exists", "tolerationSeconds": 300}
        for key in (keys.NOT_READY, keys.UNREACHABLE)
    ]
    spec = made["spec"] | {
        "containers": [
            container | {"volumeMounts": [mount]} for container in made["spec"]["containers"]
        ],
        "tolerations": made["spec"].get("tolerations", []) + lenient,
        "volumes": [
            *made["spec"].get("volumes", []),
            {"name": token, "projected": {"sources": sources}},
        ],
    }
    status: Data = {"conditions": [_condition("PodScheduled", "False")], "phase": "Pending"}
    if node_name:
        spec["nodeName"] = node_name
        started = {
            "containerID": f"containerd://{digest(name, 64)}",
            "name": "app",
            "ready": True,
            "restartCount": 0,
        }
        status = {
            "conditions": [
                _condition(kind)
                for kind in ("Initialized", "Ready", "ContainersReady", "PodScheduled")
            ],
            "containerStatuses": [started | {"state": {"running": {"startedAt": _THEN}}}],
            "hostIP": "10.0.0.1",
            "phase": "Running",
            "podIP": "10.4.0.1",
            "qosClass": "Burstable",
            "startTime": _THEN,
        }
    metadata = _metadata(name, namespace, **made["metadata"]) | (
        {"ownerReferences": _owned_by(owner)} if owner else {}
    )
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def deployment(
    name: str, made: Data, homes: list[str | None], namespace: str = "default"
) -> list[Data]:
    """With its ReplicaSet, and a pod for each home. A pod whose home is None is pending."""
    owner, suffix = (
        controller("Deployment", name, namespace, made, len(homes)),
        f"h{digest(name, 9)}",
    )
    labels = made["metadata"]["labels"] | {"pod-template-hash": suffix}
    hashed = made | {"metadata": made["metadata"] | {"labels": labels}}
    replica_set = controller("ReplicaSet", f"{name}-{suffix}", namespace, hashed, len(homes))
    replica_set["metadata"]["ownerReferences"] = _owned_by(owner)
    pods = [
        pod(f"{name}-{suffix}-x{n}", namespace, hashed, home, replica_set)
        for n, home in enumerate(homes)
    ]
    return [owner, replica_set, *pods]


def daemon_set(
    name: str, made: Data, homes: Iterable[str], namespace: str = keys.KUBE_SYSTEM
) -> list[Data]:
    owner = controller("DaemonSet", name, namespace, made)
    found = [owner]
    for home in homes:
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [home]}]}
        tied = {
            "nodeAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}
            }
        }
        own = made | {"spec": made["spec"] | {"affinity": tied}}
        found.append(pod(f"{name}-{digest(home, 8)}", namespace, own, home, owner))
    return found


def budget(name: str, namespace: str = "default", **spec: Any) -> Data:
    spec = {"selector": {"matchLabels": {"app": name}}} | spec
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": _metadata(name, namespace),
        "spec": spec,
    }


def production(share: float = 1, slack: float = 0) -> Iterator[Data]:
    """1,000 nodes and 30,000 pods that an autoscaler has looked after.

    One node in 25 is nearly idle, and blocked. Every node has three DaemonSet pods. Of the 900 or
    so Deployments, a third have a budget, a quarter spread over the zones and a tenth would rather
    not share a node. One Deployment's pods are too large for any pool. `slack` is the share of the
    other nodes that hold only small pods, as after a peak, and so go by themselves.
    """
    rng = random.Random(1)
    names = [f"ip-10-0-{n // 250}-{n % 250}.internal" for n in range(int(1000 * share))]
    for n, name in enumerate(names):
        labels = {"eks.amazonaws.com/nodegroup": f"group{n % 4}", keys.INSTANCE_TYPE: "m5.4xlarge"}
        yield node(name, labels, zone=ZONES[n % 3])
    for agent in ("network", "proxy", "logs"):
        yield from daemon_set(
            agent, template(agent, 100, tolerations=[{"operator": "Exists"}]), names
        )

    held, busy = names[::25], [name for n, name in enumerate(names) if n % 25]
    yield from deployment("dns", template("dns", 100), held[0::4], keys.KUBE_SYSTEM)
    yield from deployment(
        "cache", template("cache", 500, volumes=[{"name": "tmp", "emptyDir": {}}]), held[1::4]
    )
    yield from deployment(
        "worker", template("worker", 500, {keys.SAFE_TO_EVICT: "false"}), held[2::4]
    )
    yield from deployment("ledger", template("ledger", 500), held[3::4])
    yield budget("ledger", maxUnavailable=0)
    yield from deployment("trainer", template("trainer", 16_000), [None, None])

    spare, busy = busy[: int(slack * len(busy))], busy[int(slack * len(busy)) :]
    homes = [name for _ in range(28) for name in rng.sample(busy, len(busy))] + rng.sample(
        busy, len(busy) // 12
    )
    small_from = len(homes)
    homes += [name for _ in range(28) for name in rng.sample(spare, len(spare))]
    for number, start in enumerate(range(0, len(homes), 30)):
        app, namespace = f"service{number}", f"team{number % 40}"
        own = {"labelSelector": {"matchLabels": {"app": app}}}
        spec: Data = {}
        if number % 4 == 0:
            spread = {"maxSkew": 1, "topologyKey": keys.ZONE, "whenUnsatisfiable": "ScheduleAnyway"}
            spec["topologySpreadConstraints"] = [own | spread]
        if number % 10 == 1:
            term = {"weight": 100, "podAffinityTerm": own | {"topologyKey": keys.HOSTNAME}}
            spec["affinity"] = {
                "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}
            }
        cpu_milli = 300 + 50 * (number % 6) if start < small_from else 100
        yield from deployment(
            app, template(app, cpu_milli, **spec), homes[start : start + 30], namespace
        )
        if number % 3 == 0:
            yield budget(app, namespace, maxUnavailable="10%")


def write_list(path: Path, items: Iterable[Data]) -> Path:
    """As one List, in JSON or YAML by the path's suffix, holding one item in memory at a time."""
    with path.open("w") as stream:
        if path.suffix == ".json":
            stream.write('{\n    "apiVersion": "v1",\n    "items": [')
            for number, item in enumerate(items):
                text = textwrap.indent(json.dumps(item, indent=4, sort_keys=True), " " * 8)
                stream.write(f"{',' if number else ''}\n{text}")
            stream.write('\n    ],\n    "kind": "List"\n}\n')
        else:
            stream.write("apiVersion: v1\nitems:\n")
            for item in items:  # through JSON, so that shared values do not become aliases
                yaml.dump([json.loads(json.dumps(item))], stream, yaml.CSafeDumper)
            stream.write("kind: List\n")
    return path
