"""The workload controllers. Each brings one workload's pods a step nearer to what it asks for."""

from collections import Counter
from collections.abc import Callable, Iterable

from sandbox.cluster.pods import Pod, Shape
from sandbox.engine.pods import create_pod, finish_pod, nodes_under, stop_pod
from sandbox.engine.state import Progress, State
from sandbox.events import EventType
from sandbox.kinds import Claim, Life, Portion, Ref, Workload
from sandbox.model.cron import next_firing_s
from sandbox.model.text import count, listing
from sandbox.scheduler.filters import node_refusal

QUARTER = Portion(25, True)
CRON_RUN_S = 60  # for a CronJob that does not say how long its pods run


class Controller:
    def __init__(self, state: State, workload: Workload) -> None:
        self.state, self.cluster, self.workload, self.ref = (
            state,
            state.cluster,
            workload,
            workload.ref,
        )
        self.shape = state.cluster.shapes.get(self.ref)
        self.progress = state.progress.get(self.ref, Progress())
        self.pods = state.cluster.pods_of(self.ref)
        self.live = [pod for pod in self.pods if pod.gone_s is None]
        self.old = [pod for pod in self.live if pod.revision != self.progress.revision]
        self.made: list[str] = []
        self.stopped: list[Pod] = []

    def create(
        self,
        key: str = "",
        shape: Shape | None = None,
        pinned: str = "",
        claims: tuple[str, ...] = (),
    ) -> None:
        shape = shape or self.shape
        if shape and len(self.cluster.pods) < self.state.setup.most_pods:
            key = key or self.cluster.pod_key(self.ref)
            create_pod(self.state, key, shape, self.ref, pinned or self.workload.node_name, claims)
            self.made.append(key)

    def stop(self, pods: Iterable[Pod]) -> None:
        for pod in pods:
            stop_pod(self.state, pod, replace=False)
            self.stopped.append(pod)

    def healthy(self, pod: Pod) -> bool:
        return self.cluster.healthy(pod, self.state.now)

    def least_missed(self, pods: list[Pod]) -> list[Pod]:
        """The ReplicaSet's order: unplaced, then not Ready, then the most crowded node, then the newest."""
        seen: Counter[str] = Counter()
        ranks = {}
        for pod in sorted(pods, key=lambda pod: pod.serial):
            seen[pod.node] += 1
            ranks[pod.key] = bool(pod.node), self.healthy(pod), -seen[pod.node], -pod.serial
        return sorted(pods, key=lambda pod: ranks[pod.key])

    def keep(self, wanted: int) -> None:
        for _ in range(wanted - len(self.live)):
            self.create()
        if len(self.live) > wanted:
            self.stop(self.least_missed(self.live)[: len(self.live) - wanted])

    def replica_set(self) -> None:
        self.keep(self.workload.replicas)

    def _replace_outdated(self) -> None:
        """In the middle of a rollout, the old ReplicaSet replaces its own lost pods."""
        for lost in self.progress.spares:
            pod = create_pod(
                self.state, self.cluster.pod_key(self.ref), lost.shape, self.ref, outdated=True
            )
            self.made.append(pod.key)
            self.old.append(pod)
            self.live.append(pod)
        self.state.progress[self.ref] = self.progress = self.progress._replace(spares=())

    def deployment(self) -> None:
        wanted, revision = self.workload.replicas, self.progress.revision
        if self.progress.spares:
            self._replace_outdated()
        if self.workload.suspended and self.old:
            return
        if self.workload.strategy == "Recreate" and any(
            pod.revision != revision for pod in self.pods
        ):
            self.stop(self.old)
            return
        if not (self.old and self.shape):
            self.keep(wanted)
            return
        surge = (self.workload.max_surge or QUARTER).of(wanted)
        unavailable = (self.workload.max_unavailable or QUARTER).of(wanted, round_up=False)
        least_available = wanted - (unavailable if unavailable or surge else 1)
        new = [pod for pod in self.live if pod.revision == revision]
        self.stop(self.least_missed(new)[: max(0, len(new) - wanted)])
        for _ in range(min(wanted - len(new), wanted + surge - len(self.live))):
            self.create()
        spare = len(self.old) + sum(map(self.healthy, new)) - max(0, least_available)
        self.stop(self.least_missed(self.old)[: max(0, spare)])

    def stateful_set(self) -> None:
        workload = self.workload
        keys = [
            key
            for n in range(workload.replicas)
            if (key := f"{self.ref.key}-{n}") not in self.progress.retired
        ]
        for key in keys:
            pod = self.cluster.pods.get(key)
            if pod is None:
                self.create(key, claims=self._claims(key))
            if workload.ordered and not (pod and self.healthy(pod)):
                break
        wanted = set(keys)
        surplus = sorted(
            (pod for pod in self.pods if pod.key not in wanted),
            key=lambda pod: (len(pod.key), pod.key),
        )
        self.stop(
            pod for pod in (surplus[-1:] if workload.ordered else surplus) if pod.gone_s is None
        )
        if (
            self.old
            and self.shape
            and workload.strategy != "OnDelete"
            and not (surplus or self.made)
        ):
            stuck = [pod for pod in self.old if not self.healthy(pod)]
            if stuck or all(map(self.healthy, self.pods)):
                self.stop([max(stuck or self.old, key=lambda pod: (len(pod.key), pod.key))])

    def _claims(self, key: str) -> tuple[str, ...]:
        names = tuple(
            f"{template}-{key.partition('/')[2]}" for template in self.workload.claim_templates
        )
        for ref in (Ref("PersistentVolumeClaim", self.ref.namespace, name) for name in names):
            if ref not in self.cluster.objects[ref.kind]:
                self.cluster.put(Claim(ref))
        return names

    def daemon_set(self) -> None:
        if not self.shape:
            return
        rules, served = (
            self.shape.rules,
            {pod.pinned or pod.node for pod in self.pods} | set(self.progress.retired),
        )
        for name, node in self.cluster.nodes.items():
            if name not in served and node.life is Life.UP and not node_refusal(rules, node):
                self.create(pinned=name)
        homes = ((pod, self.cluster.nodes.get(pod.pinned or pod.node)) for pod in self.live)
        strays = [pod for pod, node in homes if not (node and rules.selects(node))]
        self.stop(strays)
        if self.old and not strays and self.workload.strategy != "OnDelete":
            old = {pod.key for pod in self.old}
            down = len(self.made) + sum(
                not pod.running(self.state.now) for pod in self.pods if pod.key not in old
            )
            allowed = (self.workload.max_unavailable or Portion(1)).of(
                len(self.pods) + len(self.made)
            ) - down
            running = [pod for pod in self.old if pod.running(self.state.now)]
            self.stop(
                [pod for pod in self.old if not pod.running(self.state.now)]
                + running[: max(0, allowed)]
            )

    def job(self) -> None:
        job = self.workload
        if job.completions is not None:
            wanted = min(job.replicas, max(0, job.completions - job.succeeded))
        else:  # a work queue: once one pod is done, the others finish and none is added
            wanted = min(job.replicas, len(self.live)) if job.succeeded else job.replicas
        self.keep(0 if job.suspended or job.finished else wanted)
        if (
            job.succeeded
            and not wanted
            and job.owner in self.cluster.workloads
            and not self.cluster.owned[self.ref]
        ):
            drop_workload(self.state, self.ref)

    def cron_job(self) -> None:
        state, cron = self.state, self.workload
        due_s = self.progress.next_run_s
        if due_s is None:
            due_s = next_firing_s(cron.schedule, state.autoscaler.calendar, state.now - 1)
        if due_s is not None and due_s <= state.now:
            self._start_job()
            due_s = next_firing_s(cron.schedule, state.autoscaler.calendar, state.now)
        state.progress[self.ref] = self.progress._replace(next_run_s=due_s)
        if due_s is not None and not cron.suspended:
            state.wake(due_s, self.ref)

    def _start_job(self) -> None:
        cron, cluster = self.workload, self.cluster
        active = [
            job.ref
            for job in cluster.workloads.values()
            if job.owner == self.ref and not job.finished
        ]
        if cron.suspended or not self.shape or (active and cron.concurrency == "Forbid"):
            return
        for ref in active if cron.concurrency == "Replace" else ():
            drop_workload(self.state, ref)
        ref = Ref("Job", *cluster.pod_key(self.ref).split("/"))
        cluster.put_workload(
            cron._replace(ref=ref, owner=self.ref, schedule="", concurrency="Allow")
        )
        cluster.put_shape(ref, self.shape)
        self.state.emit(
            EventType.CREATED,
            f'{self.ref.short} starts {ref} on "{cron.schedule}"',
            [ref],
            workload=str(self.ref),
        )
        self.state.dirty[ref] = None

    def inferred(self) -> None:
        """The owner was not in the input: a lost pod comes back as a copy of itself."""
        waiting = []
        for pod in self.progress.spares:
            same_name = self.ref.kind == "StatefulSet"
            if (same_name or pod.pinned) and pod.key in self.cluster.pods:
                waiting.append(pod)
            elif not pod.pinned or (
                pod.pinned in self.cluster.nodes
                and not pod.shape.rules.barring(self.cluster.nodes[pod.pinned])
            ):
                self.create(
                    pod.key if same_name else "",
                    pod.shape,
                    pod.pinned,
                    pod.claims[len(pod.shape.claims) :],
                )
        self.state.progress[self.ref] = self.progress._replace(spares=tuple(waiting))
        if self.ref.kind != "DaemonSet":
            self.live = [pod for pod in self.cluster.pods_of(self.ref) if pod.gone_s is None]
            self.keep(max(0, self.workload.replicas - len(waiting)))

    def report(self) -> None:
        if (
            self.ref.kind == "DaemonSet"
        ):  # its pods come and go with their nodes, which have events of their own
            return
        if self.made:
            self._tell(EventType.CREATED, "creates", self.made, [], admission_of(self.ref))
        if self.stopped:
            self._tell(
                EventType.REMOVED,
                "deletes",
                [pod.key for pod in self.stopped],
                nodes_under(self.stopped),
                None,
            )

    def _tell(
        self, kind: EventType, verb: str, keys: list[str], nodes: list[Ref], cause: Ref | None
    ) -> None:
        ref = self.ref
        names = (
            listing([key.partition("/")[2] for key in keys])
            if len(keys) < 3
            else count(len(keys), "pod")
        )
        message = f"{ref.short} {verb} {names}"
        if self.old and ref.kind in ("Deployment", "StatefulSet"):
            message += (
                " (to recreate them)"
                if self.workload.strategy == "Recreate"
                else " (rolling update)"
            )
        self.state.emit(
            kind, message, [ref, *nodes], [ref, cause], workload=str(ref), count=len(keys)
        )


def admission_of(ref: Ref) -> Ref:
    """What a workload's latest admission event is filed under."""
    return Ref("Admission", ref.namespace, f"{ref.kind}/{ref.name}")


_BY_KIND: dict[str, Callable[[Controller], None]] = {
    "Deployment": Controller.deployment,
    "StatefulSet": Controller.stateful_set,
    "DaemonSet": Controller.daemon_set,
    "Job": Controller.job,
    "CronJob": Controller.cron_job,
}


def drop_workload(state: State, ref: Ref) -> None:
    """With its pods, and a CronJob with its Jobs."""
    cluster = state.cluster
    for job in (
        [job.ref for job in cluster.workloads.values() if job.owner == ref]
        if ref.kind == "CronJob"
        else ()
    ):
        drop_workload(state, job)
    cluster.drop_workload(ref)
    for pod in cluster.pods_of(ref):
        stop_pod(state, pod)
    state.progress.pop(ref, None)
    state.meter.longest_wait_s.pop(ref, None)


def run_time_s(state: State, pod: Pod) -> int | None:
    """How long a pod works before it finishes; None if it never does."""
    if pod.shape.run_s is not None or not (pod.owner and pod.owner.kind == "Job"):
        return pod.shape.run_s
    job = state.cluster.workloads.get(pod.owner)
    return (
        CRON_RUN_S if job and job.owner and not job.inferred and pod.created_s is not None else None
    )


def _finish_due(state: State, ref: Ref) -> None:
    done = []
    for pod in state.cluster.pods_of(ref):
        if (
            pod.ready_s is not None
            and pod.gone_s is None
            and (run_s := run_time_s(state, pod)) is not None
        ):
            if pod.ready_s + run_s > state.now:
                state.wake(pod.ready_s + run_s, ref)
            elif state.cluster.nodes[pod.node].ready:
                done.append(pod)
    for pod in done:
        finish_pod(state, pod)
    if done:
        state.emit(
            EventType.FINISHED,
            f"{listing([pod.name for pod in done])} finished",
            [ref, *nodes_under(done)],
            [ref],
            count=len(done),
        )


def reconcile(state: State, only_kind: str = "") -> None:
    """One pass over the workloads that have work to do. What a pass itself leaves to do waits for the next."""
    done: set[Ref] = set()
    while due := [ref for ref in state.dirty if ref not in done and only_kind in ("", ref.kind)]:
        any_timed = any(shape.run_s is not None for shape in state.cluster.layout.placed)
        for ref in due:
            done.add(ref)
            if any_timed or ref.kind == "Job":
                _finish_due(state, ref)
            del state.dirty[ref]
            if workload := state.cluster.workloads.get(ref):
                controller = Controller(state, workload)
                work = (
                    Controller.inferred
                    if workload.inferred
                    else _BY_KIND.get(ref.kind, Controller.replica_set)
                )
                work(controller)
                controller.report()
