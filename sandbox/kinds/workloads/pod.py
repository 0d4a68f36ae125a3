"""Pod, as a document gives it. The pod that runs in the cluster is `cluster.pods.Pod`."""

from typing import Any, Self

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref, Turn
from sandbox.kinds.metadata import given, head, owner_references
from sandbox.kinds.pod_spec.selectors import read_node_terms
from sandbox.kinds.pod_spec.spec import TOKEN_VOLUME, read_spec, spec_data
from sandbox.kinds.workloads.daemon_set import DAEMON_SET
from sandbox.kinds.workloads.workload import Common, Workload, read_head
from sandbox.model import keys
from sandbox.model.pod import REQUIRED, PodSpec, Template
from sandbox.model.selectors import NodeTerm, Requirement
from sandbox.model.value import replace

NOT_RESTARTED = ("Never", "OnFailure")  # once it has succeeded

_SOME_TIME = "2026-01-05T00:00:00Z"  # only the presence of a deletionTimestamp matters


class PodObject(Workload):
    """Its labels and annotations are those of its template."""

    pinned: str = ""  # the node that a DaemonSet's pending pod is meant for
    runs_once: bool = False  # it has no controller, and is not restarted
    finished: bool = False
    terminating: bool = False
    unready: bool = False

    @property
    def one_off(self) -> bool:
        return self.runs_once

    @property
    def outdated(self) -> bool:
        """Whether a rollout has yet to replace it."""
        return keys.OUTDATED in self.template.annotations

    def annotated(self, key: str, value: str) -> Self:
        annotations = self.template.annotations.changed({key: value})
        return replace(self, template=self.template._replace(annotations=annotations))


def pod_ref(key: str) -> Ref:
    namespace, _, name = key.partition("/")
    return Ref(POD.name, namespace, name)


class PodReader:
    """Remembers what it has read: a dump's pods are alike, and comparing beats reading."""

    def __init__(self) -> None:
        self._last_head: tuple[object, Common] | None = None
        self._last_specs: dict[Ref, tuple[Document, PodSpec]] = {}  # by owner

    def __call__(self, document: Fields, ref: Ref) -> PodObject:
        metadata = document.child("metadata")
        common = self._head(document, metadata, ref)
        owner = common["owner"]
        spec = document.child("spec")
        status = document.child("status")

        pinned = ""
        if owner and owner.is_a(DAEMON_SET):
            pinned = _take_pin(spec)
        restarts = spec.data.get("restartPolicy") not in NOT_RESTARTED
        return PodObject(
            ref,
            Template(self._spec(spec, owner), common["labels"], common["annotations"]),
            owner=owner,
            node_name=spec.text("nodeName"),
            pinned=pinned,
            runs_once=not owner and not restarts,
            finished=status.text("phase") in ("Succeeded", "Failed"),
            terminating="deletionTimestamp" in metadata,
            unready=any(map(_says_unready, status.items("conditions"))),
        )

    def _head(self, document: Fields, metadata: Fields, ref: Ref) -> Common:
        """kubectl lists siblings in a row, and they share one head. So its `ref` is not used."""
        marks = [metadata.data.get(key) for key in ("labels", "annotations", "ownerReferences")]
        likeness = (ref.namespace, marks, list(document.data), bool(document.data.get("spec")))
        if self._last_head and self._last_head[0] == likeness:
            return self._last_head[1]
        findings = document.findings
        told_before = len(findings.errors), len(findings.warnings)
        common = read_head(document, ref)
        # A fault is told of each pod that has it.
        if (len(findings.errors), len(findings.warnings)) == told_before:
            self._last_head = likeness, common
        return common

    def _spec(self, spec: Fields, owner: Ref | None) -> PodSpec:
        if owner is None:
            return read_spec(spec)
        try:
            shared = _without_own_parts(spec.data)
        except (AttributeError, TypeError, KeyError):  # it is malformed, and reading says how
            return read_spec(spec)

        last = self._last_specs.get(owner)
        if last is None or last[0] != shared:
            last = shared, read_spec(spec)
            self._last_specs[owner] = last
        return last[1]


def _says_unready(condition: Any) -> bool:
    if not isinstance(condition, dict):
        return False
    return condition.get("type") == "Ready" and condition.get("status") == "False"


def _take_pin(spec: Fields) -> str:
    """Takes out the affinity that ties a DaemonSet's pod to its node, so its pods share a shape.

    Returns that node, unless the pod is on it already.
    """
    node_affinity = spec.child("affinity").child("nodeAffinity")
    match read_node_terms(node_affinity, REQUIRED):
        case [NodeTerm((), [Requirement(_, "In", [name])])]:
            rest = {key: value for key, value in node_affinity.data.items() if key != REQUIRED}
            affinity = spec.data["affinity"] | {"nodeAffinity": rest}
            spec.data = spec.data | {"affinity": affinity}  # the document itself stays whole
            if "nodeName" not in spec:
                return name
    return ""


def _without_own_parts(spec: Document) -> Document:
    """Without what differs between the pods of one owner: the node, and the token's volume."""
    shared = spec | {"nodeName": None, "volumes": _without_token(spec.get("volumes"))}
    for key in ("containers", "initContainers"):
        shared[key] = [
            container | {"volumeMounts": _without_token(container.get("volumeMounts"))}
            for container in spec.get(key) or ()
        ]
    return shared


def _without_token(items: list[Document] | None) -> list[Document]:
    return [
        item
        for item in items or ()
        if "hostPath" in item or not item["name"].startswith(TOKEN_VOLUME)
    ]


def _read(document: Fields, ref: Ref) -> PodObject:
    return PodReader()(document, ref)


def _write(pod: PodObject) -> Document:
    document = head(
        pod.ref,
        labels=dict(pod.template.labels),
        annotations=dict(pod.template.annotations),
        ownerReferences=owner_references(pod.owner),
    )
    if pod.terminating:
        document["metadata"]["deletionTimestamp"] = _SOME_TIME

    spec = pod.template.spec
    if pod.pinned:
        pin = NodeTerm(fields=(Requirement("metadata.name", "In", (pod.pinned,)),))
        spec = spec._replace(required_nodes=(pin,))
    document["spec"] = spec_data(spec, pod.node_name)
    if pod.runs_once:
        document["spec"]["restartPolicy"] = "Never"

    status: Document = {}
    if pod.finished:
        status["phase"] = "Succeeded"
    if pod.unready:
        status["conditions"] = [{"type": "Ready", "status": "False"}]
    return document | given(status=status)


POD = Kind("Pod", "v1", short="po", read=_read, write=_write, turn=Turn.PODS, template_path=())
