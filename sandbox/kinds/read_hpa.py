"""Reads a HorizontalPodAutoscaler, version 1 or 2."""

from sandbox.documents.fields import Fields
from sandbox.kinds.objects import (
    DEFAULT_DOWN,
    DEFAULT_UP,
    MOST_PODS,
    Direction,
    Hpa,
    Metric,
    Portion,
    RatePolicy,
    Ref,
)
from sandbox.model.quantity import CPU, MEMORY, parse_milli

_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}


def read_hpa(spec: Fields, ref: Ref) -> Hpa:
    spec.only(
        (
            "scaleTargetRef",
            "minReplicas",
            "maxReplicas",
            "metrics",
            "behavior",
            "targetCPUUtilizationPercentage",
        )
    )
    spec.need("maxReplicas")
    target = spec.child("scaleTargetRef")
    target.need("kind", "name")
    least = spec.integer("minReplicas", 1, most=MOST_PODS)
    default = Metric(
        CPU, "Utilization", spec.integer("targetCPUUtilizationPercentage", 80, least=1)
    )
    behavior = spec.child("behavior")
    behavior.only(("scaleUp", "scaleDown"))
    up, down = (
        _direction(behavior.child("scaleUp"), DEFAULT_UP),
        _direction(behavior.child("scaleDown"), DEFAULT_DOWN),
    )
    return Hpa(
        ref,
        Ref(target.text("kind"), ref.namespace, target.text("name")),
        least,
        spec.integer("maxReplicas", least, least=max(1, least), most=MOST_PODS),
        tuple(map(_metric, spec.each("metrics"))) or (default,),
        (up, down) if "behavior" in spec else None,
    )


def _metric(fields: Fields) -> Metric:
    fields.need("type")
    source = fields.child(_SOURCES.get(fields.choice("type", tuple(_SOURCES)), "resource"))
    name = source.text("name") or source.text("metricName") or source.child("metric").text("name")
    if "targetAverageUtilization" in source:  # autoscaling/v2beta1
        return Metric(name, "Utilization", source.integer("targetAverageUtilization", 1, least=1))
    target = source.child("target")
    if "averageUtilization" in target:
        return Metric(name, "Utilization", target.integer("averageUtilization", 1, least=1))
    for holder, key, kind in (
        (target, "averageValue", "AverageValue"),
        (target, "value", "Value"),
        (source, "targetAverageValue", "AverageValue"),
        (source, "targetValue", "Value"),
    ):
        if key in holder:
            return Metric(
                name,
                kind,
                max(1, holder.parsed(key, parse_milli, 1) // (1000 if name == MEMORY else 1)),
            )
    source.error("target", "needs one of averageUtilization, averageValue and value")
    return Metric(name, "Value", 1)


def _direction(fields: Fields, default: Direction) -> Direction:
    fields.only(("stabilizationWindowSeconds", "policies", "selectPolicy", "tolerance"))
    policies = tuple(
        RatePolicy(
            Portion(
                policy.integer("value", 1, least=1),
                policy.choice("type", ("Pods", "Percent")) == "Percent",
            ),
            policy.integer("periodSeconds", 15, 1, 1800),
        )
        for policy in fields.each("policies")
    )
    return Direction(
        fields.integer("stabilizationWindowSeconds", default.window_s, most=3600),
        policies or default.policies,
        fields.choice("selectPolicy", ("Max", "Min", "Disabled"), "Max"),
        fields.parsed("tolerance", parse_milli, default.tolerance_milli),
    )
