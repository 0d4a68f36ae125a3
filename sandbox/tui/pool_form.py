"""The form for a node pool."""

import re
from typing import Any

from sandbox.catalog.machines import machine_named
from sandbox.commands import Apply, Command, SetPool
from sandbox.engine.state import State
from sandbox.kinds import MOST_NODES
from sandbox.kinds.pool import Pool
from sandbox.kinds.write import given, taints_data
from sandbox.kubectl.parsing import parse_labels, whole_number
from sandbox.model.selectors import parse_taint
from sandbox.scenario.pools import pool_data, read_pool
from sandbox.tui.dialogs import Entry, FieldError
from sandbox.tui.forms import Made, Values, parsed, read_as

_OWN = {
    "scale-down-utilization-threshold": "scale in below",
    "scale-down-unneeded-time": "scale in after",
}
_MACHINE_FIELDS = ("machine", "capacity", "allocatable", "autoscaling", "specifications", "zones")
_SPECIFICATION = re.compile(r"(\S+)(?: in (\S+))?(?: priority (-?[0-9]{1,9}))?( off)?")
_SEVERAL = "for several machines: NAME [in ZONE,ZONE] [priority N] [off]; NAME …"


def _specifications(text: str) -> list[dict[str, Any]]:
    found = []
    for part in filter(None, map(str.strip, text.split(";"))):
        match = _SPECIFICATION.fullmatch(re.sub(r" *, *", ",", " ".join(part.split())))
        if not match:
            raise ValueError(_SEVERAL)
        machine, zones, priority, off = match.groups()
        machine_named(machine)
        fields = given(
            machine=machine, zones=zones and zones.split(","), priority=priority and int(priority)
        )
        found.append(fields | ({"autoscaling": False} if off else {}))
    if not found:
        raise ValueError("name a machine, such as c7n.xlarge.4")
    return found


def _machine_words(base: dict[str, Any]) -> str:
    """Empty where a machine has a size of its own, which only YAML can say."""
    specs = base.get("specifications") or [base | {"zones": None, "priority": 0}]
    if any("capacity" in spec for spec in specs):
        return ""
    return "; ".join(
        spec["machine"]
        + f" in {','.join(spec.get('zones') or ())}" * bool(spec.get("zones"))
        + f" priority {spec.get('priority')}" * bool(spec.get("priority"))
        + " off" * ("autoscaling" in spec)
        for spec in specs
    )


def _rules(text: str) -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = []
    for part in filter(None, map(str.strip, text.split(";"))):
        match = re.fullmatch(
            r'(?:(cpu|memory) above ([0-9]{1,3})%|at "(.+)") add ([0-9]{1,5}|auto)', part
        )
        if not match:
            raise ValueError('write: cpu above 70% add 1; at "0 8 * * *" add 3')
        trigger = {match[1]: int(match[2])} if match[1] else {"schedule": match[3]}
        rules.append(trigger | {"add": int(match[4]) if match[4] != "auto" else "auto"})
    return rules


def pool_form(state: State, pool: Pool | None) -> Made:
    names = state.cluster.pools
    free = next(name for n in range(1, len(names) + 2) if (name := f"pool{n}") not in names)
    base: dict[str, Any] = (
        pool_data(pool) if pool else {"name": free, "machine": "c7n.xlarge.4", "min": 0, "max": 5}
    )
    machines = _machine_words(base)
    entries = [Entry("name", "name", base["name"])] * (not pool)
    entries += [
        Entry(
            "machine",
            "machines",
            machines,
            "" if machines else "as they are; y edits their size",
            _SEVERAL,
        ),
        Entry("zones", "zones", ", ".join(base.get("zones", ())), "none, or as each machine says"),
    ]
    entries += [
        Entry(key, label, str(base.get(key, default)))
        for key, label, default in (
            ("min", "minimum", 0),
            ("max", "maximum", MOST_NODES),
            ("priority", "priority", 0),
        )
    ]
    entries += [Entry("nodes", "nodes now", "0")] * (not pool)
    entries += [
        Entry(
            "labels",
            "labels",
            " ".join(f"{key}={value}" for key, value in base.get("labels", {}).items()),
            "none; e.g. disk=ssd",
        ),
        Entry(
            "taints",
            "taints",
            " ".join(map(str, pool.taints if pool else ())),
            "none; e.g. team=ml:NoSchedule",
        ),
        *(
            Entry(
                name,
                label,
                base.get("settings", {}).get(name, ""),
                f"the cluster's: {state.autoscaler.text_of(name)}",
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
            key: parsed(values, key, lambda text: whole_number(text, -(2**31) + 1))
            for key in ("min", "max", "priority")
        }
        data |= {
            "name": values.get("name", base["name"]).strip(),
            "rules": parsed(values, "rules", _rules),
        }
        data["labels"] = dict(parsed(values, "labels", parse_labels))
        data["taints"] = parsed(
            values,
            "taints",
            lambda text: taints_data(map(parse_taint, text.replace(",", " ").split())),
        )
        data["settings"] = base.get("settings", {}) | {
            name: values[name].strip() or None for name in _OWN
        }
        if values["machine"].strip() != machines:
            data |= dict.fromkeys(_MACHINE_FIELDS) | {
                "specifications": parsed(values, "machine", _specifications)
            }
        data["zones"] = values["zones"].replace(",", " ").split()
        made = read_as(read_pool, data, [entry.key for entry in entries])[0]
        if not pool and made.name in names:
            raise FieldError("name", "there is a pool of this name already")
        nodes = (
            parsed(values, "nodes", lambda text: whole_number(text, 0, made.max)) if not pool else 0
        )
        return [Apply(made), *[SetPool(made.name, nodes=nodes)] * bool(nodes)]

    return entries, build
