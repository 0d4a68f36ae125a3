"""`export`: the input, or the cluster at a later moment, as one scenario file."""

import argparse

from sandbox.cli import options
from sandbox.cli.loading import load_input, played
from sandbox.scenario.workspace import scenario_text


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
    scenario = load_input(args, args.scenario).scenario
    if args.at is None:
        print(scenario_text(scenario), end="")
    else:
        print(played(scenario, args.at).export_text(), end="")
    return 0
