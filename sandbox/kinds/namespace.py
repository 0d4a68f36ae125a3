"""Namespace. One need not be declared; its labels matter to pods' affinity."""

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref, Turn
from sandbox.kinds.metadata import head
from sandbox.model.frozen import EMPTY, Labels
from sandbox.model.value import Value


class Namespace(Value):
    ref: Ref
    labels: Labels = EMPTY


def _read(document: Fields, ref: Ref) -> Namespace:
    return Namespace(ref, document.child("metadata").labels())


def _write(namespace: Namespace) -> Document:
    return head(namespace.ref, labels=dict(namespace.labels))


NAMESPACE = Kind(
    "Namespace",
    "v1",
    short="ns",
    namespaced=False,
    read=_read,
    write=_write,
    turn=Turn.NAMESPACES,
)
