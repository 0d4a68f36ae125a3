"""Proves a mend: applies it to a copy, runs that forward, and reports what really happened."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.commands import Command, Refused, SetPool
from sandbox.engine.engine import Engine
from sandbox.engine.pods import subject
from sandbox.events import EventType
from sandbox.explain.diagnosis.causes import Change, Hold, find_holds
from sandbox.explain.forecast import Forecast, look_ahead
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.kubectl.parsing import parse
from sandbox.kubectl.wording import words_of
from sandbox.model.text import count, listing, money
from sandbox.model.times import moment

MOST_PROVEN = 8
# With more removals than this to come anyway, mends are tried once those are over, so as not to repeat them for each.
MOST_REPEATED = 15
# In a cluster of so many nodes each scan is costly, so a trial stops once so many have gone.
LARGE, ENOUGH_FREED = 300, 10


class Proof(NamedTuple):
    words: tuple[str, ...]  # as the command bar takes them
    risks: tuple[str, ...]
    at_s: int
    freed: dict[str, int]  # nodes that went only with the mend, and when
    fewer: int  # the fall in the number of nodes
    placed: int  # the fall in the number of pending pods
    saving: float  # a month
    refused: str = ""
    stranded: tuple[str, ...] = ()  # the workloads that it leaves with more pods pending
    cut_short: bool = False  # stopped once it had clearly worked

    @property
    def works(self) -> bool:
        return not self.stranded and (self.placed > 0 or self.fewer > 0)

    @property
    def commands(self) -> list[Command]:
        return [command for line in self.words for command in parse(line)]

    def outcome(self) -> str:
        if self.refused:
            return self.refused
        if self.stranded:
            return f"it leaves pods of {listing(self.stranded)} pending"
        if not self.works and self.freed:
            return f"{listing(list(self.freed))} can go, but another node stays instead"
        if not self.works:
            return "it frees no node and places no pod"
        if self.placed:
            text = f"{count(self.placed, 'more pod')} {'runs' if self.placed == 1 else 'run'}"
            return f"{text}, for {money(-self.saving)} a month" if self.saving < 0 else text
        went = listing([f"{name} at {moment(at_s)}" for name, at_s in self.freed.items()])
        text = f"{count(self.fewer, 'node')} fewer ({went})"
        if self.saving:
            text += f", saving {money(self.saving)} a month"
        return f"{text}; the trial was stopped there, and more may go" if self.cut_short else text


class Finding(NamedTuple):
    hold: Hold
    proof: Proof | None  # None if no mend is known, or none was tried
    tried: bool = True
    also: tuple[str, ...] = ()  # the other causes that hold every one of its nodes


class Diagnosis(NamedTuple):
    forecast: Forecast
    findings: list[Finding]
    together: Proof | None
    at_s: int  # the moment that the findings describe


class Stopped(Exception):
    """The caller no longer wants the answer."""


def _pending_by_owner(engine: Engine) -> Counter[Ref]:
    return Counter(subject(engine.cluster.pods[key]) for key in engine.cluster.pending)


class Prover:
    def __init__(self, engine: Engine, go_on: Callable[[], bool], thorough: bool = False) -> None:
        self.go_on = go_on
        baseline = look_ahead(engine.copy(), go_on)
        if not baseline:
            raise Stopped
        self.baseline = baseline
        self.start = (
            baseline.end if len(baseline.goes) > MOST_REPEATED and baseline.settled else engine
        )
        self._may_stop = not thorough and len(engine.cluster.nodes) >= LARGE
        self._proofs: dict[frozenset[str], Proof] = {}

    def prove(self, changes: Iterable[Change]) -> Proof:
        """What is run is the words that are shown, parsed as the command bar would parse them."""
        changes = list(changes)
        words = tuple(
            dict.fromkeys(words_of(command) for change in changes for command in change.commands)
        )
        if frozenset(words) not in self._proofs:
            risks = tuple(dict.fromkeys(change.risk for change in changes))
            self._proofs[frozenset(words)] = self._run(
                Proof(words, risks, self.start.now, {}, 0, 0, 0.0)
            )
        return self._proofs[frozenset(words)]

    def _run(self, proof: Proof) -> Proof:
        trial, before = self.start.copy(), self.baseline.end
        try:
            trial.submit(proof.commands)
        except Refused as refusal:
            return proof._replace(refused=str(refusal))

        def enough() -> bool:
            fewer = len(before.cluster.nodes) - len(trial.cluster.nodes)
            return (
                self._may_stop
                and fewer >= ENOUGH_FREED
                and not _pending_by_owner(trial) - _pending_by_owner(before)
            )

        forecast = look_ahead(trial, lambda: self.go_on() and not enough())
        if not (forecast or enough()):
            raise Stopped
        removals = (
            event
            for event in trial.log.since(self.start.log.next_id)
            if event.kind is EventType.SCALE_IN
        )
        goes = forecast.goes if forecast else {event.data["node"]: event.at for event in removals}
        freed = before.cluster.nodes.keys() - trial.cluster.nodes.keys()
        hourly = (
            0 if trial.by_pod else before.meter.samples[-1].hourly - trial.meter.samples[-1].hourly
        )
        return proof._replace(
            freed={name: at_s for name, at_s in goes.items() if name in freed},
            fewer=len(before.cluster.nodes) - len(trial.cluster.nodes),
            placed=len(before.cluster.pending) - len(trial.cluster.pending),
            saving=round(hourly * MONTH_HOURS, 2),
            stranded=tuple(map(str, _pending_by_owner(trial) - _pending_by_owner(before))),
            cut_short=not forecast,
        )

    def best(self, hold: Hold, holds: list[Hold]) -> Proof | None:
        """Its smallest change that works: alone, or else with the changes for what else holds one of its nodes."""
        sharing = [
            other for other in holds if other is not hold and set(other.nodes) & set(hold.nodes)
        ]
        rivals = [[other for other in sharing if name in other.nodes] for name in hold.nodes]
        # The node that needs the fewest other mends, among those where every cause has one.
        mendable = [
            others for others in rivals if others and all(other.changes for other in others)
        ]
        sets: list[list[Change]] = [] if mendable and all(rivals) else [[]]
        if mendable:
            others = min(mendable, key=len)
            sets += [[other.changes[end] for other in others] for end in (0, -1)]
        failed = None
        for beside in sets:
            for change in hold.changes:
                if (proof := self.prove([change, *beside])).works:
                    return proof
                failed = failed or proof
        return failed


def _is_pool_limit(hold: Hold) -> bool:
    return any(
        isinstance(command, SetPool) for change in hold.changes for command in change.commands
    )


def _lasting_holds(prover: Prover) -> list[Hold]:
    """What goes by itself, or runs by itself, is not held."""
    end, holds = prover.baseline.end.cluster, []
    found = find_holds(View(prover.start))
    if (
        prover.start is not prover.baseline.end
        and (prover.baseline.goes or end.pending)
        and prover.baseline.settled
    ):
        # A cause may show only later: a pool reaches its minimum or its maximum.
        known = {hold.name for hold in found}
        later = [hold for hold in find_holds(View(prover.baseline.end)) if hold.name not in known]
        found += [hold for hold in later if hold.pods or _is_pool_limit(hold)]
    for hold in found:
        nodes = tuple(name for name in hold.nodes if name in end.nodes)
        pods = tuple(key for key in hold.pods if key in end.pending)
        if nodes or pods:
            monthly = hold.monthly * len(nodes) / max(1, len(hold.nodes))
            holds.append(hold._replace(nodes=nodes, pods=pods, monthly=monthly))
    return holds


def diagnose(
    engine: Engine,
    go_on: Callable[[], bool] = lambda: True,
    most: int = MOST_PROVEN,
    thorough: bool = False,
) -> Diagnosis:
    """Mends are tried for the first `most` causes that have one. Raises Stopped once `go_on` says no."""
    prover = Prover(engine, go_on, thorough)
    holds = _lasting_holds(prover)
    findings = []
    for hold in holds:
        tried = most > 0 or not hold.changes
        proof = prover.best(hold, holds) if tried else None
        most -= bool(hold.changes)
        held = set(hold.nodes)
        also = (
            [other.name for other in holds if other is not hold and held.issubset(other.nodes)]
            if proof
            else []
        )
        if not hold.tuning or (proof and proof.works):
            findings.append(Finding(hold, proof, tried, tuple(also) if held else ()))
    proofs = (finding.proof for finding in findings if finding.hold.nodes)
    working = {proof.words: proof for proof in proofs if proof and proof.works}
    together = None
    if len(working) > 1 and not any(proof.cut_short for proof in working.values()):
        together = prover.prove(
            Change(tuple(p.commands), risk) for p in working.values() for risk in p.risks
        )
    return Diagnosis(prover.baseline, findings, together, prover.start.now)
