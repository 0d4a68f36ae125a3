"""The cluster: frozen values in plain dicts, changed only through these methods.

Invariants:
- A pod with a node is in that node's state in the layout, and its request in `placed_milli` and
  `placed_bytes`. A pod without one is in `pending`, `pending_milli` and `pending_bytes`.
- A node is in the layout unless it is still coming.
- An object's document and its record go when the object does.
- `version` rises with every change, so whatever was worked out at one version holds until the next.
- `room_version` rises with every change that could let in a pod that the scheduler has turned away.
- `touched` has each workload that has changed since `take_touched`, or whose pods have, or whose
  pods' nodes have become ready or unready.
- `stirred` and `stirred_nodes` name all whose pods have changed since the meter last took them.
"""

import copy
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

from sandbox.cluster.budgets import BudgetIndex, KeptAllowance
from sandbox.cluster.index import Index
from sandbox.cluster.layout import Layout
from sandbox.cluster.names import Names
from sandbox.cluster.pods import Pod, Shape
from sandbox.cluster.records import NO_RECORD, Record
from sandbox.cluster.revisions import Revisions, owner_and_revision
from sandbox.cluster.storage import made_volume_ref
from sandbox.documents.store import Store
from sandbox.kinds import (
    BUDGET,
    CLAIM,
    HPA,
    POD,
    Budget,
    Claim,
    CsiNode,
    DaemonSet,
    Hpa,
    Kind,
    Life,
    Namespace,
    Node,
    Object,
    PersistentVolume,
    Pool,
    Ref,
    StorageClass,
    Workload,
    claim_ref,
)
from sandbox.kinds.volumes import csi_node_ref
from sandbox.model.value import replace

T = TypeVar("T")


class Cluster:
    def __init__(self) -> None:
        self.version = 0
        self.room_version = 0
        self.touched: dict[Ref | None, None] = {}
        self.documents: Store[Ref] = Store()
        self.records: dict[Ref, Record] = {}  # only of what was made or written during the run

        self.pools: dict[str, Pool] = {}
        self.nodes: dict[str, Node] = {}
        self.pods: dict[str, Pod] = {}
        self.workloads: dict[Ref, Workload] = {}
        self.objects: Index[str, Ref, Object] = Index()  # all other objects, by kind

        # The shape of the pods that each workload makes now. It is absent if they would be denied.
        self.shapes: dict[Ref, Shape] = {}
        self.daemon_shapes: dict[Ref, Shape] = {}  # the same, for the declared DaemonSets alone
        self.revisions = Revisions()

        # Indexes. A dict of Nones is a set that keeps its order.
        self.layout = Layout()
        self.pending: dict[str, None] = {}
        self.pending_milli = 0
        self.pending_bytes = 0
        self.placed_milli = 0
        self.placed_bytes = 0
        self.owned: Index[Ref, str, None] = Index()  # pods by owner
        self.timed: Index[Ref, str, None] = Index()  # placed pods with a run time, by subject
        self.members: Index[str, str, None] = Index()  # nodes by pool
        self._changing: dict[str, None] = {}  # nodes that are coming or leaving
        self._changing_nodes: tuple[Node, ...] | None = ()  # the same, until any node changes
        self._pool_facts: dict[str, dict[Hashable, Any]] = {}  # copies share the inner ones
        self._budgets: BudgetIndex | None = None
        self.kept_allowances: dict[Ref, KeptAllowance] = {}  # by budget; see disruptions.py
        self._hpas: tuple[Hpa, ...] | None = None
        self.withheld: dict[Ref, int] = {}  # by budget; see disruptions.heed_statuses
        self.stirred: dict[Ref, None] = {}  # workloads, bare pods and budgets
        self.stirred_nodes: dict[str, None] = {}

        self._names = Names()
        self._serial = 0

    def copy(self) -> "Cluster":
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | Index | Layout | Names | Revisions | Store):
                setattr(other, name, value.copy())
        return other

    def touch(self) -> None:
        """For what changes with time alone, such as a pod becoming Ready."""
        self.version += 1

    def take_touched(self) -> dict[Ref | None, None]:
        touched, self.touched = self.touched, {}
        return touched

    def take_stirred(self) -> tuple[dict[Ref, None], dict[str, None]]:
        taken = self.stirred, self.stirred_nodes
        self.stirred, self.stirred_nodes = {}, {}
        return taken

    def _stir(self, pod: Pod) -> None:
        self.stirred[pod.subject] = None
        if pod.node:
            self.stirred_nodes[pod.node] = None
        self.touched[pod.owner] = None
        self._recount_budgets(pod.shape)

    def _stir_workload(self, ref: Ref) -> None:
        self.touched[ref] = None
        self.stirred[ref] = None
        if self.kept_allowances:
            for shape in {self.pods[key].shape for key in self.owned[ref]}:
                self._recount_budgets(shape)

    def record_of(self, ref: Ref) -> Record:
        return self.records.get(ref, NO_RECORD)

    def forget(self, ref: Ref) -> None:
        self.documents.drop(ref)
        self.records.pop(ref, None)

    # Names

    def node_name(self, pool: str) -> str:
        return self._names.next(pool.lower().replace("_", "-"), self.nodes)

    def pod_key(self, owner: Ref) -> str:
        return self._names.next(owner.key, self.pods)

    def next_serial(self) -> int:
        self._serial += 1
        return self._serial

    # Pools and nodes

    def put_pool(self, pool: Pool) -> None:
        self.pools[pool.name] = pool
        self.version += 1

    def drop_pool(self, name: str) -> None:
        del self.pools[name]
        self.version += 1

    def put_node(self, node: Node) -> None:
        old = self.nodes.get(node.name)
        if old and old.pool != node.pool:
            self.members.drop(old.pool, node.name)
            self._pool_facts.pop(old.pool, None)
        if old and (old.ready, old.allocatable) != (node.ready, node.allocatable):
            for pod in self.pods_on(node.name):
                self._stir(pod)
        self.nodes[node.name] = node
        self.members.put(node.pool, node.name, None)
        self._pool_facts.pop(node.pool, None)
        self._changing_nodes = None

        if node.life is Life.UP:
            self._changing.pop(node.name, None)
        else:
            self._changing[node.name] = None
        if not node.coming:
            self.layout.put_node(node)
        self.room_version += 1
        self.version += 1

    def drop_node(self, name: str) -> None:
        """Its pods must be gone already."""
        node = self.nodes.pop(name)
        self.stirred_nodes[name] = None
        self._names.retire(name)
        self.forget(node.ref)
        self._changing.pop(name, None)
        self._changing_nodes = None
        self.members.drop(node.pool, name)
        self._pool_facts.pop(node.pool, None)
        if not node.coming:
            self.layout.drop_node(name)
        if self.get(csi_node_ref(name), CsiNode):
            self.drop(csi_node_ref(name))
        self.room_version += 1
        self.version += 1

    def nodes_of(self, pool: str) -> list[Node]:
        return [self.nodes[name] for name in self.members[pool]]

    def pool_fact(self, pool: str, key: Hashable, work_out: Callable[[list[Node]], T]) -> T:
        """Remembers something that depends on a pool's nodes alone, until one of them changes."""
        facts = self._pool_facts.setdefault(pool, {})
        if key not in facts:
            facts[key] = work_out(self.nodes_of(pool))
        return facts[key]  # type: ignore[no-any-return]

    def changing_nodes(self) -> tuple[Node, ...]:
        """Those that are coming or leaving, in order of creation."""
        if not self._changing:
            return ()
        if self._changing_nodes is None:
            names = filter(self._changing.__contains__, self.nodes)
            self._changing_nodes = tuple(self.nodes[name] for name in names)
        return self._changing_nodes

    def unready_nodes(self) -> dict[str, None]:
        """Of those that have registered."""
        return self.layout.node_table("unready", _with_unready)

    def pods_on(self, node: str) -> list[Pod]:
        if node not in self.layout.states:
            return []
        return list(self.layout.states[node].pods.values())

    # Pods

    def put_pod(self, pod: Pod) -> None:
        """Adds a pod, or replaces the one with its key."""
        key = pod.key
        self._stir(pod)
        if old := self.pods.get(key):
            self._stir(old)
            if old.node:
                self.layout.unplace(old, old.node)
                self._count_placed([old], -1)
            else:
                self._count_pending(old.shape, -1)
            if old.owner and old.owner != pod.owner:
                self.owned.drop(old.owner, key)

        self.pods[key] = pod
        if pod.owner:
            self.owned.put(pod.owner, key, None)
        if pod.node:
            self.pending.pop(key, None)
            self.layout.place(pod, pod.node)
            self._count_placed([pod], 1)
            for claim in pod.claims:
                self._bind_claim(claim_ref(pod.shape.namespace, claim), self.nodes[pod.node])
        else:
            self.pending[key] = None
            self._count_pending(pod.shape, 1)
        if old or pod.node:
            self.room_version += 1
        self.version += 1

    def add_twins(self, first: Pod, count: int) -> list[Pod]:
        """put_pod for many: more pods like a pending one, numbered by its owner."""
        owner = first.owner
        assert owner and not first.node
        keys = dict.fromkeys(self._names.several(owner.key, self.pods, count))
        twins = [first.twin(key, serial) for serial, key in enumerate(keys, self._serial + 1)]
        if first.shape.ephemeral:
            twins = [replace(pod, claims=self.claims_for(pod.key, pod.shape)) for pod in twins]
        self._serial += count
        self.pods.update(zip(keys, twins, strict=True))
        self.pending.update(keys)
        self._count_pending(first.shape, count)
        self.owned.put_all(owner, keys)
        self._stir(first)
        self.version += 1
        return twins

    def bind_run(self, pods: Sequence[Pod], nodes: Sequence[str], ready_s: int | None) -> list[Pod]:
        """put_pod for many: pending twins without claims each go to their node."""
        bound = [pod.bound(node, ready_s) for pod, node in zip(pods, nodes, strict=True)]
        for pod in bound:
            self.pods[pod.key] = pod
            del self.pending[pod.key]
            self.stirred[pod.owner or pod.ref] = None
        self.stirred_nodes.update(dict.fromkeys(nodes))
        if pods:
            self._count_pending(pods[0].shape, -len(pods))
            self._count_placed(bound, 1)
            self._stir(pods[0])
        self.layout.place_run(bound, nodes)
        self.room_version += 1
        self.version += 1
        return bound

    def drop_pod(self, key: str) -> None:
        pod = self.pods.pop(key)
        self._stir(pod)
        self._names.retire(key)
        if self.documents:
            self.forget(pod.ref)
        if pod.node:
            self.layout.unplace(pod, pod.node)
            self._count_placed([pod], -1)
        else:
            del self.pending[key]
            self._count_pending(pod.shape, -1)
        if pod.owner:
            self.owned.drop(pod.owner, key)
        if pod.shape.ephemeral:
            self._drop_ephemeral_claims(pod)
        self.room_version += 1
        self.version += 1

    def _count_pending(self, shape: Shape, pods: int) -> None:
        self.pending_milli += pods * shape.request.cpu_milli
        self.pending_bytes += pods * shape.request.memory_bytes

    def _count_placed(self, twins: list[Pod], sign: int) -> None:
        shape = twins[0].shape
        self.placed_milli += sign * len(twins) * shape.request.cpu_milli
        self.placed_bytes += sign * len(twins) * shape.request.memory_bytes
        if shape.run_s is None:
            return
        for pod in twins:
            if sign > 0:
                self.timed.put(pod.subject, pod.key, None)
            else:
                self.timed.drop(pod.subject, pod.key)

    def pods_of(self, ref: Ref) -> list[Pod]:
        """The pods of a workload of any kind. A Pod has itself."""
        if ref in self.owned:
            return list(map(self.pods.__getitem__, self.owned[ref]))
        if ref.is_a(POD) and ref.key in self.pods:
            return [self.pods[ref.key]]
        if self.revisions.replica_set(ref):
            deployment, revision = owner_and_revision(ref)
            return [pod for pod in self.pods_of(deployment) if pod.revision == revision]
        return []

    def owner_of(self, pod: Pod) -> Workload | None:
        if pod.owner is None:
            return None
        return self.workloads.get(pod.owner)

    def healthy(self, pod: Pod, now_s: int) -> bool:
        return pod.running(now_s) and self.nodes[pod.node].ready

    # Workloads

    def put_workload(self, workload: Workload) -> None:
        self.workloads[workload.ref] = workload
        self._stir_workload(workload.ref)
        self.version += 1

    def put_shape(self, ref: Ref, shape: Shape | None) -> None:
        self.touched[ref] = None
        self.shapes.pop(ref, None)
        self.daemon_shapes.pop(ref, None)
        if shape:
            self.shapes[ref] = shape
            if isinstance(self.workloads[ref], DaemonSet):
                self.daemon_shapes[ref] = shape
        self.version += 1

    def drop_workload(self, ref: Ref) -> None:
        self.put_shape(ref, None)
        self.revisions.drop_all(ref)
        self.forget(ref)
        workload = self.workloads.pop(ref)
        self._stir_workload(ref)
        if workload.owner:  # a CronJob's Job, whose name never comes again
            self._names.forget(ref.key)
        self.version += 1

    # Other objects

    def put(self, item: Object) -> None:
        if isinstance(item, Claim) and not item.volume and (old := self.get(item.ref, Claim)):
            item = replace(item, volume=old.volume)  # a bound claim stays bound
        self.objects.put(item.ref.kind, item.ref, item)
        self.kept_allowances.clear()
        match item:
            case Namespace():
                self.layout.namespaces[item.ref.name] = item.labels
            case Claim() | PersistentVolume() | StorageClass() | CsiNode():
                self.layout.storage.put(item)
            case Budget():
                self._budgets = None
                self.stirred[item.ref] = None
            case Hpa():
                self._hpas = None
        self.room_version += 1
        self.version += 1

    def drop(self, ref: Ref) -> None:
        match self.objects[ref.kind][ref]:
            case Namespace():
                del self.layout.namespaces[ref.name]
            case Claim() | PersistentVolume() | StorageClass() | CsiNode() as item:
                self.layout.storage.drop(item)
            case Budget():
                self._budgets = None
                self.withheld.pop(ref, None)
                self.stirred[ref] = None
            case Hpa():
                self._hpas = None
        self.objects.drop(ref.kind, ref)
        self.kept_allowances.clear()
        self.forget(ref)
        self.room_version += 1
        self.version += 1

    def get(self, ref: Ref, value_type: type[T]) -> T | None:
        item = self.objects[ref.kind].get(ref)
        if isinstance(item, value_type):
            return item
        return None

    def every(self, kind: Kind, value_type: type[T]) -> Iterator[T]:
        return (item for item in self.objects[kind.name].values() if isinstance(item, value_type))

    def hpas(self) -> tuple[Hpa, ...]:
        """It is the very same tuple until one of them changes."""
        if self._hpas is None:
            self._hpas = tuple(self.every(HPA, Hpa))
        return self._hpas

    def ensure_claim(self, namespace: str, name: str, storage_class: str | None = None) -> None:
        ref = claim_ref(namespace, name)
        if ref not in self.objects[CLAIM.name]:
            self.put(Claim(ref, storage_class=storage_class))

    def claims_for(self, pod_key: str, shape: Shape) -> tuple[str, ...]:
        """The claims that a new pod's spec names. Those of its ephemeral volumes are made now."""
        if not shape.ephemeral:
            return shape.claims
        own = shape.ephemeral_claims(pod_key)
        for name in own:
            self.ensure_claim(shape.namespace, name)
        return shape.claims + own

    def _drop_ephemeral_claims(self, pod: Pod) -> None:
        for name in pod.shape.ephemeral_claims(pod.key):
            if claim := self.get(claim_ref(pod.shape.namespace, name), Claim):
                self.drop(claim.ref)
                if made := self.get(made_volume_ref(claim), PersistentVolume):
                    self.drop(made.ref)

    def _bind_claim(self, ref: Ref, node: Node) -> None:
        """A claim without a volume gets one that its first pod can reach."""
        claim = self.get(ref, Claim) or Claim(ref)
        if claim.volume:
            return
        volume = self.layout.storage.volume_for(claim, node)
        self.put(volume)
        self.put(replace(claim, volume=volume.ref.name, seen_pending=False))

    # Budgets

    @property
    def budgets(self) -> BudgetIndex:
        if self._budgets is None:
            self._budgets = BudgetIndex(self.every(BUDGET, Budget))
        return self._budgets

    def _recount_budgets(self, shape: Shape) -> None:
        if self.kept_allowances:
            for budget in self.budgets.selecting(shape):
                self.kept_allowances.pop(budget.ref, None)


def _with_unready(before: dict[str, None] | None, nodes: list[Node]) -> dict[str, None]:
    return (before or {}) | {node.name: None for node in nodes if not node.ready}
