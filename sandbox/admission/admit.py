"""An object and a rule set in; the admitted pod, its steps and its violations out.

Admission is pure, and admitting an admitted pod changes nothing. The first is what allows the
caches here and in `sizing`.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from sandbox.admission.caveats import CustomWorkload, not_modelled, warnings
from sandbox.admission.classes import choose_envelope
from sandbox.admission.mutations import mutate
from sandbox.admission.objects import object_steps, object_violations
from sandbox.admission.restrictions import pod_violations
from sandbox.admission.restrictions.case import Case
from sandbox.admission.result import Admitted, Violation
from sandbox.admission.rules import NO_RULES, RULE_SETS, RuleSet, Size
from sandbox.admission.sizing import Sized, size
from sandbox.kinds import DAEMON_SET, DaemonSet, Node, Object, Unmodelled, Workload
from sandbox.model import keys
from sandbox.model.pod import PodSpec, Template
from sandbox.model.quantity import format_amount

NO_DAEMONS = Size(0, 0)


def admit(item: Object, rules_name: str, daemon_total: Size = NO_DAEMONS) -> Admitted:
    """`daemon_total` is what the cluster's DaemonSets take from the largest pod allowed."""
    rules = _rules_for(item, rules_name)
    violations = object_violations(item, rules)
    if not isinstance(item, Workload):
        return Admitted(steps=object_steps(item, rules), violations=tuple(violations))

    daemon = _is_daemon(item)
    mutated = _mutated(item.template, daemon, rules.name)
    template = mutated.template
    assert template

    if rules.is_autopilot:
        case = Case(
            name=item.ref.name,
            template=template,
            rules=rules,
            envelope=mutated.envelope,
            daemon=daemon,
            daemon_total=daemon_total,
        )
        violations += pod_violations(case)
    elif not item.managed:
        violations += _requests_above_limits(template.spec)
    if not violations and item.ref.row.modelled:
        return mutated

    unknown = mutated.not_modelled
    if not item.ref.row.modelled:
        unknown += (CustomWorkload(item.ref.kind),)
    violations.sort(key=lambda violation: violation.constraint)
    return mutated._replace(violations=tuple(violations), not_modelled=unknown)


def admitted_sizes(workload: Workload, rules_name: str) -> Sized:
    """Only the requests and limits, which cost much less to work out than a verdict."""
    rules = _rules_for(workload, rules_name)
    envelope = None
    if rules.is_autopilot:
        envelope = choose_envelope(workload.template, _is_daemon(workload), rules, [])
    return size(workload.template, rules, envelope)


def daemon_total(items: Iterable[Object], rules_name: str) -> Size:
    """What the admitted DaemonSets among these take from the largest pod that is allowed."""
    # By reference, so that one given twice counts once, as it last stood.
    daemon_sets = {item.ref: item for item in items if isinstance(item, DaemonSet)}
    cpu_milli = memory_bytes = 0
    for daemon_set in daemon_sets.values():
        if daemon_set.managed:
            continue
        result = admit(daemon_set, rules_name)
        if result.template and not result.violations:
            request = result.template.spec.request()
            cpu_milli += request.cpu_milli
            memory_bytes += request.memory_bytes
    return Size(cpu_milli, memory_bytes)


def _rules_for(item: Object, rules_name: str) -> RuleSet:
    if _is_managed(item):
        return RULE_SETS[NO_RULES]
    return RULE_SETS[rules_name]


def _is_managed(item: Object) -> bool:
    """Whether it is the provider's own, and so skips admission."""
    if isinstance(item, Workload):
        return item.managed
    return isinstance(item, Node | Unmodelled) and item.labels.get(keys.MANAGED) == "true"


def _is_daemon(workload: Workload) -> bool:
    if workload.ref.is_a(DAEMON_SET):
        return True
    return workload.owner is not None and workload.owner.is_a(DAEMON_SET)


@lru_cache(maxsize=4096)
def _mutated(template: Template, daemon: bool, rules_name: str) -> Admitted:
    """All but the violations, which name the workload and so cannot be shared among workloads."""
    rules = RULE_SETS[rules_name]
    if not rules.is_autopilot:
        sized = size(template, rules, None)
        return Admitted(template._replace(spec=sized.put_into(template.spec)), steps=sized.steps)

    unknown = list(not_modelled(template, daemon, rules))
    envelope = choose_envelope(template, daemon, rules, unknown)
    sized = size(template, rules, envelope)
    spec, other_steps = mutate(sized.put_into(template.spec), rules)
    return Admitted(
        template=Template(spec, template.labels, template.annotations),
        envelope=envelope,
        steps=(*sized.steps, *other_steps),
        warnings=tuple(warnings(template.spec, spec, daemon)),
        not_modelled=tuple(unknown),
    )


def _requests_above_limits(spec: PodSpec) -> Iterator[Violation]:
    """Plain Kubernetes refuses these. Autopilot puts them right instead."""
    for container in spec.all_containers:
        for resource, limit in container.limits.items():
            if container.request_is_above_limit(resource):
                yield Violation(
                    constraint="sandbox-request-above-limit",
                    message=(
                        f"{container.name}: the {resource} request is above its limit of "
                        f"{format_amount(resource, limit)}"
                    ),
                    path=("spec",),
                    fix="raise the limit, or remove it",
                )
