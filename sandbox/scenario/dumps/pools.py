"""The limits of a dump's pools, from the best evidence that it has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sandbox.kinds import Node, Pool
from sandbox.model.text import count, listing
from sandbox.scenario.dumps.groups import NodeGroup, match_groups


class Witnesses(NamedTuple):
    """The best comes first."""

    status: Sequence[NodeGroup] = ()  # it has the limits in force, and lists every group
    flags: Sequence[NodeGroup] = ()
    full_groups: int = 0  # how many the autoscaler's events call too large to grow


def with_limits(
    pools: list[Pool], nodes: Sequence[Node], witnesses: Witnesses
) -> tuple[list[Pool], list[str]]:
    """And the notes that say where each pool's limits come from."""
    status = match_groups(witnesses.status, nodes)
    limits = match_groups(witnesses.flags, nodes).limits | status.limits
    unknown = [pool.name for pool in pools if pool.name not in limits and not pool.provisioned]
    status_is_whole = bool(status.limits) and not any(group.size for group in status.strays)
    fixed = unknown if status_is_whole else []
    full = unknown if not fixed and witnesses.full_groups >= len(unknown) else []

    limited = []
    for pool in pools:
        if pool.name in limits:
            pool = pool._replace(min=limits[pool.name].least, max=limits[pool.name].most)
        elif pool.name in fixed:
            pool = with_autoscaling(pool, on=False)
        elif pool.name in full:
            pool = pool._replace(max=sum(node.labelled_pool == pool.name for node in nodes))
        limited.append(pool)

    notes = []
    if known := [f"{pool} {each}" for pool, each in status.limits.items()]:
        notes.append(f"the autoscaler's status gives the limits of {listing(known, 8)} (--pool)")
    if strays := sum(bool(group.size) for group in status.strays):
        notes.append(f"{count(strays, 'group')} of its status matched no pool (--pool)")
    notes += _notes_on_the_rest(unknown, are_fixed=bool(fixed), are_full=bool(full))
    return limited, notes


def with_autoscaling(pool: Pool, *, on: bool) -> Pool:
    return pool._replace(specs=tuple(spec._replace(autoscaling=on) for spec in pool.specs))


def _notes_on_the_rest(pools: list[str], *, are_fixed: bool, are_full: bool) -> Iterator[str]:
    if not pools:
        return
    names = listing(pools, 5)
    if are_fixed:
        note = f"no scaling for {names}, which the autoscaler's status does not list"
    elif are_full:
        note = f'the present size is the maximum of {names}: an event says "max node group size"'
    else:
        note = f"minimum 0 and no maximum for {names}, unless given"
    yield f"{note} (--pool NAME=MIN:MAX)"
