"""`export`: input as one scenario file, holding only what the sandbox models."""

import argparse

from sandbox.cli import options
from sandbox.scenario.export import present_setup
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import scenario_text
from sandbox.simulation.playing import play


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", nargs="?", metavar="SCENARIO", help="a preset's name or a path")
    options.add_cluster(parser)
    parser.add_argument(
        "--at",
        type=options.duration,
        metavar="DURATION",
        help="the cluster as it is after this long, and not the input",
    )


def execute(args: argparse.Namespace) -> int:
    scenario = options.load_scenario(args, args.scenario)
    if args.at is not None:
        scenario = Scenario(present_setup(play(scenario, args.at).engine))
    print(scenario_text(scenario), end="")
    return 0
