"""The admission form's text, and the workload that it means. What the form does not show is kept as it was."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from sandbox.commands import Apply, Command, Delete, Scale, SetResources
from sandbox.documents.fields import valid_name
from sandbox.engine.lookup import get
from sandbox.engine.state import State
from sandbox.kinds import SCALABLE, Budget, Portion, Ref, Workload
from sandbox.kubectl.parsing import whole_number
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container, PodSpec, PodTerm, Template
from sandbox.model.quantity import CPU, MEMORY, SIZED, format_amount, parse_amount, surprise
from sandbox.model.selectors import Selector

T = TypeVar("T")
THIRD_PARTY = "third-party"
KINDS = {
    "Deployment": "Deployment",
    "StatefulSet": "StatefulSet",
    "DaemonSet": "DaemonSet",
    "Job": "Job",
    "Pod, no owner": "Pod",
    "Pod, third-party": THIRD_PARTY,
}
SWITCHES = {
    "apart": "anti-affinity",
    "spot": "Spot",
    "system": "system pod",
    "pinned": "non-scale label",
    "budget": "budget",
}


@dataclass
class ContainerDraft:
    name: str
    amounts: dict[str, str] = field(default_factory=dict)
    init: bool = False
    base: Container | None = None


@dataclass
class Draft:
    kind: str
    texts: dict[str, str]  # name, namespace, replicas
    containers: list[ContainerDraft]
    switches: dict[str, bool]
    base: Workload | None = None  # the workload being edited


class Built(NamedTuple):
    workload: Workload | None
    commands: list[Command]
    errors: dict[str, str]  # by field: a text's name, or "<container's position>.<resource>"
    warnings: dict[str, str]


def new_draft(state: State) -> Draft:
    taken = {ref.name for ref in (*state.cluster.workloads, *state.denied)}
    name = next(
        name for n in range(1, len(taken) + 2) if (name := "app" + str(n) * (n > 1)) not in taken
    )
    texts = {"name": name, "namespace": "default", "replicas": "1"}
    return Draft(
        "Deployment",
        texts,
        [ContainerDraft("main", {CPU: "3100m", MEMORY: "4Gi"})],
        dict.fromkeys(SWITCHES, False),
    )


def _own_budget(state: State, ref: Ref) -> Ref | None:
    budget = ref._replace(kind="PodDisruptionBudget")
    return budget if budget in state.cluster.objects[budget.kind] else None


def _switches(state: State, workload: Workload) -> dict[str, bool]:
    template = workload.template
    return {
        "apart": any(not term.weight for term in template.spec.anti_affinity),
        "spot": template.spec.node_selector.get(keys.SPOT) == "true",
        "system": workload.managed,
        "pinned": "false"
        in (template.annotations.get(keys.SAFE_TO_EVICT), template.labels.get(keys.SAFE_TO_EVICT)),
        "budget": bool(_own_budget(state, workload.ref)),
    }


def draft_of(state: State, workload: Workload) -> Draft:
    """With the values as asked, never as admitted."""
    spec, ref = workload.template.spec, workload.ref
    containers = [
        ContainerDraft(
            c.name,
            {n: format_amount(n, c.requests[n]) for n in SIZED if n in c.requests},
            c in spec.init_containers,
            c,
        )
        for c in spec.containers + spec.init_containers
    ]
    texts = {"name": ref.name, "namespace": ref.namespace, "replicas": str(workload.replicas)}
    return Draft(ref.kind, texts, containers, _switches(state, workload), workload)


class Builder:
    def __init__(self, draft: Draft, state: State) -> None:
        self.draft, self.state = draft, state
        self.errors: dict[str, str] = {}
        self.warnings: dict[str, str] = {}

    def _parsed(self, key: str, text: str, parse: Callable[[str], T], default: T) -> T:
        try:
            return parse(text.strip())
        except ValueError as error:
            self.errors[key] = str(error) if text.strip() else "this is needed"
            return default

    def _container(self, position: int, draft: ContainerDraft) -> Container:
        base = draft.base or Container("")
        requests = {}
        for name in SIZED:
            key, text = f"{position}.{name}", draft.amounts.get(name, "").strip()
            amount = requests[name] = (
                self._parsed(key, text, lambda t: parse_amount(name, t), None) if text else None
            )  # noqa: B023
            if amount is not None and (warning := surprise(name, text)):
                self.warnings[key] = warning
            if amount and self.state.rules == "none" and amount > base.limits.get(name, amount):
                self.errors[key] = (
                    f"above its limit of {format_amount(name, base.limits[name])}; change that in YAML (f2)"
                )
        name = self._parsed(f"{position}.name", draft.name, valid_name, "")
        if any(other.name.strip() == name for other in self.draft.containers[:position]):
            self.errors[f"{position}.name"] = "two containers have this name"
        return base._replace(name=name, requests=base.requests.changed(requests))

    def build(self) -> Built:
        draft, texts = self.draft, self.draft.texts
        name, namespace = (
            self._parsed(key, texts[key], valid_name, "") for key in ("name", "namespace")
        )
        most = min(self.state.setup.most_pods, 50 if draft.kind == THIRD_PARTY else 10**9)
        counted = draft.kind not in ("Pod", "DaemonSet")
        replicas = (
            self._parsed(
                "replicas",
                texts["replicas"],
                lambda t: whole_number(t, draft.kind == THIRD_PARTY, most),
                1,
            )
            if counted
            else 1
        )
        containers = [
            (entry.init, self._container(position, entry))
            for position, entry in enumerate(draft.containers)
        ]
        ref = Ref("Pod" if draft.kind == THIRD_PARTY else draft.kind, namespace, name)
        if len(name) > 63 and not draft.base:
            self.errors["name"] = "a name has at most 63 characters here"
        elif not draft.base and (
            ref in self.state.cluster.workloads
            or (ref.kind == "Pod" and ref.key in self.state.cluster.pods)
        ):
            self.errors["name"] = f"{ref} exists already"
        if self.errors:
            return Built(None, [], self.errors, self.warnings)

        labels = FrozenMap({"app": name})
        workload = draft.base or Workload(
            ref,
            Template(PodSpec(()), labels),
            selector=None if ref.kind in ("Pod", "Job") else Selector.of(labels),
        )
        apps, inits = (
            tuple(container for init, container in containers if init == wanted)
            for wanted in (False, True)
        )
        template = workload.template._replace(
            spec=workload.template.spec._replace(containers=apps, init_containers=inits)
        )
        was = _switches(self.state, workload)
        for switch, on in draft.switches.items():
            template = _switched(template, switch, on) if on != was[switch] else template
        workload = workload._replace(template=template, replicas=replicas, inferred=False)
        if ref.kind == "Pod":  # it is made anew, and scheduled anew
            workload = workload._replace(node_name="", terminating=False, replicas=1)
        commands: list[Command] = _narrowest(
            get(self.state, ref) if draft.base else None, workload
        ) or [Apply(workload)]
        if draft.kind == THIRD_PARTY:
            owned = workload._replace(owner=Ref("Widget", namespace, name))
            commands = [
                Apply(owned._replace(ref=ref._replace(name=f"{name}-{number + 1}")))
                for number in range(replicas)
            ]
        if draft.switches["budget"] and not was["budget"]:
            selector = workload.selector or Selector.of(template.labels)
            commands.append(
                Apply(Budget(ref._replace(kind="PodDisruptionBudget"), selector, Portion(1)))
            )
        elif (
            not draft.switches["budget"] and draft.base and (budget := _own_budget(self.state, ref))
        ):
            commands.append(Delete(budget))
        return Built(workload, commands, {}, self.warnings)


def _narrowest(old: object, new: Workload) -> list[Command]:
    """The edit as `set resources` and `scale`, where those say all of it; the user is shown these words."""
    if (
        not isinstance(old, Workload)
        or old.inferred
        or old.ref.kind not in (*SCALABLE, "DaemonSet")
    ):
        return []
    commands: list[Command] = [Scale(new.ref, new.replicas)] if new.replicas != old.replicas else []
    spec, containers = old.template.spec, new.template.spec.containers
    changed = [
        (was, now) for was, now in zip(spec.containers, containers, strict=False) if was != now
    ]
    for was, now in changed[:1]:
        requests = FrozenMap(
            {name: size for name, size in now.requests.items() if was.requests.get(name) != size}
        )
        commands.insert(
            0, SetResources(new.ref, requests, container=now.name if len(containers) > 1 else "")
        )
        resized = was._replace(requests=was.requests.changed(requests))
        spec = spec._replace(
            containers=tuple(resized if one is was else one for one in spec.containers)
        )
    said = old._replace(template=old.template._replace(spec=spec), replicas=new.replicas)
    return commands if said == new else []


def _switched(template: Template, switch: str, on: bool) -> Template:
    spec = template.spec
    match switch:
        case "apart":
            terms = (
                *(term for term in spec.anti_affinity if term.weight),
                *[PodTerm(keys.HOSTNAME, Selector.of(template.labels))] * on,
            )
            return template._replace(
                spec=spec._replace(anti_affinity=terms[-1:] + terms[:-1] if on else terms)
            )
        case "spot":
            return template._replace(
                spec=spec._replace(
                    node_selector=spec.node_selector.changed({keys.SPOT: "true" if on else None})
                )
            )
        case "system":
            return template._replace(
                labels=template.labels.changed({keys.MANAGED: "true" if on else None})
            )
        case "pinned":
            annotations = template.annotations.changed(
                {keys.SAFE_TO_EVICT: "false" if on else None}
            )
            return template._replace(
                annotations=annotations, labels=template.labels.changed({keys.SAFE_TO_EVICT: None})
            )
    return template
