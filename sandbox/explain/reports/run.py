"""The report of `run`: the log, and then how things stand."""

import textwrap
from collections.abc import Iterator

from sandbox.engine.state import State
from sandbox.events import Event, EventType
from sandbox.explain import nodes
from sandbox.explain.consequences.figures import consequence_lines
from sandbox.explain.diagnosis.departures import present_sizes
from sandbox.explain.events import told
from sandbox.explain.evidence import absent_lines
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.reports.heading import pairing_text, start_text
from sandbox.explain.unmodelled.wording import gap_lines, resting_on
from sandbox.explain.view import View
from sandbox.kinds import Node
from sandbox.model.cron import time_of_day
from sandbox.model.text import percent
from sandbox.model.times import length, moment

MOST_ROWS = 100
MOST_DETAILS = 6

_STRESSED = (EventType.SCALE_OUT, EventType.SCALE_IN)
_DETAILED = (*_STRESSED, EventType.NO_SCALE_OUT)


def run_lines(view: View, with_events: bool = True) -> Iterator[Line]:
    state = view.state
    yield Line(f"{state.setup.name} · {pairing_text(view)}", Tone.HEAD)
    for text in textwrap.wrap(state.setup.description, 100):
        yield Line(text, Tone.DIM)
    yield Line("")

    if with_events:
        yield from _log(state)
    yield from _ending(view)
    yield from absent_lines(state)
    yield from gap_lines(view.gaps)
    yield Line("")
    yield from consequence_lines(state)


def _log(state: State) -> Iterator[Line]:
    yield Line(f"Events ({start_text(state)})", Tone.HEAD)
    events = list(state.log.everything())
    width = max((len(moment(event.at)) for event in events), default=0)
    for event in events:
        stamp = moment(event.at).rjust(width)
        if clock := time_of_day(state.setup.calendar, event.at):
            stamp = f"{clock}  {stamp}"
        yield from _event_lines(event, stamp)
    yield Line("")


def _event_lines(event: Event, stamp: str) -> Iterator[Line]:
    words = told(event.fact)
    text = f"{stamp}  {words.message}"
    if words.gke_id:
        text += f" [{words.gke_id}]"
    yield Line(text, Tone.HEAD if event.type in _STRESSED else Tone.PLAIN)

    if event.type not in _DETAILED:
        return
    details = words.further_details
    if len(details) > MOST_DETAILS + 1:  # a line that stands for just one more saves nothing
        details[MOST_DETAILS:] = [f"and {len(details) - MOST_DETAILS} more lines in -o json"]
    for detail in details:
        yield Line(f"{'':{len(stamp)}}    {detail}", Tone.DIM)


def ending_text(view: View) -> str:
    when = f"After {length(view.state.now)}"
    if clock := time_of_day(view.state.setup.calendar, view.state.now):
        when += f", at {clock}"
    return f"{when}: {present_sizes(view.cluster)}{resting_on(view.gaps)}"


def _ending(view: View) -> Iterator[Line]:
    cluster = view.cluster
    yield Line(ending_text(view), Tone.HEAD)
    yield from _node_table(view, list(cluster.nodes.values())[:MOST_ROWS])
    for key in list(cluster.pending)[:MOST_ROWS]:
        pod = cluster.pods[key]
        yield Line(f"{pod.name} is pending: {view.scheduler_says(pod)}", Tone.WAIT)
    if max(len(cluster.nodes), len(cluster.pending)) > MOST_ROWS:
        yield Line(f"Only the first {MOST_ROWS} are listed; -o json has all.", Tone.DIM)


def _node_table(view: View, shown: list[Node]) -> Iterator[Line]:
    if not shown:
        return
    cells = [_node_cells(view, node) for node in shown]
    headings, *rows = table([["node", "pool", "cpu", "memory", "scale-in"], *cells], right=(2, 3))
    yield Line(headings, Tone.DIM)
    for node, row in zip(shown, rows, strict=True):
        yield Line(row)
        if wait := nodes.wait_line(view, node):
            yield wait._replace(indent=1)
        elif nodes.headline(view, node).tone is Tone.BAD:
            yield from nodes.blocker_lines(view, node)


def _node_cells(view: View, node: Node) -> list[str]:
    cpu = memory = ""
    if used := view.cluster.layout.states.get(node.name):
        cpu = percent(used.cpu, node.allocatable.cpu_milli)
        memory = percent(used.memory, node.allocatable.memory_bytes)
    return [node.name, node.pool or "–", cpu, memory, nodes.headline(view, node).text]
