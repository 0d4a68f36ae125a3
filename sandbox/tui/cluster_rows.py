"""The rows of the cluster list: which there are, and how each is drawn."""

from collections import Counter

from sandbox.autoscalers.reasons import LABELS
from sandbox.cluster.pods import Pod
from sandbox.explain import nodes, pods
from sandbox.explain.view import View
from sandbox.kinds import MOST_NODES, Life, Node, Ref, node_ref, pod_ref, pool_ref
from sandbox.kinds.pool import Pool
from sandbox.model.quantity import format_cpu, show_bytes
from sandbox.model.text import count, percent
from sandbox.tui.look import Spans, bar, fit, hue_of, width_of
from sandbox.tui.rows import Rows

ORDERS = ("age", "name", "cpu", "memory", "reason")
GROUPED_FROM = 40  # nodes
MOST_PENDING = 500
PENDING = Ref("Group", "", "Pending")
DEFAULT_POOL = Ref("Group", "", "default pool")


def _reason(view: View, node: Node) -> str:
    """The last scan's verdict, which costs nothing to look up."""
    if node.life is not Life.UP:
        return str(node.life)
    blocker = view.autoscaler.blocked.get(node.name)
    return (
        LABELS[blocker.reason]
        if blocker
        else "unneeded"
        if node.name in view.autoscaler.unneeded
        else "not yet examined"
    )


class ClusterRows:
    def __init__(self) -> None:
        self.toggled: set[Ref] = set()  # pools and groups start open, reasons and nodes closed
        self.sizes: Counter[Ref] = Counter()
        self.name_width = self.zone_width = 0

    def items(self, view: View, rows: Rows) -> list[Ref]:
        cluster = view.cluster
        self.name_width = min(28, max(map(len, cluster.nodes), default=6))
        zones = {node.zone for node in cluster.nodes.values()}
        self.zone_width = min(14, max(map(len, zones))) if len(zones) > 1 else 0
        items: list[Ref] = []
        pending = [key for key in cluster.pending if rows.matches(key, "pending")]
        if pending:
            items += [PENDING] + (
                [] if PENDING in self.toggled else list(map(pod_ref, pending[:MOST_PENDING]))
            )
        self.sizes = Counter({PENDING: len(pending)})
        pools = sorted(cluster.pools.values(), key=lambda pool: -pool.priority)
        for head, name in [*((pool.ref, pool.name) for pool in pools), (DEFAULT_POOL, "")]:
            members = [
                n
                for n in cluster.nodes_of(name)
                if not rows.filter or rows.matches(n.name, name, n.zone, _reason(view, n))
            ]
            self.sizes[head] = len(members)
            if members or (name and rows.matches(name)):
                items += [head] + (
                    [] if head in self.toggled else self._members(view, name, members, rows)
                )
        return items

    def _members(self, view: View, pool: str, members: list[Node], rows: Rows) -> list[Ref]:
        groups: dict[str, list[Node]] = {"": members}
        if len(view.cluster.nodes) >= GROUPED_FROM and not rows.filter:
            groups = {}
            for node in members:
                groups.setdefault(_reason(view, node), []).append(node)
        items = []
        for reason, group in sorted(groups.items()):
            head = Ref("Group", pool or "-", reason)
            self.sizes[head] = len(group)
            items += [head] * bool(reason)
            for node in (
                self._sorted(view, group, rows.order) if not reason or head in self.toggled else ()
            ):
                items.append(ref := node_ref(node.name))
                if ref in self.toggled:
                    items += [pod.ref for pod in view.cluster.pods_on(node.name)]
        return items

    def _sorted(self, view: View, members: list[Node], order: int) -> list[Node]:
        states, by = view.cluster.layout.states, ORDERS[order % len(ORDERS)]
        if by in ("cpu", "memory"):
            column = by == "memory"
            used = {
                n.name: getattr(states[n.name], by) / (n.allocatable[:2][column] or 1)
                for n in members
                if n.name in states
            }
            return sorted(members, key=lambda node: -used.get(node.name, 0))
        return (
            members
            if by == "age"
            else sorted(
                members, key=lambda node: node.name if by == "name" else _reason(view, node)
            )
        )

    def draw(self, view: View, ref: Ref, width: int, thorough: bool) -> Spans:
        cluster = view.cluster
        if ref.kind == "Node" and ref.name in cluster.nodes:
            return self._node(view, cluster.nodes[ref.name], width, thorough)
        if ref.kind == "Pod" and ref.key in cluster.pods:
            return pod_spans(view, cluster.pods[ref.key], width)
        if ref.kind == "Pool" and ref.name in cluster.pools:
            return self._pool(view, cluster.pools[ref.name], width)
        if ref.namespace:
            return [
                (
                    f"  {'▾' if ref in self.toggled else '+'} {self.sizes[ref]:>5,} {ref.name}",
                    "plain",
                )
            ]
        what = count(self.sizes[ref], "pod" if ref == PENDING else "node")
        return [
            (f"{self._fold(ref)} {ref.name}", "head"),
            (f"  {what}" + ", never scaled" * (ref == DEFAULT_POOL), "dim"),
        ]

    def _fold(self, ref: Ref) -> str:
        return "+" if ref in self.toggled else "▾"

    def _pool(self, view: View, pool: Pool, width: int) -> Spans:
        size, spec = len(view.cluster.members[pool.name]), pool.specs[0]
        machines = {other.capacity for other in pool.specs}
        machine = (
            f"{spec.capacity.cpu_milli / 1000:g} vCPU {show_bytes(spec.capacity.memory_bytes)}"
        )
        facts = [
            f"{size} of {pool.min}–{pool.max}" if pool.max < MOST_NODES else count(size, "node")
        ]
        facts.append(spec.machine if pool.provisioned else f"priority {pool.priority}")
        facts += [machine if len(machines) == 1 else f"{len(machines)} sizes"] * (width > 50)
        faults = ", ".join(fault.kind for fault in view.state.faults if fault.pool == pool.name)
        return [
            (f"{self._fold(pool_ref(pool.name))} {pool.name}", "head"),
            ("  " + " · ".join(facts), "dim"),
            (f"  {faults}", "bad"),
        ]

    def _node(self, view: View, node: Node, width: int, thorough: bool) -> Spans:
        status = nodes.headline(view, node, thorough)
        name_width = min(self.name_width, max(15, width // 4 + 2))
        name = node.name if len(node.name) <= name_width else "…" + node.name[1 - name_width :]
        spans = [(f"  {name:{name_width}} ", "plain")]
        if width < 30:  # beside the map
            return spans
        if state := view.cluster.layout.states.get(node.name):
            spans += [(f"{fit(node.zone, self.zone_width)} ", "dim")] * bool(
                self.zone_width and width > 66
            )
            # The verdict matters more than the bars, so it gets its room first.
            bars = min(16, (width - width_of(spans) - max(44, width * 6 // 10)) // 2)
            threshold = float(
                view.autoscaler.settings_of(view.cluster.pools.get(node.pool)).threshold
            )
            for label, used, most in (
                ("cpu", state.cpu, node.allocatable.cpu_milli),
                ("mem", state.memory, node.allocatable.memory_bytes),
            ):
                drawn = [(" ", "dim"), *bar(used, most, bars, mark=threshold)] if bars >= 4 else []
                spans += (
                    [
                        (f" {label}", "dim"),
                        *drawn,
                        (f"{percent(used, most):>{4 if drawn else 5}} ", "plain"),
                    ]
                    if width > 56 or label == "cpu"
                    else []
                )
        return [*spans, (" " + status.text, status.tone)]


def pod_spans(view: View, pod: Pod, width: int) -> Spans:
    status, request = pods.headline(view, pod), pod.shape.request
    room = max(10, min(30, width // 4))
    name = pod.name if len(pod.name) <= room else pod.ref.name
    name = fit(name, room) if len(name) <= room else fit(name, room - 3) + name[-3:]
    size = f" {format_cpu(request.cpu_milli):>6} cpu {show_bytes(request.memory_bytes):>7}" * (
        width > 50 or bool(pod.node)
    )
    return [
        ("    " if pod.node else "  ", "dim"),
        (name, f"hue{hue_of((pod.owner or pod.ref).name)}"),
        (size, "dim"),
        (f"  {status.text}", status.tone),
    ]
