"""From a command to the line that means it: kubectl's, where it has one.

Workspaces store commands as these lines, so `parse` must give every one of them back, except for
`Apply`, which is stored as its document. A line is put together as a list of words, and only
`command_line` joins them.
"""

import json

from sandbox import commands
from sandbox.commands import Command, Fault
from sandbox.documents.patches import PatchType, parse_patch
from sandbox.documents.store import pruned
from sandbox.kinds import (
    DEFAULT_NAMESPACE,
    SECRET,
    Budget,
    Deployment,
    Hpa,
    Job,
    Namespace,
    Object,
    PodObject,
    PriorityClass,
    Ref,
    node_ref,
)
from sandbox.kinds.secrets import withheld_patch
from sandbox.kinds.writing import written
from sandbox.kubectl.parsing import parse
from sandbox.kubectl.quoting import command_line
from sandbox.model.pod import Amounts
from sandbox.model.quantity import format_amount
from sandbox.model.selectors import Selector
from sandbox.model.times import length


def words_of(command: Command) -> str:
    if isinstance(command, commands.Write):
        return command.line
    return command_line(*_words(command))


def _words(command: Command) -> list[str]:
    match command:
        case commands.Apply():
            return _applying(command)
        case commands.Delete(ref) if _is_ours(ref):
            return ["delete", *_object(ref)]
        case commands.Delete(ref, cascade, at_once):
            flags = [*_flags(cascade=cascade), *_switch("force", at_once)]
            return ["kubectl", "delete", *_object(ref), *flags]
        case commands.Evict(ref):
            return ["evict", *_object(ref)]
        case commands.Finish(ref):
            return ["finish", *_object(ref)]
        case commands.Scale(ref, replicas):
            return ["kubectl", "scale", *_object(ref), *_flags(replicas=replicas)]
        case commands.SetResources(ref, requests, limits, name):
            flags = _flags(containers=name, requests=_amounts(requests), limits=_amounts(limits))
            return ["kubectl", "set", "resources", *_object(ref), *flags]
        case commands.Patch():
            return _patching(command)
        case commands.Mark():
            return _marking(command)
        case commands.SetTaints(node, add, remove):
            changes = [*map(str, add), *(f"{str(taint).rstrip(':')}-" for taint in remove)]
            overwrite = _switch("overwrite", bool(add))
            return ["kubectl", "taint", *_object(node_ref(node)), *changes, *overwrite]
        case commands.Cordon(node, cordoned):
            return ["kubectl", "cordon" if cordoned else "uncordon", node]
        case commands.Drain(node, force):
            habits = ["--ignore-daemonsets", "--delete-emptydir-data"]
            return ["kubectl", "drain", node, *habits, *_switch("force", force)]
        case commands.Upgrade(pool, surge, unavailable):
            sizes = _flags(node_pool=pool, max_surge=surge, max_unavailable=unavailable)
            return ["upgrade", *sizes]
        case commands.SetSetting(name, value, pool):
            return ["set", f"{name}={value or ''}", *_flags(pool=pool)]
        case commands.SetPool(name, least, most, priority, nodes):
            return ["pool", name, *_flags(min=least, max=most, priority=priority, nodes=nodes)]
        case commands.SetRules(name, recreate):
            return ["rules", name, *_switch("recreate", recreate)]
        case commands.SetProfile(name):
            return ["profile", name]
        case commands.Dial(load, percent):
            return ["load", load, f"{percent}%"]
        case commands.Fault():
            return ["fault", *_fault(command)]
        case commands.Recover(fault):
            return ["recover", *_fault(fault)]
        case commands.Write():
            raise AssertionError("it brings its own line")


def named(ref: Ref) -> str:
    """KIND/NAME, with -n if it needs that."""
    return command_line(*_object(ref))


def _object(ref: Ref) -> list[str]:
    return [str(ref._replace(namespace="")), *_namespace_flag(ref)]


def _namespace_flag(ref: Ref) -> list[str]:
    if ref.namespace in ("", DEFAULT_NAMESPACE):
        return []
    return ["-n", ref.namespace]


def _is_ours(ref: Ref) -> bool:
    """Whether it is a pool or a load, which kubectl does not know."""
    return not ref.row.api_version


def _flags(**values: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, value in values.items()
        if value not in (None, "")
    ]


def _switch(name: str, on: bool) -> list[str]:
    if on:
        return [f"--{name}"]
    return []


def _amounts(amounts: Amounts) -> str:
    return ",".join(f"{name}={format_amount(name, amount)}" for name, amount in amounts.items())


def _fault(fault: Fault) -> list[str]:
    where = _flags(pool=fault.pool, node=fault.node, zone=fault.zone, machine=fault.machine)
    until = fault.until_s and length(fault.until_s)
    return [fault.kind, *where, *_flags(until=until)]


def _patching(command: commands.Patch) -> list[str]:
    text = command.patch
    if command.ref.is_a(SECRET):  # these words reach logs, reports and workspaces
        text = json.dumps(withheld_patch(parse_patch(text, command.type)), separators=(",", ":"))
    type_flag = []
    if command.type is not PatchType.STRATEGIC:
        type_flag = _flags(type=command.type)
    return ["kubectl", "patch", *_object(command.ref), *type_flag, "-p", text]


def _marking(command: commands.Mark) -> list[str]:
    verb = {"labels": "label", "annotations": "annotate"}[command.field]
    pairs = []
    for key, value in command.changes.items():
        pairs.append(f"{key}-" if value is None else f"{key}={value}")
    sets_any = any(value is not None for value in command.changes.values())
    return ["kubectl", verb, *_object(command.ref), *pairs, *_switch("overwrite", sets_any)]


def _applying(command: commands.Apply) -> list[str]:
    item = command.item
    if _is_ours(item.ref):
        return ["apply", str(item.ref)]
    words = _creating(item)
    if words and (isinstance(item, Budget) or _says_it_all(words, command)):
        return words
    return ["kubectl", "apply", "-f", f"{item.ref.name}.yaml"]


def line_without_file(command: commands.Apply) -> str:
    """Empty if no line says it all. It may have flags that the real kubectl lacks."""
    item = command.item
    words = _creating(item)
    if _says_it_all(words, command):
        return command_line(*words)
    if not isinstance(item, PodObject | Deployment | Job):
        return ""
    # Only kubectl needs to be told the image that is the default here.
    words = [word for word in words[1:] if word != "--image=app"] + _template_flags(item)
    return command_line(*words) if _says_it_all(words, command) else ""


def _template_flags(item: PodObject | Deployment | Job) -> list[str]:
    container = item.template.spec.containers[0]
    flags = _flags(requests=_amounts(container.requests), limits=_amounts(container.limits))
    if container.name != item.ref.name:
        flags += _flags(containers=container.name)
    if isinstance(item, PodObject):
        labels = ",".join(f"{key}={value}" for key, value in item.template.labels.items())
        flags += _flags(labels=labels)
    return flags


def _creating_budget(budget: Budget) -> list[str]:
    labels = _plain_labels(budget.selector or Selector())
    bound = _flags(min_available=budget.min_available, max_unavailable=budget.max_unavailable)
    if not labels or not bound:
        return []
    name = [budget.ref.name, *_namespace_flag(budget.ref)]
    return ["kubectl", "create", "pdb", *name, *_flags(selector=labels), *bound]


def _plain_labels(selector: Selector) -> str:
    """As --selector takes them. Empty if it has other requirements."""
    pairs = []
    for key, operator, values in selector.requirements:
        if operator != "In" or len(values) != 1:
            return ""
        pairs.append(f"{key}={values[0]}")
    return ",".join(pairs)


def _creating(item: Object) -> list[str]:
    """The line that would make it, if it were no more than such a line can say."""
    name = [item.ref.name, *_namespace_flag(item.ref)]
    match item:
        case PodObject():
            return ["kubectl", "run", *name, *_flags(image=item.template.spec.containers[0].image)]
        case Deployment() | Job():
            flags = _flags(image=item.template.spec.containers[0].image)
            if item.pod_count != 1:
                flags += _flags(replicas=item.pod_count)
            return ["kubectl", "create", item.ref.kind.lower(), *name, *flags]
        case Hpa(_, target, least, most, [metric]):
            flags = _flags(min=least, max=most, cpu=f"{metric.target}%")
            return ["kubectl", "autoscale", *_object(target), *flags]
        case Budget():
            return _creating_budget(item)
        case Namespace():
            return ["kubectl", "create", "namespace", *name]
        case PriorityClass():
            return ["kubectl", "create", "priorityclass", *name, *_flags(value=item.value)]
    return []


def _says_it_all(words: list[str], command: commands.Apply) -> bool:
    try:
        if parse(command_line(*words)) != [commands.Apply(command.item)]:
            return False
    except ValueError:
        return False
    return bool(pruned(command.document) == pruned(written(command.item)))


def words_with_namespace(command: Command) -> str:
    """For a real cluster, where kubectl would otherwise take the namespace of its context."""
    line = words_of(command)
    ref = getattr(command, "ref", None)
    if ref and ref.namespace == DEFAULT_NAMESPACE and line.startswith("kubectl "):
        return line.replace(named(ref), f"{named(ref)} -n {DEFAULT_NAMESPACE}", 1)
    return line
