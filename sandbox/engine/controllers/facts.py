"""What the log says about controllers."""

from dataclasses import dataclass
from typing import ClassVar

from sandbox.events import EventType, Fact
from sandbox.kinds import Ref, Strategy


@dataclass(frozen=True)
class PodsChanged(Fact):
    workload: Ref
    pods: tuple[str, ...]  # their keys
    rollout: Strategy | None = None  # set while pods of an older revision remain

    @property
    def tally(self) -> int:
        return len(self.pods)


@dataclass(frozen=True)
class PodsCreated(PodsChanged):
    type: ClassVar = EventType.CREATED


@dataclass(frozen=True)
class PodsDeleted(PodsChanged):
    type: ClassVar = EventType.REMOVED


@dataclass(frozen=True)
class PodsFinished(PodsChanged):
    type: ClassVar = EventType.FINISHED


@dataclass(frozen=True)
class JobStarted(Fact):
    type: ClassVar = EventType.CREATED
    cron_job: Ref
    job: Ref
    schedule: str
