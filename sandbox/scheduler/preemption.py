"""Finds the node where removing pods of lower priority hurts least.

The search leaves the layout alone, and leaves the fit's topology as it found it.
"""

from collections.abc import Callable

from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod
from sandbox.model.value import Value
from sandbox.scheduler.filters import Fit, node_refusal

# Given pods in order, the keys of those whose removal would break a budget.
BreaksBudget = Callable[[list[Pod]], set[str]]

# Upstream adds this to each priority, so that a victim with a negative one still adds to the harm.
_PRIORITY_OFFSET = 2**31


class Preemption(Value):
    node: str
    victims: tuple[Pod, ...]
    violations: int  # how many of the victims break a budget

    def harm(self) -> tuple[int, ...]:
        """kube-scheduler's criteria for choosing a node, in its order. Lower is better."""
        priorities = [victim.shape.priority for victim in self.victims]
        highest = max(priorities)
        total = sum(priority + _PRIORITY_OFFSET for priority in priorities)
        earliest_start_s = min(
            victim.ready_s or 0 for victim in self.victims if victim.shape.priority == highest
        )
        return self.violations, highest, total, len(self.victims), -earliest_start_s


def find_preemption(fit: Fit, breaks_budget: BreaksBudget) -> Preemption | None:
    options = []
    for name, state in fit.layout.states.items():
        if fit.pinned and name != fit.pinned:
            continue
        if node_refusal(fit.rules, state.node):
            continue
        if option := _preemption_on(fit, state, breaks_budget):
            options.append(option)
    return min(options, key=Preemption.harm, default=None)


class _Trial:
    """A copy of one node, from which pods are taken and put back to see whether the pod fits."""

    def __init__(self, fit: Fit, state: NodeState) -> None:
        self.fit = fit
        self.state = state.copy()

    def fits(self) -> bool:
        return self.fit.allows(self.state)

    def take(self, pod: Pod) -> None:
        self.state.remove(pod)
        self._count(pod, -1)

    def put_back(self, pod: Pod) -> None:
        self.state.add(pod)
        self._count(pod, 1)

    def _count(self, pod: Pod, sign: int) -> None:
        if topology := self.fit.topology:
            topology.count(pod.shape, self.state.node, sign, stopping=pod.gone_s is not None)


def _preemption_on(fit: Fit, state: NodeState, breaks_budget: BreaksBudget) -> Preemption | None:
    lower = [
        pod
        for pod in state.pods.values()
        if pod.shape.priority < fit.shape.priority and not pod.shape.mirror
    ]
    if not lower:
        return None

    trial = _Trial(fit, state)
    for pod in lower:
        trial.take(pod)
    if not trial.fits():
        for pod in lower:
            trial.put_back(pod)
        return None

    # Pods are reprieved one by one: first those under a budget, then the most important.
    lower.sort(key=lambda pod: (-pod.shape.priority, pod.ready_s or 0, pod.serial))
    breaking = breaks_budget(lower)
    victims = []
    for pod in sorted(lower, key=lambda pod: pod.key not in breaking):
        trial.put_back(pod)
        if not trial.fits():
            trial.take(pod)
            victims.append(pod)
    for pod in victims:
        trial.put_back(pod)

    if not victims:
        return None
    violations = sum(pod.key in breaking for pod in victims)
    return Preemption(state.node.name, tuple(victims), violations)
