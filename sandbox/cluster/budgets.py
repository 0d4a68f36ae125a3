"""PodDisruptionBudgets: which select a pod, and how many disruptions each allows."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sandbox.cluster.pods import Shape
from sandbox.kinds import Budget


class Allowance(NamedTuple):
    healthy: int
    needed: int
    expected: int

    @property
    def allowed(self) -> int:
        return max(0, self.healthy - self.needed)


def allowance(budget: Budget, healthy: int, expected: int) -> Allowance:
    if budget.max_unavailable:
        needed = max(0, expected - budget.max_unavailable.of(expected))
    else:
        needed = budget.min_available.of(expected) if budget.min_available else 0
    return Allowance(healthy, needed, expected)


class BudgetIndex:
    """Built for one set of budgets and never changed, so copies of a cluster share it."""

    def __init__(self, budgets: Iterable[Budget] = ()) -> None:
        self._by_anchor: dict[tuple[str, tuple[str, str] | None], list[Budget]] = {}
        self._known: WeakKeyDictionary[Shape, tuple[Budget, ...]] = WeakKeyDictionary()
        for budget in budgets:
            if budget.selector is not None:
                self._by_anchor.setdefault(
                    (budget.ref.namespace, budget.selector.anchor), []
                ).append(budget)

    def __bool__(self) -> bool:
        return bool(self._by_anchor)

    def selecting(self, shape: Shape) -> tuple[Budget, ...]:
        if not self._by_anchor:
            return ()
        found = self._known.get(shape)
        if found is None:
            near = (
                b
                for a in (None, *shape.labels.items())
                for b in self._by_anchor.get((shape.namespace, a), ())
            )
            found = self._known[shape] = tuple(
                b for b in near if b.selector and b.selector.matches(shape.labels)
            )
        return found
