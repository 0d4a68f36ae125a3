"""The Job controller. No container fails here, so a Job's failures are the pods that it loses."""

from itertools import count

from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.facts import JobFailed, JobFailure
from sandbox.engine.objects.deleting import drop_workload
from sandbox.engine.progress import JobRun, Loss, Progress
from sandbox.engine.state import State
from sandbox.kinds import Job, Ref
from sandbox.kinds.workloads.job_policy import OnDisruption
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.value import replace

FIRST_BACKOFF_S = 10  # it doubles with each loss
LONGEST_BACKOFF_S = 600


def sync_job(control: PodControl, job: Job) -> None:
    losses = control.progress.lost
    control.progress = replace(control.progress, lost=())
    if job.finished:
        control.keep(control.live, 0)
    elif _run(control).finished_s is None:
        _work(control, job, losses)
    _clear_away(control, job)


def is_made_by_client(state: State, job: Ref) -> bool:
    """As by `kubectl create job --from`. The CronJob that owns it does not count it as a run."""
    if not state.cluster.record_of(job).written:
        return False
    return not state.progress.get(job, Progress()).scheduled_here


def _run(control: PodControl) -> JobRun:
    return control.progress.job


def _note(control: PodControl, run: JobRun) -> None:
    control.progress = replace(control.progress, job=run)


def _work(control: PodControl, job: Job, losses: tuple[Loss, ...]) -> None:
    if losses:
        job = _count_losses(control, job, losses)
    if failure := _failure(control, job, losses):
        _fail(control, job, failure)
        return

    # A work queue that has had a success is complete, and not suspended, when its pods are stopped.
    is_done = _is_done(job, running=0 if job.suspended else len(control.live))
    if not (is_done and job.suspended):
        _note_suspension(control, job)
    if is_done:
        _note(control, replace(_run(control), finished_s=control.state.now))
    control.keep(control.live, _wanted_now(control, job))
    if job.policy.indexed:
        _give_indexes(control, job)
    if (deadline_s := _deadline_s(control, job)) is not None:
        control.wake(max(deadline_s, control.state.now + 1))


def _note_suspension(control: PodControl, job: Job) -> None:
    run = replace(_run(control), suspended=job.suspended)
    if job.suspended:
        run = replace(run, was_suspended=True, started_s=None)
    elif run.started_s is None:
        run = replace(run, started_s=control.state.now)
    _note(control, run)


def _is_done(job: Job, running: int) -> bool:
    if running:
        return False
    if job.completions is None:
        return job.succeeded > 0
    return job.succeeded >= job.completions


def _wanted_now(control: PodControl, job: Job) -> int:
    running = len(control.live)
    if job.suspended:
        return 0
    wanted = job.parallelism
    if job.completions is not None:
        wanted = min(wanted, max(0, job.completions - job.succeeded))
    elif job.succeeded:  # a work queue: once one pod is done, the others finish and none is added
        wanted = min(wanted, running)
    if wanted <= running:
        return wanted

    until_s = _run(control).backoff_until_s
    if until_s > control.state.now:
        control.wake(until_s)
        return running
    if job.policy.awaits_stopping:
        stopping = len(control.pods) - running
        return max(running, wanted - stopping)
    return wanted


def _give_indexes(control: PodControl, job: Job) -> None:
    """A new pod gets the lowest that is neither done nor being worked on."""
    run = _run(control)
    completed = run.completed
    if len(completed) < job.succeeded:  # the input says how many, and is not asked which
        completed |= set(range(job.succeeded - len(completed)))

    pods = control.cluster.pods_of(job.ref)
    indexes = {pod.key: run.indexes[pod.key] for pod in pods if pod.key in run.indexes}
    for pod in pods:
        if (label := pod.shape.labels.get(keys.COMPLETION_INDEX, "")).isdecimal():
            indexes[pod.key] = int(label)
    taken = completed | {indexes.get(pod.key) for pod in pods if pod.gone_s is None}
    free = (index for index in count() if index not in taken)
    indexes |= {pod.key: next(free) for pod in pods if pod.key not in indexes}
    _note(control, replace(run, indexes=FrozenMap(indexes), completed=completed))


# Failing


def _count_losses(control: PodControl, job: Job, losses: tuple[Loss, ...]) -> Job:
    """A loss that the policy ignores still delays the next pod."""
    run = _run(control)
    in_a_row = run.losses + len(losses)
    backoff_s = min(LONGEST_BACKOFF_S, FIRST_BACKOFF_S << (in_a_row - 1))
    _note(control, replace(run, losses=in_a_row, backoff_until_s=control.state.now + backoff_s))

    ignores = job.policy.on_disruption is OnDisruption.IGNORE
    counted = [loss for loss in losses if not (ignores and loss.disrupted)]
    job = replace(job, failed=job.failed + len(counted))
    control.cluster.put_workload(job)
    return job


def _deadline_s(control: PodControl, job: Job) -> int | None:
    run = _run(control)
    if job.policy.deadline_s is None or run.started_s is None or run.finished_s is not None:
        return None
    return run.started_s + job.policy.deadline_s


def _failure(control: PodControl, job: Job, losses: tuple[Loss, ...]) -> JobFailure | None:
    is_brittle = job.policy.on_disruption is OnDisruption.FAIL_JOB
    if is_brittle and any(loss.disrupted for loss in losses):
        return JobFailure.POLICY
    if job.failed > job.policy.backoff_limit:
        return JobFailure.BACKOFF_LIMIT
    deadline_s = _deadline_s(control, job)
    is_late = deadline_s is not None and deadline_s <= control.state.now
    if is_late and not job.suspended and not _is_done(job, running=len(control.live)):
        return JobFailure.DEADLINE
    return None


def _fail(control: PodControl, job: Job, failure: JobFailure) -> None:
    """Its other pods are stopped, and count as failed too."""
    state = control.state
    failed = job.failed + len(control.live)
    control.cluster.put_workload(replace(job, failed=failed, finished=True, failure=str(failure)))
    _note(control, replace(_run(control), finished_s=state.now))
    state.record(JobFailed(job.ref, failure, job.policy), about=[job.ref], because=[job.ref])
    control.stop(control.live)


def _clear_away(control: PodControl, job: Job) -> None:
    finished_s = _run(control).finished_s
    if finished_s is None or control.cluster.owned[job.ref]:
        return
    kept_for_s = job.policy.kept_for_s
    # A CronJob keeps no history here, or a long run would collect its Jobs.
    # One that a client made from it stays, as the client may be waiting to see it end.
    if job.owner in control.cluster.workloads and not is_made_by_client(control.state, job.ref):
        kept_for_s = 0
    if kept_for_s is None:
        return
    if finished_s + kept_for_s <= control.state.now:
        drop_workload(control.state, job.ref)
    else:
        control.wake(finished_s + kept_for_s)
