"""The DaemonSet controller: one pod on each node that would take it."""

from itertools import filterfalse
from typing import NamedTuple

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import NodeRules, Pod
from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.history import trim_history
from sandbox.kinds import DaemonSet, Life, Portion, Strategy
from sandbox.scheduler.filters import node_refusal

DEFAULT_MAX_UNAVAILABLE = Portion(1)


class _Post(NamedTuple):
    """A node, and the DaemonSet's live pods there. It has both only during a surge."""

    node: str
    old: Pod | None = None
    new: Pod | None = None


def wanted_nodes(cluster: Cluster, rules: NodeRules) -> list[str]:
    nodes = cluster.nodes.values()
    return [node.name for node in nodes if not node.coming and not node_refusal(rules, node)]


def sync_daemon_set(control: PodControl, daemon_set: DaemonSet) -> None:
    if control.shape:
        _keep_pods(control, daemon_set, control.shape.rules)
    if not control.refusal:
        trim_history(control)


def _keep_pods(control: PodControl, daemon_set: DaemonSet, rules: NodeRules) -> None:
    rolls = daemon_set.rollout.strategy is not Strategy.ON_DELETE
    surge = daemon_set.rollout.max_surge
    surges = rolls and surge is not None and surge.amount > 0

    # Without a surge, a node's next pod waits for its last to be gone.
    served = {pod.pinned or pod.node for pod in (control.live if surges else control.pods)}
    served.update(control.progress.retired)
    nodes = control.cluster.nodes
    for name in filterfalse(served.__contains__, nodes):
        if nodes[name].life is Life.UP and not node_refusal(rules, nodes[name]):
            control.create(pinned=name)

    # Most nodes suit any pod that is not choosy, and this is asked of a pod on each.
    sure = set() if rules.choosy else {name for name, node in nodes.items() if not node.taints}
    doubtful = [pod for pod in control.live if (pod.pinned or pod.node) not in sure]
    strays = [pod for pod in doubtful if not _belongs(control, rules, pod)]
    control.stop(strays)
    # A pod that cannot be made ends the pass, so a full quota holds up a rollout too.
    if strays or control.refusal or not control.outdated:
        return

    wanted = wanted_nodes(control.cluster, rules)
    posts = _posts(control, wanted, surges)
    if surges and surge:
        _surge(control, posts, set(wanted), most=surge.of(len(wanted)))
    elif rolls:
        most_down = daemon_set.rollout.max_unavailable or DEFAULT_MAX_UNAVAILABLE
        _roll(control, posts, most_down=max(1, most_down.of(len(wanted))))


def _belongs(control: PodControl, rules: NodeRules, pod: Pod) -> bool:
    node = control.cluster.nodes.get(pod.pinned or pod.node)
    if node is None or not rules.selects(node):
        return False
    expelling = [taint for taint in node.taints if taint.effect == "NoExecute"]
    # A running pod that does not tolerate such a taint itself is evicted, and the log says why.
    return all(
        rules.tolerates(taint) or (pod.node and not pod.shape.rules.tolerates(taint))
        for taint in expelling
    )


def _posts(control: PodControl, wanted: list[str], surges: bool) -> list[_Post]:
    """It stops any pod that is one too many for its node."""
    posts: dict[str, _Post] = {}
    for pod in sorted(control.live + control.created, key=lambda pod: pod.serial):
        name = pod.pinned or pod.node
        post = posts.get(name, _Post(name))
        is_new = pod.revision == control.revision
        if name in posts and (not surges or (post.new if is_new else post.old)):
            control.stop([pod])
        else:
            posts[name] = post._replace(new=pod) if is_new else post._replace(old=pod)

    retired = control.progress.retired
    empty = [_Post(name) for name in wanted if name not in posts and name not in retired]
    return [*posts.values(), *empty]


def _roll(control: PodControl, posts: list[_Post], most_down: int) -> None:
    """The old pod goes first. One that is not available costs nothing to replace."""
    up = [post for post in posts if (pod := post.new or post.old) and control.available(pod)]
    allowed = max(0, most_down - (len(posts) - len(up)))
    control.stop(post.old for post in posts if post.old and not control.available(post.old))
    control.stop([post.old for post in up if post.old][:allowed])


def _surge(control: PodControl, posts: list[_Post], wanted: set[str], most: int) -> None:
    """The new pod comes first, and the old one goes once that is available."""
    waiting = []
    misplaced = []
    for node, old, new in posts:
        if old is None:
            continue
        if new and (control.available(new) or not control.healthy(old)):
            control.stop([old])
        elif new:
            most -= 1
        elif node not in wanted:
            misplaced.append(old)
        elif control.available(old):
            waiting.append(node)
        elif control.create(pinned=node) and not control.healthy(old):
            control.stop([old])

    for node in waiting[: max(0, most)]:
        control.create(pinned=node)

    # A node that would get no new pod loses its old one, once enough are available elsewhere.
    if misplaced:
        pods = control.cluster.pods_of(control.ref)
        spare = sum(map(control.available, pods)) - len(wanted)
        control.stop([pod for pod in misplaced if control.available(pod)][: max(0, spare)])
