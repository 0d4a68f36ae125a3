"""`why`: why nodes stay and pods wait, and what would change that."""

import argparse

from sandbox.cli import options
from sandbox.cli.loading import load_input, opened
from sandbox.cli.output import markdown_lines, print_json, print_lines, tell
from sandbox.commands import Refused
from sandbox.documents.files import SUFFIXES
from sandbox.documents.problems import BadInput
from sandbox.explain.reports.why import WhyReport
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.simulation.fixes import MOST_PROVEN

DUMP_COMMAND = (
    "kubectl get nodes,pods,pdb,ds,deploy,rs,sts,hpa,pv,pvc,sc,csinodes,pc,quota,limits -A -o json"
)

_SLOW_FROM_PODS = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "object",
        nargs="?",
        type=options.checked(_object_named),
        metavar="OBJECT",
        help="node/NAME, KIND/NAME or KIND/NAMESPACE/NAME",
    )
    options.add_cluster(parser)
    parser.add_argument(
        "--fixes",
        dest="fixes",
        type=options.number,
        default=MOST_PROVEN,
        metavar="N",
        help="for how many causes a fix is tried",
    )
    # The flag's first name, which scripts may still use.
    parser.add_argument(
        "--mends", dest="fixes", type=options.number, default=MOST_PROVEN, help=argparse.SUPPRESS
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="list every node and cause, and try every fix to its end",
    )
    options.add_output(parser, "json", "markdown")


def _object_named(text: str) -> Ref:
    try:
        return Ref.parse(text)
    except ValueError:
        if text.endswith(SUFFIXES):
            raise ValueError(f"a file goes after -f: why -f {text}") from None
        raise


def execute(args: argparse.Namespace) -> int:
    if not args.files:
        raise BadInput(f"why needs -f PATH, such as the output of: {DUMP_COMMAND}")
    scenario, _, renamer = load_input(args, None, quiet=True)
    simulation = opened(scenario)

    target = args.object
    if target and renamer:
        target = renamer.ref(target)
    if target:
        try:
            simulation.find(target)
        except Refused as refusal:
            raise BadInput(str(refusal)) from None

    if len(simulation.view.cluster.pods) > _SLOW_FROM_PODS:
        tell("running it forward, and trying fixes…")
    simulation.finish_scan()
    diagnosis = simulation.diagnose(most=args.fixes, thorough=args.all)
    view = View(simulation.view.state, diagnosis.forecast)
    report = WhyReport(view, diagnosis, assumptions=scenario.assumptions, target=target)

    if args.output == "json":
        print_json(report.data())
    elif args.output == "markdown":
        print(markdown_lines(report.lines(everything=args.all)))
    else:
        print_lines(report.lines(everything=args.all))
    return 0
