"""Where the first second of a run already departs from the dump that it started from.

Each departure hints at something in the real cluster that is not modelled, so it is told with the
assumptions.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sandbox.cluster.cluster import Cluster
from sandbox.engine.state import State
from sandbox.kinds import Node, PodObject
from sandbox.model.text import count, listing


class _Dump(NamedTuple):
    nodes: list[Node]
    pods: list[PodObject]

    @property
    def pending(self) -> list[PodObject]:
        return [pod for pod in self.pods if not pod.node_name]


def _dump_of(state: State) -> _Dump | None:
    """None once the clock has moved, or if the input is not a picture of a running cluster."""
    makes_nodes = any(nodes for _, nodes in state.setup.pools)
    if state.now or makes_nodes:
        return None
    objects = state.setup.objects
    nodes = [item for item in objects if isinstance(item, Node)]
    pods = [item for item in objects if isinstance(item, PodObject)]
    if not (nodes and pods):
        return None
    return _Dump(nodes, pods)


def _sizes_text(nodes: int, pods: int, pending: int) -> str:
    return f"{count(nodes, 'node')}, {count(pods, 'pod')}, {pending:,} pending"


def present_sizes(cluster: Cluster) -> str:
    return _sizes_text(len(cluster.nodes), len(cluster.pods), len(cluster.pending))


def given_sizes(state: State) -> str:
    """The sizes of the dump itself, which its owner can check against the real cluster."""
    dump = _dump_of(state)
    if dump is None:
        return present_sizes(state.cluster)
    return _sizes_text(len(dump.nodes), len(dump.pods), len(dump.pending))


def departures(state: State) -> Iterator[str]:
    dump = _dump_of(state)
    if dump is None:
        return
    cluster = state.cluster

    were_pending = (cluster.pods.get(pod.ref.key) for pod in dump.pending)
    placed = [pod.name for pod in were_pending if pod and pod.node]
    if placed:
        yield (
            f"pending in the input, but placed here: {listing(placed)}; if that lasts, "
            "something that is not modelled is in the way (kubectl describe pod)"
        )

    given = {pod.ref.key for pod in dump.pods}
    created = Counter(pod.subject for key, pod in cluster.pods.items() if key not in given)
    if created:
        workloads = listing([str(ref) for ref in created])
        yield (
            f"{count(created.total(), 'pod')} not in the input, but wanted by {workloads}, "
            "created here; a quota or a webhook may be refusing them (kubectl get events)"
        )

    ordered = [node.name for node in cluster.nodes.values() if node.coming]
    if ordered:
        yield f"ordered by the first simulated scan, and not in the input: {listing(ordered)}"
