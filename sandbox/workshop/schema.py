"""The JSON Schema of scenario, lesson and demo files, for editors. The readers' tables say which fields there are."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from sandbox.admission.rules import RULE_SETS
from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.settings import NOT_MODELLED, SETTINGS
from sandbox.commands import FAULTS
from sandbox.documents.versions import API_VERSION, GROUP, OWN_KINDS
from sandbox.model.quantity import CPU, MEMORY
from sandbox.scenario import pools
from sandbox.scenario.expect import COMPARISONS, MEASURES
from sandbox.scenario.loads import SHAPES
from sandbox.scenario.scenario import SPEC_FIELDS, TIMING_FIELDS
from sandbox.scenario.timeline import VERBS
from sandbox.workshop.lesson import (
    CHOICE_FIELDS,
    LESSON_FIELDS,
    LESSON_VIEWS,
    NEEDED,
    PREDICTION_FIELDS,
)
from sandbox.workshop.script import DEMO_FIELDS, STEP_FIELDS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_FLAG: Schema = {"type": "boolean"}
_INTEGER: Schema = {"type": "integer"}
_COUNT: Schema = {"type": "integer", "minimum": 0}
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}


def _defined(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


_DURATION = _defined("duration")


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _map(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def _enum(names: Iterable[str]) -> Schema:
    return {"enum": list(names)}


def _record(
    names: Iterable[str], shapes: Mapping[str, Schema], needed: Iterable[str] = ()
) -> Schema:
    """Just these fields. One that has no shape here is a single value."""
    properties = {name: shapes.get(name, _SCALAR) for name in names}
    record = {"type": "object", "properties": properties, "additionalProperties": False}
    return record | ({"required": required} if (required := list(needed)) else {})


def _exactly_one(names: Iterable[str]) -> Schema:
    return {"oneOf": [{"required": [name]} for name in names]}


def _settings(of_pool: bool) -> Schema:
    known = {
        s.name: _SCALAR | {"description": s.title}
        for s in SETTINGS.values()
        if s.per_pool or not of_pool
    }
    return _record([*known, *(() if of_pool else sorted(NOT_MODELLED))], known)


def _pool() -> Schema:
    machine = {
        "machine": _TEXT,
        "capacity": _map(_SCALAR),
        "allocatable": _map(_SCALAR),
        "zones": _list(_TEXT),
        "priority": _INTEGER,
        "autoscaling": _FLAG,
    }
    triggers = {CPU: _COUNT, MEMORY: _COUNT, "schedule": _TEXT}
    rule = _record([*triggers, "add"], triggers | {"add": {"anyOf": [_COUNT, {"const": "auto"}]}})
    shapes = {
        **machine,
        **dict.fromkeys(("nodes", "min", "max"), _COUNT),
        "specifications": _list(_record(pools.SPEC_FIELDS, machine)),
        "labels": _map(_TEXT),
        "taints": _list(_record(("key", "value", "effect", "timeAdded"), {}, ("key", "effect"))),
        "settings": _settings(of_pool=True),
        "rules": _list(rule | _exactly_one(triggers)),
        "provisioned": _FLAG,
    }
    return _record(pools.POOL_FIELDS, shapes, ["name"])


def _load() -> Schema:
    times = dict.fromkeys(("at", "start", "over", "period", "peak"), _DURATION)
    shapes = {
        "resource": _enum((CPU, MEMORY, "custom")),
        "percent": _COUNT,
        "steps": _list(_record(("at", "value"), times, ("at", "value"))),
        "ramp": _record(("from", "to", "start", "over"), times, ("from", "to", "over")),
        "wave": _record(("low", "high", "period", "peak"), times, ("low", "high")),
    }
    return _record(
        ("name", "target", "resource", "percent", *SHAPES), shapes, ["target"]
    ) | _exactly_one(SHAPES)


def _entry() -> Schema:
    shapes = {
        "at": _DURATION,
        "until": _DURATION,
        "replicas": _COUNT,
        "apply": {"type": "object"},
        "fault": _enum(FAULTS),
        "nodePool": _defined("pool"),
        "load": _defined("load"),
        "do": _TEXT | {"description": "A command, as typed after : in the app"},
    }
    names = ["at", *VERBS, *(name for names in VERBS.values() for name in names)]
    return _record(names, shapes, ["at"]) | _exactly_one(VERBS)


def _expectation() -> Schema:
    shapes = {name: _TEXT | {"description": measure.about} for name, measure in MEASURES.items()}
    names = (*MEASURES, *COMPARISONS, "container", "path", "at", "say")
    return _record(names, shapes | {"at": _DURATION}) | _exactly_one(MEASURES)


def _scenario() -> Schema:
    autoscaler = {"profile": _enum(PROFILES), "settings": _settings(of_pool=False)}
    shapes = {
        "description": _TEXT,
        "admission": _enum(RULE_SETS),
        "autoscaler": _record(autoscaler, autoscaler),
        "timing": _record(TIMING_FIELDS, dict.fromkeys(TIMING_FIELDS, _DURATION)),
        "nodePools": _list(_defined("pool")),
        "loads": _list(_defined("load")),
        "timeline": _list(_defined("entry")),
        "expect": _list(_defined("expectation")),
    }
    return _record(SPEC_FIELDS, shapes)


def _lesson() -> Schema:
    prediction = {
        "measure": _defined("expectation"),
        "choices": _list(_record(CHOICE_FIELDS, {"say": _TEXT}, ["say"])),
    }
    shapes = {
        "view": _enum(LESSON_VIEWS),
        "prediction": _record(PREDICTION_FIELDS, prediction, PREDICTION_FIELDS),
        "run": _DURATION,
        "by": _DURATION,
        "goals": _list(_defined("expectation")),
        "hints": _list(_TEXT),
        "solution": _list(_defined("entry")),
    }
    return _record(LESSON_FIELDS, shapes, NEEDED)


def _demo() -> Schema:
    step = _record(STEP_FIELDS, dict.fromkeys(STEP_FIELDS, _TEXT) | {"wait": _DURATION})
    return _record(
        DEMO_FIELDS,
        {"theme": _enum(("dark", "light")), "ascii": _FLAG, "steps": _list(step)},
        ["steps"],
    )


def _where(field: str, value: Schema, then: Schema) -> Schema:
    return {
        "if": {"type": "object", "properties": {field: value}, "required": [field]},
        "then": then,
    }


def schema() -> Schema:
    """Of one document. A Kubernetes object passes as it is."""
    top = {
        "apiVersion": {"const": API_VERSION},
        "kind": _enum(OWN_KINDS),
        "metadata": {"type": "object", "properties": {"name": _TEXT}},
        "spec": {"type": "object"},
    }
    kinds = {
        "Scenario": {
            "properties": {"metadata": {"required": ["name"]}, "spec": _scenario()},
            "required": ["metadata"],
        },
        "Lesson": {"properties": {"spec": _lesson()}, "required": ["spec"]},
        "Demo": {"properties": {"spec": _demo()}, "required": ["spec"]},
    }
    own = _record(top, top, ["kind"]) | {
        "allOf": [_where("kind", {"const": kind}, s) for kind, s in kinds.items()]
    }
    duration = {"type": "string", "pattern": r"^(0|([0-9.]+(ms|h|m|s))+)$"}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A document in an autopilot-sandbox scenario, lesson or demo file",
        **_where("apiVersion", {"type": "string", "pattern": f"^{GROUP}/"}, own),
        "definitions": {
            "duration": {
                "description": "Such as 90s, 10m or 1h30m",
                "anyOf": [duration, {"const": 0}],
            },
            "pool": _pool(),
            "load": _load(),
            "entry": _entry(),
            "expectation": _expectation(),
        },
    }


def schema_text() -> str:
    return json.dumps(schema(), indent=1) + "\n"
