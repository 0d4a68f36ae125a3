"""Nodes as boxes, with their pods as blocks to the scale of their CPU requests."""

from sandbox.cluster.pods import Pod
from sandbox.explain.view import View
from sandbox.kinds import Node
from sandbox.tui.look import Spans, fit, hue_of

_LEAST_WIDTH = 22
_LEGEND = "blocks are cpu requests   ░ planned   ○ will leave"


def _coming(view: View, with_moves: bool) -> dict[str, list[Pod]]:
    """The pods that are planned on each node: pending ones, and those of unneeded nodes."""
    cluster, planned = view.cluster, dict[str, list[Pod]]()
    moves = [
        (cluster.pods[key], node)
        for key, node in view.autoscaler.promised.items()
        if key in cluster.pending
    ]
    for name in view.autoscaler.unneeded if with_moves else ():
        moves += view.review.plan(name).moves
    for pod, node in moves:
        planned.setdefault(node, []).append(pod)
    return planned


def _blocks(view: View, node: Node, planned: list[Pod], cells: int) -> Spans:
    """One span for each cell. Edges are rounded on the running total, so that small pods do not add up to too much."""
    spans: Spans = []
    used, leaving = 0, node.name in view.autoscaler.unneeded or node.leaving
    for pod in (*view.cluster.pods_on(node.name), *planned):
        used += pod.shape.request.cpu_milli
        size = min(
            cells,
            max(len(spans) + (cells > 30), round(used * cells / (node.allocatable.cpu_milli or 1))),
        ) - len(spans)
        name = (pod.owner or pod.ref).name
        if pod.node != node.name:
            text, style = name[:size].ljust(size, "░") if size > len(name) else "░" * size, "hue"
        elif leaving and not pod.daemon_or_mirror:
            text, style = name[: max(0, size - 1)].ljust(size, "○"), "hue"
        else:
            text, style = ("▏" + name)[:size].ljust(size), "block"
        spans += [(cell, f"{style}{hue_of(name)}") for cell in text]
    return spans + [("·", "faint")] * (cells - len(spans))


def _box(
    view: View, node: Node, planned: list[Pod], width: int, height: int, chosen: bool
) -> list[Spans]:
    unneeded = node.name in view.autoscaler.unneeded
    word = (
        str(node.life)
        if node.coming or node.leaving
        else "down"
        if not node.ready
        else "unneeded" * unneeded
    )
    edge = (
        "key"
        if chosen
        else "bad"
        if not node.ready
        else "wait"
        if node.coming or node.leaving
        else "good"
        if unneeded
        else "faint"
    )
    inner = width - 2
    name = fit("▸" * chosen + node.name, min(inner, len(node.name) + chosen))
    cells = _blocks(view, node, planned, inner * height)
    return [
        [
            ("╭", edge),
            (name, "key" if chosen else "plain"),
            ("─" * (inner - len(name)) + "╮", edge),
        ],
        *(
            [("│", edge), *cells[row * inner : (row + 1) * inner], ("│", edge)]
            for row in range(height)
        ),
        [("╰" + word.rjust(inner, "─") + "╯", edge)],
    ]


def draw_map(view: View, chosen: str, width: int, height: int, with_moves: bool) -> list[Spans]:
    cluster = view.cluster
    ranks = {
        name: rank
        for rank, name in enumerate(
            sorted(cluster.pools, key=lambda name: -cluster.pools[name].priority)
        )
    }
    nodes = sorted(cluster.nodes.values(), key=lambda node: ranks.get(node.pool, len(ranks)))
    if not nodes:
        return [[(" No nodes yet.", "dim")]]
    most_columns = max(1, width // _LEAST_WIDTH)
    columns = next(
        (
            n
            for n in range(min(2, most_columns, len(nodes)), most_columns + 1)
            if -(-len(nodes) // n) * 3 < height
        ),
        most_columns,
    )
    needed = -(-len(nodes) // columns)
    inner_height = max(1, min(4, (height - 1) // needed - 2))
    page = columns * max(1, height // (inner_height + 2))
    first = next((n for n, node in enumerate(nodes) if node.name == chosen), 0) // page * page
    planned = _coming(view, with_moves)
    boxes = [
        _box(view, n, planned.get(n.name, []), width // columns, inner_height, n.name == chosen)
        for n in nodes[first : first + page]
    ]
    lines = [
        [span for box in boxes[start : start + columns] for span in box[row]]
        for start in range(0, len(boxes), columns)
        for row in range(inner_height + 2)
    ]
    shown = f" {first + 1}–{first + len(boxes)} of {len(nodes):,}  " * (len(nodes) > page)
    legend = f"{shown} {_LEGEND}"
    return [
        *lines,
        [(legend if len(legend) <= width else f"{shown} ░ planned   ○ will leave", "dim")],
    ]
