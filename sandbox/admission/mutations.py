"""The changes that are not about size: hardening, and Spot."""

from collections.abc import Iterator

from sandbox.admission.result import Step
from sandbox.admission.rules import RuleSet
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.marks import Mark
from sandbox.model.pod import Container, PodSpec
from sandbox.model.selectors import NodeTerm, Requirement, Taint, Toleration

SPOT_TAINT = Taint(keys.SPOT, "true")
SPOT_GRACE_S = 25
_SECCOMP = Step("seccomp", "RuntimeDefault", True, routine=True)
_NET_RAW = Step("NET_RAW", "dropped, so ping may fail", True, routine=True)


def mutate(spec: PodSpec, rules: RuleSet) -> tuple[PodSpec, list[Step]]:
    steps = []
    if rules.current and _selects(spec, keys.PREEMPTIBLE):
        spec = _renamed_preemptible(spec)
        steps.append(Step("spot", "gke-preemptible is rewritten to gke-spot", True))
    tolerations, grace_s, seccomp = spec.tolerations, spec.grace_s, spec.seccomp
    for taint, step in _taints_to_tolerate(spec, rules):
        if not any(toleration.tolerates(taint) for toleration in tolerations):
            tolerations += (Toleration(taint.key, "Equal", taint.value, taint.effect),)
            steps.append(step)
    if rules.current and (grace_s is None or grace_s > SPOT_GRACE_S) and wants_spot(spec):
        grace_s = SPOT_GRACE_S
        steps.append(
            Step("spot", f"the grace period is lowered to {SPOT_GRACE_S}s", True, mark=Mark.SEEN)
        )
    if not seccomp and not (rules.current and spec.runtime_class == "gvisor"):
        seccomp = "RuntimeDefault"
        steps.append(_SECCOMP)
    containers = tuple(map(_without_net_raw, spec.containers))
    init_containers = tuple(map(_without_net_raw, spec.init_containers))
    if (containers, init_containers) != (spec.containers, spec.init_containers):
        steps.append(_NET_RAW)
    mutated = spec._replace(
        containers=containers,
        init_containers=init_containers,
        tolerations=tolerations,
        grace_s=grace_s,
        seccomp=seccomp,
    )
    return mutated, steps


def _taints_to_tolerate(spec: PodSpec, rules: RuleSet) -> Iterator[tuple[Taint, Step]]:
    if wants_spot(spec):
        yield SPOT_TAINT, Step("spot", f"tolerates {SPOT_TAINT}", True)
    if rules.current:
        taint = Taint(keys.ARCH, spec.selected(keys.ARCH) or "amd64")
        yield taint, Step("arch", f"tolerates {taint}", True, routine=True)
    if (name := spec.selected(keys.COMPUTE_CLASS)) and name in rules.classes:
        taint = Taint(keys.COMPUTE_CLASS, name)
        yield taint, Step("class", f"tolerates {taint}", True, mark=Mark.INFERRED, routine=True)


def _wishes(spec: PodSpec) -> list[Requirement]:
    """What the pod requires of a node's labels, and what it prefers."""
    return [
        *spec.node_requirements(),
        *(wish for term in spec.preferred_nodes for wish in term.expressions),
    ]


def _selects(spec: PodSpec, key: str) -> bool:
    return any(wish.key == key for wish in _wishes(spec))


def wants_spot(spec: PodSpec) -> bool:
    if not (spec.node_selector or spec.required_nodes or spec.preferred_nodes):
        return False
    return any(
        wish.key == keys.SPOT and wish.operator == "In" and "true" in wish.values
        for wish in _wishes(spec)
    )


def _without_net_raw(container: Container) -> Container:
    for name in container.dropped_capabilities:
        if name.upper() in ("ALL", "NET_RAW"):
            return container
    return container._replace(dropped_capabilities=(*container.dropped_capabilities, "NET_RAW"))


def _renamed_preemptible(spec: PodSpec) -> PodSpec:
    def key(name: str) -> str:
        return keys.SPOT if name == keys.PREEMPTIBLE else name

    def terms(old: tuple[NodeTerm, ...]) -> tuple[NodeTerm, ...]:
        return tuple(
            t._replace(expressions=tuple(r._replace(key=key(r.key)) for r in t.expressions))
            for t in old
        )

    return spec._replace(
        node_selector=FrozenMap({key(name): value for name, value in spec.node_selector.items()}),
        required_nodes=terms(spec.required_nodes),
        preferred_nodes=terms(spec.preferred_nodes),
    )
