"""A round of the scheduler over the pending pods."""

from itertools import groupby
from typing import TYPE_CHECKING

from sandbox.cluster.pods import Pod
from sandbox.engine.events import Kind
from sandbox.engine.pods import stop_pod, subject
from sandbox.engine.state import State
from sandbox.model.objects import Ref, node_ref
from sandbox.model.text import count, listing
from sandbox.scheduler.filters import Fit, early_refusal, kind_of, sentence
from sandbox.scheduler.preemption import find_preemption
from sandbox.scheduler.scores import PlainChooser, Scoring

if TYPE_CHECKING:
    from sandbox.scheduler.shortlist import Board, Shortlist

# Below this many pod-node pairs, the plain path is done before numpy would be imported.
FAST_FROM_PAIRS = 10_000


def scoring_of(state: State) -> Scoring:
    return Scoring(pack=state.by_pod, unneeded=state.autoscaler.unneeded)


def schedule(state: State) -> None:
    cluster = state.cluster
    if cluster.pending and state.seen["scheduler"] != cluster.version:
        while Round(state).run():
            pass
    state.seen["scheduler"] = cluster.version


class Round:
    def __init__(self, state: State) -> None:
        self.state, self.cluster, self.layout = state, state.cluster, state.cluster.layout
        self.scoring = scoring_of(state)
        self.board: Board | None = None
        if len(self.cluster.pending) * len(self.layout.states) >= FAST_FROM_PAIRS:
            from sandbox.scheduler import shortlist

            self.board = shortlist.Board(self.layout, self.scoring)
        self.lowest = min((shape.priority for shape in self.layout.placed), default=0)
        self.reserved: list[Pod] = []
        self.placed: dict[Ref, list[Pod]] = {}
        self.failed: list[Pod] = []
        self.preempted = False

    def run(self) -> bool:
        """True if what it did may let a pod in that it had turned away."""
        queue = sorted(
            (self.cluster.pods[key] for key in self.cluster.pending), key=lambda pod: (-pod.shape.priority, pod.serial)
        )
        for _, run in groupby(queue, kind_of):
            self._place_run(list(run))
        for pod in self.reserved:
            self.layout.unplace(pod, pod.nominated)
        self._report_placed()
        if self.placed and self.failed and (self.preempted or any(pod.shape.has_terms for pod in self.failed)):
            return True
        self._report_failed()
        return False

    def _chooser(self, pod: Pod) -> "PlainChooser | Shortlist":
        fit = Fit(self.layout, pod)
        return self.board.chooser(fit) if self.board else PlainChooser(fit, self.scoring)

    def _changed(self, node: str) -> None:
        if self.board:
            self.board.changed(node)

    def _place_run(self, pods: list[Pod]) -> None:
        if early_refusal(self.layout, pods[0]):
            self.failed += pods
            return
        chooser, hopeless = self._chooser(pods[0]), False
        for pod in pods:
            if not hopeless and (node := chooser.choose()):
                self._bind(pod, node)
                chooser.placed(node)
            elif self._awaits_victims(pod) or (not hopeless and self._preempt(pod, chooser.fit)):
                chooser = self._chooser(pod)
            else:
                hopeless = True
                self.failed.append(pod)
                if pod.nominated:
                    self.cluster.put_pod(pod._replace(nominated=""))
            if pod.claims:  # binding a claim ties the next pod that shares it
                chooser = self._chooser(pod)

    def _bind(self, pod: Pod, node: str) -> None:
        state = self.state
        # What exists at the start is old, and so already running.
        ready_s = state.now if pod.created_s is None and not state.now else state.now + state.timing.pod_start_s
        bound = Pod(
            pod.key,
            pod.shape,
            pod.owner,
            node,
            pod.serial,
            pod.created_s,
            ready_s,
            None,
            pod.revision,
            pod.pinned,
            pod.claims,
        )
        self.cluster.put_pod(bound)
        self._changed(node)
        self.placed.setdefault(pod.owner or pod.ref, []).append(bound)

    def _awaits_victims(self, pod: Pod) -> bool:
        """Holds a nominated pod's room against the pods behind it, while its victims stop."""
        state = self.layout.states.get(pod.nominated)
        if not state or not any(
            other.gone_s is not None and other.shape.priority < pod.shape.priority for other in state.pods.values()
        ):
            return False
        self.layout.place(pod, pod.nominated)
        self._changed(pod.nominated)
        self.reserved.append(pod)
        return True

    def _breaks_budget(self, pods: list[Pod]) -> set[str]:
        left: dict[Ref, int] = {}
        breaking = set()
        for pod in pods:
            for budget in self.cluster.budgets.selecting(pod.shape):
                if budget.ref not in left:
                    left[budget.ref] = self.cluster.allowance(budget, self.state.now).allowed
                left[budget.ref] -= 1
                if left[budget.ref] < 0:
                    breaking.add(pod.key)
        return breaking

    def _preempt(self, pod: Pod, fit: Fit) -> bool:
        found = pod.shape.preempts and pod.shape.priority > self.lowest and find_preemption(fit, self._breaks_budget)
        if not found:
            return False
        for victim in found.victims:
            if victim.gone_s is None:
                message = f"{victim.name} (priority {victim.shape.priority}) is preempted on {found.node} by {pod.name} ({pod.shape.priority})"
                self.state.emit(
                    Kind.PREEMPTED,
                    message,
                    [subject(victim)],
                    [subject(pod)],
                    pod=victim.key,
                    node=found.node,
                    by=pod.key,
                )
                stop_pod(self.state, victim)
        self.preempted = True
        self._changed(found.node)
        nominated = pod._replace(nominated=found.node)
        if self._awaits_victims(nominated):
            self.cluster.put_pod(nominated)
        else:
            self._bind(pod, found.node)
        return True

    def _report_placed(self) -> None:
        state = self.state
        for ref, pods in self.placed.items():
            ready_s = max(pod.ready_s or 0 for pod in pods)
            if ready_s > state.now:
                state.wake(ready_s, ref)
            state.dirty[ref] = None
            waits = {event: None for pod in pods if (event := state.waiting.pop(pod.key, None)) is not None}
            longest_s = state.now - min(pod.created_s or 0 for pod in pods)
            if longest_s > state.meter.longest_wait_s.get(ref, 0):
                state.meter.longest_wait_s[ref] = longest_s
            if pods[0].fixture:
                continue
            nodes = list({pod.node: None for pod in pods})
            what = pods[0].name if len(pods) == 1 else f"{count(len(pods), 'pod')} of {ref.short}"
            because = [*waits, *map(node_ref, nodes[:3])] if waits else [ref]
            data = {"pod": pods[0].key, "node": nodes[0]} if len(pods) == 1 else {"workload": str(ref)}
            state.emit(Kind.SCHEDULED, f"{what} placed on {listing(nodes)}", (), because, count=len(pods), **data)

    def _report_failed(self) -> None:
        state = self.state
        groups: dict[object, list[Pod]] = {}
        for pod in self.failed:
            if pod.key not in state.waiting:
                groups.setdefault((subject(pod), pod.shape), []).append(pod)
        for pods in groups.values():
            ref, said = (
                subject(pods[0]),
                sentence(self.layout, pods[0]) or "its room is held for a pod of higher priority",
            )
            what = f"{pods[0].name} fits" if len(pods) == 1 else f"{count(len(pods), 'pod')} of {ref.short} fit"
            event = state.emit(
                Kind.UNSCHEDULABLE, f"{what} nowhere: {said}", (), [ref], [said], pod=pods[0].key, count=len(pods)
            )
            state.waiting.update(dict.fromkeys((pod.key for pod in pods), event))
