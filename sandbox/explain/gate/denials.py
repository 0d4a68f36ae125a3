"""An audit's denials: which are waived, and which are the same and so need explaining only once."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from sandbox.admission.result import Violation
from sandbox.documents.problems import Problem
from sandbox.explain.cost.audit import Audit, Entry
from sandbox.kinds import Ref
from sandbox.model.text import closest


class Waiver(NamedTuple):
    """A known denial that fails nothing. `*` stands for any text, except in the kind."""

    ref: Ref
    constraint: str
    reason: str
    file: str
    line: int

    def is_for(self, ref: Ref) -> bool:
        patterns = (ref.namespace, self.ref.namespace), (ref.name, self.ref.name)
        return ref.kind == self.ref.kind and all(fnmatchcase(*pair) for pair in patterns)

    def covers(self, ref: Ref, violation: Violation) -> bool:
        return self.is_for(ref) and fnmatchcase(violation.constraint, self.constraint)


class Denial(NamedTuple):
    entry: Entry
    violation: Violation
    waiver: Waiver | None = None

    @property
    def ref(self) -> Ref:
        return self.entry.item.object.ref

    @property
    def place(self) -> str:
        field, line = self.entry.place(self.violation)
        return f"{self.entry.item.document.file}:{line} {field}"

    @property
    def explanation(self) -> tuple[str, str]:
        """What the same denials share."""
        return self.violation.constraint, self.violation.fix

    def adds_to(self, first: "Denial") -> bool:
        """Whether its message says more than that of the same denial elsewhere, such as a size."""
        return _without_names(self) != _without_names(first)


def _without_names(denial: Denial) -> str:
    return re.sub(r"container '?[\w-]+'?", "container", denial.violation.message)


def denials_of(audit: Audit, waivers: Sequence[Waiver] = ()) -> list[Denial]:
    found = []
    for entry in audit.entries:
        for violation in entry.result.violations:
            covering = (each for each in waivers if each.covers(entry.item.object.ref, violation))
            found.append(Denial(entry, violation, next(covering, None)))
    return found


def alike(denials: Iterable[Denial]) -> list[list[Denial]]:
    groups: dict[tuple[str, str], list[Denial]] = {}
    for denial in denials:
        groups.setdefault(denial.explanation, []).append(denial)
    return list(groups.values())


def unused(waivers: Iterable[Waiver], denials: Sequence[Denial]) -> list[Problem]:
    problems = []
    for waiver in waivers:
        if any(waiver.covers(denial.ref, denial.violation) for denial in denials):
            continue
        constraints = [each.violation.constraint for each in denials if waiver.is_for(each.ref)]
        advice = "remove it"
        if near := closest(waiver.constraint, constraints):
            advice = f"did you mean {near}?"
        message = f"the waiver of {waiver.constraint} for {waiver.ref} matches nothing; {advice}"
        problems.append(Problem(waiver.file, waiver.line, "", message))
    return problems
