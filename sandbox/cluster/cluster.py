"""The cluster: frozen values in plain dicts, changed only through these methods.

Invariants:
- A pod with a node is in that node's state in the layout. A pod without one is in `pending`.
- A node is in the layout unless it is still coming.
- `version` rises with every change, so whatever was worked out at one version holds until the next.
"""

import copy
from collections.abc import Container, Iterator, Sequence

from sandbox.cluster.budgets import Allowance, BudgetIndex, allowance
from sandbox.cluster.index import Index
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import (
    SCALABLE,
    Budget,
    Claim,
    Hpa,
    Life,
    Namespace,
    Node,
    PersistentVolume,
    PriorityClass,
    Ref,
    Workload,
)
from sandbox.kinds.pool import Pool
from sandbox.model import keys
from sandbox.model.pod import PodSpec
from sandbox.model.selectors import NodeTerm, Requirement

Setup = Budget | PriorityClass | Namespace | Claim | PersistentVolume | Hpa
SYSTEM_PRIORITIES = {
    "system-cluster-critical": 2_000_000_000,
    "system-node-critical": 2_000_001_000,
}


class Cluster:
    def __init__(self) -> None:
        self.version = 0
        self.pools: dict[str, Pool] = {}
        self.nodes: dict[str, Node] = {}
        self.pods: dict[str, Pod] = {}
        self.pending: dict[str, None] = {}
        self.workloads: dict[Ref, Workload] = {}
        self.shapes: dict[
            Ref, Shape
        ] = {}  # of the pods that each workload makes; absent if it was denied
        self.daemon_shapes: dict[
            Ref, Shape
        ] = {}  # the same, for the DaemonSets that are not merely inferred
        self.objects: Index[str, Ref, Setup] = Index()  # by kind
        self.layout = Layout()
        self.owned: Index[Ref, str, None] = Index()  # pods by owner
        self.members: Index[str, str, None] = Index()  # nodes by pool
        self._changing: dict[str, None] = {}  # nodes that are coming or leaving
        self._budgets: BudgetIndex | None = None
        self._numbers: dict[str, int] = {}
        self._retired: dict[str, None] = {}
        self._serial = 0

    def copy(self) -> "Cluster":
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | Index | Layout):
                setattr(other, name, value.copy())
        return other

    def touch(self) -> None:
        """For what changes with time alone, such as a pod becoming Ready."""
        self.version += 1

    # Names

    def node_name(self, pool: str) -> str:
        return self._free_name(pool.lower().replace("_", "-"), self.nodes)

    def pod_key(self, owner: Ref) -> str:
        return self._free_name(f"{owner.namespace}/{owner.name}", self.pods)

    def _free_name(self, prefix: str, taken: Container[str]) -> str:
        number = self._numbers.get(prefix, 0) + 1
        while (name := f"{prefix}-{number}") in taken or name in self._retired:
            number += 1
        self._numbers[prefix] = number
        return name

    def _retire(self, name: str) -> None:
        """A name that came with the input, and that the numbering has yet to reach, is not given out again."""
        prefix, _, number = name.rpartition("-")
        if number.isdecimal() and int(number) > self._numbers.get(prefix, 0):
            self._retired[name] = None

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
        self.nodes[node.name] = node
        self.members.put(node.pool, node.name, None)
        if node.life is Life.UP:
            self._changing.pop(node.name, None)
        else:
            self._changing[node.name] = None
        if not node.coming:
            self.layout.put_node(node)
        self.version += 1

    def drop_node(self, name: str) -> None:
        """Its pods must be gone already."""
        node = self.nodes.pop(name)
        self._retire(name)
        self._changing.pop(name, None)
        self.members.drop(node.pool, name)
        if not node.coming:
            self.layout.drop_node(name)
        self.version += 1

    def nodes_of(self, pool: str) -> list[Node]:
        return [self.nodes[name] for name in self.members[pool]]

    def changing_nodes(self) -> list[Node]:
        """Those that are coming or leaving, in order of creation."""
        return (
            [self.nodes[name] for name in filter(self._changing.__contains__, self.nodes)]
            if self._changing
            else []
        )

    def pods_on(self, node: str) -> list[Pod]:
        state = self.layout.states.get(node)
        return list(state.pods.values()) if state else []

    # Pods

    def put_pod(self, pod: Pod) -> None:
        """Adds a pod, or replaces the one with its key."""
        key = pod.key
        old = self.pods.get(key)
        if old and old.node:
            self.layout.unplace(old, old.node)
        if old and old.owner and old.owner != pod.owner:
            self.owned.drop(old.owner, key)
        if pod.owner:
            self.owned.put(pod.owner, key, None)
        self.pods[key] = pod
        if pod.node:
            self.pending.pop(key, None)
            self.layout.place(pod, pod.node)
            if pod.claims:
                self._bind_claims(pod)
        else:
            self.pending[key] = None
        self.version += 1

    def bind_run(self, pods: Sequence[Pod], nodes: Sequence[str], ready_s: int) -> list[Pod]:
        """put_pod for many: pending pods of one shape, without claims, each go to their node."""
        bound = [pod.bound(node, ready_s) for pod, node in zip(pods, nodes, strict=True)]
        for pod in bound:
            self.pods[pod.key] = pod
            del self.pending[pod.key]
        self.layout.place_run(bound, nodes)
        self.version += 1
        return bound

    def drop_pod(self, key: str) -> None:
        pod = self.pods.pop(key)
        self._retire(key)
        if pod.node:
            self.layout.unplace(pod, pod.node)
        else:
            del self.pending[key]
        if pod.owner:
            self.owned.drop(pod.owner, key)
        self.version += 1

    def pods_of(self, owner: Ref) -> list[Pod]:
        if owner.kind == "Pod":
            return [self.pods[owner.key]] if owner.key in self.pods else []
        return list(map(self.pods.__getitem__, self.owned[owner]))

    def healthy(self, pod: Pod, now_s: int) -> bool:
        return pod.running(now_s) and self.nodes[pod.node].ready

    # Other objects

    def put_workload(self, workload: Workload) -> None:
        self.workloads[workload.ref] = workload
        self.version += 1

    def put_shape(self, ref: Ref, shape: Shape | None) -> None:
        self.shapes.pop(ref, None)
        self.daemon_shapes.pop(ref, None)
        if shape:
            self.shapes[ref] = shape
            if ref.kind == "DaemonSet" and not self.workloads[ref].inferred:
                self.daemon_shapes[ref] = shape
        self.version += 1

    def drop_workload(self, ref: Ref) -> None:
        self.put_shape(ref, None)
        if self.workloads.pop(ref).owner:  # a CronJob's Job, whose name never comes again
            self._numbers.pop(ref.key, None)
        self.version += 1

    def put(self, item: Setup) -> None:
        self.objects.put(item.ref.kind, item.ref, item)
        if isinstance(item, Namespace):
            self.layout.namespaces[item.ref.name] = item.labels
        elif isinstance(item, Claim):
            volume = self.objects["PersistentVolume"].get(Ref("PersistentVolume", "", item.volume))
            self.layout.claims[item.ref.key] = (
                volume.nodes if isinstance(volume, PersistentVolume) else ()
            )
        elif isinstance(item, Budget):
            self._budgets = None
        self.version += 1

    def drop(self, ref: Ref) -> None:
        self.objects.drop(ref.kind, ref)
        if ref.kind == "Namespace":
            del self.layout.namespaces[ref.name]
        elif ref.kind == "PersistentVolumeClaim":
            del self.layout.claims[ref.key]
        self._budgets = None
        self.version += 1

    def _bind_claims(self, pod: Pod) -> None:
        """A claim without a volume gets one in the zone of its first pod."""
        for name in pod.claims:
            ref = Ref("PersistentVolumeClaim", pod.shape.namespace, name)
            claim = self.objects[ref.kind].get(ref)
            if not (isinstance(claim, Claim) and claim.volume):
                zone = self.nodes[pod.node].labels.get(keys.ZONE)
                terms = (NodeTerm((Requirement(keys.ZONE, "In", (zone,)),)),) if zone else ()
                volume = PersistentVolume(
                    Ref("PersistentVolume", "", f"{ref.namespace}-{name}"), terms
                )
                self.put(volume)
                self.put(Claim(ref, volume.ref.name))

    def hpas(self) -> Iterator[Hpa]:
        return (
            item
            for item in self.objects["HorizontalPodAutoscaler"].values()
            if isinstance(item, Hpa)
        )

    def priority_of(self, spec: PodSpec) -> tuple[int, bool] | None:
        """The priority and whether it preempts, or None for a class that does not exist."""
        classes = [
            item
            for item in self.objects["PriorityClass"].values()
            if isinstance(item, PriorityClass)
        ]
        wanted = spec.priority_class
        found = next(
            (item for item in classes if (item.ref.name == wanted if wanted else item.is_default)),
            None,
        )
        preempts = spec.preemption_policy != "Never" and (found is None or found.preempts)
        if spec.priority is not None:
            return spec.priority, preempts
        if found:
            return found.value, preempts
        return (
            (SYSTEM_PRIORITIES.get(wanted, 0), preempts)
            if not wanted or wanted in SYSTEM_PRIORITIES
            else None
        )

    @property
    def budgets(self) -> BudgetIndex:
        if self._budgets is None:
            self._budgets = BudgetIndex(
                b for b in self.objects["PodDisruptionBudget"].values() if isinstance(b, Budget)
            )
        return self._budgets

    def allowance(self, budget: Budget, now_s: int) -> Allowance:
        """Counted from the pods that the budget selects, and from what their controllers want."""
        shapes = [
            shape
            for shape in self.layout.selected(budget.selector)
            if shape.namespace == budget.ref.namespace
        ]
        pods = [self.pods[key] for shape in shapes for key in self.layout.placed[shape]]
        down = self.layout.node_fact(
            "down", lambda: {name for name, node in self.nodes.items() if not node.ready}
        )
        healthy = len([pod for pod in pods if pod.running(now_s) and pod.node not in down])
        if budget.min_available and not budget.min_available.is_percent:
            return allowance(budget, healthy, len(pods))
        pending = (self.pods[key] for key in self.pending)
        pods += [pod for pod in pending if budget in self.budgets.selecting(pod.shape)]
        owners = {pod.owner for pod in pods}
        scaled = {ref for ref in owners if ref and ref in self.workloads and ref.kind in SCALABLE}
        others = (
            0
            if owners == scaled
            else sum(pod.owner not in scaled and pod.gone_s is None for pod in pods)
        )
        return allowance(
            budget, healthy, others + sum(self.workloads[ref].replicas for ref in scaled)
        )
