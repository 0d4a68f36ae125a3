"""The Kubernetes objects that the sandbox models, as frozen values."""

from enum import StrEnum
from typing import NamedTuple

from sandbox.model import keys
from sandbox.model.frozen import EMPTY, Labels
from sandbox.model.pod import Template
from sandbox.model.resources import Resources
from sandbox.model.selectors import NodeTerm, Selector, Taint
from sandbox.model.text import hint

# Each kind with its API version and kubectl's short name.
KINDS = {
    "Pod": ("v1", "po"),
    "Deployment": ("apps/v1", "deploy"),
    "ReplicaSet": ("apps/v1", "rs"),
    "ReplicationController": ("v1", "rc"),
    "StatefulSet": ("apps/v1", "sts"),
    "DaemonSet": ("apps/v1", "ds"),
    "Job": ("batch/v1", "job"),
    "CronJob": ("batch/v1", "cj"),
    "Node": ("v1", "no"),
    "Namespace": ("v1", "ns"),
    "PodDisruptionBudget": ("policy/v1", "pdb"),
    "PriorityClass": ("scheduling.k8s.io/v1", "pc"),
    "HorizontalPodAutoscaler": ("autoscaling/v2", "hpa"),
    "PersistentVolume": ("v1", "pv"),
    "PersistentVolumeClaim": ("v1", "pvc"),
    "Pool": ("", "nodepool"),
    "Load": ("", "load"),
}
SCALABLE = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")
WORKLOAD_KINDS = ("Pod", *SCALABLE, "DaemonSet", "Job", "CronJob")
CLUSTER_KINDS = ("Node", "Namespace", "PriorityClass", "PersistentVolume", "Pool", "Load")
_SPELLINGS = {
    word: kind
    for kind, (_, short) in KINDS.items()
    for word in (kind.lower(), kind.lower() + "s", kind.lower() + "es", short)
}

MOST_PODS = 300_000
MOST_NODES = 15_000


def kind_named(word: str) -> str:
    if kind := _SPELLINGS.get(word.lower().partition(".")[0]):
        return kind
    raise ValueError(f"unknown kind {word!r}; {hint(word, [kind.lower() for kind in KINDS])}")


class Ref(NamedTuple):
    kind: str
    namespace: str
    name: str

    @staticmethod
    def parse(text: str, namespace: str = "default") -> "Ref":
        """KIND/NAME or KIND/NAMESPACE/NAME. A kind with a capital may be a third-party controller's."""
        parts = text.split("/")
        if len(parts) not in (2, 3) or not all(parts):
            raise ValueError(
                f"{text!r} does not name an object; write KIND/NAME or KIND/NAMESPACE/NAME"
            )
        third_party = parts[0][0].isupper() and parts[0].lower() not in _SPELLINGS
        kind = parts[0] if third_party else kind_named(parts[0])
        if kind in CLUSTER_KINDS:
            return Ref(kind, "", parts[-1])
        return Ref(kind, parts[1] if len(parts) == 3 else namespace, parts[-1])

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def short(self) -> str:
        return self.name if self.namespace in ("", "default") else self.key

    def __str__(self) -> str:
        return f"{self.kind.lower() if self.kind in KINDS else self.kind}/{self.short}"


def node_ref(name: str) -> Ref:
    return Ref("Node", "", name)


def pool_ref(name: str) -> Ref:
    return Ref("Pool", "", name)


def pod_ref(key: str) -> Ref:
    return Ref("Pod", *key.split("/", 1))


class Portion(NamedTuple):
    """A number of pods, or a percentage of them."""

    amount: int
    is_percent: bool = False

    def of(self, total: int, round_up: bool = True) -> int:
        return (self.amount * total + 99 * round_up) // 100 if self.is_percent else self.amount

    def __str__(self) -> str:
        return f"{self.amount}%" if self.is_percent else str(self.amount)


class Workload(NamedTuple):
    """Anything that carries a pod spec, a Pod included. The template is as asked, never as admitted."""

    ref: Ref
    template: Template
    replicas: int = 1  # a Job's parallelism
    selector: Selector | None = None
    labels: Labels = EMPTY
    annotations: Labels = EMPTY
    owner: Ref | None = None
    # Controllers
    strategy: str = "RollingUpdate"
    max_surge: Portion | None = None
    max_unavailable: Portion | None = None
    ordered: bool = True
    claim_templates: tuple[str, ...] = ()
    completions: int | None = None  # 1 for a Pod that is not restarted
    suspended: bool = False  # for a Deployment, paused
    schedule: str = ""
    concurrency: str = "Allow"
    inferred: bool = False
    # Pods and Jobs, as a dump has them
    node_name: str = ""
    pinned: str = ""  # the node that a DaemonSet's pending pod is meant for
    finished: bool = False
    terminating: bool = False
    unready: bool = False
    succeeded: int = 0

    @property
    def outdated(self) -> bool:
        return keys.OUTDATED in self.template.annotations

    @property
    def one_off(self) -> bool:
        return self.ref.kind == "Job" or (self.ref.kind == "Pod" and self.completions == 1)

    @property
    def managed(self) -> bool:
        return "true" in (self.labels.get(keys.MANAGED), self.template.labels.get(keys.MANAGED))


class Life(StrEnum):
    BOOTING = "booting"
    LOST = "lost"  # never registered, and the autoscaler has given up on it
    UP = "up"
    DRAINING = "draining"
    DELETING = "deleting"


class Node(NamedTuple):
    name: str
    capacity: Resources
    allocatable: Resources
    labels: Labels = EMPTY
    annotations: Labels = EMPTY
    taints: tuple[Taint, ...] = ()
    ready: bool = True
    cordoned: bool = False
    kubelet: str = ""
    # Given by the cluster
    pool: str = ""  # empty in the default pool, which never scales
    spec: str = ""
    life: Life = Life.UP
    created_s: int | None = None  # None if it was there at the start
    due_s: int | None = None  # when it is Ready, or gone

    @property
    def ref(self) -> Ref:
        return node_ref(self.name)

    @property
    def zone(self) -> str:
        return self.labels.get(keys.ZONE) or self.labels.get(keys.OLD_ZONE, "")

    @property
    def machine(self) -> str:
        return self.labels.get(keys.INSTANCE_TYPE, "")

    @property
    def protected(self) -> bool:
        return self.annotations.get(keys.SCALE_DOWN_DISABLED) == "true"

    @property
    def coming(self) -> bool:
        return self.life in (Life.BOOTING, Life.LOST)

    @property
    def leaving(self) -> bool:
        return self.life in (Life.DRAINING, Life.DELETING)


class Budget(NamedTuple):
    ref: Ref
    selector: Selector | None
    min_available: Portion | None = None
    max_unavailable: Portion | None = None


class PriorityClass(NamedTuple):
    ref: Ref
    value: int
    is_default: bool = False
    preempts: bool = True


class Namespace(NamedTuple):
    ref: Ref
    labels: Labels = EMPTY


class Claim(NamedTuple):
    ref: Ref
    volume: str = ""  # empty until its first pod is placed


class PersistentVolume(NamedTuple):
    ref: Ref
    nodes: tuple[NodeTerm, ...] = ()


class Metric(NamedTuple):
    name: str  # cpu, memory, or a load's name
    kind: str  # Utilization (a percentage), AverageValue or Value
    target: int  # a value is in its load's units


class RatePolicy(NamedTuple):
    step: Portion
    period_s: int


class Direction(NamedTuple):
    window_s: int
    policies: tuple[RatePolicy, ...]
    select: str = "Max"
    tolerance_milli: int = 100


DEFAULT_UP = Direction(0, (RatePolicy(Portion(100, True), 15), RatePolicy(Portion(4), 15)))
DEFAULT_DOWN = Direction(300, (RatePolicy(Portion(100, True), 15),))


class Hpa(NamedTuple):
    ref: Ref
    target: Ref
    min_replicas: int
    max_replicas: int
    metrics: tuple[Metric, ...]
    behavior: tuple[Direction, Direction] | None = None  # up, down


class Other(NamedTuple):
    """An object that the cluster does not hold. Admission may still judge it by these facts."""

    ref: Ref
    labels: Labels = EMPTY
    external_ips: bool = False
    # For each webhook, the (group, resource) pairs of its rules, and the namespaces that it excludes by name.
    webhook_rules: tuple[tuple[tuple[str, str], ...], ...] = ()
    webhook_exclusions: tuple[tuple[str, ...], ...] = ()


Held = Workload | Node | Budget | PriorityClass | Namespace | Claim | PersistentVolume | Hpa
Object = Held | Other
