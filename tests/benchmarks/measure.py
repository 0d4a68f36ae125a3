"""What a row of the benchmark is, and the two ways to time one."""

import gc
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
OTHER_SOURCE = "BENCHMARK_SOURCE"  # a folder with another commit's package, to run in place of ours
_START = "import sys; from sandbox.cli.main import program; sys.exit(program())"
if source := os.environ.get(OTHER_SOURCE):
    _START = (
        f"import sys; sys.path.insert(0, {source!r}); from sandbox.cli import main; "
        "sys.exit(getattr(main, 'program', main.main)())"
    )
PRODUCT = (sys.executable, "-c", _START)


class Figure(NamedTuple):
    cpu_s: float
    peak_bytes: int
    note: str = ""  # what came of the work, so that a reader can see that it was done
    target_s: float | None = None  # for a target that is itself measured


class Row(NamedTuple):
    """To add one, put it in the ROWS of a module named in __main__.MODULES."""

    name: str
    target_s: float | None
    run: Callable[[float], Figure]  # given 1 for the full size, or 0.1
    grows: bool = True  # False if it has one size only
    most_bytes: int | None = None
    is_command: bool = False  # it runs only the command line, and so any commit's


def timed(work: Callable[[], object]) -> Figure:
    """Work in this process. Text that it returns is the note. The peak includes its set-up."""
    gc.collect()
    started = time.process_time()
    outcome = work()
    cpu_s = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT
    return Figure(cpu_s, peak, outcome if isinstance(outcome, str) else "")


def median_of(runs: int, measure: Callable[[], Figure]) -> Figure:
    return sorted((measure() for _ in range(runs)), key=lambda figure: figure.cpu_s)[runs // 2]


def whole_process(*words: object, output: os.PathLike[str] | str = os.devnull) -> Figure:
    """A command from start to exit."""
    with open(output, "w") as stream:
        child = subprocess.Popen(
            [str(word) for word in words], stdout=stream, stderr=subprocess.DEVNULL
        )
        figure = usage_of(child)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return figure


def usage_of(child: subprocess.Popen) -> Figure:
    """Waits for it to end."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Figure(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_UNIT)
