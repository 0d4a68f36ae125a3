"""The search for changes that let a stuck upgrade finish."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sandbox.commands import Refused, Upgrade
from sandbox.explain.diagnosis import freeing
from sandbox.explain.diagnosis.causes import find_causes
from sandbox.explain.diagnosis.changes import Change, Risk, RiskKind
from sandbox.explain.diagnosis.lasting import sift
from sandbox.explain.diagnosis.remedy import Attempt, Remedy

MOST_CHANGES = 25

Retry = Callable[[Sequence[Change]], Attempt]  # on a fresh copy; it may raise Refused


class _Step(NamedTuple):
    change: Change
    further: Attempt


def find_remedy(attempt: Attempt, retry: Retry, *, may_change_flags: bool) -> Remedy:
    """Each round keeps one change, which gets it to the end or to a new obstacle."""
    kept: tuple[Change, ...] = ()
    doubtful = []  # after these it was stuck on the same budget, for another reason
    advice = None
    met: set[Hashable] = set()
    while attempt.stuck and len(kept) < MOST_CHANGES:
        met.add(_obstacle(attempt))
        candidates, advice = sift(attempt.view, _candidates(attempt, may_change_flags))
        tries = _tries(retry, kept, candidates)
        advances = (each for each in tries if _obstacle(each.further) not in met)
        step = _best_step(attempt, advances)
        if step is None:
            break
        if step.further.budgets == attempt.budgets:
            doubtful.append(step.change)
        kept, attempt = (*kept, step.change), step.further

    if attempt.stuck:
        return Remedy(kept, attempt, advice)
    return _pruned(Remedy(kept, attempt, advice=None), doubtful, retry)


def _pruned(remedy: Remedy, doubtful: Iterable[Change], retry: Retry) -> Remedy:
    """Without those of the doubtful changes that a later one has made needless."""
    for change in doubtful:
        others = tuple(other for other in remedy.changes if other is not change)
        with suppress(Refused):
            attempt = retry(others)
            if not attempt.stuck:
                remedy = Remedy(others, attempt, advice=None)
    return remedy


def _tries(retry: Retry, kept: Sequence[Change], candidates: Iterable[Change]) -> Iterator[_Step]:
    for change in candidates:
        with suppress(Refused):
            yield _Step(change, retry((*kept, change)))


def _best_step(attempt: Attempt, steps: Iterable[_Step]) -> _Step | None:
    """The first that gets past the budget, or else the first of all."""
    first = None
    for step in steps:
        if step.further.budgets != attempt.budgets or not step.further.stuck:
            return step
        first = first or step
    return first


def _candidates(attempt: Attempt, may_change_flags: bool) -> Iterator[Change]:
    """Pods that wait for room use up their budget, so room is tried before a looser budget."""
    assert attempt.stuck
    tried = attempt.upgrade.command
    if may_change_flags and tried.max_unavailable:
        surging = Upgrade(tried.pool, tried.max_surge + tried.max_unavailable)
        yield Change((surging,), Risk(RiskKind.MORE_NODES))
    waiting = set(attempt.waiting_pods)
    for cause in find_causes(attempt.view) if waiting else ():
        if waiting.intersection(cause.pods):
            yield from cause.changes
    yield from freeing.for_stuck_upgrade(attempt.view, attempt.stuck)


def _obstacle(attempt: Attempt) -> Hashable:
    return bool(attempt.stuck), attempt.budgets, bool(attempt.waiting_pods)
