"""The report of `why`, for a whole cluster or for one object in it."""

from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.cluster.pods import Pod
from sandbox.explain import evidence, nodes, pods
from sandbox.explain.describe import describe, title
from sandbox.explain.diagnosis import report
from sandbox.explain.diagnosis.autopilot import on_autopilot
from sandbox.explain.diagnosis.departures import departures, given_sizes
from sandbox.explain.diagnosis.findings import Diagnosis
from sandbox.explain.diagnosis.upgrade_report import upgrade_data, upgrade_lines
from sandbox.explain.lines import Line, Tone
from sandbox.explain.reports.heading import pairing_text, scan_note, start_text
from sandbox.explain.result import cluster_data
from sandbox.explain.unmodelled.finding import bearing_on
from sandbox.explain.unmodelled.wording import gap_lines, resting_on
from sandbox.explain.view import View
from sandbox.kinds import Node, Ref
from sandbox.model.frozen import EMPTY
from sandbox.model.text import count

# How much is listed without --all.
MOST_NODES = 60
MOST_BUSY_NODES = 10
MOST_OF_A_REASON = 3
MOST_FINDINGS = 20
MOST_POOL_LINES = 12


class WhyReport:
    def __init__(
        self, view: View, diagnosis: Diagnosis, *, assumptions: Sequence[str], target: Ref | None
    ) -> None:
        self.view = view
        self.diagnosis = diagnosis
        self.target = target
        self.assumed = [*assumptions, *departures(view.state), _prices_note(view)]
        self.assumed += filter(None, [start_text(view.state), scan_note(view)])
        self.findings = [
            finding
            for finding in diagnosis.findings
            if not target or finding.cause.concerns(target)
        ]
        if target:  # a finding that another points to may not be among these
            self.findings = [
                finding._replace(fixed_with=None, shown_before=EMPTY) for finding in self.findings
            ]

    def data(self) -> dict[str, Any]:
        data = cluster_data(self.view) | {
            "assumptions": self.assumed,
            "causes": [report.finding_data(finding) for finding in self.findings],
            "together": report.proof_data(self.diagnosis.together),
            "stuckUpgrade": upgrade_data(self.view, self.diagnosis.upgrade),
            "autopilot": on_autopilot(self.view.state).data(),
            "notCreated": [
                {"workload": str(workload), "message": message}
                for workload, message in evidence.absent(self.view.state)
            ],
            "evidence": [
                {"pod": key, "message": said}
                for key in self.view.cluster.pending
                if (said := evidence.real_scheduler_says(self.view.cluster.pods[key]))
            ],
        }
        if self.target:
            data["object"] = str(self.target)
            data["explanation"] = [str(line) for line in describe(self.view, self.target)]
        return data

    def lines(self, everything: bool) -> Iterator[Line]:
        view = self.view
        state = view.state
        yield Line(f"{state.setup.name} · {pairing_text(view)} · {given_sizes(state)}", Tone.HEAD)
        yield from _heading("Assumed")
        for note in self.assumed:
            yield Line(note, Tone.DIM, indent=1)
        yield from gap_lines(view.gaps, everything)
        yield Line("")

        if self.target:
            yield Line(title(view, self.target), Tone.HEAD)
            for line in describe(view, self.target):
                yield line._replace(indent=line.indent + 1)
            yield from _evidence_for(view, self.target)
            yield from self._causes(everything)
            return

        yield from report.outlook_lines(view, self.diagnosis)
        if self.diagnosis.upgrade:
            yield from upgrade_lines(view, self.diagnosis.upgrade)
        yield from evidence.absent_lines(state, everything)
        yield from self._causes(everything)
        if self.diagnosis.together:
            yield from _heading("The fixes that work, all together")
            yield report.outcome_line(self.diagnosis.together)
        yield from _nodes(view, everything)
        yield from _pending_pods(view, everything)
        yield from _on_autopilot(view)

    def _causes(self, everything: bool) -> Iterator[Line]:
        shown = self.findings if everything else self.findings[:MOST_FINDINGS]
        for number, finding in enumerate(shown, 1):
            yield from _heading(f"{number}. {report.finding_title(finding, self.view.gaps)}")
            yield from report.finding_lines(finding)
        if left_out := len(self.findings) - len(shown):
            yield Line(f"and {count(left_out, 'more cause')} (--all)", Tone.DIM)


def _heading(text: str) -> tuple[Line, Line]:
    return Line(""), Line(text, Tone.HEAD)


def _evidence_for(view: View, target: Ref) -> Iterator[Line]:
    for workload, message in evidence.absent(view.state):
        if workload == target:
            yield Line(f"It lacks pods: {message}", Tone.BAD, indent=1)
    if pending := [pod for pod in view.cluster.pods_of(target) if not pod.node]:
        yield from evidence.pending_lines(view, pending[0])


def _prices_note(view: View) -> str:
    prices = view.state.meter.prices
    note = f"prices are {prices.source}"
    has_gaps = any(prices.node(node).stand_in for node in view.cluster.nodes.values())
    if has_gaps and not view.state.by_pod:
        note += ", with assumed rates for machines not in them"
    return f"{note} (--prices FILE)"


def _nodes(view: View, everything: bool) -> Iterator[Line]:
    """A busy node is no puzzle, so those come last and fewer are listed."""
    busy = []
    others = []
    for node in view.cluster.nodes.values():
        if _is_in_use(view, node):
            busy.append(node)
        else:
            others.append(node)

    listed = others + busy
    most_of_a_reason = None
    if not everything:
        listed = others[:MOST_NODES] + busy[:MOST_BUSY_NODES]
        most_of_a_reason = MOST_OF_A_REASON

    yield from _heading("Nodes")
    for node in listed:
        subjects = (pod.subject for pod in view.cluster.pods_on(node.name) if not pod.daemon)
        verdict = nodes.headline(view, node).text + resting_on(bearing_on(view.gaps, subjects))
        yield Line(f"{node.name} ({node.pool or 'no pool'}): {verdict}")
        yield from nodes.blocker_lines(view, node, most_of_a_reason)
    if left_out := len(view.cluster.nodes) - len(listed):
        busy_left_out = max(0, len(busy) - MOST_BUSY_NODES)
        text = f"and {count(left_out, 'more node')}, {busy_left_out:,} of them busy (--all)"
        yield Line(text, Tone.DIM)


def _is_in_use(view: View, node: Node) -> bool:
    return node.ready and not node.coming and view.checks.busy(view.review.state(node.name))


def _pending_pods(view: View, everything: bool) -> Iterator[Line]:
    cluster = view.cluster
    # The first pod of each kind, with the kinds in the order of their last pods.
    samples: dict[object, Pod] = {}
    for key in reversed(cluster.pending):
        pod = cluster.pods[key]
        samples[pod.subject, pod.shape] = pod
    shown = list(reversed(samples.values()))
    if not everything:
        shown = shown[:MOST_NODES]

    if shown:
        yield from _heading("Pending pods, one of each kind")
    for pod in shown:
        unsure = resting_on(bearing_on(view.gaps, [pod.subject], pending=True))
        yield Line(f"{pod.name} ({pod.shape.request}): {pods.headline(view, pod).text}{unsure}")
        yield Line(view.scheduler_says(pod), Tone.BAD, indent=1)
        yield from evidence.pending_lines(view, pod)
        for line in pods.why_no_new_node(view, pod)[:MOST_POOL_LINES]:
            yield line._replace(indent=1)


def _on_autopilot(view: View) -> Iterator[Line]:
    if view.state.by_pod or not view.cluster.pods:
        return
    bill = on_autopilot(view.state)
    yield from _heading(f"The same workloads on Autopilot ({bill.rules})")
    yield from bill.lines(view.gaps)
