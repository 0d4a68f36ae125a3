"""What a controller remembers about its workload. A real one keeps most of it in the status."""

from enum import Enum, auto

from sandbox.cluster.pods import Pod
from sandbox.engine.creation_facts import PodRefusal
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.value import Value, replace


class Loss(Value):
    """A pod that went, though its controller wanted it."""

    pod: Pod
    disrupted: bool  # it was evicted or preempted


class RolloutStage(Enum):
    UNDER_WAY = auto()
    PAUSED = auto()
    RESUMED = auto()  # and nothing has moved since
    STUCK = auto()
    COMPLETE = auto()


class Tally(Value):
    """A Deployment's pods."""

    updated: int = 0
    old: int = 0
    ready: int = 0
    available: int = 0

    def is_ahead_of(self, before: "Tally") -> bool:
        return (
            self.updated > before.updated
            or self.old < before.old
            or self.ready > before.ready
            or self.available > before.available
        )


class RolloutWatch(Value):
    """A Deployment's condition Progressing."""

    revision: str = ""
    stage: RolloutStage = RolloutStage.UNDER_WAY
    tally: Tally = Tally()
    moved_s: int = 0  # its deadline counts from here


class JobRun(Value):
    started_s: int | None = None  # when it last began or resumed
    finished_s: int | None = None
    suspended: bool = False
    was_suspended: bool = False
    losses: int = 0  # since its last success
    backoff_until_s: int = 0
    indexes: FrozenMap[str, int] = EMPTY  # an Indexed Job's, by pod
    completed: frozenset[int] = frozenset()

    def after_success(self, pod_key: str) -> "JobRun":
        run = replace(self, losses=0, backoff_until_s=0)
        if pod_key in self.indexes:
            return replace(run, completed=self.completed | {self.indexes[pod_key]})
        return run


class Progress(Value):
    lost: tuple[Loss, ...] = ()  # a Job's or an inferred owner's, until it has dealt with them
    retired: tuple[str, ...] = ()  # the StatefulSet pods, or DaemonSet nodes, whose work is done
    rolled_out: str = ""  # a StatefulSet's last revision that all its pods had, and were Ready with
    refused_sets: tuple[str, ...] = ()  # a Deployment's revisions whose last pod was refused
    replica_failure: PodRefusal | None = None  # what a Deployment's condition of that name says
    rollout: RolloutWatch = RolloutWatch()
    job: JobRun = JobRun()
    scheduled_here: bool = False  # a Job that its CronJob started, and the input did not bring
    next_run_s: int | None = None  # a CronJob's; it is in the past while that run has to wait
    last_run_s: int | None = None  # when its last run was due
