"""Node pools in a scenario file, in and out."""

from typing import Any

from sandbox.autoscalers.settings import check_setting
from sandbox.catalog.machines import DISK_BYTES, machine_named
from sandbox.documents.fields import MOST_INT32, Fields, label_fault
from sandbox.kinds import MOST_NODES
from sandbox.kinds.pool import Pool, Rule, Spec
from sandbox.kinds.read import read_taints
from sandbox.kinds.read_pod import read_amounts
from sandbox.kinds.write import given, resources_data, taints_data
from sandbox.model import keys
from sandbox.model.cron import valid_schedule
from sandbox.model.frozen import FrozenMap
from sandbox.model.quantity import CPU, MEMORY, PODS, STORAGE
from sandbox.model.resources import Resources

MOST_RULES = 10
SPEC_FIELDS = ("machine", "capacity", "allocatable", "zones", "priority", "autoscaling")
POOL_FIELDS = (
    "name",
    *SPEC_FIELDS,
    "specifications",
    "nodes",
    "min",
    "max",
    "labels",
    "taints",
    "settings",
    "rules",
    "provisioned",
)


def read_settings(holder: Fields, of_pool: bool = False) -> FrozenMap[str, str]:
    fields = holder.child("settings")

    def checked(name: str) -> str:
        def check(text: str) -> str:
            check_setting(name, text, of_pool)
            return text

        return fields.parsed(name, check, "")

    return FrozenMap({name: text for name in fields.data if (text := checked(name))})


def read_pool(fields: Fields) -> tuple[Pool, int]:
    """The pool, and how many nodes it starts with."""
    fields.only(POOL_FIELDS)
    fields.need("name")
    name, labels = fields.text("name"), fields.labels()
    if fault := label_fault(keys.POOL, name):
        fields.error("name", fault)
    zones = fields.texts("zones") or (labels.get(keys.ZONE, ""),)
    if "specifications" in fields:
        specs = [
            spec
            for item in fields.each("specifications")
            for spec in _specs(item, zones, own_priority=True)
        ]
        for key in ("machine", "capacity", "allocatable", "autoscaling"):
            if key in fields:
                fields.error(key, "with specifications, this belongs in each of them")
        fields.need("specifications")
    else:
        specs = _specs(fields, zones, own_priority=False)
    if len({spec.name for spec in specs}) < len(specs):
        fields.error(
            "specifications" if "specifications" in fields else "zones",
            "the same machine and zone stand twice",
        )
    least = fields.integer("min", most=MOST_NODES)
    pool = Pool(
        name,
        tuple(specs),
        least,
        fields.integer("max", MOST_NODES, most=MOST_NODES),
        fields.integer("priority", least=-MOST_INT32),
        labels,
        read_taints(fields),
        read_settings(fields, of_pool=True),
        tuple(map(_rule, fields.each("rules"))),
        fields.flag("provisioned"),
    )
    if pool.min > pool.max:
        fields.error("min", f"the minimum of {pool.min} is above the maximum of {pool.max}")
    if fault := rules_fault(pool.rules):
        fields.error("rules", fault)
    return pool, fields.integer("nodes", most=MOST_NODES)


def rules_fault(rules: tuple[Rule, ...]) -> str | None:
    triggers = [rule.trigger for rule in rules]
    if len(rules) > MOST_RULES or triggers.count(CPU) > 1 or triggers.count(MEMORY) > 1:
        return f"a pool has at most {MOST_RULES} rules, and at most one on cpu and one on memory"
    return None


def _specs(fields: Fields, zones: tuple[str, ...], own_priority: bool) -> list[Spec]:
    if own_priority:
        fields.only(SPEC_FIELDS)
    capacity, allocatable = (
        read_amounts(fields, key, of_node=True) for key in ("capacity", "allocatable")
    )
    name = fields.text("machine")
    if capacity or allocatable:
        usual = {STORAGE: DISK_BYTES, PODS: 110}
        sizes = [
            Resources.of({**usual, **(one or {}), **other})
            for one, other in ((allocatable, capacity), (capacity, allocatable))
        ]
        if not all(size.cpu_milli and size.memory_bytes for size in sizes):
            fields.error("capacity" if capacity else "allocatable", "needs both cpu and memory")
    elif machine := fields.parsed("machine", machine_named, None):
        sizes = [machine.capacity, machine.allocatable]
    else:
        sizes = [Resources(), Resources()]
        if "machine" not in fields:
            fields.error("", "a pool needs a machine, or a capacity")
    priority = fields.integer("priority", least=-MOST_INT32) if own_priority else 0
    zones = fields.texts("zones") or zones
    for zone in zones:
        if fault := label_fault(keys.ZONE, zone):
            fields.error("zones", fault)
    return [
        Spec(name, sizes[0], sizes[1], zone, priority, fields.flag("autoscaling", True))
        for zone in zones
    ]


def _rule(fields: Fields) -> Rule:
    fields.only((CPU, MEMORY, "schedule", "add"))
    triggers = [key for key in (CPU, MEMORY, "schedule") if key in fields]
    if len(triggers) != 1:
        fields.error("", "a rule has exactly one of cpu, memory and schedule")
        return Rule(CPU)
    if triggers == ["schedule"]:
        return Rule(
            "schedule",
            schedule=fields.parsed("schedule", valid_schedule, ""),
            add=fields.integer("add", 1, 1, MOST_NODES),
        )
    add = None if fields.data.get("add") == "auto" else fields.integer("add", 1, 1, MOST_NODES)
    return Rule(triggers[0], fields.integer(triggers[0], 1, 1, 100), add=add)


def read_node_policy(document: Fields) -> tuple[tuple[str, ...], tuple[Rule, ...]]:
    """CCE's own object for the same rules, a HorizontalNodeAutoscaler: its pools and its rules."""
    spec, rules = document.child("spec"), []
    for fields in spec.each("rules"):
        if spec.flag("disable") or fields.flag("disable"):
            continue
        add = fields.child("action").integer("value", 1, -1, MOST_NODES)
        if fields.choice("type", ("Metric", "Cron")) == "Cron":
            rules.append(
                Rule(
                    "schedule",
                    schedule=fields.child("cronTrigger").parsed(
                        "schedule", valid_schedule, "@daily"
                    ),
                    add=max(1, add),
                )
            )
            continue
        trigger = fields.child("metricTrigger")
        trigger.need("metricName", "metricValue")
        name = trigger.choice("metricName", ("Cpu", "Memory")).lower()
        rules.append(
            Rule(name, trigger.parsed("metricValue", _percentage, 1), add=add if add > 0 else None)
        )
    return spec.texts("targetNodepoolIds"), tuple(rules)


def _percentage(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 100:
        raise ValueError(f"{text!r} is not a percentage from 1 to 100")
    return int(text)


def _spec_data(spec: Spec, zones: list[str]) -> dict[str, Any]:
    try:
        standard = machine_named(spec.machine)[1:] == spec[1:3]
    except ValueError:
        standard = False
    absent = {STORAGE: "0", PODS: "0"}  # written out, or reading would give the usual amounts
    return given(
        machine=spec.machine,
        capacity=not standard and absent | resources_data(spec.capacity),
        allocatable=not standard
        and spec.allocatable != spec.capacity
        and absent | resources_data(spec.allocatable),
        zones=zones if any(zones) else None,
    ) | ({} if spec.autoscaling else {"autoscaling": False})


def pool_data(pool: Pool, nodes: int = 0) -> dict[str, Any]:
    runs: list[tuple[Spec, list[str]]] = []
    for spec in pool.specs:
        if runs and runs[-1][0]._replace(zone=spec.zone) == spec:
            runs[-1][1].append(spec.zone)
        else:
            runs.append((spec, [spec.zone]))
    if len(runs) == 1 and not runs[0][0].priority:
        machines = _spec_data(*runs[0])
    else:
        machines = {
            "specifications": [
                _spec_data(spec, zones) | given(priority=spec.priority or None)
                for spec, zones in runs
            ]
        }
    rules = [
        {rule.trigger: rule.schedule or rule.above_percent, "add": rule.add or "auto"}
        for rule in pool.rules
    ]
    return (
        {"name": pool.name}
        | machines
        | given(
            nodes=nodes or None,
            min=pool.min,
            max=pool.max if pool.max != MOST_NODES else None,
            priority=pool.priority or None,
            labels=dict(pool.labels),
            taints=taints_data(pool.taints),
            settings=dict(pool.settings),
            rules=rules,
            provisioned=pool.provisioned,
        )
    )
