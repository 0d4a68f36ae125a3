"""Objects of one kind as a table, as `kubectl get` prints them.

A kind's row in the table gives the columns that its document can fill. Those here need the cluster.
"""

from sandbox.engine.objects.documents import served_document
from sandbox.engine.objects.lookup import find
from sandbox.explain.describe import describe
from sandbox.explain.result import node_condition, pod_phase
from sandbox.explain.view import View
from sandbox.kinds import Node, PodObject, Ref, Unmodelled, Workload


def listing_rows(view: View, refs: list[Ref]) -> list[list[str]]:
    """The headings, and a row for each object."""
    rows = [{"NAME": ref.short} | _columns(view, ref) for ref in refs]
    headings = list({heading: None for row in rows for heading in row})
    return [headings, *([row.get(heading, "") for heading in headings] for row in rows)]


def _columns(view: View, ref: Ref) -> dict[str, str]:
    cluster = view.cluster
    if ref in view.state.denied:
        return {"STATUS": "Denied"}

    item = find(view.state, ref)
    if ref.row.columns or isinstance(item, Unmodelled):
        document = served_document(view.state, item)
        return {column.heading: str(column.cell(document)) for column in ref.row.columns}

    match item:
        case PodObject():
            pod = cluster.pods[ref.key]
            return {
                "STATUS": pod_phase(view, pod),
                "NODE": pod.node or "<none>",
                "REQUESTS": str(pod.shape.request),
                "QOS": pod.shape.spec.qos,
            }
        case Node():
            return {
                "STATUS": node_condition(item),
                "POOL": item.pool or "<none>",
                "PODS": str(len(cluster.pods_on(item.name))),
                "ZONE": item.zone,
            }
        case Workload():
            pods = cluster.pods_of(ref)
            ready = sum(cluster.healthy(pod, view.state.now) for pod in pods)
            return {"READY": f"{ready}/{len(pods)}"}
    return {"STATE": describe(view, ref)[0].text}
