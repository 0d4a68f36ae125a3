"""What the log says about edits, and about their admission."""

from typing import ClassVar

from sandbox.admission.result import Resize, Violation
from sandbox.admission.steps import Step
from sandbox.commands import Command
from sandbox.events import EventType, Fact
from sandbox.kinds import Ref


def admission_of(ref: Ref) -> Ref:
    """What a workload's latest admission is filed under, so that its new pods can cite it."""
    return Ref("Admission", ref.namespace, f"{ref.kind}/{ref.name}")


class Commanded(Fact):
    type: ClassVar = EventType.COMMAND
    command: Command


class EditSkipped(Fact):
    """A command was refused where nobody is there to ask, and the run goes on without it."""

    type: ClassVar = EventType.WARNING
    command: Command
    reason: str  # the refusal's own message, which is written where the fault is found
    saved: bool = False  # it is a workspace's edit, and not the timeline's


class Resized(Fact):
    type: ClassVar = EventType.ADMITTED
    workload: Ref
    resizes: tuple[Resize, ...]
    steps: tuple[Step, ...]  # those that changed something


class Denied(Fact):
    type: ClassVar = EventType.DENIED
    ref: Ref
    violations: tuple[Violation, ...]


class PriorityClassMissing(Fact):
    type: ClassVar = EventType.DENIED
    workload: Ref
    priority_class: str


class BarePodCreated(Fact):
    type: ClassVar = EventType.CREATED
    pod: Ref
    replaces: bool  # there was a pod of that name


class NoRollout(Fact):
    """The template changed, in a kind that does not replace its running pods."""

    type: ClassVar = EventType.WARNING
    workload: Ref


class AnnotationMisspelt(Fact):
    """It is kept, and decides nothing, but it looks like one that would."""

    type: ClassVar = EventType.WARNING
    key: str
    meant: str


class SettingUnheeded(Fact):
    type: ClassVar = EventType.WARNING
    name: str
    profile: str


class PoolAboveMaximum(Fact):
    type: ClassVar = EventType.WARNING
    pool: str
    maximum: int
