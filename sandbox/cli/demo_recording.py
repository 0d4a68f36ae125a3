"""`demo --record`: the app, and a script of what was done in it."""

import argparse
import contextlib
import os
import shutil
from pathlib import Path

from sandbox.cli.app import need_terminal
from sandbox.cli.output import tell
from sandbox.cli.statuses import INTERNAL_ERROR
from sandbox.documents.problems import BadInput
from sandbox.kubectl.quoting import command_line
from sandbox.model.text import count
from sandbox.scenario import presets
from sandbox.scenario.storage import write_atomically
from sandbox.workshop.demos.formats import MOST_COLUMNS, MOST_ROWS, Demo
from sandbox.workshop.demos.recording import Recording
from sandbox.workshop.demos.script import blank_script


def record(args: argparse.Namespace) -> int:
    path = Path(args.script)
    if os.path.lexists(path):
        raise BadInput(f"{path} exists; record into a new file")
    recording = Recording(_demo(args, path))
    script = blank_script(path, recording.demo)
    need_terminal()
    from sandbox.tui.demo.recorder import RecorderApp  # Textual is slow to import

    written = ""

    def keep() -> None:
        nonlocal written
        if (text := recording.text()) != written:
            write_atomically(path, text)
            written = text

    def try_to_keep() -> None:
        with contextlib.suppress(OSError):  # the last try says why
            keep()

    app = RecorderApp(script, recording, try_to_keep)
    try:
        keep()  # so that a path that cannot be written shows before any work is done
        app.run(mouse=False)  # a click means something else in a window of another size
        keep()
    except OSError as error:
        if recording.steps:
            print(recording.text(), end="")
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None

    steps = count(len(recording.steps), "step")
    tell(f"Recorded {steps}. To play them: {command_line('autopilot-sandbox', 'demo', path)}")
    return INTERNAL_ERROR if app.return_code else 0


def _demo(args: argparse.Namespace, path: Path) -> Demo:
    columns, rows = shutil.get_terminal_size()
    size = args.size or (max(10, min(columns, MOST_COLUMNS)), max(10, min(rows, MOST_ROWS)))
    shots = f"{path.stem}-shots"  # every recording numbers its own from 1
    if args.lesson:
        return Demo(lesson=args.lesson, size=size, shots=shots, steps=())
    scenario = args.scenario or presets.DEFAULT
    if scenario == "-":
        raise BadInput("the script reads the scenario anew, so it must be a preset or a file")
    if scenario not in presets.shipped():
        scenario = Path(os.path.relpath(presets.locate(scenario), path.parent)).as_posix()
    return Demo(scenario=scenario, size=size, shots=shots, steps=())
