"""Why a node stays or goes, and when: a few words for a list, or its whole checklist."""

from collections.abc import Iterator
from itertools import groupby, islice

from sandbox.autoscalers.profiles.cce import CCE
from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.autoscalers.scale_in.facts import NeededAgain
from sandbox.autoscalers.scale_in.waits import clock_of, running_waits
from sandbox.cluster.pods import Pod
from sandbox.events import Event
from sandbox.explain.autoscaler.scale_in import (
    GKE_IDS,
    LABELS,
    blocker_text,
    no_home_text,
    own_settings_ignored_text,
    reading_text,
    wait_text,
)
from sandbox.explain.events import told
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.kinds import Life, Node, Ref, node_ref, pod_ref
from sandbox.model.text import count, listing
from sandbox.model.times import length, moment

MOST_ROWS = 200
_ROOMY_HEADLINE = 14  # columns; a longer one has no room for ", for now"

# Time alone lifts these.
_PASSING = (Reason.RECHECK, Reason.NOT_EXAMINED)
# A node with one of these is no puzzle, whatever else would block it.
_UNREMARKABLE = (Reason.BUSY, Reason.NOT_AUTOSCALED, Reason.NOT_EXAMINED)

# By profile, where its source is unclear and our reading decides.
_READINGS = {
    CCE: {
        Reason.NOT_SAFE: (
            "The page does not name the non-scale label; we read it as safe-to-evict: false."
        ),
        Reason.BUDGET: (
            'We read the page\'s "reliability policies" as a budget with no disruption left.'
        ),
        Reason.NOT_REPLICATED: (
            "Pods without a controller are not on the page; CCE's manual says that they block."
        ),
        Reason.SYSTEM_POD: "On CCE a budget does not free a kube-system pod, as it does upstream.",
    }
}
_BILLED_BY_POD = (
    "The threshold and its time are assumed. You pay by pod, so a node that goes saves you nothing."
)

# For lists


def headline(view: View, node: Node, thorough: bool = True) -> Line:
    """Without `thorough` only the last scan's verdict is used, which costs nothing."""
    now_s = view.state.now
    if node.coming or node.leaving:
        return Line(_in_transit(node, now_s), Tone.WAIT)
    prefix = _condition_prefix(view, node)
    goes_s = view.goes_s(node.name)
    unneeded = view.autoscaler.unneeded.get(node.name)
    if unneeded and goes_s is None:
        return Line(f"{prefix}unneeded for {length(now_s - unneeded.since_s)}", Tone.GOOD)
    reasons = _reasons(view, node, thorough)
    if goes_s is not None and (unneeded or reasons[0] in _PASSING):
        return Line(f"{prefix}goes at {moment(goes_s)}", Tone.GOOD)

    for reason in reasons:
        if reason in _UNREMARKABLE:
            return _unremarkable_headline(node, LABELS[reason], prefix=prefix, goes_s=goes_s)
    text = LABELS[reasons[0]]
    if len(reasons) > 1:
        text += f", {len(reasons) - 1} more"
    if goes_s is None:
        return Line(prefix + text, Tone.BAD)
    if len(text) < _ROOMY_HEADLINE:
        text += ", for now"
    return Line(prefix + text)


def _unremarkable_headline(node: Node, label: str, *, prefix: str, goes_s: int | None) -> Line:
    if goes_s is not None:
        opening = prefix or f"{label}; "
        return Line(f"{opening}goes at {moment(goes_s)}")
    if not node.ready:
        return Line(prefix + label, Tone.BAD)
    return Line(prefix + label)


def _in_transit(node: Node, now_s: int) -> str:
    if node.life is Life.BOOTING and node.due_s:
        return f"booting, ready in {length(node.due_s - now_s)}"
    if node.coming:
        return "not registering"
    if node.due_s is None:
        return "draining"
    return f"deleting, gone in {length(node.due_s - now_s)}"


def _condition_prefix(view: View, node: Node) -> str:
    if not node.ready:
        return "unavailable, "
    if node.name in view.state.emptying:
        return "draining, "
    if node.cordoned:
        return "cordoned, "
    return ""


def _reasons(view: View, node: Node, thorough: bool) -> list[Reason]:
    if node.name in view.autoscaler.unneeded:
        return []
    if thorough:
        return [blocker.reason for blocker in view.review.blockers(node.name)]
    if last := view.autoscaler.blocked.get(node.name):
        return [last.reason]
    return [Reason.NOT_EXAMINED]


def wait_line(view: View, node: Node) -> Line | None:
    """What an unneeded node waits for, indented to stand under its name."""
    wait = view.waits.get(node.name)
    if not wait:
        return None
    return Line(f"waits for {wait_text(wait)}", Tone.WAIT, 1)


def blocker_lines(view: View, node: Node, most_of_a_reason: int | None = None) -> Iterator[Line]:
    for reason, group in groupby(view.review.blockers(node.name), lambda blocker: blocker.reason):
        blockers = list(group)
        shown = blockers[:most_of_a_reason]
        for blocker in shown:
            yield _blocker_line(view, node, blocker)._replace(indent=1)
        if left_out := len(blockers) - len(shown):
            yield Line(f"and {count(left_out, 'more pod')}: {LABELS[reason]} (--all)", Tone.DIM, 2)


def _blocker_line(view: View, node: Node, blocker: Blocker) -> Line:
    text = blocker_text(view.review.evidence(node.name, blocker))
    if blocker.reason in _PASSING:
        return Line(text, Tone.WAIT)
    return Line(text, Tone.BAD)


def latest_event(view: View, ref: Ref) -> Event | None:
    log = view.state.log
    return log.get(log.latest(ref) or -1)


def event_line(event: Event) -> Line:
    return Line(f"{moment(event.at)}  {told(event.fact).message}", link=event.id)


def rows_left_out(rows: int) -> Iterator[Line]:
    """The line that ends a list of so many rows, if it was cut short."""
    if rows > MOST_ROWS:
        yield Line(f"and {rows - MOST_ROWS:,} more", Tone.DIM)


# The checklist


def explain_node(view: View, node: Node, whole: bool = True) -> list[Line]:
    """With `whole`, also its drain plan or the other nodes' refusals."""
    if node.coming:
        return list(_coming(view, node))
    if node.leaving:
        return list(_leaving(view, node))
    # An unneeded node has no blocker, unless something has changed since the last scan.
    blockers = view.review.blockers(node.name) or view.review.if_examined(node.name)
    lines = []
    if view.forecast:
        lines.append(Line(_outlook(view, node, view.forecast), Tone.HEAD))
    lines += _checks_passed(view, node, {blocker.reason for blocker in blockers})
    lines += _checks_failed(view, node, blockers, with_ids=whole and view.state.by_pod)
    lines += _new_homes(view, node)
    if node.name in view.autoscaler.unneeded:
        if blockers:
            lines.append(Line("the next scan will see that, and reset its timer", Tone.WAIT))
        else:
            lines += _waits(view, node)
    pool = view.cluster.pools.get(node.pool)
    if pool and (ignored := view.autoscaler.own_settings_ignored(pool)):
        why = own_settings_ignored_text(ignored)
        lines.append(Line(f"its pool's own conditions do not apply: {why}", Tone.WAIT))
    if whole:
        lines += _drain_plan(view, node)
        lines += _footnotes(view, node)
    return lines


def _coming(view: View, node: Node) -> Iterator[Line]:
    yield headline(view, node)
    yield Line(f"Ordered at {moment(node.created_s or 0)}", link=view.state.log.latest(node.ref))
    planned = (key for key, home in view.autoscaler.promised.items() if home == node.name)
    for ref in map(pod_ref, islice(planned, MOST_ROWS)):
        yield Line(f"{ref.short} is planned on it", link=ref)


def _leaving(view: View, node: Node) -> Iterator[Line]:
    yield headline(view, node)
    left = [pod.name for pod in view.cluster.pods_on(node.name) if not pod.daemon_or_mirror]
    if left:
        yield Line(f"Still on it: {listing(left)}")
    if cause := latest_event(view, node.ref):
        yield event_line(cause)


def _outlook(view: View, node: Node, forecast: Forecast) -> str:
    reasons = [blocker.reason for blocker in view.review.if_examined(node.name)]
    if node.name in forecast.goes:
        at = moment(forecast.goes[node.name])
        if _has_events_to_come(view):
            return f"It goes at {at}, given the events to come."
        if reasons:
            return f"It is held now, but goes at {at}."
        return f"It goes at {at}, if nothing else changes."
    if not forecast.settled:
        return "It does not go within a simulated day."
    if not reasons and (reset := _next_reset(view, node, forecast)):
        return f"It never goes. {reset}."

    in_the_end = View(forecast.end).autoscaler
    blocker = in_the_end.blocked.get(node.name)
    if blocker and blocker.reason in reasons:
        return f"As things stand it never goes: {LABELS[blocker.reason]}."
    if blocker:
        return f"It never goes: later it is held ({LABELS[blocker.reason]})."
    if node.name in in_the_end.unneeded:
        return "As things stand it never goes: a minimum."
    return "As things stand it never goes: scale-in does not run."


def _has_events_to_come(view: View) -> bool:
    state = view.state
    return state.played < len(state.setup.timeline) or any(fault.until_s for fault in state.faults)


def _next_reset(view: View, node: Node, forecast: Forecast) -> str | None:
    for event in forecast.events:
        fact = event.fact
        if isinstance(fact, NeededAgain) and fact.node == node.name and event.at >= view.state.now:
            return f"At {moment(event.at)} it is needed again: {blocker_text(fact.evidence)}"
    return None


def _checks_passed(view: View, node: Node, reasons: set[Reason]) -> Iterator[Line]:
    if not view.checks.rate_counts(node):
        unavailable = "unavailable"
        if clock := clock_of(view.situation, node):
            unavailable += f" since {moment(clock.since_s)}"
        yield Line(f"{unavailable}, so its allocation rate does not count", Tone.GOOD)
    elif Reason.BUSY not in reasons:
        yield Line(reading_text(view.checks.reading(view.review.state(node.name))), Tone.GOOD)
    if reasons.isdisjoint((Reason.PROTECTED, Reason.MIN_SIZE, Reason.NOT_AUTOSCALED)):
        yield Line("not protected; its pool may shrink", Tone.GOOD)


def _checks_failed(
    view: View, node: Node, blockers: list[Blocker], *, with_ids: bool
) -> Iterator[Line]:
    for blocker in blockers[:MOST_ROWS]:
        line = _blocker_line(view, node, blocker)
        if blocker.pod in view.cluster.pods:
            line = line._replace(link=pod_ref(blocker.pod))
        yield line
        if with_ids and blocker.reason in GKE_IDS:
            yield Line(GKE_IDS[blocker.reason], Tone.DIM, 1)


def _new_homes(view: View, node: Node) -> Iterator[Line]:
    moves, stuck = view.review.plan(node.name)
    if stuck:
        return
    if not moves:
        yield Line("it is idle: no pod needs a new home", Tone.GOOD)
        return
    own = sum(pod.node == node.name for pod, _ in moves)
    pods = f"its {count(own, 'pod')}"
    if own < len(moves):
        pods += f", and {len(moves) - own} planned on it,"
    homes = list(dict.fromkeys(home for _, home in moves))
    yield Line(f"{pods} would fit on {listing(homes)}", Tone.GOOD)


def _waits(view: View, node: Node) -> Iterator[Line]:
    running = running_waits(view.situation, node)
    if running and not running[0].own:
        yield Line("its own time is up, but:", Tone.GOOD)
    for wait in running or [view.waits[node.name]]:
        text = f"waits for {wait_text(wait)}"
        if wait.until_s:
            text += f" ({length(wait.until_s - view.state.now)})"
        yield Line(text, Tone.WAIT)


def _drain_plan(view: View, node: Node) -> Iterator[Line]:
    moves, stuck = view.review.plan(node.name)
    if stuck:
        yield from _refusals(view, node, stuck)
    elif moves:
        yield Line("")
        yield Line("Drain plan", Tone.HEAD)
        for pod, home in moves:
            yield Line(f"{pod.name} ({pod.shape.request}) → {home}", link=node_ref(home))


def _refusals(view: View, node: Node, stuck: Pod) -> Iterator[Line]:
    yield Line("")
    yield Line(f"Why no other node takes {stuck.name}", Tone.HEAD)
    refusals = view.review.refusals(node.name)
    if not refusals:
        yield Line("there is no other node")
    for name, refusal in islice(refusals.items(), MOST_ROWS):
        yield Line(f"{name}: {no_home_text(refusal)}", link=node_ref(name))
    yield from rows_left_out(len(refusals))


def _footnotes(view: View, node: Node) -> Iterator[Line]:
    traits = [node.machine, f"{node.allocatable} allocatable", node.zone, *map(str, node.taints)]
    yield Line("")
    yield Line(" · ".join(filter(None, traits)), Tone.DIM)
    readings = _READINGS.get(view.autoscaler.profile, {})
    for reason in dict.fromkeys(blocker.reason for blocker in view.review.blockers(node.name)):
        if reason in readings:
            yield Line(readings[reason], Tone.DIM)
    if view.state.by_pod:
        yield Line(_BILLED_BY_POD, Tone.DIM)
