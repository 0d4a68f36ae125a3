"""The entry point. Only the command that is asked for is imported, so that each starts quickly."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from sandbox import __version__
from sandbox.cli.commands import COMMANDS
from sandbox.documents.problems import BadInput
from sandbox.model.collector import collect_seldom, skip_last_collection

BAD_INPUT = 2
# As a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def parser_for(command: str | None) -> argparse.ArgumentParser:
    """None is the app itself."""
    if command:
        name = f"autopilot-sandbox {command}"
        parser = argparse.ArgumentParser(name, description=COMMANDS[command])
    else:
        parser = _top_parser()
    module = importlib.import_module(f"sandbox.cli.{command or 'app'}")
    module.configure(parser)
    parser.set_defaults(execute=module.execute)
    return parser


def _top_parser() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {name:9}{about}" for name, about in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "autopilot-sandbox",
        description=(
            "A Kubernetes cluster in memory: watch Autopilot's admission, and step an autoscaler.\n"
            "Without a command it opens the app."
        ),
        epilog=f"commands (each has --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status. It leaves the process as it found it."""
    words = list(sys.argv[1:] if argv is None else argv)
    command = None
    if words and words[0] in COMMANDS:
        command = words.pop(0)

    try:
        args = parser_for(command).parse_intermixed_args(words)
        status = int(args.execute(args))
        sys.stdout.flush()
    except BadInput as error:
        for line in str(error).split("\n"):
            print(f"error: {line}", file=sys.stderr)
        return BAD_INPUT
    return status


def program() -> int:
    """The installed command. The process is ours, so it may be tuned."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    collect_seldom()

    try:
        return main()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would try to flush once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    finally:
        skip_last_collection()
