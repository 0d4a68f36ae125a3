"""`run`: scenarios without the app."""

import argparse
import textwrap
from collections.abc import Iterator

from sandbox.cli import options
from sandbox.cli.output import print_json, print_lines, tell
from sandbox.events import Event, EventType
from sandbox.explain import nodes
from sandbox.explain.diagnosis.departures import present_sizes
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.result import cluster_data
from sandbox.explain.view import View
from sandbox.kinds import Node
from sandbox.model.text import count, percent
from sandbox.model.times import length, moment
from sandbox.scenario import presets
from sandbox.simulation.playing import Played, play

MOST_ROWS = 100
MOST_DETAILS = 6


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenarios", nargs="*", metavar="SCENARIO", help="a preset's name or a path"
    )
    options.add_cluster(parser)
    options.add_length(parser, "until nothing more will change, a day at most")
    options.add_output(parser, "json")


def execute(args: argparse.Namespace) -> int:
    changed = args.files or args.set or args.rules or args.profile or args.pool
    scenarios = []
    for name in args.scenarios or [None]:
        scenario = options.load_scenario(args, name)
        # A preset's expectations describe it as it is shipped.
        shipped = name in presets.shipped() or not (name or args.files)
        scenarios.append(scenario._replace(expectations=()) if shipped and changed else scenario)
    failed = False
    for scenario in scenarios:
        played = play(scenario, args.length)
        view = View(played.engine)
        if args.length is None and (later := scenario.setup.timeline[played.engine.played :]):
            tell(
                f"warning: the run stops after a day, before the timeline's entry at {length(later[0][0])} (--for)"
            )
        if args.output == "json":
            judged = [
                {
                    "expected": str(o.expectation),
                    "at": o.expectation.at_s,
                    "met": o.met,
                    "found": o.found,
                }
                for o in played.outcomes
            ]
            print_json(cluster_data(view, played.events) | {"expectations": judged}, one_line=True)
        else:
            print_lines(_text(view, played))
        for outcome in played.outcomes:
            if not outcome.met:
                when = (
                    "the end"
                    if outcome.expectation.at_s is None
                    else moment(outcome.expectation.at_s)
                )
                tell(
                    f"{scenario.setup.name}: expected at {when}: {outcome.expectation}; found {outcome.found}"
                )
                failed = True
    return int(failed)


def _text(view: View, played: Played) -> Iterator[Line]:
    setup = view.state.setup
    yield Line(f"{setup.name} · {view.state.rules} on {view.autoscaler.profile.name}", Tone.HEAD)
    yield from (Line(text, Tone.DIM) for text in textwrap.wrap(setup.description, 100))
    yield Line("")
    yield from _log(played.events, len(moment(view.state.now)))
    yield Line("")
    yield from _ending(view)
    if played.outcomes or played.unreached:
        met = sum(outcome.met for outcome in played.outcomes)
        later = f"; {len(played.unreached)} more lie beyond --for" if played.unreached else ""
        tone = Tone.GOOD if met == len(played.outcomes) else Tone.BAD
        yield Line(f"{met} of {count(len(played.outcomes), 'expectation')} met{later}", tone)
    yield Line("")


def _log(events: list[Event], width: int) -> Iterator[Line]:
    for event in events:
        gke_id = f" [{event.data['messageId']}]" if "messageId" in event.data else ""
        tone = Tone.HEAD if event.kind in (EventType.SCALE_OUT, EventType.SCALE_IN) else Tone.PLAIN
        yield Line(f"{moment(event.at):>{width}}  {event.message}{gke_id}", tone)
        if event.kind in (EventType.SCALE_OUT, EventType.NO_SCALE_OUT, EventType.SCALE_IN):
            details = [detail for detail in event.details if detail not in event.message]
            if len(details) > MOST_DETAILS + 1:
                details[MOST_DETAILS:] = [
                    f"and {len(details) - MOST_DETAILS} more lines in -o json"
                ]
            yield from (Line(f"{'':{width}}    {detail}", Tone.DIM) for detail in details)


def _node_row(view: View, node: Node) -> list[str]:
    rates = ["", ""]
    if used := view.cluster.layout.states.get(node.name):
        rates = [
            percent(used.cpu, node.allocatable.cpu_milli),
            percent(used.memory, node.allocatable.memory_bytes),
        ]
    return [node.name, node.pool or "–", *rates, nodes.headline(view, node).text]


def _ending(view: View) -> Iterator[Line]:
    cluster = view.cluster
    yield Line(f"At {moment(view.state.now)}: {present_sizes(cluster)}", Tone.HEAD)
    shown = list(cluster.nodes.values())[:MOST_ROWS]
    rows = [
        ["node", "pool", "cpu", "memory", "scale-in"],
        *(_node_row(view, node) for node in shown),
    ]
    head, *body = table(rows, right=(2, 3))
    if body:
        yield Line(head, Tone.DIM)
    for node, text in zip(shown, body, strict=True):
        yield Line(text)
        if wait := view.waits.get(node.name):
            until = f", until {moment(wait.until_s)}" if wait.until_s else ""
            yield Line(f"waits for {wait.what}{until}", Tone.WAIT, 1)
        elif nodes.headline(view, node).tone is Tone.BAD:
            yield from nodes.blocker_lines(view, node)
    for key in list(cluster.pending)[:MOST_ROWS]:
        yield Line(
            f"{cluster.pods[key].name} is pending: {view.scheduler_says(cluster.pods[key])}",
            Tone.WAIT,
        )
    if max(len(cluster.nodes), len(cluster.pending)) > MOST_ROWS:
        yield Line(f"Only the first {MOST_ROWS} are listed; -o json has all.", Tone.DIM)
