"""From a command to the words that mean it: kubectl's where it has them. parsing.py is the way back."""

import shlex
from contextlib import suppress

from sandbox import commands
from sandbox.commands import Command, Fault
from sandbox.kinds import Budget, Held, Hpa, PriorityClass, Ref, Workload, node_ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kubectl.parsing import parse
from sandbox.model.pod import Amounts
from sandbox.model.quantity import format_amount
from sandbox.model.selectors import Selector
from sandbox.model.times import length


def named(ref: Ref) -> str:
    text = str(ref._replace(namespace=""))
    return text if ref.namespace in ("", "default") else f"{text} -n {ref.namespace}"


def _flags(**values: object) -> str:
    return "".join(
        f" --{name}={shlex.quote(str(value))}"
        for name, value in values.items()
        if value not in (None, "")
    )


def _switch(name: str, on: bool) -> str:
    return f" --{name}" if on else ""


def _amounts(amounts: Amounts) -> str:
    return ",".join(f"{name}={format_amount(name, amount)}" for name, amount in amounts.items())


def _plain_labels(selector: Selector) -> str:
    """As --selector takes them; empty if it has other requirements."""
    plain = all(
        operator == "In" and len(values) == 1 for _, operator, values in selector.requirements
    )
    return (
        ",".join(f"{key}={values[0]}" for key, _, values in selector.requirements) if plain else ""
    )


def _fault(fault: Fault) -> str:
    until = fault.until_s and length(fault.until_s)
    return fault.kind + _flags(
        pool=fault.pool, node=fault.node, zone=fault.zone, machine=fault.machine, until=until
    )


def _creating(item: Held) -> str:
    """The words that would make it, if it were no more than they say."""
    name = named(item.ref).partition("/")[2]
    match item:
        case Workload(ref, template) if template.spec.containers and ref.kind in (
            "Pod",
            "Deployment",
            "Job",
        ):
            verb = "run" if ref.kind == "Pod" else f"create {ref.kind.lower()}"
            replicas = item.replicas if item.replicas != 1 else None
            return f"kubectl {verb} {name}{_flags(image=template.spec.containers[0].image, replicas=replicas)}"
        case Hpa(_, target, least, most, [metric]):
            return f"kubectl autoscale {named(target)}{_flags(min=least, max=most)} --cpu-percent={metric.target}"
        case PriorityClass(value=value):
            return f"kubectl create priorityclass {name} --value={value}"
    return ""


def _applying(item: Held | Pool | Load) -> str:
    if isinstance(item, Pool | Load):
        return f"apply {item.ref}"
    if isinstance(item, Budget) and item.selector and (labels := _plain_labels(item.selector)):
        bounds = _flags(
            **{"min-available": item.min_available, "max-unavailable": item.max_unavailable}
        )
        if bounds:
            return f"kubectl create pdb {named(item.ref).partition('/')[2]}{_flags(selector=labels)}{bounds}"
    with suppress(ValueError):
        if (words := _creating(item)) and parse(words) == [commands.Apply(item)]:
            return words
    return f"kubectl apply -f {shlex.quote(item.ref.name)}.yaml"


def words_of(command: Command) -> str:
    match command:
        case commands.Apply(item):
            return _applying(item)
        case commands.Delete(ref):
            return (
                f"delete {named(ref)}"
                if ref.kind in ("Pool", "Load")
                else f"kubectl delete {named(ref)}"
            )
        case commands.Finish(ref):
            return f"finish {named(ref)}"
        case commands.Scale(ref, replicas):
            return f"kubectl scale {named(ref)} --replicas={replicas}"
        case commands.SetResources(ref, requests, limits, container):
            flags = _flags(
                containers=container, requests=_amounts(requests), limits=_amounts(limits)
            )
            return f"kubectl set resources {named(ref)}{flags}"
        case commands.Patch(ref, patch, strategic):
            return f"kubectl patch {named(ref)}{_flags(type=None if strategic else 'merge')} -p {shlex.quote(patch)}"
        case commands.Mark(ref, field, changes):
            pairs = shlex.join(
                f"{key}-" if value is None else f"{key}={value}" for key, value in changes.items()
            )
            overwrite = _switch("overwrite", any(value is not None for value in changes.values()))
            return f"kubectl {'label' if field == 'labels' else 'annotate'} {named(ref)} {pairs}{overwrite}"
        case commands.SetTaints(node, add, remove):
            taints = [*map(str, add), *(f"{str(taint).rstrip(':')}-" for taint in remove)]
            return f"kubectl taint {node_ref(node)} {' '.join(taints)}"
        case commands.Cordon(node, cordoned):
            return f"kubectl {'cordon' if cordoned else 'uncordon'} {node}"
        case commands.Drain(node, force):
            return f"kubectl drain {node} --ignore-daemonsets{_switch('force', force)}"
        case commands.SetSetting(name, value, pool):
            return f"set {name}={shlex.quote(value) if value else ''}{_flags(pool=pool)}"
        case commands.SetPool(name, least, most, priority, nodes):
            return f"pool {name}{_flags(min=least, max=most, priority=priority, nodes=nodes)}"
        case commands.SetRules(name, recreate):
            return f"rules {name}{_switch('recreate', recreate)}"
        case commands.SetProfile(name):
            return f"profile {name}"
        case commands.Dial(load, percent):
            return f"load {load} {percent}%"
        case commands.Fault():
            return f"fault {_fault(command)}"
        case commands.Recover(fault):
            return f"recover {_fault(fault)}"
