"""What the log says about edits."""

from dataclasses import dataclass
from typing import ClassVar

from sandbox.commands import Command
from sandbox.events import EventType, Fact


@dataclass(frozen=True)
class EditSkipped(Fact):
    """An entry of the timeline was refused, and the run goes on without it."""

    type: ClassVar = EventType.WARNING
    command: Command
    reason: str  # the refusal's own message, which is written where the fault is found
