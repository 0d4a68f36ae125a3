"""Pods, and the shapes that they share."""

from functools import lru_cache
from typing import NamedTuple
from weakref import WeakValueDictionary

from sandbox.kinds import Node, Ref, pod_ref
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap, Labels
from sandbox.model.pod import PodSpec, PodTerm, Port, Template
from sandbox.model.quantity import CPU, MEMORY, MI, Amount
from sandbox.model.resources import Resources
from sandbox.model.selectors import NodeTerm, Requirement, Selector, Taint, Toleration
from sandbox.model.times import parse_duration

# For the least-allocated score alone, a container without a request counts as this much.
_SCORING_FLOOR: FrozenMap[str, Amount] = FrozenMap({CPU: 100, MEMORY: 200 * MI})


class NodeRules:
    """What a pod says about nodes themselves. Equal rules are one object, so answers can be cached by identity."""

    __slots__ = (
        "__weakref__",
        "choosy",
        "named",
        "preferred",
        "required",
        "selector",
        "tolerations",
    )

    def __init__(self, spec: PodSpec) -> None:
        self.selector = tuple(spec.node_selector.items())
        self.required, self.preferred, self.tolerations = (
            spec.required_nodes,
            spec.preferred_nodes,
            spec.tolerations,
        )
        self.named = _named_nodes(spec.required_nodes)
        self.choosy = bool(self.selector or self.required)

    def tolerates(self, taint: Taint) -> bool:
        return any(toleration.tolerates(taint) for toleration in self.tolerations)

    def barring(self, node: Node) -> Taint | None:
        """The first taint that keeps the pod off a node."""
        return next(
            (t for t in node.taints if t.effect != "PreferNoSchedule" and not self.tolerates(t)),
            None,
        )

    def selects(self, node: Node) -> bool:
        labels = node.labels
        for key, value in self.selector:
            if labels.get(key) != value:
                return False
        return not self.required or any(term.matches(node.name, labels) for term in self.required)


def _named_nodes(terms: tuple[NodeTerm, ...]) -> frozenset[str] | None:
    """The only nodes worth trying, when every term names its own."""
    names: set[str] = set()
    for term in terms:
        sets = [set(field.values) for field in term.fields if field.operator == "In"]
        if not sets:
            return None
        names |= set.intersection(*sets)
    return frozenset(names) if terms else None


class Demand:
    """All that decides whether a node has room for a pod. Equal demands are one object, which hashes quickly."""

    __slots__ = ("__weakref__", "ports", "request", "rules")

    def __init__(self, request: Resources, ports: tuple[Port, ...], rules: NodeRules) -> None:
        self.request, self.ports, self.rules = request, ports, rules


class Shape:
    """All that identical pods have in common, worked out once. Equal shapes are one object: see shape_of."""

    def __init__(
        self, namespace: str, template: Template, asked: Template, priority: int, preempts: bool
    ) -> None:
        self.namespace, self.template, self.asked = namespace, template, asked
        self.priority, self.preempts = priority, preempts
        self.spec = spec = template.spec
        self.labels, self.annotations = template.labels, template.annotations
        self.demand, self.scoring = _of_spec(spec)
        self.request, self.ports, self.rules = (
            self.demand.request,
            self.demand.ports,
            self.demand.rules,
        )
        self.affinity = tuple(self._resolved(term) for term in spec.affinity)
        self.anti_affinity = tuple(self._resolved(term) for term in spec.anti_affinity)
        self.spread = tuple(
            spread._replace(
                selector=_narrowed(spread.selector, self.labels, spread.match_label_keys, "In")
            )
            for spread in spec.spread
        )
        self.has_terms = bool(self.affinity or self.anti_affinity or self.spread)
        self.repels = any(not term.weight for term in self.anti_affinity)
        attracted = any(not term.weight for term in self.affinity)
        self.has_hard_terms = self.repels or attracted or any(spread.hard for spread in self.spread)
        self.run_s = (
            parse_duration(self.annotations[keys.RUN_FOR])
            if keys.RUN_FOR in self.annotations
            else None
        )
        self.mirror = keys.MIRROR in self.annotations
        self.claims = tuple(
            volume.detail for volume in spec.volumes if volume.type == "persistentVolumeClaim"
        )

    def _resolved(self, term: PodTerm) -> PodTerm:
        selector = _narrowed(term.selector, self.labels, term.match_label_keys, "In")
        selector = _narrowed(selector, self.labels, term.mismatch_label_keys, "NotIn")
        own = not term.namespaces and term.namespace_selector is None
        return term._replace(
            selector=selector, namespaces=(self.namespace,) if own else term.namespaces
        )


def _narrowed(
    selector: Selector | None, labels: Labels, label_keys: tuple[str, ...], operator: str
) -> Selector | None:
    added = tuple(Requirement(key, operator, (labels[key],)) for key in label_keys if key in labels)
    return Selector(selector.requirements + added) if selector and added else selector


_NODE_RULES: "WeakValueDictionary[object, NodeRules]" = WeakValueDictionary()
_DEMANDS: "WeakValueDictionary[object, Demand]" = WeakValueDictionary()
_last_shape: list[tuple[object, Shape | None]] = [(None, None)]
_SHAPES: "WeakValueDictionary[object, Shape]" = WeakValueDictionary()


@lru_cache(maxsize=1024)
def _of_spec(spec: PodSpec) -> tuple[Demand, Resources]:
    """Its demand, and its request as the least-allocated score sees it."""
    running = [
        *spec.containers,
        *(container for container in spec.init_containers if container.sidecar),
    ]
    ports = [port for container in running for port in container.ports]
    if "hostNetwork" in spec.host_namespaces:
        ports = [port._replace(host_port=port.host_port or port.container_port) for port in ports]
    key = (spec.node_selector, spec.required_nodes, spec.preferred_nodes, spec.tolerations)
    rules = _NODE_RULES.get(key) or _NODE_RULES.setdefault(key, NodeRules(spec))
    needs = (spec.request(), tuple(port for port in ports if port.host_port), rules)
    return _DEMANDS.get(needs) or _DEMANDS.setdefault(needs, Demand(*needs)), spec.request(
        _SCORING_FLOOR
    )


def shape_of(
    namespace: str,
    template: Template,
    asked: Template | None = None,
    priority: int = 0,
    preempts: bool = True,
) -> Shape:
    key = (namespace, template, asked or template, priority, preempts)
    last_key, shape = _last_shape[0]
    if (
        shape is None or key != last_key
    ):  # a dump's pods come in runs, and comparing is faster than hashing
        shape = _SHAPES.get(key) or _SHAPES.setdefault(key, Shape(*key))
        _last_shape[0] = key, shape
    return shape


@lru_cache(maxsize=256)
def as_daemon(template: Template) -> Template:
    """With the tolerations that the DaemonSet controller adds."""
    added = [
        Toleration(key, "Exists", effect="NoExecute") for key in (keys.NOT_READY, keys.UNREACHABLE)
    ]
    names = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
    if "hostNetwork" in template.spec.host_namespaces:
        names.append("network-unavailable")
    added += [
        Toleration(f"node.kubernetes.io/{name}", "Exists", effect="NoSchedule") for name in names
    ]
    tolerations = tuple(dict.fromkeys((*template.spec.tolerations, *added)))
    return template._replace(spec=template.spec._replace(tolerations=tolerations))


class Pod(NamedTuple):
    key: str  # namespace/name
    shape: Shape
    owner: Ref | None = None
    node: str = ""
    serial: int = 0  # order of creation
    created_s: int | None = None  # None if it was there at the start
    ready_s: int | None = None  # Running and Ready from then on
    gone_s: int | None = None  # set while it is terminating
    revision: int = 0
    pinned: str = ""  # a DaemonSet's pod has one node to go to
    claims: tuple[str, ...] = ()
    nominated: str = ""  # where it waits for its victims to stop

    @property
    def ref(self) -> Ref:
        return pod_ref(self.key)

    @property
    def name(self) -> str:
        """With its namespace, unless that is the default."""
        return self.key.removeprefix("default/")

    @property
    def daemon(self) -> bool:
        return self.owner is not None and self.owner.kind == "DaemonSet"

    @property
    def daemon_or_mirror(self) -> bool:
        """It comes and goes with its node, and never needs a new home."""
        return self.shape.mirror or (self.owner is not None and self.owner.kind == "DaemonSet")

    def bound(self, node: str, ready_s: int) -> "Pod":
        """Spelt out, because _replace would take a third of the time of placing a pod."""
        key, shape, owner, _, serial, created_s, _, _, revision, pinned, claims, _ = self
        fields = (
            key,
            shape,
            owner,
            node,
            serial,
            created_s,
            ready_s,
            None,
            revision,
            pinned,
            claims,
            "",
        )
        return tuple.__new__(Pod, fields)

    def running(self, now_s: int) -> bool:
        return self.ready_s is not None and self.ready_s <= now_s and self.gone_s is None
