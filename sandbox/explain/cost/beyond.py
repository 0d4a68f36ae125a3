"""What manifests hold beyond their pod specs: operators' pods, and what is not modelled."""

from collections.abc import Iterator, Sequence

from sandbox.explain.unmodelled.wording import in_order
from sandbox.kinds import CustomWorkload, LimitRange, PodObject, Quota, RuntimeClass, Workload
from sandbox.kinds.custom_resources import CustomResource
from sandbox.kinds.reading import Item
from sandbox.kinds.unmodelled.fields import injection_gaps
from sandbox.kinds.unmodelled.gaps import Effect, Gap
from sandbox.kinds.unmodelled.objects import object_gaps
from sandbox.kinds.unmodelled.operators import Operator, Owners, replicas_by, rows_for, stand_ins
from sandbox.kinds.unmodelled.spellings import spelt_out

# These are about nodes and timing, of which admission says nothing.
_BESIDE_THE_POINT = (Effect.QUEUES, Effect.PROVISIONS)


def with_own_count(item: Item, operators: Sequence[Operator]) -> Item:
    """A custom resource that has a pod template may keep its number of pods anywhere."""
    workload = item.object
    if not isinstance(workload, CustomWorkload):
        return item
    data = item.document.data
    identity = data["apiVersion"].rpartition("/")[0], data["kind"]
    for row in rows_for(identity, operators):
        return Item(workload.with_pod_count(replicas_by(row, spelt_out(data, ()))), item.document)
    return item


def operated_items(items: Sequence[Item], operators: Sequence[Operator]) -> Iterator[Item]:
    resources = {item.object.ref: item for item in items if isinstance(item.object, CustomResource)}
    if not resources:
        return
    owners = Owners(item.object for item in items if isinstance(item.object, Workload))
    given = {item.object.ref for item in items}
    siblings = [item.document.data for item in resources.values()]
    for resource, document in resources.values():
        assert isinstance(resource, CustomResource)
        if not owners.has_pods(resource.ref):
            made = stand_ins(resource, document.data, operators, siblings)
            yield from (Item(workload, document) for workload in made if workload.ref not in given)


def manifest_gaps(items: Sequence[Item], operated: Sequence[Item]) -> list[Gap]:
    objects = [item.object for item in (*items, *operated)]
    workloads = [each for each in objects if isinstance(each, Workload)]
    gaps = [gap for gap in object_gaps(objects, workloads) if gap.effect not in _BESIDE_THE_POINT]

    namespaces = {workload.ref.namespace for workload in workloads}
    classes = {workload.template.spec.runtime_class for workload in workloads}
    for found, document in items:
        match found:
            case LimitRange() | Quota() if found.ref.namespace in namespaces:
                gaps.append(Gap(found.ref, Effect.NOT_APPLIED))
            case RuntimeClass() if found.overhead and found.ref.name in classes:
                gaps.append(Gap(found.ref, Effect.NOT_APPLIED))
            case Workload() if not (isinstance(found, PodObject) and found.node_name):
                gaps += injection_gaps(found.ref, document.data)
    return in_order(gaps)
