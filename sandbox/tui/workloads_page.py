"""The Workloads view: what was asked for, what was admitted, what is used, and what it costs."""

from textual.app import ComposeResult

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.hpa import load_in_words
from sandbox.engine.lookup import get
from sandbox.engine.meter import is_billed
from sandbox.explain.admission import change
from sandbox.explain.describe import describe, title
from sandbox.explain.lines import Line
from sandbox.explain.pods import usage_in_words
from sandbox.kinds import KINDS, Ref, Workload
from sandbox.kinds.write import spec_data, to_yaml
from sandbox.model.keys import KUBE_SYSTEM
from sandbox.model.quantity import CPU, MEMORY
from sandbox.model.text import money
from sandbox.tui.base import Page
from sandbox.tui.cluster_rows import pod_spans
from sandbox.tui.look import Spans, fit, hue_of
from sandbox.tui.rows import Canvas, Panel, Rows, set_title

ORDERS = ("age", "name", "cpu", "pods")
_OTHER_KINDS = (
    "HorizontalPodAutoscaler",
    "PodDisruptionBudget",
    "PriorityClass",
    "PersistentVolumeClaim",
)
_MOST_PODS = 500


class WorkloadsPage(Page):
    HELP = (
        "One row for each workload and each pod without one, then HPAs, budgets and the like. An arrow shows what "
        "admission changed. Usage stands beside the request: the autoscaler counts only requests. Enter lists pods."
    )
    HINTS = (
        ("space", "play"),
        ("a", "add"),
        ("e", "edit"),
        ("s", "scale"),
        ("y", "YAML"),
        ("L", "load"),
        ("+", "more"),
        ("-", "less"),
        ("H", "HPA"),
        ("d", "why"),
        ("/", "filter"),
    )

    def compose(self) -> ComposeResult:
        self.opened: set[Ref] = set()
        self._built: object = None
        self.list = Rows(self._draw, "workloads", "No workloads. Press a to add one.")
        self.detail = Panel("detail")
        self.heading = Canvas(
            lambda width, _: [
                [
                    (" ", "dim"),
                    *self._columns(
                        ("name", "ready", "cpu", "memory", "", "", ""), width - 1, "dim"
                    ),
                ]
            ],
            "heading",
        )
        yield from (self.heading, self.list, self.detail)

    def _items(self) -> list[Ref]:
        engine, rows = self.session.engine, self.list
        cluster = engine.cluster
        bare = (pod.ref for pod in cluster.pods.values() if not pod.owner and not pod.shape.mirror)
        refs = [
            ref
            for ref in dict.fromkeys((*engine.denied, *cluster.workloads, *bare))
            if rows.matches(str(ref))
        ]
        refs.sort(key=lambda ref: ref.namespace == KUBE_SYSTEM)  # the user's own come first
        match ORDERS[rows.order % len(ORDERS)]:
            case "name":
                refs.sort(key=lambda ref: ref.short)
            case "cpu":
                refs.sort(
                    key=lambda ref: (
                        -sum(pod.shape.request.cpu_milli for pod in cluster.pods_of(ref))
                    )
                )
            case "pods":
                refs.sort(key=lambda ref: -len(cluster.owned[ref]))
        items = [
            item
            for ref in refs
            for item in (
                ref,
                *(
                    pod.ref
                    for pod in (cluster.pods_of(ref)[:_MOST_PODS] if ref in self.opened else ())
                ),
            )
        ]
        others = [
            *(load.ref for load in engine.loads.values()),
            *(ref for kind in _OTHER_KINDS for ref in cluster.objects[kind]),
        ]
        return items + [ref for ref in others if rows.matches(str(ref))]

    def show(self) -> None:
        session, rows = self.session, self.list
        key = (session.shape_stamp, rows.filter, rows.order, frozenset(self.opened))
        if key != self._built:
            self._built = key
            rows.set_items(self._items())
        rows.redraw()
        set_title(self.heading, rows.titled("Workloads", *ORDERS[1:]))
        self.heading.redraw()
        if self.main.course.predicting and isinstance(
            found := rows.item and get(session.engine, rows.item), Workload
        ):
            set_title(self.detail, f"{found.ref}, as written")
            self.detail.show(
                [Line(text) for text in to_yaml([spec_data(found.template.spec)]).splitlines()]
            )
        elif rows.item and not (session.large and session.running):
            set_title(self.detail, title(session.view, rows.item))
            self.detail.show(describe(session.view, rows.item))
        else:
            self.detail.show([])

    def _columns(self, cells: tuple[str, ...], width: int, tone: str, name_tone: str = "") -> Spans:
        name, ready, cpu, memory, qos, cost, note = cells
        if tone == "dim":
            qos, cost, note = "QoS", "a month" * self.session.engine.by_pod, "usage"
        if width < 60:  # beside a lesson
            return [
                (fit(name, 17), name_tone or tone),
                (f" {cpu:14}", tone),
                (note, "bad") if "denied" in note else (memory, tone),
            ]
        spans = [
            (fit(name, max(16, min(40, width // 4))), name_tone or tone),
            (f"{ready:>6}  {cpu:14}", tone),
        ]
        spans += [(f"{memory:16}", tone)] + [(f"{qos:11}", "dim")] * (width > 100)
        return [
            *spans,
            *[(f"{cost:>10}  ", tone)] * bool(cost and width > 100),
            (note, "bad" if "," in note or "denied" in note else tone),
        ]

    def _draw(self, ref: Ref, width: int) -> Spans:
        engine, view = self.session.engine, self.session.view
        cluster, found = engine.cluster, get(engine, ref)
        name = f"{KINDS.get(ref.kind, ('', ref.kind))[1]}/{ref.short}"
        if ref.kind == "Pod" and ref.key in cluster.pods and cluster.pods[ref.key].owner:
            return [
                *pod_spans(view, cluster.pods[ref.key], width),
                (f"  {cluster.pods[ref.key].node}", "dim"),
            ]
        if not isinstance(found, Workload):
            load = engine.loads.get(ref.name) if ref.kind == "Load" else None
            lines = (
                [line.text for line in describe(view, ref)[:2]]
                if ref.kind in _OTHER_KINDS[:2]
                else []
            )
            return [
                (fit(name, max(16, min(40, width // 4))), "dim"),
                (f" {load_in_words(load, engine.now) if load else '; '.join(lines)}", "dim"),
            ]
        pods = [pod for pod in cluster.pods_of(ref) if pod.gone_s is None]
        shape = cluster.shapes.get(ref) or (pods[0].shape if pods else None)
        asked = found.template.spec.request()
        if self.main.course.predicting:  # what admission did is the answer
            sizes = (
                change(CPU, asked.cpu_milli or None, None),
                change(MEMORY, asked.memory_bytes or None, None),
            )
            return self._columns(
                (name, "", *sizes, "", "", ""), width, "plain", f"hue{hue_of(ref.name)}"
            )
        admitted = shape.request if shape and ref not in engine.denied else asked
        running = [pod for pod in pods if cluster.healthy(pod, engine.now)]
        billed = [pod.shape for pod in pods if engine.by_pod and pod.node and is_billed(pod.shape)]
        hourly = sum(engine.meter.prices.pod(shape.spec, shape.request).hourly for shape in billed)
        cells = (
            name,
            f"{len(running)}/{len(pods) if ref.kind in ('DaemonSet', 'CronJob', 'Job') else found.replicas}",
            change(CPU, asked.cpu_milli or None, admitted.cpu_milli or None),
            change(MEMORY, asked.memory_bytes or None, admitted.memory_bytes or None),
            shape.spec.qos if shape else "",
            money(hourly * MONTH_HOURS) * engine.by_pod,
            "✗ denied"
            if ref in engine.denied
            else usage_in_words(view, running[0], CPU)
            if running
            else "",
        )
        return self._columns(cells, width, "plain", f"hue{hue_of(ref.name)}")

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if message.rows is self.list and message.item in self.session.engine.cluster.workloads:
            message.stop()
            self.opened ^= {message.item}
            self.show()
