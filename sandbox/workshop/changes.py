"""What edits have changed, whichever way they were made.

A key, a form, a patch, pasted YAML and a client of the API can all make the same change, and a
command's name says little about it. So each object is compared before and after.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sandbox import commands
from sandbox.commands import Apply, Command, Refused, Write
from sandbox.documents.store import Document, field_at
from sandbox.kinds import NODE, POD, Load, Pool, Ref, Workload, node_ref, pool_ref
from sandbox.kinds.writing import written
from sandbox.kubectl.wording import words_of
from sandbox.model.value import replace
from sandbox.scenario.pools import pool_data
from sandbox.schema.defaults import with_defaults
from sandbox.simulation.simulation import Simulation
from sandbox.workshop.formats import Action

Path = tuple[str, ...]  # the keys that lead to a field

# A field is named without these steps in front, so `replicas` and `nodeSelector` stand alone.
_WRAPPERS = ("spec", "template", "metadata", "jobTemplate")
_CONTAINERS = ("containers", "initContainers")
_BOOKKEEPING = (
    "annotations.kubectl.kubernetes.io/last-applied-configuration",
    "annotations.kubernetes.io/change-cause",
    "annotations.deployment.kubernetes.io/revision",
)
_DOING = {
    Action.CREATE: "Adding {}",
    Action.DELETE: "Deleting {}",
    Action.DRAIN: "Cordoning or draining {}",
    Action.RESIZE: "Resizing {} by hand",
}


class Change(NamedTuple):
    object: Ref | None  # None for the autoscaler, whose fields are its settings
    field: str = ""
    action: Action | None = None
    of_the_game: str = ""  # the line of a command that no lesson allows, such as a fault
    edit: int = 0  # the number of the edit that made it, from 0

    def __str__(self) -> str:
        if self.of_the_game:
            return f"`{self.of_the_game}`"
        if self.action:
            return _DOING[self.action].format(self.object)
        if self.object is None:
            return f"Changing {self.field}"
        return f"Changing {self.field} of {self.object}"


class Replayed(NamedTuple):
    command: Command
    before: Simulation
    after: Simulation
    edit: int


def replayed(simulation: Simulation) -> Iterator[Replayed]:
    """Each command that has been carried out so far, between two copies of the cluster."""
    history = simulation.history
    for number, edit in enumerate(history.branch.edits[: history.applied]):
        before = simulation.fork()
        before.history.seek(edit.moment, applied=number)
        for command in edit.commands:
            after = before.fork()
            try:
                after.submit([command])
            except Refused:  # it was saved under another version of the lesson, and did nothing
                continue
            yield Replayed(command, before, after, number)
            before = after


def changes_in(simulation: Simulation) -> list[Change]:
    """In order, and also those that a later edit took back: they may have had their effect."""
    return [
        change._replace(edit=step.edit)
        for step in replayed(simulation)
        for change in _changes_by(step.command, step.before, step.after)
    ]


def _changes_by(command: Command, before: Simulation, after: Simulation) -> list[Change]:
    match command:
        case commands.SetSetting(name=name, pool=""):
            return [Change(None, name)]
        case commands.SetSetting(name=name, pool=pool):
            return [Change(pool_ref(pool), f"settings.{name}")]
        case commands.SetPool(name=name, nodes=nodes):
            changes = _differences(pool_ref(name), before, after)
            if nodes is not None:
                changes.append(Change(pool_ref(name), action=Action.RESIZE))
            return changes
        case commands.Cordon(node=node) | commands.Drain(node=node):
            return [Change(node_ref(node), action=Action.DRAIN)]
        case commands.SetTaints(node=node):
            return [Change(node_ref(node), "taints")]
        case commands.Evict(ref) if node := _cordoned_node_of(ref, before):
            return [Change(node_ref(node), action=Action.DRAIN)]
        case commands.Delete(ref) | commands.Evict(ref):
            return [Change(ref, action=Action.DELETE)]
        case Apply(item=item) if _makes_a_pod_anew(command, before):
            return [Change(item.ref, action=Action.DELETE)]
        case Apply(item=item):
            return _differences(item.ref, before, after)
        case commands.Scale(ref) | commands.SetResources(ref):
            return _differences(ref, before, after)
        case commands.Patch(ref) | commands.Mark(ref):
            return _differences(ref, before, after)
    return [Change(None, of_the_game=words_of(command))]


def _cordoned_node_of(pod_ref: Ref, simulation: Simulation) -> str:
    """kubectl's own drain is a cordon and then an eviction for each pod."""
    cluster = simulation.view.cluster
    pod = cluster.pods.get(pod_ref.key)
    if pod and pod.node and cluster.nodes[pod.node].cordoned:
        return pod.node
    return ""


def _makes_a_pod_anew(command: Apply, before: Simulation) -> bool:
    ref = command.item.ref
    return ref.is_a(POD) and not isinstance(command, Write) and before.lookup(ref) is not None


def _differences(ref: Ref, before: Simulation, after: Simulation) -> list[Change]:
    old, new = _decisive(ref, before), _decisive(ref, after)
    if old is None:
        return [Change(ref, action=Action.CREATE)]
    if new is None:
        return [Change(ref, action=Action.DELETE)]

    paths = list(_differing(old, new))
    fields = list(map(_field_name, _without_admissions_own(paths, ref, before, after)))
    # A field that decides nothing, such as an environment value, still replaces every pod.
    if not any(map(_is_in_template, paths)) and _has_new_template(ref, before, after):
        fields.append("template")
    return [_change_of(ref, field) for field in dict.fromkeys(fields) if field not in _BOOKKEEPING]


def _without_admissions_own(
    paths: list[Path], ref: Ref, before: Simulation, after: Simulation
) -> list[Path]:
    """A client sends back what admission added, such as a dropped capability, with its change."""
    old, new = _as_admitted(ref, before), _as_admitted(ref, after)
    if old is None or new is None:
        return paths
    telling = {_field_name(path).partition(".")[0] for path in _differing(old, new)}
    telling.add("resources")  # to ask for less is a change, even if it is rounded up again
    return [path for path in paths if _field_name(path).partition(".")[0] in telling]


def _as_admitted(ref: Ref, simulation: Simulation) -> Document | None:
    item = simulation.lookup(ref)
    if not isinstance(item, Workload) or not simulation.view.state.rule_set.is_autopilot:
        return None
    template = simulation.admission_of(item).template
    if template is None:
        return None
    return with_defaults(written(replace(item, template=template)))


def _change_of(ref: Ref, field: str) -> Change:
    if ref.is_a(NODE) and field == "unschedulable":
        return Change(ref, action=Action.DRAIN)
    return Change(ref, field)


def _decisive(ref: Ref, simulation: Simulation) -> Document | None:
    """What is modelled, with its defaults, which a client of the API sends back with its change."""
    item = simulation.lookup(ref)
    if item is None:
        return None
    if isinstance(item, Pool):
        return pool_data(item)
    if isinstance(item, Load) or not ref.row.write:
        return simulation.manifest_of(item)
    return with_defaults(written(item))


def _has_new_template(ref: Ref, before: Simulation, after: Simulation) -> bool:
    if ref not in before.view.cluster.workloads:
        return False
    old, new = with_defaults(before.manifest(ref)), with_defaults(after.manifest(ref))
    return any(map(_is_in_template, _differing(old, new)))


def _is_in_template(path: Path) -> bool:
    """Resources aside, as they are always modelled."""
    return "template" in path and "resources" not in path


def _differing(old: Any, new: Any, path: Path = ()) -> Iterator[Path]:
    if old == new:
        return
    are_lists = isinstance(old, list) and isinstance(new, list)
    if are_lists and path[-1] in _CONTAINERS and _names(old) == _names(new):
        for one, other in zip(old, new, strict=True):
            yield from _differing(one, other, path)
    elif isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        old, new = old or {}, new or {}
        for key in {**old, **new}:
            yield from _differing(old.get(key), new.get(key), (*path, key))
    else:
        yield path


def _names(containers: list[Document]) -> list[str]:
    return [field_at(container, "name") for container in containers]


def _field_name(path: Path) -> str:
    """Such as `resources.requests.cpu`, for any container. To add one is to change `containers`."""
    steps = list(path)
    while len(steps) > 1 and steps[0] in (*_WRAPPERS, *_CONTAINERS):
        del steps[0]
    return ".".join(steps)
