"""Expanders choose among the options. Each keeps those that rank lowest, for the next to judge."""

import hashlib
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from sandbox.autoscalers.rules import Criterion, Measure, Offer, Option, Score, Situation
from sandbox.autoscalers.scale_out.estimator import asked_of
from sandbox.cluster.pods import Shape
from sandbox.kinds.pool_priorities import LOWEST_PRIORITY, POOL_PRIORITIES, PoolPriorities
from sandbox.model.value import Value


class Judgement(Value):
    """Why an option won or lost."""

    score: Score | None = None  # by the last expander that saw it; None if it had no rival
    beaten_by: Score | None = None
    tied: bool = False  # it was as good as the winner, which comes first


def pools_by_priority(situation: Situation, shapes: list[Shape]) -> Offer:
    pools = sorted(situation.cluster.pools.values(), key=lambda pool: -pool.priority)
    return Offer(pools, refusals={})


def _least_waste(situation: Situation, option: Option) -> tuple[Fraction, Score]:
    asked = asked_of(situation, option)
    size = option.spec.capacity
    nodes = len(option.packing)
    cpu = 1 - Fraction(asked.cpu_milli, (size.cpu_milli or 1) * nodes)
    memory = 1 - Fraction(asked.memory_bytes, (size.memory_bytes or 1) * nodes)
    return cpu + memory, Score(Criterion.WASTE, (cpu, memory))


def _most_pods(situation: Situation, option: Option) -> tuple[int, Score]:
    return -option.pods, Score(Criterion.PODS, (option.pods,))


def _least_nodes(situation: Situation, option: Option) -> tuple[int, Score]:
    nodes = len(option.packing)
    return nodes, Score(Criterion.NODES, (nodes,))


def _priority(situation: Situation, option: Option) -> tuple[tuple[int, int], Score]:
    if listed := situation.cluster.get(POOL_PRIORITIES, PoolPriorities):
        return _listed_priority(listed, option)
    of_pool = option.pool.priority
    of_spec = option.spec.priority
    return (-of_pool, -of_spec), Score(Criterion.PRIORITY, (of_pool, of_spec))


def _listed_priority(listed: PoolPriorities, option: Option) -> tuple[tuple[int, int], Score]:
    """An unlisted pool loses to every listed one, and so ties if none is listed."""
    of_pool = listed.of(option.pool.name)
    of_spec = option.spec.priority
    if of_pool is None:
        return (1 - LOWEST_PRIORITY, -of_spec), Score(Criterion.LISTED_PRIORITY)
    return (-of_pool, -of_spec), Score(Criterion.LISTED_PRIORITY, (of_pool,))


def _nearest_ratio(situation: Situation, option: Option) -> tuple[Fraction, Score]:
    asked = asked_of(situation, option)
    size = option.spec.capacity
    pods_ratio = Fraction(asked.cpu_milli, asked.memory_bytes or 1)
    gap = abs(pods_ratio * Fraction(size.memory_bytes, size.cpu_milli or 1) - 1)
    return gap, Score(Criterion.RATIO, (gap,))


def _random(situation: Situation, option: Option) -> tuple[bytes, Score]:
    """A hash in place of a generator, so that there is no state to copy or to rewind."""
    draw = f"{situation.settings.seed} {situation.now_s} {option.pool.name} {option.spec.machine}"
    return hashlib.sha256(draw.encode()).digest(), Score(Criterion.RANDOM)


_EXPANDERS: dict[str, Callable[[Situation, Option], tuple[Any, Score]]] = {
    "least-waste": _least_waste,
    "most-pods": _most_pods,
    "least-nodes": _least_nodes,
    "priority": _priority,
    "priority-ratio": _nearest_ratio,
    "random": _random,
}


def configured(situation: Situation, options: list[Option]) -> list[Measure]:
    return [partial(_EXPANDERS[name], situation) for name in situation.settings.expanders]


def configured_then_random(situation: Situation, options: list[Option]) -> list[Measure]:
    return [*configured(situation, options), partial(_random, situation)]


def choose(options: list[Option], measures: list[Measure]) -> tuple[int, list[Judgement]]:
    """The winner's position, and a judgement of each option. A lasting tie goes to the first."""
    judgements = [Judgement()] * len(options)
    left = list(range(len(options)))
    for measure in measures:
        if len(left) == 1:
            break
        measured = {position: measure(options[position]) for position in left}
        best_rank, best_score = min(measured.values())
        left = []
        for position, (rank, score) in measured.items():
            if rank == best_rank:
                left.append(position)
                judgements[position] = Judgement(score)
            else:
                judgements[position] = Judgement(score, beaten_by=best_score)
    winner, *as_good = left
    for position in as_good:
        judgements[position] = Judgement(tied=True)
    return winner, judgements
