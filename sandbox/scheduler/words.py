"""A filter's refusal in plain words, with the numbers that the scheduler's own sentence leaves out."""

from sandbox.cluster.layout import NodeState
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
        unmet = next((r for r in fit.shape.spec.node_requirements() if not r.holds(node.labels.get(r.key))), None)
        if not unmet:
            return "the pod's node affinity does not match"
        wish = (
            f"={unmet.values[0]}"
            if unmet.operator == "In" and len(unmet.values) == 1
            else f" {unmet.operator} {','.join(unmet.values)}"
        )
        return f"the pod needs {unmet.key}{wish.rstrip()}"
    if reasons[0] == filters.VOLUME_ELSEWHERE:
        zones = [value for terms in fit.volumes or () for term in terms for r in term.expressions for value in r.values]
        return f"its volume is in {', '.join(dict.fromkeys(zones)) or 'another place'}"
    if held := reasons[0] == filters.PORT_TAKEN and fit.clashing_port(state):
        return f"host port {held[1].host_port} is taken"
    return _PLAIN.get(reasons[0]) or " and ".join(
        f"all {node.allocatable.pods} pod slots are taken"
        if name == "pods"
        else f"{name} is {show(name, asked - max(0, free))} short ({show(name, asked)} asked, {show(name, max(0, free))} free)"
        for name, (asked, free) in fit.shortages(state).items()
    )
