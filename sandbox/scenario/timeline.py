"""Commands as a file holds them: the entries of a timeline, a workspace or a lesson's solution."""

from pathlib import Path
from typing import Any

from sandbox import commands
from sandbox.commands import Command, Fault
from sandbox.documents.fields import Fields
from sandbox.engine.faults import check_fault
from sandbox.kinds import MOST_PODS, Other, Ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kinds.read import ObjectReader
from sandbox.kinds.write import manifest
from sandbox.kubectl.parsing import parse
from sandbox.kubectl.wording import words_of
from sandbox.scenario.loads import load_data, read_load
from sandbox.scenario.pools import pool_data, read_pool

# Each verb, with the other fields that its entry may have.
VERBS = {
    "scale": ("replicas",),
    "apply": (),
    "delete": (),
    "finish": (),
    "fault": ("pool", "node", "zone", "machine", "until"),
    "nodePool": (),
    "load": (),
    "do": (),
}
_NOWHERE = Ref("Pod", "", "")


def read_entry(fields: Fields, folder: Path | None, others: tuple[str, ...] = ()) -> list[Command]:
    verbs = [verb for verb in VERBS if verb in fields]
    if len(verbs) != 1:
        fields.only((*others, *VERBS, *(key for keys in VERBS.values() for key in keys)))
        fields.error("", f"an entry has exactly one of {', '.join(VERBS)}")
        return []
    verb = verbs[0]
    fields.only((*others, verb, *VERBS[verb]))
    match verb:
        case "scale":
            fields.need("replicas")
            return [
                commands.Scale(
                    fields.parsed(verb, Ref.parse, _NOWHERE),
                    fields.integer("replicas", most=MOST_PODS),
                )
            ]
        case "delete" | "finish":
            return [
                (commands.Delete if verb == "delete" else commands.Finish)(
                    fields.parsed(verb, Ref.parse, _NOWHERE)
                )
            ]
        case "fault":
            return [_fault(fields)]
        case "nodePool":
            if "nodes" in fields.child(verb):
                fields.child(verb).error(
                    "nodes",
                    "only a pool at the start has this; later, use: do: pool NAME --nodes=N",
                )
            return [commands.Apply(read_pool(fields.child(verb))[0])]
        case "load":
            return [commands.Apply(read_load(fields.child(verb), folder))]
        case "do":
            return fields.parsed(verb, parse, [])
    item = ObjectReader().read(fields.child("apply"))
    if isinstance(item, Other):
        fields.warn("apply", f"the cluster holds no {item.ref.kind}, so this entry is skipped")
    return [commands.Apply(item)] if item and not isinstance(item, Other) else []


def _fault(fields: Fields) -> Fault:
    until_s = fields.duration("until") if "until" in fields else None
    kind, pool, node, zone, machine = map(fields.text, ("fault", "pool", "node", "zone", "machine"))
    fault = Fault(kind, pool, node, zone, machine, until_s)
    if until_s is not None and until_s <= fields.duration("at"):
        fields.error("until", "must be later than at: it is a moment, not a length")
    try:
        check_fault(fault)
    except ValueError as error:
        fields.error("fault", str(error))
    return fault


def read_timeline(holder: Fields, key: str, folder: Path | None) -> tuple[tuple[int, Command], ...]:
    entries = []
    for fields in holder.each(key):
        fields.need("at")
        entries += [
            (fields.duration("at"), command) for command in read_entry(fields, folder, ("at",))
        ]
    return tuple(sorted(entries, key=lambda entry: entry[0]))


def entry_data(command: Command) -> dict[str, Any]:
    if not isinstance(command, commands.Apply):
        return {"do": words_of(command)}
    if isinstance(command.item, Pool):
        return {"nodePool": pool_data(command.item)}
    return (
        {"load": load_data(command.item)}
        if isinstance(command.item, Load)
        else {"apply": manifest(command.item)}
    )
