"""`kubectl patch`: a JSON object merged into an object's manifest."""

import json
from typing import Any

from sandbox.commands import Patch, Refused
from sandbox.documents.problems import BadInput
from sandbox.kinds import Held, Other
from sandbox.kinds.read import read_object
from sandbox.kinds.write import manifest

_MERGED_BY_NAME = ("containers", "initContainers", "volumes")


def patched(item: Held, command: Patch) -> Held:
    try:
        result = read_object(_merged(manifest(item), json.loads(command.patch), command.strategic))
    except (BadInput, KeyError) as error:
        raise Refused(f"the patched {item.ref} is not valid: {error}") from None
    if isinstance(result, Other) or result.ref != item.ref:
        raise Refused("a patch cannot rename an object")
    return result


def _merged(base: Any, patch: Any, strategic: bool) -> Any:
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        elif strategic and key in _MERGED_BY_NAME and _all_named(value):
            by_name = {entry["name"]: entry for entry in result.get(key, ())}
            by_name |= {
                entry["name"]: _merged(by_name.get(entry["name"]), entry, strategic)
                for entry in value
            }
            result[key] = list(by_name.values())
        else:
            result[key] = _merged(result.get(key), value, strategic)
    return result


def _all_named(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(e, dict) and isinstance(e.get("name"), str) for e in value
    )
