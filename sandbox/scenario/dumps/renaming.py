"""Gives every word that a user chose another, consistently, in every part of an object."""

import re
from typing import TypeVar

from sandbox.admission.rules import GENERAL_CLASSES
from sandbox.cluster.storage import ATTACHABLE, StorageObject
from sandbox.kinds import (
    Budget,
    Claim,
    CsiNode,
    DaemonSet,
    Hpa,
    LimitRange,
    Metric,
    Namespace,
    Node,
    Object,
    PersistentVolume,
    PodObject,
    Pool,
    PriorityClass,
    Quota,
    Ref,
    Replicated,
    RuntimeClass,
    StatefulSet,
    StorageClass,
    Workload,
)
from sandbox.kinds.pod_spec.amounts import is_extended
from sandbox.kinds.pool_priorities import PoolPriorities
from sandbox.kinds.volumes import NO_PROVISIONER
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap, Labels
from sandbox.model.pod import Container, PodSpec, PodTerm, Port, Spread, Template, Volume
from sandbox.model.quantity import CPU, MEMORY
from sandbox.model.resources import Resources
from sandbox.model.selectors import NodeTerm, Requirement, Selector, Taint, Toleration
from sandbox.model.value import replace

Amount = TypeVar("Amount")
Keyed = TypeVar("Keyed", Taint, Toleration)

# Keys whose values decide something by what they say, and say nothing about their owner.
_PUBLIC_VALUES = (
    keys.ADD_ON_MODE,
    keys.OS,
    keys.ARCH,
    keys.ZONE,
    keys.REGION,
    keys.OLD_ZONE,
    keys.OLD_REGION,
    keys.INSTANCE_TYPE,
    keys.MACHINE_FAMILY,
    keys.ACCELERATOR,
    keys.OS_DISTRIBUTION,
)
_PUBLIC_PREFIX = re.compile(
    r"(([a-z.-]+\.)?(kubernetes\.io|k8s\.io|gke\.io|karpenter\.sh)"
    r"|cloud\.google\.com|nvidia\.com|autopilot-sandbox)/"
)
_PUBLIC_KEYS = (
    *keys.POOL_LABELS,
    *keys.CONTROLLER_LABELS,
    keys.TO_BE_DELETED,
    keys.DELETION_CANDIDATE,
)
# Under these prefixes the rest of a key is the user's own.
_OWN_KEY = re.compile(r"(.*\.)?node-(role|restriction)\.kubernetes\.io/.*")
_KEPT_WORDS = frozenset(
    {"", "true", "false", "default", "Balanced", "Scale-Out", "Performance", "Accelerator"}
    | {*GENERAL_CLASSES}
    | {keys.KUBE_SYSTEM, "gke-gmp-system", "system-node-critical", "system-cluster-critical"}
)
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
# The annotations whose values are lists of names.
_NAMING_ANNOTATIONS = (
    keys.SAFE_VOLUMES,
    keys.PRIMARY_CONTAINER,
    keys.MIRROR,
    keys.HOST_PORT_ASSIGNMENT,
    keys.INJECTED,
)


class Renamer:
    """One table for every word: a name that is also a label's value stays equal to it."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.compared: set[str] = set()  # the node labels that some pod compares as numbers
        self._pools: dict[str, str] = {}  # each old name with its new one
        self._specs: dict[PodSpec, PodSpec] = {}

    # Words

    def word(self, text: str, stem: str = "x") -> str:
        if text in _KEPT_WORDS or _SMALL_NUMBER.fullmatch(text):
            return text
        if text not in self.names:
            self.names[text] = self._new_word(text, stem)
        return self.names[text]

    def _new_word(self, text: str, stem: str) -> str:
        # Pods are found by their owner's name and a number, so that tie must last.
        head, _, number = text.rpartition("-")
        if head and _SMALL_NUMBER.fullmatch(number):
            return f"{self.word(head, stem)}-{number}"
        return f"{stem}{len(self.names) + 1}"

    def key(self, key: str) -> str:
        if _OWN_KEY.fullmatch(key):
            return f"node-role.kubernetes.io/{self.word(key, 'key')}"
        if _is_public(key):
            return key
        return self.word(key, "key")

    def value(self, key: str, value: str) -> str:
        if key in _PUBLIC_VALUES or (key in self.compared and value.isdecimal()):
            return value
        return self.word(value)

    def ref(self, ref: Ref) -> Ref:
        kind = ref.kind
        stem = ref.row.short or kind.lower()
        if not ref.row.modelled:
            kind = self.word(kind, "kind").title()
            stem = "app"
        return Ref(kind, self.word(ref.namespace, "ns"), self.word(ref.name, stem))

    # Objects

    def item(self, item: Object) -> Object | None:
        """None for a kind that is not known here, and so is safer left out."""
        match item:
            case Node():
                return replace(
                    item,
                    name=self.word(item.name, "node"),
                    labels=self._labels(item.labels),
                    taints=tuple(map(self._keyed, item.taints)),
                    capacity=self._resources(item.capacity),
                    allocatable=self._resources(item.allocatable),
                )
            case Workload():
                return self._workload(item)
            case Budget():
                return replace(
                    item,
                    ref=self.ref(item.ref),
                    selector=self._selector(item.selector),
                    owner=item.owner and self.ref(item.owner),
                )
            case Namespace():
                return Namespace(self.ref(item.ref), self._labels(item.labels))
            case Claim() | PersistentVolume() | StorageClass() | CsiNode():
                return self._storage(item)
            case PoolPriorities():
                return self._priorities(item)
            case PriorityClass():
                return replace(item, ref=self.ref(item.ref))
            case LimitRange() | Quota() | RuntimeClass():
                return self._pod_policy(item)
            case Hpa():
                metrics = tuple(map(self._metric, item.metrics))
                return replace(
                    item,
                    ref=self.ref(item.ref),
                    target=self.ref(item.target),
                    metrics=metrics,
                    owner=item.owner and self.ref(item.owner),
                )
        return None

    def pool(self, pool: Pool) -> Pool:
        specs = tuple(
            replace(
                spec,
                capacity=self._resources(spec.capacity),
                allocatable=self._resources(spec.allocatable),
            )
            for spec in pool.specs
        )
        self._pools[pool.name] = self.word(pool.name, "pool")
        return replace(
            pool,
            name=self._pools[pool.name],
            specs=specs,
            labels=self._labels(pool.labels),
            taints=tuple(map(self._keyed, pool.taints)),
        )

    def _storage(self, item: StorageObject) -> StorageObject:
        ref = self.ref(item.ref)
        match item:
            case Claim():
                storage_class = item.storage_class and self.word(item.storage_class, "sc")
                volume = self.word(item.volume, "pv")
                return replace(item, ref=ref, volume=volume, storage_class=storage_class)
            case PersistentVolume():
                return replace(
                    item,
                    ref=ref,
                    nodes=tuple(map(self._node_term, item.nodes)),
                    driver=self.word(item.driver),
                    handle=self.word(item.handle),
                    storage_class=self.word(item.storage_class, "sc"),
                    claim=item.claim and self.ref(item.claim),
                )
            case StorageClass():
                return replace(
                    item,
                    ref=ref,
                    provisioner=self._unless(item.provisioner, NO_PROVISIONER),
                    topologies=tuple(map(self._node_term, item.topologies)),
                )
            case CsiNode():
                limits = {self.word(driver): most for driver, most in item.limits.items()}
                return CsiNode(ref, FrozenMap(limits))

    def _priorities(self, item: PoolPriorities) -> PoolPriorities:
        """Its patterns would give names away, so each pool is listed by its new name."""
        tiers: dict[int, tuple[str, ...]] = {}
        for old, new in self._pools.items():
            if (priority := item.of(old)) is not None:
                tiers[priority] = (*tiers.get(priority, ()), f"^{new}$")
        return replace(item, tiers=tuple(tiers.items()))

    def _workload(self, workload: Workload) -> Workload:
        workload = replace(
            workload,
            ref=self.ref(workload.ref),
            owner=workload.owner and self.ref(workload.owner),
            template=self._template(workload.template),
            labels=self._labels(workload.labels),
            annotations=self._annotations(workload.annotations),
            node_name=self.word(workload.node_name),
        )
        if isinstance(workload, Replicated):
            workload = replace(workload, selector=self._selector(workload.selector))
        match workload:
            case DaemonSet():
                return replace(workload, selector=self._selector(workload.selector))
            case StatefulSet():
                claims = tuple(map(self.word, workload.claim_templates))
                classes = {
                    self.word(template): self.word(name, "sc")
                    for template, name in workload.claim_classes.items()
                }
                return replace(workload, claim_templates=claims, claim_classes=FrozenMap(classes))
            case PodObject():
                return replace(workload, pinned=self.word(workload.pinned))
        return workload

    def _pod_policy(self, item: LimitRange | Quota | RuntimeClass) -> Object:
        ref = self.ref(item.ref)
        match item:
            case LimitRange():
                limits = [
                    replace(
                        each,
                        least=self._amounts(each.least),
                        most=self._amounts(each.most),
                        default=self._amounts(each.default),
                        default_request=self._amounts(each.default_request),
                        most_ratio_milli=self._amounts(each.most_ratio_milli),
                    )
                    for each in item.limits
                ]
                return LimitRange(ref, tuple(limits))
            case Quota():
                selector = [
                    each._replace(values=tuple(self.word(name, "pc") for name in each.values))
                    for each in item.scope_selector
                ]
                hard = {self._capped(name): amount for name, amount in item.hard.items()}
                return Quota(ref, FrozenMap(hard), item.scopes, tuple(selector))
            case RuntimeClass():
                return RuntimeClass(
                    ref._replace(name=self._unless(item.ref.name, "gvisor")),
                    handler="handler",
                    overhead=self._amounts(item.overhead),
                    node_selector=self._labels(item.node_selector),
                    tolerations=tuple(map(self._keyed, item.tolerations)),
                )

    def _capped(self, name: str) -> str:
        """A quota's entry, which may name a storage class, a custom kind or a device."""
        if "/" not in name or name == "count/pods":
            return name
        resource = name.removeprefix("requests.")
        return name.removesuffix(resource) + self._resource(resource)

    def _metric(self, metric: Metric) -> Metric:
        if metric.name in (CPU, MEMORY):
            return replace(metric, container=self.word(metric.container, "c"))
        return replace(metric, name=self.word(metric.name))

    # The parts of a pod

    def _template(self, template: Template) -> Template:
        if template.spec not in self._specs:
            self._specs[template.spec] = self._spec(template.spec)
        return Template(
            self._specs[template.spec],
            self._labels(template.labels),
            self._annotations(template.annotations),
        )

    def _spec(self, spec: PodSpec) -> PodSpec:
        return spec._replace(
            containers=tuple(map(self._container, spec.containers)),
            init_containers=tuple(map(self._container, spec.init_containers)),
            required_nodes=tuple(map(self._node_term, spec.required_nodes)),
            preferred_nodes=tuple(map(self._node_term, spec.preferred_nodes)),
            affinity=tuple(map(self._pod_term, spec.affinity)),
            anti_affinity=tuple(map(self._pod_term, spec.anti_affinity)),
            spread=tuple(map(self._spread, spec.spread)),
            tolerations=tuple(map(self._keyed, spec.tolerations)),
            node_selector=self._labels(spec.node_selector),
            volumes=tuple(map(self._volume, spec.volumes)),
            priority_class=self.word(spec.priority_class, "pc"),
            gates=tuple(map(self.word, spec.gates)),
            runtime_class=self._unless(spec.runtime_class, "gvisor"),
        )

    def _container(self, container: Container) -> Container:
        return container._replace(
            name=self.word(container.name, "c"),
            image="app",
            requests=self._amounts(container.requests),
            limits=self._amounts(container.limits),
            ports=tuple(map(self._port, container.ports)),
            mounts=tuple(each._replace(volume=self.word(each.volume)) for each in container.mounts),
        )

    def _port(self, port: Port) -> Port:
        return port._replace(host_ip=self._unless(port.host_ip, "0.0.0.0"))

    def _unless(self, text: str, meaningful: str) -> str:
        if text == meaningful:
            return text
        return self.word(text)

    def _volume(self, volume: Volume) -> Volume:
        name = self.word(volume.name)
        detail = volume.detail
        if volume.type == "persistentVolumeClaim":
            detail = self.word(detail, "pvc")
        elif volume.type == "hostPath":
            # Autopilot allows only the logs, so a path must stay inside them or outside them.
            in_logs = f"{detail}/".startswith("/var/log/") and ".." not in detail
            folder = "/var/log/" if in_logs else "/"
            detail = folder + self.word(detail)
        return Volume(name, volume.type, detail)

    def _pod_term(self, term: PodTerm) -> PodTerm:
        return term._replace(
            topology_key=self.key(term.topology_key),
            selector=self._selector(term.selector),
            namespaces=tuple(self.word(name, "ns") for name in term.namespaces),
            namespace_selector=self._selector(term.namespace_selector),
            match_label_keys=tuple(map(self.key, term.match_label_keys)),
            mismatch_label_keys=tuple(map(self.key, term.mismatch_label_keys)),
        )

    def _spread(self, spread: Spread) -> Spread:
        return spread._replace(
            match_label_keys=tuple(map(self.key, spread.match_label_keys)),
            topology_key=self.key(spread.topology_key),
            selector=self._selector(spread.selector),
        )

    def _node_term(self, term: NodeTerm) -> NodeTerm:
        return term._replace(
            expressions=tuple(map(self._requirement, term.expressions)),
            fields=tuple(map(self._requirement, term.fields)),
        )

    def _selector(self, selector: Selector | None) -> Selector | None:
        if selector is None:
            return None
        return Selector(tuple(map(self._requirement, selector.requirements)))

    def _requirement(self, requirement: Requirement) -> Requirement:
        key, operator, values = requirement
        if operator not in ("Gt", "Lt"):
            values = tuple(self.value(key, value) for value in values)
        if key != "metadata.name":
            key = self.key(key)
        return Requirement(key, operator, values)

    def _keyed(self, part: Keyed) -> Keyed:
        return part._replace(key=self.key(part.key), value=self.value(part.key, part.value))

    def _labels(self, labels: Labels) -> Labels:
        return FrozenMap({self.key(key): self.value(key, value) for key, value in labels.items()})

    def _annotations(self, annotations: Labels) -> Labels:
        renamed = {
            key: ",".join(map(self.word, annotations[key].split(",")))
            for key in _NAMING_ANNOTATIONS
            if key in annotations
        }
        # Real programs' messages are full of names.
        for key in (keys.REFUSED, keys.UNSCHEDULED, keys.NO_SCALE_OUT):
            if key in annotations:
                renamed[key] = "(withheld)"
        return annotations.changed(renamed)

    def _resources(self, resources: Resources) -> Resources:
        return replace(resources, extended=self._amounts(resources.extended))

    def _amounts(self, amounts: FrozenMap[str, Amount]) -> FrozenMap[str, Amount]:
        return FrozenMap({self._resource(name): amount for name, amount in amounts.items()})

    def _resource(self, name: str) -> str:
        if name.startswith(ATTACHABLE):
            return ATTACHABLE + self.word(name.removeprefix(ATTACHABLE))
        if is_extended(name) and not _is_public(name):
            return f"example.com/{self.word(name)}"
        return name


def _is_public(key: str) -> bool:
    return key in _PUBLIC_KEYS or bool(_PUBLIC_PREFIX.match(key))
