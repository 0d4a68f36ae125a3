"""The Cluster Autoscaler that is in a dump: its version and its flags."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sandbox.autoscalers.settings import SETTINGS, check_setting
from sandbox.documents.fields import Fields
from sandbox.documents.store import Document, field_at
from sandbox.kinds import Node, Workload
from sandbox.model.text import count, listing
from sandbox.scenario.dumps.groups import Limits, NodeGroup, match_groups

_FLAG = re.compile(r"--?(?P<name>[a-z][-a-z0-9]*)(?:=(?P<value>.*))?")
_NODE_GROUP = re.compile(r"(?P<least>[0-9]{1,5}):(?P<most>[0-9]{1,5}):(?P<name>.+)")


class Installed(NamedTuple):
    """What the cluster's own autoscaler was started with."""

    name: str
    minor: int | None
    settings: dict[str, str]
    groups: tuple[NodeGroup, ...]
    unread: tuple[str, ...]  # the names of its other flags
    unreadable: tuple[str, ...]  # those that matter, but whose value is such as $(VARIABLE)


def installed_autoscaler(workload: Workload, document: Fields) -> Installed | None:
    for index, container in enumerate(workload.template.spec.containers):
        if "cluster-autoscaler" in container.image.rpartition("/")[2]:
            path = (*workload.ref.row.template_path, "spec", "containers")
            return _installed(str(workload.ref), field_at(document.data, *path)[index])
    return None


def _installed(name: str, container: Document) -> Installed:
    settings = {}
    limits = {}
    unread: dict[str, None] = {}
    unreadable: dict[str, None] = {}
    for flag, value in _flags(_command_line(container)):
        if flag == "nodes" and (group := _NODE_GROUP.fullmatch(value)):
            limits[group["name"]] = Limits.within_ours(int(group["least"]), int(group["most"]))
        elif flag in SETTINGS and _is_valid(flag, value):
            settings[flag] = value
        elif flag in SETTINGS or flag == "nodes":
            unreadable[flag] = None
        else:
            unread[flag] = None

    version = re.search(r":v?1\.([0-9]{1,3})", container["image"])
    return Installed(
        name,
        minor=int(version[1]) if version else None,
        settings=settings,
        groups=tuple(NodeGroup(*each) for each in limits.items()),
        unread=tuple(unread),
        unreadable=tuple(unreadable),
    )


def _is_valid(flag: str, value: str) -> bool:
    try:
        check_setting(flag, value)
    except ValueError:
        return False
    return True


def _command_line(container: Document) -> list[str]:
    given = [container.get("command"), container.get("args")]
    words = []
    for word in (str(word) for part in given if isinstance(part, list) for word in part):
        if " --" not in word:
            words.append(word)
            continue
        try:  # the whole line is one argument of `sh -c`
            words += shlex.split(word)
        except ValueError:
            return []
    return words


def _flags(words: list[str]) -> Iterator[tuple[str, str]]:
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        flag = _FLAG.fullmatch(word)
        if not flag:
            continue
        if flag["value"] is not None:
            yield flag["name"], flag["value"]
        elif following.startswith("-"):
            yield flag["name"], "true"
        else:
            yield flag["name"], following


def installed_notes(installed: Installed, nodes: Sequence[Node]) -> Iterator[str]:
    flags = listing([f"{name}={value}" for name, value in installed.settings.items()], 12)
    flags = flags or "it leaves them at their defaults"
    yield f"settings come from {installed.name}: {flags} (--set)"
    yield from _notes_on_groups(installed, nodes)

    if installed.unreadable:
        names = listing(installed.unreadable, 8)
        yield f"the values of {names} could not be read; defaults are assumed (--set, --pool)"
    if "priority" in installed.settings.get("expander", "").split(","):
        yield (
            "its priority expander's patterns are matched with the pools' names; without its "
            "ConfigMap (add it with -f), all pools rank alike"
        )
    if installed.unread:
        yield f"its other flags have no effect here: {', '.join(installed.unread)}"


def _notes_on_groups(installed: Installed, nodes: Sequence[Node]) -> Iterator[str]:
    limits, strays = match_groups(installed.groups, nodes)
    if known := [f"{pool} {each}" for pool, each in limits.items()]:
        yield f"its --nodes flags give the limits of {listing(known, 8)} (--pool NAME=MIN:MAX)"
    if strays:
        groups = count(len(strays), "group")
        flags = listing([str(group.limits) for group in strays])
        yield f"{groups} of its --nodes flags ({flags}) matched no pool's name (--pool)"
