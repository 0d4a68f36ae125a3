"""Makes sense of objects as a real cluster prints them: zones, pools, the profile, and why a pod waits."""

import re
from collections import Counter
from collections.abc import Iterable

from sandbox.documents.fields import Fields
from sandbox.engine.applying import pool_like, pool_named_by
from sandbox.kinds import Held, Node, PersistentVolume
from sandbox.kinds.pool import Pool
from sandbox.kinds.read import BULKY
from sandbox.model import keys
from sandbox.model.selectors import NodeTerm
from sandbox.scenario.dumps.installed import Installed
from sandbox.scheduler.filters import UNBOUND

# Never built while a cluster is read: they decide nothing, are most of a dump's bulk, and may hold secrets.
# The command and arguments are wanted for the autoscaler's own flags.
UNREAD = (BULKY - {"args", "command"}) | {"data", "stringData", "binaryData"}


def waits_for(document: Fields) -> str:
    """What holds a pending pod, if that is something that the sandbox's scheduler cannot see."""
    scheduler = str(document.child("spec").data.get("schedulerName") or "default-scheduler")
    if scheduler != "default-scheduler" and not scheduler.startswith("gke.io/"):
        return "scheduler"
    return "volume" if UNBOUND in str(document.child("status").data.get("conditions")) else ""


def with_common_zones(items: list[Held]) -> list[Held]:
    """A disk driver ties its volumes to a zone label of its own, which a node that is yet to come has no value for."""
    nodes = [item for item in items if isinstance(item, Node)]
    named = {key for node in nodes for key in node.labels if key.endswith("/zone")}
    same = {
        key
        for key in named
        if all(node.labels.get(key) == node.labels.get(keys.ZONE) for node in nodes)
    }

    def common(term: NodeTerm) -> NodeTerm:
        rules = (
            rule._replace(key=keys.ZONE) if rule.key in same else rule for rule in term.expressions
        )
        return term._replace(expressions=tuple(rules))

    return [
        item._replace(nodes=tuple(map(common, item.nodes)))
        if isinstance(item, PersistentVolume)
        else item
        for item in items
    ]


def with_pool_label(node: Node, label: str) -> Node:
    return (
        node._replace(labels=node.labels.changed({keys.POOL: node.labels[label]}))
        if node.labels.get(label)
        else node
    )


def pools_found(nodes: Iterable[Node], declared: Iterable[str], provisioned: bool) -> list[Pool]:
    members: dict[str, list[Node]] = {}
    for node in nodes:
        members.setdefault(pool_named_by(node), []).append(node)
    known = {"", *declared}
    return [
        pool_like(name, group)._replace(provisioned=provisioned)
        for name, group in members.items()
        if name not in known
    ]


def profile_for(nodes: list[Node], installed: Installed | None) -> tuple[str, str]:
    """The profile, and why."""
    if any(key.startswith("cce.cloud.com/") for node in nodes for key in node.labels):
        return "cce", "the nodes are CCE's"
    if any(
        node.name.startswith("gk3-")
        or any(key.startswith("autopilot.gke.io/") for key in node.labels)
        for node in nodes
    ):
        return "autopilot", "the nodes are Autopilot's"
    minors = Counter(
        int(match[1]) for node in nodes if (match := re.match(r"v?1\.([0-9]{1,3})", node.kubelet))
    )
    if installed and installed.minor:
        minor, why = installed.minor, f"{installed.name} runs 1.{installed.minor}"
    elif minors:
        minor = minors.most_common(1)[0][0]
        why = f"the nodes run Kubernetes 1.{minor}"
    else:
        return "upstream-1.31", "the nodes give no version"
    return "upstream-1.37" if minor >= 34 else "upstream-1.31", f"{why}, and this is the nearest"
