"""A diagnosis in words: the causes, their proven mends, and the same workloads on Autopilot."""

import textwrap
from typing import Any, NamedTuple

from sandbox.admission.admit import admit
from sandbox.admission.rules import TODAYS_RULES
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.lookup import as_object
from sandbox.engine.meter import is_billed
from sandbox.engine.pods import subject
from sandbox.engine.state import State
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Ref
from sandbox.model.text import count, listing, money
from sandbox.model.times import moment
from sandbox.simulation.fixes import Diagnosis, Finding, Proof

MOST_COMMANDS = 12


def finding_title(finding: Finding) -> str:
    hold = finding.hold
    if hold.pods:
        return f"{hold.name} keeps {count(len(hold.pods), 'pod')} pending"
    text = f"{hold.name} holds {count(len(hold.nodes), 'node')}"
    return f"{text}, {money(hold.monthly)} a month" if hold.monthly else text


def outcome_line(proof: Proof) -> Line:
    when = f" at {moment(proof.at_s)}" if proof.at_s else ""
    return Line(f"Tried{when}: {proof.outcome()}", Tone.GOOD if proof.works else Tone.BAD, 1)


def proof_lines(proof: Proof) -> list[Line]:
    lines = [Line(words, Tone.CODE, 1) for words in proof.words[:MOST_COMMANDS]]
    if len(proof.words) > MOST_COMMANDS:
        lines.append(
            Line(
                f"and {len(proof.words) - MOST_COMMANDS} more like these (-o json has all)",
                Tone.DIM,
                1,
            )
        )
    lines.append(outcome_line(proof))
    if proof.works:
        lines.append(Line(f"Risk: {'; '.join(proof.risks)}", Tone.DIM, 1))
    return lines


def finding_lines(finding: Finding) -> list[Line]:
    hold = finding.hold
    held = listing([key.removeprefix("default/") for key in hold.pods] or list(hold.nodes), 5)
    lines = [
        Line(f"{held} (held too by {listing(finding.also)})" if finding.also else held, Tone.DIM, 1)
    ]
    if finding.proof:
        return lines + proof_lines(finding.proof)
    why = (
        "No small change is known for this."
        if finding.tried
        else "No mend was tried (--mends N tries more)."
    )
    return [*lines, Line(why, Tone.DIM, 1)]


def outlook_lines(state: State, diagnosis: Diagnosis) -> list[Line]:
    forecast, cluster = diagnosis.forecast, state.cluster
    going = [at_s for name, at_s in forecast.goes.items() if name in cluster.nodes]
    parts = ["no node goes"]
    if going:
        verb = "goes, at" if len(going) == 1 else "go, the last at"
        parts = [
            f"{len(going):,} of {count(len(cluster.nodes), 'node')} {verb} {moment(max(going))}"
        ]
    if added := len(forecast.end.cluster.nodes.keys() - cluster.nodes.keys()):
        parts.append(f"{count(added, 'node')} {'is' if added == 1 else 'are'} added")
    if cluster.pending:
        parts.append(
            f"{len(forecast.runs):,} of {count(len(cluster.pending), 'pending pod')} will run"
        )
    if deleted := len(forecast.deleted):
        parts.append(f"{deleted:,} {'is' if deleted == 1 else 'are'} deleted first")
    lines = [
        Line(
            f"Left alone{'' if forecast.settled else ' for a day'}: {'; '.join(parts)}.", Tone.HEAD
        )
    ]
    if diagnosis.findings and diagnosis.at_s > state.now:
        later = f"The causes below are those that remain at {moment(diagnosis.at_s)}, after the pods have moved."
        lines.append(Line(later, Tone.DIM))
    return lines


class OnAutopilot(NamedTuple):
    rules: str
    refused: dict[Ref, str]
    by_pod: float  # a month, for the pods that would be admitted
    by_node: float
    stand_in: bool

    def lines(self) -> list[Line]:
        rates = " at stand-in rates" if self.stand_in else ""
        lines = [
            Line(
                f"By pod {money(self.by_pod)} a month, against {money(self.by_node)} by node{rates}."
            )
        ]
        if self.refused:
            lines.append(
                Line(
                    f"That bill leaves out {count(len(self.refused), 'workload')} that would be refused:"
                )
            )
        for ref, why in list(self.refused.items())[:MOST_COMMANDS]:
            lines.append(
                Line(f"{ref}: {textwrap.shorten(why, 160, placeholder=' …')}", Tone.BAD, 1)
            )
        if len(self.refused) > MOST_COMMANDS:
            lines.append(Line(f"and {len(self.refused) - MOST_COMMANDS} more", Tone.DIM, 1))
        return [*lines, Line("kube-system is left out: Autopilot brings its own.", Tone.DIM)]

    def data(self) -> dict[str, Any]:
        refused = [{"workload": str(ref), "message": why} for ref, why in self.refused.items()]
        return {
            "rules": self.rules,
            "refused": refused,
            "monthlyByPod": round(self.by_pod, 2),
            "monthlyByNode": round(self.by_node, 2),
            "standIn": self.stand_in,
        }


def on_autopilot(state: State, rules: str = TODAYS_RULES) -> OnAutopilot:
    prices, refused, hourly = state.meter.prices, {}, 0.0
    known: dict[object, tuple[str, float]] = {}
    for pod in state.cluster.pods.values():
        if is_billed(pod.shape) and not pod.shape.mirror and pod.gone_s is None:
            if (pod.shape, pod.daemon) not in known:
                result = admit(as_object(pod), rules)
                assert result.template
                spec = result.template.spec
                known[pod.shape, pod.daemon] = (
                    (result.violations[0].message if result.violations else ""),
                    prices.pod(spec, spec.request()).hourly,
                )
            why, price = known[pod.shape, pod.daemon]
            if why:
                refused[subject(pod)] = why
            else:
                hourly += price
    nodes = [prices.node(node) for node in state.cluster.nodes.values()]
    return OnAutopilot(
        rules,
        refused,
        hourly * MONTH_HOURS,
        sum(p.hourly for p in nodes) * MONTH_HOURS,
        any(p.stand_in for p in nodes),
    )


def proof_data(proof: Proof | None) -> dict[str, Any] | None:
    if proof is None:
        return None
    return {
        "commands": proof.words,
        "risks": proof.risks,
        "at": proof.at_s,
        "works": proof.works,
        "freed": [{"node": name, "at": at_s} for name, at_s in proof.freed.items()],
        "fewerNodes": proof.fewer,
        "fewerPending": proof.placed,
        "monthlySaving": proof.saving,
        "cutShort": proof.cut_short,
        "outcome": proof.outcome(),
    }


def finding_data(finding: Finding) -> dict[str, Any]:
    hold = finding.hold
    return {
        "cause": hold.name,
        "nodes": hold.nodes,
        "pods": hold.pods,
        "monthly": round(hold.monthly, 2),
        "mend": proof_data(finding.proof),
    }
