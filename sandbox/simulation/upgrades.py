"""Trying upgrades on copies: a rehearsal from the start, or the rest of one in a run."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from sandbox.commands import Refused, Upgrade
from sandbox.engine.engine import Engine
from sandbox.engine.setup import Setup
from sandbox.engine.upgrade_facts import SwapDone, UpgradeFinished, UpgradeStuck
from sandbox.engine.upgrading import PATIENCE_S
from sandbox.events import EventType
from sandbox.explain.diagnosis.changes import Change
from sandbox.explain.diagnosis.remedy import Attempt, StuckUpgrade
from sandbox.explain.forecast import Forecast
from sandbox.explain.reports.upgrade import Rehearsal
from sandbox.explain.view import View
from sandbox.model.moments import Moment
from sandbox.model.text import count
from sandbox.model.times import DAY_S, LONGEST_S, MINUTE_S
from sandbox.model.value import replace
from sandbox.simulation.remedies import find_remedy
from sandbox.simulation.running import Goal, GoOn, Stopped, advance, steps

AFTERMATH_S = 10 * MINUTE_S  # the most that it waits for the last pods to be Ready again
_LONGEST_TRIAL_S = 30 * DAY_S  # a pod may take any time to stop, and is not stuck meanwhile

Progress = Callable[[str], object]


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
        remedy = find_remedy(attempt, retry, may_change_flags=True)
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
    upgrade = engine.state.upgrade
    stuck_times = _times_of(EventType.UPGRADE_STUCK, left_alone)
    if upgrade and upgrade.stuck:
        stuck_times.insert(0, engine.now)
    if not stuck_times:
        return None

    # An earlier upgrade may finish on the way to the one that gets stuck.
    finishes = _times_of(EventType.UPGRADE_FINISHED, left_alone)
    earlier = sum(at_s < stuck_times[0] for at_s in finishes)
    retry = partial(_continued, engine, go_on, passing=earlier)
    try:
        attempt = retry(())
    except Refused:
        return None
    if not attempt.stuck:  # it is about to get going again
        return None
    finishes_s = finishes[earlier] if earlier < len(finishes) else None
    remedy = find_remedy(attempt, retry, may_change_flags=False)
    return StuckUpgrade(attempt, remedy, finishes_s)


def _times_of(event_type: EventType, forecast: Forecast) -> list[int]:
    return [event.at for event in forecast.events if event.type is event_type]


def _continued(present: Engine, go_on: GoOn, changes: Sequence[Change], *, passing: int) -> Attempt:
    """Until an upgrade is stuck, or one finishes after so many others. Raises Refused."""
    engine = present.copy()
    seen = engine.log.next_id
    for change in changes:
        for command in change.commands:  # as they are typed, with the cluster acting on each
            engine.submit([command])
    # A node is called stuck only once, so one that was gets another hour to show that it moves.
    patience_ends_s = engine.now + PATIENCE_S
    engine.state.wake(patience_ends_s)

    goal = Goal(Moment(engine.now + _LONGEST_TRIAL_S), stops_settled=True)
    for events in chain([engine.log.since(seen)], steps(engine, goal)):
        if not go_on():
            raise Stopped
        for event in events:
            if isinstance(event.fact, UpgradeFinished) and passing:
                passing -= 1
            elif isinstance(event.fact, UpgradeFinished | UpgradeStuck):
                return Attempt(View(engine.state), event.fact)
        upgrade = engine.state.upgrade
        if upgrade and upgrade.stuck and engine.now >= patience_ends_s:
            return Attempt(View(engine.state), upgrade.stuck)
    raise Refused("the upgrade neither ends nor gets stuck")
