"""`serve`: the app in a browser."""

import argparse
import asyncio
import contextlib
import importlib.util
from pathlib import Path

from sandbox.classroom.door import Door, valid_code
from sandbox.classroom.programme import Programme
from sandbox.classroom.stored.folder import RoomFolder, first_free, forget, usual_path
from sandbox.cli import options
from sandbox.cli.app import add_looks
from sandbox.cli.output import tell, warn
from sandbox.documents.problems import BadInput
from sandbox.model.text import count
from sandbox.model.value import replace
from sandbox.scenario import presets
from sandbox.scenario.checks import excesses
from sandbox.scenario.load import load
from sandbox.workshop.course import SHIPPED, Course

_HIGHEST_PORT = 65535


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        metavar="SCENARIO",
        help="what each visitor starts from; by default the start screen",
    )
    parser.add_argument(
        "--learn",
        nargs="?",
        const=SHIPPED,
        type=Path,
        metavar="FOLDER",
        help="serve the course, or your own lessons",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets a room in (default: %(default)s)",
    )
    parser.add_argument(
        "--port",
        type=options.number,
        default=8000,
        help="0 takes a free one (default: %(default)s)",
    )
    parser.add_argument(
        "--code",
        type=options.checked(valid_code),
        help="the join code; beyond loopback, one is made if you give none",
    )
    parser.add_argument(
        "--max-visitors",
        type=options.number,
        default=40,
        metavar="N",
        help="at once (default: %(default)s)",
    )
    parser.add_argument(
        "--idle",
        type=options.duration,
        default="30m",
        metavar="DURATION",
        help="a visit ends after this long without input (default: %(default)s)",
    )
    parser.add_argument(
        "--stuck-after",
        type=options.duration,
        default="5m",
        metavar="DURATION",
        help="the board marks a learner who is this long on one step (default: %(default)s)",
    )
    parser.add_argument(
        "--state",
        type=Path,
        metavar="FOLDER",
        help="where the room is kept; by default in your state folder, under what it serves",
    )
    parser.add_argument(
        "--forget", action="store_true", help="delete the room, with everyone's work, and exit"
    )
    add_looks(parser)


def execute(args: argparse.Namespace) -> int:
    _check_flags(args)
    if args.forget:
        path = args.state or usual_path(_programme(args))
        tell(f"Deleted the room in {path}, with the work of {count(forget(path), 'visitor')}.")
        return 0

    if not importlib.util.find_spec("textual_serve"):
        raise BadInput(
            'serve needs an extra; in a clone of autopilot-sandbox, run: pip install ".[serve]"'
        )
    from sandbox.classroom.server import serve

    programme = _programme(args)
    with contextlib.closing(_folder(args, programme)) as folder:
        kept = folder.room
        door = Door(args.host, args.code or kept.code, kept.secret, kept.board_key)
        room = serve(
            programme,
            door,
            folder,
            port=args.port,
            most_visitors=args.max_visitors,
            idle_s=args.idle,
            stuck_s=args.stuck_after,
            on_ready=lambda port: _announce(port, door, folder),
        )
        asyncio.run(room)
    return 0


def _folder(args: argparse.Namespace, programme: Programme) -> RoomFolder:
    def warn_of(text: str) -> None:
        tell(f"warning: {text}")

    if args.state:
        return RoomFolder(args.state, warn_of)
    return first_free(usual_path(programme), warn_of)


def _check_flags(args: argparse.Namespace) -> None:
    if args.port > _HIGHEST_PORT:
        raise BadInput(f"--port: the highest port is {_HIGHEST_PORT}")
    if not args.max_visitors:
        raise BadInput("--max-visitors: it must be more than 0")
    if not args.idle:
        raise BadInput("--idle: it must be more than 0")
    if not args.stuck_after:
        raise BadInput("--stuck-after: it must be more than 0")
    if args.learn and args.scenario:
        raise BadInput("give a scenario or --learn, not both")
    if args.scenario == "-":
        raise BadInput("each visitor reads the scenario anew, so it must be a preset or a file")
    if args.learn and not args.learn.exists():
        raise BadInput(f"{args.learn}: no such file or folder")


def _announce(port: int, door: Door, folder: RoomFolder) -> None:
    print(f"{door.link(port)}\n{door.board_link(port)}", flush=True)
    reach = "Anyone with the first link can join"
    if door.local:
        reach = "Only this computer can open the links"
    tell(f"{reach}. The second is the instructor's board: keep it to yourself.")
    tell("ctrl+c stops the room, and the same command brings it back.")
    kept = f"It is kept in {folder.path}"
    if visitors := len(folder.homes()):
        kept += f", with the work of {count(visitors, 'visitor')}"
    tell(f"{kept}; --forget deletes it.")


def _programme(args: argparse.Namespace) -> Programme:
    """Reads everything once, so that a mistake shows here and not in thirty browsers."""
    from sandbox.tui.app import VISITOR_LIMITS

    if args.learn:
        source = args.learn
        scenarios = [lesson.scenario for lesson in Course(source, None).lessons]
    else:
        source = Path(presets.locate(args.scenario or presets.DEFAULT))
        scenarios = [load(str(source))]

    for scenario in scenarios:
        warn(scenario.warnings)
        as_visitor = replace(scenario.setup, **VISITOR_LIMITS)
        if over := excesses(as_visitor):
            raise BadInput(f"{scenario.setup.name}: {over[0]} for a visitor")
    return Programme(
        source=str(source.absolute()),
        is_course=bool(args.learn),
        theme=args.theme,
        ascii=args.ascii,
        motion=args.motion,
        start_screen=not args.scenario and not args.learn,
    )
