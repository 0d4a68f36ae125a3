"""`presets`: the scenarios that come with the sandbox."""

import argparse

from sandbox.cli import options
from sandbox.cli.output import print_json, print_lines
from sandbox.explain.lines import Line, table
from sandbox.scenario.presets import description_of, shipped


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_output(parser, "json")


def execute(args: argparse.Namespace) -> int:
    descriptions = {name: description_of(path) for name, path in shipped().items()}
    if args.output == "json":
        presets = [{"name": name, "description": text} for name, text in descriptions.items()]
        print_json({"presets": presets, "demos": list(shipped("demos"))})
    else:
        rows = [[name, _first_sentence(text)] for name, text in descriptions.items()]
        print_lines(map(Line, table(rows)))
    return 0


def _first_sentence(text: str) -> str:
    sentence, _, _ = text.partition(". ")
    return sentence.rstrip(".")
