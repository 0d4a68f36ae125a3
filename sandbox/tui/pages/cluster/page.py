"""The Cluster view: pools and nodes, why the chosen one stays or goes, countdowns and the log."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal

from sandbox.explain.describe import describe, title
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Ref
from sandbox.kinds.pool import Pool
from sandbox.tui.look import Spans
from sandbox.tui.messages import PageName
from sandbox.tui.pages.cluster.countdowns import CountdownList
from sandbox.tui.pages.cluster.node_keys import NodeKeys
from sandbox.tui.pages.cluster.node_list import NodeList
from sandbox.tui.pages.cluster.node_map import draw_map
from sandbox.tui.selection import (
    SelectedNode,
    SelectedPod,
    SelectedPool,
    Selection,
    Target,
    selection_of,
)
from sandbox.tui.session import Session
from sandbox.tui.widgets.event_list import EventList
from sandbox.tui.widgets.painted import Canvas, set_title
from sandbox.tui.widgets.panel import Panel
from sandbox.tui.widgets.rows import Rows

_ROOMY_ROWS = 8  # a panel this tall gets the whole explanation
_NOTHING_CHOSEN = "Move to a node or a pod to see why it stays, goes or waits. Enter opens a group."


class ClusterPage(NodeKeys):
    NAME = PageName.CLUSTER
    HELP = (
        "Each node's bars show what its pods request, with the scale-in threshold marked. The word "
        "after them is the autoscaler's verdict, and the panel below gives all of its reasons. "
        "Enter opens a node or folds a pool. Tab moves between the panels; in the log, d shows why "
        "an event happened."
    )
    HINTS = (
        "play",
        "next_decision",
        "step_back",
        "add",
        "edit",
        "scale",
        "why",
        "fixes",
        "what_if",
        "next_phase",
        "map",
        "filter",
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.nodes = NodeList(session)
        self.map = Canvas(self._draw_map, "map")
        self.why = Panel("why")
        self.countdowns = CountdownList()
        self.event_list = EventList("What happened", "log")
        self.lists = (self.nodes, self.countdowns, self.event_list)
        self._mapped: object = None
        self._explained: Target | None = None

    def compose(self) -> ComposeResult:
        set_title(self.map, "Map")
        yield Horizontal(self.nodes, self.map, id="top")
        yield Horizontal(self.why, self.countdowns, id="middle")
        yield self.event_list

    @property
    def target(self) -> Target | None:
        if self.countdowns.has_focus:
            return self.countdowns.subject
        return super().target

    def show(self) -> None:
        session = self.session
        self.nodes.show()
        # The map is costly, and does not change with the clock alone.
        mapped = (session.shape_stamp, self.nodes.item)
        if mapped != self._mapped:
            self._mapped = mapped
            self.map.redraw()
        self.event_list.show(session.history.log, session.simulation.now)
        self.countdowns.show(session.view)
        self._show_why()

    def _show_why(self) -> None:
        session = self.session
        target = self.target
        if target != self._explained:
            self._explained = target
            self.why.to_top()
        if session.report and session.report.moment == session.simulation.moment:
            set_title(self.why, session.report.title)
            self.why.show(session.report.lines)
        elif target is None:
            set_title(self.why, "Why")
            self.why.show([Line(_NOTHING_CHOSEN, Tone.DIM)])
        elif session.large and session.running:
            self.why.show([Line("Pause to see the reasons.", Tone.DIM)])
        else:
            whole = self.why.size.height >= _ROOMY_ROWS and not session.large
            set_title(self.why, title(session.view, target))
            self.why.show(describe(session.view, target, whole=whole))

    def _selection_at(self, item: object) -> Selection:
        if isinstance(item, Ref):
            return selection_of(self.session.simulation, item)
        return None

    def _draw_map(self, width: int, height: int) -> list[Spans]:
        match self._selection_at(self.nodes.item):
            case SelectedNode(node=node):
                chosen = node.name
            case SelectedPod(pod=pod):
                chosen = pod.node
            case _:
                chosen = ""
        return draw_map(
            self.session.view,
            chosen=chosen,
            width=width,
            height=height,
            with_moves=not self.session.large,
        )

    def choose(self, rows: Rows[Any], item: Any) -> None:
        if rows is self.nodes and self.nodes.can_fold(item):
            self.nodes.toggle(item)
            self.show()
        else:
            super().choose(rows, item)

    @on(Rows.Moved)
    def _drop_report(self) -> None:
        if self.nodes.has_focus:
            self.session.report = None

    @on(Rows.Dragged)
    def _drag_pool(self, message: Rows.Dragged) -> None:
        dragged = self._selection_at(message.item)
        onto = self._pool_at(message.onto)
        if isinstance(dragged, SelectedPool) and onto:
            self.move_pool(dragged.pool, to_place_of=onto)

    def _pool_at(self, item: object) -> Pool | None:
        match self._selection_at(item):
            case SelectedPool(pool=pool):
                return pool
            case SelectedNode(node=node):
                return self.session.cluster.pools.get(node.pool)
        return None
