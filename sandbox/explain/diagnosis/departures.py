"""Where the first second of a run already departs from the dump that it started from."""

from collections import Counter
from collections.abc import Iterator

from sandbox.cluster.cluster import Cluster
from sandbox.engine.pods import subject
from sandbox.engine.state import State
from sandbox.kinds import Node, Workload
from sandbox.model.text import count, listing


def sizes_in_words(nodes: int, pods: int, pending: int) -> str:
    return f"{count(nodes, 'node')}, {count(pods, 'pod')}, {pending:,} pending"


def present_sizes(cluster: Cluster) -> str:
    return sizes_in_words(len(cluster.nodes), len(cluster.pods), len(cluster.pending))


def _dumped(state: State) -> tuple[list[Node], list[Workload]]:
    """Its nodes and pods, unless the input made any of its nodes itself, or has no pod."""
    items = state.setup.objects
    pods = [item for item in items if isinstance(item, Workload) and item.ref.kind == "Pod"]
    if state.now or not pods or any(nodes for _, nodes in state.setup.pools):
        return [], []
    nodes = [item for item in items if isinstance(item, Node)]
    return nodes, pods if nodes else []


def given_sizes(state: State) -> str:
    nodes, pods = _dumped(state)
    if not nodes:
        return present_sizes(state.cluster)
    return sizes_in_words(len(nodes), len(pods), sum(not pod.node_name for pod in pods))


def departures(state: State) -> Iterator[str]:
    cluster = state.cluster
    nodes, pods = _dumped(state)
    if not nodes:
        return
    waited = (cluster.pods.get(pod.ref.key) for pod in pods if not pod.node_name)
    if placed := [pod.name for pod in waited if pod and pod.node]:
        yield (
            f"pending in the input, but placed here: {listing(placed)}; if that lasts, something that is not modelled "
            "is in the way (kubectl describe pod)"
        )
    given = {pod.ref.key for pod in pods}
    if made := Counter(subject(pod) for key, pod in cluster.pods.items() if key not in given):
        yield (
            f"{count(made.total(), 'pod')} not in the input, but wanted by {listing(list(map(str, made)))}, created "
            "here; a quota or a webhook may be refusing them (kubectl get events)"
        )
    if ordered := [node.name for node in cluster.nodes.values() if node.coming]:
        yield f"ordered by the first simulated scan, and not in the input: {listing(ordered)}"
