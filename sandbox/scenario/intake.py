"""The Kubernetes objects of one input, with the documents that may be kept of them.

A manifest is kept whole. A dump is stripped to what the sandbox models, as it is read: the rest is
most of its bulk, may hold secrets, and would otherwise reach workspaces and exports.
"""

from collections.abc import Iterable

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document, field_at
from sandbox.kinds import Node, Object, PodObject, Ref, Unmodelled
from sandbox.kinds.custom_resources import CustomResource, stub_of
from sandbox.kinds.reading import Item, ObjectReader
from sandbox.kinds.unmodelled.objects import effect_of
from sandbox.kinds.writing import with_changes

# Only an API server, or a kubelet, writes these.
_SERVERS_METADATA = ("uid", "resourceVersion", "managedFields")
_KUBELETS_STATUS = ("containerStatuses", "hostIP", "podIP")


class Intake:
    def __init__(self) -> None:
        self._reader = ObjectReader()
        self._objects: dict[Ref, Object] = {}  # of two with one name, the later stands
        self._documents: dict[Ref, Document] = {}
        self.places: dict[Ref, tuple[str, int]] = {}  # each object's file and line
        self.unmodelled: list[Unmodelled] = []
        self.custom: dict[Ref, Document] = {}  # of the custom resources that may decide something
        self.scenario_files: set[str] = set()
        self.dump_files: set[str] = set()  # known once all is read

    def take(self, document: Fields) -> Object | None:
        """None if the document has errors; they are in its findings."""
        item = self._reader.read(document)
        if item is None:
            return None

        self._objects[item.ref] = item
        self.places[item.ref] = document.file, document.line
        if isinstance(item, Unmodelled):
            self.unmodelled.append(item)
        if isinstance(item, CustomResource) and effect_of(item):
            self.custom[item.ref] = document.data
        if _is_from_a_cluster(document.data):
            self._documents.pop(item.ref, None)
        else:
            self._documents[item.ref] = Item(item, document).whole()
        return item

    def finish(self) -> list[Object]:
        """The objects, without those of a dump that decide nothing."""
        self.dump_files = self._trimmed_dumps()
        for ref, (file, _) in self.places.items():
            if file in self.dump_files:
                self._documents.pop(ref, None)
        for ref, data in self.custom.items():
            item = self._objects[ref]
            if ref not in self._documents and isinstance(item, CustomResource):
                self._documents[ref] = stub_of(item, data["apiVersion"])
        return [
            item
            for ref, item in self._objects.items()
            if ref in self._documents or not isinstance(item, Unmodelled)
        ]

    def is_stripped(self, ref: Ref) -> bool:
        return ref not in self._documents

    def is_dumped_apart(self, ref: Ref) -> bool:
        """Whether it is from a dump, in a file without the Scenario."""
        file, _ = self.places[ref]
        return self.is_stripped(ref) and file not in self.scenario_files

    def _trimmed_dumps(self) -> set[str]:
        """The files of a dump that someone has cleaned up: Nodes, pods on them, and no Scenario."""
        with_nodes = set()
        with_running_pods = set()
        for ref, item in self._objects.items():
            file, _ = self.places[ref]
            if file in self.scenario_files:
                continue
            if isinstance(item, Node):
                with_nodes.add(file)
            elif isinstance(item, PodObject) and item.node_name:
                with_running_pods.add(file)
        if with_nodes and with_running_pods:
            return with_nodes | with_running_pods
        return set()

    def documents_of(self, items: Iterable[Object]) -> dict[Ref, Document]:
        """For those that have one, with whatever has been changed in them since they were read."""
        return {
            item.ref: with_changes(self._documents[item.ref], self._objects[item.ref], item)
            for item in items
            if item.ref in self._documents
        }


def _is_from_a_cluster(document: Document) -> bool:
    if any(field_at(document, "metadata", key) for key in _SERVERS_METADATA):
        return True
    return any(field_at(document, "status", key) for key in _KUBELETS_STATUS)
