"""The Cluster view: pools and nodes, why the chosen one stays or goes, the countdowns and the log."""

from textual.app import ComposeResult
from textual.containers import Horizontal

from sandbox.explain.countdowns import Countdown, countdowns
from sandbox.explain.describe import describe, title
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Ref
from sandbox.model.times import length
from sandbox.tui import cluster_rows
from sandbox.tui.base import Page
from sandbox.tui.event_list import EventList
from sandbox.tui.look import Spans, bar, fit
from sandbox.tui.node_map import draw_map
from sandbox.tui.rows import Canvas, Panel, Rows, set_title

_ROOMY_ROWS = 8  # a panel this tall gets the whole explanation


class ClusterPage(Page):
    HELP = (
        "Each node's bars show what its pods request, with the scale-in threshold marked. The word after them is the "
        "autoscaler's verdict, and the panel below gives all of its reasons. Enter opens a node or folds a pool. "
        "Tab moves between the panels; in the log, d shows why an event happened."
    )
    HINTS = (
        ("space", "play"),
        (".", "step"),
        (",", "back"),
        ("a", "add"),
        ("e", "edit"),
        ("s", "scale"),
        ("d", "why"),
        ("f", "fixes"),
        ("w", "what if"),
        ("p", "phase"),
        ("m", "map"),
        ("/", "filter"),
    )

    def compose(self) -> ComposeResult:
        self.model = cluster_rows.ClusterRows()
        self._built: object = None
        self._explained: object = None
        self._mapped: object = None
        self.nodes = Rows(
            self._draw_row, "nodes", "No pools, nodes or pods. Press a to add a workload."
        )
        self.map = Canvas(self._draw_map, "map")
        self.why = Panel("why")
        self.clocks = Rows(self._draw_countdown, "clocks", "No timer is running.")
        self.clocks.marks_cursor = False
        self.log_list = EventList(
            lambda: self.session.engine, lambda: self.session.engine.now, "log"
        )
        yield Horizontal(self.nodes, self.map, id="top")
        yield Horizontal(self.why, self.clocks, id="middle")
        yield self.log_list

    @property
    def target(self) -> Ref | int | None:
        if self.clocks.has_focus and self.clocks.item:
            about: Ref | None = self.clocks.item[0].about
            return about
        return super().target

    def show(self) -> None:
        session, nodes = self.session, self.nodes
        key = (session.shape_stamp, nodes.filter, nodes.order, frozenset(self.model.toggled))
        if key != self._built:
            first = self._built is None or self._built[0][0] != key[0][0]  # type: ignore[index]
            if first:  # a node or two would leave the list nearly empty, so their pods are shown
                few = session.engine.cluster.nodes.values()
                self.model.toggled = {node.ref for node in few} if len(few) <= 2 else set()
            self._built = key
            nodes.set_items(self.model.items(session.view, nodes))
            if first:
                nodes.place_cursor(
                    next((n for n, ref in enumerate(nodes.items) if ref.kind in ("Node", "Pod")), 0)
                )
        nodes.redraw()
        set_title(nodes, nodes.titled("Pools and nodes", *cluster_rows.ORDERS[1:]))
        set_title(self.map, "Map")
        if self._mapped != (mapped := (session.shape_stamp, nodes.item)):
            self._mapped = mapped
            self.map.redraw()
        self.log_list.show("What happened")
        self._show_countdowns()
        self._show_why()

    def _show_countdowns(self) -> None:
        running = [
            countdown
            for countdown in countdowns(self.session.engine)
            if self.clocks.matches(countdown.label)
        ]
        if self.clocks.order % 2:
            running.sort(key=lambda countdown: countdown.until_s)
        self.clocks.set_items(
            [
                (countdown, note)
                for countdown in running
                for note in (False, True)
                if countdown.note or not note
            ]
        )
        set_title(self.clocks, self.clocks.titled("Countdowns", "time left"))

    def _show_why(self) -> None:
        session, target = self.session, self.target
        if target != self._explained:
            self._explained = target
            self.why.to_top()
        if session.report and session.report.moment == session.engine.moment:
            set_title(self.why, session.report.title)
            self.why.show(session.report.lines)
        elif target is None or (isinstance(target, Ref) and target.kind == "Group"):
            set_title(self.why, "Why")
            self.why.show(
                [
                    Line(
                        "Move to a node or a pod to see why it stays, goes or waits. Enter opens a group.",
                        Tone.DIM,
                    )
                ]
            )
        elif session.large and session.running:
            self.why.show([Line("Pause to see the reasons.", Tone.DIM)])
        else:
            set_title(self.why, title(session.view, target))
            self.why.show(
                describe(
                    session.view,
                    target,
                    whole=self.why.size.height >= _ROOMY_ROWS and not session.large,
                )
            )

    def _draw_row(self, ref: Ref, width: int) -> Spans:
        return self.model.draw(self.session.view, ref, width, thorough=not self.session.large)

    def _draw_map(self, width: int, height: int) -> list[Spans]:
        ref, cluster = self.nodes.item, self.session.engine.cluster
        pod = cluster.pods.get(ref.key) if ref and ref.kind == "Pod" else None
        chosen = pod.node if pod else ref.name if ref else ""
        return draw_map(self.session.view, chosen, width, height, with_moves=not self.session.large)

    def _draw_countdown(self, item: tuple[Countdown, bool], width: int) -> Spans:
        (label, since_s, until_s, _, note), is_note = item
        if is_note:
            return [
                (
                    f"  {note}" if len(note) + 2 <= width else f"  {note.partition(' after ')[0]}",
                    "wait",
                )
            ]
        left_s = until_s - self.session.engine.now
        text = length(left_s) if left_s > 0 else "now" if label == "next scan" else "due"
        bars = min(24, width - 34) if width >= 38 else 0
        drawn = bar(left_s, until_s - since_s, bars, "wait" if "cooldown" in label else "bar")
        return [(fit(label, min(30, width - bars - 7)), "plain"), *drawn, (f"{text:>7}", "head")]

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        if message.rows is self.nodes and message.item.kind != "Pod":
            message.stop()
            self.model.toggled ^= {message.item}
            self.show()

    def on_rows_dragged(self, message: Rows.Dragged) -> None:
        cluster, onto = self.session.engine.cluster, message.onto
        if isinstance(message.item, Ref) and message.item.kind == "Pool" and isinstance(onto, Ref):
            pool = cluster.nodes[onto.name].pool if onto.kind == "Node" else onto.name
            if pool in cluster.pools:
                self.main.nodes.move_pool(message.item.name, pool)
