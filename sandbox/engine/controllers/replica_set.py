"""A ReplicaSet or ReplicationController that stands alone."""

from sandbox.engine.controllers.control import PodControl
from sandbox.kinds import Replicated


def sync_replica_set(control: PodControl, replica_set: Replicated) -> None:
    control.keep(control.live, replica_set.replicas)
