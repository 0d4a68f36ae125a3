"""`presets`: the scenarios that come with the sandbox."""

import argparse

from sandbox.cli import options
from sandbox.cli.output import print_json, print_lines
from sandbox.explain.lines import Line, table
from sandbox.scenario.presets import description_of, shipped


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_output(parser, "json")


def execute(args: argparse.Namespace) -> int:
    rows = [[name, description_of(path)] for name, path in shipped().items()]
    if args.output == "json":
        print_json(
            {
                "presets": [{"name": name, "description": text} for name, text in rows],
                "demos": list(shipped("demos")),
            }
        )
    else:
        print_lines(
            map(Line, table([[name, text.partition(". ")[0].rstrip(".")] for name, text in rows]))
        )
    return 0
