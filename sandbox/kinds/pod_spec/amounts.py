"""Amounts of resources: a container's requests and limits, and a node's capacity."""

from collections.abc import Mapping
from functools import partial

from sandbox.documents.fields import Fields
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.pod import Amounts
from sandbox.model.quantity import GPU, SIZED, Amount, format_amount, parse_amount, surprise
from sandbox.model.resources import Resources
from sandbox.model.text import closest


def read_resources(holder: Fields) -> tuple[Amounts, Amounts]:
    """The requests and the limits of a container, or of a whole pod."""
    if "resources" not in holder:
        return EMPTY, EMPTY

    fields = holder.child("resources")
    for key in fields.data:
        if key in SIZED:
            fields.error(key, "unknown field here; it belongs under requests or limits")
        elif key not in ("requests", "limits", "claims"):
            near = closest(key, ("requests", "limits"), 0)
            fields.error(key, f"unknown field; did you mean {near}?")

    requests = read_amounts(fields, "requests")
    limits = read_amounts(fields, "limits")
    for name, amount in requests.items():
        if is_extended(name) and limits.get(name) != amount:
            message = "an extended resource needs a limit equal to its request"
            fields.child("requests").error(name, message)
    return requests, limits


def read_amounts(holder: Fields, key: str, of_node: bool = False) -> Amounts:
    """A node may offer a resource of any name."""
    if key not in holder:
        return EMPTY

    fields = holder.child(key)
    amounts: dict[str, Amount] = {}
    for name, value in fields.data.items():
        if value is None:
            continue
        if not (of_node or name in SIZED or is_extended(name) or name.startswith("hugepages-")):
            fields.error(name, _unknown_resource(name))
            continue
        amount = fields.parsed(name, partial(parse_amount, name), None)
        if amount is None:
            continue
        if amount.denominator != 1 and is_extended(name):
            fields.error(name, "an extended resource comes in whole units")
        elif warning := surprise(name, str(value)):
            fields.warn(name, warning)
        amounts[name] = amount
    return FrozenMap(amounts)


def is_extended(resource: str) -> bool:
    return "/" in resource


def _unknown_resource(name: str) -> str:
    message = "not a resource that Kubernetes knows"
    if name.lower() == "gpu":
        return f"{message}; did you mean {GPU}?"
    if near := closest(name, SIZED, 0.5):
        return f"{message}; did you mean {near}?"
    return message


def amounts_data(amounts: Mapping[str, Amount]) -> dict[str, str]:
    return {name: format_amount(name, amount) for name, amount in amounts.items()}


def resources_data(resources: Resources) -> dict[str, str]:
    return amounts_data({name: amount for name, amount in resources.amounts().items() if amount})
