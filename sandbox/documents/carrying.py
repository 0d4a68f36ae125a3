"""Carries a change over to a document that says more than the change's two sides do.

This is the three-way merge of `kubectl apply`. The two sides are an object's modelled fields before
and after; whatever they agree on stays as its author wrote it, and so does all that they don't
mention.
"""

from typing import Any

from sandbox.documents.store import Document

# An item of a list is known by the first of these fields that tells all the items apart.
_IDENTITIES = ("name", "containerPort", "type", "key")


def carried_over(document: Any, before: Any, after: Any) -> Any:
    if before == after:
        return document
    if isinstance(document, dict) and isinstance(after, dict):
        return _mapping(document, before or {}, after)
    if isinstance(document, list) and isinstance(after, list):
        return _list(document, before or [], after)
    return after


def _mapping(document: Document, before: Document, after: Document) -> Document:
    result = dict(document)
    for key, old in before.items():
        if key in after or key not in result:
            continue
        # What the author wrote beside the removed fields stays, such as other annotations.
        rest = None
        if isinstance(old, dict | list) and isinstance(result[key], type(old)):
            rest = carried_over(result[key], old, type(old)())
        if rest and old:
            result[key] = rest
        else:
            del result[key]

    for key, new in after.items():
        if key not in before or before[key] != new:
            result[key] = carried_over(result.get(key), before.get(key), new)
    return result


def _list(document: list[Any], before: list[Any], after: list[Any]) -> list[Any]:
    if len(document) == len(before) and after[: len(before)] == before:
        return document + after[len(before) :]

    identity = _identity_of(document, before, after)
    if identity is None:
        return after

    old = {item[identity]: item for item in before}
    new = {item[identity]: item for item in after}
    result = []
    for item in document:
        name = item[identity]
        if name in new:
            result.append(carried_over(item, old.get(name), new.pop(name)))
        elif name not in old:
            result.append(item)
    return result + list(new.values())


def _identity_of(*lists: list[Any]) -> str | None:
    for field in _IDENTITIES:
        if all(_tells_apart(field, items) for items in lists):
            return field
    return None


def _tells_apart(field: str, items: list[Any]) -> bool:
    names = [item.get(field) for item in items if isinstance(item, dict)]
    return len({name for name in names if isinstance(name, str | int)}) == len(items)
