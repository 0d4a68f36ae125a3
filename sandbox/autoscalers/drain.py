"""Whether a node's pods may be evicted, and where they would go. Trial drains add up within a scan."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.autoscalers.scratch import FirstFit
from sandbox.autoscalers.state import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import SCALABLE, Budget, Ref
from sandbox.model import keys
from sandbox.scheduler.filters import Fit

BUILT_IN_CONTROLLERS = (*SCALABLE, "Job", "CronJob")
_UNKNOWN = Ref("", "", "")


def local_volumes(shape: Shape) -> list[str]:
    """The volumes whose data an eviction would lose."""
    waived = shape.annotations.get(keys.SAFE_VOLUMES, "").split(",")
    local = (
        v
        for v in shape.spec.volumes
        if v.type == "hostPath" or (v.type == "emptyDir" and v.detail != "Memory")
    )
    return [volume.name for volume in local if volume.name not in waived]


class Moves(NamedTuple):
    moves: list[tuple[Pod, str]]
    stuck: Pod | None = None  # the first pod that fits nowhere


class Trial:
    """Drains nodes in a scratch layout. Two nodes cannot claim the same room, or the same disruption."""

    def __init__(
        self, cluster: Cluster, autoscaler: Autoscaler, layout: Layout, last: list[str], now_s: int
    ) -> None:
        """`last` are the nodes that may go themselves: pods move to them only when no other has room."""
        self.cluster, self.layout, self.now_s = cluster, layout, now_s
        self.profile, self.settings = autoscaler.profile, autoscaler.settings
        shunned = set(last)
        shunned.update(node.name for node in cluster.changing_nodes() if node.coming)
        staying = [name for name in layout.states if name not in shunned]
        self.homes = FirstFit(layout, staying + last[::-1])
        self._system_pods_age = self.profile.has("blocking-system-pod-distruption-timeout")
        self._disruptions: dict[Ref, int] = {}
        self._harmless: dict[Shape, Ref | None] = {}  # with this owner, such pods never block
        self._lasting_fits: dict[Shape, Fit | None] = {}

    def movable(self, node: str) -> list[Pod]:
        return [
            pod
            for pod in self.layout.states[node].pods.values()
            if pod.gone_s is None and not pod.daemon_or_mirror
        ]

    def disruptions(self, budget: Budget) -> int:
        if budget.ref not in self._disruptions:
            self._disruptions[budget.ref] = self.cluster.allowance(budget, self.now_s).allowed
        return self._disruptions[budget.ref]

    def first_blocker(self, pods: list[Pod]) -> Blocker | None:
        for pod in pods:
            if self._harmless.get(pod.shape, _UNKNOWN) != pod.owner:
                if blocker := next(self.blockers(pod), None):
                    return blocker
                if pod.shape.namespace != keys.KUBE_SYSTEM and not self.cluster.budgets.selecting(
                    pod.shape
                ):
                    self._harmless[pod.shape] = pod.owner
        return None

    def blockers(self, pod: Pod) -> Iterator[Blocker]:
        """Every rule that the pod breaks, in upstream's order."""
        shape, profile, settings = pod.shape, self.profile, self.settings
        mark = shape.annotations.get(keys.SAFE_TO_EVICT)
        safe = mark == "true"
        budgets = self.cluster.budgets.selecting(shape)
        replicated = pod.owner and (
            pod.owner.kind in BUILT_IN_CONTROLLERS or not settings.skip_custom
        )
        if not (safe or replicated):
            yield Blocker(Reason.NOT_REPLICATED, pod.key)
        if shape.namespace == keys.KUBE_SYSTEM and settings.skip_system:
            if profile.system_pods_always_block:
                yield Blocker(Reason.SYSTEM_POD, pod.key)
            elif not (safe or budgets):
                old = (
                    pod.created_s is None or self.now_s - pod.created_s > settings.system_pod_age_s
                )
                if old and self._system_pods_age:
                    return  # upstream then skips the later rules too
                yield Blocker(Reason.SYSTEM_POD, pod.key)
        if mark == "false" or (
            profile.non_scale_label and shape.labels.get(keys.SAFE_TO_EVICT) == "false"
        ):
            yield Blocker(Reason.NOT_SAFE, pod.key)
        if mark == "on-completion" and profile.waits_for_completion:
            yield Blocker(Reason.ON_COMPLETION, pod.key)
        if not safe and settings.skip_local_storage and shape.spec.volumes and local_volumes(shape):
            yield Blocker(Reason.LOCAL_STORAGE, pod.key)
        for budget in () if safe and profile.safe_mark_beats_budget else budgets:
            if self.disruptions(budget) < 1:
                yield Blocker(Reason.BUDGET, pod.key, budget.ref)

    def fit(self, pod: Pod, node: str) -> Fit:
        absent = (
            (*self.homes.closed, node)
            if pod.shape.spread and self.profile.drained_node_leaves
            else ()
        )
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
        """Places the pods elsewhere, one by one, as far as they go. Follow it with keep() or undo()."""
        layout, find = self.layout, self.homes.find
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
        """Charges the pods to their budgets. True if that takes more than a budget allows at once."""
        self.homes.closed.add(node)
        budgets = self.cluster.budgets
        charged = (
            [budget for pod in pods for budget in budgets.selecting(pod.shape)] if budgets else []
        )
        for budget in charged:
            self._disruptions[budget.ref] = self.disruptions(budget) - 1
        return any(self._disruptions[budget.ref] < 0 for budget in charged)
