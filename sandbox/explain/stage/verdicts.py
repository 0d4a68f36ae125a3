"""A node's standing with the autoscaler, in the few words that fit beside its bar."""

from enum import Enum, auto
from typing import NamedTuple

from sandbox.autoscalers.reasons import Blocker, Circumstance, Reason, Wait, WaitKind
from sandbox.autoscalers.scale_in.waits import clock_of, end_of, running_waits
from sandbox.explain.autoscaler.scale_in import LABELS, blocker_label, wait_subject
from sandbox.explain.stage.upgrade import WAITING_WORDS, Turn, turn_of
from sandbox.explain.view import View
from sandbox.kinds import Life, Node, pod_ref
from sandbox.model.text import count, listing, percent
from sandbox.model.times import length


class Standing(Enum):
    STARTING = auto()
    LEAVING = auto()
    UNNEEDED = auto()
    BLOCKED = auto()
    FAULTY = auto()
    PROTECTED = auto()
    BUSY = auto()
    KEPT = auto()  # by a setting, which is nobody's fault
    UNEXAMINED = auto()


class Period(NamedTuple):
    since_s: int
    until_s: int


class Verdict(NamedTuple):
    """Each text comes in several forms, the longest first."""

    standing: Standing
    words: tuple[str, ...]
    details: tuple[str, ...] = ()
    timer: Period | None = None
    guilty: frozenset[str] = frozenset()  # the keys of the pods that block it


class Group(NamedTuple):
    """The verdict of the last scan, by which a large cluster's nodes are counted."""

    label: str
    standing: Standing


_STANDINGS = {
    Reason.PROTECTED: Standing.PROTECTED,
    Reason.BUSY: Standing.BUSY,
    Reason.NOT_AUTOSCALED: Standing.KEPT,
    Reason.MIN_SIZE: Standing.KEPT,
    Reason.UNREADY_DISABLED: Standing.FAULTY,
    Reason.RECHECK: Standing.UNEXAMINED,
    Reason.NOT_EXAMINED: Standing.UNEXAMINED,
}
_BY_REASON = {
    reason: Group(LABELS[reason], _STANDINGS.get(reason, Standing.BLOCKED)) for reason in Reason
}
_BY_LIFE = {
    Life.BOOTING: Group("starting", Standing.STARTING),
    Life.LOST: Group("not registering", Standing.FAULTY),
    Life.DRAINING: Group("draining", Standing.LEAVING),
    Life.DELETING: Group("being deleted", Standing.LEAVING),
}
_UNNEEDED = Group("unneeded", Standing.UNNEEDED)
_UNAVAILABLE = Group("unavailable", Standing.FAULTY)
_NEVER_SCALED = {
    Circumstance.NO_AUTOSCALER: "no autoscaler runs",
    Circumstance.KARPENTER: "Karpenter manages it",
    Circumstance.DEFAULT_POOL: "its pool never scales",
    Circumstance.FIXED_SPECIFICATION: "autoscaling is off",
}
_SHORT_WAITS = {
    WaitKind.COOLDOWN: "a cooldown",
    WaitKind.NEW_NODE_COOLDOWN: "a cooldown",
    WaitKind.POOL_MINIMUM: "pool minimum",
    WaitKind.LEAST_TOTALS: "a minimum",
    WaitKind.NEXT_SCAN: "a scan",
}


def group_of(view: View, node: Node) -> Group:
    """It costs nothing to look up, so it can be asked of thousands of nodes."""
    if node.life is not Life.UP:
        return _BY_LIFE[node.life]
    if not node.ready:
        return _UNAVAILABLE
    group = _group_by_last_scan(view, node)
    if condition := _condition(view, node):
        return group._replace(label=f"{condition}, {group.label}")
    return group


def _group_by_last_scan(view: View, node: Node) -> Group:
    if node.protected:
        return _BY_REASON[Reason.PROTECTED]
    if blocker := view.autoscaler.blocked.get(node.name):
        if blocker.circumstance is Circumstance.THIRD_PARTY_CONTROLLER:
            return Group(blocker_label(blocker), Standing.BLOCKED)
        return _BY_REASON[blocker.reason]
    if node.name in view.autoscaler.unneeded:
        return _UNNEEDED
    return _BY_REASON[Reason.NOT_EXAMINED]


def verdict_of(view: View, node: Node, thorough: bool = True) -> Verdict:
    """Without `thorough` only the last scan's one blocker is known."""
    if node.coming:
        return _coming(view, node)
    if node.leaving:
        return _leaving(view, node)
    if turn := turn_of(view, node):
        return _in_its_turn(view, turn)
    if node.name in view.autoscaler.unneeded:
        verdict = _unneeded(view, node)
    else:
        verdict = _staying(view, node, _blockers(view, node, thorough))
    return _with_condition(view, node, verdict)


def _in_its_turn(view: View, turn: Turn) -> Verdict:
    if turn.fault:
        return Verdict(Standing.BLOCKED, WAITING_WORDS, (f"on the fault {turn.fault}", turn.fault))
    if not turn.is_draining:
        waits = (f"once {turn.swap.new} is Ready", "soon")
        return Verdict(Standing.LEAVING, ("to be replaced", "upgrading"), waits)
    if not turn.refused:
        return Verdict(Standing.LEAVING, ("drained for the upgrade", "draining"))
    waited = length(view.state.now - turn.swap.since_s)
    return Verdict(
        Standing.BLOCKED,
        WAITING_WORDS,
        (f"on a budget, for {waited}", "on a budget"),
        guilty=frozenset(pod.key for pod, _ in turn.refused),
    )


def _blockers(view: View, node: Node, thorough: bool) -> list[Blocker]:
    if thorough:
        return view.review.blockers(node.name)
    return [view.autoscaler.blocked.get(node.name) or Blocker(Reason.NOT_EXAMINED)]


def _condition(view: View, node: Node) -> str:
    """Empty for a node that takes pods as usual."""
    if not node.ready:
        return "unavailable"
    if node.name in view.state.emptying:
        return "draining"
    return "cordoned" if node.cordoned else ""


def _with_condition(view: View, node: Node, verdict: Verdict) -> Verdict:
    condition = _condition(view, node)
    if not condition:
        return verdict
    standing = verdict.standing if node.ready else Standing.FAULTY
    words = [f"{condition}, {form}" for form in verdict.words]
    return verdict._replace(standing=standing, words=(*words, condition))


def _coming(view: View, node: Node) -> Verdict:
    if node.life is Life.LOST or not node.due_s:
        return Verdict(Standing.FAULTY, ("not registering", "lost"))
    left = length(node.due_s - view.state.now)
    words = (f"starting, ready in {left}", f"ready in {left}", f"in {left}")
    return Verdict(Standing.STARTING, words, timer=Period(node.created_s or 0, node.due_s))


def _leaving(view: View, node: Node) -> Verdict:
    state = view.state
    if node.due_s is None:
        return Verdict(
            Standing.LEAVING, ("leaving",), ("once its pods have stopped", "after its pods")
        )
    left = length(node.due_s - state.now)
    timer = Period(min(state.now, node.due_s - state.timing.node_delete_s), node.due_s)
    return Verdict(
        Standing.LEAVING, (f"being deleted, gone in {left}", f"gone in {left}"), (), timer
    )


# An unneeded node


def has_events_to_come(view: View) -> bool:
    state = view.state
    return state.played < len(state.setup.timeline) or any(fault.until_s for fault in state.faults)


def leaves_s(view: View, node: Node) -> int | None:
    """The earliest that an unneeded node goes. None if no time will free it.

    The forecast knows about minimums and turns. But it also knows the scenario's later events,
    which nothing on the screen explains yet, so while some are to come only the timers count.
    """
    if view.forecast and not has_events_to_come(view):
        return view.goes_s(node.name)
    if running := running_waits(view.situation, node):
        return max(map(end_of, running))
    return view.waits[node.name].until_s


def own_time_s(view: View, node: Node) -> int:
    """The setting: how long the node must have been unneeded, or unavailable."""
    settings = view.situation.pool_settings[node.pool]
    return settings.unneeded_s if node.ready else settings.unready_s


def _unneeded(view: View, node: Node) -> Verdict:
    now_s = view.state.now
    clock = clock_of(view.situation, node)
    running = running_waits(view.situation, node)
    until_s = leaves_s(view, node)
    if until_s is None or clock is None:
        if running:
            return Verdict(Standing.UNNEEDED, ("unneeded, but will stay", "unneeded"))
        return Verdict(Standing.UNNEEDED, ("unneeded",), _waiting_for(view.waits[node.name]))

    last = max(running, key=end_of, default=None) or view.waits[node.name]
    details = _waiting_for(last)
    if last.own:
        passed = f"{length(now_s - clock.since_s)} of {length(own_time_s(view, node))}"
        details = (f"waited {passed} + a scan", f"{passed} + a scan", passed)
    elif now_s < clock.due_s:  # the countdown is longer than its own timer, and must say why
        own = length(clock.due_s - now_s)
        details = (f"not {own}: a cooldown delays it", f"not {own}: cooldown", "cooldown")
    left = length(until_s - now_s)
    words = (f"leaves in {left}", f"in {left}")
    if view.goes_s(node.name) != until_s:
        words = (f"may leave in {left}", f"in ≥ {left}")
    return Verdict(Standing.UNNEEDED, words, details, Period(clock.since_s, until_s))


def _waiting_for(wait: Wait) -> tuple[str, ...]:
    short = _SHORT_WAITS.get(wait.kind, "its turn")
    return f"waits for {wait_subject(wait)}", f"waits for {short}", short.removeprefix("a ")


# A node that stays


def _staying(view: View, node: Node, blockers: list[Blocker]) -> Verdict:
    by_reason = {blocker.reason: blocker for blocker in blockers}
    if node.protected:
        return Verdict(
            Standing.PROTECTED,
            ("protected",),
            ("by its scale-down-disabled annotation", "from scale-in"),
        )
    if Reason.BUSY in by_reason:
        details = _too_high(view, node)
        pinning = [each for each in blockers if each.pod and each.reason is not Reason.NO_PLACE]
        if pinning:
            share = details[-1]
            named = [f"{share}, and blocked {by}" for by in _by_pods(pinning)]
            details = (*named, f"{share}, and blocked too", "and blocked too", share)
        return Verdict(Standing.BUSY, ("busy",), details)
    if blocker := by_reason.get(Reason.NOT_AUTOSCALED):
        why = _NEVER_SCALED[blocker.circumstance or Circumstance.FIXED_SPECIFICATION]
        return Verdict(Standing.KEPT, ("stays",), (f"as {why}", "not autoscaled"))
    if Reason.MIN_SIZE in by_reason:
        return Verdict(Standing.KEPT, ("stays",), ("as its pool is at its minimum", "pool minimum"))
    if Reason.UNREADY_DISABLED in by_reason:
        return Verdict(Standing.KEPT, ("kept",), ("by a setting",))
    if of_pods := [blocker for blocker in blockers if blocker.pod]:
        return _blocked(of_pods)
    return _unexamined(view, node)


def _too_high(view: View, node: Node) -> tuple[str, ...]:
    reading = view.checks.reading(view.cluster.layout.states[node.name])
    threshold = f"{float(reading.threshold * 100):g}%"
    if not reading.too_high:  # the scan counted pods that are only planned on it
        return "with the pods planned on it", "with planned pods"
    rate = max(reading.too_high, key=lambda rate: rate.asked / max(1, rate.allocatable))
    share = f"at {percent(rate.asked, rate.allocatable)} {rate.resource}"
    return f"{share}, not under {threshold}", share


def _by_pods(blockers: list[Blocker]) -> list[str]:
    """With their names, and then with only their number."""
    names = sorted(pod_ref(key).name for key in {blocker.pod for blocker in blockers})
    return [f"by {listing(names, 2)}", f"by {count(len(names), 'pod')}"]


def _blocked(blockers: list[Blocker]) -> Verdict:
    details = _by_pods(blockers)
    if len(blockers) == 1:
        label = blocker_label(blockers[0])
        details[:0] = [f"{details[0]}: {label}", f"({label})"]
    guilty = frozenset(blocker.pod for blocker in blockers)
    return Verdict(Standing.BLOCKED, ("blocked",), tuple(details), guilty=guilty)


def _unexamined(view: View, node: Node) -> Verdict:
    autoscaler = view.autoscaler
    if not autoscaler.settings.scale_down:
        return Verdict(Standing.KEPT, ("stays",), ("as scale-in is switched off", "scale-in off"))
    if autoscaler.unhealthy:
        return Verdict(Standing.KEPT, ("stays",), ("as the autoscaler has stopped", "no scans"))
    if recheck := autoscaler.rechecks.get(node.name):
        left = length(autoscaler.scan_at(recheck.due_s) - view.state.now)
        words = (f"checked again in {left}", f"check in {left}", "unchecked")
        return Verdict(Standing.UNEXAMINED, words, ("as its blocker is gone",))
    return Verdict(Standing.UNEXAMINED, ("awaits the next scan", "awaits a scan", "new"))
