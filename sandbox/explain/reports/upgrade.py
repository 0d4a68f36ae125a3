"""The report of `upgrade`. Its JSON's names are released, and must stay."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sandbox.cluster.pods import Pod
from sandbox.engine.outcome import consequences
from sandbox.engine.service.record import Lapse
from sandbox.engine.upgrade_facts import UpgradeFinished, UpgradeStuck
from sandbox.explain.consequences.figures import figures_data, has_cpu_loads
from sandbox.explain.diagnosis.remedy import Attempt, Remedy, lost_text
from sandbox.explain.diagnosis.wording import advice_text, risk_text
from sandbox.explain.events.upgrade import finished_text, stuck_reason
from sandbox.explain.lines import Line, Tone
from sandbox.explain.reports.heading import pairing_text
from sandbox.explain.result import event_data
from sandbox.explain.unmodelled.wording import gap_lines, gaps_data
from sandbox.explain.view import View
from sandbox.kinds import BUDGET, Ref
from sandbox.kubectl.wording import words_of, words_with_namespace
from sandbox.model.text import count, money, share
from sandbox.model.times import into_run, length

MOST_NAMED = 15


class Rehearsal(NamedTuple):
    attempt: Attempt
    cost: float  # of the cluster, while it lasted
    untouched: View  # the same time without an upgrade
    untouched_cost: float
    remedy: Remedy | None

    @property
    def duration_s(self) -> int:
        """If it is stuck, until that was known."""
        upgrade = self.attempt.upgrade
        end_s = self.attempt.view.state.now if upgrade.ended_s is None else upgrade.ended_s
        return end_s - upgrade.started_s


class Dip(NamedTuple):
    """A workload without a Ready pod, or a budget under its minimum."""

    ref: Ref
    seconds: int
    lapse: Lapse | None  # None if it was over within the second


def dips(rehearsal: Rehearsal) -> list[Dip]:
    """The longest first, without those that would have been as long anyway."""
    state, untouched = rehearsal.attempt.view.state, rehearsal.untouched.state
    lapses = state.meter.service.outages | state.meter.service.breaches
    anyway = untouched.meter.service.outages | untouched.meter.service.breaches
    found = []
    for ref in dict.fromkeys((*rehearsal.attempt.upgrade.short, *lapses)):
        lapse = lapses.get(ref)
        seconds = lapse.length_s(state.now) if lapse else 0
        if ref not in anyway or seconds > anyway[ref].length_s(untouched.now):
            found.append(Dip(ref, seconds, lapse))
    return sorted(found, key=lambda dip: (dip.ref.is_a(BUDGET), -dip.seconds))


def _stranded(rehearsal: Rehearsal) -> dict[Ref, str]:
    """The workloads with more pending pods at the end than they would have had, and why."""
    view, untouched = rehearsal.attempt.view, rehearsal.untouched
    ours, theirs = _pending(view), _pending(untouched)
    return {
        ref: view.scheduler_says(pods[0])
        for ref, pods in ours.items()
        if len(pods) > len(theirs.get(ref, ()))
    }


def _pending(view: View) -> dict[Ref, list[Pod]]:
    found: dict[Ref, list[Pod]] = {}
    for pod in map(view.cluster.pods.__getitem__, view.cluster.pending):
        found.setdefault(pod.subject, []).append(pod)
    return found


def rehearsal_lines(rehearsal: Rehearsal) -> Iterator[Line]:
    attempt = rehearsal.attempt
    view = attempt.view
    yield Line(f"{view.state.setup.name} · {pairing_text(view)}", Tone.HEAD)
    yield Line(words_of(attempt.upgrade.command), Tone.CODE)
    yield from _outcome_lines(attempt)
    yield from _cost_lines(rehearsal)
    yield Line("")
    yield Line("What it does to the service", Tone.HEAD)
    yield from _service_lines(rehearsal)
    if rehearsal.remedy:
        yield Line("")
        yield from _remedy_lines(rehearsal, rehearsal.remedy)
    yield from gap_lines(view.gaps)


def _outcome_lines(attempt: Attempt) -> Iterator[Line]:
    end, upgrade = attempt.end, attempt.upgrade
    if isinstance(end, UpgradeFinished):
        yield Line(finished_text(end), Tone.GOOD)
        return
    done = f"{upgrade.replaced:,} of {count(upgrade.nodes, 'node')} replaced"
    yield Line(f"Stuck on {end.node}, {into_run(end.since_s)}, with {done}", Tone.BAD)
    yield Line(attempt.reason, indent=1)
    note = "It waited an hour. A provider may then force the pod out; that is not modelled."
    yield Line(note, Tone.DIM, indent=1)


def _cost_lines(rehearsal: Rehearsal) -> Iterator[Line]:
    state = rehearsal.attempt.view.state
    extra = round(rehearsal.cost, 2) - round(rehearsal.untouched_cost, 2)
    yield Line(
        f"Over {length(rehearsal.duration_s)} the cluster costs {money(rehearsal.cost)}, "
        f"{money(abs(extra))} {'less' if extra < 0 else 'more'} than without the upgrade; "
        f"it peaks at {count(state.meter.peak_nodes, 'node')}."
    )
    timing = state.timing
    yield Line(
        f"Timing: a node comes in {length(timing.node_boot_s)} and goes in "
        f"{length(timing.node_delete_s)}; a pod starts in {length(timing.pod_start_s)} and stops "
        f"in {length(timing.pod_stop_s)}, or in all of a grace period of its own. "
        "A node is billed once it has come.",
        Tone.DIM,
    )
    prices = state.meter.prices
    is_assumed = any(prices.node(node).stand_in for node in state.cluster.nodes.values())
    assumed = "; rates for these machines are assumed" if is_assumed and not state.by_pod else ""
    yield Line(f"{prices.source}{assumed}.", Tone.DIM)


def _service_lines(rehearsal: Rehearsal) -> Iterator[Line]:
    view = rehearsal.attempt.view
    harms = [_dip_text(dip) for dip in dips(rehearsal)]
    if lost := rehearsal.attempt.lost_pods:
        harms.insert(0, lost_text(lost))
    harms += [f"{ref} is left pending: {why}" for ref, why in _stranded(rehearsal).items()]
    yield from (Line(text, Tone.BAD) for text in harms[:MOST_NAMED])
    if len(harms) > MOST_NAMED:
        yield Line(f"and {len(harms) - MOST_NAMED:,} more, in -o json", Tone.DIM, indent=1)
    if not harms:
        yield Line("No workload drops to zero or below its budget.", Tone.GOOD)

    figures = consequences(view.state)
    yield Line(count(figures.evictions, "eviction"))
    if has_cpu_loads(view.state):
        anyway = share(consequences(rehearsal.untouched.state).unserved_percent)
        yield Line(f"{share(figures.unserved_percent)} of load unserved; {anyway} without it")


def _dip_text(dip: Dip) -> str:
    lapse = dip.lapse
    when = "for a moment"
    if lapse:
        when = f"for {length(dip.seconds)}, first {into_run(lapse.first_s)}"
        if lapse.since_s is not None:
            when += ", and has not recovered"
    if not dip.ref.is_a(BUDGET):
        return f"{dip.ref} drops to zero {when}"
    text = f"the disruption budget {dip.ref.short} is under its minimum {when}"
    if lapse:
        text += f" ({lapse.fewest} of {count(lapse.needed, 'pod')})"
    return text


def _dips_after(rehearsal: Rehearsal, remedy: Remedy) -> list[Dip]:
    return dips(rehearsal._replace(attempt=remedy.attempt)) if remedy.is_proven else []


def _remedy_lines(rehearsal: Rehearsal, remedy: Remedy) -> Iterator[Line]:
    yield Line("A proven fix" if remedy.is_proven else "No fix was proven", Tone.HEAD)
    for change in remedy.changes:
        yield from (Line(words_with_namespace(each), Tone.CODE) for each in change.commands)
        yield Line(f"Risk: {risk_text(change.risk)}", Tone.DIM, indent=1)
    end = remedy.attempt.end
    if isinstance(end, UpgradeFinished):
        yield Line(f"Rehearsed again after that: {finished_text(end)}", Tone.GOOD)
        if lost := remedy.attempt.lost_pods:
            yield Line(f"but then {lost_text(lost)}", Tone.BAD)
        for dip in _dips_after(rehearsal, remedy)[:MOST_NAMED]:
            yield Line(f"but then {_dip_text(dip)}", Tone.BAD)
    elif remedy.changes:
        yield Line(f"After that it is stuck on {end.node}: {remedy.attempt.reason}", Tone.BAD)
    if remedy.advice:
        yield Line(f"Not tried: {advice_text(remedy.advice)}")


def rehearsal_data(rehearsal: Rehearsal) -> dict[str, Any]:
    attempt = rehearsal.attempt
    view, upgrade = attempt.view, attempt.upgrade
    found = dips(rehearsal)
    return {
        "scenario": view.state.setup.name,
        "rules": view.state.rules,
        "profile": view.autoscaler.profile.name,
        "nodePool": upgrade.command.pool or None,
        "maxSurge": upgrade.command.max_surge,
        "maxUnavailable": upgrade.command.max_unavailable,
        "finished": not attempt.stuck,
        "time": rehearsal.duration_s,
        "nodes": upgrade.nodes,
        "replaced": upgrade.replaced,
        "peakNodes": view.state.meter.peak_nodes,
        **figures_data(consequences(view.state)),
        "cost": round(rehearsal.cost, 4),
        "extraCost": round(rehearsal.cost - rehearsal.untouched_cost, 4),
        "toZero": [_dip_data(dip) for dip in found if not dip.ref.is_a(BUDGET)],
        "belowBudget": [_dip_data(dip) for dip in found if dip.ref.is_a(BUDGET)],
        "lostPods": [ref.key for ref in attempt.lost_pods],
        "leftPending": {str(ref): why for ref, why in _stranded(rehearsal).items()},
        "stuck": _stuck_data(attempt.stuck),
        "fix": _remedy_data(rehearsal),
        "unmodelled": gaps_data(view.gaps),
        "events": [event_data(event) for event in view.state.log.everything()],
    }


def _dip_data(dip: Dip) -> dict[str, Any]:
    return {"object": str(dip.ref), "seconds": dip.seconds, "message": _dip_text(dip)}


def _stuck_data(stuck: UpgradeStuck | None) -> dict[str, Any] | None:
    if not stuck:
        return None
    message = stuck_reason(stuck)
    return {"at": stuck.since_s, "node": stuck.node, "pod": stuck.pod or None, "message": message}


def _remedy_data(rehearsal: Rehearsal) -> dict[str, Any] | None:
    remedy = rehearsal.remedy
    if not remedy:
        return None
    end = remedy.attempt.end
    return {
        "proven": remedy.is_proven,
        "commands": remedy.commands,
        "risks": [risk_text(change.risk) for change in remedy.changes],
        "time": end.took_s if isinstance(end, UpgradeFinished) else None,
        "harms": [_dip_data(dip) for dip in _dips_after(rehearsal, remedy)],
        "lostPods": [ref.key for ref in remedy.attempt.lost_pods],
        "advice": remedy.advice and advice_text(remedy.advice),
    }
