"""Builds small clusters, and runs the command line in this process."""

import contextlib
import io
import json
from pathlib import Path
from typing import NamedTuple

from sandbox.cli.main import main
from sandbox.engine.engine import Engine
from sandbox.engine.hpa import hpa_memory
from sandbox.explain.events import told
from sandbox.kubectl.parsing import parse
from sandbox.model.moments import Moment
from sandbox.scenario.load import load_text
from sandbox.simulation.running import Goal, advance, until_settled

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
        run_to(engine, until)
    return engine


def run_to(engine, time_s):
    """Through the whole of that second."""
    advance(engine, Goal(Moment(time_s)))


def run_out(engine):
    """Until nothing more will change, and for a day at most."""
    advance(engine, until_settled(engine.now))


def do(engine, *lines):
    engine.submit([command for line in lines for command in parse(line)])


def events(engine, event_type, *fields):
    """When each event of a type happened, with some of its JSON fields."""
    found = [event for event in engine.log.events if event.type == event_type]
    if not fields:
        return [event.at for event in found]
    return [(event.at, *(told(event.fact).data[field] for field in fields)) for event in found]


def messages(engine):
    return [told(event.fact).message for event in engine.log.events]


# What only records when a part last looked, or caches what is compared elsewhere. These are the
# very means of skipping, so they differ between a run that skips and one that does not.
_NOT_IN_FINGERPRINT = {
    "State": {"setup", "seen", "pairs_scheduled", "hpa_roster", "_loads_by_target"},
    "Cluster": {
        "version",
        "room_version",
        "touched",
        "layout",
        "_budgets",
        "_hpas",
        "kept_allowances",
        "_changing_nodes",
        "_pool_facts",
    },
    "Log": {"keeps_all"},
    "Index": {"_owned", "_shares_groups"},
    "Meter": {"_version", "_node_prices"},
    "ClusterAutoscaler": {
        "epoch",
        "grounds",
        "kept_waits",
        "rechecks",
        "_scanned_version",
        "_wake_s",
        "_unmoved_s",
        "_before",
        "_scratch",
    },
}
_RECORDS = ("ServiceRecord", "Supplies")


def fingerprint(engine):
    """All that a user could observe of an engine or its state, or that could decide its future.

    It takes every attribute that is not listed above, so a new one cannot be forgotten.
    """
    state = getattr(engine, "state", engine)
    return _contents(state) | {
        "order": (list(state.cluster.nodes), list(state.cluster.pods)),  # ties go by it
        "hpas": {ref: hpa_memory(state, ref) for ref in state.hpas},
        "rechecks": {name: each.due_s for name, each in state.autoscaler.rechecks.items()},
    }


def _contents(value):
    name = type(value).__name__
    if name not in (*_NOT_IN_FINGERPRINT, "Names", "Revisions", "Store", *_RECORDS):
        return value
    attributes = getattr(value, "__slots__", None) or vars(value)
    left_out = _NOT_IN_FINGERPRINT.get(name, ())
    return {key: _contents(getattr(value, key)) for key in attributes if key not in left_out}
