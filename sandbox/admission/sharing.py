"""How an increase or a cut is shared among containers. Totals are exact."""

from collections.abc import Sequence

from sandbox.model.quantity import Amount


def evenly(extra: Amount, parts: int, unit: int) -> list[Amount]:
    """In whole units, the odd ones to the first. What is left of a unit goes to the next in line."""
    units, crumb = divmod(extra, unit)
    each, odd = divmod(int(units), parts)
    shares: list[Amount] = [(each + 1 if index < odd else each) * unit for index in range(parts)]
    shares[odd] += crumb
    return shares


def in_proportion(units: int, weights: Sequence[Amount]) -> list[int]:
    """By largest remainder, ties to the first."""
    if not any(weights):
        weights = [1] * len(weights)
    total = sum(weights)
    shares = [int(units * weight // total) for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda index: -(units * weights[index] % total))
    for index in by_remainder[: units - sum(shares)]:
        shares[index] += 1
    return shares


def in_proportion_above(units: int, weights: Sequence[Amount], least: int) -> list[int]:
    """As in_proportion, but a share that would fall below `least` is held there and the rest share again."""
    shares = [least] * len(weights)
    free = list(range(len(weights)))
    while free:
        left = units - least * (len(weights) - len(free))
        trial = dict(
            zip(free, in_proportion(left, [weights[index] for index in free]), strict=True)
        )
        if min(trial.values()) >= least:
            return [trial.get(index, least) for index in range(len(weights))]
        free = [index for index in free if trial[index] >= least]
    return shares
