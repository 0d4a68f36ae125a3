"""The entry point. Only the command that is asked for is imported, so that each starts quickly."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress

from sandbox import __version__
from sandbox.cli import statuses, streams
from sandbox.cli.commands import COMMANDS
from sandbox.documents.problems import BadInput
from sandbox.model.collector import collect_seldom, skip_last_collection
from sandbox.model.text import printable

# These show how far the clock has come. `tune` counts its trials, and `upgrade` its nodes.
_SIMULATING = ("run", "why", "compare", "export")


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


def _parsed(command: str | None, words: list[str]) -> argparse.Namespace:
    """The help is printed from here, because argparse passes over a failure to write it."""
    said = io.StringIO()
    try:
        with redirect_stdout(said):
            return parser_for(command).parse_intermixed_args(words)
    finally:
        if said.getvalue():
            print(said.getvalue(), end="")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status. It leaves the process as it found it."""
    words = list(sys.argv[1:] if argv is None else argv)
    command = None
    if words and words[0] in COMMANDS:
        command = words.pop(0)

    try:
        args = _parsed(command, words)
        if command not in _SIMULATING:
            return int(args.execute(args))
        from sandbox.cli.ticker import progress_shown

        with progress_shown():
            return int(args.execute(args))
    except BadInput as error:
        for line in str(error).split("\n"):
            print(f"error: {line}", file=sys.stderr)
        return statuses.BAD_INPUT
    finally:
        sys.stdout.flush()


def program() -> int:
    """The installed command. The process is ours, so it may be tuned."""
    streams.prepare()
    collect_seldom()
    # numpy would start a thread for each core, which spins for a while. We multiply no matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    try:
        return main()
    except KeyboardInterrupt:
        return statuses.INTERRUPTED
    except BrokenPipeError:  # the reader, such as head, has had enough
        return statuses.PIPE_CLOSED
    except OSError as error:
        _tell_if_possible(f"error: {streams.failure_text(error)}")
        return statuses.NOT_WRITTEN
    except Exception:
        import traceback

        _tell_if_possible(f"{traceback.format_exc()}error: this is a fault of ours")
        return statuses.INTERNAL_ERROR
    finally:
        streams.drop_what_is_stuck()
        skip_last_collection()


def _tell_if_possible(text: str) -> None:
    with suppress(OSError):
        print(printable(text), file=sys.stderr)
