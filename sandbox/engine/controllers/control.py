"""What every controller works with: its workload's pods, and the means to make and stop them."""

from collections.abc import Iterable

from sandbox.cluster.pods import Pod, Shape
from sandbox.engine.controllers.availability import available_from_s, is_available, min_ready_s
from sandbox.engine.controllers.facts import PodsChanged, PodsCreated, PodsDeleted, Rescaled
from sandbox.engine.controllers.scale_down import least_missed
from sandbox.engine.creation.new_pods import Entry, entry_for
from sandbox.engine.creation_facts import CreationFailed, PodRefusal, Reported
from sandbox.engine.edit_facts import admission_of
from sandbox.engine.pods import create_pod, nodes_under, stop_pod
from sandbox.engine.progress import Progress
from sandbox.engine.state import State
from sandbox.kinds import DAEMON_SET, DEPLOYMENT, Strategy, Workload
from sandbox.model import keys
from sandbox.model.value import replace

_NO_PROGRESS = Progress()


class PodControl:
    """For one pass over one workload. Its lists are of the pods as the pass found them."""

    def __init__(self, state: State, workload: Workload) -> None:
        self.state = state
        self.cluster = state.cluster
        self.ref = workload.ref
        self.shape = self.cluster.shapes.get(self.ref)  # None while its pods would be denied
        self.pods = self.cluster.pods_of(self.ref)
        self.live = [pod for pod in self.pods if pod.gone_s is None]

        self.created: list[Pod] = []
        self.stopped: list[Pod] = []
        self.rescaled: list[Rescaled] = []
        self.rollout: Strategy | None = None  # a controller sets it, for the log
        self.refusal: PodRefusal | None = None  # the API server's last, in this pass

        self._entry: tuple[Shape, Entry] | None = None  # kept, as counting a quota is costly
        self._workload = workload
        self.revision = ""  # the name of its newest
        if current := self.cluster.revisions.current(self.ref):
            self.revision = current.name

    @property
    def progress(self) -> Progress:
        return self.state.progress.get(self.ref, _NO_PROGRESS)

    @progress.setter
    def progress(self, progress: Progress) -> None:
        self.state.progress[self.ref] = progress

    @property
    def outdated(self) -> list[Pod]:
        return [pod for pod in self.live if pod.revision != self.revision]

    def healthy(self, pod: Pod) -> bool:
        return self.cluster.healthy(pod, self.state.now)

    def available(self, pod: Pod) -> bool:
        return is_available(self.state, self._workload, pod)

    def wake(self, at_s: int) -> None:
        """Asks for another pass. Any pass that comes sooner must ask again."""
        alarms = self.state.alarms
        alarms[self.ref] = min(at_s, alarms.get(self.ref, at_s))

    def create(
        self,
        *,
        key: str = "",
        shape: Shape | None = None,
        revision: str = "",
        pinned: str = "",
        claims: tuple[str, ...] = (),
    ) -> Pod | None:
        """By default the next pod of the current revision. None, if it could not be admitted."""
        shape = shape or self.shape
        if not shape or len(self.cluster.pods) >= self.state.setup.most_pods:
            return None
        shape, granted = self._ask_for(shape, 1)
        if not granted:
            return None
        pod = create_pod(
            self.state,
            key or self.cluster.pod_key(self.ref),
            shape,
            owner=self.ref,
            revision=revision or self.revision,
            pinned=pinned or self._workload.node_name,
            claims=claims,
        )
        self.created.append(pod)
        return pod

    def _ask_for(self, shape: Shape, wanted: int) -> tuple[Shape, int]:
        """What the API server makes of such pods, and how many of them it accepts."""
        if self._entry and self._entry[0] is shape:
            entry = self._entry[1]
        else:
            by_api = self.cluster.record_of(self.ref).written is not None
            entry = self._as_reported(entry_for(self.state, shape, by_api=by_api))
        granted = min(wanted, entry.room)
        if granted < wanted:
            self.refusal = entry.refusal
        self._entry = shape, replace(entry, room=entry.room - granted)
        return entry.shape, granted

    def _as_reported(self, entry: Entry) -> Entry:
        """A dump's ReplicaFailure stands, though its cause is not in the input."""
        most = self._workload.annotations.get(keys.MOST_PODS, "")
        if not most.isdecimal():
            return entry
        room = max(0, int(most[:9]) - len(self.live) - len(self.created) + len(self.stopped))
        if room >= entry.room:
            return entry
        refusal = Reported(self.ref, self._workload.annotations.get(keys.REFUSED, ""))
        return Entry(entry.shape, room, refusal)

    def stop(self, pods: Iterable[Pod]) -> None:
        for pod in pods:
            self._entry = None
            stop_pod(self.state, pod, lost=False)
            self.stopped.append(pod)

    def keep(
        self, pods: list[Pod], wanted: int, *, shape: Shape | None = None, revision: str = ""
    ) -> None:
        """Makes or stops pods until so many of these are left. A ReplicaSet does no more."""
        room = self.state.setup.most_pods - len(self.cluster.pods)
        missing = min(wanted - len(pods), room)
        if missing > 0 and (first := self.create(shape=shape, revision=revision)):
            _, granted = self._ask_for(shape or self.shape or first.shape, missing - 1)
            self.created += self.cluster.add_twins(first, granted)
        if len(pods) > wanted:
            in_order = least_missed(self.state, self._workload, pods)
            self.stop(in_order[: len(pods) - wanted])

    def report(self) -> None:
        """One event for all that the pass made, and one for all that it stopped."""
        self._await_availability()
        # A DaemonSet's pods come and go with their nodes, which have events.
        if not self.ref.is_a(DAEMON_SET):
            self._report_pods()
        self._report_refusal()

    def _await_availability(self) -> None:
        if not min_ready_s(self._workload):
            return
        for pod in self.cluster.pods_of(self.ref):
            from_s = available_from_s(self._workload, pod)
            if from_s is not None and from_s > self.state.now:
                self.wake(from_s)

    def _report_refusal(self) -> None:
        """A refusal that goes on is logged once, though its figures may change."""
        state = self.state
        refusal = self.refusal
        before = state.refused.get(self.ref)
        if refusal is None:
            state.refused.pop(self.ref, None)
            return
        state.refused[self.ref] = refusal
        if before is None or (type(before), before.source) != (type(refusal), refusal.source):
            fact = CreationFailed(self.ref, refusal)
            state.record(fact, about=[self.ref], because=[self.ref, refusal.source])

    def _report_pods(self) -> None:
        ref = self.ref
        if self.created:
            grown = [each for each in self.rescaled if each.after > each.before]
            created = self._fact(PodsCreated, self.created, grown)
            self.state.record(created, about=[ref], because=[ref, admission_of(ref)])
        if self.stopped:
            shrunk = [each for each in self.rescaled if each.after < each.before]
            deleted = self._fact(PodsDeleted, self.stopped, shrunk)
            self.state.record(deleted, about=[ref, *nodes_under(self.stopped)], because=[ref])

    def _fact(
        self, kind: type[PodsChanged], pods: list[Pod], rescaled: list[Rescaled]
    ) -> PodsChanged:
        revisions: tuple[str, ...] = ()
        if self.ref.is_a(DEPLOYMENT):
            revisions = tuple([pod.revision for pod in pods])
        return kind(
            workload=self.ref,
            pods=tuple([pod.key for pod in pods]),
            rollout=self.rollout,
            revisions=revisions,
            rescaled=tuple(rescaled),
        )
