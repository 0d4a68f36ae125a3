"""`compare`: runs side by side."""

import argparse

from sandbox.cli import options
from sandbox.cli.output import print_json, print_lines
from sandbox.documents.problems import BadInput
from sandbox.explain.comparison import comparison_lines, figures, longest_waits, parting
from sandbox.explain.result import event_data
from sandbox.scenario.scenario import Scenario
from sandbox.simulation.playing import play


@options.checked
def _values(text: str) -> list[tuple[str, str]]:
    """A comma sweeps a setting, except the expander, whose own values have commas."""
    name, equals, values = text.partition("=")
    return [
        options.setting(f"{name}{equals}{value}")
        for value in values.split("/" if name == "expander" else ",")
    ]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        metavar="SCENARIO",
        help="a preset's name or a path: the first run, as it stands",
    )
    parser.add_argument(
        "other",
        nargs="?",
        metavar="OTHER",
        help="the second run; by default the first, with --set, --rules, --profile and --pool",
    )
    options.add_cluster(parser, with_settings=False)
    parser.add_argument(
        "--set",
        dest="values",
        type=_values,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting of the second run; NAME=A,B,C sweeps it",
    )
    options.add_length(parser, "until all have settled")
    options.add_output(parser, "json")


def _runs(args: argparse.Namespace) -> list[tuple[str, Scenario]]:
    by_name: dict[str, list[str]] = {}
    for name, value in (pair for pairs in args.values for pair in pairs):
        by_name.setdefault(name, []).append(value)
    swept = [name for name, values in by_name.items() if len(values) > 1]
    if len(swept) > 1:
        raise BadInput(f"only one setting can be swept at a time, not {' and '.join(swept)}")
    if not (args.other or by_name or args.rules or args.profile or args.pool):
        raise BadInput(
            "there is nothing to compare with; give a second scenario, or --set, --rules, --profile or --pool"
        )
    if "-" in (*args.files, args.scenario):
        raise BadInput(
            "compare reads its input once for each run, so it needs a file rather than standard input"
        )
    plain = argparse.Namespace(
        **vars(args) | {"set": [], "rules": None, "profile": None, "pool": []}
    )
    first = options.load_scenario(plain, args.scenario)
    runs = [(first.setup.name, first)]
    for value in by_name[swept[0]] if swept else [""]:
        args.set = [
            (name, value if name in swept else values[0]) for name, values in by_name.items()
        ]
        scenario = options.load_scenario(args, args.other or args.scenario, quiet=True)
        runs.append(
            (
                value
                or (scenario.setup.name if scenario.setup.name != first.setup.name else "changed"),
                scenario,
            )
        )
    return runs


def execute(args: argparse.Namespace) -> int:
    runs = [
        (name, play(scenario._replace(expectations=()), args.length).engine)
        for name, scenario in _runs(args)
    ]
    end_s = max(engine.now for _, engine in runs)
    for _, engine in runs:
        engine.run_to(end_s)
    if args.output == "text":
        print_lines(comparison_lines(runs))
        return 0
    data = []
    for name, engine in runs:
        pair = parting(runs[0][1], engine)
        parts = pair and [event and event_data(event) for event in pair]
        head = {
            "name": name,
            "rules": engine.rules,
            "profile": engine.autoscaler.profile.name,
            "settings": engine.autoscaler.overrides,
        }
        waits = {str(ref): wait_s for ref, wait_s in longest_waits(engine).items()}
        data.append(
            head | figures(engine)._asdict() | {"longestWaitSeconds": waits, "partsAt": parts}
        )
    print_json({"time": end_s, "runs": data})
    return 0
