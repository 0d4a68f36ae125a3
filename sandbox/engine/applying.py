"""Brings objects into the cluster, through admission."""

from collections.abc import Iterable

from sandbox.admission.admit import admit
from sandbox.admission.result import Admitted
from sandbox.admission.rules import Size
from sandbox.autoscalers.provisioning import NODE_AGENTS
from sandbox.cluster.pods import Pod, Shape, as_daemon, shape_of
from sandbox.engine.controllers import admission_of
from sandbox.engine.nodes import put_node
from sandbox.engine.pods import create_pod, revision_of, stop_pod
from sandbox.engine.state import Progress, State
from sandbox.events import EventType
from sandbox.kinds import SCALABLE, Claim, Held, Node, Ref, Workload
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.pod import Template
from sandbox.model.quantity import CPU, MEMORY, STORAGE, show

DUMPED_GRACE_S = 30  # how long a pod that the input shows as terminating still holds its room


def daemons_taking(state: State, besides: Ref | None = None) -> Size:
    """What the users' DaemonSets take from the largest pod that admission allows."""
    cluster = state.cluster
    sizes = [
        s.request
        for ref, s in cluster.daemon_shapes.items()
        if ref != besides and not cluster.workloads[ref].managed
    ]
    return Size(sum(size.cpu_milli for size in sizes), sum(size.memory_bytes for size in sizes))


def admit_here(state: State, item: Held, rules: str = "") -> Admitted:
    return admit(item, rules or state.rules, daemons_taking(state, item.ref))


def resized(asked: Template, admitted: Template) -> str:
    """Such as "cpu 660m → 750m"."""
    before, after = asked.spec.request(), admitted.spec.request()
    pairs = list(zip((CPU, MEMORY, STORAGE), before, after, strict=False))
    if not before.storage_bytes:  # nearly every pod gets the default, so that is no news
        pairs.pop()
    return ", ".join(
        f"{name} {show(name, old) if old else 'none'} → {show(name, new)}"
        for name, old, new in pairs
        if old != new
    )


def _admitted(state: State, item: Held, cause: int | None) -> Admitted | None:
    """None if it is denied. Either way the log says what happened."""
    result, ref = admit_here(state, item), item.ref
    if result.violations:
        lines = [f"{violation.message} ({violation.fix})" for violation in result.violations]
        more = f" (and {len(lines) - 1} more)" if len(lines) > 1 else ""
        state.emit(
            EventType.DENIED,
            f"{ref} is denied: {result.violations[0].message}{more}",
            [ref],
            [cause],
            lines,
            object=str(ref),
        )
        if isinstance(item, Workload):
            state.denied[ref] = item
        return None
    state.denied.pop(ref, None)
    if (
        isinstance(item, Workload)
        and result.template
        and (change := resized(item.template, result.template))
    ):
        steps = [f"{step.rule}: {step.text}" for step in result.steps if step.changed]
        state.emit(
            EventType.ADMITTED,
            f"{ref.short} admitted: {change}",
            [admission_of(ref)],
            [cause],
            steps,
            object=str(ref),
        )
    return result


def _shape(
    state: State, workload: Workload, template: Template, running: bool = False
) -> Shape | None:
    priority = state.cluster.priority_of(template.spec)
    if priority is None and not running:
        message = (
            f"{workload.ref} gets no pod: there is no PriorityClass {template.spec.priority_class}"
        )
        state.emit(EventType.DENIED, message, [workload.ref], object=str(workload.ref))
        state.denied[workload.ref] = workload
        return None
    daemon = "DaemonSet" in (workload.ref.kind, workload.owner and workload.owner.kind)
    return shape_of(
        workload.ref.namespace,
        as_daemon(template) if daemon else template,
        workload.template,
        *priority or (0, True),
    )


def apply(state: State, item: Held | Pool | Load, cause: int | None = None) -> None:
    cluster = state.cluster
    if isinstance(item, Pool):
        cluster.put_pool(item)
    elif isinstance(item, Load):
        state.loads[item.name] = item
        state.meter.load_history += ((state.now, item),)
        cluster.touch()
    elif isinstance(item, Node):
        _apply_node(state, item)
    elif isinstance(item, Workload):
        (_apply_pod if item.ref.kind == "Pod" else _apply_controller)(state, item, cause)
    elif _admitted(state, item, cause):
        cluster.put(item)


def pool_named_by(node: Node) -> str:
    return next((node.labels[key] for key in keys.POOL_LABELS if node.labels.get(key)), "")


def pool_like(name: str, nodes: Iterable[Node]) -> Pool:
    """A pool that would make nodes like these: their machines and zones, and what labels and taints they share."""
    first, *others = nodes
    specs: dict[tuple[str, str], Spec] = {}
    for node in (first, *others):
        specs.setdefault(
            (node.machine, node.zone),
            Spec(node.machine, node.capacity, node.allocatable, node.zone),
        )
    own = {
        key: None
        for key, value in first.labels.items()
        if any(node.labels.get(key) != value for node in others)
    }
    own |= dict.fromkeys((keys.HOSTNAME, keys.POOL, keys.ZONE, keys.OLD_ZONE, keys.INSTANCE_TYPE))
    passing = ("node.kubernetes.io/", keys.TO_BE_DELETED, keys.DELETION_CANDIDATE)
    taints = (
        t
        for t in first.taints
        if not t.key.startswith(passing) and all(t in node.taints for node in others)
    )
    return Pool(name, tuple(specs.values()), labels=first.labels.changed(own), taints=tuple(taints))


def _apply_node(state: State, node: Node) -> None:
    cluster = state.cluster
    if name := pool_named_by(node):
        if name not in cluster.pools:
            cluster.put_pool(pool_like(name, [node])._replace(provisioned=state.by_pod))
        node = node._replace(pool=name, spec=cluster.pools[name].spec_of(node).name)
    if old := cluster.nodes.get(node.name):
        marks = tuple(
            taint
            for taint in old.taints
            if taint.key == keys.TO_BE_DELETED and taint not in node.taints
        )
        taints = node.taints + marks if old.leaving else node.taints
        node = node._replace(life=old.life, created_s=old.created_s, due_s=old.due_s, taints=taints)
    put_node(state, node)


def _apply_controller(state: State, workload: Workload, cause: int | None) -> None:
    cluster, ref = state.cluster, workload.ref
    result = _admitted(state, workload, cause)
    shape = _shape(state, workload, result.template) if result and result.template else None
    if not shape:
        return
    old, progress = cluster.workloads.get(ref), state.progress.get(ref, Progress())
    if old and old.template != workload.template:
        if cluster.shapes.get(ref) is None or cluster.shapes[ref].template != shape.template:
            progress = progress._replace(revision=progress.revision + 1)
        if ref.kind in ("ReplicaSet", "ReplicationController", "Job"):
            state.emit(
                EventType.WARNING,
                f"{ref} leaves its running pods as they are; only new pods get the change",
                [ref],
                [cause],
            )
    if ref in state.progress or progress.revision:
        state.progress[ref] = progress._replace(spares=(), next_run_s=None)
    cluster.put_workload(
        workload._replace(inferred=False, succeeded=old.succeeded if old else workload.succeeded)
    )
    cluster.put_shape(ref, shape)
    state.dirty[ref] = None


def readmit(state: State, recreate: bool, cause: int) -> None:
    """After a change of rule set. Running pods keep their size unless they are recreated."""
    cluster = state.cluster
    workloads = {
        ref: workload
        for ref, workload in cluster.workloads.items()
        if not workload.inferred or recreate
    }
    for workload in sorted(
        (workloads | state.denied).values(), key=lambda workload: workload.ref.kind != "DaemonSet"
    ):
        ref, before = workload.ref, cluster.shapes.get(workload.ref)
        if ref in cluster.workloads:
            cluster.put_shape(ref, None)
        apply(state, workload, cause)
        if recreate and cluster.shapes.get(ref) is not before:
            for pod in cluster.pods_of(ref) if ref.kind != "Pod" else ():
                stop_pod(state, pod, replace=False)
    if not recreate:
        return
    for pod in [
        pod
        for pod in cluster.pods.values()
        if not (pod.owner or pod.daemon_or_mirror) and pod.gone_s is None
    ]:
        bare = Workload(pod.ref, pod.shape.asked)
        if admit_here(state, bare).template != pod.shape.template:
            apply(state, bare, cause)


def _apply_pod(state: State, item: Workload, cause: int | None) -> None:
    cluster, key = state.cluster, item.ref.key
    old, running = cluster.pods.get(key), item.node_name in cluster.layout.states
    shape = None
    if not item.finished:
        # A pod that is running has been admitted once, and is not admitted again.
        result = None if running else _admitted(state, item, cause)
        template = item.template if running else result and result.template
        if not (template and (shape := _shape(state, item, template, running))):
            return
    if old:
        stop_pod(state, old, at_once=True, replace=False)
        if old.owner in cluster.workloads and old.owner and old.gone_s is None:
            _count_towards(state, old.owner, old.shape, -1)
    if not shape:
        return
    owner = None if shape.mirror else item.owner
    if owner and not item.terminating:
        _count_towards(state, owner, shape, 1)
    if running:
        _adopt(state, item, shape, owner)
    else:
        create_pod(state, key, shape, owner, item.pinned, outdated=item.outdated)
        if not owner and cause is not None:
            state.emit(
                EventType.CREATED,
                f"{item.ref} is {'recreated' if old else 'created'}",
                [item.ref],
                [cause, admission_of(item.ref)],
                pod=key,
            )


def _count_towards(state: State, owner: Ref, shape: Shape, change: int) -> None:
    """An owner that is not in the input is inferred, and wants as many pods as name it."""
    cluster = state.cluster
    workload = cluster.workloads.get(owner)
    if workload is None:
        cluster.put_workload(Workload(owner, shape.asked, change, inferred=True))
        cluster.put_shape(owner, shape)
    elif workload.inferred:
        cluster.put_workload(workload._replace(replicas=workload.replicas + change))
    elif owner.kind in SCALABLE:
        state.dirty[owner] = None


def _adopt(state: State, item: Workload, shape: Shape, owner: Ref | None) -> None:
    """Takes in a pod that is already on a node."""
    cluster, now = state.cluster, state.now
    for name in shape.claims:
        if (ref := Ref("PersistentVolumeClaim", shape.namespace, name)) not in cluster.objects[
            ref.kind
        ]:
            cluster.put(Claim(ref))
    pod = Pod(
        item.ref.key,
        shape,
        owner,
        item.node_name,
        cluster.next_serial(),
        created_s=now or None,
        ready_s=None if item.unready and cluster.nodes[item.node_name].ready else now,
        gone_s=now + DUMPED_GRACE_S if item.terminating else None,
        revision=revision_of(state, owner, item.outdated),
        pinned=item.node_name if shape.mirror or (owner and owner.kind == "DaemonSet") else "",
        claims=shape.claims,
    )
    cluster.put_pod(pod)
    if pod.gone_s is not None:
        state.wake(pod.gone_s, pod.ref)
    elif shape.run_s is not None:
        state.dirty[owner or pod.ref] = None


def install_provider_pods(state: State) -> None:
    if state.by_pod and NODE_AGENTS.ref not in state.cluster.workloads:
        apply(state, NODE_AGENTS)


def _turn(item: Held) -> int:
    """What an object refers to comes before it."""
    kinds = (
        "PersistentVolume",
        "PriorityClass",
        "Namespace",
        "PersistentVolumeClaim",
        "Node",
        "DaemonSet",
    )
    return kinds.index(item.ref.kind) if item.ref.kind in kinds else len(kinds)


def in_apply_order(items: Iterable[Held]) -> list[Held]:
    """Controllers before pods, so that a pod finds its owner. Otherwise as given."""
    return sorted(items, key=lambda item: (_turn(item), item.ref.kind == "Pod"))


def populate(state: State) -> None:
    setup, cluster = state.setup, state.cluster
    for pool, _ in setup.pools:
        cluster.put_pool(pool)
    items = in_apply_order(setup.objects)
    split = sum(item.ref.kind == "Node" or _turn(item) < 4 for item in items)
    for item in items[:split]:
        apply(state, item)
    for pool, number in setup.pools:
        best = [
            spec
            for spec in pool.specs
            if spec.priority == max(spec.priority for spec in pool.specs)
        ]
        for index in range(number):
            put_node(state, pool.new_node(cluster.node_name(pool.name), best[index % len(best)]))
    install_provider_pods(state)
    for later in (*items[split:], *setup.loads):
        apply(state, later)
