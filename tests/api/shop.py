"""A Deployment that says much more than the sandbox models, and a small cluster for it."""

import copy
import json
import shlex

from sandbox import Simulation
from tests.helpers import pool, scenario, written

_WEB = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web", "annotations": {"team": "shop"}},
    "spec": {
        "replicas": 2,
        "minReadySeconds": 3,
        "selector": {"matchLabels": {"app": "web"}},
        "template": {
            "metadata": {"labels": {"app": "web"}, "annotations": {"scrape": "true"}},
            "spec": {
                "serviceAccountName": "web",
                "containers": [
                    {
                        "name": "app",
                        "image": "web:1",
                        "env": [{"name": "MODE", "value": "live"}, {"name": "LOG", "value": "on"}],
                        "ports": [{"name": "http", "containerPort": 8080}],
                        "readinessProbe": {"httpGet": {"path": "/up", "port": "http"}},
                        "volumeMounts": [{"name": "conf", "mountPath": "/etc/web"}],
                        "resources": {"requests": {"cpu": "0.1", "memory": "100Mi"}},
                    },
                    {"name": "proxy", "image": "proxy:1", "args": ["--quiet"]},
                ],
                "volumes": [{"name": "conf", "configMap": {"name": "conf"}}],
            },
        },
    },
}


def web():
    return copy.deepcopy(_WEB)


def containers(item):
    spec = item["spec"]
    return spec.get("template", item)["spec"]["containers"]


def cluster(folder, *objects, **spec):
    path = written(folder, scenario(pool(nodes=3, min=3), **spec), *objects)
    return Simulation.open(path)


def patch(sim, what, change, patch_type="strategic"):
    return sim.kubectl(f"patch {what} --type={patch_type} -p {shlex.quote(json.dumps(change))}")


def set_mode(sim, mode, what="deployment/web"):
    container = {"name": "app", "env": [{"name": "MODE", "value": mode}]}
    return patch(sim, what, {"spec": {"template": {"spec": {"containers": [container]}}}})


def names(items):
    return [item["metadata"]["name"] for item in items]


def reopened(sim, folder):
    sim.save(folder / "saved.yaml")
    return Simulation.open(folder / "saved.yaml")
