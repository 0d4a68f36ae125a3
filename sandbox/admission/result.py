"""What admission answers."""

from typing import NamedTuple

from sandbox.admission.rules import Envelope
from sandbox.model.marks import Mark
from sandbox.model.pod import Template
from sandbox.model.quantity import Amount

# A field, from the pod's template (or from the object, for a violation that is `of_object`).
# A step into a list is an index, or the name of an item.
Path = tuple[str | int, ...]


class Change(NamedTuple):
    container: str
    side: str  # requests or limits
    resource: str
    before: Amount | None
    after: Amount


class Step(NamedTuple):
    """One rule, applied. A rule that found nothing to change is a step too, so that users see it pass."""

    rule: str
    text: str  # the arithmetic
    changed: bool = False
    changes: tuple[Change, ...] = ()
    mark: Mark = Mark.DOCUMENTED
    # Hardening that every pod gets. It does not make the verdict "mutated", or no pod would be "unchanged".
    routine: bool = False


class Violation(NamedTuple):
    constraint: str  # starts with "sandbox-" where Google's name is not known
    message: str
    path: Path
    fix: str
    mark: Mark = Mark.DOCUMENTED
    of_object: bool = False


class Admitted(NamedTuple):
    template: Template | None = None  # None for an object without a pod
    envelope: Envelope | None = None
    steps: tuple[Step, ...] = ()
    violations: tuple[Violation, ...] = ()
    warnings: tuple[str, ...] = ()
    not_modelled: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        if self.violations:
            return "denied"
        return (
            "mutated"
            if any(step.changed and not step.routine for step in self.steps)
            else "unchanged"
        )
