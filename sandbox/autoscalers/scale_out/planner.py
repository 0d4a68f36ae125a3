"""Plans one scale-out for the pods that wait. It changes nothing, so an explanation runs it too."""

from collections import Counter
from typing import NamedTuple

from sandbox.autoscalers.reasons import Refusal, RefusalKind
from sandbox.autoscalers.rules import Group, Measure, Option, Situation
from sandbox.autoscalers.scale_out import limits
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
)
from sandbox.autoscalers.scratch import Scratch
from sandbox.cluster.pods import Shape
from sandbox.kinds import Pool
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.selectors import NodeTerm
from sandbox.scheduler.misfits import misfit

_TIED = Refusal(RefusalKind.TIED_TO_NODE)
_NAME_KEYS = (keys.HOSTNAME, "metadata.name")


class Plan(NamedTuple):
    order: Order | None
    considered: Considered
    refusals: dict[str, Refusals]  # by the first pod of each group that no pool takes


def plan_scale_out(situation: Situation, scratch: Scratch) -> Plan:
    return _Planner(situation, scratch).plan()


class _Planner:
    def __init__(self, situation: Situation, scratch: Scratch) -> None:
        self.situation = situation
        self.layout = scratch.layout
        self.groups = grouped(scratch.waiting)
        self.zone_sizes = Counter(node.zone for node in situation.cluster.nodes.values())
        # Each group goes by the key of its first pod.
        self.refusals: dict[str, dict[Candidate | Everywhere, Refusal]] = {
            group[0].key: {} for group in self.groups
        }
        self.helped: set[str] = set()

    def plan(self) -> Plan:
        options, excluded = self._options()
        refusals = {
            key: _most_telling_first(reasons)
            for key, reasons in self.refusals.items()
            if key not in self.helped
        }
        if not options:
            return Plan(None, tuple(excluded.values()), refusals)

        measures = self.situation.profile.scale_out.measures(self.situation, options)
        winner, contenders = _contest(options, measures)
        # One entry for each candidate, from whichever of its zones did best.
        considered: dict[Candidate, Contender | Excluded] = {}
        for contender in contenders:
            considered.setdefault(contender.candidate, contender)
        for candidate, exclusion in excluded.items():
            considered.setdefault(candidate, exclusion)
        order = self._order(winner, options, contenders[0])
        return Plan(order, tuple(considered.values()), refusals)

    def _options(self) -> tuple[list[Option], dict[Candidate, Excluded]]:
        pools, groups = self._offer()
        options = []
        excluded: dict[Candidate, Excluded] = {}
        for pool in pools:
            # The emptiest zone comes first, and so wins a tie.
            for spec in sorted(pool.specs, key=self._zone_size):
                outcome = self._try(pool, spec, groups)
                if isinstance(outcome, Option):
                    options.append(outcome)
                else:
                    excluded.setdefault(outcome.candidate, outcome)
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

    def _try(self, pool: Pool, spec: Spec, groups: list[Group]) -> Option | Excluded:
        """The nodes that a specification would add, or why it adds none."""
        candidate = Candidate.of(pool, spec)
        for_every_pod = limits.first_refusal(self.situation, pool, spec)
        estimate = Estimate(self.situation, self.layout, pool=pool, spec=spec)
        fitting = []
        first_refusal = None
        for group in groups:
            pod = group[0]
            fit = estimate.fit(pod)
            refusal = for_every_pod
            if not fit.allows(estimate.blank):
                refusal = Refusal(RefusalKind.MISFIT, misfit=misfit(fit, estimate.blank))
            if refusal:
                first_refusal = first_refusal or refusal
                self.refusals[pod.key].setdefault(candidate, refusal)
            else:
                fitting.append(group)
                self.helped.add(pod.key)
        if not fitting:
            return Excluded(candidate, first_refusal or _TIED)

        most_nodes = limits.headroom_by_count(self.situation, pool, spec).nodes
        if packing := estimate.pack(fitting, most_nodes):
            return Option(pool, spec, packing)
        return Excluded(candidate, Refusal(RefusalKind.OWN_RULES))

    def _order(self, winner: Option, options: list[Option], motive: Contender) -> Order:
        """Cuts the winner to the totals, and spreads it over the zones that would serve as well."""
        pool, spec, packing = winner
        by_size = limits.headroom_by_size(self.situation, pool, spec)
        by_count = limits.headroom_by_count(self.situation, pool, spec)
        cut = reaches = None
        if by_size and by_size.nodes < len(packing):
            cut = Cut(len(packing), by_size.limit)
            packing = packing[: by_size.nodes]
        elif by_count.nodes == len(packing):
            reaches = by_count.limit

        shapes = {pod.shape for pods in packing for pod in pods}
        specs = [spec]
        if not any(map(_minds_zones, shapes)):
            specs = [option.spec for option in options if _differs_only_in_zone(option, winner)]
        nodes = []
        for pods in packing:
            chosen = min(specs, key=self._zone_size)
            self.zone_sizes[chosen.zone] += 1
            nodes.append(NewNode(chosen, pods))
        return Order(pool, tuple(nodes), motive, cut=cut, reaches=reaches)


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
        and option.spec._replace(zone=winner.spec.zone) == winner.spec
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
