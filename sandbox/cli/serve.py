"""`serve`: the app in a browser."""

import argparse
import asyncio
import importlib.util
from pathlib import Path

from sandbox.classroom.door import Door, valid_code
from sandbox.classroom.programme import Programme
from sandbox.cli import options
from sandbox.cli.app import add_looks
from sandbox.cli.output import warn
from sandbox.documents.problems import BadInput
from sandbox.scenario import presets
from sandbox.scenario.load import excesses, load
from sandbox.workshop.course import SHIPPED, Course


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scenario",
        nargs="?",
        metavar="SCENARIO",
        help="what each visitor starts from; by default the tour",
    )
    add(
        "--learn",
        nargs="?",
        const=SHIPPED,
        type=Path,
        metavar="FOLDER",
        help="serve the course, or your own lessons",
    )
    add(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets a room in (default: %(default)s)",
    )
    add(
        "--port",
        type=options.number,
        default=8000,
        help="0 takes a free one (default: %(default)s)",
    )
    add(
        "--code",
        type=options.checked(valid_code),
        help="the join code; beyond loopback, one is made if you give none",
    )
    add(
        "--max-visitors",
        type=options.number,
        default=40,
        metavar="N",
        help="at once (default: %(default)s)",
    )
    add(
        "--idle",
        type=options.duration,
        default="30m",
        metavar="DURATION",
        help="a visit ends after this long without input (default: %(default)s)",
    )
    add_looks(parser)


def execute(args: argparse.Namespace) -> int:
    if not importlib.util.find_spec("textual_serve"):
        raise BadInput(
            'serve needs an extra; in a clone of autopilot-sandbox, run: pip install ".[serve]"'
        )
    if args.port > 65535:
        raise BadInput("--port: the highest port is 65535")
    if not args.max_visitors or not args.idle:
        raise BadInput(
            f"{'--idle' if args.max_visitors else '--max-visitors'}: it must be more than 0"
        )
    from sandbox.classroom.server import serve

    asyncio.run(
        serve(_programme(args), Door(args.host, args.code), args.port, args.max_visitors, args.idle)
    )
    return 0


def _programme(args: argparse.Namespace) -> Programme:
    """Reads everything once, so that a mistake shows here and not in thirty browsers."""
    from sandbox.tui.app import VISITOR_LIMITS

    if args.learn and args.scenario:
        raise BadInput("give a scenario or --learn, not both")
    if args.scenario == "-":
        raise BadInput("each visitor reads the scenario anew, so it must be a preset or a file")
    if args.learn:
        if not args.learn.exists():
            raise BadInput(f"{args.learn}: no such file or folder")
        source = args.learn
        scenarios = [lesson.scenario for lesson in Course(source, None).lessons]
    else:
        source = Path(presets.locate(args.scenario or presets.DEFAULT))
        scenarios = [load(str(source))]
    for scenario in scenarios:
        warn(scenario.warnings)
        if over := excesses(scenario.setup._replace(**VISITOR_LIMITS)):  # type: ignore[arg-type]
            raise BadInput(f"{scenario.setup.name}: {over[0]} for a visitor")
    return Programme(str(source.absolute()), bool(args.learn), args.theme, args.ascii)
