"""`schema`: the JSON Schema of the sandbox's own files."""

import argparse

from sandbox.workshop.schema import schema_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Save it as a file and point your editor at it, to have fields completed and checked."
    )


def execute(args: argparse.Namespace) -> int:
    print(schema_text(), end="")
    return 0
