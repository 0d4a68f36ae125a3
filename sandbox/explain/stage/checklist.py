"""Why a node stays or a pod waits, as a few short checks that a room can read."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sandbox.autoscalers.reasons import (
    BackoffCause,
    Blocker,
    Circumstance,
    Reason,
    Refusal,
    Wait,
    WaitKind,
)
from sandbox.autoscalers.scale_in.evidence import BlockingPod, Evidence
from sandbox.autoscalers.scale_in.facts import ScaledIn
from sandbox.autoscalers.scale_in.waits import clock_of, running_waits
from sandbox.autoscalers.scale_out.facts import OrderRefused, ScaledOut
from sandbox.autoscalers.scale_out.orders import (
    Candidate,
    Considered,
    Contender,
    Everywhere,
    Excluded,
)
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.cluster.pods import Pod
from sandbox.engine.upgrading import has_replacement
from sandbox.events import Fact
from sandbox.explain import pods
from sandbox.explain.autoscaler import scale_out
from sandbox.explain.autoscaler.scale_in import (
    blocker_label,
    blocker_text,
    clock_name,
    reading_text,
    wait_subject,
)
from sandbox.explain.countdowns import CountdownKind
from sandbox.explain.events import told
from sandbox.explain.lines import RuleLink, Tone, table
from sandbox.explain.nodes import drain_failure_text, latest_event
from sandbox.explain.refusals import eviction_text
from sandbox.explain.stage.amounts import request_text
from sandbox.explain.stage.fits import is_too_small, promised_pods, why_chosen
from sandbox.explain.stage.upgrade import Turn, turn_of
from sandbox.explain.stage.verdicts import has_events_to_come, leaves_s, own_time_s
from sandbox.explain.view import View
from sandbox.kinds import Life, Node
from sandbox.model.quantity import show_bytes
from sandbox.model.text import count, listing, money
from sandbox.model.times import length

_MOST_OF_A_REASON = 2
_MOST_POOLS = 4
# These are no failure: a setting, or the node's own use, keeps it.
_BLAMELESS = {
    Reason.PROTECTED: "It is protected",
    Reason.BUSY: "It is busy",
    Reason.NOT_AUTOSCALED: "It is not autoscaled",
    Reason.MIN_SIZE: "Its pool cannot shrink",
    Reason.UNREADY_DISABLED: "Unavailable nodes are kept",
    Reason.RECHECK: "It waits to be checked again",
    Reason.NOT_EXAMINED: "It has not been examined",
}


class Check(NamedTuple):
    tone: Tone  # good if passed, bad if failed, wait for what time or a setting decides
    claim: str
    detail: str = ""
    rule: RuleLink | None = None


class Checklist(NamedTuple):
    title: str
    checks: list[Check]
    outlook: list[str]
    fixable: bool = False


def node_checklist(view: View, node: Node) -> Checklist:
    if node.coming:
        return _coming_checklist(view, node)
    if node.leaving:
        return _leaving_checklist(view, node)
    if turn := turn_of(view, node):
        return _upgrade_checklist(view, node, turn)
    blockers = view.review.blockers(node.name) or view.review.if_examined(node.name)
    reasons = {blocker.reason for blocker in blockers}
    blameless = [blocker for blocker in blockers if blocker.reason in _BLAMELESS]
    blameless.sort(key=lambda blocker: blocker.reason is not Reason.PROTECTED)
    checks = [_blameless_check(view, node, blocker) for blocker in blameless]
    of_pods = [blocker for blocker in blockers if blocker.reason not in _BLAMELESS]

    if Reason.BUSY in reasons:
        checks += _lesser_blockers(view, of_pods)
    else:
        checks.append(_usage_check(view, node))
        checks += _homes_check(view, node)
        checks += _pod_checks(view, node, of_pods)
        if failure := drain_failure_text(view, node):
            checks.append(Check(Tone.BAD, "Its drain would fail", failure, RuleLink(Reason.BUDGET)))

    going = node.name in view.autoscaler.unneeded and not blockers
    if going:
        checks += _wait_checks(view, node)
    outlook = [*_outlook(view, node, going=going), _cost(view, node)]
    title = f"Why {node.name} {'has not left yet' if going else 'stays'}"
    return Checklist(title, checks, outlook, fixable=bool(of_pods) and Reason.BUSY not in reasons)


def _coming_checklist(view: View, node: Node) -> Checklist:
    ordered = f"{length(view.state.now - (node.created_s or 0))} ago"
    checks = [Check(Tone.GOOD, "It has been ordered", ordered, RuleLink("pending"))]
    if node.life is Life.BOOTING and node.due_s:
        ready = f"Ready {view.time_until(node.due_s)}"
        checks.append(Check(Tone.WAIT, "It is starting", ready, RuleLink(CountdownKind.BOOT)))
    else:
        rule = RuleLink(BackoffCause.NEVER_REGISTERED)
        checks.append(Check(Tone.BAD, "It does not register", "so no pod can use it", rule))
    planned = [pod.name for pod in promised_pods(view).get(node.name, ())]
    outlook = [f"It will take {listing(planned)}."] if planned else []
    return Checklist(f"Why {node.name} is not here yet", checks, outlook)


def _upgrade_checklist(view: View, node: Node, turn: Turn) -> Checklist:
    checks = list(_replacement_checks(view, turn))
    if turn.is_draining:
        checks.append(Check(Tone.GOOD, "It is cordoned", "and its pods are being evicted"))
    for pod, refusal in turn.refused[:_MOST_OF_A_REASON]:
        claim = f"{pod.name} cannot be evicted"
        checks.append(Check(Tone.BAD, claim, eviction_text(refusal), RuleLink(Reason.BUDGET)))
    title = f"The upgrade of {node.name}"
    return Checklist(title, checks, [_cost(view, node)], fixable=bool(turn.refused))


def _replacement_checks(view: View, turn: Turn) -> Iterator[Check]:
    swap = turn.swap
    if turn.fault:
        yield Check(Tone.BAD, "No replacement can be ordered", f"because of the fault {turn.fault}")
    elif not swap.new:
        return
    elif not has_replacement(view.state, swap):
        yield Check(Tone.WAIT, "Its replacement has been removed", "another will be ordered")
    elif turn.is_draining:
        yield Check(Tone.GOOD, "Its replacement is Ready", swap.new)
    else:
        yield Check(Tone.WAIT, "Its replacement is starting", swap.new)


def _leaving_checklist(view: View, node: Node) -> Checklist:
    checks = []
    event = latest_event(view, node.ref)
    if event and isinstance(event.fact, ScaledIn):
        fact = event.fact
        claim = f"It was {clock_name(fact.unavailable)} long enough"
        rule = RuleLink(WaitKind.UNAVAILABLE_TIME if fact.unavailable else WaitKind.UNNEEDED_TIME)
        checks.append(Check(Tone.GOOD, claim, f"for {length(fact.waited_s)}", rule))
    elif event:
        checks.append(Check(Tone.GOOD, told(event.fact).message))
    left = [pod.name for pod in view.cluster.pods_on(node.name) if not pod.daemon_or_mirror]
    if left:
        rule = RuleLink(CountdownKind.DRAIN_LIMIT)
        checks.append(Check(Tone.WAIT, "Its pods must stop first", listing(left), rule))
    elif node.due_s:
        gone = f"gone {view.time_until(node.due_s)}"
        checks.append(
            Check(Tone.WAIT, "It is being deleted", gone, RuleLink(CountdownKind.DELETION))
        )
    return Checklist(f"Why {node.name} leaves", checks, [_cost(view, node)])


def _blameless_check(view: View, node: Node, blocker: Blocker) -> Check:
    detail = blocker_text(view.review.evidence(node.name, blocker))
    return Check(Tone.WAIT, _BLAMELESS[blocker.reason], detail, RuleLink(blocker.reason))


def _lesser_blockers(view: View, blockers: list[Blocker]) -> Iterator[Check]:
    """Those of a busy node, which decide nothing yet."""
    if any(blocker.reason is not Reason.NO_PLACE for blocker in blockers):
        labels = list(dict.fromkeys(blocker_label(blocker) for blocker in blockers))
        claim = "Even under-used, it would stay"
        yield Check(Tone.WAIT, claim, listing(labels), RuleLink(blockers[0].reason))


def _usage_check(view: View, node: Node) -> Check:
    if not view.checks.rate_counts(node):
        rule = RuleLink(WaitKind.UNAVAILABLE_TIME)
        return Check(Tone.GOOD, "It is unavailable", "so its requests do not count", rule)
    reading = view.checks.reading(view.review.state(node.name))
    return Check(Tone.GOOD, "It is under-used", reading_text(reading), RuleLink(Reason.BUSY))


def _homes_check(view: View, node: Node) -> Iterator[Check]:
    moves, stuck = view.review.plan(node.name)
    rule = RuleLink(Reason.NO_PLACE)
    if moves and not stuck:
        homes = list(dict.fromkeys(home for _, home in moves))
        yield Check(Tone.GOOD, "Its pods would fit elsewhere", f"such as on {listing(homes)}", rule)
    elif not stuck:
        yield Check(Tone.GOOD, "It is idle", "no pod has to move", rule)


def _pod_checks(view: View, node: Node, blockers: list[Blocker]) -> Iterator[Check]:
    for reason, group in groupby(blockers, lambda blocker: blocker.reason):
        alike = list(group)
        for blocker in alike[:_MOST_OF_A_REASON]:
            evidence = view.review.evidence(node.name, blocker)
            yield Check(Tone.BAD, *_accusation(evidence), rule=_rule_of(blocker))
        if others := len(alike[_MOST_OF_A_REASON:]):
            yield Check(Tone.BAD, f"Likewise {count(others, 'more pod')}", rule=RuleLink(reason))


def _rule_of(blocker: Blocker) -> RuleLink:
    if blocker.circumstance is Circumstance.THIRD_PARTY_CONTROLLER:
        return RuleLink("third-party")
    return RuleLink(blocker.reason)


def _accusation(evidence: Evidence) -> tuple[str, str]:
    pod = evidence.pod
    if pod is None:
        return blocker_text(evidence), ""
    claim, detail = _accusation_of(pod, evidence)
    if pod.node and pod.node != evidence.node:
        detail += f"; it is planned to move here from {pod.node}"
    return f"{pod.ref.name} {claim}", detail


def _accusation_of(pod: BlockingPod, evidence: Evidence) -> tuple[str, str]:
    match evidence.reason:
        case Reason.NOT_REPLICATED if pod.owner:
            return "has a third-party controller", f"its {pod.owner.kind} may not recreate it"
        case Reason.NOT_REPLICATED:
            return "is a bare pod", "nothing would recreate it"
        case Reason.SYSTEM_POD if evidence.circumstance is Circumstance.WITHOUT_BUDGET:
            return "is a kube-system pod", "it has no disruption budget"
        case Reason.SYSTEM_POD:
            return "is a kube-system pod", "this autoscaler moves none"
        case Reason.NOT_SAFE:
            return "asks not to be evicted", "safe-to-evict: false"
        case Reason.ON_COMPLETION:
            return "must finish first", "safe-to-evict: on-completion"
        case Reason.LOCAL_STORAGE:
            return "keeps data on the node", f"in {listing(evidence.volumes)}"
        case Reason.BUDGET if evidence.allowance and evidence.allowance.allowed:
            return "may not be evicted", "other nodes have used its disruption budget"
        case Reason.BUDGET if evidence.allowance:
            return "may not be evicted", "its disruption budget allows none"
        case Reason.NO_PLACE:
            return "fits on no other node", f"it asks for {pod.request}"
    return "blocks it", blocker_label(evidence)


def _wait_checks(view: View, node: Node) -> Iterator[Check]:
    running = running_waits(view.situation, node)
    if not any(wait.own for wait in running):
        waited = f"more than {length(own_time_s(view, node))}"
        yield Check(
            Tone.GOOD, "It has waited long enough", waited, RuleLink(WaitKind.UNNEEDED_TIME)
        )
    for wait in running or [view.waits[node.name]]:
        yield _wait_check(view, node, wait)


def _wait_check(view: View, node: Node, wait: Wait) -> Check:
    rule = RuleLink(wait.cooldown or wait.kind)
    clock = clock_of(view.situation, node)
    if wait.own and clock:
        setting = length(own_time_s(view, node))
        whole = length(clock.due_s - clock.since_s)
        detail = f"{whole} with the wait for a scan"
        return Check(Tone.WAIT, f"It must stay so for {setting}", detail, rule)
    detail = ""
    if wait.until_s:
        detail = f"another {length(wait.until_s - view.state.now)}"
    return Check(Tone.WAIT, f"It waits for {wait_subject(wait)}", detail, rule)


def _outlook(view: View, node: Node, going: bool) -> Iterator[str]:
    if going and (at_s := leaves_s(view, node)) is not None:
        if at_s == view.goes_s(node.name):
            yield f"It leaves {view.time_until(at_s)}."
        else:
            yield f"It may leave {view.time_until(at_s)} at the earliest."
    elif not view.forecast or has_events_to_come(view):
        return
    elif (at_s := view.goes_s(node.name)) is not None:
        yield f"That will pass: it leaves {view.time_until(at_s)}."
    elif view.forecast.settled:
        yield "If nothing changes, it never leaves."


def _cost(view: View, node: Node) -> str:
    if view.state.by_pod:
        return "You pay by pod, not for this node."
    price = view.state.meter.prices.node(node)
    cost = f"It costs {money(price.hourly * MONTH_HOURS)}/month"
    if price.stand_in:
        return f"{cost} (assumed)."
    return f"{cost}."


def pod_checklist(view: View, pod: Pod) -> Checklist:
    """For a pending pod."""
    answers = _answers_to(view, pod)[:_MOST_POOLS]
    misfit = Check(Tone.BAD, "It fits on no node", view.scheduler_says(pod), RuleLink("pending"))
    helped = any(answer.tone is Tone.GOOD for answer in answers)
    outlook = [f"It asks for {pod.shape.request}.", *_pod_outlook(view, pod)]
    return Checklist(f"Why {pod.name} waits", [misfit, *answers], outlook, fixable=not helped)


def _answers_to(view: View, pod: Pod) -> list[Check]:
    if not view.scales_out_for_pods or pod not in view.review.scratch.waiting:
        return [Check(line.tone, line.text) for line in pods.why_no_new_node(view, pod)]
    if pod.key not in view.refusals:
        return _pool_checks(view.scale_out.considered, verb="will add")
    refusals = view.refusals[pod.key]
    checks = [_refusal_check(Tone.BAD, candidate, refusal) for candidate, refusal in refusals]
    return checks or [Check(Tone.BAD, scale_out.NO_POOL.capitalize())]


def choice_checklist(fact: Fact) -> Checklist | None:
    """For an order of nodes: what each pool said."""
    if isinstance(fact, OrderRefused) and fact.considered:
        checks = _pool_checks(fact.considered, verb="was asked for")
        cause = scale_out.BACKOFF_CAUSES[fact.cause]
        rest = f"it is not tried again for {length(fact.backoff_s)}"
        checks.insert(1, Check(Tone.BAD, f"The order failed: {cause}", rest, RuleLink(fact.cause)))
        return Checklist(f"Why {fact.pool} did not grow", checks, [])
    if isinstance(fact, ScaledOut) and fact.considered:
        first = fact.placements[:_MOST_OF_A_REASON]
        outlook = [f"{node} will take {listing(names)}." for node, names in first]
        return Checklist(f"Why {fact.pool} grows", _pool_checks(fact.considered, "adds"), outlook)
    return None


def _pool_checks(considered: Considered, verb: str) -> list[Check]:
    return [_considered_check(entry, verb) for entry in considered[:_MOST_POOLS]]


def _considered_check(entry: Contender | Excluded, verb: str) -> Check:
    if isinstance(entry, Excluded):  # no failure, as another pool helps
        return _refusal_check(Tone.WAIT, entry.candidate, entry.refusal)
    name = scale_out.candidate_name(entry.candidate)
    why = scale_out.judgement_text(entry.judgement)
    rule = RuleLink("pool-priority")
    adds = f"{name} {verb} {count(entry.added, 'node')}"
    if entry.chosen:
        return Check(Tone.GOOD, adds, why_chosen(entry), rule)
    if entry.share:
        return Check(Tone.GOOD, adds, scale_out.SIMILAR, RuleLink("balance"))
    return Check(Tone.WAIT, f"{name} could help, but loses", why, rule)


def _refusal_check(tone: Tone, candidate: Candidate | Everywhere, refusal: Refusal) -> Check:
    name = scale_out.candidate_name(candidate)
    rule = RuleLink(refusal.limit.kind if refusal.limit else refusal.kind)
    if refusal.misfit and is_too_small(refusal):
        resource, asked, free, _ = refusal.misfit.shortages[0]
        room = f"{request_text(resource, free)} free, not {request_text(resource, asked)}"
        return Check(tone, f"{name}'s nodes are too small", f"a new one has {room}", rule)
    claim = "No pool can help" if candidate is Everywhere.EVERY_POOL else f"{name} cannot help"
    return Check(tone, claim, scale_out.refusal_text(refusal), rule)


def _pod_outlook(view: View, pod: Pod) -> Iterator[str]:
    forecast = view.forecast
    if not forecast:
        return
    if start := forecast.runs.get(pod.key):
        yield f"It will be running {view.time_until(start.at_s)}."
    elif pod.key in forecast.deleted:
        yield f"It waits until it is deleted, {view.time_until(forecast.deleted[pod.key])}."
    elif forecast.settled and pod.key in forecast.end.cluster.pending:
        yield "If nothing changes, it never runs."


def pod_table(view: View, node: Node) -> list[str]:
    """A heading, and a row for each of the node's pods, the largest first."""
    on_node = sorted(view.cluster.pods_on(node.name), key=lambda pod: -pod.shape.request.cpu_milli)
    rows = [["Its pods", "cpu", "memory"]]
    for pod in on_node:
        request = pod.shape.request
        rows.append([pod.ref.name, f"{request.cpu_milli}m", show_bytes(request.memory_bytes)])
    return table(rows, right=(1, 2))
