"""What can be varied: reading `NAME=A,B,…`, and making an object with one of the values."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sandbox.autoscalers.rules import Profile
from sandbox.autoscalers.settings import SETTINGS, check_named_setting
from sandbox.catalog.machines import machine_named
from sandbox.commands import NODES_ARE_MANAGED
from sandbox.kinds import HPA, MOST_NODES, MOST_PODS, Hpa, Object, Pool, Ref, Workload
from sandbox.kinds.hpa import UTILIZATION
from sandbox.kinds.pool import POOL
from sandbox.kubectl.words import whole_number
from sandbox.model.pod import Container
from sandbox.model.quantity import CPU, MEMORY, parse_amount, parse_milli, surprise
from sandbox.model.text import closest, hint
from sandbox.model.value import replace

FORMS = (
    "a setting, pool/NAME.machine, .min or .max, hpa/NAME.target, .min or .max, "
    "or KIND/NAME.cpu or .memory"
)


class Variable(NamedTuple):
    name: str  # as it was written
    values: tuple[str, ...]
    ref: Ref | None = None  # None for a setting
    field: str = ""
    container: str = ""  # settled once, or a small cpu request would hand the memory to a sidecar

    def changed(self, item: Object, value: str) -> Object:
        """Raises ValueError."""
        if isinstance(item, Workload):
            return _with_request(item, value, resource=self.field, name=self.container)
        return _CHANGES[item.ref.kind][self.field](item, value)


def read_variable(text: str, objects: Mapping[Ref, Object], profile: Profile) -> Variable:
    """Raises ValueError, with what to write instead."""
    name, equals, listed = text.partition("=")
    name = name.strip().removeprefix("--")
    # One expander may be a list with commas, so a slash parts several of those.
    separator = "/" if name == "expander" and "/" in listed else ","
    values = tuple(dict.fromkeys(value.strip() for value in listed.split(separator)))
    if not equals or not all(values):
        raise ValueError(f"{text!r} is not NAME=A,B,…, such as scale-down-unneeded-time=2m,10m")

    if "/" not in name:
        _check_setting(name, values, profile)
        return Variable(name, values)
    subject, dot, field = name.rpartition(".")
    ref = Ref.parse(subject if dot else name, custom={ref.kind for ref in objects})
    _check_object(ref, field if dot else "", objects, profile)
    variable = Variable(name, values, ref, field)
    if isinstance(workload := objects[ref], Workload):
        variable = variable._replace(container=_main_container(workload).name)
    for value in values:
        try:
            variable.changed(objects[ref], value)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return variable


def _check_setting(name: str, values: tuple[str, ...], profile: Profile) -> None:
    if name not in SETTINGS:
        near = closest(name, SETTINGS)
        advice = f"did you mean {near}?" if near else f"vary {FORMS}"
        raise ValueError(f"unknown setting {name!r}; {advice}")
    if unheeded := profile.unheeded(name):
        raise ValueError(f"{unheeded}; choose another --profile, or vary something else")
    for value in values:
        check_named_setting(name, value)


def _check_object(ref: Ref, field: str, objects: Mapping[Ref, Object], profile: Profile) -> None:
    if ref.is_a(POOL) and profile.provisions:
        raise ValueError(f"{NODES_ARE_MANAGED}; vary an HPA or a request instead")
    if ref not in objects:
        alike = [_written(other) for other in objects if other.kind == ref.kind]
        if not alike:
            raise ValueError(f"there is no {_written(ref)}, nor any other {ref.kind}; vary {FORMS}")
        raise ValueError(f"there is no {_written(ref)}; {hint(_written(ref), alike)}")
    if not isinstance(objects[ref], Pool | Hpa | Workload):
        raise ValueError(f"nothing of a {ref.kind} can be varied; vary {FORMS}")
    fields = list(_CHANGES.get(ref.kind, (CPU, MEMORY)))
    if field not in fields:
        choices = ", ".join(f"{_written(ref)}.{each}" for each in fields)
        raise ValueError(f"say what of {_written(ref)} to vary: {choices}")


def _written(ref: Ref) -> str:
    if ref.is_a(HPA):
        return f"hpa/{ref.short}"
    return f"pool/{ref.name}" if ref.is_a(POOL) else str(ref)


def check_range(item: Object) -> None:
    """Of an object with all its changes. Raises ValueError."""
    match item:
        case Pool(min=least, max=most) | Hpa(min_replicas=least, max_replicas=most) if least > most:
            raise ValueError(
                f"{_written(item.ref)} has a minimum of {least} above its maximum of {most}"
            )


def _with_machine(pool: Pool, name: str) -> Pool:
    machine = machine_named(name)
    by_zone = {spec.zone: spec for spec in pool.specs}
    specs = (
        replace(spec, machine=name, capacity=machine.capacity, allocatable=machine.allocatable)
        for spec in by_zone.values()
    )
    return replace(pool, specs=tuple(specs))


def _with_target(hpa: Hpa, text: str) -> Hpa:
    """Of its cpu metric, or else of its first."""
    old = next((metric for metric in hpa.metrics if metric.name == CPU), hpa.metrics[0])
    if old.kind == UTILIZATION:
        target = whole_number(text.removesuffix("%"), least=1)
    elif old.name == MEMORY:
        target = int(parse_amount(MEMORY, text))
    else:
        target = parse_milli(text)
    if target <= 0:
        raise ValueError("a target must be above 0")
    metrics = tuple(replace(old, target=target) if each is old else each for each in hpa.metrics)
    return replace(hpa, metrics=metrics)


def _main_container(workload: Workload) -> Container:
    """The one that asks for most cpu, and then most memory. The others are taken for sidecars."""

    def size(container: Container) -> tuple[float, float]:
        requests = container.effective_requests
        return float(requests.get(CPU, 0)), float(requests.get(MEMORY, 0))

    return max(workload.template.spec.containers, key=size)


def _with_request(workload: Workload, text: str, *, resource: str, name: str) -> Workload:
    """A limit stays as it is, unless the request would pass it."""
    amount = parse_amount(resource, text)
    if warning := surprise(resource, text):
        raise ValueError(warning)
    spec = workload.template.spec
    old = next((each for each in spec.containers if each.name == name), _main_container(workload))
    new = old._replace(requests=old.requests.changed({resource: amount}))
    if old.limits.get(resource, amount) < amount:
        new = new._replace(limits=old.limits.changed({resource: amount}))
    containers = tuple(new if each is old else each for each in spec.containers)
    return workload.with_spec(spec._replace(containers=containers))


_Fields = dict[str, Callable[[Any, str], Object]]
_POOL_FIELDS: _Fields = {
    "machine": _with_machine,
    "min": lambda pool, text: replace(pool, min=whole_number(text, most=MOST_NODES)),
    "max": lambda pool, text: replace(pool, max=whole_number(text, most=MOST_NODES)),
}
_HPA_FIELDS: _Fields = {
    "target": _with_target,
    "min": lambda hpa, text: replace(hpa, min_replicas=whole_number(text, 1, MOST_PODS)),
    "max": lambda hpa, text: replace(hpa, max_replicas=whole_number(text, 1, MOST_PODS)),
}
_CHANGES = {POOL.name: _POOL_FIELDS, HPA.name: _HPA_FIELDS}
