"""Which old revisions a StatefulSet or a DaemonSet keeps, for `rollout undo`."""

from sandbox.documents.store import field_at
from sandbox.engine.controllers.control import PodControl
from sandbox.kinds import DAEMON_SET
from sandbox.kinds.workloads.deployment import DEFAULT_HISTORY_LIMIT


def trim_history(control: PodControl) -> None:
    cluster = control.cluster
    revisions = cluster.revisions.of(control.ref)
    if len(revisions) < 2:
        return
    limit = _limit(control)
    if len(revisions) <= limit + 1:
        return

    in_use = {control.revision, control.progress.rolled_out}
    pods = cluster.pods_of(control.ref)
    in_use.update(pod.revision for pod in pods)
    # An adopted pod may pass as current, and still keeps the revision that it was made from.
    templates = {pod.shape.asked for pod in pods}
    in_use.update(name for name, each in revisions.items() if each.shape.asked in templates)
    unused = [name for name in revisions if name not in in_use]
    unused.sort(key=lambda name: revisions[name].number)
    # For a DaemonSet, old ones that are in use count towards the limit too.
    counted = len(revisions) - 1 if control.ref.is_a(DAEMON_SET) else len(unused)
    for name in unused[: max(0, counted - limit)]:
        cluster.revisions.drop(control.ref, name)


def _limit(control: PodControl) -> int:
    limit = field_at(control.cluster.documents.get(control.ref), "spec", "revisionHistoryLimit")
    return limit if type(limit) is int and limit >= 0 else DEFAULT_HISTORY_LIMIT
