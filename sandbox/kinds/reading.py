"""From documents to objects, by the table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from sandbox.documents.fields import Fields, Path, valid_name
from sandbox.documents.problems import Findings
from sandbox.documents.store import Document, plain_copy
from sandbox.kinds.custom_resources import read_custom_resource
from sandbox.kinds.kind import DEFAULT_NAMESPACE, KINDS, UNKNOWN, Kind, Object, Ref
from sandbox.kinds.metadata import METADATA_READ, METADATA_UNREAD
from sandbox.kinds.priority_class import PRIORITY_CLASS
from sandbox.kinds.stored import Unmodelled, read_unmodelled
from sandbox.kinds.workloads.custom import read_custom_workload
from sandbox.kinds.workloads.pod import POD, PodReader
from sandbox.kinds.workloads.workload import Workload
from sandbox.model.quantity import Amount, format_amount
from sandbox.model.text import closest, hint
from sandbox.model.value import Value

_KIND = re.compile("[A-Za-z][-A-Za-z0-9]*")
# Every kind of these groups has a row, so any other is a mistake.
_CLOSED_GROUPS = ("apps", "batch")


class Item(NamedTuple):
    """An object with the document that it came from, which still knows its file and lines."""

    object: Object
    document: Fields

    def whole(self) -> Document:
        """The document as the store keeps it: plain values, and the name that it was given."""
        data = self.document.data
        # The items of a PodList get these two only as they are read, and would have them last.
        first = {key: data[key] for key in ("apiVersion", "kind") if key in data}
        document: Document = plain_copy(first | data)
        if not isinstance(document.get("metadata"), dict):
            document["metadata"] = {}
        document["metadata"]["name"] = self.object.ref.name
        return document


def read_items(documents: Iterable[Fields]) -> list[Item]:
    """Those without errors. The errors are in the documents' findings."""
    reader = ObjectReader()
    items = []
    for document in documents:
        if found := reader.read(document):
            items.append(Item(found, document))
    return items


def read_object(document: Document) -> Object:
    """One object that has no file. Raises BadInput."""
    findings = Findings()
    found = ObjectReader().read(Fields(document, "", findings))
    findings.check()
    assert found
    return found


def stored_ref(api_version: str, kind: str, namespace: str, name: str) -> Ref:
    """The name that reading gives such an object. A kind without a row is always in a namespace."""
    row = KINDS.get(kind, UNKNOWN)
    group = api_version.rpartition("/")[0]
    if row is not UNKNOWN and _is_third_party(group, row):
        kind = f"{kind}.{group}"
        row = UNKNOWN
    if not row.namespaced:
        return Ref(kind, "", name)
    return Ref(kind, namespace or DEFAULT_NAMESPACE, name)


def _is_third_party(group: str, row: Kind) -> bool:
    return "." in group and group not in (row.group, PRIORITY_CLASS.group)


def with_custom_workloads(items: Iterable[Item]) -> list[Item]:
    """For admission, which judges a custom resource's pod although nothing here would run it."""
    return [_as_workload(item) for item in items]


def _as_workload(item: Item) -> Item:
    if not isinstance(item.object, Unmodelled):
        return item
    if workload := read_custom_workload(item.document, item.object.ref):
        return Item(workload, item.document)
    return item


class Excess(Value):
    """A request above its limit. Plain Kubernetes refuses it, and Autopilot's rules correct it."""

    container: str
    resource: str
    request: Amount
    limit: Amount
    path: Path


def requests_above_limits(workload: Workload) -> Iterator[Excess]:
    spec = workload.template.spec
    groups = {"containers": spec.containers, "initContainers": spec.init_containers}
    for group, containers in groups.items():
        for index, container in enumerate(containers):
            for resource, limit in container.limits.items():
                if container.request_is_above_limit(resource):
                    request = container.requests[resource]
                    container_path = (*workload.ref.row.template_path, "spec", group, index)
                    path = (*container_path, "resources", "requests", resource)
                    yield Excess(container.name, resource, request, limit, path)


def check_limits(workload: Workload, document: Fields) -> None:
    for excess in requests_above_limits(workload):
        limit = format_amount(excess.resource, excess.limit)
        document.error_below(excess.path, f"must not be above its limit of {limit}")


class ObjectReader:
    """Reads the documents of one input, which share their numbering of generated names."""

    def __init__(self) -> None:
        self._read_pod = PodReader()
        self._generated: Counter[str] = Counter()

    def read(self, document: Fields) -> Object | None:
        """None if the document has errors; they are in its findings."""
        errors_before = len(document.findings.errors)
        if cause := _not_a_manifest(document):
            document.error("", cause)
            return None
        if not document.need("apiVersion", "kind"):
            return None

        row = _row_for(document)
        ref = self._ref(document, row)
        found: Object
        if row is POD:
            found = self._read_pod(document, ref)
        elif row is UNKNOWN:
            found = read_custom_resource(document, ref)
        elif row.lenient and row.read:
            found = _read_leniently(row.read, document, ref)
        else:
            found = (row.read or read_unmodelled)(document, ref)

        if len(document.findings.errors) > errors_before:
            return None
        return found

    def _ref(self, document: Fields, row: Kind) -> Ref:
        kind = document.text("kind")
        metadata = document.child("metadata")
        name = self._name(metadata)
        is_checked = row.modelled and not row.lenient
        if is_checked:
            metadata.mostly(METADATA_READ, METADATA_UNREAD)

        if not name and "name" not in metadata:
            if kind != "Kustomization":
                metadata.error("name", "a name (or a generateName) is required")
        elif is_checked and (name or metadata.data["name"] == ""):
            try:
                valid_name(name)
            except ValueError as error:
                metadata.error("name", str(error))

        if row is UNKNOWN and kind in KINDS:  # a custom resource with a built-in kind's name
            kind = f"{kind}.{document.text('apiVersion').partition('/')[0]}"
        if not row.namespaced:
            return Ref(kind, "", name)
        return Ref(kind, metadata.name("namespace", DEFAULT_NAMESPACE), name)

    def _name(self, metadata: Fields) -> str:
        if name := metadata.text("name"):
            return name
        if prefix := metadata.text("generateName"):
            self._generated[prefix] += 1
            return f"{prefix}{self._generated[prefix]}"
        return ""


def _read_leniently(read: Callable[[Fields, Ref], Object], document: Fields, ref: Ref) -> Object:
    faults = Findings()
    found = read(Fields(document.data, document.file, faults, document.line, document.path), ref)
    document.findings.warnings += faults.errors + faults.warnings
    return found


def _not_a_manifest(document: Fields) -> str:
    """What it is instead, for the two things that people often feed in by mistake."""
    if "kind" in document.data:
        return ""
    if "Pulled" in document:
        return (
            "this is Helm's note on pulling a chart; run helm pull first and render that, "
            "or remove these lines"
        )
    if PurePath(document.file).stem.lower() == "kustomization":
        return (
            "this is a kustomization; render it first: "
            "kubectl kustomize FOLDER | autopilot-sandbox admit -f -"
        )
    return ""


def _row_for(document: Fields) -> Kind:
    """Reports a kind or a version that looks like a slip, rather than like a custom resource."""
    kind = document.text("kind")
    version = document.text("apiVersion")
    row = KINDS.get(kind, UNKNOWN)
    if row.modelled and version and (version == row.api_version or version in row.older_versions):
        return row

    if kind and not _KIND.fullmatch(kind):
        message = f"{kind[:80]!r} is not a kind; a kind is one word of ASCII letters and digits"
        document.error("kind", message)
        return UNKNOWN

    if _is_third_party(version.rpartition("/")[0], row):
        return UNKNOWN
    if row is not UNKNOWN and (row.lenient or not row.modelled):
        return row

    if row.modelled and row.api_version:
        message = f"a {kind} has the apiVersion {row.api_version}, not {version}"
        document.error("apiVersion", message)
    else:
        _check_spelling(document, kind, version)
    return UNKNOWN


def _check_spelling(document: Fields, kind: str, version: str) -> None:
    served = [row for row in KINDS.values() if row.modelled and row.api_version]
    served = [row for row in served if not row.lenient]
    group = version.rpartition("/")[0]
    if near := closest(kind, [row.name for row in served], 0.88):
        document.error("kind", f"unknown kind {kind!r}; did you mean {near}?")
    elif group in _CLOSED_GROUPS and kind not in ("", "ControllerRevision"):
        of_group = [row.name for row in served if row.group == group]
        document.error("kind", f"{version} has no kind {kind!r}; {hint(kind, of_group)}")
