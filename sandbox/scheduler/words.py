"""A filter's refusal in plain words, with the numbers that the scheduler's own sentence leaves out."""

from sandbox.cluster.layout import NodeState
from sandbox.kinds import Node
from sandbox.model.quantity import show
from sandbox.scheduler import filters, topology
from sandbox.scheduler.filters import Fit

_PLAIN = {
    filters.NOT_NAMED: "the pod is tied to another node",
    filters.CORDONED: "it is cordoned",
    topology.SPREAD: "the pod would break its topology spread",
    topology.SPREAD_LABEL: "it lacks the label that the pod spreads by",
    topology.AFFINITY: "no pod that it has affinity for is near",
    topology.ANTI_AFFINITY: "a pod that it must avoid is near",
    topology.EXISTING_ANTI_AFFINITY: "a pod near by has anti-affinity against it",
}


def in_words(fit: Fit, state: NodeState) -> str:
    reasons = fit.refusals(state)
    if not reasons:
        return "it fits"
    node = state.node
    if reasons[0] == filters.TAINTED:
        return f"the taint {fit.rules.barring(node)} is not tolerated"
    if reasons[0] == filters.NOT_SELECTED:
        return _unmet(fit, node)
    if reasons[0] == filters.VOLUME_ELSEWHERE:
        zones = [
            value
            for terms in fit.volumes
            for term in terms
            for r in term.expressions
            for value in r.values
        ]
        return f"its volume is in {', '.join(dict.fromkeys(zones)) or 'another place'}"
    if reasons[0] == filters.PORT_TAKEN and (held := fit.clashing_port(state)):
        return f"host port {held[1].host_port} is taken"
    if reasons[0] in _PLAIN:
        return _PLAIN[reasons[0]]
    return " and ".join(
        _short(node, name, *amounts) for name, amounts in fit.shortages(state).items()
    )


def _unmet(fit: Fit, node: Node) -> str:
    for requirement in fit.shape.spec.node_requirements():
        key, operator, values = requirement
        if not requirement.holds(node.labels.get(key)):
            if operator == "In" and len(values) == 1:
                return f"the pod needs {key}={values[0]}"
            return f"the pod needs {key} {operator} {','.join(values)}".rstrip()
    return "the pod's node affinity does not match"


def _short(node: Node, resource: str, asked: int, free: int) -> str:
    if resource == "pods":
        return f"all {node.allocatable.pods} pod slots are taken"
    free = max(0, free)
    short, asked_text, free_text = (
        show(resource, amount) for amount in (asked - free, asked, free)
    )
    return f"{resource} is {short} short ({asked_text} asked, {free_text} free)"
