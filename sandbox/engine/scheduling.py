"""A round of the scheduler over the pending pods.

Pods are tried by priority, then by age. Neighbours in that queue which every filter treats alike
form a run, and share the work of filtering and scoring. Events are logged when the round ends, one
for each workload and not for each pod.
"""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from sandbox.cluster import disruptions
from sandbox.cluster.pods import Pod, Shape
from sandbox.engine.pods import stop_pod
from sandbox.engine.state import State
from sandbox.events import EventType, Fact
from sandbox.kinds import Ref, node_ref
from sandbox.model.value import replace
from sandbox.scheduler.filters import Fit, early_refusal, kind_of
from sandbox.scheduler.misfits import Unschedulable, unschedulable
from sandbox.scheduler.preemption import find_preemption
from sandbox.scheduler.scores import PlainChooser, Scoring
from sandbox.scheduler.spreading import DefaultSpreads

if TYPE_CHECKING:  # these import numpy, which a small cluster never needs
    from sandbox.scheduler.board import Board
    from sandbox.scheduler.shortlist import Shortlist

# Below this many pod-node pairs, the plain path is done before numpy would be imported.
FAST_FROM_PAIRS = 10_000
# From this many nodes the board is quicker even for one pod, once numpy is there. So the pairs of
# such rounds add up over the run.
FAST_FROM_NODES = 40
# Of the nodes that waiting pods land on, so many are named as causes.
_MOST_NODES_AS_CAUSES = 3


class PodsScheduled(Fact):
    type = EventType.SCHEDULED

    workload: Ref  # the pod itself, if it has no owner
    pod: str  # the key of the first
    count: int
    nodes: tuple[str, ...]
    pods: tuple[str, ...] = ()  # the key of each
    bound_to: tuple[str, ...] = ()  # and its node

    @property
    def tally(self) -> int:
        return self.count


class PodsUnschedulable(Fact):
    type = EventType.UNSCHEDULABLE

    workload: Ref
    pod: str  # the key of the first
    count: int
    why: Unschedulable | None  # None if there is room, but a pod that preempted has claimed it
    pods: tuple[str, ...] = ()  # the key of each

    @property
    def tally(self) -> int:
        return self.count


class PodPreempted(Fact):
    type = EventType.PREEMPTED

    pod: str
    priority: int
    node: str
    by: str
    by_priority: int


def scoring_of(state: State) -> Scoring:
    return Scoring(pack=state.by_pod, unneeded=state.autoscaler.unneeded)


def schedule(state: State) -> None:
    """Places what can be placed. It does nothing if the cluster is as it last saw it."""
    cluster = state.cluster
    if cluster.pending and state.seen["scheduler"] != cluster.version:
        while Round(state).run():
            pass
        state.seen["room"] = cluster.room_version
    state.seen["scheduler"] = cluster.version


class Round:
    def __init__(self, state: State) -> None:
        self.state = state
        self.cluster = state.cluster
        self.layout = state.cluster.layout
        self.scoring = scoring_of(state)
        self.spreads = DefaultSpreads(state.cluster)

        nodes = len(self.layout.states)
        pairs = nodes * len(self.cluster.pending)
        if nodes >= FAST_FROM_NODES:
            pairs = state.pairs_scheduled = state.pairs_scheduled + pairs
        self.large = pairs >= FAST_FROM_PAIRS
        self.board: Board | None = None
        self.lowest_priority = self.layout.lowest_priority

        self.placed: dict[Ref, list[Pod]] = {}
        self.failed: list[Pod] = []
        self.reserved: list[Pod] = []  # in the layout for this round only, on their nominated nodes
        self.preempted = False

    def run(self) -> bool:
        """True if what it did may let in a pod that it had turned away."""
        queue = [self.cluster.pods[key] for key in self.cluster.pending]
        # Two stable sorts on plain attributes are faster than one on a tuple.
        queue.sort(key=attrgetter("serial"))
        queue.sort(key=attrgetter("shape.priority"), reverse=True)
        hopeless = self._hopeless(queue)
        self.failed += queue[:hopeless]
        for _, run in groupby(queue[hopeless:], kind_of):
            for _, owned in groupby(run, attrgetter("owner")):  # each is spread by itself
                self._place_run(list(owned))
        for pod in self.reserved:
            self.layout.unplace(pod, pod.nominated)
            self._changed(pod.nominated)

        for workload, pods in self.placed.items():
            _note_placed(self.state, workload, pods)
        if self._worth_repeating():
            return True
        _note_unschedulable(self.state, self.failed, self._why_not)
        return False

    def _hopeless(self, queue: list[Pod]) -> int:
        """How many at the head of the queue have failed before, with the room as it still is."""
        state = self.state
        if state.seen["room"] != self.cluster.room_version:
            return 0
        for position, pod in enumerate(queue):
            if pod.nominated or pod.key not in state.waiting:
                return position
        return len(queue)

    def _worth_repeating(self) -> bool:
        """A later pod may have freed room by preempting, or have met an earlier pod's affinity."""
        if not (self.placed and self.failed):
            return False
        return self.preempted or any(pod.shape.has_terms for pod in self.failed)

    def _place_run(self, pods: list[Pod]) -> None:
        if early_refusal(self.layout, pods[0]):
            self.failed += pods
            return
        if self._finds_no_room(pods):
            self.failed += pods
            return
        fit = self._fit(pods[0])
        if board := self._board_for(fit):
            nodes = board.take_run(fit, len(pods))
            self._bind_run(pods[: len(nodes)], nodes)
            pods = pods[len(nodes) :]
            if nodes and pods:  # its topology has not counted those
                fit = self._fit(pods[0])
        if pods:
            self._place_one_by_one(pods, fit)

    def _finds_no_room(self, pods: list[Pod]) -> bool:
        """Pods that fit nowhere come round often, and this turns most of them away at once."""
        shape = pods[0].shape
        may_preempt = shape.preempts and shape.priority > self.lowest_priority
        if may_preempt or pods[0].key not in self.state.waiting:
            return False
        if pods[0].pinned or any(pod.nominated for pod in pods):
            return False
        board = self._board()
        return board is not None and board.is_full_for(shape)

    def _fit(self, pod: Pod) -> Fit:
        return Fit(self.layout, pod, defaults=self.spreads.of(pod))

    def _place_one_by_one(self, pods: list[Pod], fit: Fit) -> None:
        # A chooser follows its own placements. After any other change it is made afresh.
        chooser: PlainChooser | Shortlist | None = self._chooser(fit)
        for position, pod in enumerate(pods):
            chooser = chooser or self._chooser(self._fit(pod))
            if node := chooser.choose():
                self._bind(pod, node)
                chooser.placed(node)
                if pod.claims:  # binding a claim ties the next pod that shares it
                    chooser = None
            elif self._reserve(pod) or self._preempt(pod, chooser.fit):
                chooser = None
            else:
                self._turn_away(pods[position:])
                return

    def _turn_away(self, pods: list[Pod]) -> None:
        """Where one pod of a run has failed, so would the rest. Nominated ones keep waiting."""
        for pod in pods:
            if self._reserve(pod):
                continue
            self.failed.append(pod)
            if pod.nominated:
                self.cluster.put_pod(replace(pod, nominated=""))

    def _board(self) -> "Board | None":
        if not self.board and self.large:
            from sandbox.scheduler.board import Board

            self.board = Board(self.layout, self.scoring)
        return self.board

    def _board_for(self, fit: Fit) -> "Board | None":
        board = None if fit.pinned else self._board()
        return board if board and board.serves(fit) else None

    def _why_not(self, pod: Pod) -> Unschedulable | None:
        return unschedulable(self.layout, pod, self.board.shortfalls if self.board else None)

    def _chooser(self, fit: Fit) -> "PlainChooser | Shortlist":
        if board := self._board_for(fit):
            from sandbox.scheduler.shortlist import Shortlist

            return Shortlist(board, fit)
        return PlainChooser(fit, self.scoring)

    def _changed(self, node: str) -> None:
        if self.board:
            self.board.changed(node)

    def _ready_s(self, pod: Pod) -> int | None:
        """What exists at the start is old, and so already running."""
        now = self.state.now
        if pod.shape.never_ready:
            return None
        if pod.created_s is None and now == 0:
            return now
        return now + self.state.timing.pod_start_s

    def _bind(self, pod: Pod, node: str) -> None:
        bound = pod.bound(node, self._ready_s(pod))
        self.cluster.put_pod(bound)
        self._changed(node)
        self.placed.setdefault(pod.subject, []).append(bound)

    def _bind_run(self, pods: list[Pod], nodes: list[str]) -> None:
        """Binds pods to the nodes that the board has chosen, and so has already counted."""
        if not pods:
            return
        start = 0
        for (owner, _, _), group in groupby(pods, attrgetter("owner", "created_s", "shape")):
            alike = list(group)
            end = start + len(alike)
            bound = self.cluster.bind_run(alike, nodes[start:end], self._ready_s(alike[0]))
            start = end
            if owner:
                self.placed.setdefault(owner, []).extend(bound)
            else:
                self.placed |= {pod.ref: [pod] for pod in bound}

    def _reserve(self, pod: Pod) -> bool:
        """Keeps a nominated pod's room from the pods behind it, if its victims are stopping."""
        nominated = self.layout.states.get(pod.nominated)
        if not nominated:
            return False
        stopping = (other for other in nominated.pods.values() if other.gone_s is not None)
        if not any(other.shape.priority < pod.shape.priority for other in stopping):
            return False
        self.layout.place(pod, pod.nominated)
        self._changed(pod.nominated)
        self.reserved.append(pod)
        return True

    def _preempt(self, pod: Pod, fit: Fit) -> bool:
        if not pod.shape.preempts or pod.shape.priority <= self.lowest_priority:
            return False
        preemption = find_preemption(fit, self._breaks_budget)
        if not preemption:
            return False

        node = preemption.node
        for victim in preemption.victims:
            if victim.gone_s is None:
                fact = PodPreempted(
                    pod=victim.key,
                    priority=victim.shape.priority,
                    node=node,
                    by=pod.key,
                    by_priority=pod.shape.priority,
                )
                self.state.record(fact, about=[victim.subject], because=[pod.subject])
                stop_pod(self.state, victim, disrupted=True)
        self.preempted = True
        self._changed(node)

        nominated = replace(pod, nominated=node)
        if self._reserve(nominated):
            self.cluster.put_pod(nominated)
        else:  # the victims had no grace period, and are gone
            self._bind(pod, node)
        return True

    def _breaks_budget(self, pods: list[Pod]) -> set[str]:
        allowed: dict[Ref, int] = {}
        breaking = set()
        for pod in pods:
            for budget in self.cluster.budgets.selecting(pod.shape):
                if budget.ref not in allowed:
                    allowance = disruptions.allowance(self.cluster, budget, self.state.now)
                    allowed[budget.ref] = allowance.allowed
                allowed[budget.ref] -= 1
                if allowed[budget.ref] < 0:
                    breaking.add(pod.key)
        return breaking


def _note_placed(state: State, workload: Ref, pods: list[Pod]) -> None:
    """Tells the workload's controller, the meter and the log that its pods have nodes."""
    ready_s = max(pod.ready_s or 0 for pod in pods)
    if ready_s > state.now:
        state.wake(ready_s, workload)
    state.dirty[workload] = None
    state.meter.note_wait(workload, state.now - min(pod.created_s or 0 for pod in pods))

    waits: list[int] = []
    if state.waiting:
        waits = [state.waiting.pop(pod.key) for pod in pods if pod.key in state.waiting]
    if pods[0].daemon_or_mirror:
        return

    bound_to = tuple([pod.node for pod in pods])
    nodes = tuple(dict.fromkeys(bound_to))
    because: list[Ref | int] = [workload]
    if waits:  # what let them in is the latest news of their nodes
        because = [*dict.fromkeys(waits), *map(node_ref, nodes[:_MOST_NODES_AS_CAUSES])]
    fact = PodsScheduled(
        workload,
        pod=pods[0].key,
        count=len(pods),
        nodes=nodes,
        pods=tuple([pod.key for pod in pods]),
        bound_to=bound_to,
    )
    state.record(fact, because=because)


def _note_unschedulable(
    state: State, failed: list[Pod], why_not: Callable[[Pod], Unschedulable | None]
) -> None:
    """Logs the pods that have failed for the first time."""
    groups: dict[tuple[Ref, Shape], list[Pod]] = {}
    for pod in failed:
        if pod.key not in state.waiting:
            groups.setdefault((pod.subject, pod.shape), []).append(pod)
    for (workload, _), pods in groups.items():
        why = why_not(pods[0])
        keys = tuple([pod.key for pod in pods])
        fact = PodsUnschedulable(workload, pod=keys[0], count=len(pods), why=why, pods=keys)
        event = state.record(fact, because=[workload])
        for pod in pods:
            state.waiting[pod.key] = event
