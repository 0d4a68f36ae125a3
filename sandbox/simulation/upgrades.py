"""Rehearsing an upgrade on copies and, if one gets stuck, finding what would let it finish."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from sandbox.cluster.budgets import BudgetSpent, SeveralBudgets
from sandbox.commands import Refused, Upgrade
from sandbox.engine.engine import Engine
from sandbox.engine.setup import Setup
from sandbox.engine.state import State
from sandbox.engine.upgrade_facts import SwapDone, UpgradeFinished, UpgradeStuck
from sandbox.engine.upgrading import PATIENCE_S
from sandbox.explain.diagnosis import freeing
from sandbox.explain.diagnosis.changes import Change, Risk, RiskKind
from sandbox.explain.diagnosis.lasting import sift
from sandbox.explain.diagnosis.remedy import Attempt, Remedy, StuckUpgrade
from sandbox.explain.forecast import Forecast
from sandbox.explain.reports.upgrade import Rehearsal
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.model.moments import Moment
from sandbox.model.text import count
from sandbox.model.times import LONGEST_S, MINUTE_S
from sandbox.model.value import replace
from sandbox.simulation.running import Goal, GoOn, Stopped, advance, steps

MOST_CHANGES = 25
AFTERMATH_S = 10 * MINUTE_S  # the most that it waits for the last pods to be Ready again

Progress = Callable[[str], object]
Retry = Callable[[Sequence[Change]], Attempt]  # on a fresh copy; it may raise Refused


def rehearse(setup: Setup, command: Upgrade, progress: Progress = lambda text: None) -> Rehearsal:
    """From second 0, without the timeline. Raises Refused."""
    start = _at_the_start(setup)
    engine = start.copy()
    attempt = _attempt(engine, command, (), progress)
    end_s = engine.now
    cost = _cost_so_far(engine) - _cost_so_far(start)
    remedy = None
    if attempt.stuck:
        retry = partial(_rehearsed_again, start, command, progress)
        remedy = _remedy(attempt, retry, may_change_flags=True)
    else:
        _let_pods_recover(engine)

    untouched = start.copy()
    advance(untouched, Goal(Moment(end_s)))
    untouched_cost = _cost_so_far(untouched) - _cost_so_far(start)
    advance(untouched, Goal(Moment(engine.now)))
    attempt = attempt._replace(view=View(engine.state))
    return Rehearsal(attempt, cost, View(untouched.state), untouched_cost, remedy)


def _at_the_start(setup: Setup) -> Engine:
    """Where the input has no nodes, the start is when its pods have been given some."""
    engine = Engine(replace(setup, timeline=()))
    engine.log.keeps_all = True
    if not engine.state.cluster.nodes:
        _let_pods_recover(engine)
    return engine


def _cost_so_far(engine: Engine) -> float:
    return engine.state.meter.totals(engine.now).dollars


def _attempt(
    engine: Engine, command: Upgrade, before: Sequence[Change], progress: Progress
) -> Attempt:
    """It ends: each node is either replaced or stuck, at the latest an hour after its last step."""
    seen = engine.log.next_id
    commands = [command, *(each for change in before for each in change.commands)]
    upgrades = [each for each in commands if isinstance(each, Upgrade)]
    engine.submit([*(each for each in commands if each not in upgrades), upgrades[-1]])
    first = engine.log.since(seen)
    lead = f"with {count(len(before), 'change')}: " if before else ""
    for events in chain([first], steps(engine, Goal(Moment(LONGEST_S)))):
        for event in events:
            if isinstance(event.fact, UpgradeFinished | UpgradeStuck):
                return Attempt(View(engine.state), event.fact)
            if isinstance(event.fact, SwapDone):
                progress(f"{lead}replaced {event.fact.replaced:,} of {event.fact.nodes:,}…")
    raise Refused("the upgrade would take over twenty years; raise --max-surge")


def _let_pods_recover(engine: Engine) -> None:
    limit_s = engine.now + AFTERMATH_S
    state = engine.state
    for _ in chain([None], steps(engine, Goal(Moment(limit_s)))):
        pods = state.cluster.pods.values()
        if not state.cluster.pending and all((pod.ready_s or 0) <= state.now for pod in pods):
            return


def _rehearsed_again(
    start: Engine, command: Upgrade, progress: Progress, changes: Sequence[Change]
) -> Attempt:
    engine = start.copy()
    attempt = _attempt(engine, command, changes, progress)
    if attempt.stuck:
        return attempt
    _let_pods_recover(engine)
    return attempt._replace(view=View(engine.state))


# An upgrade that is part of a run


def stuck_upgrade(engine: Engine, left_alone: Forecast, go_on: GoOn) -> StuckUpgrade | None:
    """With a remedy that is tried from the present. Raises Stopped once `go_on` says no."""
    if stuck := _still_stuck(engine.state):
        attempt = Attempt(View(engine.state), stuck)
    elif any(isinstance(event.fact, UpgradeStuck) for event in left_alone.events):
        attempt = _continued(engine, go_on, changes=())
    else:
        return None
    assert attempt.stuck
    remedy = _remedy(attempt, partial(_continued, engine, go_on), may_change_flags=False)
    return StuckUpgrade(attempt.stuck, remedy)


def _continued(present: Engine, go_on: GoOn, changes: Sequence[Change]) -> Attempt:
    engine = present.copy()
    seen = engine.log.next_id
    engine.submit(command for change in changes for command in change.commands)

    # A node is called stuck only once, so one that was gets another hour to show that it moves.
    events = engine.log.since(seen)
    for limit_s in (engine.now + PATIENCE_S, LONGEST_S):
        for new in chain([events], steps(engine, Goal(Moment(limit_s), stops_settled=True))):
            if not go_on():
                raise Stopped
            for event in new:
                if isinstance(event.fact, UpgradeFinished | UpgradeStuck):
                    return Attempt(View(engine.state), event.fact)
        if stuck := _still_stuck(engine.state):
            return Attempt(View(engine.state), stuck)
    raise Refused("the upgrade neither ends nor gets stuck")


def _still_stuck(state: State) -> UpgradeStuck | None:
    return state.upgrade.stuck if state.upgrade else None


# Remedies


def _remedy(attempt: Attempt, retry: Retry, *, may_change_flags: bool) -> Remedy:
    """Each round keeps the first change that gets it past the budget on which it was stuck."""
    kept: tuple[Change, ...] = ()
    advice = None
    while attempt.stuck and len(kept) < MOST_CHANGES:
        candidates, advice = sift(
            attempt.view, freeing.for_stuck_upgrade(attempt.view, attempt.stuck)
        )
        tried = attempt.upgrade.command
        if may_change_flags and tried.max_unavailable:  # the pods may only lack room
            surging = Upgrade(tried.pool, tried.max_surge + tried.max_unavailable)
            candidates = (Change((surging,), Risk(RiskKind.MORE_NODES)), *candidates)
        for change in candidates:
            try:
                further = retry((*kept, change))
            except Refused:
                continue
            if not further.stuck or _budgets_of(further.stuck) != _budgets_of(attempt.stuck):
                kept, attempt = (*kept, change), further
                break
        else:
            break
    return Remedy(kept, attempt, advice if attempt.stuck else None)


def _budgets_of(stuck: UpgradeStuck) -> tuple[Ref, ...]:
    match stuck.refusal:
        case BudgetSpent(budget):
            return (budget,)
        case SeveralBudgets(budgets):
            return budgets
    return ()
