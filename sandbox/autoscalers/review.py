"""Every blocker of every node, worked out when someone asks. A scan itself stops at the first."""

from functools import cached_property

from sandbox.autoscalers.drain import Moves, Trial, local_volumes
from sandbox.autoscalers.node_rules import NodeChecks
from sandbox.autoscalers.reasons import LABELS, ORDER, Blocker, Reason
from sandbox.autoscalers.scale_in import in_trial_order
from sandbox.autoscalers.scratch import prepare
from sandbox.autoscalers.state import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod
from sandbox.kinds import Budget, Life, Ref
from sandbox.model import keys
from sandbox.model.quantity import CPU, show
from sandbox.model.text import listing, percent
from sandbox.model.times import moment
from sandbox.scheduler.words import in_words


class Review:
    """The cluster as the next scan would see it, after the unneeded nodes have claimed their room and budgets."""

    def __init__(self, cluster: Cluster, autoscaler: Autoscaler, now_s: int) -> None:
        self.cluster, self.autoscaler, self.now_s = cluster, autoscaler, now_s
        self.checks = NodeChecks(cluster, autoscaler)
        self.scratch = prepare(cluster, autoscaler.settings, now_s)
        self._plans: dict[str, Moves] = {}
        self._blockers: dict[str, list[Blocker]] = {}
        self._allowed: dict[Ref, int] = {}

    @cached_property
    def trial(self) -> Trial:
        layout = self.scratch.layout.copy()
        unneeded = in_trial_order(
            [name for name in self.autoscaler.unneeded if name in layout.states],
            self.autoscaler,
            layout,
        )
        trial = Trial(self.cluster, self.autoscaler, layout, unneeded, self.now_s)
        for name in unneeded:
            pods = trial.movable(name)
            outcome = self._plans[name] = trial.lift(name, pods)
            if outcome.stuck:
                trial.undo(name, pods, outcome)
            else:
                trial.keep(name, pods)
        return trial

    def state(self, node: str) -> NodeState:
        return self.scratch.layout.states[node]

    def allowed(self, ref: Ref) -> int:
        """A budget's disruptions, before any node has claimed one."""
        if ref not in self._allowed:
            budget = self.cluster.objects[ref.kind][ref]
            assert isinstance(budget, Budget)
            self._allowed[ref] = self.cluster.allowance(budget, self.now_s).allowed
        return self._allowed[ref]

    def plan(self, node: str) -> Moves:
        """Where the node's pods would go."""
        trial = self.trial
        if node not in self._plans:
            pods = trial.movable(node)
            self._plans[node] = trial.lift(node, pods)
            trial.undo(node, pods, self._plans[node])
        return self._plans[node]

    def refusals(self, node: str) -> dict[str, str]:
        """Why each other node refuses the pod that has nowhere to go."""
        trial, pods = self.trial, self.trial.movable(node)
        if node in trial.homes.closed:
            return {}
        outcome = trial.lift(node, pods)
        found = {}
        if outcome.stuck:
            fit = trial.fit(outcome.stuck, node)
            for name, state in trial.layout.states.items():
                if name == node:
                    continue
                if state.node.coming:
                    found[name] = "it is still booting"
                elif name in trial.homes.closed:
                    found[name] = "it is going itself"
                else:
                    planned = [
                        pod.name
                        for pod in state.pods.values()
                        if pod.node != name and not pod.daemon_or_mirror
                    ]
                    found[name] = in_words(
                        fit, state
                    ) + f", with {listing(planned, 2)} planned there" * bool(planned)
        trial.undo(node, pods, outcome)
        return found

    def blockers(self, node: str) -> list[Blocker]:
        """The one that a scan meets first is in front. Empty for a node that is unneeded, coming or leaving."""
        if node in self.autoscaler.unneeded or self.cluster.nodes[node].life is not Life.UP:
            return []
        return self.holding(node) or [
            Blocker(Reason.RECHECK if node in self.autoscaler.rechecks else Reason.NOT_EXAMINED)
        ]

    def holding(self, node: str) -> list[Blocker]:
        """What would hold the node if it were examined now, whatever the last scan found."""
        if node not in self._blockers:
            self._blockers[node] = self._all_blockers(node)
        return self._blockers[node]

    def _all_blockers(self, node: str) -> list[Blocker]:
        own = [Blocker(reason) for reason in self.checks.reasons(self.state(node))]
        of_pods = [
            blocker for pod in self.trial.movable(node) for blocker in self.trial.blockers(pod)
        ]
        if node in self.trial.homes.closed:  # it has claimed its own disruptions already
            of_pods = [blocker for blocker in of_pods if blocker.reason is not Reason.BUDGET]
        if stuck := self.plan(node).stuck:
            of_pods.append(Blocker(Reason.NO_PLACE, stuck.key))
        # Nodes tried after this one may since have claimed a budget; what the scan met stays in front.
        met = self.autoscaler.blocked.get(node)
        first = met.reason if met and met.reason is Reason.NO_PLACE and not own else None
        return own + sorted(
            of_pods, key=lambda blocker: (blocker.reason is not first, ORDER[blocker.reason])
        )

    def sentence(self, node: str, blocker: Blocker) -> str:
        return say(
            blocker, self.state(node), self.cluster, self.autoscaler, self.checks, self.now_s
        )


def rates_in_words(checks: NodeChecks, state: NodeState) -> str:
    rates, threshold = checks.rates(state)
    limit = f"{float(threshold * 100):g}%"
    high = [rate for rate in rates if checks.too_high(rate, threshold)]
    shown = ", ".join(
        f"{rate.resource} {percent(rate.asked, rate.allocatable)}" for rate in high or rates
    )
    if not high:
        return f"{shown}: {'at most' if checks.profile.at_threshold_is_low else 'under'} {limit}"
    name, asked, allocatable = high[0]
    amounts = [
        f"{amount}m" if name == CPU else show(name, amount) for amount in (asked, allocatable)
    ]
    return f"{shown} ({' of '.join(amounts)}): not under {limit}"


def say(
    blocker: Blocker,
    state: NodeState,
    cluster: Cluster,
    autoscaler: Autoscaler,
    checks: NodeChecks,
    now_s: int,
) -> str:
    node = state.node
    if pod := cluster.pods.get(blocker.pod.removesuffix(" (moving)")):
        planned = (
            f" (the pod is planned to move here from {pod.node})"
            if pod.node not in ("", node.name)
            else ""
        )
        return _about_pod(blocker, pod, cluster, autoscaler, now_s) + planned
    match blocker.reason:
        case Reason.NOT_AUTOSCALED if not autoscaler.profile.scans:
            return "no autoscaler runs"
        case Reason.NOT_AUTOSCALED if node.pool:
            return f"autoscaling is off for its specification, {node.spec}"
        case Reason.NOT_AUTOSCALED if any(label in node.labels for label in keys.KARPENTER_LABELS):
            return "Karpenter manages it, not this autoscaler"
        case Reason.NOT_AUTOSCALED:
            return "it is in the default pool, which never scales"
        case Reason.MIN_SIZE:
            return f"its pool {node.pool} is at its minimum of {checks.minimum(node.pool)}"
        case Reason.PROTECTED:
            return "scale-in protection is on"
        case Reason.UNREADY_DISABLED:
            return "it is unavailable, and scale-down-unready-enabled is false"
        case Reason.BUSY:
            return rates_in_words(checks, state)
        case Reason.RECHECK if node.name in autoscaler.rechecks:
            due_s = autoscaler.scan_at(autoscaler.rechecks[node.name].due_s)
            return f"nothing holds it now, but it is not looked at again until {moment(due_s)}"
        case Reason.NOT_EXAMINED if not autoscaler.settings.scale_down:
            return "scale-in is switched off"
        case Reason.NOT_EXAMINED if autoscaler.unhealthy:
            return "the autoscaler has stopped: too many nodes are unavailable"
        case Reason.NOT_EXAMINED:
            return "nothing holds it, but no scan has examined it yet"
    return LABELS[blocker.reason]


def _about_pod(
    blocker: Blocker, pod: Pod, cluster: Cluster, autoscaler: Autoscaler, now_s: int
) -> str:
    match blocker.reason:
        case Reason.NOT_REPLICATED if pod.owner:
            return f"{pod.name} has a third-party controller, {pod.owner.kind} {pod.owner.name}"
        case Reason.NOT_REPLICATED:
            return f"{pod.name} has no controller to recreate it"
        case Reason.SYSTEM_POD if autoscaler.profile.system_pods_always_block:
            return f"{pod.ref.name} is a kube-system pod"
        case Reason.SYSTEM_POD:
            return f"{pod.ref.name} is a kube-system pod without a budget"
        case Reason.NOT_SAFE:
            return f"{pod.name} has the non-scale label (safe-to-evict: false)"
        case Reason.ON_COMPLETION:
            return f"{pod.name} must finish first (safe-to-evict: on-completion)"
        case Reason.LOCAL_STORAGE:
            return f"{pod.name} keeps data on the node, in {', '.join(local_volumes(pod.shape))}"
    budget = cluster.objects["PodDisruptionBudget"].get(blocker.budget) if blocker.budget else None
    if not isinstance(budget, Budget):
        return f"{pod.name} ({pod.shape.request}) fits on no other node"
    counted = cluster.allowance(budget, now_s)
    if counted.allowed:
        return f'{pod.name}: budget "{budget.ref.name}" allows {counted.allowed}, and other nodes have claimed that'
    down = f", {counted.expected - counted.healthy} not Ready" * (
        counted.expected > counted.healthy
    )
    return f'{pod.name}: budget "{budget.ref.name}" allows 0 ({counted.healthy} healthy{down}, {counted.needed} needed)'
