"""Renames everything that a user chose, consistently, so that a scenario can be shared with its verdicts unchanged."""

import re
from typing import Any

from sandbox.kinds import (
    KINDS,
    Budget,
    Claim,
    Held,
    Hpa,
    Namespace,
    Node,
    PersistentVolume,
    Ref,
    Workload,
)
from sandbox.kinds.pool import Pool
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap, Labels
from sandbox.model.pod import Container, PodSpec, PodTerm, Spread
from sandbox.model.selectors import NodeTerm, Requirement, Selector, Taint, Toleration
from sandbox.scenario.scenario import Scenario

# Keys whose values decide something by what they say, and say nothing about their owner.
_PUBLIC_VALUES = (
    *(
        keys.OS,
        keys.ARCH,
        keys.ZONE,
        keys.REGION,
        keys.OLD_ZONE,
        keys.OLD_REGION,
        keys.INSTANCE_TYPE,
    ),
    *(keys.MACHINE_FAMILY, keys.ACCELERATOR, keys.OS_DISTRIBUTION),
)
_PUBLIC_KEY = re.compile(
    r"(([a-z.-]+\.)?(kubernetes\.io|k8s\.io|gke\.io|karpenter\.sh)|cloud\.google\.com|nvidia\.com|autopilot-sandbox)/.*|"
    + "|".join(
        map(
            re.escape,
            (
                *keys.POOL_LABELS,
                *keys.CONTROLLER_LABELS,
                keys.TO_BE_DELETED,
                keys.DELETION_CANDIDATE,
            ),
        )
    )
)
# Under these prefixes the rest of a key is the user's own.
_OWN_KEY = re.compile(r"(.*\.)?node-(role|restriction)\.kubernetes\.io/.*")
_KEPT_WORDS = frozenset(
    {"", "true", "false", "default", "Balanced", "Scale-Out", "Performance", "Accelerator"}
    | {keys.KUBE_SYSTEM, "gke-gmp-system", "system-node-critical", "system-cluster-critical"}
)


class Renamer:
    """One table for every word: a name that is also a label's value stays equal to it."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.compared: set[str] = set()  # the node labels that some pod compares as numbers

    def word(self, text: str, stem: str = "x") -> str:
        if text in _KEPT_WORDS or re.fullmatch(r"[0-9]{1,4}", text):
            return text
        if text not in self.names:
            # Pods are found by their owner's name and a number, so that tie must last.
            head, _, number = text.rpartition("-")
            numbered = head and re.fullmatch(r"[0-9]{1,4}", number)
            self.names[text] = (
                f"{self.word(head, stem)}-{number}" if numbered else f"{stem}{len(self.names) + 1}"
            )
        return self.names[text]

    def key(self, key: str) -> str:
        if _OWN_KEY.fullmatch(key):
            return f"node-role.kubernetes.io/{self.word(key, 'key')}"
        return key if _PUBLIC_KEY.fullmatch(key) else self.word(key, "key")

    def value(self, key: str, value: str) -> str:
        return (
            value
            if key in _PUBLIC_VALUES or (key in self.compared and value.isdecimal())
            else self.word(value)
        )

    def labels(self, labels: Labels) -> Labels:
        return FrozenMap({self.key(key): self.value(key, value) for key, value in labels.items()})

    def annotations(self, annotations: Labels) -> Labels:
        named = (
            keys.SAFE_VOLUMES,
            keys.PRIMARY_CONTAINER,
            keys.MIRROR,
            keys.HOST_PORT_ASSIGNMENT,
            keys.INJECTED,
        )
        return annotations.changed(
            {
                key: ",".join(map(self.word, annotations[key].split(",")))
                for key in named
                if key in annotations
            }
        )

    def ref(self, ref: Ref) -> Ref:
        kind = ref.kind if ref.kind in KINDS else self.word(ref.kind, "kind").title()
        return Ref(
            kind,
            self.word(ref.namespace, "ns"),
            self.word(ref.name, KINDS.get(ref.kind, ("", "app"))[1]),
        )

    def resources(self, amounts: FrozenMap[str, Any]) -> FrozenMap[str, Any]:
        private = (name for name in amounts if "/" in name and not _PUBLIC_KEY.fullmatch(name))
        renamed = {name: f"example.com/{self.word(name)}" for name in private}
        return FrozenMap({renamed.get(name, name): amount for name, amount in amounts.items()})

    def part(self, value: Any) -> Any:
        """Renames any piece of a pod spec or a node."""
        match value:
            case Requirement(key, operator, values):
                renamed = (
                    values
                    if operator in ("Gt", "Lt")
                    else tuple(self.value(key, item) for item in values)
                )
                return Requirement(
                    key if key == "metadata.name" else self.key(key), operator, renamed
                )
            case Taint() | Toleration():
                return value._replace(
                    key=self.key(value.key), value=self.value(value.key, value.value)
                )
            case Selector(requirements):
                return Selector(self.part(requirements))
            case NodeTerm(expressions, fields, weight):
                return NodeTerm(self.part(expressions), self.part(fields), weight)
            case PodTerm():
                return value._replace(
                    topology_key=self.key(value.topology_key),
                    selector=self.part(value.selector),
                    namespaces=tuple(self.word(name, "ns") for name in value.namespaces),
                    namespace_selector=self.part(value.namespace_selector),
                    match_label_keys=tuple(map(self.key, value.match_label_keys)),
                    mismatch_label_keys=tuple(map(self.key, value.mismatch_label_keys)),
                )
            case Spread():
                label_keys_of_spread = tuple(map(self.key, value.match_label_keys))
                return value._replace(
                    topology_key=self.key(value.topology_key),
                    selector=self.part(value.selector),
                    match_label_keys=label_keys_of_spread,
                )
            case Container():
                return value._replace(
                    name=self.word(value.name, "c"),
                    image="app",
                    requests=self.resources(value.requests),
                    limits=self.resources(value.limits),
                    ports=tuple(
                        port._replace(
                            host_ip=port.host_ip
                            if port.host_ip == "0.0.0.0"
                            else self.word(port.host_ip)
                        )
                        for port in value.ports
                    ),
                    mounts=tuple(
                        mount._replace(volume=self.word(mount.volume)) for mount in value.mounts
                    ),
                )
            case tuple():
                return tuple(map(self.part, value))
        return value

    def spec(self, spec: PodSpec) -> PodSpec:
        def detail(kind: str, text: str) -> str:
            if kind == "hostPath":
                in_logs = (text + "/").startswith("/var/log/") and ".." not in text
                return ("/var/log/" if in_logs else "/") + self.word(text)
            return self.word(text, "pvc") if kind == "persistentVolumeClaim" else text

        parts = (
            "containers",
            "init_containers",
            "required_nodes",
            "preferred_nodes",
            "affinity",
            "anti_affinity",
            "spread",
            "tolerations",
        )
        return spec._replace(
            **{name: self.part(getattr(spec, name)) for name in parts},
            node_selector=self.labels(spec.node_selector),
            volumes=tuple(
                v._replace(name=self.word(v.name), detail=detail(v.type, v.detail))
                for v in spec.volumes
            ),
            priority_class=self.word(spec.priority_class, "pc"),
            gates=tuple(map(self.word, spec.gates)),
            runtime_class=spec.runtime_class
            if spec.runtime_class == "gvisor"
            else self.word(spec.runtime_class),
        )

    def sized(self, holder: Any) -> dict[str, Any]:
        sizes = {"capacity": holder.capacity, "allocatable": holder.allocatable}
        return {
            name: size._replace(extended=self.resources(size.extended))
            for name, size in sizes.items()
        }

    def pool(self, pool: Pool) -> Pool:
        specs = tuple(spec._replace(**self.sized(spec)) for spec in pool.specs)
        return pool._replace(
            name=self.word(pool.name, "pool"),
            specs=specs,
            labels=self.labels(pool.labels),
            taints=self.part(pool.taints),
        )

    def item(self, item: Held, specs: dict[PodSpec, PodSpec]) -> Held:
        match item:
            case Node():
                name = self.word(item.name, "node")
                return item._replace(
                    name=name,
                    labels=self.labels(item.labels),
                    taints=self.part(item.taints),
                    **self.sized(item),
                )
            case Workload(ref, template):
                ref, owner = self.ref(ref), item.owner and self.ref(item.owner)
                spec = specs.get(template.spec) or specs.setdefault(
                    template.spec, self.spec(template.spec)
                )
                return item._replace(
                    ref=ref,
                    owner=owner,
                    template=template._replace(
                        spec=spec,
                        labels=self.labels(template.labels),
                        annotations=self.annotations(template.annotations),
                    ),
                    selector=self.part(item.selector),
                    labels=self.labels(item.labels),
                    annotations=self.annotations(item.annotations),
                    node_name=self.word(item.node_name),
                    pinned=self.word(item.pinned),
                    claim_templates=tuple(map(self.word, item.claim_templates)),
                )
            case Budget():
                return item._replace(ref=self.ref(item.ref), selector=self.part(item.selector))
            case Namespace():
                return Namespace(self.ref(item.ref), self.labels(item.labels))
            case Claim():
                return Claim(self.ref(item.ref), self.word(item.volume, "pv"))
            case PersistentVolume():
                return PersistentVolume(self.ref(item.ref), self.part(item.nodes))
            case Hpa():
                metrics = tuple(
                    m if m.name in ("cpu", "memory") else m._replace(name=self.word(m.name))
                    for m in item.metrics
                )
                return item._replace(
                    ref=self.ref(item.ref), target=self.ref(item.target), metrics=metrics
                )
        return item._replace(ref=self.ref(item.ref))


def _note(note: str, renamer: Renamer, pools: set[str]) -> str:
    """The names in an assumption are those of pools, of the autoscaler's own workload, and of custom kinds."""
    if note.startswith("skipped"):
        return "objects that decide nothing were skipped"
    note = re.sub(r"(?<=[a-z]/)[-a-z0-9.]*[a-z0-9]", lambda match: renamer.word(match[0]), note)
    return re.sub(
        r"[-\w.]*\w", lambda match: renamer.word(match[0]) if match[0] in pools else match[0], note
    )


def anonymized(scenario: Scenario) -> tuple[Scenario, Renamer]:
    """The timeline and the expectations are left out: their words cannot be renamed safely."""
    setup, renamer = scenario.setup, Renamer()
    for spec in {item.template.spec for item in setup.objects if isinstance(item, Workload)}:
        rules = (
            rule for term in spec.required_nodes + spec.preferred_nodes for rule in term.expressions
        )
        renamer.compared.update(rule.key for rule in rules if rule.operator in ("Gt", "Lt"))
    pools = tuple((renamer.pool(pool), nodes) for pool, nodes in setup.pools)
    for item in setup.objects:  # so that each name gets the stem of its own kind, and not a label's
        for ref in (item.ref, item.owner if isinstance(item, Workload) else None):
            if ref and ref.kind == "Node":
                renamer.word(ref.name, "node")
            elif ref and ref.kind != "Pod":
                renamer.ref(ref)
    for stateful in (item for item in setup.objects if isinstance(item, Workload)):
        for template in stateful.claim_templates:  # a StatefulSet finds its claims by this pattern
            renamer.names[f"{template}-{stateful.ref.name}"] = (
                f"{renamer.word(template)}-{renamer.word(stateful.ref.name)}"
            )
    specs: dict[PodSpec, PodSpec] = {}
    objects = tuple(renamer.item(item, specs) for item in setup.objects)
    loads = tuple(
        load._replace(name=renamer.word(load.name), target=renamer.ref(load.target))
        for load in setup.loads
    )
    notes = tuple(
        _note(note, renamer, {pool.name for pool, _ in setup.pools})
        for note in scenario.assumptions
    )
    renamed = setup._replace(
        name="anonymized", description="", pools=pools, objects=objects, loads=loads, timeline=()
    )
    return Scenario(renamed, assumptions=notes), renamer
