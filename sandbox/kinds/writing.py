"""From objects back to documents.

Controllers, admission and forms change an object's frozen value, which is quick. Its document is
brought up to date only when someone asks for it, by carrying those changes over.
"""

import json

from sandbox.documents.carrying import carried_over
from sandbox.documents.store import Document
from sandbox.kinds.kind import Object
from sandbox.kinds.reading import read_object
from sandbox.kinds.secrets import withheld
from sandbox.kinds.stored import SECRET, Unmodelled
from sandbox.kinds.workloads.custom import CustomWorkload, InferredOwner
from sandbox.kinds.workloads.workload import replicated_document


def written(item: Object) -> Document:
    """Its modelled fields alone. Reading this gives the same value."""
    if isinstance(item, InferredOwner):
        item = item.declared()
    if isinstance(item, CustomWorkload):
        return replicated_document(item)
    write = item.ref.row.write
    assert write, f"a {item.ref.kind} is only ever stored as it was given"
    return write(item)


def document_of(item: Object, given: Document | None) -> Document:
    """The document that was given for an object, with whatever has changed in its value since."""
    if given is None:
        return written(item)
    if isinstance(item, Unmodelled):
        return given
    return with_changes(given, before=read_object(given), after=item)


def with_changes(document: Document, before: Object, after: Object) -> Document:
    """`before` is the value that the document gives."""
    if before == after:
        return document
    changed: Document = carried_over(document, written(before), written(after))
    return changed


def saved(item: Object, document: Document | None) -> Document:
    """What a workspace or an export holds of an object. Its document must be up to date."""
    if document is None:
        return written(item)
    if item.ref.is_a(SECRET):
        return withheld(document)
    return document


def spec_difference(old: Object, new: Object, stored: Document | None) -> str:
    """A merge patch from the one's spec to the other's, in the stored document's own version."""
    before, after = (document_of(each, stored)["spec"] for each in (old, new))
    spec = {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}
    return json.dumps({"spec": spec}, separators=(",", ":"))
