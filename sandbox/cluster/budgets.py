"""PodDisruptionBudgets: which select a pod, and what an answer from one holds."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from sandbox.cluster.pods import Shape
from sandbox.kinds import Budget, Ref
from sandbox.model.value import Value

Anchor = tuple[str, str] | None  # a label that all which a selector matches must have

_MOST_SHAPES_KEPT = 8192


class Allowance(Value):
    healthy: int
    needed: int
    expected: int
    unscalable: str = ""  # the kind of an owner without a scale subresource: SyncFailed
    withheld: int = 0  # how many fewer a dump's own status allowed than were counted

    @property
    def allowed(self) -> int:
        if not self.expected:
            return 0
        return max(0, self.healthy - self.needed - self.withheld)

    @property
    def reason(self) -> str:
        """Of the condition DisruptionAllowed."""
        if self.unscalable:
            return "SyncFailed"
        if self.allowed:
            return "SufficientPods"
        return "InsufficientPods"


class KeptAllowance(Value):
    """The disruptions that a budget allows, and the seconds for which that is so."""

    pods: int
    since_s: int
    until_s: float


class SeveralBudgets(Value):
    """The eviction API answers 500, whatever they allow."""

    budgets: tuple[Ref, ...]


class BudgetSpent(Value):
    """The eviction API answers 429."""

    budget: Ref
    allowance: Allowance


EvictionRefusal = SeveralBudgets | BudgetSpent


class BudgetIndex:
    """Built for one set of budgets and never changed, so copies of a cluster share it."""

    def __init__(self, budgets: Iterable[Budget] = ()) -> None:
        self._by_anchor: dict[tuple[str, Anchor], list[Budget]] = {}
        self.selecting = lru_cache(_MOST_SHAPES_KEPT)(self._selecting)
        for budget in budgets:
            if budget.selector is not None:
                key = budget.ref.namespace, budget.selector.anchor
                self._by_anchor.setdefault(key, []).append(budget)

    def __bool__(self) -> bool:
        return bool(self._by_anchor)

    def _selecting(self, shape: Shape) -> tuple[Budget, ...]:
        return tuple(self._search(shape)) if self._by_anchor else ()

    def _search(self, shape: Shape) -> Iterator[Budget]:
        for anchor in (None, *shape.labels.items()):
            for budget in self._by_anchor.get((shape.namespace, anchor), ()):
                if budget.selector and budget.selector.matches(shape.labels):
                    yield budget
