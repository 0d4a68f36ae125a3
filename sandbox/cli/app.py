"""No command: opens the app."""

import argparse
import os
import sys
from typing import TYPE_CHECKING

from sandbox.cli import options
from sandbox.cli.output import tell
from sandbox.documents.problems import BadInput
from sandbox.model.collector import kept_for_good

if TYPE_CHECKING:
    from sandbox.tui.app import Options, SandboxApp


def add_looks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--theme", choices=("dark", "light"), default="dark", help="light suits a projector"
    )
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters only")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        metavar="SCENARIO",
        help="a preset's name, or a scenario or workspace file; by default the tour",
    )
    options.add_cluster(parser)
    add_looks(parser)


def app_options(args: argparse.Namespace, offers_resume: bool = False) -> "Options":
    from sandbox.scenario.storage import home
    from sandbox.tui.app import Options

    return Options(args.theme, args.ascii, home(), offers_resume)


def need_terminal() -> None:
    """Input that came down a pipe has been read by now, so the keys come from the terminal itself."""
    if not sys.stdin.isatty():
        try:
            os.dup2(os.open("CONIN$" if os.name == "nt" else "/dev/tty", os.O_RDONLY), 0)
        except OSError:
            raise BadInput(
                "the app needs a terminal; `autopilot-sandbox run` plays a scenario without one"
            ) from None


def open_app(app: "SandboxApp") -> int:
    app.run()
    if app.session.large:
        tell("keeping the workspace, which takes a while at this size…")
    app.finish()
    if app.return_code:
        kept = (
            f" Your workspace is kept in {app.rescued}, and the next start offers to resume it."
            if app.rescued
            else ""
        )
        tell(f"error: the app failed; this is a fault of ours.{kept}")
    return 70 if app.return_code else 0


def execute(args: argparse.Namespace) -> int:
    with kept_for_good():
        app = _app(args)
    return open_app(app)


def _app(args: argparse.Namespace) -> "SandboxApp":
    try:
        scenario = options.load_scenario(args, args.scenario)
    except BadInput as error:
        from sandbox.cli.main import COMMANDS
        from sandbox.model.text import closest

        if (
            args.scenario
            and not os.path.exists(args.scenario)
            and (near := closest(args.scenario, COMMANDS, 0.75))
        ):
            raise BadInput(
                f"{args.scenario}: no such command, file or preset; did you mean the command {near}?"
            ) from error
        raise
    need_terminal()
    from sandbox.tui.app import SandboxApp

    return SandboxApp(scenario, app_options(args, offers_resume=True))
