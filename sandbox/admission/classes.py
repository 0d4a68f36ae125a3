"""Chooses the envelope that a pod is sized by."""

from sandbox.admission.rules import (
    BY_NODE,
    GPU_MAXIMUMS,
    SCALE_OUT_ARM_MAXIMUM,
    SERIES_MAXIMUMS,
    Envelope,
    RuleSet,
)
from sandbox.model import keys
from sandbox.model.pod import PodSpec, Template
from sandbox.model.quantity import GPU
from sandbox.model.text import closest


def gpus(spec: PodSpec) -> int:
    if not any(
        GPU in c.limits or GPU in c.requests for c in spec.containers + spec.init_containers
    ):
        return 0
    return int(spec.total(lambda container: container.effective_requests).get(GPU, 0))


def choose_envelope(
    template: Template, daemon: bool, rules: RuleSet, unknown: list[str]
) -> Envelope | None:
    """None where the sizes cannot be known. What is not modelled is added to `unknown`."""
    spec = template.spec
    repelling = [term for term in spec.anti_affinity if not term.weight]
    if daemon:
        return rules.daemon
    if not rules.current:
        if gpus(spec):
            unknown.append(
                "GPUs: the 2021 page has no rule for them, so the pod is sized as any other"
            )
        return rules.anti_affinity if repelling else rules.general

    envelope = _by_class(spec, rules, unknown)
    if envelope is None or envelope.apart_minimum is None:
        return envelope
    if spec.anti_affinity and not any(term.topology_key == keys.HOSTNAME for term in repelling):
        assumed = "applies" if repelling else "does not apply"
        unknown.append(
            f"the anti-affinity minimum for preferred or zonal terms is not published; assumed: it {assumed}"
        )
    extended = template.annotations.get(keys.SAFE_TO_EVICT) == "false"
    if extended and (spec.affinity or spec.anti_affinity):
        unknown.append(
            "extended duration with inter-pod affinity is unsupported; the outcome is not published"
        )
    if extended or spec.separation():
        name = f"{envelope.name}, {'extended duration' if extended else 'workload separation'}"
        return envelope._replace(
            name=name, default=envelope.apart_default, minimum=envelope.apart_minimum
        )
    if repelling:
        name = f"{envelope.name}, anti-affinity"
        return envelope._replace(
            name=name, default=envelope.apart_default, floor=envelope.apart_minimum
        )
    return envelope


def _by_class(spec: PodSpec, rules: RuleSet, unknown: list[str]) -> Envelope | None:
    name, series = spec.selected(keys.COMPUTE_CLASS), spec.selected(keys.MACHINE_FAMILY)
    if name and name not in (*rules.classes, "Accelerator"):
        near = closest(name, (*rules.classes, "Accelerator"), 0.85)
        meant = f" (did you mean {near}?)" if near else ""
        unknown.append(
            f"the compute class {name} is a custom one{meant}; its sizes are left as written"
        )
        return None
    if count := gpus(spec):
        model = spec.selected(keys.ACCELERATOR) or ""
        maximum = GPU_MAXIMUMS.get(model, {}).get(count)
        if model and not maximum:
            unknown.append(f"the maximum size for {count} × {model}")
        unknown.append("the price of a GPU pod, which pays for its whole node")
        return BY_NODE._replace(name="GPU", maximum=maximum)
    if name in ("Performance", "Accelerator") or (series and not name):
        if not name:
            unknown.append(
                "a machine family without the Performance class: one cluster refused it, another did not"
            )
        if series not in SERIES_MAXIMUMS:
            unknown.append(f"the maximum size for the machine family {series or '(not named)'}")
        unknown.append("the price of a Performance pod, which pays for its whole node")
        return BY_NODE._replace(maximum=SERIES_MAXIMUMS.get(series or ""))
    if name == "Scale-Out" and spec.selected(keys.ARCH) == "arm64":
        return rules.classes[name]._replace(maximum=SCALE_OUT_ARM_MAXIMUM)
    return rules.classes[name] if name else rules.general
