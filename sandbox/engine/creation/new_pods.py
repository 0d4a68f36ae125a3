"""The API server's answer to a new pod. Nothing here changes the state."""

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Shape
from sandbox.cluster.priorities import priority_of
from sandbox.engine.creation import limit_ranges, quotas
from sandbox.engine.creation_facts import ClassMissing, PodRefusal, RuntimeFault, RuntimeRefusal
from sandbox.engine.state import State
from sandbox.kinds import (
    LIMIT_RANGE,
    MOST_PODS,
    PRIORITY_CLASS,
    QUOTA,
    RUNTIME_CLASS,
    LimitRange,
    Quota,
    Ref,
    RuntimeClass,
)
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import PodSpec
from sandbox.model.value import Value


class Entry(Value):
    """How many pods of one shape would be created, one after another, and as what."""

    shape: Shape
    room: int = MOST_PODS
    refusal: PodRefusal | None = None  # of the first pod for which there is no room


def new_pod(
    state: State, shape: Shape, besides: str = "", by_api: bool = False
) -> Shape | PodRefusal:
    """`besides` is the key of a pod that this one replaces, and so takes none of a quota.

    `by_api` is for what a client of the API sent, which has had to make every class that it names.
    """
    entry = entry_for(state, shape, besides, by_api)
    if entry.refusal and not entry.room:
        return entry.refusal
    return entry.shape


def entry_for(state: State, shape: Shape, besides: str = "", by_api: bool = False) -> Entry:
    cluster = state.cluster
    created = as_created(state, shape, by_api)
    if isinstance(created, PodRefusal):
        return Entry(shape, 0, created)

    entry = Entry(created)
    covering = _quotas_over(cluster, created)
    for quota in covering:
        if lacking := quotas.unspecified(quota, created.spec):
            return Entry(created, 0, lacking)
    for quota in covering:
        limit = quotas.room_in(quota, quotas.quota_used(cluster, quota, besides), created.spec)
        if limit and limit[0] < entry.room:
            entry = Entry(created, *limit)
    return entry


def resize_refusal(state: State, old: Shape, shape: Shape) -> PodRefusal | None:
    """Its RuntimeClass is not asked again, and a quota only about what grows."""
    cluster = state.cluster
    ranges = limit_ranges_in(cluster, shape.namespace)
    spec = shape.spec
    for limit_range in ranges:
        spec = limit_ranges.with_defaults(spec, limit_range)
        if invalid := limit_ranges.above_default_limit(spec, limit_range):
            return invalid
    if outside := limit_ranges.out_of_range(spec, ranges):
        return outside

    for quota in _quotas_over(cluster, shape):
        growth = quotas.growth(old.spec, spec)
        if refusal := quotas.unspecified(quota, spec) or quotas.exceeded(cluster, quota, growth):
            return refusal
    return None


def _quotas_over(cluster: Cluster, shape: Shape) -> list[Quota]:
    return [
        quota
        for quota in cluster.every(QUOTA, Quota)
        if quota.ref.namespace == shape.namespace and quotas.covers(cluster, quota, shape)
    ]


def as_created(state: State, shape: Shape, by_api: bool = False) -> Shape | PodRefusal:
    """With its LimitRanges' defaults and its RuntimeClass's additions. Quotas are not asked."""
    ranges = limit_ranges_in(state.cluster, shape.namespace)
    spec = shape.spec
    annotations = shape.annotations
    for limit_range in ranges:
        filled = limit_ranges.with_defaults(spec, limit_range)
        if note := limit_ranges.defaults_note(spec, filled):
            annotations = annotations.changed({keys.LIMIT_RANGER: note})
        spec = filled
        if invalid := limit_ranges.above_default_limit(spec, limit_range):
            return invalid

    if by_api and priority_of(state.cluster, spec) is None:
        return ClassMissing(Ref(PRIORITY_CLASS.name, "", spec.priority_class))
    if spec.runtime_class or spec.overhead:
        joined = _with_runtime_class(state, spec, by_api)
        if isinstance(joined, PodRefusal):
            return joined
        spec = joined

    if outside := limit_ranges.out_of_range(spec, ranges):
        return outside
    if spec is shape.spec:
        return shape
    template = shape.template._replace(spec=spec, annotations=annotations)
    return shape.with_templates(template, shape.asked)


def limit_ranges_in(cluster: Cluster, namespace: str) -> list[LimitRange]:
    every = cluster.every(LIMIT_RANGE, LimitRange)
    return [limit_range for limit_range in every if limit_range.ref.namespace == namespace]


def _with_runtime_class(state: State, spec: PodSpec, by_api: bool) -> PodSpec | RuntimeRefusal:
    ref = Ref(RUNTIME_CLASS.name, "", spec.runtime_class)
    found = state.cluster.get(ref, RuntimeClass)
    if found is None:
        # Manifests and dumps seldom bring the classes that their cluster has.
        if not by_api:
            return spec
        if spec.runtime_class:
            return RuntimeRefusal(ref, RuntimeFault.NOT_FOUND)
        return RuntimeRefusal(ref, RuntimeFault.OVERHEAD_WITHOUT_CLASS)

    if spec.overhead and not found.overhead:
        return RuntimeRefusal(ref, RuntimeFault.OVERHEAD_WITHOUT_CLASS)
    if spec.overhead and spec.overhead != found.overhead:
        return RuntimeRefusal(ref, RuntimeFault.OTHER_OVERHEAD)
    for key, value in found.node_selector.items():
        if (own := spec.node_selector.get(key, value)) != value:
            return RuntimeRefusal(ref, RuntimeFault.SELECTOR_CONFLICT, (key, value, own))
    return spec._replace(
        overhead=found.overhead,
        node_selector=FrozenMap(found.node_selector | spec.node_selector),
        tolerations=tuple(dict.fromkeys((*spec.tolerations, *found.tolerations))),
    )
