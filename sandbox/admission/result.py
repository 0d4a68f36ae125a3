"""What admission answers."""

from enum import StrEnum
from typing import NamedTuple

from sandbox.admission.caveats import NotModelled, PodWarning
from sandbox.admission.rules import Envelope
from sandbox.admission.steps import Step
from sandbox.model.marks import Mark
from sandbox.model.pod import Template
from sandbox.model.quantity import CPU, MEMORY, STORAGE

# The way to a field. A step into a list is an index, or the name of an item.
Path = tuple[str | int, ...]


class Verdict(StrEnum):
    """What admission does to an object. Each member equals its string."""

    UNCHANGED = "unchanged"
    MUTATED = "mutated"
    DENIED = "denied"


class Violation(NamedTuple):
    """A reason for denial. Its message is about bad input, and so is written where it is found."""

    constraint: str
    message: str
    path: Path
    fix: str
    mark: Mark = Mark.DOCUMENTED
    of_object: bool = False  # the path starts at the object, and not at its pod template
    offences: tuple[str, ...] = ()  # what tells it from another of its constraint, however worded

    @property
    def has_our_name(self) -> bool:
        """Whether we named the constraint ourselves, because Google's name is not known."""
        return self.constraint.startswith("sandbox-")


class Admitted(NamedTuple):
    """A denied pod has a template too: the one that was judged."""

    template: Template | None = None  # None for an object without a pod
    envelope: Envelope | None = None  # None where no rule bounds the pod's size
    steps: tuple[Step, ...] = ()
    violations: tuple[Violation, ...] = ()
    warnings: tuple[PodWarning, ...] = ()
    not_modelled: tuple[NotModelled, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.violations:
            return Verdict.DENIED
        if any(step.changed and not step.routine for step in self.steps):
            return Verdict.MUTATED
        return Verdict.UNCHANGED


class Resize(NamedTuple):
    """What admission did to a whole pod's request for one resource."""

    resource: str
    asked: int  # 0 if it asked for none
    admitted: int


def resizes(asked: Template, admitted: Template) -> tuple[Resize, ...]:
    before = asked.spec.request().amounts()
    after = admitted.spec.request().amounts()
    resources = [CPU, MEMORY]
    if before[STORAGE]:  # nearly every pod gets the default, so that is no news
        resources.append(STORAGE)
    changed = [name for name in resources if before[name] != after[name]]
    return tuple(Resize(name, before[name], after[name]) for name in changed)
