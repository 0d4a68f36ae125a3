"""A dict that can be part of a frozen, hashable value."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class FrozenMap(dict[K, V]):
    """Reads as fast as a dict, keeps its order, and refuses every change."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        if not self:
            return 0  # most are empty, and making the set is the larger cost
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type["FrozenMap[K, V]"], tuple[dict[K, V]]]:
        """Otherwise `copy` and `pickle` would fill the new one key by key, and be refused."""
        return FrozenMap, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a FrozenMap cannot change")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def changed(self, changes: Mapping[K, V | None]) -> "FrozenMap[K, V]":
        """A copy with these keys set; None takes a key away."""
        merged = {**self, **changes}
        return FrozenMap({key: value for key, value in merged.items() if value is not None})


Labels = FrozenMap[str, str]
EMPTY: FrozenMap[Any, Any] = FrozenMap()
