"""Plans one scale-out for the pods that wait: which pool grows, by how much, and why the others do not."""

from collections import Counter
from typing import NamedTuple

from sandbox.autoscalers import expanders, provisioning
from sandbox.autoscalers.estimator import Estimate, Group, Packing, grouped
from sandbox.autoscalers.expanders import Option
from sandbox.autoscalers.provisioning import Refusal
from sandbox.autoscalers.scratch import Scratch
from sandbox.autoscalers.state import Autoscaler
from sandbox.autoscalers.totals import Caps, too_many_unready
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.text import count
from sandbox.model.times import moment
from sandbox.scheduler.words import in_words

_FITS_NO_GROUP = "no.scale.up.mig.failing.predicate"
_FITS_NO_CANDIDATE = "no.scale.up.nap.pod.zonal.failing.predicates"
_OVER_LIMITS = "no.scale.up.nap.pod.zonal.resources.exceeded"
TIED = Refusal(
    "it is tied to a node by name, and a new node would have another name", _FITS_NO_GROUP
)


class Order(NamedTuple):
    pool: Pool
    nodes: tuple[tuple[Spec, tuple[Pod, ...]], ...]  # each new node, with the pods planned on it
    why: str


class Plan(NamedTuple):
    order: Order | None
    considered: tuple[str, ...]  # a line for each pool
    refusals: dict[
        str, dict[str, Refusal]
    ]  # for the first pod of each group that no pool takes: why, by pool


def label(pool: Pool, spec: Spec) -> str:
    if pool.provisioned:
        return f"{spec.machine} Spot" if keys.SPOT in pool.labels else spec.machine
    return pool.name if len(pool.specs) == 1 else f"{pool.name} ({spec.name})"


def ranked(refusals: dict[str, Refusal]) -> list[tuple[str, Refusal]]:
    """A limit or a back-off says more than a machine that was too small anyway."""
    return sorted(
        refusals.items(), key=lambda item: item[1].gke_id in (_FITS_NO_GROUP, _FITS_NO_CANDIDATE)
    )


def tied_to_node(shape: Shape) -> bool:
    terms = shape.spec.required_nodes
    by_name = (
        any(
            r.operator == "In" and r.key in (keys.HOSTNAME, "metadata.name")
            for r in t.expressions + t.fields
        )
        for t in terms
    )
    return keys.HOSTNAME in shape.spec.node_selector or (bool(terms) and all(by_name))


def _minds_zones(shape: Shape) -> bool:
    """Whether its packing holds only in the zone that it was worked out for."""
    domains = [term.topology_key for term in shape.affinity + shape.anti_affinity]
    domains += [spread.topology_key for spread in shape.spread]
    return any(key != keys.HOSTNAME for key in domains)


def why_skipped(
    caps: Caps, autoscaler: Autoscaler, pool: Pool, spec: Spec, now_s: int
) -> Refusal | None:
    """What keeps a specification from growing, whatever the pods."""
    if not spec.autoscaling:
        return Refusal("autoscaling is off for it", "no.scale.up.mig.skipped")
    if backoff := autoscaler.backoff_of(pool, spec, now_s):
        return Refusal(
            f"backed off until {moment(backoff.until_s)}: {backoff.cause}", "no.scale.up.in.backoff"
        )
    if autoscaler.unready_since and too_many_unready(autoscaler, caps.cluster.nodes_of(pool.name)):
        return Refusal("too many of its nodes are unavailable", "no.scale.up.mig.skipped")
    if (room := caps.room(pool, spec)).nodes < 1:
        at = "above" if room.nodes < 0 else "at"
        text = (
            f"one more node would pass {room.limit}"
            if room.cluster_wide
            else f"it is {at} {room.limit}"
        )
        return Refusal(text, _OVER_LIMITS if room.cluster_wide else "no.scale.up.mig.skipped")
    return None


class Planner:
    def __init__(
        self, cluster: Cluster, autoscaler: Autoscaler, scratch: Scratch, now_s: int
    ) -> None:
        self.cluster, self.autoscaler, self.layout, self.now_s = (
            cluster,
            autoscaler,
            scratch.layout,
            now_s,
        )
        self.caps = Caps(cluster, autoscaler)
        self.groups = grouped(scratch.waiting)
        self.refusals: dict[str, dict[str, Refusal]] = {group[0].key: {} for group in self.groups}
        self.zone_sizes = Counter(node.zone for node in cluster.nodes.values())

    def plan(self) -> Plan:
        options: list[Option] = []
        lost: dict[str, str] = {}
        helped: set[str] = set()
        for pool, groups in self._candidates():
            # The emptiest zone comes first, and so wins a tie.
            for spec in sorted(pool.specs, key=lambda spec: self.zone_sizes[spec.zone]):
                outcome = self._option(pool, spec, groups, helped)
                if isinstance(outcome, str):
                    lost.setdefault(label(pool, spec), outcome)
                else:
                    options.append(Option(pool, spec, outcome))
        refusals = {key: reasons for key, reasons in self.refusals.items() if key not in helped}
        if not options:
            return Plan(None, tuple(f"{name}: {why}" for name, why in lost.items()), refusals)

        profile = self.autoscaler.profile
        if profile.provisions:
            measures = [provisioning.price_measure(options, self.cluster, profile)]
        else:
            measures = expanders.chain(self.autoscaler, self.now_s)
        position, why = expanders.choose(options, measures)
        winner = options[position]
        lines = {label(winner.pool, winner.spec): f"chosen, {_size(winner)}: {why[position]}"}
        for option, reason in sorted(
            zip(options, why, strict=True), key=lambda pair: measures[0](pair[0])[0]
        ):
            lines.setdefault(label(option.pool, option.spec), f"{_size(option)}, but {reason}")
        lines |= {name: reason for name, reason in lost.items() if name not in lines}
        won = why[position]
        if profile.provisions and len(options) > 1:
            won = f"{label(winner.pool, winner.spec)} scores best"
        considered = tuple(f"{name}: {text}" for name, text in lines.items())
        return Plan(self._order(winner, options, won), considered, refusals)

    def _candidates(self) -> list[tuple[Pool, list[Group]]]:
        """Each pool that might grow, highest priority first, with the groups to try on it."""
        free = []
        for group in self.groups:
            if tied_to_node(group[0].shape):
                self.refusals[group[0].key]["every pool"] = TIED
            else:
                free.append(group)
        if not self.autoscaler.profile.provisions:
            return [
                (pool, free)
                for pool in sorted(self.cluster.pools.values(), key=lambda pool: -pool.priority)
            ]
        pools: dict[str, Pool] = {}
        served = []
        offers = {
            shape: provisioning.pools_for(shape, self.cluster)
            for shape in {group[0].shape: None for group in free}
        }
        for group in free:
            offer = offers[group[0].shape]
            if isinstance(offer, Refusal):
                self.refusals[group[0].key]["Autopilot"] = offer
            else:
                served.append(group)
                pools |= {pool.name: self.cluster.pools.get(pool.name, pool) for pool in offer}
        return [(pool, served) for pool in pools.values()]

    def _option(
        self, pool: Pool, spec: Spec, groups: list[Group], helped: set[str]
    ) -> Packing | str:
        """The nodes that a specification would add, or why it adds none."""
        name = label(pool, spec)
        skipped = why_skipped(self.caps, self.autoscaler, pool, spec, self.now_s)
        estimate = Estimate(self.cluster, self.layout, pool, spec, self.autoscaler.profile)
        fitting, first = [], None
        for group in groups:
            fit, refusal = estimate.fit(group[0]), skipped
            if not fit.allows(estimate.blank):
                gke_id = _FITS_NO_CANDIDATE if pool.provisioned else _FITS_NO_GROUP
                refusal = Refusal(f"on a new node, {in_words(fit, estimate.blank)}", gke_id)
            if refusal:
                first = first or refusal
                self.refusals[group[0].key].setdefault(name, refusal)
            else:
                fitting.append(group)
                helped.add(group[0].key)
        if not fitting:
            return (first or TIED).text
        return (
            estimate.pack(fitting, self.caps.by_count(pool).nodes)
            or "the pods' own rules keep them off a new node"
        )

    def _order(self, winner: Option, options: list[Option], why: str) -> Order:
        """Cuts the winner to the totals, and spreads it over the zones that would serve as well."""
        pool, spec, packing = winner
        room = self.caps.by_size(spec)
        if room.nodes < len(packing):
            packing, why = (
                packing[: room.nodes],
                f"{why}; cut from {len(packing)} nodes by {room.limit}",
            )
        elif len(packing) == (room := self.caps.by_count(pool)).nodes:
            why += f"; this reaches {room.limit}"
        shapes = {pod.shape for pods in packing for pod in pods}
        zonal = any(map(_minds_zones, shapes))
        twins = [
            other.spec
            for other in options
            if other.pool is pool
            and other.spec._replace(zone=spec.zone) == spec
            and other.packing == winner.packing
        ]
        nodes = []
        for pods in packing:
            chosen = spec if zonal else min(twins, key=lambda twin: self.zone_sizes[twin.zone])
            self.zone_sizes[chosen.zone] += 1
            nodes.append((chosen, pods))
        return Order(pool, tuple(nodes), why)


def _size(option: Option) -> str:
    return f"{count(len(option.packing), 'node')} for {count(option.pods, 'pod')}"
