"""Tables with something on every node and its pods, revised for just the nodes that have changed.

Invariant: a table is never changed once it is kept, so copies of a layout share it. With each goes
the nodes that have changed since it was made, the new ones in their order of arrival.
"""

from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
# From the last table, or None, and the nodes that have changed since, to the present table.
Revise = Callable[[T | None, Collection[str]], T]


class StateTables:
    __slots__ = ("_kept", "changed")

    def __init__(self) -> None:
        self.changed: dict[str, None] = {}  # since any table was last asked for
        self._kept: dict[Hashable, tuple[Any, dict[str, None]]] = {}

    def copy(self) -> "StateTables":
        other = StateTables()
        other.changed = self.changed.copy()
        other._kept = self._kept
        return other

    def table(self, key: Hashable, revise: Revise[T]) -> T:
        kept = {name: (table, stale | self.changed) for name, (table, stale) in self._kept.items()}
        table = revise(*kept.get(key, (None, {})))
        self._kept = kept | {key: (table, {})}
        self.changed = {}
        return table
