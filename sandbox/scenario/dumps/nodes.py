"""Makes sense of a real cluster's nodes: zones, pools and the profile, and why a pod waits."""

import re
from collections import Counter
from collections.abc import Iterable

from sandbox.autoscalers.profiles import PROFILES
from sandbox.documents.fields import Fields
from sandbox.kinds import Node, Object, PersistentVolume, Pool, StorageClass
from sandbox.kinds.pool import pool_like
from sandbox.model import keys
from sandbox.model.selectors import NodeTerm, Requirement
from sandbox.model.value import replace
from sandbox.scenario.dumps.installed import Installed

# The real scheduler's words, in a pending pod's conditions.
_UNBOUND = "pod has unbound immediate PersistentVolumeClaims"
_FIRST_MINOR_NEARER_TO_1_37 = 34


def waits_for(document: Fields) -> str:
    """What holds a pending pod, if that is something that the sandbox's scheduler cannot see."""
    scheduler = str(document.child("spec").data.get("schedulerName") or "default-scheduler")
    if scheduler != "default-scheduler" and not scheduler.startswith("gke.io/"):
        return "scheduler"
    if _UNBOUND in str(document.child("status").data.get("conditions")):
        return "volume"
    return ""


def with_common_zones(items: list[Object]) -> list[Object]:
    """A disk driver ties its volumes to a zone label of its own, which a new node lacks."""
    nodes = [item for item in items if isinstance(item, Node)]
    zone_keys = {key for node in nodes for key in node.labels if key.endswith("/zone")}
    synonyms = {
        key
        for key in zone_keys
        if all(node.labels.get(key) == node.labels.get(keys.ZONE) for node in nodes)
    }

    def requirement(given: Requirement) -> Requirement:
        if given.key in synonyms:
            return given._replace(key=keys.ZONE)
        return given

    def term(given: NodeTerm) -> NodeTerm:
        return given._replace(expressions=tuple(map(requirement, given.expressions)))

    def volume(item: Object) -> Object:
        if isinstance(item, PersistentVolume):
            return replace(item, nodes=tuple(map(term, item.nodes)))
        if isinstance(item, StorageClass):
            return replace(item, topologies=tuple(map(term, item.topologies)))
        return item

    return list(map(volume, items))


def with_pool_label(item: Object, label: str) -> Object:
    """A node is put in the pool that this label of its own names."""
    if isinstance(item, Node) and item.labels.get(label):
        return replace(item, labels=item.labels.changed({keys.POOL: item.labels[label]}))
    return item


def pools_found(nodes: Iterable[Node], declared: Iterable[str], profile: str) -> list[Pool]:
    """The pools that the nodes name, but for those that a Scenario declares."""
    members: dict[str, list[Node]] = {}
    for node in nodes:
        members.setdefault(node.labelled_pool, []).append(node)
    known = {"", *declared}
    return [
        replace(pool_like(name, group), provisioned=PROFILES[profile].provisions)
        for name, group in members.items()
        if name not in known
    ]


def profile_for(nodes: list[Node], installed: Installed | None) -> tuple[str, str]:
    """The profile, and why."""
    if any(_has_label_under(node, "cce.cloud.com/") for node in nodes):
        return "cce", "the nodes are CCE's"
    if any(map(_is_autopilots, nodes)):
        return "autopilot", "the nodes are Autopilot's"

    minor: int | None
    if installed and installed.minor:
        minor = installed.minor
        why = f"{installed.name} runs 1.{minor}"
    elif (minor := commonest_minor(nodes)) is not None:
        why = f"the nodes run Kubernetes 1.{minor}"
    else:
        return "upstream-1.31", "the nodes give no version"

    profile = "upstream-1.37" if minor >= _FIRST_MINOR_NEARER_TO_1_37 else "upstream-1.31"
    return profile, f"{why}, and this is the nearest"


def _has_label_under(node: Node, prefix: str) -> bool:
    return any(key.startswith(prefix) for key in node.labels)


def _is_autopilots(node: Node) -> bool:
    return node.name.startswith("gk3-") or _has_label_under(node, "autopilot.gke.io/")


def commonest_minor(nodes: Iterable[Node]) -> int | None:
    versions = (re.match(r"v?1\.([0-9]{1,3})", node.kubelet) for node in nodes)
    minors = Counter(int(version[1]) for version in versions if version)
    return max(minors, key=minors.__getitem__, default=None)
