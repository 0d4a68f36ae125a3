"""Plays a scenario without the app, and judges its expectations on the way."""

from typing import NamedTuple

from sandbox.engine.engine import Engine
from sandbox.events import Event
from sandbox.model.moments import Moment
from sandbox.model.times import DAY_S
from sandbox.scenario.expect import Expectation, Outcome, judge
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import open_history


class Played(NamedTuple):
    engine: Engine
    events: list[Event]  # all of them: the engine's own log drops the oldest
    outcomes: list[Outcome]
    unreached: list[Expectation]


def play(scenario: Scenario, for_s: int | None = None) -> Played:
    """For that long or, without a length, until nothing more will change and for a simulated day at most."""
    history = open_history(scenario) if "Workspace" in scenario.companions else None
    edits = list(history.branch.edits) if history else []
    engine = Engine(scenario.setup)
    events: list[Event] = []

    def advance(limit: Moment, until_settled: bool = False) -> None:
        while True:
            events.extend(engine.log.since(len(events)))
            if edits and edits[0].moment <= min(engine.moment, limit):
                engine.submit(edits.pop(0).commands)
            elif (until_settled and not edits and engine.settled) or not engine.step(
                min(limit, edits[0].moment) if edits else limit
            ):
                return

    timed = sorted(
        (e for e in scenario.expectations if e.at_s is not None), key=lambda e: e.at_s or 0
    )
    reached = [
        expectation for expectation in timed if for_s is None or (expectation.at_s or 0) <= for_s
    ]
    outcomes = []
    for expectation in reached:
        advance(Moment(expectation.at_s or 0))
        outcomes.append(judge(engine, expectation))
    advance(Moment(DAY_S if for_s is None else for_s), until_settled=for_s is None)
    outcomes += [
        judge(engine, expectation)
        for expectation in scenario.expectations
        if expectation.at_s is None
    ]
    return Played(engine, events, outcomes, timed[len(reached) :])
