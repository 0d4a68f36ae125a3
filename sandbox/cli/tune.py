"""`tune`: the cheapest choices that meet some goals."""

import argparse
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from sandbox.cli import options
from sandbox.cli.loading import load_input
from sandbox.cli.output import (
    markdown,
    markdown_lines,
    markdown_table,
    print_json,
    print_lines,
    tell,
)
from sandbox.cli.ticker import Ticker
from sandbox.documents.problems import BadInput
from sandbox.explain.tuning import report
from sandbox.explain.tuning.goals import GOAL_EXAMPLES, UNSERVED, Limit
from sandbox.explain.tuning.plot import LEGEND, plot_rows
from sandbox.explain.tuning.results import Tuning
from sandbox.model.times import length
from sandbox.scenario.scenario import Scenario
from sandbox.simulation.running import GoOn
from sandbox.simulation.tuning.benches import ScenarioBench
from sandbox.simulation.tuning.search import USUAL_TRIALS, Search
from sandbox.simulation.tuning.trials import RunAll, in_turn, on_every_core, usable_cores
from sandbox.simulation.tuning.variables import FORMS


class _Counter(Ticker):
    """One trial may take long, so it shows the time too."""

    def __init__(self) -> None:
        super().__init__()
        self._began = time.monotonic()
        self._tried = ""

    def note(self, done: int, planned: int) -> None:
        self._tried = f"tried {done:,} of {planned:,}"
        self.show()

    def show(self) -> bool:
        """Always true, so that a run can ask it whether to go on."""
        if self.is_due:
            self(f"{self._tried} in {length(int(time.monotonic() - self._began))}…")
        return True


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", nargs="?", metavar="SCENARIO", help="a preset's name or a path")
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help=f"values to try for {FORMS}; may be repeated",
    )
    parser.add_argument(
        "--goal",
        type=options.checked(Limit.parse),
        action="append",
        default=[],
        metavar="MEASURE=LIMIT",
        help=f"an upper limit: {GOAL_EXAMPLES.replace('%', '%%')}; may be repeated",
    )
    parser.add_argument(
        "--trials",
        type=options.number,
        default=USUAL_TRIALS,
        metavar="N",
        help=f"the most combinations to run, {USUAL_TRIALS} by default; among more, it searches",
    )
    parser.add_argument(
        "--jobs",
        type=options.number,
        metavar="N",
        help="runs at once; by default one for each core",
    )
    options.add_cluster(parser)
    options.add_length(parser, "until nothing more will change in any run, a day at most")
    options.add_output(parser, "json", "markdown")


def execute(args: argparse.Namespace) -> int:
    _check(args)
    scenario = load_input(args, args.scenario).scenario
    try:
        search = Search(ScenarioBench(scenario, args.vary), args.goal, args.length, args.trials)
        with _Counter() as counter, _runner(args, scenario, search, counter.show) as run_all:
            tuning = search.run(run_all, counter.note)
    except ValueError as error:
        raise BadInput(str(error)) from None

    if not tuning.has_loads and any(goal.measure == UNSERVED for goal in args.goal):
        tell("warning: the scenario starts with no cpu load, so none is unserved; add loads")
    if args.output == "json":
        print_json(report.tuning_data(tuning))
    elif args.output == "markdown":
        print(*_markdown(tuning), sep="\n\n")
    else:
        print_lines(report.tuning_lines(tuning))
    return int(tuning.best is None)


def _check(args: argparse.Namespace) -> None:
    if not args.vary:
        raise BadInput(f"say what to vary, such as --vary scan-interval=10s,1m; it takes {FORMS}")
    if not args.goal:
        raise BadInput(f"without a goal the least service wins; add --goal with {GOAL_EXAMPLES}")
    if not args.trials or args.jobs == 0:
        raise BadInput("--trials and --jobs must be at least 1")


def _runner(
    args: argparse.Namespace, scenario: Scenario, search: Search, waiting: GoOn
) -> AbstractContextManager[RunAll]:
    workers = min(args.jobs or usable_cores(), usable_cores(), search.planned)
    if workers == 1:
        return nullcontext(in_turn(search.bench, waiting))
    return on_every_core(partial(ScenarioBench, scenario, args.vary), workers, waiting)


def _markdown(tuning: Tuning) -> Iterator[str]:
    yield f"## Tuning {markdown(tuning.name)}"
    yield markdown(f"{tuning.pairing}. {report.goals_text(tuning)} {report.coverage_text(tuning)}")
    yield markdown_lines(report.answer_lines(tuning))
    yield "### Cost against service"
    rows = report.result_rows(tuning, report.shortlist(tuning))
    yield markdown_table(rows, right=tuple(range(1, len(rows[0]))))
    yield "\n".join(["```text", *plot_rows(tuning), LEGEND, "```"])
    yield markdown(report.prices_text(tuning))
