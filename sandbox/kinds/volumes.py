"""PersistentVolume and PersistentVolumeClaim. All that is modelled is which nodes reach one."""

from typing import NamedTuple

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref, Turn
from sandbox.kinds.metadata import given, head
from sandbox.kinds.pod_spec.selectors import node_terms_data, read_node_terms
from sandbox.model import keys
from sandbox.model.selectors import NodeTerm, Requirement


class PersistentVolume(NamedTuple):
    ref: Ref
    nodes: tuple[NodeTerm, ...] = ()  # empty if every node reaches it


class Claim(NamedTuple):
    ref: Ref
    volume: str = ""  # empty until its first pod is placed


def claim_ref(namespace: str, name: str) -> Ref:
    return Ref(CLAIM.name, namespace, name)


def volume_ref(name: str) -> Ref:
    return Ref(VOLUME.name, "", name)


def in_zones(*zones: str) -> tuple[NodeTerm, ...]:
    return (NodeTerm((Requirement(keys.ZONE, "In", zones),)),)


def _read_volume(document: Fields, ref: Ref) -> PersistentVolume:
    terms = read_node_terms(document.child("spec").child("nodeAffinity"), "required")
    # Older volumes say it with a label, in which a regional disk's zones are joined by "__".
    labels = document.child("metadata").labels()
    zones = labels.get(keys.ZONE) or labels.get(keys.OLD_ZONE)
    if zones and not terms:
        terms = in_zones(*zones.split("__"))
    return PersistentVolume(ref, terms)


def _write_volume(volume: PersistentVolume) -> Document:
    affinity = given(required=node_terms_data(volume.nodes))
    return head(volume.ref) | {"spec": given(nodeAffinity=affinity)}


def _read_claim(document: Fields, ref: Ref) -> Claim:
    return Claim(ref, document.child("spec").text("volumeName"))


def _write_claim(claim: Claim) -> Document:
    return head(claim.ref) | {"spec": given(volumeName=claim.volume)}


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
