"""The cluster as the next scan would see it, worked out when someone asks.

A scan stops at a node's first blocker. A review applies the same rules and finds them all, after
the unneeded nodes have claimed their room and their disruptions. It changes nothing.
"""

from enum import Enum, auto
from functools import cached_property

from sandbox.autoscalers.reasons import Blocker, Limit, Reason
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in.drain import Moves, Trial
from sandbox.autoscalers.scale_in.evidence import Evidence, allowance_of, gather
from sandbox.autoscalers.scale_in.node_rules import NodeChecks
from sandbox.autoscalers.scale_in.survey import in_trial_order
from sandbox.autoscalers.scale_out.estimator import Estimate
from sandbox.autoscalers.scale_out.limits import raised_limits
from sandbox.autoscalers.scratch import prepare
from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod
from sandbox.kinds import MOST_NODES, Life, Pool, Ref
from sandbox.model.value import Value, replace
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.misfits import Misfit, misfit

_ORDER = {reason: position for position, reason in enumerate(Reason)}


class NoHome(Enum):
    BOOTING = auto()
    GOING_ITSELF = auto()


class Unfit(Value):
    misfit: Misfit | None
    planned: tuple[str, ...]  # by name, the pods that are not there yet but take room


class Prospect(Value):
    """What new nodes of one specification could do for some pods, were there no limits."""

    pool: Pool
    blank: NodeState  # such a node, with only its DaemonSet pods
    fits: bool
    raised: tuple[Limit, ...] = ()  # the limits in the way, each raised just enough


class Review:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.checks = NodeChecks(situation)
        self.scratch = prepare(situation)
        self._plans: dict[str, Moves] = {}
        self._blockers: dict[str, list[Blocker]] = {}
        self._allowed: dict[Ref, int] = {}

    @cached_property
    def trial(self) -> Trial:
        """With the unneeded nodes drained."""
        layout = self.scratch.layout.copy()
        present = [name for name in self.situation.autoscaler.unneeded if name in layout.states]
        unneeded = in_trial_order(self.situation, layout, present)
        trial = Trial(self.situation, layout, unneeded)
        for name in unneeded:
            pods = trial.movable(name)
            outcome = trial.lift(name, pods)
            self._plans[name] = outcome
            if outcome.stuck:
                trial.undo(name, pods, outcome)
            else:
                trial.keep(name, pods)
        return trial

    def state(self, node: str) -> NodeState:
        return self.scratch.layout.states[node]

    def allowed(self, budget: Ref) -> int:
        """A budget's disruptions, before any node has claimed one."""
        if budget not in self._allowed:
            self._allowed[budget] = allowance_of(self.situation, budget).allowed
        return self._allowed[budget]

    def plan(self, node: str) -> Moves:
        """Where the node's pods would go."""
        trial = self.trial
        if node not in self._plans:
            pods = trial.movable(node)
            self._plans[node] = trial.lift(node, pods)
            trial.undo(node, pods, self._plans[node])
        return self._plans[node]

    def refusals(self, node: str) -> dict[str, NoHome | Unfit]:
        """Why each other node refuses the pod that has nowhere to go."""
        trial = self.trial
        if node in trial.homes.closed:
            return {}
        pods = trial.movable(node)
        outcome = trial.lift(node, pods)
        found = {}
        if outcome.stuck:
            fit = trial.fit(outcome.stuck, node)
            for name, state in trial.layout.states.items():
                if name != node:
                    found[name] = self._refusal(fit, state)
        trial.undo(node, pods, outcome)
        return found

    def _refusal(self, fit: Fit, state: NodeState) -> NoHome | Unfit:
        node = state.node
        if node.coming:
            return NoHome.BOOTING
        if node.name in self.trial.homes.closed:
            return NoHome.GOING_ITSELF
        pods = state.pods.values()
        planned = [pod.name for pod in pods if pod.node != node.name and not pod.daemon_or_mirror]
        return Unfit(misfit(fit, state), tuple(planned))

    def blockers(self, node: str) -> list[Blocker]:
        """In the order that a scan meets them. Empty if it is unneeded, coming or leaving."""
        autoscaler = self.situation.autoscaler
        if node in autoscaler.unneeded or self.situation.cluster.nodes[node].life is not Life.UP:
            return []
        if blockers := self.if_examined(node):
            return blockers
        if node in autoscaler.rechecks:
            return [Blocker(Reason.RECHECK)]
        return [Blocker(Reason.NOT_EXAMINED)]

    def if_examined(self, node: str) -> list[Blocker]:
        """What would block the node if it were examined now, whatever the last scan found."""
        if node not in self._blockers:
            self._blockers[node] = self._every_blocker(node)
        return self._blockers[node]

    def _every_blocker(self, node: str) -> list[Blocker]:
        trial = self.trial
        of_node = self.checks.blockers(self.state(node))
        of_pods = [blocker for pod in trial.movable(node) for blocker in trial.blockers(pod)]
        if node in trial.homes.closed:  # it has claimed its own disruptions already
            of_pods = [blocker for blocker in of_pods if blocker.reason is not Reason.BUDGET]
        of_pods.sort(key=lambda blocker: _ORDER[blocker.reason])

        stuck = self.plan(node).stuck
        if not stuck:
            return of_node + of_pods
        no_place = Blocker(Reason.NO_PLACE, stuck.key)
        # Nodes tried after this one may since have claimed a budget. What the scan met stays first.
        met = self.situation.autoscaler.blocked.get(node)
        if met and met.reason is Reason.NO_PLACE and not of_node:
            return [no_place, *of_pods]
        return [*of_node, *of_pods, no_place]

    def evidence(self, node: str, blocker: Blocker) -> Evidence:
        return gather(self.situation, self.scratch, node, blocker)

    def prospects(self, pods: list[Pod]) -> list[Prospect]:
        """For each specification of each pool. The pods are one workload's, the newest last."""
        situation = self.situation
        found = []
        for pool in situation.cluster.pools.values():
            for spec in pool.specs:
                estimate = Estimate(situation, self.scratch.layout, pool=pool, spec=spec)
                prospect = Prospect(pool, estimate.blank, fits=False)
                if estimate.fit(pods[-1]).allows(estimate.blank):
                    nodes = len(estimate.pack([pods], MOST_NODES))
                    raised = raised_limits(situation, pool, spec, nodes)
                    prospect = replace(prospect, fits=True, raised=raised)
                found.append(prospect)
        return found
