"""Pods, and the shapes that they share.

150,000 pods are a few thousand kinds of pod. All that pods of one kind have in common is worked out
once, in a `Shape`. Equal shapes are one object, so they hash and compare by identity, and answers
about them can be cached. The same goes for their parts `NodeRules` and `Demand`.
"""

import sys
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

from sandbox.kinds import DAEMON_SET, Node, PodObject, Ref, pod_ref
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap, Labels
from sandbox.model.pod import PodSpec, PodTerm, Port, Spread, Template
from sandbox.model.quantity import CPU, MEMORY, MI, Amount
from sandbox.model.resources import Resources
from sandbox.model.selectors import NodeTerm, Requirement, Selector, Taint, Toleration
from sandbox.model.times import parse_duration
from sandbox.model.value import Value, replace

# For the least-allocated score alone, a container without a request counts as this much.
_SCORING_FLOOR: FrozenMap[str, Amount] = FrozenMap({CPU: 100, MEMORY: 200 * MI})
_DAEMON_SET = DAEMON_SET.name  # asked of every pod in every scan


class NodeRules:
    """What a pod says about nodes themselves."""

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
        self.required = spec.required_nodes
        self.preferred = spec.preferred_nodes
        self.tolerations = spec.tolerations
        self.named = _named_nodes(spec.required_nodes)
        self.choosy = bool(self.selector or self.required)

    def tolerates(self, taint: Taint) -> bool:
        return any(toleration.tolerates(taint) for toleration in self.tolerations)

    def barring(self, node: Node) -> Taint | None:
        """The first taint that keeps the pod off a node."""
        for taint in node.taints:
            if taint.effect != "PreferNoSchedule" and not self.tolerates(taint):
                return taint
        return None

    def selects(self, node: Node) -> bool:
        labels = node.labels
        for key, value in self.selector:
            if labels.get(key) != value:
                return False
        return not self.required or any(term.matches(node.name, labels) for term in self.required)


def _named_nodes(terms: tuple[NodeTerm, ...]) -> frozenset[str] | None:
    """The only nodes worth trying, when every term names its own."""
    if not terms:
        return None
    names: set[str] = set()
    for term in terms:
        allowed = [set(field.values) for field in term.fields if field.operator == "In"]
        if not allowed:
            return None
        names |= set.intersection(*allowed)
    return frozenset(names)


class Demand:
    """All that decides whether a node has room for a pod."""

    __slots__ = ("__weakref__", "ports", "request", "rules")

    def __init__(self, request: Resources, ports: tuple[Port, ...], rules: NodeRules) -> None:
        self.request = request
        self.ports = ports
        self.rules = rules


class Shape:
    """All that identical pods have in common. Get one from `shape_of`."""

    def __init__(
        self, namespace: str, template: Template, asked: Template, priority: int, preempts: bool
    ) -> None:
        self.namespace = namespace
        self.template = template  # as admitted
        self.asked = asked
        self.priority = priority
        self.preempts = preempts

        spec = template.spec
        self.spec = spec
        self.labels = template.labels
        self.annotations = template.annotations

        self.demand, self.scoring = _demand_and_scoring(spec)
        self.request = self.demand.request
        self.ports = self.demand.ports
        self.rules = self.demand.rules

        self.affinity = tuple(map(self._resolved_term, spec.affinity))
        self.anti_affinity = tuple(map(self._resolved_term, spec.anti_affinity))
        self.spread = tuple(map(self._resolved_spread, spec.spread))
        self.has_terms = bool(self.affinity or self.anti_affinity or self.spread)
        self.repels = any(not term.weight for term in self.anti_affinity)
        attracted = any(not term.weight for term in self.affinity)
        self.has_hard_terms = self.repels or attracted or any(each.hard for each in self.spread)

        self.run_s: int | None = None
        if keys.RUN_FOR in self.annotations:
            self.run_s = parse_duration(self.annotations[keys.RUN_FOR])
        self.never_ready = self.annotations.get(keys.READY) == "false"
        self.mirror = keys.MIRROR in self.annotations
        self.poses_as_daemon = self.annotations.get(keys.DAEMON_SET_POD) == "true"
        self.stays_with_node = self.mirror or self.poses_as_daemon
        self.claims = tuple(
            volume.detail for volume in spec.volumes if volume.type == "persistentVolumeClaim"
        )
        self.ephemeral = tuple(volume.name for volume in spec.volumes if volume.type == "ephemeral")

    @cached_property
    def cpu_headroom_milli(self) -> int:
        """How far above its request it may go. Without a limit, more than any node has."""
        limit = self.spec.limit(CPU)
        return max(0, int(limit) - self.request.cpu_milli) if limit else sys.maxsize

    def ephemeral_claims(self, pod_key: str) -> tuple[str, ...]:
        """Each generic ephemeral volume is a claim, which comes and goes with its pod."""
        pod_name = pod_key.partition("/")[2]
        return tuple(f"{pod_name}-{volume}" for volume in self.ephemeral)

    def with_templates(self, template: Template, asked: Template) -> "Shape":
        return shape_of(
            self.namespace, template, asked=asked, priority=self.priority, preempts=self.preempts
        )

    def _resolved_term(self, term: PodTerm) -> PodTerm:
        """With what the term leaves to the pod filled in: its label keys and its namespace."""
        selector = _narrowed(term.selector, self.labels, term.match_label_keys, "In")
        selector = _narrowed(selector, self.labels, term.mismatch_label_keys, "NotIn")
        term = term._replace(selector=selector)
        if not term.namespaces and term.namespace_selector is None:
            return term._replace(namespaces=(self.namespace,))
        return term

    def _resolved_spread(self, spread: Spread) -> Spread:
        selector = _narrowed(spread.selector, self.labels, spread.match_label_keys, "In")
        return spread._replace(selector=selector)


def _narrowed(
    selector: Selector | None, labels: Labels, label_keys: tuple[str, ...], operator: str
) -> Selector | None:
    added = tuple(Requirement(key, operator, (labels[key],)) for key in label_keys if key in labels)
    if selector is None or not added:
        return selector
    return Selector(selector.requirements + added)


# Weak, so that a long run or a long-lived program does not collect every shape that it ever saw.
_NODE_RULES: "WeakValueDictionary[object, NodeRules]" = WeakValueDictionary()
_DEMANDS: "WeakValueDictionary[object, Demand]" = WeakValueDictionary()
_SHAPES: "WeakValueDictionary[object, Shape]" = WeakValueDictionary()
_last_shape: list[tuple[object, Shape | None]] = [(None, None)]


@lru_cache(maxsize=1024)
def _demand_and_scoring(spec: PodSpec) -> tuple[Demand, Resources]:
    """Its demand, and its request as the least-allocated score sees it."""
    rules_key = (spec.node_selector, spec.required_nodes, spec.preferred_nodes, spec.tolerations)
    rules = _NODE_RULES.get(rules_key) or _NODE_RULES.setdefault(rules_key, NodeRules(spec))
    needs = (spec.request(), _host_ports(spec), rules)
    demand = _DEMANDS.get(needs) or _DEMANDS.setdefault(needs, Demand(*needs))
    return demand, spec.request(_SCORING_FLOOR)


def _host_ports(spec: PodSpec) -> tuple[Port, ...]:
    sidecars = [container for container in spec.init_containers if container.sidecar]
    ports = [port for container in (*spec.containers, *sidecars) for port in container.ports]
    if "hostNetwork" in spec.host_namespaces:
        ports = [port._replace(host_port=port.host_port or port.container_port) for port in ports]
    return tuple(port for port in ports if port.host_port)


def shape_of(
    namespace: str,
    template: Template,
    asked: Template | None = None,
    priority: int = 0,
    preempts: bool = True,
) -> Shape:
    key = (namespace, template, asked or template, priority, preempts)
    # A dump's pods come in runs, and comparing is faster than hashing.
    last_key, shape = _last_shape[0]
    if shape is None or key != last_key:
        shape = _SHAPES.get(key) or _SHAPES.setdefault(key, Shape(*key))
        _last_shape[0] = key, shape
    return shape


@lru_cache(maxsize=256)
def as_daemon(template: Template) -> Template:
    """With the tolerations that the DaemonSet controller adds."""
    conditions = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
    if "hostNetwork" in template.spec.host_namespaces:
        conditions.append("network-unavailable")

    tolerations = list(template.spec.tolerations)
    for key in (keys.NOT_READY, keys.UNREACHABLE):
        tolerations.append(Toleration(key, "Exists", effect="NoExecute"))
    for name in conditions:
        tolerations.append(Toleration(f"node.kubernetes.io/{name}", "Exists", effect="NoSchedule"))
    spec = template.spec._replace(tolerations=tuple(dict.fromkeys(tolerations)))
    return template._replace(spec=spec)


class Pod(Value, gc=False):
    """Nothing that it holds leads back to it, so the garbage collector need not walk it."""

    key: str  # namespace/name
    shape: Shape
    owner: Ref | None = None  # its workload; for a Deployment's pod, see revisions.py
    node: str = ""
    serial: int = 0  # order of creation
    created_s: int | None = None  # None if it was there at the start
    ready_s: int | None = None  # Running and Ready from then on
    gone_s: int | None = None  # set while it is terminating
    revision: str = ""  # of its owner's template
    pinned: str = ""  # a DaemonSet's pod has one node to go to
    claims: tuple[str, ...] = ()
    nominated: str = ""  # where it waits for its victims to stop

    @property
    def ref(self) -> Ref:
        return pod_ref(self.key)

    @property
    def subject(self) -> Ref:
        """What its events are filed under: its workload, or else itself."""
        return self.owner or self.ref

    @property
    def name(self) -> str:
        """With its namespace, unless that is the default."""
        return self.key.removeprefix("default/")

    @property
    def daemon(self) -> bool:
        """It is a DaemonSet's, or is annotated to be taken for one."""
        if self.shape.poses_as_daemon:
            return True
        return self.owner is not None and self.owner.kind == _DAEMON_SET

    @property
    def daemon_or_mirror(self) -> bool:
        """It comes and goes with its node, and never needs a new home."""
        owner = self.owner
        return self.shape.stays_with_node or (owner is not None and owner.kind == _DAEMON_SET)

    def claim_keys(self) -> list[str]:
        """Each once, however many volumes name it."""
        return [f"{self.shape.namespace}/{name}" for name in dict.fromkeys(self.claims)]

    @property
    def claims_from_templates(self) -> tuple[str, ...]:
        """Those that its StatefulSet made for it, and that its spec does not name."""
        in_spec = self.shape.claims + self.shape.ephemeral_claims(self.key)
        return tuple(name for name in self.claims if name not in in_spec)

    def running(self, now_s: int) -> bool:
        return self.ready_s is not None and self.ready_s <= now_s and self.gone_s is None

    def twin(self, key: str, serial: int) -> "Pod":
        """The next pod of the same controller."""
        return replace(self, key=key, serial=serial)

    def bound(self, node: str, ready_s: int | None) -> "Pod":
        return replace(self, node=node, ready_s=ready_s, gone_s=None, nominated="")

    def as_object(self, admitted: bool = False) -> PodObject:
        """As a document would give it."""
        return PodObject(
            self.ref,
            self.shape.template if admitted else self.shape.asked,
            owner=self.owner,
            node_name=self.node,
            terminating=self.gone_s is not None,
            unready=bool(self.node) and self.ready_s is None,
        )
