"""What a rule sees, what it answers, and the profile that puts rules in order.

A rule is a small function of a `Situation`. It changes nothing, so a scan and an explanation call
the very same one. Where autoscalers differ, each variant is a rule of its own, and a profile lists
the one that it follows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from sandbox.autoscalers.allocation import Gauge
from sandbox.autoscalers.reasons import BackoffCause, Blocker, Limit, Refusal, Wait
from sandbox.autoscalers.settings import NOT_MODELLED, SETTINGS, Settings
from sandbox.autoscalers.state import AutoscalerState
from sandbox.autoscalers.totals import Counting, Totals, cluster_totals
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import Budget, Node, Pool, Workload
from sandbox.kinds.pool import Spec
from sandbox.model.frozen import FrozenMap
from sandbox.model.resources import Resources
from sandbox.model.value import Value


class Situation:
    """The cluster and the autoscaler at one moment.

    It keeps the sums that it works out, so renew it once a node has come or gone.
    """

    def __init__(
        self, cluster: Cluster, autoscaler: AutoscalerState, *, profile: "Profile", now_s: int
    ) -> None:
        self.cluster = cluster
        self.autoscaler = autoscaler
        self.settings = autoscaler.settings
        self.profile = profile
        self.now_s = now_s

    def renewed(self) -> "Situation":
        return Situation(self.cluster, self.autoscaler, profile=self.profile, now_s=self.now_s)

    @cached_property
    def pool_settings(self) -> dict[str, Settings]:
        """By a node's pool, which is empty for the default pool."""
        pools = self.cluster.pools
        own = {name: self.autoscaler.settings_of(pool) for name, pool in pools.items()}
        return own | {"": self.settings}

    @cached_property
    def pool_sizes(self) -> dict[str, int]:
        """Without the nodes that are leaving."""
        cluster = self.cluster
        sizes = {name: len(cluster.members[name]) for name in cluster.pools}
        for node in cluster.changing_nodes():
            if node.leaving and node.pool in sizes:
                sizes[node.pool] -= 1
        return sizes

    @cached_property
    def pool_minimums(self) -> dict[str, int]:
        minimum = self.profile.scale_in.minimum
        return {name: minimum(pool) for name, pool in self.cluster.pools.items()}

    @cached_property
    def fixed_specs(self) -> set[tuple[str, str]]:
        """The pool and name of each specification that has autoscaling off."""
        return {
            (pool.name, spec.name)
            for pool in self.cluster.pools.values()
            for spec in pool.specs
            if not spec.autoscaling
        }

    @cached_property
    def totals(self) -> Totals:
        return cluster_totals(self.cluster, self.profile.totals_count)


# Scale-in


class Verdict(Value):
    """A pod rule's answer."""

    blockers: tuple[Blocker, ...] = ()
    final: bool = False  # the later rules are not asked


class Clock(Value):
    """A node's own timer."""

    unavailable: bool  # it runs for the unready time, and not for the unneeded time
    since_s: int
    due_s: int  # the first scan that finds the time up
    length_s: int  # as it is set


@dataclass
class Round:
    """One scan's removals so far, added to those that are under way."""

    leaving: int
    draining: int
    pool_sizes: dict[str, int]
    cpu_milli: int  # of the nodes that stay
    memory_bytes: int
    idle_node_went: bool = False


DisruptionsLeft = Callable[[Budget], int]
NodeRule = Callable[[Situation, NodeState], Blocker | None]
PodRule = Callable[[Situation, Pod, DisruptionsLeft], Verdict]
TimedWait = Callable[[Situation, Node], Iterable[Wait]]
RemovalLimit = Callable[[Situation, Node, Round], Wait | None]


class ScaleInRules(Value):
    """In the order that a scan applies them."""

    gauge: Gauge
    minimum: Callable[[Pool], int]
    node_rules: tuple[NodeRule, ...]
    most_unneeded: Callable[[Situation], int]
    pod_rules: tuple[PodRule, ...]
    drained_node_leaves: bool  # a node drained on trial is no longer a spread domain
    clock: Callable[[Situation, Node], Clock | None]
    timed_waits: tuple[TimedWait, ...]  # the node's own time comes first
    removal_limits: tuple[RemovalLimit, ...]


# Scale-out

Group = list[Pod]  # pods with the same controller and spec
Packing = tuple[tuple[Pod, ...], ...]  # the pods of each new node


class Headroom(Value):
    """How near a limit is. `used` and `each` are in units of which the limit has `scale` to one."""

    limit: Limit
    used: int
    each: int = 1  # what one more node adds
    scale: int = 1

    @property
    def nodes(self) -> int:
        """How many more it allows. Negative if the limit is passed already."""
        return (self.limit.amount * self.scale - self.used) // self.each

    def raised_for(self, nodes: int) -> Limit:
        """The least such limit that allows so many more nodes."""
        needed = self.used + nodes * self.each
        return Limit(self.limit.kind, -(-needed // self.scale))


class Offer(Value):
    """The pools that might grow, the first to be preferred."""

    pools: list[Pool]
    refusals: dict[Shape, Refusal]  # for the pods that are not even tried on them


class Option(NamedTuple):
    """One way to scale out."""

    pool: Pool
    spec: Spec
    packing: Packing

    @property
    def pods(self) -> int:
        return sum(map(len, self.packing))


class Criterion(Enum):
    WASTE = auto()  # the shares of CPU and of memory that are left over
    PODS = auto()
    NODES = auto()
    PRIORITY = auto()  # the pool's, and the specification's
    LISTED_PRIORITY = auto()  # by the expander's ConfigMap; no figure if that lists none
    RATIO = auto()  # how far the node's ratio of CPU to memory is from the pods'
    RANDOM = auto()
    PRICE = auto()


class Score(Value, order=True):
    """The figures by which an option was judged."""

    criterion: Criterion
    figures: tuple[int | Fraction | float, ...] = ()


# An option's rank, of which the lowest wins, and the figures behind it.
Measure = Callable[[Option], tuple[Any, Score]]
Template = Callable[[Cluster, Node], Node]  # from the node that a pool describes
RefusalRule = Callable[[Situation, Pool, Spec], Refusal | None]
LimitRule = Callable[[Situation, Pool, Spec], Headroom | None]


class ScaleOutRules(Value):
    """In the order that a scan applies them."""

    offer: Callable[[Situation, list[Shape]], Offer]
    template: Template
    refusals: tuple[RefusalRule, ...]
    count_limits: tuple[LimitRule, ...]  # these cut every option before one is chosen
    pod_size: Callable[[Shape], Resources]  # for the estimator's order, and for waste
    measures: Callable[[Situation, list[Option]], list[Measure]]
    size_limits: tuple[LimitRule, ...]  # these cut only the winner
    doubling_backoffs: frozenset[BackoffCause]
    failure_starts_cooldown: bool
    ends_scan: bool  # no node is examined in a scan that scales out


class Profile(Value):
    """One autoscaler's rules, with its defaults."""

    name: str
    summary: str
    scale_in: ScaleInRules
    scale_out: ScaleOutRules
    totals_count: Counting
    defaults: FrozenMap[str, str]  # where they are not those in the table of settings
    lacks: frozenset[str]  # the settings that it does not have
    assumed: frozenset[str] = frozenset()  # the defaults that no source gives
    scans: bool = True
    provisions: bool = False  # it makes its own pools, and the nodes are the provider's
    zones: tuple[str, ...] = ()  # where it makes them, unless the cluster is elsewhere
    node_agents: Workload | None = None  # the provider's DaemonSet on each of its nodes

    def default(self, name: str) -> str:
        return self.defaults.get(name, SETTINGS[name].default)

    def has(self, name: str) -> bool:
        return self.scans and name not in self.lacks

    def unheeded(self, name: str) -> str | None:
        """The warning for a setting in the input that will change nothing."""
        if name in NOT_MODELLED:
            warning = f"the setting {name} is not modelled, and has no effect"
            if name == "max-empty-bulk-delete":
                return f"{warning}; use max-scale-down-parallelism"
            return warning
        if not self.has(name):
            return f"the setting {name} has no effect under the profile {self.name}"
        return None
