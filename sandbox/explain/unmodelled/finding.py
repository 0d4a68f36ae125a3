"""The gaps of a run as it stands, so that an edit which adds or removes one counts."""

from collections.abc import Iterable, Iterator

from sandbox.engine.creation.quotas import POD_COUNTS, quota_used
from sandbox.engine.state import State
from sandbox.explain.unmodelled.wording import in_order
from sandbox.kinds import POD, QUOTA, RUNTIME_CLASS, Quota, Ref
from sandbox.kinds.unmodelled.fields import field_gaps, injection_gaps
from sandbox.kinds.unmodelled.gaps import Effect, Gap
from sandbox.kinds.unmodelled.objects import object_gaps
from sandbox.model import keys

# These matter only to a pod that waits.
_OF_PENDING_PODS = (Effect.EMPTY_GROUP, Effect.GROUP_IN_TROUBLE)
_OF_ANY_PENDING_POD = (*_OF_PENDING_PODS, Effect.STRAY_GROUP, Effect.PROVISIONS)
_OF_ANY_NODE: tuple[Effect, ...] = (Effect.UNHEALTHY,)


def gaps_of(state: State) -> list[Gap]:
    cluster = state.cluster
    objects = (item for kind in cluster.objects for item in cluster.objects[kind].values())
    return in_order(
        [
            *object_gaps(objects, cluster.workloads.values()),
            *filter(lambda gap: _still_holds(state, gap), state.setup.gaps),
            *_karpenters_pools(state),
            *_in_documents(state),
            *_missing_runtime_classes(state),
            *_unenforced_quotas(state),
            *_unscaled_targets(state),
        ]
    )


def bearing_on(gaps: Iterable[Gap], refs: Iterable[Ref], pending: bool = False) -> list[Gap]:
    """Those that could change a verdict about these objects in particular."""
    about = set(refs)
    general = _OF_ANY_NODE + (_OF_ANY_PENDING_POD if pending else ())
    return [gap for gap in gaps if gap.subject in about or gap.effect in general]


def _still_holds(state: State, gap: Gap) -> bool:
    cluster = state.cluster
    if gap.effect in _OF_PENDING_PODS:
        return bool(cluster.pending)
    if gap.effect is Effect.FIELD:
        return gap.ref in cluster.workloads or bool(cluster.pods_of(gap.ref))
    return True


def _karpenters_pools(state: State) -> Iterator[Gap]:
    """Its nodes tell of them, whether or not the input has their objects."""
    for node in state.cluster.nodes.values():
        if not node.pool:
            for name in filter(None, map(node.labels.get, keys.KARPENTER_LABELS)):
                yield Gap(Ref("NodePool", "", name), Effect.PROVISIONS)


def _in_documents(state: State) -> Iterator[Gap]:
    """An owned pod has nothing that its workload lacks."""
    cluster = state.cluster
    for ref in cluster.documents:
        pod = cluster.pods.get(ref.key) if ref.is_a(POD) else None
        if ref in cluster.workloads or (pod and not pod.owner):
            document = cluster.documents.get(ref) or {}
            yield from field_gaps(ref, document)
            yield from injection_gaps(ref, document)


def _missing_runtime_classes(state: State) -> Iterator[Gap]:
    cluster = state.cluster
    named = {}
    for ref, shape in cluster.shapes.items():
        if shape.spec.runtime_class and not shape.spec.overhead:
            named[Ref(RUNTIME_CLASS.name, "", shape.spec.runtime_class)] = ref
    for ref, workload in named.items():
        if ref not in cluster.objects[ref.kind]:
            yield Gap(ref, Effect.MISSING_RUNTIME_CLASS, subject=workload)


def _unenforced_quotas(state: State) -> Iterator[Gap]:
    """Only a count of objects that has been passed, and storage, which is not counted at all."""
    cluster = state.cluster
    for quota in cluster.every(QUOTA, Quota):
        counts = [name for name in quota.hard if "." not in name or name.startswith("count/")]
        counts = [name for name in counts if name not in (*POD_COUNTS, "cpu", "memory")]
        used = quota_used(cluster, quota) if counts else {}
        names = [name for name in counts if used[name] > quota.hard[name]]
        names += [name for name in quota.hard if name.endswith("requests.storage")]
        if names:
            yield Gap(quota.ref, Effect.OBJECT_QUOTA, detail=", ".join(names))


def _unscaled_targets(state: State) -> Iterator[Gap]:
    for hpa in state.cluster.hpas():
        if not hpa.target.row.modelled:
            yield Gap(hpa.ref, Effect.UNSCALED_TARGET, subject=hpa.target)
