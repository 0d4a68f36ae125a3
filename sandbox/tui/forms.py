"""The forms for pools and loads. They go through the scenario file's own readers, so both accept the same."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from sandbox.engine.commands import Apply, Command, SetPool
from sandbox.engine.parsing import parse_labels, whole_number
from sandbox.engine.state import State
from sandbox.manifests.fields import Fields
from sandbox.manifests.problems import Findings
from sandbox.manifests.write import taints_data
from sandbox.model.load import Load
from sandbox.model.objects import MOST_NODES, Ref
from sandbox.model.pool import Pool
from sandbox.model.selectors import parse_taint
from sandbox.scenario.loads import load_data, read_load
from sandbox.scenario.pools import pool_data, read_pool
from sandbox.tui.dialogs import Entry, FieldError

T = TypeVar("T")
Values = dict[str, str]
Made = tuple[list[Entry], Callable[[Values], list[Command]]]

_OWN = {"scale-down-utilization-threshold": "scale in below", "scale-down-unneeded-time": "scale in after"}


def _field(values: Values, key: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(values[key].strip())
    except ValueError as error:
        raise FieldError(key, str(error)) from None


def _read(reader: Callable[[Fields], T], data: dict[str, Any], keys: list[str]) -> T:
    findings = Findings()
    found = reader(Fields(data, "", findings))
    for problem in findings.errors[:1]:
        raise FieldError(next((key for key in keys if key in problem.field), keys[0]), problem.message)
    return found


def _rules(text: str) -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = []
    for part in filter(None, map(str.strip, text.split(";"))):
        match = re.fullmatch(r'(?:(cpu|memory) above ([0-9]{1,3})%|at "(.+)") add ([0-9]{1,5}|auto)', part)
        if not match:
            raise ValueError('write: cpu above 70% add 1; at "0 8 * * *" add 3')
        trigger = {match[1]: int(match[2])} if match[1] else {"schedule": match[3]}
        rules.append(trigger | {"add": int(match[4]) if match[4] != "auto" else "auto"})
    return rules


def pool_form(state: State, pool: Pool | None) -> Made:
    names = state.cluster.pools
    free = next(name for n in range(1, len(names) + 2) if (name := f"pool{n}") not in names)
    base: dict[str, Any] = pool_data(pool) if pool else {"name": free, "machine": "c7n.xlarge.4", "min": 0, "max": 5}
    simple = "specifications" not in base
    entries = [Entry("name", "name", base["name"])] * (not pool)
    if simple:
        entries += [Entry("machine", "machine", base.get("machine", ""), "its own capacity; y edits that")]
        entries += [Entry("zones", "zones", ", ".join(base.get("zones", ())), "none")]
    entries += [
        Entry(key, label, str(base.get(key, default)))
        for key, label, default in (("min", "minimum", 0), ("max", "maximum", MOST_NODES), ("priority", "priority", 0))
    ]
    entries += [Entry("nodes", "nodes now", "0")] * (not pool)
    entries += [
        Entry(
            "labels",
            "labels",
            " ".join(f"{key}={value}" for key, value in base.get("labels", {}).items()),
            "none; e.g. disk=ssd",
        ),
        Entry("taints", "taints", " ".join(map(str, pool.taints if pool else ())), "none; e.g. team=ml:NoSchedule"),
        *(
            Entry(
                name, label, base.get("settings", {}).get(name, ""), f"the cluster's: {state.autoscaler.text_of(name)}"
            )
            for name, label in _OWN.items()
        ),
        Entry(
            "rules",
            "rules",
            "; ".join(map(str, pool.rules if pool else ())),
            'none; e.g. cpu above 70% add 1; at "0 8 * * *" add 3',
        ),
    ]

    def build(values: Values) -> list[Command]:
        data = base | {
            key: _field(values, key, lambda text: whole_number(text, -(2**31) + 1))
            for key in ("min", "max", "priority")
        }
        data |= {"name": values.get("name", base["name"]).strip(), "rules": _field(values, "rules", _rules)}
        data["labels"] = dict(_field(values, "labels", parse_labels))
        data["taints"] = _field(
            values, "taints", lambda text: taints_data(map(parse_taint, text.replace(",", " ").split()))
        )
        data["settings"] = base.get("settings", {}) | {name: values[name].strip() or None for name in _OWN}
        if simple:
            data["zones"] = values["zones"].replace(",", " ").split()
            if values["machine"].strip() != base.get("machine", ""):
                data |= {"machine": values["machine"].strip(), "capacity": None, "allocatable": None}
        made = _read(read_pool, data, [entry.key for entry in entries])[0]
        if not pool and made.name in names:
            raise FieldError("name", "there is a pool of this name already")
        nodes = _field(values, "nodes", lambda text: whole_number(text, 0, made.max)) if not pool else 0
        return [Apply(made), *[SetPool(made.name, nodes=nodes)] * bool(nodes)]

    return entries, build


_SHAPES = "2 | 1 to 4 over 10m | wave 1 to 4 every 24h | 0s=1 5m=4"


def _shape(text: str, now_s: int) -> dict[str, Any]:
    if match := re.fullmatch(r"wave (\S+) to (\S+) every (\S+)", text):
        return {"wave": dict(zip(("low", "high", "period"), match.groups(), strict=True))}
    if match := re.fullmatch(r"(\S+) to (\S+) over (\S+)", text):
        return {"ramp": dict(zip(("from", "to", "over"), match.groups(), strict=True)) | {"start": f"{now_s}s"}}
    if "=" in text:
        return {"steps": [dict(zip(("at", "value"), step.split("=", 1), strict=False)) for step in text.split()]}
    if not text or " " in text:
        raise ValueError(f"write one of: {_SHAPES}")
    return {"constant": text}


def load_form(state: State, target: Ref, load: Load | None) -> Made:
    old = load_data(load) if load else {}
    entries = [
        Entry("load", "total load", old.get("constant", "" if load else "1"), _SHAPES),
        Entry("resource", "of", old.get("resource", "cpu"), "cpu, memory or custom"),
        Entry("name", "name", old.get("name", target.name)),
    ]

    def build(values: Values) -> list[Command]:
        data = {"name": values["name"].strip(), "target": str(target), "resource": values["resource"].strip()}
        shape = _field(values, "load", lambda text: _shape(text, state.now))
        return [Apply(_read(lambda fields: read_load(fields, None), data | shape, [entry.key for entry in entries]))]

    return entries, build
