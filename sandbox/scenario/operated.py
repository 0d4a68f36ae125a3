"""What an input's custom resources add to its objects: operators' pods, and KEDA's minimums."""

from collections.abc import Mapping, Sequence

from sandbox.documents.store import Document
from sandbox.kinds import Object, Ref, Workload
from sandbox.kinds.custom_resources import CustomResource
from sandbox.kinds.unmodelled.operators import Operator, Owners, stand_ins


def with_operated(
    items: list[Object], documents: Mapping[Ref, Document], own: Sequence[Operator]
) -> list[Object]:
    """`documents` are of the resources that may decide something.

    One whose pods are in the input gets no more.
    """
    resources = [
        item for item in items if isinstance(item, CustomResource) and item.ref in documents
    ]
    if not resources:
        return items

    found = {item.ref: item for item in items}
    owners = Owners(item for item in items if isinstance(item, Workload))
    for resource in resources:
        if not owners.has_pods(resource.ref):
            for workload in stand_ins(resource, documents[resource.ref], own, documents.values()):
                found.setdefault(workload.ref, workload)

        target = resource.target and found.get(resource.target)
        if resource.replicas and isinstance(target, Workload):
            least, _ = resource.replicas
            found[target.ref] = target.with_pod_count(max(least, target.pod_count))
    return list(found.values())
