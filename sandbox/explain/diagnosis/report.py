"""A diagnosis as lines to read, and as the fields of `why -o json`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sandbox.engine.state import State
from sandbox.explain.diagnosis.causes import Cause
from sandbox.explain.diagnosis.findings import Diagnosis, Finding, Proof
from sandbox.explain.diagnosis.wording import (
    RELEASED_CAUSES,
    advice_text,
    cause_text,
    outcome_text,
    risk_text,
)
from sandbox.explain.evidence import grace_lines
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line, Tone
from sandbox.explain.unmodelled.finding import bearing_on
from sandbox.explain.unmodelled.wording import resting_on
from sandbox.explain.view import View
from sandbox.kinds import pod_ref
from sandbox.kinds.unmodelled.gaps import Gap
from sandbox.model.frozen import EMPTY
from sandbox.model.text import count, listing, money
from sandbox.model.times import into_run, length

MOST_COMMANDS = 12
MOST_NAMES = 5


def outlook_lines(view: View, diagnosis: Diagnosis) -> list[Line]:
    """What happens if nothing is changed."""
    state = view.state
    forecast = diagnosis.forecast
    opening = "Left alone" if forecast.settled else "Left alone for a day"
    clauses = [_removals_text(state, forecast), *_other_outlooks(state, forecast)]
    lines = [Line(f"{opening}: {'; '.join(clauses)}{resting_on(view.gaps)}.", Tone.HEAD)]
    lines += grace_lines(state, forecast)
    lines += _outage_lines(state, forecast)
    if diagnosis.findings and diagnosis.at_s > state.now:
        later = into_run(diagnosis.at_s)
        note = f"The causes below are those that remain {later}, after the pods have moved."
        lines.append(Line(note, Tone.DIM))
    return lines


def _outage_lines(state: State, forecast: Forecast) -> list[Line]:
    service = forecast.end.meter.service
    lapsed_now = state.meter.service.lapsed
    lost = [ref for ref in service.lapsed if ref in service.outages and ref not in lapsed_now]
    if not (lost and forecast.settled):
        return []
    names = listing([str(ref) for ref in lost], MOST_NAMES)
    return [Line(f"That leaves {names} without a Ready pod, for good.", Tone.BAD)]


def no_cause_line(view: View, diagnosis: Diagnosis) -> Line:
    """For a diagnosis without findings."""
    if diagnosis.upgrade:
        return Line("Nothing else is in the way.")
    if waiting := len(view.unserved_pods()):
        text = f"No node is coming for {count(waiting, 'pending pod')}."
        return Line(text, Tone.WAIT)
    if unsure := resting_on(bearing_on(view.gaps, (), pending=bool(view.cluster.pending))):
        return Line(f"Nothing that is modelled is in the way{unsure}.", Tone.WAIT)
    return Line("Nothing blocks a node that is not in use, or a pod that waits.", Tone.GOOD)


def _removals_text(state: State, forecast: Forecast) -> str:
    nodes = state.cluster.nodes
    times = [at_s for name, at_s in forecast.goes.items() if name in nodes]
    if not times:
        return "no node leaves"
    share = f"{len(times):,} of {count(len(nodes), 'node')}"
    if len(times) == 1:
        return f"{share} leaves, in {length(times[0] - state.now)}"
    return f"{share} leave, the last in {length(max(times) - state.now)}"


def _other_outlooks(state: State, forecast: Forecast) -> list[str]:
    cluster = state.cluster
    clauses = []
    if added := len(forecast.end.cluster.nodes.keys() - cluster.nodes.keys()):
        clauses.append(f"{count(added, 'node')} {_is_or_are(added)} added")
    if pending := len(cluster.pending):
        clauses.append(f"{len(forecast.runs):,} of {count(pending, 'pending pod')} will run")
    if deleted := len(forecast.deleted):
        clauses.append(f"{deleted:,} {_is_or_are(deleted)} deleted first")
    return clauses


def _is_or_are(number: int) -> str:
    return "is" if number == 1 else "are"


def finding_title(finding: Finding, gaps: Iterable[Gap] = ()) -> str:
    cause = finding.cause
    return _title(cause) + resting_on(bearing_on(gaps, cause.about, pending=bool(cause.pods)))


def _title(cause: Cause) -> str:
    if cause.pods:
        return f"{cause_text(cause)} keeps {count(len(cause.pods), 'pod')} pending"
    title = f"{cause_text(cause)} blocks {count(len(cause.nodes), 'node')}"
    if cause.monthly:
        title += f", {money(cause.monthly)} a month"
    return title


def finding_lines(finding: Finding) -> list[Line]:
    """The pods or nodes that the cause affects, and then its fix."""
    cause = finding.cause
    names = [pod_ref(key).short for key in cause.pods] + list(cause.nodes)
    affected = listing(names, MOST_NAMES)
    if finding.also:
        affected += f" (also blocked by {listing([cause_text(other) for other in finding.also])})"

    lines = [Line(affected, Tone.DIM, 1)]
    if finding.fixed_with:
        text = f"The commands under {cause_text(finding.fixed_with)} cover this too."
        lines.append(Line(text, Tone.DIM, 1))
    elif finding.proof:
        lines += proof_lines(finding.proof, finding.shown_before)
        lines += _staying_lines(cause, finding.proof)
    elif cause.advice:
        lines.append(Line(f"Not tried: {advice_text(cause.advice)}.", indent=1))
    elif finding.tried:
        lines.append(Line("No small change is known for this.", Tone.DIM, 1))
    else:
        lines.append(Line("No fix was tried (--fixes N tries more).", Tone.DIM, 1))
    return lines


def _staying_lines(cause: Cause, proof: Proof) -> list[Line]:
    """So that the cause's count of nodes and the fix's add up."""
    staying = [name for name in cause.nodes if name not in proof.freed]
    if not staying or not proof.works or proof.cut_short:
        return []
    return [Line(f"It does not free {listing(staying, MOST_NAMES)}.", Tone.DIM, 1)]


def command_lines(commands: Sequence[str]) -> list[Line]:
    lines = [Line(words, Tone.CODE, 1) for words in commands[:MOST_COMMANDS]]
    left_out = len(commands) - MOST_COMMANDS
    if left_out > 0:
        lines.append(Line(f"and {left_out} more like these (-o json has all)", Tone.DIM, 1))
    return lines


def proof_lines(proof: Proof, shown_before: Mapping[str, int] = EMPTY) -> list[Line]:
    lines = command_lines([words for words in proof.words if words not in shown_before])
    lines += [
        Line(f"It needs the {_gist(words)} under cause {number} too.", Tone.DIM, 1)
        for words, number in sorted(shown_before.items())[:MOST_COMMANDS]
    ]
    lines.append(outcome_line(proof))
    if proof.works:
        lines.append(Line(f"Risk: {'; '.join(map(risk_text, proof.risks))}", Tone.DIM, 1))
    return lines


def _gist(command_line: str) -> str:
    """Its verb and its object."""
    verb, *rest = command_line.removeprefix("kubectl ").split()
    return f"{verb} command for {rest[0]}" if rest else f"{verb} command"


def outcome_line(proof: Proof) -> Line:
    opening = "Tried on a copy"
    if proof.at_s:
        opening += f" {into_run(proof.at_s)}"
    tone = Tone.GOOD if proof.works else Tone.BAD
    return Line(f"{opening}: {outcome_text(proof)}", tone, 1)


def finding_data(finding: Finding) -> dict[str, Any]:
    cause = finding.cause
    return {
        "cause": cause_text(cause, RELEASED_CAUSES),
        "nodes": cause.nodes,
        "pods": cause.pods,
        "monthly": round(cause.monthly, 2),
        "mend": proof_data(finding.proof),
        "advice": cause.advice and advice_text(cause.advice),
    }


def proof_data(proof: Proof | None) -> dict[str, Any] | None:
    if proof is None:
        return None
    return {
        "commands": proof.words,
        "risks": [risk_text(risk) for risk in proof.risks],
        "at": proof.at_s,
        "works": proof.works,
        "freed": [{"node": name, "at": at_s} for name, at_s in proof.freed.items()],
        "fewerNodes": proof.fewer,
        "fewerPending": proof.placed,
        "sooner": proof.sooner,
        "monthlySaving": proof.saving,
        "cutShort": proof.cut_short,
        "outcome": outcome_text(proof),
    }
