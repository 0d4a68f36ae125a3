"""Builds small clusters, and runs the command line in this process."""

import contextlib
import io
import json
from pathlib import Path
from typing import NamedTuple

from sandbox.cli.main import main
from sandbox.engine.engine import Engine
from sandbox.kubectl.parsing import parse
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S
from sandbox.scenario.load import load_text

ROOT = Path(__file__).parent.parent
INSTANT = {"nodeBoot": "60s", "nodeDelete": "0s", "podStart": "0s", "podStop": "0s"}


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*words):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Done(status, out.getvalue(), err.getvalue())


def text_of(*objects):
    return "\n---\n".join(json.dumps(item, indent=1) for item in objects)


def written(folder, *objects, name="input.yaml"):
    path = folder / name
    path.write_text(text_of(*objects))
    return path


def container(cpu=None, memory=None, name="app", **fields):
    requests = {key: value for key, value in (("cpu", cpu), ("memory", memory)) if value}
    return {"name": name, "image": "app", "resources": {"requests": requests}} | fields


def pod(name, cpu="100m", memory="128Mi", node=None, owner="ReplicaSet", meta=None, **spec):
    app = name.rpartition("-")[0] or name
    owners = (
        [{"apiVersion": "apps/v1", "kind": owner, "name": app, "controller": True}] if owner else []
    )
    metadata = {"name": name, "labels": {"app": app}, "ownerReferences": owners} | (meta or {})
    spec = {"containers": [container(cpu, memory)], "nodeName": node} | spec
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def workload(
    name, replicas=1, cpu="1", memory="1Gi", kind="Deployment", outer=None, marks=None, **spec
):
    template = {
        "metadata": {"labels": {"app": name}, "annotations": marks},
        "spec": {"containers": [container(cpu, memory)]} | spec,
    }
    body = {"template": template, "selector": {"matchLabels": {"app": name}}}
    body |= (
        {"parallelism": replicas}
        if kind == "Job"
        else {}
        if kind == "DaemonSet"
        else {"replicas": replicas}
    )
    version = "batch/v1" if kind == "Job" else "apps/v1"
    return {
        "apiVersion": version,
        "kind": kind,
        "metadata": {"name": name},
        "spec": body | (outer or {}),
    }


def budget(name, **spec):
    spec = {"selector": {"matchLabels": {"app": name}}} | spec
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": name},
        "spec": spec,
    }


def pool(name="std", nodes=0, cpu=4, **fields):
    size = (
        {}
        if {"machine", "specifications"} & fields.keys()
        else {"capacity": {"cpu": cpu, "memory": f"{4 * cpu}Gi"}}
    )
    return {"name": name, "nodes": nodes, "max": 10} | size | fields


def scenario(*pools, profile="cce", settings=None, **spec):
    spec = {
        "autoscaler": {"profile": profile, "settings": settings},
        "timing": INSTANT,
        "nodePools": pools,
    } | spec
    return {
        "apiVersion": "autopilot-sandbox/v1",
        "kind": "Scenario",
        "metadata": {"name": "test"},
        "spec": spec,
    }


def loaded(*objects):
    return load_text(text_of(*objects), "test")


def engine_of(*objects, until=None):
    engine = Engine(loaded(*objects).setup)
    if until is not None:
        engine.run_to(until)
    return engine


def run_out(engine):
    """Until nothing more will change, and for a day at most."""
    limit = Moment(engine.now + DAY_S)
    while not engine.settled and engine.step(limit):
        pass


def do(engine, *lines):
    engine.submit([command for line in lines for command in parse(line)])


def events(engine, kind, *fields):
    """When each event of a type happened, with some of its fields."""
    found = [event for event in engine.log.events if event.kind == kind]
    return [
        (event.at, *(event.data[field] for field in fields)) if fields else event.at
        for event in found
    ]


def fingerprint(engine):
    """All that a user could observe of an engine, or that could decide its future."""
    cluster, autoscaler = engine.cluster, engine.autoscaler
    return {
        "moment": engine.moment,
        "nodes": list(cluster.nodes.values()),
        "pods": list(cluster.pods.values()),
        "workloads": cluster.workloads,
        "pools": cluster.pools,
        "events": engine.log.events,
        "unneeded": autoscaler.unneeded,
        "blocked": autoscaler.blocked,
        "rechecks": {name: recheck.due_s for name, recheck in autoscaler.rechecks.items()},
        "timers": (
            autoscaler.cooldowns,
            autoscaler.backoffs,
            autoscaler.unready_since,
            autoscaler.owed,
        ),
        "settings": (engine.rules, autoscaler.profile.name, autoscaler.settings),
        "others": (
            engine.faults,
            engine.loads,
            engine.hpas,
            engine.emptying,
            engine.denied,
            engine.meter.samples,
        ),
    }
