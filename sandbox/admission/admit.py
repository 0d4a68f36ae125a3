"""Admission: an object and a rule set in; the admitted pod, its steps and its violations out."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from sandbox.admission.classes import choose_envelope
from sandbox.admission.mutations import mutate
from sandbox.admission.objects import object_steps, object_violations
from sandbox.admission.restrictions import Case, violations
from sandbox.admission.result import Admitted, Step, Violation
from sandbox.admission.rules import RULE_SETS, Envelope, RuleSet, Size
from sandbox.admission.sizing import Sized, size
from sandbox.kinds import KINDS, Node, Object, Other, Workload
from sandbox.model import keys
from sandbox.model.pod import PodSpec, Template
from sandbox.model.quantity import CPU, GPU, MEMORY, format_amount, show

NO_DAEMONS = Size(0, 0)
_GIVEN_BY_OTHERS = (keys.SPOT, keys.ARCH, keys.NOT_READY, keys.UNREACHABLE, GPU)


def admit(item: Object, rules_name: str, daemon_total: Size = NO_DAEMONS) -> Admitted:
    rules = RULE_SETS[rules_name]
    if _managed(item):
        rules = RULE_SETS["none"]
    refused = object_violations(item, rules) if rules.era else []
    if not isinstance(item, Workload):
        return Admitted(steps=tuple(object_steps(item, rules)), violations=tuple(refused))
    daemon = _is_daemon(item)
    template, envelope, steps, unknown = _mutated(item.template, daemon, rules.name)
    if item.ref.kind not in KINDS:
        unknown += (
            f"what a {item.ref.kind} does with its spec.template; that is taken to be its pod, which is what is judged",
        )
    if rules.era:
        refused += violations(Case(item.ref.name, template, rules, envelope, daemon, daemon_total))
    elif not item.managed:
        refused += _above_limits(template.spec)
    warnings = tuple(_warnings(item.template.spec, template.spec, daemon)) if rules.era else ()
    return Admitted(
        template,
        envelope,
        steps,
        tuple(sorted(refused, key=lambda v: v.constraint)),
        warnings,
        unknown,
    )


def admitted_sizes(workload: Workload, rules_name: str) -> Sized:
    """For a caller that needs no verdict."""
    rules = RULE_SETS["none" if workload.managed else rules_name]
    envelope = (
        choose_envelope(workload.template, _is_daemon(workload), rules, []) if rules.era else None
    )
    return size(workload.template, rules, envelope)


def daemon_total(items: Iterable[Object], rules_name: str) -> Size:
    """What the admitted DaemonSets among these take from the largest pod that is allowed."""
    daemons = {
        item.ref: item
        for item in items
        if isinstance(item, Workload) and item.ref.kind == "DaemonSet"
    }
    results = (admit(daemon, rules_name) for daemon in daemons.values() if not daemon.managed)
    sizes = [
        result.template.spec.request()
        for result in results
        if result.template and not result.violations
    ]
    return Size(sum(one.cpu_milli for one in sizes), sum(one.memory_bytes for one in sizes))


def _managed(item: Object) -> bool:
    if isinstance(item, Workload):
        return item.managed
    return isinstance(item, Node | Other) and item.labels.get(keys.MANAGED) == "true"


def _is_daemon(workload: Workload) -> bool:
    return workload.ref.kind == "DaemonSet" or (
        workload.owner is not None and workload.owner.kind == "DaemonSet"
    )


@lru_cache(maxsize=4096)
def _mutated(
    template: Template, daemon: bool, rules_name: str
) -> tuple[Template, Envelope | None, tuple[Step, ...], tuple[str, ...]]:
    rules = RULE_SETS[rules_name]
    if not rules.era:
        sized = size(template, rules, None)
        return template._replace(spec=sized.put_into(template.spec)), None, sized.steps, ()
    unknown = list(_not_modelled(template, daemon, rules))
    envelope = choose_envelope(template, daemon, rules, unknown)
    sized = size(template, rules, envelope)
    spec, steps = mutate(sized.put_into(template.spec), rules)
    return (
        Template(spec, template.labels, template.annotations),
        envelope,
        (*sized.steps, *steps),
        tuple(unknown),
    )


def _above_limits(spec: PodSpec) -> Iterator[Violation]:
    for container in spec.containers + spec.init_containers:
        for name, limit in container.limits.items():
            if container.requests[name] > limit:
                message = f"{container.name}: the {name} request is above its limit of {format_amount(name, limit)}"
                yield Violation(
                    "sandbox-request-above-limit",
                    message,
                    ("spec",),
                    "raise the limit, or remove it",
                )


def _not_modelled(template: Template, daemon: bool, rules: RuleSet) -> Iterator[str]:
    spec = template.spec
    if any(container.sidecar for container in spec.init_containers):
        yield "native sidecars: their sizing is not published, so they are sized as init containers"
    if spec.pod_requests or spec.pod_limits:
        yield "pod-level resources: the containers are still defaulted, which may put the pod over its own budget"
    if rules.current and spec.runtime_class == "gvisor":
        yield f"GKE Sandbox: the selector and toleration for {keys.SANDBOX_RUNTIME} that real clusters add"
    if rules.current and any(
        port.host_port for container in spec.containers for port in container.ports
    ):
        if keys.HOST_PORT_ASSIGNMENT in template.annotations:
            yield "random host ports: the range in the annotation is not checked"
        elif daemon:
            yield "a DaemonSet's host ports: none are documented as allowed, but recent clusters refuse only some"


def _init_warnings(admitted: PodSpec) -> Iterator[str]:
    for container in admitted.init_containers:
        less: list[str] = []
        more: list[str] = []
        for resource in () if container.sidecar else (CPU, MEMORY):
            own = container.requests.get(resource, 0)
            pod = sum(app.requests.get(resource, 0) for app in admitted.containers)
            if own != pod:
                (less if own < pod else more).append(
                    f"{resource} {show(resource, own)} against {show(resource, pod)}"
                )
        if less:
            yield f"init container {container.name} asks for less than its pod ({', '.join(less)}): it is constrained"
        if more:
            yield (
                f"init container {container.name} asks for more than its pod ({', '.join(more)}): "
                "that is billed for the pod's whole life"
            )


def _warnings(asked: PodSpec, admitted: PodSpec, daemon: bool) -> Iterator[str]:
    yield from _init_warnings(admitted)
    if not asked.tolerations:
        return
    selected = {
        requirement.key for spec in (asked, admitted) for requirement in spec.node_requirements()
    }
    for toleration in asked.tolerations:
        automatic = toleration.key in _GIVEN_BY_OTHERS or (
            daemon and toleration.key.startswith("node.kubernetes.io/")
        )
        if toleration.key not in selected and not automatic:
            yield (
                f"the toleration for {toleration.key or 'every taint'} has no selector on the same key; "
                "Autopilot supports tolerations only for workload separation"
            )
