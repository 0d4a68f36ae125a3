"""`upgrade`: a rehearsal of replacing every node."""

import argparse

from sandbox.cli import options
from sandbox.cli.loading import load_input
from sandbox.cli.output import markdown_lines, print_json, print_lines, tell
from sandbox.cli.ticker import Ticker
from sandbox.commands import Refused, Upgrade
from sandbox.documents.problems import BadInput
from sandbox.explain.reports.upgrade import rehearsal_data, rehearsal_lines
from sandbox.kinds import pool_ref
from sandbox.simulation.upgrades import rehearse


def configure(parser: argparse.ArgumentParser) -> None:
    usual = Upgrade()
    parser.add_argument("scenario", nargs="?", metavar="SCENARIO", help="a preset's name or a path")
    parser.add_argument(
        "--node-pool", default="", metavar="NAME", help="by default every pool, one after another"
    )
    parser.add_argument(
        "--max-surge",
        type=options.number,
        default=usual.max_surge,
        metavar="N",
        help="nodes at a time that get their replacement first (default: %(default)s)",
    )
    parser.add_argument(
        "--max-unavailable",
        type=options.number,
        default=usual.max_unavailable,
        metavar="N",
        help="nodes at a time that go before their replacement comes (default: %(default)s)",
    )
    options.add_cluster(parser)
    options.add_output(parser, "json", "markdown")


def execute(args: argparse.Namespace) -> int:
    scenario, _, renamer = load_input(args, args.scenario)
    if "Workspace" in scenario.companions:
        tell("warning: upgrade starts at 0, and so without the workspace's edits")
    if scenario.setup.timeline:
        tell("warning: upgrade leaves out the timeline; to keep it, add `do: upgrade` and use run")
    pool = args.node_pool
    if pool and renamer:
        pool = renamer.ref(pool_ref(pool)).name
    try:
        command = Upgrade(pool, args.max_surge, args.max_unavailable)
    except ValueError as error:
        raise BadInput(str(error)) from None
    try:
        with Ticker() as ticker:
            rehearsal = rehearse(scenario.setup, command, ticker)
    except Refused as refusal:
        raise BadInput(str(refusal)) from None

    if args.output == "json":
        print_json(rehearsal_data(rehearsal))
    elif args.output == "markdown":
        print(markdown_lines(rehearsal_lines(rehearsal)))
    else:
        print_lines(rehearsal_lines(rehearsal))
    return int(rehearsal.attempt.stuck is not None)
