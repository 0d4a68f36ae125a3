"""HorizontalPodAutoscaler, version 1 or 2."""

from typing import NamedTuple

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import MOST_PODS, Kind, Ref
from sandbox.kinds.metadata import given, head, owner_references, read_operator, reference
from sandbox.kinds.portion import Portion
from sandbox.model.quantity import CPU, MEMORY, format_amount, format_cpu, parse_milli
from sandbox.model.value import Value, replace

UTILIZATION = "Utilization"  # a percentage of the requests
AVERAGE_VALUE = "AverageValue"
VALUE = "Value"

_SPEC_FIELDS = (
    "scaleTargetRef",
    "minReplicas",
    "maxReplicas",
    "metrics",
    "behavior",
    "targetCPUUtilizationPercentage",
)
# The field that holds a metric of each type.
_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}
_TARGET_FIELDS = {UTILIZATION: "averageUtilization", AVERAGE_VALUE: "averageValue", VALUE: "value"}


class Metric(Value):
    name: str  # cpu, memory, or a load's name
    kind: str  # UTILIZATION, AVERAGE_VALUE or VALUE
    target: int  # a value is in its load's units
    container: str = ""  # the one whose request counts; empty for the whole pod


class RatePolicy(NamedTuple):
    step: Portion
    period_s: int


class Direction(Value):
    """How it may scale up, or down."""

    window_s: int
    policies: tuple[RatePolicy, ...]
    select: str = "Max"
    tolerance_milli: int = 100


_BY_ALL = RatePolicy(Portion(100, is_percent=True), period_s=15)
DEFAULT_UP = Direction(window_s=0, policies=(_BY_ALL, RatePolicy(Portion(4), period_s=15)))
DEFAULT_DOWN = Direction(window_s=300, policies=(_BY_ALL,))


class Hpa(Value):
    ref: Ref
    target: Ref
    min_replicas: int
    max_replicas: int
    metrics: tuple[Metric, ...]
    behavior: tuple[Direction, Direction] | None = None  # up, down
    owner: Ref | None = None  # such as KEDA's ScaledObject, which would undo a change


def _read(document: Fields, ref: Ref) -> Hpa:
    spec = document.child("spec")
    spec.only(_SPEC_FIELDS)
    spec.need("maxReplicas")
    target = spec.child("scaleTargetRef")
    target.need("kind", "name")

    least = spec.integer("minReplicas", 1, most=MOST_PODS)
    default = Metric(CPU, UTILIZATION, spec.integer("targetCPUUtilizationPercentage", 80, least=1))
    behavior = _read_behavior(spec)
    return Hpa(
        ref,
        target=Ref(target.text("kind"), ref.namespace, target.text("name")),
        min_replicas=least,
        max_replicas=spec.integer("maxReplicas", least, least=max(1, least)),
        metrics=tuple(map(_read_metric, spec.each("metrics"))) or (default,),
        behavior=behavior,
        owner=read_operator(document, ref),
    )


def _read_metric(fields: Fields) -> Metric:
    fields.need("type")
    metric_type = fields.choice("type", tuple(_SOURCES))
    source = fields.child(_SOURCES.get(metric_type, "resource"))
    name = source.text("name") or source.text("metricName") or source.child("metric").text("name")
    container = source.text("container") if metric_type == "ContainerResource" else ""

    # Each pair has its place in version 2, and then in v2beta1.
    target = source.child("target")
    for holder, key in ((target, "averageUtilization"), (source, "targetAverageUtilization")):
        if key in holder:
            return Metric(name, UTILIZATION, holder.integer(key, 1, least=1), container)
    for holder, key, kind in (
        (target, "averageValue", AVERAGE_VALUE),
        (target, "value", VALUE),
        (source, "targetAverageValue", AVERAGE_VALUE),
        (source, "targetValue", VALUE),
    ):
        if key in holder:
            amount = holder.parsed(key, parse_milli, 1)
            if name == MEMORY:
                amount //= 1000  # whole bytes
            return Metric(name, kind, max(1, amount), container)

    source.error("target", "needs one of averageUtilization, averageValue and value")
    return Metric(name, VALUE, 1)


def _read_behavior(spec: Fields) -> tuple[Direction, Direction] | None:
    if "behavior" not in spec:
        return None
    behavior = spec.child("behavior")
    behavior.only(("scaleUp", "scaleDown"))
    up = _read_direction(behavior.child("scaleUp"), DEFAULT_UP)
    down = _read_direction(behavior.child("scaleDown"), DEFAULT_DOWN)
    return up, down


def _read_direction(fields: Fields, default: Direction) -> Direction:
    fields.only(("stabilizationWindowSeconds", "policies", "selectPolicy", "tolerance"))
    policies = tuple(map(_read_policy, fields.each("policies")))
    return Direction(
        window_s=fields.integer("stabilizationWindowSeconds", default.window_s, most=3600),
        policies=policies or default.policies,
        select=fields.choice("selectPolicy", ("Max", "Min", "Disabled"), "Max"),
        tolerance_milli=fields.parsed("tolerance", parse_milli, default.tolerance_milli),
    )


def _read_policy(fields: Fields) -> RatePolicy:
    amount = fields.integer("value", 1, least=1)
    is_percent = fields.choice("type", ("Pods", "Percent")) == "Percent"
    period_s = fields.integer("periodSeconds", 15, least=1, most=1800)
    return RatePolicy(Portion(amount, is_percent), period_s)


def _write(hpa: Hpa) -> Document:
    spec = given(
        scaleTargetRef=reference(hpa.target),
        minReplicas=hpa.min_replicas,
        maxReplicas=hpa.max_replicas,
        metrics=[_metric_data(metric) for metric in hpa.metrics],
    )
    if hpa.behavior:
        up, down = hpa.behavior
        spec["behavior"] = {"scaleUp": _direction_data(up), "scaleDown": _direction_data(down)}
    return head(hpa.ref, ownerReferences=owner_references(hpa.owner)) | {"spec": spec}


def _metric_data(metric: Metric) -> Document:
    target = {"type": metric.kind, _TARGET_FIELDS[metric.kind]: _target_data(metric)}
    if metric.container:
        source = {"name": metric.name, "container": metric.container, "target": target}
        return {"type": "ContainerResource", "containerResource": source}
    if metric.name in (CPU, MEMORY):
        return {"type": "Resource", "resource": {"name": metric.name, "target": target}}
    return {"type": "External", "external": {"metric": {"name": metric.name}, "target": target}}


def metric_status_data(metric: Metric, level: int) -> Document:
    """An entry of `status.currentMetrics`. The level is in the unit of the metric's target."""
    current = {_TARGET_FIELDS[metric.kind]: _target_data(replace(metric, target=level))}
    if metric.container:
        source = {"name": metric.name, "container": metric.container, "current": current}
        return {"type": "ContainerResource", "containerResource": source}
    if metric.name in (CPU, MEMORY):
        return {"type": "Resource", "resource": {"name": metric.name, "current": current}}
    return {"type": "External", "external": {"metric": {"name": metric.name}, "current": current}}


def _target_data(metric: Metric) -> int | str:
    if metric.kind == UTILIZATION:
        return metric.target
    if metric.name == MEMORY:
        return format_amount(MEMORY, metric.target)
    return format_cpu(metric.target)  # a custom metric is in thousandths too


def _direction_data(direction: Direction) -> Document:
    return {
        "stabilizationWindowSeconds": direction.window_s,
        "selectPolicy": direction.select,
        "tolerance": format_cpu(direction.tolerance_milli),
        "policies": [_policy_data(policy) for policy in direction.policies],
    }


def _policy_data(policy: RatePolicy) -> Document:
    unit = "Percent" if policy.step.is_percent else "Pods"
    return {"type": unit, "value": policy.step.amount, "periodSeconds": policy.period_s}


HPA = Kind(
    "HorizontalPodAutoscaler",
    "autoscaling/v2",
    short="hpa",
    older_versions=("autoscaling/v1", "autoscaling/v2beta1", "autoscaling/v2beta2"),
    read=_read,
    write=_write,
)
