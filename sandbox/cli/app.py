"""No command: opens the app.

Textual is slow to import, so it is imported only once the input has been read and found good.
"""

import argparse
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from sandbox.cli import options, statuses
from sandbox.cli.commands import COMMANDS
from sandbox.cli.loading import load_input
from sandbox.cli.output import tell
from sandbox.documents.problems import BadInput
from sandbox.model.collector import kept_for_good
from sandbox.model.text import closest
from sandbox.scenario.scenario import Scenario
from sandbox.tui.options import Options

if TYPE_CHECKING:
    from sandbox.apiserver.door import Door
    from sandbox.tui.app import SandboxApp


def add_looks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--theme",
        choices=("dark", "light"),
        default="dark",
        help="light suits a projector",
    )
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters only")
    add_motion(parser)


def add_motion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-motion",
        dest="motion",
        action="store_false",
        help="draw pods in their new places at once, without moving them there",
    )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        metavar="SCENARIO",
        help="a preset's name, or a scenario or workspace file; by default the start screen",
    )
    options.add_cluster(parser)
    add_looks(parser)
    options.add_api(parser, required=False)


def execute(args: argparse.Namespace) -> int:
    with door_for(args) as door:
        return _open(args, door)


def door_for(args: argparse.Namespace) -> "AbstractContextManager[Door | None]":
    if args.write_kubeconfig is None:
        if args.port:
            raise BadInput("--port is the API's, which is served only with --write-kubeconfig FILE")
        return nullcontext()

    from sandbox.apiserver.door import opened_door

    return opened_door(args.write_kubeconfig, args.port)


def _open(args: argparse.Namespace, door: "Door | None") -> int:
    with kept_for_good():
        scenario = _scenario(args)
        need_terminal()
        from sandbox.cli.ticker import progress_shown
        from sandbox.tui.app import SandboxApp

        asks_for_nothing = not args.scenario and not args.files and not door
        chosen = app_options(args)._replace(offers_resume=True, start_screen=asks_for_nothing)
        with progress_shown():  # a workspace is replayed to where it was saved
            app = SandboxApp(scenario, chosen, door=door)
    return open_app(app)


def _scenario(args: argparse.Namespace) -> Scenario:
    try:
        return load_input(args, args.scenario).scenario
    except BadInput as error:
        if command := _command_meant(args.scenario):
            problem = f"{args.scenario}: no such command, file or preset"
            raise BadInput(f"{problem}; did you mean the command {command}?") from error
        raise


def _command_meant(word: str | None) -> str | None:
    """A mistyped command arrives here, as the name of a scenario."""
    if not word or os.path.exists(word):
        return None
    return closest(word, COMMANDS, cutoff=0.75)


def app_options(args: argparse.Namespace) -> Options:
    from sandbox.scenario.storage import home

    return Options(
        theme=args.theme,
        ascii=args.ascii,
        motion=args.motion,
        home=home(),
    )


def need_terminal(instead: str = "`autopilot-sandbox run` plays a scenario") -> None:
    """Input that came down a pipe has been read by now, so the keys come from the terminal."""
    if sys.stdin.isatty():
        return
    terminal = "CONIN$" if os.name == "nt" else "/dev/tty"
    try:
        os.dup2(os.open(terminal, os.O_RDONLY), 0)
    except OSError:
        raise BadInput(f"the app needs a terminal; {instead} without one") from None


def open_app(app: "SandboxApp") -> int:
    app.run()
    if app.session.large:
        tell("keeping the workspace, which takes a while at this size…")
    app.finish()
    if app.unsaved and not app.return_code:
        raise BadInput("\n".join(app.unsaved))
    if not app.return_code and app.lost:
        tell(f"error: {app.lost}")
        return statuses.NOT_WRITTEN
    if not app.return_code:
        return 0
    message = "error: the app failed; this is a fault of ours."
    if app.rescued:
        message += (
            f" Your workspace is kept in {app.rescued}, and the next start offers to resume it."
        )
    tell(message)
    return statuses.INTERNAL_ERROR
