"""Runs each row in a process of its own, at a tenth of its size and then whole."""

import argparse
import compileall
import importlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile

import sandbox
from sandbox.model.collector import collect_seldom
from tests.benchmarks.measure import OTHER_SOURCE, Figure, Row, median_of

MODULES = ("engine", "commands", "busy", "app", "serve", "api")
_LINE = "{:14} {:>9} {:>9} {:>9} {:>13}  {:7} {}"


def all_rows() -> dict[str, Row]:
    names = [f"tests.benchmarks.{module}" for module in MODULES]
    modules = [importlib.import_module(name) for name in names if importlib.util.find_spec(name)]
    return {row.name: row for module in modules for row in module.ROWS}


def in_own_process(row: Row, share: float, source: str = "") -> Figure:
    words = [sys.executable, "-m", "tests.benchmarks", row.name, "--here", str(share)]
    environment = os.environ | {OTHER_SOURCE: source}
    done = subprocess.run(words, stdout=subprocess.PIPE, check=True, env=environment)
    return Figure(*json.loads(done.stdout.splitlines()[-1]))


def report_of_commit(row: Row, commit: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit], stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        compileall.compile_dir(f"{folder}/sandbox", quiet=1)
        figure = in_own_process(row, 1, source=folder)
    peak = f"{figure.peak_bytes / 1e6:.0f} MB"
    return _LINE.format(f"  at {commit}", seconds(figure.cpu_s), "", peak, "", "", figure.note)


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.1 else f"{value:.2f} s"


def report(row: Row, small: bool, runs: int) -> str:
    tenth = median_of(runs, lambda: in_own_process(row, 0.1)) if row.grows else None
    figure = tenth if small and tenth else median_of(runs, lambda: in_own_process(row, 1))
    target_s = figure.target_s or row.target_s
    growth = verdict = ""
    if tenth and not small:
        growth = f"{figure.cpu_s / tenth.cpu_s:.1f}x, {figure.peak_bytes / tenth.peak_bytes:.1f}x"
    if (target_s or row.most_bytes) and figure is not tenth:
        met = figure.cpu_s <= (target_s or figure.cpu_s) and figure.peak_bytes <= (
            row.most_bytes or figure.peak_bytes
        )
        verdict = "met" if met else "MISSED"
    target, peak = seconds(target_s) if target_s else "", f"{figure.peak_bytes / 1e6:.0f} MB"
    return _LINE.format(row.name, seconds(figure.cpu_s), target, peak, growth, verdict, figure.note)


def main() -> None:
    rows = all_rows()
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(rows)}; all by default"
    )
    parser.add_argument("--small", action="store_true", help="only a tenth of each size")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="take the median of N")
    parser.add_argument(
        "--here", type=float, metavar="SHARE", help="one row in this process, as for a profiler"
    )
    parser.add_argument(
        "--beside", metavar="COMMIT", help="run the rows of the command line at that commit too"
    )
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in rows]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(rows)}")
    if args.here:
        collect_seldom()  # as the command line does
        print(json.dumps(rows[args.names[0]].run(args.here)))
        return
    compileall.compile_dir(sandbox.__path__[0], quiet=1)  # as installing it does
    print(_LINE.format("", "CPU", "target", "peak", "from a tenth", "", "").rstrip())
    for name in args.names or rows:
        print(report(rows[name], args.small, args.runs).rstrip(), flush=True)
        if args.beside and rows[name].is_command:
            print(report_of_commit(rows[name], args.beside).rstrip(), flush=True)


if __name__ == "__main__":
    main()
