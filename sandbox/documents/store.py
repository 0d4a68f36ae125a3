"""The store: each object's document, whole and as it was given.

A stored document never changes. An edit makes a new one, which shares every untouched part with
the old, so copies of a store and the pods of one template cost next to nothing. Whatever hands a
document to a user hands over a `plain_copy`.
"""

from collections.abc import Hashable, Iterator
from typing import Any, Generic, TypeVar

Document = dict[str, Any]

Key = TypeVar("Key", bound=Hashable)


class Store(Generic[Key]):
    """An object may have no document: the sandbox made it, or it was stripped from a dump."""

    def __init__(self) -> None:
        self._documents: dict[Key, Document] = {}

    def copy(self) -> "Store[Key]":
        other: Store[Key] = Store()
        other._documents = self._documents.copy()
        return other

    def get(self, key: Key) -> Document | None:
        return self._documents.get(key)

    def put(self, key: Key, document: Document | None) -> None:
        if document is None:
            self.drop(key)
        else:
            self._documents[key] = document

    def drop(self, key: Key) -> None:
        self._documents.pop(key, None)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._documents)

    def __bool__(self) -> bool:
        return bool(self._documents)


def plain_copy(value: Any) -> Any:
    """A deep copy of plain dicts and lists, without line numbers or YAML's aliases."""
    if isinstance(value, dict):
        return {key: plain_copy(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_copy(item) for item in value]
    return value


def field_at(document: Any, *path: str | int) -> Any:
    """None if the path leads nowhere."""
    value = document
    for step in path:
        if not isinstance(value, dict):
            return None
        value = value.get(step)
    return value


def pruned(value: Any) -> Any:
    """Without nulls and empty collections, which Kubernetes mostly takes as absent."""
    if isinstance(value, list):
        return [pruned(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = ((key, pruned(item)) for key, item in value.items())
    return {key: item for key, item in fields if item not in (None, {}, [])}
