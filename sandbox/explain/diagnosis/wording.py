"""The words for each cause, risk and outcome of a diagnosis."""

from sandbox.explain.autoscaler.scale_in import LABELS
from sandbox.explain.diagnosis.causes import Cause, CauseKind
from sandbox.explain.diagnosis.changes import Advice, AdviceKind, Risk, RiskKind
from sandbox.explain.diagnosis.findings import Outcome, Proof
from sandbox.model.quantity import format_amount
from sandbox.model.text import count, listing, money
from sandbox.model.times import length

# Each is the subject of a sentence. {subject} is given with its kind, and {name} without.
_CAUSES = {
    CauseKind.PROTECTION: "scale-in protection",
    CauseKind.SCALE_IN_OFF: "scale-down-enabled=false",
    CauseKind.UNREADY_SCALE_IN_OFF: "scale-down-unready-enabled=false",
    CauseKind.NO_ROOM: "lack of room elsewhere",
    CauseKind.THRESHOLD: "the allocation threshold",
    CauseKind.OTHER_NODE_RULE: 'the rule "{label}"',
    CauseKind.POOL_MINIMUM: "the minimum of pool {name}",
    CauseKind.BUDGET: "the disruption budget {name}",
    CauseKind.BUDGET_USED_UP: "the disruption budget {name}, used up by pods that are not Ready,",
    CauseKind.SEVERAL_BUDGETS: "the overlap of the disruption budgets {budgets} on {subject}",
    CauseKind.UNMANAGED_POD: "the bare pod {name}",
    CauseKind.THIRD_PARTY_CONTROLLER: "the third-party controller {subject}",
    CauseKind.SYSTEM_WORKLOAD: "the system workload {subject}",
    CauseKind.NOT_SAFE_TO_EVICT: "safe-to-evict: false on {subject}",
    CauseKind.UNFINISHED_WORK: "the unfinished work of {subject}",
    CauseKind.LOCAL_STORAGE: "the local storage of {subject}",
    CauseKind.VOLUME: "the volume of {subject}",
    CauseKind.PLACEMENT_RULE: "the placement rule of {subject}",
    CauseKind.OTHER_POD_RULE: 'the rule "{label}" for {subject}',
    CauseKind.SCHEDULING_GATE: "the scheduling gate of {subject}",
    CauseKind.UNBOUND_CLAIM: "the unbound volume claim of {subject}",
    CauseKind.OWN_SCHEDULER: "the custom scheduler of {subject}",
    CauseKind.REPORTED: "what the real scheduler saw in {subject}, and the model does not,",
    CauseKind.MISSING_CLAIM: "a missing volume claim of {subject}",
    CauseKind.NO_NODE: "lack of a node for {subject}",
}

# JSON has no other name for a cause, so programs match on these, and they stay as released.
RELEASED_CAUSES = _CAUSES | {
    CauseKind.BUDGET: "budget {name}",
    CauseKind.BUDGET_USED_UP: "budget {name}, used up by pods that are not Ready,",
    CauseKind.UNMANAGED_POD: "the unmanaged {subject}",
    CauseKind.OWN_SCHEDULER: "the own scheduler of {subject}",
}

_RISKS = {
    RiskKind.NONE: "none: this is waiting for it to finish",
    RiskKind.LESS_HEADROOM: "less spare capacity for a spike",
    RiskKind.PROTECTED_ON_PURPOSE: "someone set that protection for a reason",
    RiskKind.BROKEN_NODE_UNSEEN: "a broken node goes before anyone has looked at it",
    RiskKind.EVICTIONS: "pods are evicted as nodes go",
    RiskKind.FULLER_NODES_DRAINED: "fuller nodes are drained, and less room is left for spikes",
    RiskKind.MORE_NODES: "more nodes, and their cost",
    RiskKind.LOW_PRIORITY_ADDS_NODES: (
        "every pod of that priority or above then adds nodes, and keeps them from leaving"
    ),
    RiskKind.CONTROLLER_MUST_COPE: "its controller must cope with evictions",
    RiskKind.POD_LOST: "the pod is lost for good",
    RiskKind.EVICTED_IN_MID_WORK: "it may be evicted in mid-work",
    RiskKind.LOCAL_DATA_LOST: "what it keeps in those volumes is lost when it moves",
    RiskKind.ONE_POD_DOWN: "one of its pods at a time is down while it moves",
    RiskKind.SEVERAL_PODS_DOWN: "once all its pods are Ready, several may be down at a time",
    RiskKind.ALL_PODS_DOWN: (
        "its pods are down while they move, and block whichever nodes they land on"
    ),
    RiskKind.FAILING_PODS: "the budget is used up by {names}, not Ready; fix that first",
    RiskKind.MORE_REPLICAS: "it must be able to run as more pods, and they cost too",
    RiskKind.MORE_REPLICAS_UNLESS_HPA: (
        "it must be able to run as more pods, and they cost too; the input has no HPA, and one "
        "would undo this (add `hpa` to kubectl get)"
    ),
    RiskKind.BUDGET_GONE: (
        "the other budget alone then limits evictions, so more pods may be down at once"
    ),
    RiskKind.UNGUARDED: "no budget is then left over {names}; narrowing the selector is safer",
    RiskKind.SMALLER_REQUEST: "it is restarted, and must get by on less",
    RiskKind.PREEMPTS: "it preempts other pods, which may then need a new node",
}


def cause_text(cause: Cause, forms: dict[CauseKind, str] = _CAUSES) -> str:
    _, subject, reason = cause.culprit
    name = subject.short if subject else ""
    label = LABELS[reason] if reason else ""
    budgets = listing([budget.name for budget in cause.budgets])
    return forms[cause.kind].format(subject=subject, name=name, label=label, budgets=budgets)


def risk_text(risk: Risk) -> str:
    text = _RISKS[risk.kind].format(names=listing(risk.names))
    if risk.remade_by:
        text += f"; it works once, as new pods are like the old until {risk.remade_by} is changed"
    return text


def advice_text(advice: Advice) -> str:
    sizes = listing([f"{format_amount(name, n)} {name}" for name, n in advice.requests.items()])
    match advice.kind:
        case AdviceKind.RECREATE:
            return f"a pod's requests cannot be edited, so recreate {advice.ref} asking for {sizes}"
        case AdviceKind.CAP:
            return f"{advice.ref} sets its requests, so lower maxAllowed there"
        case AdviceKind.ASK_OPERATOR:
            return f"{advice.ref} would undo an edit, so make the change there"
        case AdviceKind.ASK_PROVIDER:
            return f"the provider's add-on manager would undo an edit of {advice.ref}"
        case AdviceKind.SHRINK:
            return f"have a pod of {advice.ref} ask for {sizes} at most, or add larger machines"


def outcome_text(proof: Proof) -> str:
    match proof.outcome:
        case Outcome.REFUSED:
            return proof.refused
        case Outcome.STRANDS_PODS if proof.refused_by:
            return f"{proof.refused_by} then refuses the pods of {proof.stranded[-1]}"
        case Outcome.STRANDS_PODS:
            return f"it leaves pods of {listing([str(ref) for ref in proof.stranded])} pending"
        case Outcome.PLACES_PODS:
            return _placed_text(proof)
        case Outcome.FREES_NODES:
            return _freed_text(proof)
        case Outcome.HASTENS_PODS:
            return f"{count(proof.sooner, 'pod')} would run sooner"
        case Outcome.SWAPS_NODES:
            return f"{listing(list(proof.freed))} can leave, but another node stays instead"
        case Outcome.NO_EFFECT:
            return "it frees no node and places no pod"


def _placed_text(proof: Proof) -> str:
    verb = "runs" if proof.placed == 1 else "run"
    text = f"{count(proof.placed, 'more pod')} {verb}"
    if proof.saving < 0:
        text += f", for {money(-proof.saving)} a month"
    return text


def _freed_text(proof: Proof) -> str:
    freed = proof.freed.items()
    went = listing([f"{name} after {length(at_s - proof.at_s)}" for name, at_s in freed])
    instead = len(freed) - proof.fewer
    if instead < 0:
        went = "; ".join(filter(None, (went, f"{-instead:,} never added")))
    text = f"{count(proof.fewer, 'node')} fewer ({went})"
    if instead > 0:
        leaving = f"{count(len(freed), 'node')} can leave ({went})"
        text = f"{leaving}, with {count(instead, 'other node')} kept or added instead"
    if proof.saving:
        text += f", saving {money(proof.saving)} a month"
    if proof.cut_short:
        text += "; the trial was stopped there, and more may leave"
    return text
