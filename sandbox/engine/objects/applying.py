"""Brings objects into the cluster, through admission."""

from collections.abc import Iterable

from sandbox.cluster import disruptions
from sandbox.documents.store import Document
from sandbox.engine.edit_facts import NoRollout
from sandbox.engine.nodes import put_node
from sandbox.engine.objects.admitting import admit_here, admitted, admitted_shape
from sandbox.engine.objects.documents import current_document
from sandbox.engine.objects.evidence import hold_unscheduled
from sandbox.engine.objects.given_pods import apply_pod
from sandbox.engine.objects.lookup import pod_object
from sandbox.engine.objects.revising import revise
from sandbox.engine.pods import stop_pod
from sandbox.engine.state import State
from sandbox.kinds import (
    CronJob,
    InferredOwner,
    Job,
    Load,
    Node,
    Object,
    PodObject,
    Pool,
    ReplicaSet,
    Turn,
    Unmodelled,
    Workload,
)
from sandbox.kinds.pool import pool_like
from sandbox.model import keys
from sandbox.model.value import replace


def apply(
    state: State, item: Object, document: Document | None = None, cause: int | None = None
) -> None:
    """`document` is what `item` was read from, if that says more than the value does."""
    cluster = state.cluster
    match item:
        case Pool():
            cluster.put_pool(item)
        case Load():
            state.put_load(item)
            state.meter.load_history += ((state.now, item),)
            state.meter.service.set_load(cluster, item.name, item)
            cluster.touch()
        case Node():
            _apply_node(state, item)
            cluster.documents.put(item.ref, document)
        case PodObject():
            apply_pod(state, item, document, cause)
        case Workload():
            _apply_controller(state, item, document, cause)
        case _ if admitted(state, item, cause):
            cluster.put(item)
            cluster.documents.put(item.ref, document)


def in_apply_order(items: Iterable[Object]) -> list[Object]:
    """What an object refers to comes before it. Otherwise they stay as given."""
    return sorted(items, key=lambda item: item.ref.row.turn)


def populate(state: State) -> None:
    """Fills an empty cluster from the setup."""
    setup = state.setup
    for pool, _ in setup.pools:
        state.cluster.put_pool(pool)

    items = in_apply_order(setup.objects)
    up_to_nodes = sum(item.ref.row.turn <= Turn.NODES for item in items)
    for item in items[:up_to_nodes]:
        apply(state, item, setup.documents.get(item.ref))

    # After the given Nodes, so that the numbering passes over their names.
    for pool, number in setup.pools:
        _make_first_nodes(state, pool, number)
    install_provider_pods(state)

    for item in (*items[up_to_nodes:], *setup.loads):
        if isinstance(item, Unmodelled) and admit_here(state, item).violations:
            continue  # loading the scenario has warned of it
        apply(state, item, setup.documents.get(item.ref))
    disruptions.heed_statuses(state.cluster, state.now)
    if not any(number for _, number in setup.pools):  # or there are nodes that the dump lacked
        hold_unscheduled(state)


def _make_first_nodes(state: State, pool: Pool, number: int) -> None:
    highest = max((spec.priority for spec in pool.specs), default=0)
    specs = [spec for spec in pool.specs if spec.priority == highest]
    for index in range(number):
        name = state.cluster.node_name(pool.name)
        put_node(state, pool.new_node(name, specs[index % len(specs)]))


def install_provider_pods(state: State) -> None:
    agents = state.autoscaler.profile.node_agents
    if agents and agents.ref not in state.cluster.workloads:
        apply(state, agents)


def _apply_node(state: State, node: Node) -> None:
    cluster = state.cluster
    if name := node.labelled_pool:
        if name not in cluster.pools:
            cluster.put_pool(replace(pool_like(name, [node]), provisioned=state.by_pod))
        node = replace(node, pool=name, spec=cluster.pools[name].spec_of(node).name)

    # A new document for a node does not stop it coming or leaving.
    if old := cluster.nodes.get(node.name):
        node = replace(node, life=old.life, created_s=old.created_s, due_s=old.due_s)
        if old.leaving:
            marks = [taint for taint in old.taints if taint.key == keys.TO_BE_DELETED]
            node = replace(node, taints=tuple(dict.fromkeys((*node.taints, *marks))))
    put_node(state, node)


def _apply_controller(
    state: State, workload: Workload, document: Document | None, cause: int | None
) -> None:
    cluster = state.cluster
    ref = workload.ref
    if isinstance(workload, InferredOwner):  # an edit of it makes it as good as given
        workload = workload.declared()

    # Even if it is denied, so that its author can see it and correct it.
    cluster.documents.put(ref, document)
    shape = admitted_shape(state, workload, cause)
    if shape is None:
        return

    old = cluster.workloads.get(ref)
    is_new_revision = revise(cluster, workload, document, shape, now=state.birth)
    has_changed = is_new_revision or (old is not None and old.template != workload.template)
    if has_changed and isinstance(workload, ReplicaSet | Job):
        state.record(NoRollout(ref), about=[ref], because=[cause])

    if isinstance(workload, Job) and isinstance(old, Job):
        workload = _with_outcome(workload, old)
    if progress := state.progress.get(ref):
        if isinstance(old, CronJob) and old.schedule != getattr(workload, "schedule", ""):
            progress = replace(progress, next_run_s=None)
        state.progress[ref] = replace(progress, lost=())

    revision = cluster.revisions.current(ref)
    assert revision
    cluster.put_workload(workload)
    cluster.put_shape(ref, revision.shape)
    state.dirty[ref] = None


def _with_outcome(job: Job, old: Job) -> Job:
    """An edit does not undo what its pods have done."""
    job = replace(job, succeeded=old.succeeded, failed=old.failed)
    if old.failure:
        return replace(job, finished=True, failure=old.failure)
    return job


def readmit(state: State, recreate: bool, cause: int) -> None:
    """After a change of rule set. Running pods keep their size unless they are recreated."""
    cluster = state.cluster
    workloads = {
        ref: workload
        for ref, workload in cluster.workloads.items()
        if recreate or not isinstance(workload, InferredOwner)
    }
    workloads |= state.denied

    def daemon_sets_first(workload: Workload) -> bool:
        return workload.ref.row.turn is not Turn.DAEMON_SETS

    for workload in sorted(workloads.values(), key=daemon_sets_first):
        ref = workload.ref
        before = cluster.shapes.get(ref)
        if ref in cluster.workloads:
            cluster.put_shape(ref, None)
        apply(state, workload, current_document(state, workload), cause)
        if recreate and cluster.shapes.get(ref) is not before:
            _stop_all(state, workload)

    if recreate:
        _recreate_bare_pods(state, cause)


def _stop_all(state: State, workload: Workload) -> None:
    revisions = state.cluster.revisions
    for pod in state.cluster.pods_of(workload.ref):
        stop_pod(state, pod, lost=False)
    # Or an old ReplicaSet would bring its pods back as the old rules sized them.
    for replica_set in list(revisions.replica_sets[workload.ref].values()):
        revisions.resize(replica_set, 0)


def _recreate_bare_pods(state: State, cause: int) -> None:
    cluster = state.cluster
    for pod in list(cluster.pods.values()):
        if pod.owner or pod.daemon_or_mirror or pod.gone_s is not None:
            continue
        afresh = replace(pod_object(cluster, pod), node_name="", unready=False)
        if admit_here(state, afresh).template != pod.shape.template:
            apply(state, afresh, current_document(state, afresh), cause)
