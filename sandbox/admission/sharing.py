"""How an increase or a cut is shared among containers. The shares always add up exactly."""

from collections.abc import Sequence

from sandbox.model.quantity import Amount


def evenly(extra: Amount, parts: int, unit: int) -> list[Amount]:
    """In whole units, the odd ones to the first. Less than a unit goes to the next in line."""
    units, fraction_of_unit = divmod(extra, unit)
    units_each, odd_units = divmod(int(units), parts)
    shares: list[Amount] = [units_each * unit] * parts
    for index in range(odd_units):
        shares[index] += unit
    shares[odd_units] += fraction_of_unit
    return shares


def in_proportion(units: int, weights: Sequence[Amount]) -> list[int]:
    """By largest remainder, ties to the first. Weights that are all zero count as equal."""
    if not any(weights):
        weights = [1] * len(weights)
    total = sum(weights)
    shares = [int(units * weight // total) for weight in weights]
    remainders = [units * weight % total for weight in weights]
    largest_first = sorted(range(len(weights)), key=lambda index: -remainders[index])
    left_over = units - sum(shares)
    for index in largest_first[:left_over]:
        shares[index] += 1
    return shares


def in_proportion_above(units: int, weights: Sequence[Amount], least: int) -> list[int]:
    """As `in_proportion`, but a share below `least` is pinned there, and the rest share again."""
    free = list(range(len(weights)))
    while free:
        pinned_units = least * (len(weights) - len(free))
        free_shares = in_proportion(units - pinned_units, [weights[index] for index in free])
        share_of = dict(zip(free, free_shares, strict=True))
        if min(free_shares) >= least:
            return [share_of.get(index, least) for index in range(len(weights))]
        free = [index for index in free if share_of[index] >= least]
    return [least] * len(weights)
