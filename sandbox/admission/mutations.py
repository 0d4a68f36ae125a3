"""The changes that are not about size: hardening, and Spot."""

from sandbox.admission.result import Step
from sandbox.admission.rules import RuleSet
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.marks import Mark
from sandbox.model.pod import Container, PodSpec
from sandbox.model.selectors import NodeTerm, Taint, Toleration

SPOT_TAINT = Taint(keys.SPOT, "true")
SPOT_GRACE_S = 25


def mutate(spec: PodSpec, rules: RuleSet) -> tuple[PodSpec, list[Step]]:
    steps = []

    def record(changed: PodSpec, step: Step) -> PodSpec:
        if changed != spec:
            steps.append(step._replace(changed=True))
        return changed

    if rules.current:
        spec = record(_renamed_preemptible(spec), Step("spot", "gke-preemptible is rewritten to gke-spot"))
    if wants_spot(spec):
        spec = record(_tolerating(spec, SPOT_TAINT), Step("spot", f"tolerates {SPOT_TAINT}"))
        if rules.current and (spec.grace_s is None or spec.grace_s > SPOT_GRACE_S):
            step = Step("spot", f"the grace period is lowered to {SPOT_GRACE_S}s", mark=Mark.SEEN)
            spec = record(spec._replace(grace_s=SPOT_GRACE_S), step)
    if rules.current:
        taint = Taint(keys.ARCH, spec.selected(keys.ARCH) or "amd64")
        spec = record(_tolerating(spec, taint), Step("arch", f"tolerates {taint}", routine=True))
    if (name := spec.selected(keys.COMPUTE_CLASS)) in rules.classes:
        taint = Taint(keys.COMPUTE_CLASS, name or "")
        spec = record(_tolerating(spec, taint), Step("class", f"tolerates {taint}", mark=Mark.INFERRED, routine=True))
    if not spec.seccomp and not (rules.current and spec.runtime_class == "gvisor"):
        spec = record(spec._replace(seccomp="RuntimeDefault"), Step("seccomp", "RuntimeDefault", routine=True))
    dropped = spec._replace(
        containers=tuple(map(_without_net_raw, spec.containers)),
        init_containers=tuple(map(_without_net_raw, spec.init_containers)),
    )
    return record(dropped, Step("NET_RAW", "dropped, so ping may fail", routine=True)), steps


def wants_spot(spec: PodSpec) -> bool:
    preferred = (requirement for term in spec.preferred_nodes for requirement in term.expressions)
    return any(
        r.key == keys.SPOT and r.operator == "In" and "true" in r.values
        for r in (*spec.node_requirements(), *preferred)
    )


def _tolerating(spec: PodSpec, taint: Taint) -> PodSpec:
    if any(toleration.tolerates(taint) for toleration in spec.tolerations):
        return spec
    return spec._replace(tolerations=(*spec.tolerations, Toleration(taint.key, "Equal", taint.value, taint.effect)))


def _without_net_raw(container: Container) -> Container:
    if {"ALL", "NET_RAW"} & {name.upper() for name in container.dropped_capabilities}:
        return container
    return container._replace(dropped_capabilities=(*container.dropped_capabilities, "NET_RAW"))


def _renamed_preemptible(spec: PodSpec) -> PodSpec:
    def key(name: str) -> str:
        return keys.SPOT if name == keys.PREEMPTIBLE else name

    def terms(old: tuple[NodeTerm, ...]) -> tuple[NodeTerm, ...]:
        return tuple(t._replace(expressions=tuple(r._replace(key=key(r.key)) for r in t.expressions)) for t in old)

    return spec._replace(
        node_selector=FrozenMap({key(name): value for name, value in spec.node_selector.items()}),
        required_nodes=terms(spec.required_nodes),
        preferred_nodes=terms(spec.preferred_nodes),
    )
