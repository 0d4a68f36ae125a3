"""The CronJob controller.

A run that cannot start, because the CronJob is suspended or forbids two at once, waits. Of several
that wait only the latest is made up for, and only within startingDeadlineSeconds.
"""

from sandbox.cluster.records import Record
from sandbox.documents.store import Document
from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.facts import JobStarted, RunMissed
from sandbox.engine.controllers.job import is_made_by_client
from sandbox.engine.objects.deleting import drop_workload
from sandbox.engine.progress import Progress
from sandbox.kinds import Concurrency, CronJob, Job, Ref
from sandbox.kinds.metadata import head
from sandbox.model.cron import next_firing_s
from sandbox.model.value import replace


def sync_cron_job(control: PodControl, cron_job: CronJob) -> None:
    if cron_job.suspended:
        return
    state = control.state

    def firing_after(second: int) -> int | None:
        return next_firing_s(cron_job.schedule, state.setup.calendar, second)

    due_s = control.progress.next_run_s
    if due_s is None:
        due_s = firing_after(_served_until_s(control))
    coming_s = due_s
    while coming_s is not None and coming_s <= state.now:
        due_s, coming_s = coming_s, firing_after(coming_s)

    if due_s is not None and due_s <= state.now and _deal_with(control, cron_job, due_s):
        due_s = coming_s
    control.progress = replace(control.progress, next_run_s=due_s)
    if coming_s is not None:
        control.wake(coming_s)


def _served_until_s(control: PodControl) -> int:
    last_run_s = control.progress.last_run_s
    if last_run_s is None:
        return control.cluster.record_of(control.ref).born.at_s - 1
    return last_run_s


def _deal_with(control: PodControl, cron_job: CronJob, due_s: int) -> bool:
    """False if the run has to wait."""
    state = control.state
    deadline_s = cron_job.starting_deadline_s
    if deadline_s is not None and state.now > due_s + deadline_s:
        fact = RunMissed(cron_job.ref, due_s, deadline_s)
        state.record(fact, about=[cron_job.ref], because=[cron_job.ref])
        return True
    if not control.shape:
        return True

    if cron_job.concurrency is Concurrency.FORBID and _active_jobs(control):
        return False
    if cron_job.concurrency is Concurrency.REPLACE:
        for ref in _active_jobs(control):
            drop_workload(state, ref)
    _start_job(control, cron_job)
    control.progress = replace(control.progress, last_run_s=due_s)
    return True


def _active_jobs(control: PodControl) -> list[Ref]:
    jobs = [job for job in control.cluster.workloads.values() if job.owner == control.ref]
    unfinished = [job.ref for job in jobs if isinstance(job, Job) and not job.finished]
    return [ref for ref in unfinished if not is_made_by_client(control.state, ref)]


def _start_job(control: PodControl, cron_job: CronJob) -> None:
    state = control.state
    cluster = control.cluster
    revision = cluster.revisions.of(cron_job.ref)[control.revision]
    job = cron_job.new_job(name=cluster.pod_key(cron_job.ref).partition("/")[2])
    cluster.put_workload(job)
    cluster.put_shape(job.ref, control.shape)
    cluster.revisions.make_current(job.ref, revision)
    cluster.documents.put(job.ref, _job_document(job, revision.template))
    cluster.records[job.ref] = Record(state.birth)
    state.record(JobStarted(cron_job.ref, job.ref, cron_job.schedule), about=[job.ref])
    state.progress[job.ref] = Progress(scheduled_here=True)
    state.dirty[job.ref] = None


def _job_document(job: Job, template: Document | None) -> Document | None:
    """Only what its value lacks. The rest is carried over when someone asks for it."""
    if template is None:
        return None
    return head(job.ref) | {"spec": {"template": template}}
