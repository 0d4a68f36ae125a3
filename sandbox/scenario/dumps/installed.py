"""The Cluster Autoscaler that is in a dump: its version and its flags."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from sandbox.autoscalers.settings import SETTINGS, check_setting
from sandbox.documents.fields import Fields
from sandbox.kinds import MOST_NODES, Workload
from sandbox.kinds.read_workload import template_path
from sandbox.model.text import count, listing


class Installed(NamedTuple):
    """What the cluster's own autoscaler was started with."""

    name: str
    minor: int | None
    settings: dict[str, str]
    limits: dict[str, tuple[int, int]]  # by node group
    unread: tuple[str, ...] = ()  # the names of its other flags
    unreadable: tuple[str, ...] = ()  # those that matter, but whose value is such as $(VARIABLE)


def installed_autoscaler(workload: Workload, document: Fields) -> Installed | None:
    for index, container in enumerate(workload.template.spec.containers):
        if "cluster-autoscaler" in container.image.rpartition("/")[2]:
            data = document.data
            for step in template_path(workload.ref.kind):
                data = data[str(step)]
            written = data["spec"]["containers"][index]
            lists = (written.get(key) for key in ("command", "args"))
            version = re.search(r":v?1\.([0-9]{1,3})", container.image)
            flags = _flags(
                [str(word) for words in lists if isinstance(words, list) for word in words]
            )
            return _sorted_flags(
                Installed(str(workload.ref), int(version[1]) if version else None, {}, {}), flags
            )
    return None


def _flags(words: list[str]) -> list[tuple[str, str]]:
    try:
        words = [
            part for word in words for part in (shlex.split(word) if " --" in word else [word])
        ]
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
    unread: list[str] = []
    unreadable: list[str] = []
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
            (unreadable if name in SETTINGS or name == "nodes" else unread).append(name)
    return installed._replace(
        unread=tuple(dict.fromkeys(unread)), unreadable=tuple(dict.fromkeys(unreadable))
    )


def groups_of(pool: str, installed: Installed) -> list[str]:
    """A cloud's node groups carry the pool's name inside a longer one."""
    if pool in installed.limits:
        return [pool]
    return [
        group for group in installed.limits if re.search(rf"(^|[-/]){re.escape(pool)}(-|$)", group)
    ]


def limits_of(pool: str, installed: Installed) -> tuple[int, int] | None:
    """Zonal groups of one pool add up."""
    found = [installed.limits[group] for group in groups_of(pool, installed)]
    if not found:
        return None
    return min(sum(least for least, _ in found), MOST_NODES), min(
        sum(most for _, most in found), MOST_NODES
    )


def installed_notes(installed: Installed, pools: list[str]) -> Iterator[str]:
    flags = listing([f"{name}={value}" for name, value in installed.settings.items()], 12)
    yield f"settings come from {installed.name}: {flags or 'it leaves them at their defaults'} (--set)"
    if known := [
        f"{pool} {limits[0]}:{limits[1]}"
        for pool in pools
        if (limits := limits_of(pool, installed))
    ]:
        yield f"its --nodes flags give the limits of {listing(known, 8)} (--pool NAME=MIN:MAX)"
    if loose := installed.limits.keys() - {
        group for pool in pools for group in groups_of(pool, installed)
    }:
        limits_text = listing(
            [f"{least}:{most}" for g, (least, most) in installed.limits.items() if g in loose]
        )
        yield f"{count(len(loose), 'group')} of its --nodes flags ({limits_text}) matched no pool's name (--pool)"
    if installed.unreadable:
        yield f"the values of {listing(installed.unreadable, 8)} could not be read; defaults stand in (--set, --pool)"
    if "priority" in installed.settings.get("expander", "").split(","):
        yield "its priority expander's ConfigMap is not read, so all pools rank alike (a Scenario's nodePools)"
    if installed.unread:
        yield f"its other flags have no effect here: {', '.join(installed.unread)}"
