"""What a scan finds out about a node from the node alone, kept for as long as it stands.

Invariant: a dossier lies on its `NodeState`, which drops it when the node or its pods change. It
names the `Grounds` that it was made on, which hold all else that a node rule or a pod rule may
read, and it serves only a scan that has the very same.
"""

from collections.abc import Collection
from functools import partial
from itertools import compress
from operator import not_
from typing import Any

from sandbox.autoscalers.reasons import Blocker
from sandbox.autoscalers.rules import Profile, Situation
from sandbox.autoscalers.scale_in.node_rules import NodeChecks, is_at_minimum
from sandbox.autoscalers.settings import Settings
from sandbox.cluster.budgets import BudgetIndex
from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Pod, Shape
from sandbox.cluster.state_tables import Revise
from sandbox.kinds import Budget, Pool, Ref
from sandbox.model import keys
from sandbox.model.value import Value


class Grounds(Value):
    profile: Profile
    settings: Settings
    pools: tuple[Pool, ...]
    at_minimum: tuple[bool, ...]  # for each pool
    budgets: BudgetIndex


class Cargo(Value):
    """What a drain would have to move."""

    pods: list[Pod]
    budgets: list[Budget]  # each once for every pod that it selects
    only_budgets_matter: bool  # no pod rule objects, as long as each budget allows a disruption


class _Verdicts(Value):
    grounds: Grounds
    by_node: dict[str, Blocker | None]


class Dossier:
    __slots__ = ("blocker", "cargo", "grounds")

    def __init__(self, grounds: Grounds, blocker: Blocker | None) -> None:
        self.grounds = grounds
        self.blocker = blocker  # by the node rules
        self.cargo: Cargo | None = None  # until it is needed


class Dossiers:
    """It serves for one scan."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._harmless: set[tuple[Shape, Ref | None]] = set()
        autoscaler = situation.autoscaler
        grounds = _grounds_of(situation)
        if isinstance(autoscaler.grounds, Grounds) and grounds == autoscaler.grounds:
            grounds = autoscaler.grounds
        self.grounds = autoscaler.grounds = grounds
        self.checks = NodeChecks(situation)

    def of(self, state: NodeState) -> Dossier:
        dossier: Dossier | None = state.dossier
        if dossier is None or dossier.grounds is not self.grounds:
            dossier = state.dossier = Dossier(self.grounds, self.checks.first_blocker(state))
        return dossier

    def sort_nodes(self, scratch: Layout) -> tuple[dict[str, Blocker], list[str]]:
        """The nodes that the node rules block, and those that they pass, in the layout's order."""
        # A scan's layout is thrown away, so the next would inherit nothing but for this.
        self._verdicts_in(self._situation.cluster.layout)
        # Nearly all are blocked, scan after scan, so no line of Python runs for each of those.
        verdicts: dict[str, Any] = self._verdicts_in(scratch).by_node.copy()
        passed = list(compress(verdicts, map(not_, verdicts.values())))
        for name in passed:
            del verdicts[name]
        return verdicts, passed

    def _verdicts_in(self, layout: Layout) -> _Verdicts:
        revise: Revise[_Verdicts] = partial(self._revised, layout)
        return layout.state_table("verdicts", revise)

    def _revised(
        self, layout: Layout, before: _Verdicts | None, changed: Collection[str]
    ) -> _Verdicts:
        if before is None or before.grounds is not self.grounds:
            before, changed = _Verdicts(self.grounds, {}), layout.states
        if not changed:
            return before
        fresh = {name: self.of(layout.states[name]).blocker for name in changed}
        return _Verdicts(self.grounds, before.by_node | fresh)

    def cargo_of(self, state: NodeState) -> Cargo:
        dossier = self.of(state)
        if dossier.cargo is None:
            pods = movable(state)
            dossier.cargo = Cargo(pods, self.budgets_of(pods), all(map(self._is_harmless, pods)))
        return dossier.cargo

    def budgets_of(self, pods: list[Pod]) -> list[Budget]:
        budgets = self.grounds.budgets
        if not budgets:
            return []
        return [budget for pod in pods for budget in budgets.selecting(pod.shape)]

    def _is_harmless(self, pod: Pod) -> bool:
        likeness = (pod.shape, pod.owner)
        if likeness in self._harmless:
            return True
        if pod.shape.namespace == keys.KUBE_SYSTEM:  # its age may matter
            return False
        for rule in self._situation.profile.scale_in.pod_rules:
            verdict = rule(self._situation, pod, _one_disruption)
            if verdict.blockers:
                return False
            if verdict.final:
                break
        self._harmless.add(likeness)
        return True


def _one_disruption(budget: Budget) -> int:
    return 1


def movable(state: NodeState) -> list[Pod]:
    pods = state.pods.values()
    return [pod for pod in pods if pod.gone_s is None and not pod.daemon_or_mirror]


def _grounds_of(situation: Situation) -> Grounds:
    pools = situation.cluster.pools
    sizes = situation.pool_sizes
    return Grounds(
        situation.profile,
        situation.settings,
        pools=tuple(pools.values()),
        at_minimum=tuple([is_at_minimum(situation, name, sizes) for name in pools]),
        budgets=situation.cluster.budgets,
    )
