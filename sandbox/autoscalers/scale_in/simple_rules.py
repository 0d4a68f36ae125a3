"""The pods that a scan's shortcuts can answer for.

Such a pod needs only room, or keeps away from its own twins: by host, or by one spread constraint.
"""

from functools import lru_cache

from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Shape
from sandbox.model import keys
from sandbox.model.pod import PodTerm, Spread
from sandbox.model.value import Value


class SimpleRules(Value):
    spread: Spread | None = None  # the one that it must keep
    apart: tuple[PodTerm, ...] = ()  # each by host, and from its twins alone


def simple_rules(layout: Layout, shape: Shape) -> SimpleRules | None:
    """For a shape that has pods in the layout. None if only the whole scheduler can place it."""
    rules = _own_rules(shape)
    if rules is None:
        return None
    for other in layout.watchers(shape):
        if other.repels and other is not shape:
            return None
    for term in rules.apart:
        if not layout.hosts_unique or layout.selected(term.selector) != [shape]:
            return None
    return rules


@lru_cache(maxsize=4096)
def _own_rules(shape: Shape) -> SimpleRules | None:
    if shape.ports or shape.request.extended:
        return None
    if not all(term.weight for term in shape.affinity):
        return None
    apart = tuple(term for term in shape.anti_affinity if not term.weight)
    for term in apart:
        if term.topology_key != keys.HOSTNAME or shape.namespace not in term.namespaces:
            return None
    # Under one constraint, the domain with the fewest pods is always allowed.
    hard = [spread for spread in shape.spread if spread.hard]
    if len(hard) > 1 or any(spread.min_domains > 1 for spread in hard):
        return None
    return SimpleRules(hard[0] if hard else None, apart)
