"""Ties a dump's pods to their controllers, and learns from them what those controllers' next pods will be like."""

from sandbox.kinds import Held, Ref, Workload
from sandbox.model import keys
from sandbox.model.pod import Container


def link_owners(items: list[Held]) -> list[Held]:
    """A Deployment's pods become its own, and its ReplicaSets go: the sandbox has no use for the middle step."""
    workloads = {
        item.ref: item for item in items if isinstance(item, Workload) and item.ref.kind != "Pod"
    }
    above = {
        ref: w.owner
        for ref, w in workloads.items()
        if ref.kind == "ReplicaSet" and w.owner and w.owner.kind == "Deployment"
    }
    middle = set(above)
    samples: dict[Ref, Workload] = {}  # a pod of each ReplicaSet
    for pod in items:
        if (
            isinstance(pod, Workload)
            and pod.ref.kind == "Pod"
            and pod.owner
            and pod.owner not in samples
        ):
            samples[pod.owner] = pod
            if pod.owner not in workloads and (deployment := _deployment_of(pod)):
                above[pod.owner] = deployment
    outdated = _outdated_sets(above, workloads, samples)
    linked: list[Held] = []
    for item in items:
        if not isinstance(item, Workload) or item.ref.kind != "Pod":
            linked += [item] * (item.ref not in middle)
        elif not item.finished:
            pod = marked(item, keys.OUTDATED, "true") if item.owner in outdated else item
            linked.append(
                pod._replace(owner=above[pod.owner]) if pod.owner in above and pod.owner else pod
            )
    return linked


def marked(pod: Workload, key: str, value: str) -> Workload:
    return pod._replace(
        template=pod.template._replace(annotations=pod.template.annotations.changed({key: value}))
    )


def _deployment_of(pod: Workload) -> Ref | None:
    """A Deployment names its ReplicaSets after itself and the hash that their pods carry."""
    owner, suffix = pod.owner, "-" + pod.template.labels.get(keys.TEMPLATE_HASH, "")
    if owner and owner.kind == "ReplicaSet" and len(suffix) > 1 and owner.name.endswith(suffix):
        return Ref("Deployment", owner.namespace, owner.name.removesuffix(suffix))
    return None


def _outdated_sets(
    above: dict[Ref, Ref], workloads: dict[Ref, Workload], samples: dict[Ref, Workload]
) -> set[Ref]:
    """The ReplicaSets of a lower revision than a sibling or, where no revision is given, less like their Deployment."""
    ranks: dict[Ref, tuple[int, bool]] = {}
    newest: dict[Ref, tuple[int, bool]] = {}
    for ref, owner in above.items():
        if deployment := workloads.get(owner):
            known = workloads.get(ref) or samples[ref]
            revision = known.annotations.get(keys.REVISION, "")
            asked = {_essence(container) for container in deployment.template.spec.containers}
            alike = asked.issubset(map(_essence, known.template.spec.containers))
            ranks[ref] = int(revision[:9]) if revision.isdecimal() else 0, alike
            newest[owner] = max(newest.get(owner, ranks[ref]), ranks[ref])
    return {ref for ref, rank in ranks.items() if rank < newest[above[ref]]}


def _essence(container: Container) -> object:
    return container.name, container.image, frozenset(container.effective_requests.items())


def as_their_pods(items: list[Held]) -> tuple[list[Held], list[Ref]]:
    """Gives each template what webhooks added to its pods, such as a mesh's sidecar. Also says which ones changed."""
    samples: dict[Ref, Workload] = {}
    for pod in items:
        if isinstance(pod, Workload) and pod.ref.kind == "Pod" and pod.owner and not pod.outdated:
            samples.setdefault(pod.owner, pod)
    found = [
        _as_its_pod(w, samples[w.ref]) if w.ref in samples and isinstance(w, Workload) else w
        for w in items
    ]
    return found, [new.ref for old, new in zip(items, found, strict=True) if new is not old]


def _as_its_pod(workload: Workload, pod: Workload) -> Workload:
    spec, real = workload.template.spec, pod.template.spec
    written = {container.name: container for container in spec.containers + spec.init_containers}
    running = {container.name: container for container in real.containers + real.init_containers}
    if not written.keys() <= running.keys():
        return workload
    # With another image it may be of an older template, so its sizes say nothing.
    differing = {
        name: container
        for name, container in running.items()
        if name not in written
        or (
            container.image == written[name].image
            and _essence(container) != _essence(written[name])
        )
    }
    names = {volume.name for volume in spec.volumes}
    volumes = tuple(
        v for v in real.volumes if v.name not in names and v.type in ("emptyDir", "hostPath")
    )
    if not (differing or volumes or real.overhead != spec.overhead):
        return workload
    merged = written | differing
    spec = spec._replace(
        containers=tuple(merged[container.name] for container in real.containers),
        init_containers=tuple(merged[container.name] for container in real.init_containers),
        volumes=spec.volumes + volumes,
        overhead=real.overhead,
    )
    overridden = (
        name
        for name, container in differing.items()
        if name not in written or not written[name].requests.items() <= container.requests.items()
    )
    annotations = workload.annotations.changed({keys.INJECTED: ",".join(overridden) or None})
    return workload._replace(
        template=workload.template._replace(spec=spec), annotations=annotations
    )
