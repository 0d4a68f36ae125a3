"""`demo`: plays a script live or into files, checks its shots, or records a new one."""

import argparse
import asyncio
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from sandbox.cli import options
from sandbox.cli.app import add_motion, need_terminal
from sandbox.cli.output import print_lines, tell
from sandbox.cli.statuses import INTERNAL_ERROR
from sandbox.documents.problems import BadInput
from sandbox.explain.lines import Line, Tone
from sandbox.model.text import count
from sandbox.workshop.demos import exports
from sandbox.workshop.demos.frames import Take
from sandbox.workshop.demos.script import Script, load_script, parse_size
from sandbox.workshop.demos.shots import check_files, files_of, write_file

# These change what Textual draws, and it reads some of them as it is imported.
LOOK_VARIABLES = (
    "NO_COLOR",
    "FORCE_COLOR",
    "TEXTUAL",
    "TEXTUAL_THEME",
    "TEXTUAL_FILTERS",
    "TEXTUAL_DIM_FACTOR",
    "TEXTUAL_DRIVER",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help="a demo's name or a path")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="play without a terminal, and write each shot there as SVG and as text",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="compare the shots with those in --out (by default, beside the script)",
    )
    parser.add_argument("--text", action="store_true", help="write, or check, the text shots only")
    parser.add_argument(
        "--animate", action="store_true", help="also make one animated SVG of all the shots"
    )
    parser.add_argument("--cast", type=Path, metavar="FILE", help="write the demo as an asciicast")
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="write one page that steps through the captions"
    )
    parser.add_argument(
        "--size",
        type=options.checked(parse_size),
        metavar="WxH",
        help="in place of the script's own size",
    )
    parser.add_argument(
        "--record",
        action="store_true",
        help="open the app, and write what you do to SCRIPT, a new file",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--scenario", help="with --record: a preset or a path; by default the tour")
    start.add_argument("--lesson", help="with --record: a lesson's number or name")
    add_motion(parser)


def execute(args: argparse.Namespace) -> int:
    _check_flags(args)
    if args.record:
        from sandbox.cli.demo_recording import record

        return record(args)

    script = load_script(args.script)
    if args.size:
        script = script._replace(size=args.size)
    if _is_live(args):
        return _play_live(script, args.motion)

    has_shots = any(step.shot for step in script.steps)
    if not has_shots and (args.animate or (args.out and not args.check)):
        raise BadInput(f"{script.name}: the script has no shot")
    take = played(script, every_step=bool(args.html), every_key=bool(args.cast))
    if take.failures:
        tell(failure_text(take))
        return 1
    try:
        lines = [*_use_shots(args, script, take), *_export(args, script, take)]
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from None
    print_lines(lines or [Line(f"{count(len(script.steps), 'step')} played", Tone.GOOD)])
    return int(any(line.tone is Tone.BAD for line in lines))


def _is_live(args: argparse.Namespace) -> bool:
    return not (args.out or args.check or args.cast or args.html)


def _check_flags(args: argparse.Namespace) -> None:
    if args.record and not _is_live(args):
        raise BadInput("--record only makes the script; play it afterwards")
    if (args.scenario or args.lesson) and not args.record:
        raise BadInput("--scenario and --lesson are for --record; a script names its own")
    if args.text and not (args.out or args.check):
        raise BadInput("--text needs --out or --check")
    if args.check and (args.cast or args.html):
        raise BadInput("--check writes nothing, so it takes no --cast or --html")


def _play_live(script: Script, motion: bool) -> int:
    need_terminal(instead="--check and --out play a script")
    from sandbox.tui.demo.player import DemoApp

    app = DemoApp(script, live=True, motion=motion)
    app.run(auto_pilot=app.begin_presenting)
    for failure in app.failures:
        tell(str(failure))
    return INTERNAL_ERROR if app.return_code else int(bool(app.failures))


def played(script: Script, every_step: bool = False, every_key: bool = False) -> Take:
    """A script gives the same bytes whatever the terminal and its settings."""
    with _usual_looks():
        from sandbox.tui.demo.player import play

        return asyncio.run(play(script, every_step, every_key))


@contextlib.contextmanager
def _usual_looks() -> Iterator[None]:
    set_aside = {name: os.environ.pop(name) for name in LOOK_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(set_aside)


def failure_text(take: Take) -> str:
    return "\n".join(["The screen was:", take.last_screen, *map(str, take.failures)])


def shots_of(script: Script, animate: bool = False) -> dict[str, str]:
    """As SVG, by file name. Raises BadInput if a step fails."""
    take = played(script)
    if take.failures:
        raise BadInput(take.failures)
    files = {f"{shot.shot}.svg": shot.svg for shot in take.shots}
    if animate:
        files |= _animation(script, take)
    return files


def _animation(script: Script, take: Take) -> dict[str, str]:
    return {f"{script.name}-animation.svg": exports.animation([shot.svg for shot in take.shots])}


def _use_shots(args: argparse.Namespace, script: Script, take: Take) -> Iterator[Line]:
    if not args.out and not args.check:
        return
    shots = [files_of(shot, args.text) for shot in take.shots]
    if args.animate:
        shots.append(_animation(script, take))

    folder = args.out or script.shots_folder or Path(args.script).parent
    for forms in shots:
        if args.check:
            yield from check_files(folder, forms)
            continue
        for name, content in forms.items():
            write_file(folder / name, content)
            yield Line(str(folder / name))


def _export(args: argparse.Namespace, script: Script, take: Take) -> Iterator[Line]:
    for path, export in ((args.cast, exports.asciicast), (args.html, exports.page)):
        if path:
            write_file(path, export(script, take.frames))
            yield Line(str(path))
