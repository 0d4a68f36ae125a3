"""PersistentVolume, PersistentVolumeClaim, StorageClass and CSINode.

What is modelled is which nodes can use a claim. `cluster/storage.py` puts the four together.
"""

import math

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import DEFAULT_NAMESPACE, Kind, Ref, Turn
from sandbox.kinds.metadata import given, head
from sandbox.kinds.pod_spec.selectors import node_terms_data, read_node_terms
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.quantity import STORAGE, format_amount, parse_amount
from sandbox.model.selectors import NodeTerm, Requirement
from sandbox.model.value import Value, replace

ONE_POD = "ReadWriteOncePod"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
PLACE_LABELS = (keys.ZONE, keys.REGION, keys.OLD_ZONE, keys.OLD_REGION)

_WAITS = "WaitForFirstConsumer"
_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
_OLD_CLASS = "volume.beta.kubernetes.io/storage-class"


class PersistentVolume(Value):
    ref: Ref
    nodes: tuple[NodeTerm, ...] = ()  # its node affinity; empty if every node reaches it
    places: Labels = EMPTY  # its zone and region labels, which are a second test of a node
    driver: str = ""
    handle: str = ""
    storage_class: str = ""
    modes: tuple[str, ...] = ()
    size_bytes: int = 0
    claim: Ref | None = None  # the one that it is kept for


class Claim(Value):
    ref: Ref
    volume: str = ""  # empty until its first pod is placed
    storage_class: str | None = None  # None takes the default class, and "" asks for no class
    modes: tuple[str, ...] = ()
    size_bytes: int = 0
    seen_pending: bool = False  # a real cluster has had it, and has not bound it


class StorageClass(Value):
    ref: Ref
    provisioner: str = ""
    waits_for_pod: bool = False  # as against binding at once
    topologies: tuple[NodeTerm, ...] = ()  # where it may make volumes; empty for anywhere
    is_default: bool = False

    @property
    def provisions(self) -> bool:
        return self.provisioner != NO_PROVISIONER


class CsiNode(Value):
    """It has its node's name."""

    ref: Ref
    limits: FrozenMap[str, int] = EMPTY  # how many volumes each driver can attach


def claim_ref(namespace: str, name: str) -> Ref:
    return Ref(CLAIM.name, namespace, name)


def volume_ref(name: str) -> Ref:
    return Ref(VOLUME.name, "", name)


def csi_node_ref(name: str) -> Ref:
    return Ref(CSI_NODE.name, "", name)


def in_zones(*zones: str) -> tuple[NodeTerm, ...]:
    return (NodeTerm((Requirement(keys.ZONE, "In", zones),)),)


def _read_size(amounts: Fields) -> int:
    return amounts.parsed("storage", lambda text: math.ceil(parse_amount(STORAGE, text)), 0)


def _size_data(size_bytes: int) -> Document:
    if not size_bytes:
        return {}
    return {"storage": format_amount(STORAGE, size_bytes)}


def _read_volume(document: Fields, ref: Ref) -> PersistentVolume:
    spec = document.child("spec")
    terms = read_node_terms(spec.child("nodeAffinity"), "required")
    labels = document.child("metadata").labels()
    places = {key: labels[key] for key in PLACE_LABELS if labels.get(key)}
    with document.findings.forgiving():
        return PersistentVolume(
            ref,
            nodes=terms,
            places=FrozenMap(places) or EMPTY,
            driver=spec.child("csi").text("driver"),
            handle=spec.child("csi").text("volumeHandle"),
            storage_class=spec.text("storageClassName"),
            modes=spec.texts("accessModes"),
            size_bytes=_read_size(spec.child("capacity")),
            claim=_read_claim_ref(spec.child("claimRef")),
        )


def _read_claim_ref(fields: Fields) -> Ref | None:
    if name := fields.text("name"):
        return claim_ref(fields.text("namespace", DEFAULT_NAMESPACE), name)
    return None


def _write_volume(volume: PersistentVolume) -> Document:
    claim = volume.claim
    spec = given(
        accessModes=list(volume.modes),
        capacity=_size_data(volume.size_bytes),
        storageClassName=volume.storage_class,
        claimRef=claim and {"namespace": claim.namespace, "name": claim.name},
        csi=given(driver=volume.driver, volumeHandle=volume.handle),
        nodeAffinity=given(required=node_terms_data(volume.nodes)),
    )
    return head(volume.ref, labels=dict(volume.places)) | {"spec": spec}


def read_class_name(claim: Fields) -> str | None:
    """Of a claim, or of a template for one."""
    spec = claim.child("spec")
    if "storageClassName" in spec:
        return spec.text("storageClassName")
    return claim.child("metadata").strings("annotations").get(_OLD_CLASS)


def _read_claim(document: Fields, ref: Ref) -> Claim:
    spec = document.child("spec")
    volume = spec.text("volumeName")
    with document.findings.forgiving():
        return Claim(
            ref,
            volume,
            storage_class=read_class_name(document),
            modes=spec.texts("accessModes"),
            size_bytes=_read_size(spec.child("resources").child("requests")),
            seen_pending=not volume and document.child("status").text("phase") == "Pending",
        )


def _write_claim(claim: Claim) -> Document:
    spec = given(
        accessModes=list(claim.modes),
        resources=given(requests=_size_data(claim.size_bytes)),
        volumeName=claim.volume,
    )
    if claim.storage_class is not None:
        spec["storageClassName"] = claim.storage_class
    document = head(claim.ref) | {"spec": spec}
    if claim.seen_pending:
        document["status"] = {"phase": "Pending"}
    return document


def _read_class(document: Fields, ref: Ref) -> StorageClass:
    annotations = document.child("metadata").strings("annotations")
    return StorageClass(
        ref,
        provisioner=document.text("provisioner"),
        waits_for_pod=document.choice("volumeBindingMode", ("Immediate", _WAITS)) == _WAITS,
        topologies=tuple(map(_read_topology, document.each("allowedTopologies"))),
        is_default=annotations.get(_DEFAULT_CLASS) == "true",
    )


def _read_topology(term: Fields) -> NodeTerm:
    expressions = term.each("matchLabelExpressions")
    return NodeTerm(
        tuple(Requirement(each.text("key"), "In", each.texts("values")) for each in expressions)
    )


def _write_class(item: StorageClass) -> Document:
    annotations = {_DEFAULT_CLASS: "true"} if item.is_default else {}
    return head(item.ref, annotations=annotations) | given(
        provisioner=item.provisioner,
        volumeBindingMode=_WAITS if item.waits_for_pod else None,
        allowedTopologies=[_topology_data(term) for term in item.topologies],
    )


def _topology_data(term: NodeTerm) -> Document:
    expressions = [{"key": key, "values": list(values)} for key, _, values in term.expressions]
    return {"matchLabelExpressions": expressions}


def _read_csi_node(document: Fields, ref: Ref) -> CsiNode:
    limits = {}
    for driver in document.child("spec").each("drivers"):
        most = driver.child("allocatable").optional_integer("count")
        if most is not None:
            limits[driver.text("name")] = most
    return CsiNode(ref, FrozenMap(limits))


def _write_csi_node(item: CsiNode) -> Document:
    drivers = [
        {"name": driver, "nodeID": item.ref.name, "allocatable": {"count": most}}
        for driver, most in item.limits.items()
    ]
    return head(item.ref) | {"spec": {"drivers": drivers}}


VOLUME = Kind(
    "PersistentVolume",
    "v1",
    short="pv",
    namespaced=False,
    read=_read_volume,
    write=_write_volume,
    turn=Turn.VOLUMES,
)

CLAIM = Kind(
    "PersistentVolumeClaim",
    "v1",
    short="pvc",
    read=_read_claim,
    write=_write_claim,
    turn=Turn.CLAIMS,
)

STORAGE_CLASS = Kind(
    "StorageClass",
    "storage.k8s.io/v1",
    short="sc",
    namespaced=False,
    older_versions=("storage.k8s.io/v1beta1",),
    lenient=True,
    read=_read_class,
    write=_write_class,
    turn=Turn.VOLUMES,
)

CSI_NODE = replace(
    STORAGE_CLASS, name="CSINode", short="", read=_read_csi_node, write=_write_csi_node
)
