"""`run`: scenarios without the app."""

import argparse
from collections.abc import Iterator

from sandbox.cli import options
from sandbox.cli.loading import load_input, opened, played
from sandbox.cli.output import (
    markdown,
    markdown_lines,
    markdown_table,
    print_json,
    print_lines,
    tell,
)
from sandbox.documents.problems import BadInput
from sandbox.explain.consequences.figures import (
    HOW_UNSERVED,
    figure_rows,
    has_cpu_loads,
    went_wrong_lines,
)
from sandbox.explain.evidence import absent_lines
from sandbox.explain.lines import Line, Tone
from sandbox.explain.reports.heading import pairing_text
from sandbox.explain.reports.run import ending_text, run_lines
from sandbox.explain.unmodelled.wording import gap_lines
from sandbox.explain.view import View
from sandbox.model.text import count
from sandbox.model.times import into_run, length
from sandbox.scenario.expect import Outcome
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import workspace_of
from sandbox.simulation.simulation import Simulation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenarios", nargs="*", metavar="SCENARIO", help="a preset's name or a path"
    )
    options.add_cluster(parser)
    options.add_length(parser, "until nothing more will change, a day at most")
    parser.add_argument(
        "--as-saved", action="store_true", help="stop a workspace at the moment when it was saved"
    )
    parser.add_argument("--no-events", action="store_true", help="leave the events out of the text")
    options.add_output(parser, "json", "markdown")


def execute(args: argparse.Namespace) -> int:
    # All are read first, so that a bad one is found before anything is printed.
    scenarios = [_scenario(args, name) for name in args.scenarios or [None]]
    all_met = [_run(args, scenario) for scenario in scenarios]
    return int(not all(all_met))


def _scenario(args: argparse.Namespace, name: str | None) -> Scenario:
    loaded = load_input(args, name)
    if args.as_saved and args.length is not None:
        raise BadInput("give --for or --as-saved, not both")
    if args.as_saved and not workspace_of(loaded.scenario):
        raise BadInput(f"--as-saved: {loaded.scenario.setup.name} is not a saved workspace")
    # Those for the end of a run say nothing about a moment on the way.
    if loaded.is_changed_preset or args.as_saved:
        return loaded.scenario._replace(expectations=())
    return loaded.scenario


def _played(args: argparse.Namespace, scenario: Scenario) -> Simulation:
    if args.as_saved:
        simulation = opened(scenario)
        simulation.finish_scan()
        return simulation

    simulation = played(scenario, args.length)
    if args.length is not None:
        return simulation
    later = [at_s for at_s, _ in scenario.setup.timeline if at_s > simulation.now]
    if later:
        entry = f"the timeline's entry at {length(later[0])}"
        tell(f"warning: the run stops after a day, before {entry} (--for)")
    workspace = workspace_of(scenario)
    if workspace and args.output == "text":
        saved_at = length(workspace.moment.time_s)
        tell(f"This workspace was saved at {saved_at}; --as-saved shows that moment.")
    return simulation


def _run(args: argparse.Namespace, scenario: Scenario) -> bool:
    """True if every expectation that it reached is met."""
    simulation = _played(args, scenario)
    outcomes = simulation.outcomes()
    if args.output == "json":
        print_json(simulation.result_data(outcomes), one_line=True)
    elif args.output == "markdown":
        print(*_markdown(simulation.view, list(_tally(scenario, outcomes))), sep="\n\n", end="\n\n")
    else:
        report = run_lines(simulation.view, with_events=not args.no_events)
        print_lines([*report, *_tally(scenario, outcomes), Line("")])

    unmet = [outcome for outcome in outcomes if not outcome.met]
    for outcome in unmet:
        expectation = outcome.expectation
        found = outcome.found_in_words
        when = "at the end" if expectation.at_s is None else into_run(expectation.at_s)
        tell(f"{scenario.setup.name}: expected {when}: {expectation}; found {found}")
    return not unmet


def _markdown(view: View, tally: list[Line]) -> Iterator[str]:
    """The report's paragraphs. The log is left out, as it is too long for a page."""
    state = view.state
    yield f"## {markdown(state.setup.name)}"
    yield markdown(f"{pairing_text(view)}. {ending_text(view)}.")
    yield markdown_table([["measure", "value"], *figure_rows(state)], right=(1,))
    if has_cpu_loads(state):
        yield markdown(HOW_UNSERVED)
    if tally:
        yield markdown_lines(tally)
    yield markdown_lines([*absent_lines(state), *gap_lines(view.gaps), *went_wrong_lines(state)])


def _tally(scenario: Scenario, outcomes: list[Outcome]) -> Iterator[Line]:
    if not scenario.expectations:
        return
    met = sum(outcome.met for outcome in outcomes)
    text = f"{met} of {count(len(outcomes), 'expectation')} met"
    if unreached := len(scenario.expectations) - len(outcomes):
        text += f"; {unreached} more lie beyond --for"
    yield Line(text, Tone.GOOD if met == len(outcomes) else Tone.BAD)
