"""One sentence for the events of a step: a clause for each kind, with causes before effects."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sandbox.autoscalers.scale_in.facts import (
    DueButWaiting,
    FoundBlocked,
    FoundUnneeded,
    ScaledIn,
)
from sandbox.autoscalers.scale_out.facts import ScaledOut
from sandbox.autoscalers.scale_out.orders import Contender, Excluded
from sandbox.commands import Scale
from sandbox.engine.controllers.facts import JobStarted, PodsCreated, PodsDeleted
from sandbox.engine.edit_facts import BarePodCreated, Commanded, Resized
from sandbox.engine.hpa import HpaFailed, HpaLimited, HpaScaled
from sandbox.engine.node_facts import NodeGone, NodeReady
from sandbox.engine.pods import Evicted, Eviction
from sandbox.engine.scheduling import PodsScheduled, PodsUnschedulable
from sandbox.events import Event, Fact, Log
from sandbox.explain.autoscaler.scale_in import blocker_text, clock_name, wait_subject
from sandbox.explain.autoscaler.scale_out import candidate_name, motive_text
from sandbox.explain.events import told
from sandbox.explain.stage.admissions import change_text
from sandbox.explain.stage.fits import is_too_small, why_chosen
from sandbox.kinds import DAEMON_SET, Ref, pod_ref
from sandbox.model.text import count, listing
from sandbox.model.times import length

Teller = Callable[[list[Any]], str]

_MOST_CLAUSES = 3
_MOST_NAMED = 2
_CAUSES_OF_NEW_PODS = (Commanded, Resized, HpaScaled)
_TROUBLES = (HpaLimited, HpaFailed)
_OPENING_WITH_A_WORD = (Resized, ScaledOut, ScaledIn)  # the others open with a name, which stays


def sentence_of(events: Sequence[Event], log: Log) -> str:
    by_kind: dict[type[Fact], list[Fact]] = defaultdict(list)
    for fact in _worth_telling([event.fact for event in events]):
        by_kind[type(fact)].append(fact)
    tellers = _tellers_for(events, log)
    if len(by_kind) > _MOST_CLAUSES:  # some are left out, and a trouble must not be
        troubles = {kind: facts for kind, facts in by_kind.items() if kind in _TROUBLES}
        by_kind = troubles | by_kind
    clauses = [tellers.get(kind, _first_of)(facts) for kind, facts in by_kind.items()]
    if len(clauses) > _MOST_CLAUSES:
        clauses[_MOST_CLAUSES:] = ["and more, in the timeline"]
    if next(iter(by_kind)) in _OPENING_WITH_A_WORD:
        clauses[0] = clauses[0][0].upper() + clauses[0][1:]
    if len(clauses) == 2 and not any(mark in clauses[0] + clauses[1] for mark in ",:;"):
        return f"{clauses[0]}, and {clauses[1]}."
    return f"{'; '.join(clauses)}."


def _tellers_for(events: Sequence[Event], log: Log) -> dict[type[Fact], Teller]:
    """Some clauses depend on what else the step has."""
    facts = [event.fact for event in events]
    ready = {fact.node for fact in facts if isinstance(fact, NodeReady)}
    made: Counter[Ref] = Counter()
    for fact in facts:
        if isinstance(fact, PodsCreated):
            made[fact.workload] += len(fact.pods)
    causes = (log.get(cause) for event in events for cause in event.causes)
    evicted = [cause.fact.pod for cause in causes if cause and isinstance(cause.fact, Evicted)]
    tellers = dict(_CLAUSES)
    tellers[Commanded] = partial(_commanded, made=made)
    tellers[PodsCreated] = partial(_created, evicted=evicted)
    tellers[PodsScheduled] = partial(
        _scheduled, just_named=ready, replacing=bool(evicted) and made.total() == 1
    )
    return tellers


def _worth_telling(facts: list[Fact]) -> list[Fact]:
    """Without those that others imply, unless nothing else is left."""
    has_cause = any(isinstance(fact, _CAUSES_OF_NEW_PODS) for fact in facts)
    commands = [fact.command for fact in facts if isinstance(fact, Commanded)]
    scaled = {command.ref for command in commands if isinstance(command, Scale)}
    return [fact for fact in facts if not _is_implied(fact, has_cause, scaled)] or facts


def _is_implied(fact: Fact, has_cause: bool, scaled: set[Ref]) -> bool:
    match fact:
        case Commanded():
            return not isinstance(fact.command, Scale)
        case PodsScheduled():
            return fact.workload.is_a(DAEMON_SET)
        case PodsCreated():
            # Beside the scaling of another workload, these would pass for that one's pods.
            is_explained = fact.workload in scaled if scaled else has_cause
            return is_explained or fact.workload.is_a(DAEMON_SET)
    return isinstance(fact, BarePodCreated | JobStarted) and has_cause


def _first_of(facts: list[Fact]) -> str:
    clause = told(facts[0]).message
    if len(facts) > 1:
        clause += f" (and {len(facts) - 1:,} more like it)"
    return clause


def _they(names: Sequence[str], one: str, many: str) -> str:
    """The names, with the verb that agrees."""
    return f"{listing(names, _MOST_NAMED)} {one if len(names) == 1 else many}"


def _pods(facts: Sequence[PodsScheduled | PodsUnschedulable], one: str, many: str) -> str:
    pods = sum(fact.count for fact in facts)
    if pods == 1:
        return f"{pod_ref(facts[0].pod).short} {one}"
    workloads = list(dict.fromkeys(fact.workload.short for fact in facts))
    if len(workloads) == 1:
        return f"{pods:,} {workloads[0]} pods {many}"
    return f"{pods:,} pods {many}"


# Pods


def _commanded(facts: list[Commanded], made: Counter[Ref]) -> str:
    command = facts[0].command
    if isinstance(command, Scale) and len(facts) == 1:
        clause = f"{command.ref.short} is scaled to {count(command.replicas, 'pod')}"
        new = made[command.ref]
        return f"{clause} ({new:,} new)" if new else clause
    return _first_of(list(facts))


def _resized(facts: list[Resized]) -> str:
    first = facts[0]
    if len(facts) > 1 or not first.resizes:
        return f"admission changes {listing([f.workload.short for f in facts], _MOST_NAMED)}"
    return f"admission resizes {first.workload.short} ({change_text(first.resizes[0])})"


def _scheduled(facts: list[PodsScheduled], just_named: set[str], replacing: bool) -> str:
    nodes = list(dict.fromkeys(node for fact in facts for node in fact.nodes))
    where = listing(nodes) if len(nodes) <= _MOST_NAMED else count(len(nodes), "node")
    if just_named == set(nodes):
        where = "it" if len(nodes) == 1 else "them"
    if replacing and sum(fact.count for fact in facts) == 1:
        # the autoscaler's trial may have shown it another place
        return f"the scheduler picks {where} for it"
    return f"{_pods(facts, 'lands', 'land')} on {where}"


def _unschedulable(facts: list[PodsUnschedulable]) -> str:
    return _pods(facts, "fits on no node, so it waits", "fit on no node, so they wait")


def _created(facts: list[PodsCreated], evicted: list[Ref]) -> str:
    workloads = list(dict.fromkeys(fact.workload.short for fact in facts))
    pods = sum(len(fact.pods) for fact in facts)
    if pods == 1 and evicted:
        return f"{pod_ref(facts[0].pods[0]).short} replaces {evicted[0].short}"
    new = "a new pod" if pods == 1 else f"{pods:,} new pods"
    return f"{_they(workloads, 'makes', 'make')} {new}"


def _deleted(facts: list[PodsDeleted]) -> str:
    names = [pod_ref(key).short for fact in facts for key in fact.pods]
    if len(names) > _MOST_NAMED:
        return f"{len(names):,} pods are told to stop"
    return _they(names, "is told to stop", "are told to stop")


def _evicted(facts: list[Evicted]) -> str:
    if facts[0].why is not Eviction.DRAIN:
        return _first_of(list(facts))
    return _they([fact.pod.short for fact in facts], "is evicted", "are evicted")


# Nodes


def _scaled_out(facts: list[ScaledOut]) -> str:
    first = facts[0]
    nodes = count(sum(len(fact.nodes) for fact in facts), "node")
    pools = listing(list(dict.fromkeys(fact.pool for fact in facts)), _MOST_NAMED)
    order = f"the autoscaler orders {nodes} from {pools}"
    pods = sum(fact.pods for fact in facts)
    if pods == 1 and first.placements:
        order += f" for {first.placements[0].pods[0]}"
    elif pods:
        order += f" for {pods:,} waiting pods"
    return f"{order}: {_why_this_pool(first)}"


def _why_this_pool(fact: ScaledOut) -> str:
    others = fact.considered[1:]
    if len(others) == 1 and isinstance(others[0], Excluded) and is_too_small(others[0].refusal):
        return f"{candidate_name(others[0].candidate)}'s nodes are too small"
    if isinstance(fact.motive, Contender):
        return why_chosen(fact.motive)
    return motive_text(fact.motive)


def _ready(facts: list[NodeReady]) -> str:
    if any(fact.fault for fact in facts):
        return _first_of(list(facts))
    return _they([fact.node for fact in facts], "is Ready", "are Ready")


def _unneeded(facts: list[FoundUnneeded]) -> str:
    state = "unavailable" if all(fact.unavailable for fact in facts) else "unneeded"
    one = f"is {state}, so its countdown starts"
    return _they([fact.node for fact in facts], one, f"are {state}, so their countdowns start")


def _blocked(facts: list[FoundBlocked]) -> str:
    first = facts[0]
    if len(facts) > 1:
        return f"{listing([fact.node for fact in facts], _MOST_NAMED)} are under-used, but blocked"
    if first.evidence.pod:
        return f"{first.node} is under-used, but blocked"
    return f"{first.node} stays: {blocker_text(first.evidence)}"


def _due(facts: list[DueButWaiting]) -> str:
    nodes = [node for fact in facts for node in fact.nodes]
    due = _they(nodes, "is due to leave", "are due to leave")
    return f"{due}, but must wait for {wait_subject(facts[0].wait)}"


def _scaled_in(facts: list[ScaledIn]) -> str:
    first = facts[0]
    removal = f"the autoscaler removes {listing([fact.node for fact in facts], _MOST_NAMED)}"
    if len(facts) > 1:
        return removal
    return f"{removal}, {clock_name(first.unavailable)} for {length(first.waited_s)}"


def _gone(facts: list[NodeGone]) -> str:
    return _they([fact.node for fact in facts], "is gone", "are gone")


_CLAUSES: dict[type[Fact], Teller] = {
    Resized: _resized,
    PodsUnschedulable: _unschedulable,
    PodsDeleted: _deleted,
    Evicted: _evicted,
    ScaledOut: _scaled_out,
    NodeReady: _ready,
    FoundUnneeded: _unneeded,
    FoundBlocked: _blocked,
    DueButWaiting: _due,
    ScaledIn: _scaled_in,
    NodeGone: _gone,
}
