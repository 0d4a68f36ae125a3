"""Between a node pool as a file gives it and the pool that the cluster has.

A file names a machine type once for all its zones. The cluster has one Spec for each zone.
"""

from collections.abc import Sequence
from itertools import groupby

from sandbox.catalog.machines import DISK_BYTES, machine_named
from sandbox.documents.fields import Fields, label_fault
from sandbox.kinds import MOST_NODES, Pool
from sandbox.kinds.pool import Rule, Spec
from sandbox.model import keys
from sandbox.model.cron import valid_schedule
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Amounts
from sandbox.model.quantity import CPU, MEMORY, PODS, STORAGE
from sandbox.model.resources import Resources
from sandbox.model.value import replace
from sandbox.scenario.formats import pools as declared
from sandbox.scenario.formats.parts import Data, read, write

MOST_RULES = 10
_USUAL_AMOUNTS = {STORAGE: DISK_BYTES, PODS: 110}


def read_pool(fields: Fields) -> tuple[Pool, int]:
    """The pool, and how many nodes it starts with."""
    given = read(declared.Pool, fields)
    return pool_from(given), given.nodes


def pool_data(pool: Pool, nodes: int = 0) -> Data:
    return write(declared_pool(pool, nodes))


def pool_from(given: declared.Pool) -> Pool:
    if fault := label_fault(keys.POOL, given.name):
        given.place.error("name", fault)

    pool = Pool(
        name=given.name,
        specs=_specs_of_pool(given),
        min=given.min,
        max=given.max,
        priority=given.priority,
        labels=given.labels,
        taints=given.taints,
        settings=given.settings,
        rules=tuple(map(_rule_from, given.rules)),
        provisioned=given.provisioned,
    )
    if pool.min > pool.max:
        given.place.error("min", f"the minimum of {pool.min} is above the maximum of {pool.max}")
    if fault := rules_fault(pool.rules):
        given.place.error("rules", fault)
    return pool


def rules_fault(rules: tuple[Rule, ...]) -> str | None:
    triggers = [rule.trigger for rule in rules]
    if len(rules) > MOST_RULES or triggers.count(CPU) > 1 or triggers.count(MEMORY) > 1:
        return f"a pool has at most {MOST_RULES} rules, and at most one on cpu and one on memory"
    return None


def _specs_of_pool(pool: declared.Pool) -> tuple[Spec, ...]:
    zones = pool.zones or (pool.labels.get(keys.ZONE, ""),)
    if pool.specifications is None:
        specs = _specs_from(pool, zones, priority=0)
        _check_distinct(specs, pool.place, "zones")
        return tuple(specs)

    specs = []
    for specification in pool.specifications:
        specs += _specs_from(specification, zones, specification.priority)
    for key in ("machine", "capacity", "allocatable", "autoscaling"):
        if key in pool.place:
            pool.place.error(key, "with specifications, this belongs in each of them")
    pool.place.need("specifications")
    _check_distinct(specs, pool.place, "specifications")
    return tuple(specs)


def _check_distinct(specs: list[Spec], place: Fields, key: str) -> None:
    if len({spec.name for spec in specs}) < len(specs):
        place.error(key, "the same machine and zone stand twice")


def _specs_from(given: declared.Machines, pool_zones: Sequence[str], priority: int) -> list[Spec]:
    capacity, allocatable = _sizes_of(given)
    specs = []
    for zone in given.zones or pool_zones:
        if fault := label_fault(keys.ZONE, zone):
            given.place.error("zones", fault)
        spec = Spec(
            machine=given.machine,
            capacity=capacity,
            allocatable=allocatable,
            zone=zone,
            priority=priority,
            autoscaling=given.autoscaling,
        )
        specs.append(spec)
    return specs


def _sizes_of(given: declared.Machines) -> tuple[Resources, Resources]:
    """The capacity and the allocatable. With amounts of its own, a machine may have any name."""
    if given.capacity or given.allocatable:
        return _own_sizes_of(given)
    if machine := given.place.parsed("machine", machine_named, None):
        return machine.capacity, machine.allocatable
    if "machine" not in given.place:
        given.place.error("", "a pool needs a machine, or a capacity")
    return Resources(), Resources()


def _own_sizes_of(given: declared.Machines) -> tuple[Resources, Resources]:
    """Each of the two stands in for what the other leaves out."""
    capacity = Resources.of({**_USUAL_AMOUNTS, **given.allocatable, **given.capacity})
    allocatable = Resources.of({**_USUAL_AMOUNTS, **given.capacity, **given.allocatable})
    if not all(size.cpu_milli and size.memory_bytes for size in (capacity, allocatable)):
        key = "capacity" if given.capacity else "allocatable"
        given.place.error(key, "needs both cpu and memory")
    return capacity, allocatable


def _rule_from(given: declared.Rule) -> Rule:
    add = None
    if given.add != declared.AUTO:
        add = given.add

    if "schedule" in given.place:
        return Rule("schedule", schedule=given.schedule or "", add=add)
    if given.memory is not None:
        return Rule(MEMORY, given.memory, add=add)
    return Rule(CPU, given.cpu or 0, add=add)


def declared_pool(pool: Pool, nodes: int = 0) -> declared.Pool:
    result = declared.Pool(
        name=pool.name,
        nodes=nodes,
        min=pool.min,
        max=pool.max,
        priority=pool.priority,
        labels=pool.labels,
        taints=pool.taints,
        settings=pool.settings,
        rules=tuple(map(_declared_rule, pool.rules)),
        provisioned=pool.provisioned,
    )
    match _declared_specifications(pool.specs):
        case [only] if not only.priority:
            result.machine = only.machine
            result.capacity = only.capacity
            result.allocatable = only.allocatable
            result.zones = only.zones
            result.autoscaling = only.autoscaling
        case several:
            result.specifications = tuple(several)
    return result


def _declared_specifications(specs: Sequence[Spec]) -> list[declared.Specification]:
    """Only neighbours are joined, since the order of specs breaks the autoscaler's ties."""
    found = []
    for spec, alike in groupby(specs, key=lambda spec: replace(spec, zone="")):
        specification = declared.Specification(
            machine=spec.machine, autoscaling=spec.autoscaling, priority=spec.priority
        )
        zones = tuple(each.zone for each in alike)
        if any(zones):
            specification.zones = zones
        if not _is_as_catalogued(spec):
            specification.capacity = _declared_amounts(spec.capacity)
            if spec.allocatable != spec.capacity:
                specification.allocatable = _declared_amounts(spec.allocatable)
        found.append(specification)
    return found


def _is_as_catalogued(spec: Spec) -> bool:
    try:
        machine = machine_named(spec.machine)
    except ValueError:
        return False
    return machine.capacity == spec.capacity and machine.allocatable == spec.allocatable


def _declared_amounts(resources: Resources) -> Amounts:
    # These zeros are written out, or reading would put the usual amounts in their place.
    zeros = dict.fromkeys(_USUAL_AMOUNTS, 0)
    amounts = {name: amount for name, amount in resources.amounts().items() if amount}
    return FrozenMap({**zeros, **amounts})


def _declared_rule(rule: Rule) -> declared.Rule:
    add: declared.Increase = rule.add or declared.AUTO
    if rule.schedule:
        return declared.Rule(schedule=rule.schedule, add=add)
    if rule.trigger == MEMORY:
        return declared.Rule(memory=rule.above_percent, add=add)
    return declared.Rule(cpu=rule.above_percent, add=add)


def read_node_policy(document: Fields) -> tuple[tuple[str, ...], tuple[Rule, ...]]:
    """The pools and rules of a HorizontalNodeAutoscaler, which is CCE's format and not ours."""
    spec = document.child("spec")
    rules = tuple(
        _policy_rule(fields)
        for fields in spec.each("rules")
        if not (spec.flag("disable") or fields.flag("disable"))
    )
    return spec.texts("targetNodepoolIds"), rules


def _policy_rule(fields: Fields) -> Rule:
    add = fields.child("action").integer("value", 1, least=-1, most=MOST_NODES)
    if fields.choice("type", ("Metric", "Cron")) == "Cron":
        schedule = fields.child("cronTrigger").parsed("schedule", valid_schedule, "@daily")
        return Rule("schedule", schedule=schedule, add=max(1, add))

    trigger = fields.child("metricTrigger")
    trigger.need("metricName", "metricValue")
    resource = trigger.choice("metricName", ("Cpu", "Memory")).lower()
    above_percent = trigger.parsed("metricValue", _parse_percentage, 1)
    if add <= 0:  # CCE's way to say "auto"
        return Rule(resource, above_percent)
    return Rule(resource, above_percent, add=add)


def _parse_percentage(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 100:
        raise ValueError(f"{text!r} is not a percentage from 1 to 100")
    return int(text)
