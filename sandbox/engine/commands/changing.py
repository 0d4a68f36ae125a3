"""Commands that change part of an object: patch, label, annotate and set resources.

Each works on the object's whole document, reads the result as any manifest is read, and applies it.
"""

from sandbox import commands
from sandbox.cluster.pods import Pod
from sandbox.commands import Refused
from sandbox.documents.patches import BadPatch, Patch, PatchType, parse_patch, patched
from sandbox.documents.problems import BadInput
from sandbox.documents.store import Document
from sandbox.engine.commands import objects
from sandbox.engine.commands.request import Request
from sandbox.engine.edit_facts import AnnotationMisspelt
from sandbox.engine.objects import lookup
from sandbox.engine.objects.documents import current_document, whole_document
from sandbox.engine.pods import nodes_under
from sandbox.engine.state import State
from sandbox.kinds import (
    NAMESPACE,
    NODE,
    POD,
    Load,
    Namespace,
    Object,
    PodObject,
    Pool,
    Ref,
)
from sandbox.kinds.reading import read_object
from sandbox.model import keys
from sandbox.model.pod import Container, Template
from sandbox.model.text import closest, hint
from sandbox.model.value import replace


def patch(request: Request, command: commands.Patch) -> None:
    state = request.state
    item = _patchable(state, command.ref)
    if command.type is PatchType.STRATEGIC and not command.ref.row.name:
        raise Refused(
            f"a {command.ref.kind} is not built in, so it takes no strategic merge patch; "
            "use --type=merge or --type=json"
        )
    try:
        change = parse_patch(command.patch, command.type)
    except BadPatch as error:
        raise Refused(str(error)) from None
    objects.apply(request, *_patched(state, item, change, command.type))


def _patchable(state: State, ref: Ref) -> Object:
    item = lookup.find(state, ref)
    if isinstance(item, Pool | Load):
        raise Refused(f"a {ref.kind.lower()} cannot be patched")
    if isinstance(item, PodObject) and item.node_name and ref not in state.denied:
        # A running pod is not admitted again, so it must keep what admission gave it.
        return lookup.pod_object(state.cluster, state.cluster.pods[ref.key], admitted=True)
    return item


def _patched(
    state: State, item: Object, change: Patch, patch_type: PatchType
) -> tuple[Object, Document]:
    try:
        document = patched(whole_document(state, item), change, patch_type)
        result = read_object(document)
    except BadPatch as error:
        raise Refused(f"{item.ref} cannot be patched: {error}") from None
    except BadInput as error:
        raise Refused(f"the patched {item.ref} is not valid: {error}") from None
    if result.ref != item.ref:
        raise Refused("a patch cannot rename an object")
    return result, document


def mark(request: Request, command: commands.Mark) -> None:
    state = request.state
    ref = command.ref
    change = {"metadata": {command.field: dict(command.changes)}}

    if ref.is_a(POD):
        _mark_pod(request, command, change)
    else:
        item = _markable(request, ref)
        objects.apply(request, *_patched(state, item, change, PatchType.MERGE))

    if command.field == "annotations":
        for key in command.changes:
            meant = closest(key, sorted(keys.KEPT_ANNOTATIONS), 0.9)
            if meant and meant != key:
                state.record(AnnotationMisspelt(key, meant))


def _markable(request: Request, ref: Ref) -> Object:
    if ref.is_a(NODE):
        return request.node(ref.name)
    if ref.is_a(NAMESPACE):  # it need not have been declared
        return lookup.get(request.state, ref) or Namespace(ref)
    return _patchable(request.state, ref)


def _mark_pod(request: Request, command: commands.Mark, change: Document) -> None:
    """In place: unlike any other change of a pod, this one does not restart it."""
    state = request.state
    cluster = state.cluster
    pod = cluster.pods.get(command.ref.key)
    if pod is None:
        raise lookup.missing(state, command.ref)
    item = lookup.pod_object(cluster, pod)
    marked, document = _patched(state, item, change, PatchType.MERGE)
    assert isinstance(marked, PodObject)

    request.accept(command.ref, *nodes_under([pod]))
    cluster.documents.put(command.ref, document)
    cluster.put_pod(_with_marks(pod, command, asked=marked.template))
    state.dirty[pod.subject] = None


def _with_marks(pod: Pod, command: commands.Mark, asked: Template) -> Pod:
    admitted = pod.shape.template._replace(annotations=asked.annotations)
    if command.field == "labels":
        admitted = admitted._replace(labels=admitted.labels.changed(command.changes))
    asked = asked._replace(spec=pod.shape.asked.spec)
    return replace(pod, shape=pod.shape.with_templates(admitted, asked))


def set_resources(request: Request, command: commands.SetResources) -> None:
    workload = request.workload(command.ref)
    if isinstance(workload, PodObject):
        if workload.owner:
            raise Refused(f"{command.ref} belongs to {workload.owner}; change that")
        workload = replace(workload, node_name="", unready=False)  # it is scheduled afresh

    spec = workload.template.spec
    names = [container.name for container in spec.containers + spec.init_containers]
    if not command.container:
        chosen = names[: len(spec.containers)]
    elif command.container == commands.EVERY_CONTAINER:
        chosen = names
    elif command.container in names:
        chosen = [command.container]
    else:
        advice = hint(command.container, names)
        raise Refused(f"{command.ref} has no container {command.container}; {advice}")

    def resized(container: Container) -> Container:
        if container.name not in chosen:
            return container
        return container._replace(
            requests=container.requests.changed(command.requests),
            limits=container.limits.changed(command.limits),
        )

    spec = spec._replace(
        containers=tuple(map(resized, spec.containers)),
        init_containers=tuple(map(resized, spec.init_containers)),
    )
    workload = workload.with_spec(spec)
    objects.apply(request, workload, current_document(request.state, workload))
