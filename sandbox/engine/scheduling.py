"""A round of the scheduler over the pending pods."""

from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from sandbox.cluster.pods import Pod
from sandbox.engine.pods import stop_pod, subject
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.kinds import Ref, node_ref
from sandbox.model.text import count, listing
from sandbox.scheduler.filters import Fit, early_refusal, kind_of, sentence
from sandbox.scheduler.preemption import find_preemption
from sandbox.scheduler.scores import PlainChooser, Scoring

if TYPE_CHECKING:
    from sandbox.scheduler.board import Board
    from sandbox.scheduler.shortlist import Shortlist

# Below this many pod-node pairs, the plain path is done before numpy would be imported.
FAST_FROM_PAIRS = 10_000
# From this many nodes the board is quicker even for one pod.
FAST_FROM_NODES = 200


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
        nodes = len(self.layout.states)
        self.large = (
            nodes >= FAST_FROM_NODES or nodes * len(self.cluster.pending) >= FAST_FROM_PAIRS
        )
        self.board: Board | None = None
        self.lowest = min((shape.priority for shape in self.layout.placed), default=0)
        self.reserved: list[Pod] = []
        self.placed: dict[Ref, list[Pod]] = {}
        self.failed: list[Pod] = []
        self.preempted = False

    def run(self) -> bool:
        """True if what it did may let a pod in that it had turned away."""
        queue = [self.cluster.pods[key] for key in self.cluster.pending]
        queue.sort(key=attrgetter("serial"))
        queue.sort(key=attrgetter("shape.priority"), reverse=True)
        for _, run in groupby(queue, kind_of):
            self._place_run(list(run))
        for pod in self.reserved:
            self.layout.unplace(pod, pod.nominated)
        self._report_placed()
        if (
            self.placed
            and self.failed
            and (self.preempted or any(pod.shape.has_terms for pod in self.failed))
        ):
            return True
        self._report_failed()
        return False

    def _board_for(self, fit: Fit) -> "Board | None":
        """Made when the first pod needs it. Pods that fit nowhere come round often, and do not."""
        if (
            self.large
            and not self.board
            and not fit.pinned
            and any(map(fit.has_room, self.layout.states.values()))
        ):
            from sandbox.scheduler.board import Board

            self.board = Board(self.layout, self.scoring)
        return self.board if self.board and self.board.serves(fit) else None

    def _chooser(self, fit: Fit) -> "PlainChooser | Shortlist":
        if board := self._board_for(fit):
            from sandbox.scheduler.shortlist import Shortlist

            return Shortlist(board, fit)
        return PlainChooser(fit, self.scoring)

    def _changed(self, node: str) -> None:
        if self.board:
            self.board.changed(node)

    def _place_run(self, pods: list[Pod]) -> None:
        if early_refusal(self.layout, pods[0]):
            self.failed += pods
            return
        fit = Fit(self.layout, pods[0])
        if (board := self._board_for(fit)) and (nodes := board.take_run(fit, len(pods))):
            self._bind_run(pods[: len(nodes)], nodes)
            pods = pods[len(nodes) :]
        chooser, hopeless = self._chooser(fit) if pods else None, False
        for pod in pods:
            chooser = chooser or self._chooser(Fit(self.layout, pod))
            if not hopeless and (node := chooser.choose()):
                self._bind(pod, node)
                chooser.placed(node)
            elif self._awaits_victims(pod) or (not hopeless and self._preempt(pod, chooser.fit)):
                chooser = None
            else:
                hopeless = True
                self.failed.append(pod)
                if pod.nominated:
                    self.cluster.put_pod(pod._replace(nominated=""))
            if pod.claims and not hopeless:  # binding a claim ties the next pod that shares it
                chooser = None

    def _ready_s(self, created_s: int | None) -> int:
        """What exists at the start is old, and so already running."""
        state = self.state
        return (
            state.now
            if created_s is None and not state.now
            else state.now + state.timing.pod_start_s
        )

    def _bind(self, pod: Pod, node: str) -> None:
        bound = pod.bound(node, self._ready_s(pod.created_s))
        self.cluster.put_pod(bound)
        self._changed(node)
        self.placed.setdefault(subject(pod), []).append(bound)

    def _bind_run(self, pods: list[Pod], nodes: list[str]) -> None:
        done = 0
        for (owner, created_s), group in groupby(pods, attrgetter("owner", "created_s")):
            alike = list(group)
            bound = self.cluster.bind_run(
                alike, nodes[done : done + len(alike)], self._ready_s(created_s)
            )
            done += len(alike)
            if owner:
                self.placed.setdefault(owner, []).extend(bound)
            else:
                self.placed |= {pod.ref: [pod] for pod in bound}

    def _awaits_victims(self, pod: Pod) -> bool:
        """Holds a nominated pod's room against the pods behind it, while its victims stop."""
        state = self.layout.states.get(pod.nominated)
        if not state or not any(
            other.gone_s is not None and other.shape.priority < pod.shape.priority
            for other in state.pods.values()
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
        found = (
            pod.shape.preempts
            and pod.shape.priority > self.lowest
            and find_preemption(fit, self._breaks_budget)
        )
        if not found:
            return False
        for victim in found.victims:
            if victim.gone_s is None:
                message = (
                    f"{victim.name} (priority {victim.shape.priority}) is preempted on {found.node}"
                    f" by {pod.name} ({pod.shape.priority})"
                )
                self.state.emit(
                    EventType.PREEMPTED,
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
            waited = [pod.key for pod in pods if pod.key in state.waiting] if state.waiting else []
            waits = dict.fromkeys(map(state.waiting.pop, waited))
            longest_s = state.now - min(pod.created_s or 0 for pod in pods)
            if longest_s > state.meter.longest_wait_s.get(ref, 0):
                state.meter.longest_wait_s[ref] = longest_s
            if pods[0].daemon_or_mirror:
                continue
            nodes = list({pod.node: None for pod in pods})
            what = pods[0].name if len(pods) == 1 else f"{count(len(pods), 'pod')} of {ref.short}"
            because: list[Ref | int] = [*waits, *map(node_ref, nodes[:3])] if waits else [ref]
            data = (
                {"pod": pods[0].key, "node": nodes[0]} if len(pods) == 1 else {"workload": str(ref)}
            )
            state.emit(
                EventType.SCHEDULED,
                f"{what} placed on {listing(nodes)}",
                (),
                because,
                count=len(pods),
                **data,
            )

    def _report_failed(self) -> None:
        state = self.state
        groups: dict[object, list[Pod]] = {}
        for pod in self.failed:
            if pod.key not in state.waiting:
                groups.setdefault((subject(pod), pod.shape), []).append(pod)
        for pods in groups.values():
            ref = subject(pods[0])
            said = sentence(self.layout, pods[0]) or "its room is held for a pod of higher priority"
            what = (
                f"{pods[0].name} fits"
                if len(pods) == 1
                else f"{count(len(pods), 'pod')} of {ref.short} fit"
            )
            event = state.emit(
                EventType.UNSCHEDULABLE,
                f"{what} nowhere: {said}",
                (),
                [ref],
                [said],
                pod=pods[0].key,
                count=len(pods),
            )
            state.waiting.update(dict.fromkeys((pod.key for pod in pods), event))
