"""Blockers, allocation rates and waits, in words."""

from sandbox.autoscalers.allocation import Rate, Reading
from sandbox.autoscalers.reasons import Blocker, Circumstance, Cooldown, Reason, Wait, WaitKind
from sandbox.autoscalers.review import NoHome, Unfit
from sandbox.autoscalers.scale_in.evidence import BlockingPod, Evidence
from sandbox.autoscalers.scale_in.facts import ScaledIn, ScaleInFailed
from sandbox.autoscalers.state import OwnSettingsIgnored
from sandbox.explain.scheduling import misfit_text
from sandbox.model.quantity import show_with_unit
from sandbox.model.text import count, listing, percent
from sandbox.model.times import into_run, length
from sandbox.model.value import replace

# Every reason has a label, which also serves as its sentence unless it has one below. Where the
# blocker itself is at hand, `blocker_label` is more exact.
LABELS = {
    Reason.NOT_AUTOSCALED: "not autoscaled",
    Reason.MIN_SIZE: "pool at its minimum",
    Reason.PROTECTED: "protected",
    Reason.UNREADY_DISABLED: "kept though unavailable",
    Reason.BUSY: "busy",
    Reason.NOT_REPLICATED: "no built-in controller",
    Reason.SYSTEM_POD: "kube-system pod",
    Reason.NOT_SAFE: "not safe to evict",
    Reason.ON_COMPLETION: "pod must finish",
    Reason.LOCAL_STORAGE: "local storage",
    Reason.BUDGET: "disruption budget",
    Reason.NO_PLACE: "no room elsewhere",
    Reason.RECHECK: "waits for its next check",
    Reason.NOT_EXAMINED: "not yet examined",
}

# GKE's visibility events have no id for a busy node, nor for one whose own time is not up.
GKE_IDS = {
    Reason.MIN_SIZE: "no.scale.down.node.node.group.min.size.reached",
    Reason.PROTECTED: "no.scale.down.node.scale.down.disabled.annotation",
    Reason.NOT_REPLICATED: "no.scale.down.node.pod.not.backed.by.controller",
    Reason.SYSTEM_POD: "no.scale.down.node.pod.kube.system.unmovable",
    Reason.NOT_SAFE: "no.scale.down.node.pod.not.safe.to.evict.annotation",
    Reason.LOCAL_STORAGE: "no.scale.down.node.pod.has.local.storage",
    Reason.BUDGET: "no.scale.down.node.pod.not.enough.pdb",
    Reason.NO_PLACE: "no.scale.down.node.no.place.to.move.pods",
}
WAIT_GKE_IDS = {
    WaitKind.COOLDOWN: "no.scale.down.in.backoff",
    WaitKind.POOL_MINIMUM: GKE_IDS[Reason.MIN_SIZE],
    WaitKind.LEAST_TOTALS: "no.scale.down.node.minimal.resource.limits.exceeded",
    WaitKind.PARALLELISM: "no.scale.down.in.progress",
    WaitKind.TURN: "no.scale.down.in.progress",
}

COOLDOWN_NAMES = {
    Cooldown.SCALE_OUT: "scale-out",
    Cooldown.SCALE_IN: "scale-in",
    Cooldown.FAILED_SCALE_IN: "failed scale-in",
}

_NODE_CIRCUMSTANCES = {
    Circumstance.NO_AUTOSCALER: "no autoscaler runs",
    Circumstance.KARPENTER: "Karpenter manages it, not this autoscaler",
    Circumstance.DEFAULT_POOL: "it is in the default pool, which never scales",
    Circumstance.SCALE_IN_OFF: "scale-in is switched off",
    Circumstance.STOPPED: "the autoscaler has stopped: too many nodes are unavailable",
}
# These are released, as the values of `waitingFor`.
_WAIT_SUBJECTS = {
    WaitKind.UNNEEDED_TIME: "its unneeded time",
    WaitKind.UNAVAILABLE_TIME: "its unavailable time",
    WaitKind.NEW_NODE_COOLDOWN: "its pool's cooldown for new nodes",
    WaitKind.POOL_MINIMUM: "its pool's minimum",
    WaitKind.LEAST_TOTALS: "the cluster's least cores or memory",
    WaitKind.TURN: "its turn: idle nodes go first, and others one by one",
    WaitKind.NEXT_SCAN: "the next scan",
}


def blocker_label(blocker: Blocker | Evidence) -> str:
    """Upstream has one reason for a bare pod and a third party's, but their fixes differ."""
    if blocker.reason is not Reason.NOT_REPLICATED:
        return LABELS[blocker.reason]
    if blocker.circumstance is Circumstance.THIRD_PARTY_CONTROLLER:
        return "third-party controller"
    return "bare pod"


def blocker_text(evidence: Evidence) -> str:
    pod = evidence.pod
    if not pod:
        return _about_node(evidence)
    text = _about_pod(evidence, pod)
    if pod.node and pod.node != evidence.node:
        return f"{text} (the pod is planned to move here from {pod.node})"
    return text


def _about_node(evidence: Evidence) -> str:
    if evidence.circumstance in _NODE_CIRCUMSTANCES:
        return _NODE_CIRCUMSTANCES[evidence.circumstance]
    match evidence.reason:
        case Reason.NOT_AUTOSCALED:
            return f"autoscaling is off for its specification, {evidence.spec}"
        case Reason.MIN_SIZE:
            return (
                f"its pool {evidence.pool} is at its minimum of {count(evidence.minimum, 'node')}"
            )
        case Reason.PROTECTED:
            return "scale-in protection is on"
        case Reason.UNREADY_DISABLED:
            return "it is unavailable, and scale-down-unready-enabled is false"
        case Reason.BUSY if evidence.reading:
            return reading_text(evidence.reading)
        case Reason.RECHECK if evidence.recheck_s is not None:
            due = into_run(evidence.recheck_s)
            return f"nothing blocks it now, but it is not looked at again until {due}"
        case Reason.NOT_EXAMINED:
            return "nothing blocks it, but no scan has examined it yet"
    return LABELS[evidence.reason]


def _about_pod(evidence: Evidence, pod: BlockingPod) -> str:
    match evidence.reason:
        case Reason.NOT_REPLICATED if pod.owner:
            return f"{pod.name} has a third-party controller, {pod.owner.kind} {pod.owner.name}"
        case Reason.NOT_REPLICATED:
            return f"{pod.name} is a bare pod, with no controller to recreate it"
        case Reason.SYSTEM_POD if evidence.circumstance is Circumstance.WITHOUT_BUDGET:
            return f"{pod.ref.name} is a kube-system pod without a disruption budget"
        case Reason.SYSTEM_POD:
            return f"{pod.ref.name} is a kube-system pod"
        case Reason.NOT_SAFE:
            return f"{pod.name} is marked safe-to-evict: false"
        case Reason.ON_COMPLETION:
            return f"{pod.name} must finish first (safe-to-evict: on-completion)"
        case Reason.LOCAL_STORAGE:
            return f"{pod.name} keeps data on the node, in {', '.join(evidence.volumes)}"
        case Reason.BUDGET:
            return f"{pod.name}'s {_budget_text(evidence)}"
        case Reason.NO_PLACE:
            return f"{pod.name} ({pod.request}) fits on no other node"
    return f"{pod.name}: {LABELS[evidence.reason]}"


def _budget_text(evidence: Evidence) -> str:
    allowance = evidence.allowance
    assert evidence.budget and allowance
    allows = f'disruption budget "{evidence.budget.name}" allows'
    if allowance.allowed:
        return f"{allows} {count(allowance.allowed, 'eviction')}, which other nodes have claimed"
    if allowance.unscalable:
        cannot = f"a {allowance.unscalable} has no scale subresource to count replicas by"
        return f"{allows} no eviction (SyncFailed: {cannot})"
    if allowance.withheld:
        counted = replace(allowance, withheld=0).allowed
        differ = f"the model differs: the input's pods would allow {counted}"
        return f"{allows} no eviction by its own status ({differ})"
    if not allowance.expected:
        return f"{allows} no eviction (it expects no pod: it has no bound, or its pods no owner)"
    counts = [f"{count(allowance.healthy, 'pod')} healthy"]
    if allowance.expected > allowance.healthy:
        counts.append(f"{allowance.expected - allowance.healthy} not Ready")
    counts.append(f"{allowance.needed} needed")
    return f"{allows} no eviction ({', '.join(counts)})"


def reading_text(reading: Reading) -> str:
    """Only the rates that are too high, if any is."""
    threshold = f"{float(reading.threshold * 100):g}%"
    if reading.too_high:
        rates = ", ".join(f"{_rate_text(rate)} ({_share_text(rate)})" for rate in reading.too_high)
        return f"{rates}, not under {threshold}"
    rates = ", ".join(map(_rate_text, reading.rates))
    if reading.threshold_is_low:
        return f"{rates}, at most {threshold}"
    return f"{rates}, under {threshold}"


def _rate_text(rate: Rate) -> str:
    return f"{rate.resource} {percent(rate.asked, rate.allocatable)}"


def _share_text(rate: Rate) -> str:
    asked = show_with_unit(rate.resource, rate.asked)
    return f"{asked} of {show_with_unit(rate.resource, rate.allocatable)}"


def wait_subject(wait: Wait) -> str:
    """What follows "waits for"."""
    if wait.cooldown:
        return f"the cooldown after {COOLDOWN_NAMES[wait.cooldown]}"
    if wait.kind is WaitKind.PARALLELISM:
        return f"its turn: at most {wait.most_at_once} go at once"
    return _WAIT_SUBJECTS[wait.kind]


def wait_text(wait: Wait) -> str:
    """The same, with its end if it has one."""
    if wait.until_s:
        return f"{wait_subject(wait)}, until {into_run(wait.until_s)}"
    return wait_subject(wait)


def clock_name(unavailable: bool) -> str:
    return "unavailable" if unavailable else "unneeded"


def after_timer_text(timer_s: int) -> str:
    """Why a setting of 10m takes 10m10s."""
    return f"the first scan after its {length(timer_s)} timer"


def removal_text(removal: ScaledIn | ScaleInFailed) -> str:
    if isinstance(removal, ScaleInFailed):
        cooldown = length(removal.cooldown_s)
        return f"{removal.node} could not be removed, which starts a cooldown of {cooldown}"
    waited = f"{clock_name(removal.unavailable)} for {length(removal.waited_s)}"
    if removal.timer_s:
        waited += f" ({after_timer_text(removal.timer_s)})"
    if removal.idle:
        return f"{removal.node} is removed: {waited}"
    return f"{removal.node} is drained and removed: {waited}"


def no_home_text(refusal: NoHome | Unfit) -> str:
    """Why a node takes no pod from one that is drained."""
    match refusal:
        case NoHome.BOOTING:
            return "it is still booting"
        case NoHome.GOING_ITSELF:
            return "it is leaving too"
    if refusal.planned:
        return f"{misfit_text(refusal.misfit)}, with {listing(refusal.planned, 2)} planned there"
    return misfit_text(refusal.misfit)


def own_settings_ignored_text(why: OwnSettingsIgnored) -> str:
    if why.fixed_spec:
        return f"autoscaling is off for its specification {why.fixed_spec}"
    return f"add-on {why.old_addon} is too old for them"
