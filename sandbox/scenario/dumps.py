"""Makes sense of objects as a real cluster prints them: owners, pools, the profile and the autoscaler's flags."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sandbox.autoscaler.settings import SETTINGS, check_setting
from sandbox.engine.applying import pool_like, pool_named_by
from sandbox.manifests.fields import Fields
from sandbox.manifests.read_workload import template_path
from sandbox.model import keys
from sandbox.model.objects import MOST_NODES, Held, Node, PersistentVolume, Ref, Workload
from sandbox.model.pool import Pool
from sandbox.model.selectors import NodeTerm

# Never built while a cluster is read: they decide nothing, are most of a dump's bulk, and may hold secrets.
UNREAD = frozenset(
    "managedFields env envFrom data stringData binaryData containerStatuses initContainerStatuses images sources "  # noqa: SIM905
    "livenessProbe readinessProbe startupProbe lifecycle".split()
)


def link_owners(items: list[Held]) -> list[Held]:
    """A Deployment's pods become its own, and its ReplicaSets go: the sandbox has no use for the middle step."""
    workloads = {item.ref: item for item in items if isinstance(item, Workload) and item.ref.kind != "Pod"}
    above = {
        ref: w.owner
        for ref, w in workloads.items()
        if ref.kind == "ReplicaSet" and w.owner and w.owner.kind == "Deployment"
    }
    linked: list[Held] = []
    for item in items:
        if not isinstance(item, Workload):
            linked.append(item)
        elif item.ref.kind == "Pod" and not item.finished:
            owner = item.owner
            if owner in above:
                owner = above[owner]
            elif owner not in workloads:
                owner = _deployment_of(item) or owner
            linked.append(item if owner == item.owner else item._replace(owner=owner))
        elif item.ref not in above and item.ref.kind != "Pod":
            linked.append(item)
    return linked


def _deployment_of(pod: Workload) -> Ref | None:
    """A Deployment names its ReplicaSets after itself and the hash that their pods carry."""
    owner, suffix = pod.owner, "-" + pod.template.labels.get("pod-template-hash", "")
    if owner and owner.kind == "ReplicaSet" and len(suffix) > 1 and owner.name.endswith(suffix):
        return Ref("Deployment", owner.namespace, owner.name.removesuffix(suffix))
    return None


def with_common_zones(items: list[Held]) -> list[Held]:
    """A disk driver ties its volumes to a zone label of its own, which a node that is yet to come has no value for."""
    nodes = [item for item in items if isinstance(item, Node)]
    named = {key for node in nodes for key in node.labels if key.endswith("/zone")}
    same = {key for key in named if all(node.labels.get(key) == node.labels.get(keys.ZONE) for node in nodes)}

    def common(term: NodeTerm) -> NodeTerm:
        rules = (rule._replace(key=keys.ZONE) if rule.key in same else rule for rule in term.expressions)
        return term._replace(expressions=tuple(rules))

    return [
        item._replace(nodes=tuple(map(common, item.nodes))) if isinstance(item, PersistentVolume) else item
        for item in items
    ]


def with_pool_label(node: Node, label: str) -> Node:
    return (
        node._replace(labels=node.labels.changed({keys.POOL: node.labels[label]})) if node.labels.get(label) else node
    )


def pools_found(nodes: Iterable[Node], declared: Iterable[str], provisioned: bool) -> list[Pool]:
    members: dict[str, list[Node]] = {}
    for node in nodes:
        members.setdefault(pool_named_by(node), []).append(node)
    known = {"", *declared}
    return [
        pool_like(name, group)._replace(provisioned=provisioned) for name, group in members.items() if name not in known
    ]


class Installed(NamedTuple):
    """What the cluster's own autoscaler was started with."""

    name: str
    minor: int | None
    settings: dict[str, str]
    limits: dict[str, tuple[int, int]]  # by node group
    unread: tuple[str, ...]  # the names of its other flags


def installed_autoscaler(workload: Workload, document: Fields) -> Installed | None:
    for index, container in enumerate(workload.template.spec.containers):
        if "cluster-autoscaler" in container.image.rpartition("/")[2]:
            data = document.data
            for step in template_path(workload.ref.kind):
                data = data[str(step)]
            written = data["spec"]["containers"][index]
            lists = (written.get(key) for key in ("command", "args"))
            version = re.search(r":v?1\.([0-9]{1,3})", container.image)
            flags = _flags([str(word) for words in lists if isinstance(words, list) for word in words])
            return _sorted_flags(Installed(str(workload.ref), int(version[1]) if version else None, {}, {}, ()), flags)
    return None


def _flags(words: list[str]) -> list[tuple[str, str]]:
    try:
        words = [part for word in words for part in (shlex.split(word) if " --" in word else [word])]
    except ValueError:
        return []
    flags = []
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if match := re.fullmatch(r"--?([a-z][-a-z0-9]*)(?:=(.*))?", word):
            name, value = match.groups()
            if value is None:
                value = "true" if following.startswith("-") else following
            flags.append((name, value))
    return flags


def _sorted_flags(installed: Installed, flags: list[tuple[str, str]]) -> Installed:
    unread = []
    for name, value in flags:
        if name == "nodes" and (match := re.fullmatch(r"([0-9]{1,5}):([0-9]{1,5}):(.+)", value)):
            installed.limits[match[3]] = (
                min(int(match[1]), MOST_NODES),
                min(max(int(match[1]), int(match[2])), MOST_NODES),
            )
            continue
        try:
            check_setting(name, value)
            installed.settings[SETTINGS[name].name] = value
        except (ValueError, KeyError):
            unread.append(name)
    return installed._replace(unread=tuple(dict.fromkeys(unread)))


def limits_of(pool: str, installed: Installed) -> tuple[int, int] | None:
    """A cloud's node groups carry the pool's name inside a longer one. Zonal groups of one pool add up."""
    if pool in installed.limits:
        return installed.limits[pool]
    found = [
        limits for group, limits in installed.limits.items() if re.search(rf"(^|[-/]){re.escape(pool)}(-|$)", group)
    ]
    if not found:
        return None
    return min(sum(least for least, _ in found), MOST_NODES), min(sum(most for _, most in found), MOST_NODES)


def profile_for(nodes: list[Node], installed: Installed | None) -> tuple[str, str]:
    """The profile, and why."""
    if any(key.startswith("cce.cloud.com/") for node in nodes for key in node.labels):
        return "cce", "the nodes are CCE's"
    if any(
        node.name.startswith("gk3-") or any(key.startswith("autopilot.gke.io/") for key in node.labels)
        for node in nodes
    ):
        return "autopilot", "the nodes are Autopilot's"
    minors = Counter(int(match[1]) for node in nodes if (match := re.match(r"v?1\.([0-9]{1,3})", node.kubelet)))
    if installed and installed.minor:
        minor, why = installed.minor, f"{installed.name} runs 1.{installed.minor}"
    elif minors:
        minor = minors.most_common(1)[0][0]
        why = f"the nodes run Kubernetes 1.{minor}"
    else:
        return "upstream-1.31", "the nodes give no version"
    return "upstream-1.37" if minor >= 34 else "upstream-1.31", f"{why}, and this is the nearest"
