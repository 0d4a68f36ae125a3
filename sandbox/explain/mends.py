"""Proves a mend: applies it to a copy, runs that forward, and reports what really happened."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.commands import Command, Refused
from sandbox.engine.engine import Engine
from sandbox.engine.parsing import parse
from sandbox.engine.wording import words_of
from sandbox.explain.forecast import Forecast, look_ahead
from sandbox.explain.holds import Change, Hold, find_holds
from sandbox.explain.view import View
from sandbox.model.text import count, listing, money
from sandbox.model.times import moment

MOST_PROVEN = 8
# With more removals than this to come anyway, mends are tried once those are over, so as not to repeat them for each.
MOST_REPEATED = 15


class Proof(NamedTuple):
    words: tuple[str, ...]  # as the command bar takes them
    risks: tuple[str, ...]
    at_s: int
    freed: dict[str, int]  # nodes that went only with the mend, and when
    fewer: int  # the fall in the number of nodes
    placed: int  # the fall in the number of pending pods
    saving: float  # a month
    refused: str = ""

    @property
    def works(self) -> bool:
        return self.placed > 0 or (self.fewer > 0 and self.placed == 0)

    @property
    def commands(self) -> list[Command]:
        return [command for line in self.words for command in parse(line)]

    def outcome(self) -> str:
        if self.refused or not self.works:
            return self.refused or ("it leaves more pods pending" if self.placed < 0 else "it frees nothing")
        if self.placed:
            return (
                f"{count(self.placed, 'more pod')} run"
                + "s" * (self.placed == 1)
                + f", for {money(-self.saving)} a month" * (self.saving < 0)
            )
        went = listing([f"{name} at {moment(at_s)}" for name, at_s in self.freed.items()])
        return f"{count(self.fewer, 'node')} fewer ({went})" + f", saving {money(self.saving)} a month" * bool(
            self.saving
        )


class Finding(NamedTuple):
    hold: Hold
    proof: Proof | None  # None if no mend is known, or none was tried
    tried: bool = True


class Diagnosis(NamedTuple):
    forecast: Forecast
    findings: list[Finding]
    together: Proof | None


class Stopped(Exception):
    """The caller no longer wants the answer."""


class Prover:
    def __init__(self, engine: Engine, go_on: Callable[[], bool]) -> None:
        self.go_on = go_on
        self.baseline = self._ahead(engine.copy())
        self.start = self.baseline.end if len(self.baseline.goes) > MOST_REPEATED and self.baseline.settled else engine

    def _ahead(self, engine: Engine) -> Forecast:
        if forecast := look_ahead(engine, self.go_on):
            return forecast
        raise Stopped

    def prove(self, changes: Iterable[Change]) -> Proof:
        """What is run is the words that are shown, parsed as the command bar would parse them."""
        changes = list(changes)
        words = tuple(dict.fromkeys(words_of(command) for change in changes for command in change.commands))
        proof = Proof(words, tuple(dict.fromkeys(change.risk for change in changes)), self.start.now, {}, 0, 0, 0.0)
        trial, before = self.start.copy(), self.baseline.end
        try:
            trial.submit(proof.commands)
        except Refused as refusal:
            return proof._replace(refused=str(refusal))
        forecast = self._ahead(trial)
        saving = 0 if trial.by_pod else (before.meter.samples[-1].hourly - trial.meter.samples[-1].hourly) * MONTH_HOURS
        return proof._replace(
            freed={name: at_s for name, at_s in forecast.goes.items() if name in before.cluster.nodes},
            fewer=len(before.cluster.nodes) - len(trial.cluster.nodes),
            placed=len(before.cluster.pending) - len(trial.cluster.pending),
            saving=round(saving, 2),
        )

    def best(self, hold: Hold, holds: list[Hold]) -> Proof | None:
        """Its smallest change that works: alone, or else with the changes for what else holds its nodes."""
        sharing = [other for other in holds if other is not hold and set(other.nodes) & set(hold.nodes)]
        shared = {name for other in sharing for name in other.nodes}
        proof = None
        if not hold.nodes or set(hold.nodes) - shared or not sharing:
            for change in hold.changes:
                if (proof := self.prove([change])).works:
                    return proof
        if sharing and hold.changes:
            easiest = min(hold.nodes, key=lambda name: sum(name in other.nodes for other in sharing) or len(holds))
            others = [other.changes[0] for other in sharing if easiest in other.nodes and other.changes]
            for change in hold.changes:
                if (joint := self.prove([change, *others])).works:
                    return joint
                proof = proof or joint
        return proof


def diagnose(engine: Engine, go_on: Callable[[], bool] = lambda: True, most: int = MOST_PROVEN) -> Diagnosis:
    prover = Prover(engine, go_on)
    staying, pending = prover.baseline.end.cluster.nodes, prover.baseline.end.cluster.pending
    holds = []
    for hold in find_holds(View(prover.start)):
        # What goes by itself, or runs by itself, is not held.
        nodes = tuple(name for name in hold.nodes if name in staying)
        if nodes or any(key in pending for key in hold.pods):
            holds.append(hold._replace(nodes=nodes, monthly=hold.monthly * len(nodes) / max(1, len(hold.nodes))))
    findings = [Finding(hold, prover.best(hold, holds)) for hold in holds[:most]]
    findings += [Finding(hold, None, tried=False) for hold in holds[most:]]
    working = {
        finding.proof.words: finding.proof
        for finding in findings
        if finding.proof and finding.proof.works and finding.hold.nodes
    }
    together = None
    if len(working) > 1:
        together = prover.prove(
            Change(tuple(proof.commands), risk) for proof in working.values() for risk in proof.risks
        )
    return Diagnosis(prover.baseline, findings, together)
