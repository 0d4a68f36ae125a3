"""The keys for nodes and pools: protection, cordons, faults and priority."""

from functools import partial

from sandbox.commands import FAULTS, Command, Cordon, Drain, Fault, Mark, Recover, SetPool
from sandbox.explain.lines import Line
from sandbox.kinds import Node, pool_ref
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.text import listing
from sandbox.tui.base import Actions
from sandbox.tui.dialogs import Choice


class NodeActions(Actions):
    def _node(self) -> Node | None:
        ref = self.chosen("Node", otherwise="Move to a node first.")
        return self.session.engine.cluster.nodes.get(ref.name) if ref else None

    def protect(self) -> None:
        if node := self._node():
            self.main.submit(
                [
                    Mark(
                        node.ref,
                        "annotations",
                        FrozenMap({keys.SCALE_DOWN_DISABLED: None if node.protected else "true"}),
                    )
                ]
            )

    def cordon(self, cordoned: bool = True) -> None:
        if node := self._node():
            self.main.submit([Cordon(node.name, cordoned)])

    def uncordon(self) -> None:
        self.cordon(False)

    def drain(self) -> None:
        if not (node := self._node()):
            return
        bare = [
            pod.name
            for pod in self.session.engine.cluster.pods_on(node.name)
            if not (pod.owner or pod.daemon_or_mirror)
        ]
        if bare:
            options = [
                ("Drain it anyway", lambda: self.main.submit([Drain(node.name, force=True)])),
                ("Leave it", lambda: None),
            ]
            self.app.push_screen(
                Choice(
                    f"Drain {node.name}?",
                    options,
                    [Line(f"Nothing would recreate {listing(bare)}.")],
                )
            )
        else:
            self.main.submit([Drain(node.name)])

    def fault(self) -> None:
        engine = self.session.engine
        ref = self.main.page.target
        node = (
            engine.cluster.nodes.get(getattr(ref, "name", ""))
            if getattr(ref, "kind", "") == "Node"
            else None
        )
        pool = (
            node.pool
            if node
            else getattr(ref, "name", "")
            if getattr(ref, "kind", "") == "Pool"
            else ""
        )
        faults = []
        if node and not node.coming:
            faults += [
                Fault(kind, node=node.name)
                for kind in ("node-down", "delete-fails", "spot-reclaim")
            ]
            faults += [Fault("zone-down", zone=node.zone)] * bool(node.zone)
        faults += [
            Fault(kind, pool="" if engine.by_pod else pool)
            for kind in ("sold-out", "over-quota", "never-registers", "delete-fails")
        ]
        active = list(engine.faults)
        if node and not node.ready and not engine.fault_on(node, "node-down", "zone-down"):
            active.append(Fault("node-down", node=node.name))
        offers: list[tuple[str, Command]] = [(f"End {fault}", Recover(fault)) for fault in active]
        offers += [
            (f"{fault}: {FAULTS[fault.kind]}", fault)
            for fault in faults
            if str(fault) not in map(str, active)
        ]
        self.app.push_screen(
            Choice(
                "Faults", [(text, partial(self.main.submit, [command])) for text, command in offers]
            )
        )

    def _by_priority(self) -> list[str]:
        pools = self.session.engine.cluster.pools
        return sorted(pools, key=lambda name: -pools[name].priority)

    def move_pool(self, name: str, to_place_of: str) -> None:
        order, pools = self._by_priority(), self.session.engine.cluster.pools
        if name == to_place_of:
            return
        priorities = [pools[other].priority for other in order]
        if len(set(priorities)) < len(priorities):
            priorities = [10 * rank for rank in range(len(order), 0, -1)]
        place = order.index(to_place_of)
        order.remove(name)
        order.insert(place, name)
        changes = [
            SetPool(pool, priority=p)
            for pool, p in zip(order, priorities, strict=True)
            if pools[pool].priority != p
        ]
        if self.main.submit(changes):
            self.main.cluster.nodes.select(pool_ref(name))

    def raise_pool(self, by: int = -1) -> None:
        if ref := self.chosen("Pool", otherwise="Move to a pool first."):
            order = self._by_priority()
            self.move_pool(ref.name, order[max(0, min(len(order) - 1, order.index(ref.name) + by))])

    def lower_pool(self) -> None:
        self.raise_pool(1)
