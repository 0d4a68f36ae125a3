"""The versions of each workload's template, and the ReplicaSets that a Deployment has for them.

Invariants:
- A workload that has ever made or owned a pod has one current revision.
- A pod names its owner's revision, and is outdated when that is not the current one.
- A Deployment's pod belongs to the ReplicaSet of its revision. `Pod.owner` is still the
  Deployment, as that is what budgets, HPAs, loads and users ask about.
"""

from collections.abc import Mapping

from sandbox.cluster.index import Index
from sandbox.cluster.pods import Pod, Shape
from sandbox.cluster.records import Birth
from sandbox.documents.store import Document
from sandbox.kinds import DEPLOYMENT, REPLICA_SET, Ref, ReplicaSet
from sandbox.model.value import Value

CONTROLLER_REVISION = "ControllerRevision"  # the kind of a StatefulSet's or a DaemonSet's


class Revision(Value):
    name: str  # a hash, which a Deployment's pods carry as pod-template-hash
    number: int
    shape: Shape
    template: Document | None = None  # whole, if it was given whole
    # A digest of the template without its containers' resources. None if the owner is inferred.
    digest: str | None = None
    born: Birth = Birth()
    annotations: Document | None = None  # its owner's, as they were while it was current


class Revisions:
    def __init__(self) -> None:
        self._all: Index[Ref, str, Revision] = Index()
        self._current: dict[Ref, Revision] = {}
        self.replica_sets: Index[Ref, str, ReplicaSet] = Index()  # by Deployment and revision

    def copy(self) -> "Revisions":
        other = Revisions()
        other._all = self._all.copy()
        other._current = self._current.copy()
        other.replica_sets = self.replica_sets.copy()
        return other

    def of(self, workload: Ref) -> Mapping[str, Revision]:
        return self._all[workload]

    def current(self, workload: Ref) -> Revision | None:
        return self._current.get(workload)

    def is_outdated(self, pod: Pod) -> bool:
        current = pod.owner and self._current.get(pod.owner)
        return current is not None and pod.revision != current.name

    def put(self, workload: Ref, revision: Revision) -> None:
        self._all.put(workload, revision.name, revision)

    def make_current(self, workload: Ref, revision: Revision) -> None:
        self.put(workload, revision)
        self._current[workload] = revision

    def drop(self, workload: Ref, name: str) -> None:
        self._all.drop(workload, name)
        if name in self.replica_sets[workload]:
            self.replica_sets.drop(workload, name)

    def drop_all(self, workload: Ref) -> None:
        self._all.take(workload)
        self._current.pop(workload, None)
        self.replica_sets.take(workload)

    def replica_set(self, ref: Ref) -> ReplicaSet | None:
        """One that a Deployment owns."""
        if not ref.is_a(REPLICA_SET):
            return None
        deployment, revision = owner_and_revision(ref)
        return self.replica_sets[deployment].get(revision)

    def resize(self, replica_set: ReplicaSet, replicas: int) -> None:
        deployment, revision = owner_and_revision(replica_set.ref)
        self.replica_sets.put(deployment, revision, replica_set.with_pod_count(replicas))


def replica_set_ref(deployment: Ref, revision: str) -> Ref:
    return Ref(REPLICA_SET.name, deployment.namespace, f"{deployment.name}-{revision}")


def owner_and_revision(replica_set: Ref) -> tuple[Ref, str]:
    """The way back from `replica_set_ref`."""
    name, _, revision = replica_set.name.rpartition("-")
    return Ref(DEPLOYMENT.name, replica_set.namespace, name), revision
