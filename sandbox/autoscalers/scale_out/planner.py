"""Plans one scale-out for the pods that wait. It changes nothing, so an explanation runs it too."""

from collections import Counter
from functools import cached_property

from sandbox.autoscalers.reasons import Refusal, RefusalKind
from sandbox.autoscalers.rules import Group, Headroom, Measure, Option, Packing, Situation
from sandbox.autoscalers.scale_out import balancing, limits
from sandbox.autoscalers.scale_out.balancing import Taker
from sandbox.autoscalers.scale_out.estimator import Estimate, grouped
from sandbox.autoscalers.scale_out.expanders import choose
from sandbox.autoscalers.scale_out.orders import (
    Candidate,
    Considered,
    Contender,
    Cut,
    Everywhere,
    Excluded,
    NewNode,
    Order,
    Refusals,
    Shared,
)
from sandbox.autoscalers.scratch import Scratch
from sandbox.cluster.pods import Shape
from sandbox.kinds import Node, Pool
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.selectors import NodeTerm
from sandbox.model.value import Value, replace
from sandbox.scheduler.misfits import misfit

_TIED = Refusal(RefusalKind.TIED_TO_NODE)
_NAME_KEYS = (keys.HOSTNAME, "metadata.name")


class Plan(Value):
    orders: tuple[Order, ...]  # several only where similar pools share one
    considered: Considered
    refusals: dict[str, Refusals]  # by the first pod of each group that no pool takes


def plan_scale_out(situation: Situation, scratch: Scratch) -> Plan:
    return _Planner(situation, scratch).plan()


class _Planner:
    def __init__(self, situation: Situation, scratch: Scratch) -> None:
        self.situation = situation
        self.layout = scratch.layout
        self.groups = grouped(scratch.waiting)
        # Each group goes by the key of its first pod.
        self.refusals: dict[str, dict[Candidate | Everywhere, Refusal]] = {
            group[0].key: {} for group in self.groups
        }
        self.helped: set[str] = set()
        # Each specification that has partners, followed by them.
        self.teams: dict[tuple[str, Spec], list[Taker]] = {}

    @cached_property
    def zone_sizes(self) -> Counter[str]:
        cluster = self.situation.cluster
        of_pools = (cluster.pool_fact(pool, "zones", _zone_sizes) for pool in cluster.members)
        return sum(of_pools, Counter())

    def plan(self) -> Plan:
        options, excluded = self._options()
        refusals = {
            key: _most_telling_first(reasons)
            for key, reasons in self.refusals.items()
            if key not in self.helped
        }
        if not options:
            return Plan((), tuple(excluded.values()), refusals)

        measures = self.situation.profile.scale_out.measures(self.situation, options)
        winner, contenders = _contest(options, measures)
        if team := self.teams.get((winner.pool.name, winner.spec)):
            orders = self._shared_orders(winner, team, contenders[0])
            contenders = _with_shares(contenders, orders, team)
        else:
            orders = (self._order(winner, options, contenders[0]),)
        # One entry for each candidate, from whichever of its zones did best.
        considered: dict[Candidate, Contender | Excluded] = {}
        for contender in contenders:
            considered.setdefault(contender.candidate, contender)
        for candidate, exclusion in excluded.items():
            considered.setdefault(candidate, exclusion)
        return Plan(orders, tuple(considered.values()), refusals)

    def _options(self) -> tuple[list[Option], dict[Candidate, Excluded]]:
        pools, groups = self._offer()
        takers = []
        excluded: dict[Candidate, Excluded] = {}
        for pool in pools:
            # The emptiest zone comes first, and so wins a tie.
            for spec in sorted(pool.specs, key=self._zone_size):
                outcome = self._try(pool, spec, groups)
                if isinstance(outcome, Taker):
                    takers.append(outcome)
                else:
                    excluded.setdefault(outcome.candidate, outcome)

        options = []
        for taker in takers:
            if packing := self._pack(taker, takers):
                options.append(Option(taker.pool, taker.spec, packing))
            else:
                candidate = Candidate.of(taker.pool, taker.spec)
                excluded.setdefault(candidate, Excluded(candidate, Refusal(RefusalKind.OWN_RULES)))
        return options, excluded

    def _zone_size(self, spec: Spec) -> int:
        return self.zone_sizes[spec.zone]

    def _offer(self) -> tuple[list[Pool], list[Group]]:
        """The pools that might grow, and the groups to try on them."""
        free = []
        for group in self.groups:
            if _is_tied_to_node(group[0].shape):
                self.refusals[group[0].key][Everywhere.EVERY_POOL] = _TIED
            else:
                free.append(group)
        shapes = list(dict.fromkeys(group[0].shape for group in free))
        offer = self.situation.profile.scale_out.offer(self.situation, shapes)
        served = []
        for group in free:
            if refusal := offer.refusals.get(group[0].shape):
                self.refusals[group[0].key][Everywhere.PROVISIONING] = refusal
            else:
                served.append(group)
        return offer.pools, served

    def _try(self, pool: Pool, spec: Spec, groups: list[Group]) -> Taker | Excluded:
        """The pods that a specification could add nodes for, or why it adds none."""
        candidate = Candidate.of(pool, spec)
        for_every_pod = limits.first_refusal(self.situation, pool, spec)
        estimate = Estimate(self.situation, self.layout, pool=pool, spec=spec)
        fitting = []
        first_refusal = None
        for group in groups:
            pod = group[0]
            fit = estimate.fit(pod)
            refusal = for_every_pod
            if not fit.allows(estimate.blank) and (found := misfit(fit, estimate.blank)):
                copied = estimate.is_copied(found)
                refusal = Refusal(RefusalKind.MISFIT, misfit=found, copied=copied)
            if refusal:
                first_refusal = first_refusal or refusal
                self.refusals[pod.key].setdefault(candidate, refusal)
            else:
                fitting.append(group)
                self.helped.add(pod.key)
        if not fitting:
            return Excluded(candidate, first_refusal or _TIED)
        return Taker(pool, spec, estimate, fitting)

    def _pack(self, taker: Taker, takers: list[Taker]) -> Packing:
        if partners := balancing.partners_of(taker, takers, self.situation.settings):
            self.teams[taker.pool.name, taker.spec] = [taker, *partners]
        most_nodes = self._headroom(taker.pool, taker.spec).nodes
        return taker.estimate.pack(taker.groups, most_nodes)

    def _headroom(self, pool: Pool, spec: Spec) -> Headroom:
        room = balancing.room_in(self.situation, self.teams.get((pool.name, spec), ()))
        lent = sum(nodes for name, nodes in room.items() if name != pool.name)
        return limits.headroom_by_count(self.situation, pool, spec, lent)

    def _whole_order(self, winner: Option, motive: Contender) -> Order:
        """The winner's nodes, cut to the totals."""
        pool, spec, packing = winner
        by_size = limits.headroom_by_size(self.situation, pool, spec)
        by_count = self._headroom(pool, spec)
        cut = reaches = None
        if by_size and by_size.nodes < len(packing):
            cut = Cut(len(packing), by_size.limit)
            packing = packing[: by_size.nodes]
        elif by_count.nodes == len(packing):
            reaches = by_count.limit
        nodes = tuple(NewNode(spec, pods) for pods in packing)
        return Order(pool, nodes, motive, cut=cut, reaches=reaches)

    def _shared_orders(
        self, winner: Option, team: list[Taker], motive: Contender
    ) -> tuple[Order, ...]:
        """Deals the nodes out. As upstream, nothing is estimated again for the partners' zones."""
        whole = self._whole_order(winner, motive)
        dealt = balancing.deal(self.situation, team, len(whole.nodes))
        by_pool: dict[str, list[NewNode]] = {}
        for taker, node in zip(dealt, whole.nodes, strict=True):
            by_pool.setdefault(taker.pool.name, []).append(NewNode(taker.spec, node.pods))
        if list(by_pool) != [winner.pool.name]:
            whole = replace(whole, motive=Shared(motive.candidate, len(dealt)))

        orders = []
        for name, taker in {taker.pool.name: taker for taker in team}.items():
            if name not in by_pool:
                continue
            order = replace(whole, pool=taker.pool, nodes=tuple(by_pool[name]))
            own = limits.pool_maximum(self.situation, taker.pool, taker.spec)
            if own.nodes == len(order.nodes):
                order = replace(order, reaches=own.limit)
            orders.append(order)
        return tuple(orders)

    def _order(self, winner: Option, options: list[Option], motive: Contender) -> Order:
        """Spreads the winner's nodes over those of its zones that would serve as well."""
        order = self._whole_order(winner, motive)
        packing = [node.pods for node in order.nodes]
        shapes = {pod.shape for pods in packing for pod in pods}
        specs = [winner.spec]
        if not any(map(_minds_zones, shapes)):
            specs = [option.spec for option in options if _differs_only_in_zone(option, winner)]
        nodes = []
        for pods in packing:
            chosen = min(specs, key=self._zone_size)
            self.zone_sizes[chosen.zone] += 1
            nodes.append(NewNode(chosen, pods))
        return replace(order, nodes=tuple(nodes))


def _zone_sizes(nodes: list[Node]) -> Counter[str]:
    return Counter(node.zone for node in nodes)


def _with_shares(
    contenders: list[Contender], orders: tuple[Order, ...], team: list[Taker]
) -> list[Contender]:
    members = {Candidate.of(taker.pool, taker.spec) for taker in team}
    shares = Counter(Candidate.of(order.pool, new.spec) for order in orders for new in order.nodes)
    return [
        replace(each, share=shares[each.candidate]) if each.candidate in members else each
        for each in contenders
    ]


def _contest(options: list[Option], measures: list[Measure]) -> tuple[Option, list[Contender]]:
    """The winner, and every option's result: the winner's first, then by the first measure."""
    winner, judgements = choose(options, measures)

    def standing(position: int) -> tuple[bool, object]:
        rank, _ = measures[0](options[position])
        return position != winner, rank

    contenders = []
    for position in sorted(range(len(options)), key=standing):
        option = options[position]
        contender = Contender(
            candidate=Candidate.of(option.pool, option.spec),
            nodes=len(option.packing),
            pods=option.pods,
            judgement=judgements[position],
            chosen=position == winner,
        )
        contenders.append(contender)
    return options[winner], contenders


def _most_telling_first(refusals: dict[Candidate | Everywhere, Refusal]) -> Refusals:
    """A limit or a back-off says more than a machine that was too small anyway."""

    def is_misfit(entry: tuple[object, Refusal]) -> bool:
        _, refusal = entry
        return refusal.kind is RefusalKind.MISFIT

    return tuple(sorted(refusals.items(), key=is_misfit))


def _differs_only_in_zone(option: Option, winner: Option) -> bool:
    return (
        option.pool is winner.pool
        and replace(option.spec, zone=winner.spec.zone) == winner.spec
        and option.packing == winner.packing
    )


def _is_tied_to_node(shape: Shape) -> bool:
    if keys.HOSTNAME in shape.spec.node_selector:
        return True
    terms = shape.spec.required_nodes
    return bool(terms) and all(map(_names_nodes, terms))


def _names_nodes(term: NodeTerm) -> bool:
    requirements = term.expressions + term.fields
    return any(rule.operator == "In" and rule.key in _NAME_KEYS for rule in requirements)


def _minds_zones(shape: Shape) -> bool:
    """Whether its packing is right only in the zone that it was worked out for."""
    domains = [term.topology_key for term in shape.affinity + shape.anti_affinity]
    domains += [spread.topology_key for spread in shape.spread]
    return any(key != keys.HOSTNAME for key in domains)
