"""The cluster's totals of nodes, cores and memory, and the room left under each cap."""

from collections.abc import Iterable
from typing import NamedTuple

from sandbox.autoscalers.state import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.kinds import Node
from sandbox.kinds.pool import Pool, Spec
from sandbox.model.quantity import GI


class Totals(NamedTuple):
    nodes: int
    cpu_milli: int
    memory_bytes: int


class Room(NamedTuple):
    nodes: int
    limit: str  # the cap that sets it
    cluster_wide: bool = True


def totals(nodes: Iterable[Node], counting: str) -> Totals:
    """`counting` is a profile's totals_count: ready, custom or all."""
    count = cpu_milli = memory_bytes = 0
    for node in nodes:
        usable = node.coming or (node.ready and not node.cordoned)
        if counting == "ready":
            counted, sized = usable, usable or bool(node.pool)
        else:
            counted = sized = counting == "all" or node.ready or bool(node.pool)
        if counted:
            count += 1
        if sized:
            cpu_milli += node.capacity.cpu_milli
            memory_bytes += node.capacity.memory_bytes
    return Totals(count, cpu_milli, memory_bytes)


class Caps:
    """The limits on growth at one moment."""

    def __init__(self, cluster: Cluster, autoscaler: Autoscaler) -> None:
        self.cluster, self.settings, self.most = cluster, autoscaler.settings, autoscaler.most_nodes
        self.totals = totals(cluster.nodes.values(), autoscaler.profile.totals_count)

    def by_count(self, pool: Pool) -> Room:
        """These cut an option before the expander sees it."""
        settings = self.settings
        rooms = [
            Room(
                pool.max - len(self.cluster.members[pool.name]), f"its maximum of {pool.max}", False
            )
        ]
        if settings.most_nodes:
            rooms.append(
                Room(
                    settings.most_nodes - self.totals.nodes,
                    f"the total of {settings.most_nodes} nodes",
                )
            )
        rooms.append(
            Room(settings.most_per_scale_up, f"{settings.most_per_scale_up} nodes in one scale-out")
        )
        rooms.append(
            Room(self.most - len(self.cluster.nodes), f"the sandbox's limit of {self.most:,} nodes")
        )
        return min(rooms, key=lambda room: room.nodes)

    def by_size(self, spec: Spec) -> Room:
        """These cut the winner afterwards."""
        cores, gib = self.settings.cores.most, self.settings.memory_gib.most
        rooms = [Room(self.most, "")]
        if cores is not None and spec.capacity.cpu_milli:
            rooms.append(
                Room(
                    (cores * 1000 - self.totals.cpu_milli) // spec.capacity.cpu_milli,
                    f"the total of {cores} cores",
                )
            )
        if gib is not None and spec.capacity.memory_bytes:
            rooms.append(
                Room(
                    (gib * GI - self.totals.memory_bytes) // spec.capacity.memory_bytes,
                    f"the total of {gib} GiB",
                )
            )
        return min(rooms, key=lambda room: room.nodes)

    def room(self, pool: Pool, spec: Spec) -> Room:
        return min(self.by_count(pool), self.by_size(spec), key=lambda room: room.nodes)


def too_many_unready(autoscaler: Autoscaler, nodes: Iterable[Node]) -> bool:
    ready = [node.ready for node in nodes if not node.coming]
    unready, settings = ready.count(False), autoscaler.settings
    return unready > settings.ok_unready and unready * 100 > settings.most_unready_percent * len(
        ready
    )
