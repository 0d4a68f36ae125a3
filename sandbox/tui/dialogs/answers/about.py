"""About the scenario: its rules, its events to come, and what was assumed in reading it."""

from sandbox.admission.rules import RULE_SETS
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.kubectl.wording import words_of
from sandbox.model.times import length, moment
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs.reader import Reader

_MOST_EVENTS = 30
_MOST_WARNINGS = 50
_DISCLAIMER = "This is a model. It is not affiliated with Google or Huawei."


class About(Reader[None]):
    def __init__(self, simulation: Simulation) -> None:
        scenario = simulation.scenario
        view = simulation.view
        lines = []
        if scenario.setup.description:
            lines += [Line(scenario.setup.description), Line("")]
        lines += _rule_lines(view)
        lines += _section("Events to come, which forecasts count on", _events_to_come(view))
        lines += _section("Assumed", [str(note) for note in scenario.assumptions], Tone.WAIT)
        warnings = [*simulation.lacks, *map(str, scenario.warnings[:_MOST_WARNINGS])]
        lines += _section("Warnings", warnings, Tone.WAIT)
        lines += [Line(""), Line(_DISCLAIMER, Tone.DIM)]
        super().__init__(scenario.setup.name, lines)


def _rule_lines(view: View) -> list[Line]:
    state = view.state
    profile = state.autoscaler.profile
    boot = length(state.timing.node_boot_s)
    start = length(state.timing.pod_start_s)
    return [
        Line(f"Admission {state.rules}: {RULE_SETS[state.rules].summary}."),
        Line(f"Autoscaler {profile.name}: {profile.summary}."),
        Line(f"A node boots in {boot}, and a pod starts in {start}."),
    ]


def _events_to_come(view: View) -> list[str]:
    coming = view.state.setup.timeline[view.state.played :]
    return [f"{moment(at_s):>7}  {words_of(command)}" for at_s, command in coming[:_MOST_EVENTS]]


def _section(heading: str, texts: list[str], tone: Tone = Tone.PLAIN) -> list[Line]:
    if not texts:
        return []
    return [Line(""), Line(heading, Tone.HEAD), *(Line(text, tone) for text in texts)]
