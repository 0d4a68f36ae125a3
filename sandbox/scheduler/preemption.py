"""Finds the node where removing lower-priority pods hurts least."""

from collections.abc import Callable
from typing import NamedTuple

from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import Pod
from sandbox.scheduler.filters import Fit, node_refusal

# Given pods in order, the keys of those whose removal would break a budget.
BreaksBudget = Callable[[list[Pod]], set[str]]


class Preemption(NamedTuple):
    node: str
    victims: tuple[Pod, ...]
    violations: int

    def harm(self) -> tuple[int, ...]:
        priorities = [victim.shape.priority for victim in self.victims]
        top = max(priorities)
        earliest = min(
            victim.ready_s or 0 for victim in self.victims if victim.shape.priority == top
        )
        return (
            self.violations,
            top,
            sum(priority + 2**31 for priority in priorities),
            len(priorities),
            -earliest,
        )


def find_preemption(fit: Fit, breaks_budget: BreaksBudget) -> Preemption | None:
    states = fit.layout.states.values()
    reachable = (
        s for s in states if fit.pinned in ("", s.node.name) and not node_refusal(fit.rules, s.node)
    )
    options = [option for state in reachable if (option := _on_node(fit, state, breaks_budget))]
    return min(options, key=Preemption.harm, default=None)


def _on_node(fit: Fit, original: NodeState, breaks_budget: BreaksBudget) -> Preemption | None:
    lower = [
        pod
        for pod in original.pods.values()
        if pod.shape.priority < fit.shape.priority and not pod.shape.mirror
    ]
    if not lower:
        return None
    state = original.copy()

    def count(pod: Pod, sign: int) -> None:
        (state.add if sign > 0 else state.remove)(pod)
        if fit.topology:
            fit.topology.count(pod.shape, state.node, sign, stopping=pod.gone_s is not None)

    for pod in lower:
        count(pod, -1)
    victims, breaking = lower, set[str]()
    if helps := fit.allows(state):
        # Put pods back, most important first; each one that spoils the fit is a victim.
        lower.sort(key=lambda pod: (-pod.shape.priority, pod.ready_s or 0, pod.serial))
        victims, breaking = [], breaks_budget(lower)
        for pod in sorted(lower, key=lambda pod: pod.key not in breaking):
            count(pod, 1)
            if not fit.allows(state):
                count(pod, -1)
                victims.append(pod)
    for pod in victims:
        count(pod, 1)
    if not (helps and victims):
        return None
    return Preemption(state.node.name, tuple(victims), sum(pod.key in breaking for pod in victims))
