"""The limits of a dump's pools, from the best evidence that it has."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from sandbox.kinds import Node, Pool
from sandbox.model.text import count, listing
from sandbox.model.value import replace
from sandbox.scenario.dumps.evidence import Evidence
from sandbox.scenario.dumps.groups import Matched, NodeGroup, match_groups


class Source(Enum):
    STATUS = auto()  # it has the limits in force, which flags lack if groups are discovered
    FLAGS = auto()
    UNLISTED = auto()  # the status lists every group that is autoscaled
    FULL = auto()  # an event says that every group is at its maximum
    UNKNOWN = auto()


class Limited(NamedTuple):
    pool: Pool
    source: Source


def with_limits(
    pools: Sequence[Pool], nodes: Sequence[Node], evidence: Evidence, flags: Sequence[NodeGroup]
) -> tuple[list[Pool], list[str]]:
    """And the notes that say where the limits come from."""
    status = match_groups(evidence.groups, nodes)
    flagged = match_groups(flags, nodes)

    def limited(pool: Pool) -> Limited:
        for matched, source in ((status, Source.STATUS), (flagged, Source.FLAGS)):
            if limits := matched.limits.get(pool.name):
                return Limited(replace(pool, min=limits.least, max=limits.most), source)
        if pool.provisioned:
            return Limited(pool, Source.UNKNOWN)
        # A group that matched no pool may be this one's, which would then be listed after all.
        if status.limits and not _strays_with_nodes(status):
            return Limited(with_autoscaling(pool, on=False), Source.UNLISTED)
        if evidence.every_group_is_full:
            size = sum(node.labelled_pool == pool.name for node in nodes)
            return Limited(replace(pool, max=size), Source.FULL)
        return Limited(pool, Source.UNKNOWN)

    found = [limited(pool) for pool in pools]
    return [each.pool for each in found], list(_notes(found, _strays_with_nodes(status)))


def with_autoscaling(pool: Pool, *, on: bool) -> Pool:
    return replace(pool, specs=tuple(replace(spec, autoscaling=on) for spec in pool.specs))


def _strays_with_nodes(matched: Matched) -> int:
    return sum(bool(group.size) for group in matched.strays)


_NOTES = {
    Source.UNLISTED: "no scaling for {names}, which the autoscaler's status does not list",
    Source.FULL: 'the present size is the maximum of {names}: an event says "max node group size"',
    Source.UNKNOWN: "minimum 0 and no maximum for {names}, unless given",
}


def _notes(found: list[Limited], strays: int) -> Iterator[str]:
    listed = [pool for pool, source in found if source is Source.STATUS]
    if known := [f"{pool.name} {pool.min}:{pool.max}" for pool in listed]:
        yield f"the autoscaler's status gives the limits of {listing(known, 8)} (--pool)"
    if strays:
        yield f"{count(strays, 'group')} of its status matched no pool (--pool)"
    for source, note in _NOTES.items():
        if names := [pool.name for pool, its in found if its is source and not pool.provisioned]:
            yield f"{note.format(names=listing(names, 5))} (--pool NAME=MIN:MAX)"
