"""Why a node stays or goes, and when."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from sandbox.autoscalers import scale_in
from sandbox.autoscalers.reasons import GKE_IDS, LABELS, Blocker, Reason
from sandbox.autoscalers.review import rates_in_words
from sandbox.events import Event, EventType
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.kinds import Life, Node, node_ref, pod_ref
from sandbox.model.text import count, listing
from sandbox.model.times import length, moment

MOST_ROWS = 200

# Where the CCE page is unclear and our reading decides.
_CCE_READINGS = {
    Reason.NOT_SAFE: "The page does not name the non-scale label; we read it as safe-to-evict: false.",
    Reason.BUDGET: 'We read the page\'s "reliability policies" as a budget with no disruption left.',
    Reason.NOT_REPLICATED: "Pods without a controller are not on the page; CCE's manual says that they block.",
    Reason.SYSTEM_POD: "On CCE a budget does not free a kube-system pod, as it does upstream.",
}


def headline(view: View, node: Node, thorough: bool = True) -> Line:
    """A few words for a list. Without `thorough` only the last scan's verdict is used, which costs nothing."""
    now, autoscaler = view.state.now, view.autoscaler
    if node.coming:
        return Line(
            f"booting, ready in {length(node.due_s - now)}"
            if node.due_s and node.life is Life.BOOTING
            else "not registering",
            Tone.WAIT,
        )
    if node.leaving:
        return Line(
            "draining" if node.due_s is None else f"deleting, gone in {length(node.due_s - now)}",
            Tone.WAIT,
        )
    prefix = (
        "unavailable, " * (not node.ready)
        or "draining, " * (node.name in view.state.emptying)
        or "cordoned, " * node.cordoned
    )
    goes_s = view.forecast.goes.get(node.name) if view.forecast else None
    if node.name in autoscaler.unneeded:
        unneeded = f"unneeded for {length(now - autoscaler.unneeded[node.name].since_s)}"
        return Line(
            prefix + (unneeded if goes_s is None else f"goes at {moment(goes_s)}"), Tone.GOOD
        )
    last = autoscaler.blocked.get(node.name)
    reasons = (
        [blocker.reason for blocker in view.review.blockers(node.name)]
        if thorough
        else [last.reason if last else Reason.NOT_EXAMINED]
    )
    if goes_s is not None and reasons[0] in (Reason.NOT_EXAMINED, Reason.RECHECK):
        return Line(f"{prefix}goes at {moment(goes_s)}", Tone.GOOD)
    # A busy node is no puzzle, whatever else would hold it.
    plain = next(
        (
            reason
            for reason in reasons
            if reason in (Reason.BUSY, Reason.NOT_AUTOSCALED, Reason.NOT_EXAMINED)
        ),
        None,
    )
    text = LABELS[plain or reasons[0]] + (
        f", {len(reasons) - 1} more" if len(reasons) > 1 and not plain else ""
    )
    if goes_s is not None:
        return Line(
            f"{prefix or text + '; '}goes at {moment(goes_s)}"
            if plain
            else f"{prefix}{text}" + ", for now" * (len(text) < 14),
            Tone.PLAIN,
        )
    return Line(prefix + text, Tone.BAD if not plain or not node.ready else Tone.PLAIN)


def _tone_of(reason: Reason) -> Tone:
    return Tone.WAIT if reason in (Reason.RECHECK, Reason.NOT_EXAMINED) else Tone.BAD


def blocker_lines(view: View, node: Node, most_of_a_reason: int | None = None) -> Iterator[Line]:
    for reason, group in groupby(view.review.blockers(node.name), attrgetter("reason")):
        blockers = list(group)
        shown = blockers[:most_of_a_reason]
        yield from (
            Line(view.review.sentence(node.name, blocker), _tone_of(reason), 1) for blocker in shown
        )
        if left := len(blockers) - len(shown):
            yield Line(f"and {count(left, 'more pod')}: {LABELS[reason]} (--all)", Tone.DIM, 2)


def present_blockers(view: View, node: Node) -> list[Blocker]:
    """An unneeded node has none, unless something has changed since the last scan."""
    return view.review.blockers(node.name) or view.review.holding(node.name)


def _next_reset(events: list[Event], node: Node, now_s: int) -> Event | None:
    return next(
        (
            e
            for e in events
            if e.kind is EventType.NEEDED and e.data["node"] == node.name and e.at >= now_s
        ),
        None,
    )


def outlook(view: View, node: Node) -> list[Line]:
    forecast, state = view.forecast, view.state
    if not forecast:
        return []
    scripted = state.played < len(state.setup.timeline) or any(
        fault.until_s for fault in state.faults
    )
    held = [blocker.reason for blocker in view.review.holding(node.name)]
    end = forecast.end.autoscaler
    if node.name in forecast.goes:
        at = moment(forecast.goes[node.name])
        if scripted:
            text = f"It goes at {at}, given the events to come."
        else:
            text = (
                f"It is held now, but goes at {at}."
                if held
                else f"It goes at {at}, if nothing else changes."
            )
    elif not forecast.settled:
        text = "It does not go within a simulated day."
    elif not held and (reset := _next_reset(forecast.events, node, state.now)):
        text = f"It never goes. At {moment(reset.at)} it is needed again: {reset.message.partition(': ')[2]}."
    elif blocker := end.blocked.get(node.name):
        reason = LABELS[blocker.reason]
        text = (
            f"As things stand it never goes: {reason}."
            if blocker.reason in held
            else f"It never goes: later it is held ({reason})."
        )
    else:
        text = f"As things stand it never goes: {'a minimum' if node.name in end.unneeded else 'scale-in does not run'}."
    return [Line(text, Tone.HEAD)]


def explain_node(view: View, node: Node, whole: bool = True) -> list[Line]:
    """Its checklist. With `whole`, also its drain plan and the other nodes' refusals."""
    now = view.state.now
    if node.coming:
        planned = [key for key, name in view.autoscaler.promised.items() if name == node.name]
        lines = [
            headline(view, node),
            Line(f"Ordered at {moment(node.created_s or 0)}", link=view.state.log.latest(node.ref)),
        ]
        return lines + [
            Line(f"{pod_ref(key).short} is planned on it", link=pod_ref(key))
            for key in planned[:MOST_ROWS]
        ]
    if node.leaving:
        left = [pod.name for pod in view.cluster.pods_on(node.name) if not pod.daemon_or_mirror]
        cause = view.state.log.get(view.state.log.latest(node.ref) or -1)
        return [
            headline(view, node),
            *[Line(f"Still on it: {listing(left)}")] * bool(left),
            *(Line(f"{moment(e.at)}  {e.message}", link=e.id) for e in [cause] if e),
        ]

    blockers = present_blockers(view, node)
    lines = outlook(view, node) + _passed(view, node, {blocker.reason for blocker in blockers})
    for blocker in blockers[:MOST_ROWS]:
        link = pod_ref(blocker.pod) if blocker.pod in view.cluster.pods else None
        lines.append(
            Line(view.review.sentence(node.name, blocker), _tone_of(blocker.reason), link=link)
        )
        if whole and view.state.by_pod and blocker.reason in GKE_IDS:
            lines.append(Line(GKE_IDS[blocker.reason], Tone.DIM, 1))
    plan = view.review.plan(node.name)
    if not plan.stuck:
        homes = list({home: None for _, home in plan.moves})
        idle = "it is idle: no pod needs a new home"
        own = sum(pod.node == node.name for pod, _ in plan.moves)
        pods = f"its {count(own, 'pod')}" + f", and {len(plan.moves) - own} planned on it," * (
            own < len(plan.moves)
        )
        lines.append(Line(f"{pods} would fit on {listing(homes)}" if homes else idle, Tone.GOOD))
    if node.name in view.autoscaler.unneeded and blockers:
        lines.append(Line("the next scan will see that, and reset its timer", Tone.WAIT))
    elif node.name in view.autoscaler.unneeded:
        waits = [
            wait
            for wait in scale_in.timed_waits(node, view.cluster, view.autoscaler)
            if (wait.until_s or 0) > now
        ]
        if waits and not waits[0].own:
            lines.append(Line("its own time is up, but:", Tone.GOOD))
        for wait in waits or [view.waits[node.name]]:
            until = (
                f", until {moment(wait.until_s)} ({length(wait.until_s - now)})"
                if wait.until_s
                else ""
            )
            lines.append(Line(f"waits for {wait.what}{until}", Tone.WAIT))
    if (pool := view.cluster.pools.get(node.pool)) and (
        idle_why := view.autoscaler.why_own_settings_idle(pool)
    ):
        lines.append(Line(f"its pool's own conditions do not apply: {idle_why}", Tone.WAIT))
    return lines + (_details(view, node) if whole else [])


def _passed(view: View, node: Node, reasons: set[Reason]) -> list[Line]:
    lines = []
    clock = scale_in.clock_of(node, view.cluster, view.autoscaler)
    if not node.ready and view.autoscaler.profile.unready_by_its_own_clock:
        since = f" since {moment(clock.since_s)}" if clock else ""
        lines.append(Line(f"unavailable{since}, so its allocation rate does not count", Tone.GOOD))
    elif Reason.BUSY not in reasons:
        lines.append(Line(rates_in_words(view.checks, view.review.state(node.name)), Tone.GOOD))
    if not reasons & {Reason.PROTECTED, Reason.MIN_SIZE, Reason.NOT_AUTOSCALED}:
        lines.append(Line("not protected; its pool may shrink", Tone.GOOD))
    return lines


def _details(view: View, node: Node) -> list[Line]:
    review, lines = view.review, []
    plan = review.plan(node.name)
    if plan.stuck:
        lines += [Line(""), Line(f"Why no other node takes {plan.stuck.name}", Tone.HEAD)]
        refusals = list(review.refusals(node.name).items())
        lines += [
            Line(f"{name}: {why}", link=node_ref(name)) for name, why in refusals[:MOST_ROWS]
        ] or [Line("there is no other node")]
        lines += [Line(f"and {len(refusals) - MOST_ROWS:,} more", Tone.DIM)] * (
            len(refusals) > MOST_ROWS
        )
    elif plan.moves:
        lines += [Line(""), Line("Drain plan", Tone.HEAD)]
        lines += [
            Line(f"{pod.name} ({pod.shape.request}) → {home}", link=node_ref(home))
            for pod, home in plan.moves
        ]
    notes = (
        [_CCE_READINGS.get(b.reason, "") for b in review.blockers(node.name)]
        if view.autoscaler.profile.name == "cce"
        else []
    )
    if view.state.by_pod:
        notes.append(
            "The threshold and its time are assumed. You pay by pod, so a node that goes saves you nothing."
        )
    facts = [node.machine, f"{node.allocatable} allocatable", node.zone, *map(str, node.taints)]
    return [
        *lines,
        Line(""),
        Line(" · ".join(filter(None, facts)), Tone.DIM),
        *(Line(note, Tone.DIM) for note in dict.fromkeys(notes) if note),
    ]
