"""Label selectors, node terms, taints and tolerations."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, value: str | None) -> bool:
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        if value is None or not (_INTEGER.fullmatch(value) and _INTEGER.fullmatch(self.values[0])):
            return False
        return (
            int(value) > int(self.values[0])
            if self.operator == "Gt"
            else int(value) < int(self.values[0])
        )


class Selector(NamedTuple):
    """With no requirements it selects everything. An absent selector, which selects nothing, is None."""

    requirements: tuple[Requirement, ...] = ()

    @staticmethod
    def of(labels: Mapping[str, str]) -> "Selector":
        return Selector(tuple(Requirement(key, "In", (value,)) for key, value in labels.items()))

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(
            requirement.holds(labels.get(requirement.key)) for requirement in self.requirements
        )

    @property
    def anchor(self) -> tuple[str, str] | None:
        """One label that everything selected must carry, for looking matches up in an index."""
        for key, operator, values in self.requirements:
            if operator == "In" and len(values) == 1:
                return key, values[0]
        return None


class NodeTerm(NamedTuple):
    expressions: tuple[Requirement, ...] = ()
    fields: tuple[Requirement, ...] = ()  # always on metadata.name
    weight: int = 0  # 0 for a required term

    def matches(self, name: str, labels: Mapping[str, str]) -> bool:
        return (
            bool(self.expressions or self.fields)
            and all(
                requirement.holds(labels.get(requirement.key)) for requirement in self.expressions
            )
            and all(requirement.holds(name) for requirement in self.fields)
        )


class Taint(NamedTuple):
    key: str
    value: str = ""
    effect: str = "NoSchedule"

    def __str__(self) -> str:
        return f"{self.key}{'=' + self.value if self.value else ''}:{self.effect}"


class Toleration(NamedTuple):
    key: str = ""
    operator: str = "Equal"
    value: str = ""
    effect: str = ""
    seconds: int | None = None

    def tolerates(self, taint: Taint) -> bool:
        return (
            self.effect in ("", taint.effect)
            and self.key in ("", taint.key)
            and (self.operator == "Exists" or self.value == taint.value)
        )


EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


def parse_taint(text: str) -> Taint:
    """A taint as kubectl writes it: key=value:effect."""
    head, _, effect = text.rpartition(":")
    if not head or effect not in EFFECTS:
        raise ValueError(
            f"{text!r} is not a taint; write key=value:NoSchedule (or PreferNoSchedule, NoExecute)"
        )
    key, _, value = head.partition("=")
    return Taint(key, value, effect)
