"""The ConfigMap in which the Cluster Autoscaler's priority expander finds each pool's priority."""

import json
import re
import warnings
from functools import lru_cache
from typing import Any

from sandbox.documents.fields import Fields
from sandbox.documents.files import values
from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.store import Document
from sandbox.kinds.kind import Ref
from sandbox.kinds.metadata import head
from sandbox.model import keys
from sandbox.model.value import Value

POOL_PRIORITIES = Ref("ConfigMap", keys.KUBE_SYSTEM, "cluster-autoscaler-priority-expander")
LOWEST_PRIORITY = -1  # upstream starts its search here, and so overlooks anything lower

# Python has these and Go's RE2 does not: lookaround, atomic groups, back-references and the like.
_NOT_IN_GO = re.compile(r"\(\?(<?[=!]|[>#(]|P=)|\\[1-9Z]|[*+?}]\+")
_ESCAPED_SIGN = re.compile(r"\\[^0-9A-Za-z]")
_IN_PYTHON = {
    r"\z": r"\Z",
    "(?<": "(?P<",
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:word:]": r"\w",
}


class PoolPriorities(Value):
    ref: Ref
    # Each priority with its patterns. There are none if the autoscaler could not read them all.
    tiers: tuple[tuple[int, tuple[str, ...]], ...] = ()

    def of(self, pool: str) -> int | None:
        """The highest that has a pattern found anywhere in the name."""
        matching = (
            priority
            for priority, patterns in self.tiers
            if priority >= LOWEST_PRIORITY and any(_compiled(one).search(pool) for one in patterns)
        )
        return max(matching, default=None)


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    """Raises ValueError for what Go would refuse."""
    problem = ValueError(f"{pattern!r} is not a regular expression that Go accepts")
    if _NOT_IN_GO.search(_ESCAPED_SIGN.sub("x", pattern)):
        raise problem
    for in_go, in_python in _IN_PYTHON.items():
        pattern = pattern.replace(in_go, in_python)
    try:
        with warnings.catch_warnings(action="ignore"):  # about sets that may one day nest
            return re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        raise problem from None


def read_pool_priorities(document: Fields, ref: Ref) -> PoolPriorities:
    """The API server takes any text, so a fault in it is only a warning."""
    with document.findings.forgiving():
        data = document.child("data")
        text = data.text("priorities")
    try:
        return PoolPriorities(ref, _tiers_in(text))
    except ValueError as error:
        data.warn("priorities", f"{error}, so the priority expander ranks all pools alike")
        return PoolPriorities(ref)


def _tiers_in(text: str) -> tuple[tuple[int, tuple[str, ...]], ...]:
    try:
        table, _ = next(values(text, "", Findings()), (None, 0))
    except BadInput:
        raise ValueError("this is not YAML") from None
    if not isinstance(table, dict):
        raise ValueError("this is not a map from priorities to lists of patterns")
    return tuple(_tier(str(key), patterns or []) for key, patterns in table.items())


def _tier(priority: str, patterns: Any) -> tuple[int, tuple[str, ...]]:
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", priority):
        raise ValueError(f"the priority {priority!r} is not a whole number")
    if not isinstance(patterns, list) or any(isinstance(one, dict | list) for one in patterns):
        raise ValueError(f"the priority {priority} needs a list of patterns")
    texts = tuple(map(str, patterns))
    for text in texts:
        _compiled(text)
    return int(priority), texts


def write_pool_priorities(item: PoolPriorities) -> Document:
    lines = [f"{priority}: {json.dumps(patterns)}\n" for priority, patterns in item.tiers]
    return head(item.ref) | {"data": {"priorities": "".join(lines)}}
