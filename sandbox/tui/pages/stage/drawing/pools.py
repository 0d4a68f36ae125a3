"""A pool's heading, and its nodes as a heat map."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from textual.geometry import Region

from sandbox.explain.lines import SIGNS, Line, Tone
from sandbox.explain.stage.amounts import amount_of, room_text
from sandbox.explain.stage.verdicts import Standing
from sandbox.explain.view import View
from sandbox.kinds import MOST_NODES, Node, Ref
from sandbox.kinds.pool import Pool
from sandbox.model.quantity import CPU
from sandbox.model.text import count
from sandbox.tui.look import Spans, clamp, fit
from sandbox.tui.pages.stage.drawing.easel import CURSOR, Easel, Hit, fitting
from sandbox.tui.pages.stage.drawing.layout import GUTTER
from sandbox.tui.pages.stage.drawing.nodes import STYLES
from sandbox.tui.pages.stage.outline import Heading, Heap, Item, Outline

HEAT_GLYPHS = "▪▪■■"  # for each quarter, so that size tells what the colour does
# The ink of a tile's words, and the colour that it fills with.
_TILES = {
    Standing.STARTING: ("black", "amber"),
    Standing.LEAVING: ("black", "green"),
    Standing.UNNEEDED: ("black", "green"),
    Standing.BLOCKED: ("white", "red"),
    Standing.FAULTY: ("white", "red"),
    Standing.PROTECTED: ("black", "tint0"),
    Standing.BUSY: ("white", "solid0"),
    Standing.KEPT: ("white", "grey"),
    Standing.UNEXAMINED: ("white", "grey"),
}


def draw_pool(
    easel: Easel, item: Item, y: int, *, outline: Outline, answers: Mapping[str, Line]
) -> None:
    grid = easel.grid
    easel.hits.append(Hit(Region(0, y, grid.width, 1), item))
    easel.draw_gutter(y, 1, chosen=easel.choice.item == item)
    nodes = outline.nodes[item]
    pool = easel.view.cluster.pools[item.name] if isinstance(item, Ref) else None
    x = grid.write(1, y, pool.name if pool else Heading.DEFAULT_POOL, "head") + 2
    if pool is None:
        facts = [count(len(nodes), "node"), "never scaled"]
    else:
        facts = _facts_of(easel.view, pool, easel.scale.resource)
    if item in outline.toggled:
        facts.insert(1, "folded")

    if easel.session.predicting:  # whether a new node would help may be the question
        answers = {}
    news = _news_of(easel.view, pool, answers) if pool else None
    room = grid.width - x - (len(news.text) + 2 if news else 0)
    forms = [" · ".join(facts[:kept]) for kept in range(len(facts), 0, -1)]
    x = grid.write(x, y, fitting(forms, room) or facts[0], "dim")
    if news:
        grid.write(x + 2, y, news.text, f"{news.tone} bold")
    if pool and not nodes and easel.layout.tier.under_rows:
        _draw_machine(easel, pool, y + 1)


def _facts_of(view: View, pool: Pool, resource: str) -> list[str]:
    """The most needed first."""
    size = count(len(view.cluster.members[pool.name]), "node")
    if pool.max < MOST_NODES:
        size += f" (min {pool.min:,}, max {pool.max:,})"
    sizes = {amount_of(spec.allocatable, resource) for spec in pool.specs}
    facts = [size, f"{len(sizes)} sizes"]
    if len(sizes) == 1:
        facts = [size, f"{room_text(resource, sizes.pop())} each"]
    if pool.provisioned:  # a pool that the provider made has no priority to speak of
        return [*facts, pool.specs[0].machine]
    if len({other.priority for other in view.cluster.pools.values()}) > 1:
        facts.append(f"priority {pool.priority}")
    return facts


def _news_of(view: View, pool: Pool, answers: Mapping[str, Line]) -> Line | None:
    if answer := answers.get(pool.name):
        return answer._replace(text=SIGNS[answer.tone] + answer.text)
    faults = [fault.kind for fault in view.state.faults if fault.pool == pool.name]
    if faults:
        return Line(f"fault: {', '.join(faults)}", Tone.BAD)
    return None


def _draw_machine(easel: Easel, pool: Pool, y: int) -> None:
    """An empty pool shows how large a node it could add."""
    scale = easel.scale
    rows = easel.layout.tier.bar_rows
    size = max(amount_of(spec.allocatable, scale.resource) for spec in pool.specs)
    width = clamp(scale.x(size) - scale.left, 1, easel.grid.width - scale.left)
    easel.grid.fill(scale.left, y, width, rows, "on panel")
    forms = [f"no nodes now; a new one has {room_text(scale.resource, size)}", "no nodes"]
    easel.grid.write(scale.left + 1, y + (rows - 1) // 2, fitting(forms, width - 1), "dim")


def draw_heap(easel: Easel, heap: Heap, y: int, *, outline: Outline) -> None:
    grid = easel.grid
    layout = easel.layout
    nodes = outline.nodes[heap]
    chosen = easel.choice.item == heap
    easel.hits.append(Hit(Region(0, y, grid.width, 1), heap))
    easel.draw_gutter(y, 1, chosen=chosen)
    x = grid.write(GUTTER, y, f"{len(nodes):>5,} ", "head")
    style = f"{STYLES[heap.group.standing]} bold"
    grid.write(x, y, heap.group.label, style, room=layout.heap_left - x - 1)
    if heap in outline.toggled:
        return

    in_a_row = layout.tiles_in_a_row(layout.tile_width) * layout.nodes_per_tile
    row_height = 2 if layout.tile_width > 2 else 1
    for row, first in enumerate(range(0, len(nodes), in_a_row)):
        if y + row * row_height in grid.rows_in_use:
            # A tile of several nodes shows the first of them, which costs the same at any size.
            shown = nodes[first : first + in_a_row : layout.nodes_per_tile]
            _draw_tiles(easel, heap, shown, y + row * row_height)
    if chosen and easel.choice.inner:
        position = [node.name for node in nodes].index(easel.choice.inner.name)
        row, column = divmod(position, in_a_row)
        x = layout.heap_left + column // layout.nodes_per_tile * layout.tile_width
        grid.write(x, y + row * row_height, CURSOR, "black bold on white")


def _draw_tiles(easel: Easel, heap: Heap, nodes: Sequence[Node], y: int) -> None:
    layout = easel.layout
    first = nodes[0].name
    if first not in layout.tile_rows:
        layout.tile_rows[first] = _tile_spans(easel, nodes, heap.group.standing)
    right = easel.grid.put(layout.heap_left, y, layout.tile_rows[first])
    region = Region(layout.heap_left, y, right - layout.heap_left, 1)
    easel.hits.append(Hit(region, heap, tiles=nodes))


def _tile_spans(easel: Easel, nodes: Sequence[Node], standing: Standing) -> Spans:
    width = easel.layout.tile_width
    shares = [_share_of(easel, node) for node in nodes]
    spans = []
    if width > 2:
        for node, share in zip(nodes, shares, strict=True):
            spans += _small_bar(node, share=share, standing=standing, width=width - 1)
        return spans
    _, colour = _TILES[standing]
    for level, run in groupby(map(_heat_of, shares)):
        spans.append((HEAT_GLYPHS[level].ljust(width) * len(list(run)), f"{colour}-{level}"))
    return spans


def _heat_of(share: float) -> int:
    return clamp(int(share * len(HEAT_GLYPHS)), 0, len(HEAT_GLYPHS) - 1)


def _share_of(easel: Easel, node: Node) -> float:
    state = easel.view.cluster.layout.states.get(node.name)
    if state is None:
        return 0
    if easel.scale.resource == CPU:
        return state.cpu / (node.allocatable.cpu_milli or 1)
    return state.memory / (node.allocatable.memory_bytes or 1)


def _small_bar(node: Node, *, share: float, standing: Standing, width: int) -> Spans:
    """With its share written on it, and its name if there is room."""
    ink, colour = _TILES[standing]
    text = f"{int(share * 100)}%".rjust(width)
    name_room = width - 6
    if name_room > 0:
        text = " " + fit(node.name[-name_room:], name_room) + text[-5:]
    filled = clamp(round(share * width), 1, width)
    return [(text[:filled], f"{ink} on {colour}"), (text[filled:], "on track"), (" ", "plain")]
