"""Proves fixes: applies each to a copy, runs that forward, and reports what really happened.

Every trial is measured against the baseline, which is the same run left alone. So a node that
would have gone anyway is never credited to a fix. The engine that is given is never changed.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.commands import Refused, SetPool, SetSetting
from sandbox.engine.engine import Engine
from sandbox.engine.state import State
from sandbox.explain.diagnosis.causes import Cause, CauseKind, find_causes
from sandbox.explain.diagnosis.changes import Change, Risk, RiskKind
from sandbox.explain.diagnosis.findings import Diagnosis, Finding, Proof
from sandbox.explain.forecast import Forecast
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.kubectl.wording import words_with_namespace
from sandbox.model.frozen import FrozenMap
from sandbox.simulation.forecast import look_ahead, removal_times
from sandbox.simulation.running import GoOn, Stopped, always
from sandbox.simulation.upgrades import stuck_upgrade

MOST_PROVEN = 8
# If more nodes than this will go anyway, trials start after that, so as not to repeat it for each.
MOST_REPEATED = 15
# In a cluster of LARGE nodes each scan is costly, so a trial stops once ENOUGH_FREED have gone.
LARGE = 300
ENOUGH_FREED = 10


def diagnose(
    engine: Engine, go_on: GoOn = always, most: int = MOST_PROVEN, thorough: bool = False
) -> Diagnosis:
    """Finds the causes, and tries fixes for the first `most` that have any.

    If it is `thorough`, every trial runs to its end. Raises Stopped once `go_on` says no.
    """
    prover = Prover(engine, go_on, thorough)
    causes = _lasting_causes(prover)
    findings: list[Finding] = []
    trials_left = most
    for cause in causes:
        if not cause.changes:
            finding = Finding(cause, proof=None)
        elif trials_left <= 0:
            finding = Finding(cause, proof=None, tried=False)
        else:
            trials_left -= 1
            proof = _best_fix(prover, cause, causes)
            also = _also_blocking(cause, causes)
            finding = Finding(
                cause,
                proof,
                also=also,
                fixed_with=_first_with(proof, findings),
                shown_before=_lines_shown(proof, findings),
            )
        if _worth_telling(finding):
            findings.append(finding)
    return Diagnosis(
        forecast=prover.baseline,
        findings=findings,
        together=_all_together(prover, findings),
        at_s=prover.start.state.now,
        upgrade=stuck_upgrade(engine, prover.baseline, go_on),
    )


def _first_with(proof: Proof | None, findings: list[Finding]) -> Cause | None:
    """Causes that block the same nodes are fixed as a set, which is to be shown once."""
    return next((each.cause for each in findings if proof and each.proof is proof), None)


def _lines_shown(proof: Proof | None, findings: list[Finding]) -> FrozenMap[str, int]:
    """Its command lines that an earlier finding has too, each with that finding's number."""
    numbers: dict[str, int] = {}
    for number, earlier in enumerate(findings, 1):
        if proof and earlier.proof:
            for line in set(earlier.proof.words).intersection(proof.words):
                numbers.setdefault(line, number)
    return FrozenMap(numbers)


class Prover:
    """Runs the baseline once, and then each distinct set of commands once."""

    def __init__(self, engine: Engine, go_on: GoOn, thorough: bool) -> None:
        left_alone = engine.copy()
        baseline = look_ahead(left_alone, go_on)
        if baseline is None:
            raise Stopped
        self.baseline = baseline
        self.starts_at_end = baseline.settled and len(baseline.goes) > MOST_REPEATED
        self.start = left_alone if self.starts_at_end else engine
        self._go_on = go_on
        self._may_cut_short = not thorough and len(engine.state.cluster.nodes) >= LARGE
        self._proofs: dict[frozenset[str], Proof] = {}

    def prove(self, words: Iterable[str], risks: Iterable[Risk]) -> Proof:
        """Tries command lines together."""
        untried = Proof(
            tuple(dict.fromkeys(words)), tuple(dict.fromkeys(risks)), self.start.state.now
        )
        key = frozenset(untried.words)
        if key not in self._proofs:
            self._proofs[key] = self._try(untried)
        return self._proofs[key]

    def _try(self, proof: Proof) -> Proof:
        trial = self.start.copy()
        try:
            trial.submit(proof.commands)
        except (Refused, ValueError) as error:  # an owner's name may even have a slash
            return proof._replace(refused=str(error))

        after = trial.state
        forecast = look_ahead(trial, lambda: self._go_on() and not self._clearly_works(after))
        if forecast:
            goes = forecast.goes
        elif self._clearly_works(after):
            goes = removal_times(after.log.since(self.start.state.log.next_id))
        else:
            raise Stopped

        alone = self.baseline.end
        freed = alone.cluster.nodes.keys() - after.cluster.nodes.keys()
        stranded = _stranded(alone, after)
        refusal = after.refused.get(stranded[-1]) if stranded else None
        return proof._replace(
            freed=FrozenMap({name: at_s for name, at_s in goes.items() if name in freed}),
            fewer=len(alone.cluster.nodes) - len(after.cluster.nodes),
            placed=len(alone.cluster.pending) - len(after.cluster.pending),
            sooner=self._sooner(proof, forecast),
            saving=_monthly_saving(alone, after),
            stranded=stranded,
            refused_by=refusal.source if refusal and refusal.source not in stranded else None,
            cut_short=forecast is None,
        )

    def _sooner(self, proof: Proof, forecast: Forecast | None) -> int:
        """Pods at a pool's maximum may run, or be deleted, in the end without any fix."""
        raises_limits = all(isinstance(each, SetPool | SetSetting) for each in proof.commands)
        if not forecast or not raises_limits or self.starts_at_end:
            return 0
        alone = self.baseline.runs
        return sum(
            key not in alone or start.at_s < alone[key].at_s for key, start in forecast.runs.items()
        )

    def _clearly_works(self, trial: State) -> bool:
        if not self._may_cut_short:
            return False
        alone = self.baseline.end
        fewer = len(alone.cluster.nodes) - len(trial.cluster.nodes)
        return fewer >= ENOUGH_FREED and not _stranded(alone, trial)


def _monthly_saving(alone: State, trial: State) -> float:
    if trial.by_pod:  # the nodes are not on the bill
        return 0
    hourly = alone.meter.samples[-1].hourly - trial.meter.samples[-1].hourly
    return round(hourly * MONTH_HOURS, 2)


def _stranded(alone: State, trial: State) -> tuple[Ref, ...]:
    """The workloads with more pods pending in the trial than if left alone, or newly refused."""
    pending = _pending_by_workload(trial) - _pending_by_workload(alone)
    refused = [
        ref for ref in trial.refused | trial.denied if ref not in alone.refused | alone.denied
    ]
    return tuple(dict.fromkeys((*pending, *refused)))


def _pending_by_workload(state: State) -> Counter[Ref]:
    cluster = state.cluster
    return Counter(cluster.pods[key].subject for key in cluster.pending)


def _lasting_causes(prover: Prover) -> list[Cause]:
    """The causes, without the nodes that go by themselves and the pods that run by themselves."""
    causes = find_causes(View(prover.start.state))
    causes += _later_causes(prover, known=causes)

    end = prover.baseline.end.cluster
    lasting = []
    for cause in causes:
        nodes = tuple(name for name in cause.nodes if name in end.nodes)
        pods = tuple(key for key in cause.pods if key in end.pending)
        if not pods and _raises_a_limit(cause):  # they wait now, whatever becomes of them
            pods = cause.pods
        if nodes or pods:
            monthly = cause.monthly * len(nodes) / max(1, len(cause.nodes))
            lasting.append(cause._replace(nodes=nodes, pods=pods, monthly=monthly))
    return lasting


def _later_causes(prover: Prover, known: list[Cause]) -> list[Cause]:
    """Those that show only at the end, when a pool has reached its minimum or its maximum."""
    baseline = prover.baseline
    if prover.starts_at_end or not baseline.settled:
        return []
    if not (baseline.goes or baseline.end.cluster.pending):
        return []
    culprits = {cause.culprit for cause in known}
    later = [cause for cause in find_causes(View(baseline.end)) if cause.culprit not in culprits]
    return [cause for cause in later if cause.pods or _changes_a_pool(cause)]


def _raises_a_limit(cause: Cause) -> bool:
    return any(change.risk.kind is RiskKind.MORE_NODES for change in cause.changes)


def _changes_a_pool(cause: Cause) -> bool:
    commands = (command for change in cause.changes for command in change.commands)
    return any(isinstance(command, SetPool) for command in commands)


def _best_fix(prover: Prover, cause: Cause, causes: list[Cause]) -> Proof | None:
    """The proof of the cause's smallest change that works or, if none does, of the first tried."""
    first_failure = None
    for companions in _companion_changes(cause, causes):
        for change in cause.changes:
            proof = _prove_changes(prover, [change, *companions])
            if proof.works and _helps(proof, cause):
                return proof
            first_failure = first_failure or proof
    return first_failure


def _helps(proof: Proof, cause: Cause) -> bool:
    """A set of changes that frees only other nodes is no fix for this cause, if another is."""
    return not cause.nodes or not proof.freed.keys().isdisjoint(cause.nodes)


def _prove_changes(prover: Prover, changes: Sequence[Change]) -> Proof:
    words = [words_with_namespace(command) for change in changes for command in change.commands]
    return prover.prove(words, [change.risk for change in changes])


def _companion_changes(cause: Cause, causes: list[Cause]) -> list[list[Change]]:
    """The sets of other changes with which to try a cause's own, in order.

    A node with two causes goes only if both are fixed. So the node with the fewest other causes
    is chosen, and their smallest changes are tried, and then their largest.
    """
    own_nodes = set(cause.nodes)
    sharing = [other for other in causes if other is not cause and own_nodes & set(other.nodes)]
    others_by_node = [[other for other in sharing if name in other.nodes] for name in cause.nodes]
    fixable = [
        others for others in others_by_node if others and all(other.changes for other in others)
    ]
    if not fixable:
        return [[]]

    fewest = min(fixable, key=len)
    smallest = [other.changes[0] for other in fewest]
    largest = [other.changes[-1] for other in fewest]
    if all(others_by_node):  # it blocks no node by itself, so alone it cannot work
        return [smallest, largest]
    return [[], smallest, largest]


def _also_blocking(cause: Cause, causes: list[Cause]) -> tuple[Cause, ...]:
    """The other causes that block every one of its nodes."""
    nodes = set(cause.nodes)
    if not nodes:
        return ()
    return tuple(other for other in causes if other is not cause and nodes.issubset(other.nodes))


def _worth_telling(finding: Finding) -> bool:
    """A threshold is no fault, so it is mentioned only if raising it is shown to help."""
    if finding.cause.kind is not CauseKind.THRESHOLD:
        return True
    return finding.proof is not None and finding.proof.works


def _all_together(prover: Prover, findings: list[Finding]) -> Proof | None:
    """Fixes that each free a node may count on the same room elsewhere, so savings do not add."""
    proofs = [finding.proof for finding in findings if finding.cause.nodes]
    working = {proof.words: proof for proof in proofs if proof and proof.works}.values()
    if len(working) < 2 or any(proof.cut_short for proof in working):
        return None
    words = [line for proof in working for line in proof.words]
    risks = [risk for proof in working for risk in proof.risks]
    return prover.prove(words, risks)
