"""A file of prices, in and out. What it leaves out keeps its list price."""

import math
from typing import Any

from sandbox.catalog.prices import LIST_PRICES, Prices, Rate
from sandbox.documents.fields import Fields
from sandbox.documents.problems import Findings
from sandbox.documents.versions import API_VERSION, own_kind
from sandbox.kinds.read import read_documents
from sandbox.model.frozen import FrozenMap
from sandbox.model.text import closest


def _dollars(text: str) -> float:
    try:
        if math.isfinite(amount := float(text)) and amount >= 0:
            return amount
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a price; write dollars an hour, such as 0.0445")


def _rate(fields: Fields) -> Rate:
    fields.only(Rate._fields)
    fields.need(*Rate._fields)
    return Rate(*(fields.parsed(name, _dollars, 0.0) for name in Rate._fields))


def _rates(spec: Fields, key: str, usual: FrozenMap[str, Rate]) -> FrozenMap[str, Rate]:
    fields = spec.child(key)
    for name in fields.data:
        # A name of the user's own is welcome, but a near miss would leave the list price in force.
        if name not in usual and (near := closest(name, usual, 0.9)):
            fields.warn(name, f"no list price has this name; did you mean {near}?")
    return usual.changed({name: _rate(fields.child(name)) for name in fields.data})


def read_prices(document: Fields) -> Prices:
    document.need("spec")
    spec = document.child("spec")
    spec.only(("source", "pods", "storageGib", "families", "machines", "standIn"))
    machines = spec.child("machines")
    machines.need(*machines.data)
    return Prices(
        spec.parsed("source", str, f"the prices in {document.file}"),
        _rates(spec, "pods", LIST_PRICES.pods),
        spec.parsed("storageGib", _dollars, LIST_PRICES.storage_gib),
        _rates(spec, "families", LIST_PRICES.families),
        LIST_PRICES.machines.changed(
            {name: machines.parsed(name, _dollars, 0.0) for name in machines.data}
        ),
        _rate(spec.child("standIn")) if "standIn" in spec else LIST_PRICES.stand_in,
    )


def load_prices(path: str | None, findings: Findings | None = None) -> Prices:
    """Errors are raised; warnings are left in `findings`."""
    findings = findings or Findings()
    found: list[Prices] = []
    for document in read_documents([path] if path else [], findings):
        if own_kind(document) != "Prices":
            document.error(
                "kind", f"a file of prices has apiVersion: {API_VERSION} and kind: Prices"
            )
        elif found:
            document.error("kind", "a second Prices document; put all the prices in one")
        else:
            found.append(read_prices(document))
    findings.check()
    return found[0] if found else LIST_PRICES


def prices_document(prices: Prices) -> dict[str, Any]:
    spec = {
        "source": prices.source,
        "pods": {name: rate._asdict() for name, rate in prices.pods.items()},
        "storageGib": prices.storage_gib,
        "families": {name: rate._asdict() for name, rate in prices.families.items()},
        "machines": dict(prices.machines),
        "standIn": prices.stand_in._asdict(),
    }
    return {"apiVersion": API_VERSION, "kind": "Prices", "spec": spec}
