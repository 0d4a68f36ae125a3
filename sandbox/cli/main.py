"""The entry point. Only the command that is asked for is imported, so that each starts quickly."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from sandbox import __version__
from sandbox.documents.problems import BadInput
from sandbox.model.collector import collect_seldom

COMMANDS = {
    "admit": "what Autopilot's admission does to manifests, and what they cost",
    "run": "run scenarios without the app",
    "why": "why nodes stay and pods wait, and what would change that",
    "compare": "two runs side by side, or one setting over several values",
    "export": "print manifests or a dump as one scenario file",
    "presets": "list the scenarios that come with the sandbox",
    "learn": "the course: ten checked lessons",
    "demo": "play a demo script, or make its screenshots",
    "serve": "the app in a browser, for a room",
    "schema": "print the JSON Schema of scenario and lesson files",
}


def parser_for(command: str | None) -> argparse.ArgumentParser:
    """None is the app itself."""
    if command:
        parser = argparse.ArgumentParser(
            f"autopilot-sandbox {command}", description=COMMANDS[command]
        )
    else:
        parser = argparse.ArgumentParser(
            "autopilot-sandbox",
            description="A Kubernetes cluster in memory: watch Autopilot's admission, and step an autoscaler.\n"
            "Without a command it opens the app.",
            epilog="commands (each has --help):\n"
            + "\n".join(f"  {name:9}{about}" for name, about in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    module = importlib.import_module(f"sandbox.cli.{command or 'app'}")
    module.configure(parser)
    parser.set_defaults(execute=module.execute)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    collect_seldom()
    command = words.pop(0) if words and words[0] in COMMANDS else None
    try:
        args = parser_for(command).parse_intermixed_args(words)
        status = int(args.execute(args))
        sys.stdout.flush()
    except BadInput as error:
        for line in str(error).split("\n"):
            print(f"error: {line}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
