"""The service's record of a run. It looks only at the workloads and nodes that have changed."""

import copy

from sandbox.cluster import disruptions
from sandbox.cluster.cluster import Cluster
from sandbox.engine.service.supply import Supplies
from sandbox.kinds import BUDGET, Budget, Load, Ref
from sandbox.kinds.workloads.workload import Replicated
from sandbox.model.value import Value, replace


class Lapse(Value):
    """All the time for which a workload, or a budget, has had too few Ready pods."""

    first_s: int
    fewest: int  # Ready pods, at the worst
    needed: int  # at that moment
    ended_s: int = 0  # the length of the spells that are over
    since_s: int | None = None  # of the spell that is not

    def length_s(self, now_s: int) -> int:
        if self.since_s is None:
            return self.ended_s
        return self.ended_s + now_s - self.since_s


class ServiceRecord:
    def __init__(self) -> None:
        self.supplies = Supplies()
        self.outages: dict[Ref, Lapse] = {}  # by workload: it has served, and has no Ready pod
        self.breaches: dict[Ref, Lapse] = {}  # by budget: it is under its minimum
        self.lapsed: dict[Ref, None] = {}  # those of both that are short of pods now
        self._has_served: dict[Ref, None] = {}
        self._starting: dict[Ref, int] = {}  # when each workload's next pod becomes Ready
        self._budgets: dict[Ref, tuple[Ref, ...]] = {}  # those that select each workload's pods

    def copy(self) -> "ServiceRecord":
        other = copy.copy(self)
        for name, value in vars(self).items():
            setattr(other, name, value.copy())
        return other

    def set_load(self, cluster: Cluster, name: str, load: Load | None) -> None:
        """None takes it away."""
        cluster.stirred.update(dict.fromkeys(self.supplies.set_load(name, load)))

    def observe(self, cluster: Cluster, now_s: int) -> None:
        stirred, nodes = cluster.take_stirred()
        for ref in [ref for ref, ready_s in self._starting.items() if ready_s <= now_s]:
            stirred[ref] = None
        if not stirred and not nodes:
            return

        if any(ref.is_a(BUDGET) for ref in stirred):  # it may select anyone's pods
            stirred.update(dict.fromkeys(pod.subject for pod in cluster.pods.values()))

        budgets: dict[Ref, None] = {}
        for ref in stirred:
            if ref.is_a(BUDGET):
                budgets[ref] = None
                continue
            budgets.update(dict.fromkeys(self._budgets.pop(ref, ())))
            self._observe_workload(cluster, ref, now_s)
            budgets.update(dict.fromkeys(self._budgets.get(ref, ())))
        for ref in budgets:
            self._observe_budget(cluster, ref, now_s)
        self.supplies.observe(cluster, now_s, stirred, nodes)

    def _observe_workload(self, cluster: Cluster, ref: Ref, now_s: int) -> None:
        self._starting.pop(ref, None)
        workload = cluster.workloads.get(ref)
        if self._is_unwatched_daemon(cluster, ref):
            return
        pods = cluster.pods_of(ref)
        if starts := [pod.ready_s for pod in pods if pod.ready_s and pod.ready_s > now_s]:
            self._starting[ref] = min(starts)
        if cluster.budgets:
            shapes = dict.fromkeys(pod.shape for pod in pods)
            selecting = [each.ref for shape in shapes for each in cluster.budgets.selecting(shape)]
            if selecting:
                self._budgets[ref] = tuple(selecting)

        is_out = False
        if not isinstance(workload, Replicated) or not workload.pod_count:
            self._has_served.pop(ref, None)
        elif any(cluster.healthy(pod, now_s) for pod in pods):
            self._has_served[ref] = None
        else:
            is_out = ref in self._has_served
        self._note(self.outages, ref, now_s, ready=0, needed=int(is_out))

    def _is_unwatched_daemon(self, cluster: Cluster, ref: Ref) -> bool:
        """It has a pod on every node and changes whenever they do, so a look would be costly."""
        shape = cluster.daemon_shapes.get(ref)
        return bool(shape and ref not in self.supplies and not cluster.budgets.selecting(shape))

    def _observe_budget(self, cluster: Cluster, ref: Ref, now_s: int) -> None:
        ready = needed = 0
        if budget := cluster.get(ref, Budget):
            allowance = disruptions.allowance(cluster, budget, now_s, exact=True)
            if allowance.expected:  # a budget that selects nothing protects nothing
                ready, needed = allowance.healthy, allowance.needed
        self._note(self.breaches, ref, now_s, ready=ready, needed=needed)

    def _note(
        self, lapses: dict[Ref, Lapse], ref: Ref, now_s: int, *, ready: int, needed: int
    ) -> None:
        lapse = lapses.get(ref)
        if ready < needed:
            lapse = lapse or Lapse(now_s, ready, needed)
            if needed - ready > lapse.needed - lapse.fewest:
                lapse = replace(lapse, fewest=ready, needed=needed)
            if lapse.since_s is None:
                lapse = replace(lapse, since_s=now_s)
            lapses[ref] = lapse
            self.lapsed[ref] = None
            return
        self.lapsed.pop(ref, None)
        if lapse and lapse.length_s(now_s):
            lapses[ref] = replace(lapse, ended_s=lapse.length_s(now_s), since_s=None)
        elif lapse:
            del lapses[ref]
