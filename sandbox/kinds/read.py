"""From documents to objects."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import PurePath
from typing import Any, NamedTuple

from sandbox.documents.fields import Fields, valid_name
from sandbox.documents.problems import Findings
from sandbox.documents.sources import read_documents as read_documents
from sandbox.kinds.objects import (
    CLUSTER_KINDS,
    KINDS,
    MOST_PODS,
    WORKLOAD_KINDS,
    Budget,
    Claim,
    Namespace,
    Node,
    Object,
    Other,
    PersistentVolume,
    PriorityClass,
    Ref,
    Workload,
)
from sandbox.kinds.read_hpa import read_hpa
from sandbox.kinds.read_pod import read_amounts, read_node_terms, read_selector, read_spec, words
from sandbox.kinds.read_workload import (
    METADATA_READ,
    METADATA_UNREAD,
    WorkloadReader,
    parse_portion,
    read_annotations,
    template_path,
)
from sandbox.model import keys
from sandbox.model.collector import collector_paused
from sandbox.model.pod import Template
from sandbox.model.quantity import format_amount
from sandbox.model.resources import Resources
from sandbox.model.selectors import EFFECTS, NodeTerm, Requirement, Selector, Taint
from sandbox.model.text import closest, hint

WEBHOOK_KINDS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_UNNAMESPACED = {*CLUSTER_KINDS, *WEBHOOK_KINDS} | words(
    "ClusterRole ClusterRoleBinding CustomResourceDefinition StorageClass CertificateSigningRequest PodSecurityPolicy"
    " RuntimeClass IngressClass APIService CSIDriver"
)
_OLDER_VERSIONS = words(
    "autoscaling/v1 autoscaling/v2beta1 autoscaling/v2beta2 batch/v1beta1 policy/v1beta1"
)
# The large parts of a dump that no reader looks at.
BULKY = words(
    "managedFields env envFrom containerStatuses initContainerStatuses images sources livenessProbe readinessProbe"
    " startupProbe lifecycle args command podIPs hostIPs openAPIV3Schema"
)
_KIND = re.compile("[A-Za-z][-A-Za-z0-9]*")
_TOP_FIELDS = words("apiVersion kind metadata spec status")


class Item(NamedTuple):
    """An object with the document that it came from."""

    object: Object
    document: Fields


def read_items(documents: Iterable[Fields]) -> list[Item]:
    reader = ObjectReader()
    with collector_paused():
        return [Item(found, document) for document in documents if (found := reader.read(document))]


def with_custom_workloads(items: list[Item]) -> list[Item]:
    """A custom resource whose spec.template reads as a pod's, such as an Argo Rollout, becomes a workload."""
    return [
        Item(found, item.document) if (found := _custom_workload(item)) else item for item in items
    ]


def _custom_workload(item: Item) -> Workload | None:
    if not isinstance(item.object, Other):
        return None
    trial = Findings()  # its schema is not ours to check
    spec = Fields(item.document.data, "", trial).child("spec")
    holder = spec.child("template")
    if "containers" not in holder.child("spec"):
        return None
    template = Template(
        read_spec(holder.child("spec")),
        holder.child("metadata").labels(),
        read_annotations(holder.child("metadata")),
    )
    workload = Workload(item.object.ref, template, spec.integer("replicas", 1, most=MOST_PODS))
    return None if trial.errors else workload


def read_object(data: dict[str, Any]) -> Object:
    """One object that the product itself wrote, such as a form's."""
    findings = Findings()
    found = ObjectReader().read(Fields(data, "", findings))
    findings.check()
    assert found
    return found


def check_limits(workload: Workload, document: Fields) -> None:
    """Plain Kubernetes refuses a request above its limit. The Autopilot rule sets mend it instead."""
    spec, spec_path = workload.template.spec, (*template_path(workload.ref.kind), "spec")
    for group, containers in (
        ("containers", spec.containers),
        ("initContainers", spec.init_containers),
    ):
        for index, container in enumerate(containers):
            for name, limit in container.limits.items():
                if container.requests.get(name, 0) > limit:
                    path = (*spec_path, group, index, "resources", "requests", name)
                    document.error_below(
                        path, f"must not be above its limit of {format_amount(name, limit)}"
                    )


class ObjectReader:
    def __init__(self) -> None:
        self._workloads = WorkloadReader()
        self._generated: Counter[str] = Counter()

    def read(self, document: Fields) -> Object | None:
        """None if the document has errors; they are in its findings."""
        errors = len(document.findings.errors)
        if cause := _not_a_manifest(document):
            document.error("", cause)
            return None
        if not document.need("apiVersion", "kind"):
            return None
        modelled = _is_modelled(document)
        ref = self._ref(document, modelled)
        found: Object
        if not modelled:
            found = _other(document, ref)
        elif ref.kind in WORKLOAD_KINDS:
            document.only(_TOP_FIELDS)
            found = self._workloads.read(document, ref)
        else:
            found = _READERS[ref.kind](document, ref)
        return found if len(document.findings.errors) == errors else None

    def _ref(self, document: Fields, modelled: bool) -> Ref:
        kind, metadata = document.text("kind"), document.child("metadata")
        name = metadata.text("name")
        if not name and (prefix := metadata.text("generateName")):
            self._generated[prefix] += 1
            name = f"{prefix}{self._generated[prefix]}"
        if modelled:
            metadata.mostly(METADATA_READ, METADATA_UNREAD)
        if not name and "name" not in metadata and kind != "Kustomization":
            metadata.error("name", "a name (or a generateName) is required")
        elif modelled and (name or metadata.data["name"] == ""):
            try:
                valid_name(name)
            except ValueError as error:
                metadata.error("name", str(error))
        if kind in KINDS and not modelled:  # a custom resource that shares a built-in kind's name
            kind = f"{kind}.{document.text('apiVersion').partition('/')[0]}"
        return Ref(
            kind, "" if kind in _UNNAMESPACED else metadata.name("namespace", "default"), name
        )


def _not_a_manifest(document: Fields) -> str:
    if "kind" in document.data:
        return ""
    if "Pulled" in document:
        return "this is Helm's note on pulling a chart; run helm pull first and render that, or remove these lines"
    if PurePath(document.file).stem.lower() == "kustomization":
        return "this is a kustomization; render it first: kubectl kustomize FOLDER | autopilot-sandbox admit -f -"
    return ""


def _is_modelled(document: Fields) -> bool:
    kind, version = document.text("kind"), document.text("apiVersion")
    group = version.rpartition("/")[0]
    expected = KINDS.get(kind, ("", ""))[0]
    if expected and (
        version == expected or (version in _OLDER_VERSIONS and expected.startswith(group + "/"))
    ):
        return True
    if kind and not _KIND.fullmatch(kind):
        document.error(
            "kind", f"{kind[:80]!r} is not a kind; a kind is one word of ASCII letters and digits"
        )
        return False
    if "." in group and group != "scheduling.k8s.io":
        return False
    if expected:
        document.error("apiVersion", f"a {kind} has the apiVersion {expected}, not {version}")
    elif near := closest(kind, [name for name, (served, _) in KINDS.items() if served], 0.88):
        document.error("kind", f"unknown kind {kind!r}; did you mean {near}?")
    elif group in ("apps", "batch") and kind not in ("", "ControllerRevision"):
        served = [
            name for name, (its_version, _) in KINDS.items() if its_version.startswith(f"{group}/")
        ]
        document.error("kind", f"{version} has no kind {kind!r}; {hint(kind, served)}")
    return False


def read_taints(holder: Fields) -> tuple[Taint, ...]:
    taints = []
    for fields in holder.each("taints"):
        fields.only(("key", "value", "effect", "timeAdded"))
        fields.need("key", "effect")
        taints.append(
            Taint(fields.text("key"), fields.text("value"), fields.choice("effect", EFFECTS))
        )
    return tuple(taints)


def _node(document: Fields, ref: Ref) -> Node:
    metadata, spec, status = (document.child(key) for key in ("metadata", "spec", "status"))
    capacity, allocatable = (
        read_amounts(status, key, of_node=True) for key in ("capacity", "allocatable")
    )
    conditions = {
        condition.text("type"): condition.data.get("status")
        for condition in status.each("conditions")
    }
    return Node(
        ref.name,
        Resources.of(capacity or allocatable),
        Resources.of(allocatable or capacity),
        metadata.labels(),
        read_annotations(metadata),
        read_taints(spec),
        ready=conditions.get("Ready", "True") in ("True", True),
        cordoned=spec.flag("unschedulable"),
        kubelet=status.child("nodeInfo").text("kubeletVersion"),
    )


def _budget(document: Fields, ref: Ref) -> Budget:
    spec = document.child("spec")
    spec.only(("selector", "minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy"))
    if "minAvailable" in spec and "maxUnavailable" in spec:
        spec.error("maxUnavailable", "give minAvailable or maxUnavailable, not both")
    least, most = (
        spec.parsed(key, parse_portion, None) for key in ("minAvailable", "maxUnavailable")
    )
    return Budget(ref, read_selector(spec, "selector"), least, most)


def _priority_class(document: Fields, ref: Ref) -> PriorityClass:
    preempts = document.choice("preemptionPolicy", ("Never", "PreemptLowerPriority")) != "Never"
    return PriorityClass(
        ref, document.integer("value", least=-(2**31)), document.flag("globalDefault"), preempts
    )


def _volume(document: Fields, ref: Ref) -> PersistentVolume:
    terms = read_node_terms(document.child("spec").child("nodeAffinity"), "required")
    labels = document.child("metadata").labels()
    if not terms and (zones := labels.get(keys.ZONE) or labels.get(keys.OLD_ZONE)):
        terms = (NodeTerm((Requirement(keys.ZONE, "In", tuple(zones.split("__"))),)),)
    return PersistentVolume(ref, terms)


def _other(document: Fields, ref: Ref) -> Other:
    other = Other(ref, document.child("metadata").strings("labels"))
    if ref.kind == "Service" and document.data["apiVersion"] == "v1":
        return other._replace(external_ips=bool(document.child("spec").items("externalIPs")))
    if ref.kind not in WEBHOOK_KINDS:
        return other
    rules, exclusions = [], []
    for hook in document.each("webhooks"):
        pairs: list[tuple[str, str]] = []
        for rule in hook.each("rules"):
            pairs += product(rule.texts("apiGroups"), rule.texts("resources"))
        rules.append(tuple(pairs))
        excluded: list[str] = []
        for key, operator, values in (
            read_selector(hook, "namespaceSelector") or Selector()
        ).requirements:
            if key == keys.NAMESPACE_NAME and operator == "NotIn":
                excluded += values
        exclusions.append(tuple(excluded))
    return other._replace(webhook_rules=tuple(rules), webhook_exclusions=tuple(exclusions))


_READERS: dict[str, Callable[[Fields, Ref], Object]] = {
    "Node": _node,
    "PodDisruptionBudget": _budget,
    "PriorityClass": _priority_class,
    "PersistentVolume": _volume,
    "PersistentVolumeClaim": lambda document, ref: Claim(
        ref, document.child("spec").text("volumeName")
    ),
    "Namespace": lambda document, ref: Namespace(ref, document.child("metadata").labels()),
    "HorizontalPodAutoscaler": lambda document, ref: read_hpa(document.child("spec"), ref),
}
