"""`why`: why nodes stay and pods wait, and what would change that."""

import argparse
from collections.abc import Iterator

from sandbox.cli import options
from sandbox.cli.output import markdown_lines, print_json, print_lines, tell
from sandbox.commands import Refused
from sandbox.documents.problems import BadInput
from sandbox.engine.engine import Engine
from sandbox.engine.lookup import find
from sandbox.engine.pods import subject
from sandbox.explain import nodes, pods
from sandbox.explain.describe import describe, title
from sandbox.explain.diagnosis import report as words
from sandbox.explain.diagnosis.departures import departures, given_sizes
from sandbox.explain.lines import Line, Tone
from sandbox.explain.result import cluster_data
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.model.text import count
from sandbox.scenario.workspace import open_history
from sandbox.simulation.fixes import MOST_PROVEN, Diagnosis, Finding, diagnose

DUMP_COMMAND = "kubectl get nodes,pods,pdb,ds,deploy,rs,sts,pv,pvc,pc -A -o json"
MOST_NODES_LISTED = 60
MOST_BUSY_LISTED = 10
MOST_OF_A_REASON = 3
_TIMES = "a time such as 10:10 is minutes and seconds from the moment of the input"
MOST_FINDINGS_LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "object",
        nargs="?",
        type=options.checked(Ref.parse),
        metavar="OBJECT",
        help="node/NAME, KIND/NAME or KIND/NAMESPACE/NAME",
    )
    options.add_cluster(parser)
    parser.add_argument(
        "--mends",
        type=options.number,
        default=MOST_PROVEN,
        metavar="N",
        help="for how many causes a mend is tried",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="list every node and cause, and run every trial to its end",
    )
    options.add_output(parser, "json", "markdown")


def execute(args: argparse.Namespace) -> int:
    if not args.files:
        raise BadInput(f"why needs -f PATH, such as the output of: {DUMP_COMMAND}")
    scenario = options.load_scenario(args, None, quiet=True)
    engine = open_history(scenario).engine if scenario.companions else Engine(scenario.setup)
    target = args.object and (args.renamer.ref(args.object) if args.anonymize else args.object)
    try:
        if target:
            find(engine, target)
    except Refused as refusal:
        raise BadInput(str(refusal)) from None
    if len(engine.cluster.pods) > 10_000:
        tell("running it forward, and trying mends…")
    engine.finish_second()
    found = diagnose(engine, most=args.mends, thorough=args.all)
    view = View(engine, found.forecast)
    findings = [finding for finding in found.findings if not target or _concerns(finding, target)]
    assumed = [*scenario.assumptions, *departures(engine), _prices_note(engine), _TIMES]
    if args.output == "json":
        data = cluster_data(view) | {
            "assumptions": assumed,
            "causes": [words.finding_data(finding) for finding in findings],
            "together": words.proof_data(found.together),
            "autopilot": words.on_autopilot(engine).data(),
        }
        if target:
            data |= {
                "object": str(target),
                "explanation": [str(line) for line in describe(view, target)],
            }
        print_json(data)
        return 0
    sizes = given_sizes(engine)
    lines = [
        Line(
            f"{scenario.setup.name} · {engine.rules} on {view.autoscaler.profile.name} · {sizes}",
            Tone.HEAD,
        )
    ]
    lines += [
        Line(""),
        Line("Assumed", Tone.HEAD),
        *(Line(note, Tone.DIM, 1) for note in assumed),
        Line(""),
    ]
    if target:
        lines += [
            Line(title(view, target), Tone.HEAD),
            *(line._replace(indent=line.indent + 1) for line in describe(view, target)),
        ]
    else:
        lines += words.outlook_lines(engine, found)
    lines += _causes(findings, None if target else found, args.all)
    if not target:
        lines += _everything(view, args.all)
    if args.output == "markdown":
        print(markdown_lines(lines))
    else:
        print_lines(lines)
    return 0


def _prices_note(engine: Engine) -> str:
    prices = engine.meter.prices
    stand_in = not engine.by_pod and any(
        prices.node(node).stand_in for node in engine.cluster.nodes.values()
    )
    gaps = ", with stand-in rates for machines not in them" if stand_in else ""
    return f"prices are {prices.source}{gaps} (--prices FILE)"


def _concerns(finding: Finding, target: Ref) -> bool:
    return (
        target.name in finding.hold.nodes if target.kind == "Node" else target in finding.hold.about
    )


def _causes(findings: list[Finding], whole: Diagnosis | None, everything: bool) -> Iterator[Line]:
    shown = findings if everything else findings[:MOST_FINDINGS_LISTED]
    for number, finding in enumerate(shown, 1):
        yield from (
            Line(""),
            Line(f"{number}. {words.finding_title(finding)}", Tone.HEAD),
            *words.finding_lines(finding),
        )
    if len(shown) < len(findings):
        yield Line(f"and {count(len(findings) - len(shown), 'more cause')} (--all)", Tone.DIM)
    if whole and whole.together:
        yield from (
            Line(""),
            Line("The mends that work, all together", Tone.HEAD),
            words.outcome_line(whole.together),
        )


def _everything(view: View, everything: bool) -> Iterator[Line]:
    cluster = view.cluster
    most = None if everything else MOST_NODES_LISTED
    states = view.review.scratch.layout.states
    busy = {
        name for name, state in states.items() if not state.node.coming and view.checks.busy(state)
    }
    in_use = [node for node in cluster.nodes.values() if node.name in busy and node.ready]
    others = [node for node in cluster.nodes.values() if node.name not in busy or not node.ready]
    listed = others + in_use if everything else others[:most] + in_use[:MOST_BUSY_LISTED]
    yield from (Line(""), Line("Nodes", Tone.HEAD))
    for node in listed:
        yield Line(f"{node.name} ({node.pool or 'no pool'}): {nodes.headline(view, node).text}")
        yield from nodes.blocker_lines(view, node, None if everything else MOST_OF_A_REASON)
    if left_out := len(cluster.nodes) - len(listed):
        also_busy = max(0, len(in_use) - MOST_BUSY_LISTED)
        yield Line(
            f"and {count(left_out, 'more node')}, {also_busy:,} of them busy (--all)", Tone.DIM
        )
    groups = {
        (subject(pod), pod.shape): pod
        for pod in map(cluster.pods.__getitem__, reversed(cluster.pending))
    }
    if groups:
        yield from (Line(""), Line("Pending pods, one of each kind", Tone.HEAD))
    for pod in list(reversed(groups.values()))[:most]:
        yield Line(f"{pod.name} ({pod.shape.request}): {pods.headline(view, pod).text}")
        yield Line(view.scheduler_says(pod), Tone.BAD, 1)
        yield from (line._replace(indent=1) for line in pods.why_no_new_node(view, pod)[:12])
    if not view.state.by_pod and cluster.pods:
        autopilot = words.on_autopilot(view.state)
        yield from (
            Line(""),
            Line(f"The same workloads on Autopilot ({autopilot.rules})", Tone.HEAD),
            *autopilot.lines(),
        )
