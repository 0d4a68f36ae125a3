"""Trial drains: whether a node's pods may be evicted, and where they would go.

The trials of one scan add up, so two nodes cannot claim the same room or the same disruption.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sandbox.autoscalers.reasons import Blocker
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in.dossiers import movable
from sandbox.autoscalers.scratch import FirstFit
from sandbox.cluster import disruptions
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import Budget, Ref
from sandbox.model import keys
from sandbox.scheduler.filters import Fit


class Moves(NamedTuple):
    moves: list[tuple[Pod, str]]  # each pod with its new node
    stuck: Pod | None = None  # the first pod that fits nowhere


class Disruptions:
    """What the budgets still allow, as one scan's drains claim their share."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._left: dict[Ref, int] = {}

    def left(self, budget: Budget) -> int:
        left = self._left.get(budget.ref)
        if left is None:
            left = disruptions.disruptions_allowed(
                self._situation.cluster, budget, self._situation.now_s
            )
            self._left[budget.ref] = left
        return left

    def claim(self, budgets: list[Budget]) -> bool:
        """One for each mention. True if that is more than a budget allows at once."""
        strained = False
        for budget in budgets:
            left = self._left[budget.ref] = self.left(budget) - 1
            strained = strained or left < 0
        return strained


class Trial:
    def __init__(self, situation: Situation, layout: Layout, candidates: list[str]) -> None:
        """It works on `layout`. The `candidates` may go themselves, so they are homes last."""
        self.situation = situation
        self.layout = layout
        self.disruptions = Disruptions(situation)
        self._candidates = candidates
        self._rules = situation.profile.scale_in
        self._harmless: set[tuple[Shape, Ref | None]] = set()
        self._lasting_fits: dict[Shape, Fit | None] = {}

    @cached_property
    def shunned(self) -> set[str]:
        """The nodes that are not tried first. A booting node is no home at all yet."""
        shunned = set(self._candidates)
        shunned.update(node.name for node in self.situation.cluster.changing_nodes() if node.coming)
        return shunned

    @cached_property
    def order(self) -> list[str]:
        """In which homes are tried."""
        shunned = self.shunned
        staying = [name for name in self.layout.states if name not in shunned]
        return staying + self._candidates[::-1]

    @cached_property
    def homes(self) -> FirstFit:
        return FirstFit(self.layout, self.order)

    def movable(self, node: str) -> list[Pod]:
        return movable(self.layout.states[node])

    def blockers(self, pod: Pod) -> Iterator[Blocker]:
        """Every rule that the pod breaks, in the profile's order."""
        for rule in self._rules.pod_rules:
            verdict = rule(self.situation, pod, self.disruptions.left)
            yield from verdict.blockers
            if verdict.final:
                return

    def first_blocker(self, pods: list[Pod]) -> Blocker | None:
        for pod in pods:
            likeness = (pod.shape, pod.owner)
            if likeness in self._harmless:
                continue
            if blocker := next(self.blockers(pod), None):
                return blocker
            if self._is_judged_by_likeness(pod.shape):
                self._harmless.add(likeness)
        return None

    def _is_judged_by_likeness(self, shape: Shape) -> bool:
        """A kube-system pod's age matters too, and a budget runs out as the scan goes on."""
        if shape.namespace == keys.KUBE_SYSTEM:
            return False
        return not self.situation.cluster.budgets.selecting(shape)

    def fit(self, pod: Pod, node: str) -> Fit:
        """How a pod fits the others, once it has left this node."""
        absent: tuple[str, ...] = ()
        if pod.shape.spread and self._rules.drained_node_leaves:
            absent = (*self.homes.closed, node)
        return Fit(self.layout, pod, absent, scored=False)

    def _lasting_fit(self, pod: Pod) -> Fit | None:
        """For a pod that needs only room, one Fit serves the whole trial."""
        if pod.claims or pod.pinned or pod.shape.has_hard_terms:
            return None
        if pod.shape not in self._lasting_fits:
            fit = Fit(self.layout, pod, scored=False)
            self._lasting_fits[pod.shape] = fit if fit.needs_only_room else None
        return self._lasting_fits[pod.shape]

    def lift(self, node: str, pods: list[Pod]) -> Moves:
        """Places the pods elsewhere, as far as they go. Follow it with keep() or undo()."""
        layout = self.layout
        find = self.homes.find
        self.homes.begin()
        fits = [self._lasting_fit(pod) for pod in pods]
        if not all(fits):  # it matters to some of them that the others have left
            for pod in pods:
                layout.unlist_pod(pod)
        moves: list[tuple[Pod, str]] = []
        for pod, fit in zip(pods, fits, strict=True):
            home = find(fit or self.fit(pod, node), node)
            if home is None:
                return Moves(moves, pod)
            layout.place(pod, home)
            moves.append((pod, home))
        return Moves(moves)

    def undo(self, node: str, pods: list[Pod], outcome: Moves) -> None:
        for pod, home in outcome.moves:
            self.layout.unplace(pod, home)
        for pod in pods:
            self.layout.list_pod(pod, node)
        self.homes.undone()

    def keep(self, node: str, pods: list[Pod]) -> bool:
        """Charges the pods to their budgets. True if that is more than a budget allows at once."""
        self.homes.closed.add(node)
        selecting = self.situation.cluster.budgets.selecting
        return self.disruptions.claim([budget for pod in pods for budget in selecting(pod.shape)])
