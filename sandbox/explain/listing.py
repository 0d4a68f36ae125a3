"""Objects of one kind as a table, as `kubectl get` prints them."""

from sandbox.engine.lookup import get
from sandbox.explain.describe import describe
from sandbox.explain.result import node_condition, pod_phase
from sandbox.explain.view import View
from sandbox.kinds import Node, Ref, Workload


def listing_rows(view: View, refs: list[Ref]) -> list[list[str]]:
    rows = [{"NAME": ref.short} | _columns(view, ref) for ref in refs]
    names = list({name: None for row in rows for name in row})
    return [names, *([row.get(name, "") for name in names] for row in rows)]


def _columns(view: View, ref: Ref) -> dict[str, str]:
    cluster, found = view.cluster, get(view.state, ref)
    if ref in view.state.denied:
        return {"STATUS": "Denied"}
    if ref.kind == "Pod":
        pod = cluster.pods[ref.key]
        return {
            "STATUS": pod_phase(view, pod),
            "NODE": pod.node or "<none>",
            "REQUESTS": str(pod.shape.request),
            "QOS": pod.shape.spec.qos,
        }
    if isinstance(found, Node):
        return {
            "STATUS": node_condition(found),
            "POOL": found.pool or "<none>",
            "PODS": str(len(cluster.pods_on(found.name))),
            "ZONE": found.zone,
        }
    if isinstance(found, Workload):
        pods = cluster.pods_of(ref)
        return {"READY": f"{sum(cluster.healthy(pod, view.state.now) for pod in pods)}/{len(pods)}"}
    return {"STATE": describe(view, ref)[0].text}
