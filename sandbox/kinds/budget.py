"""PodDisruptionBudget."""

from typing import NamedTuple

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref
from sandbox.kinds.metadata import given, head
from sandbox.kinds.pod_spec.selectors import read_selector, selector_data
from sandbox.kinds.portion import Portion, parse_portion, portion_data
from sandbox.model.selectors import Selector


class Budget(NamedTuple):
    ref: Ref
    selector: Selector | None
    min_available: Portion | None = None
    max_unavailable: Portion | None = None


def _read(document: Fields, ref: Ref) -> Budget:
    spec = document.child("spec")
    spec.only(("selector", "minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy"))
    if "minAvailable" in spec and "maxUnavailable" in spec:
        spec.error("maxUnavailable", "give minAvailable or maxUnavailable, not both")
    return Budget(
        ref,
        min_available=spec.parsed("minAvailable", parse_portion, None),
        max_unavailable=spec.parsed("maxUnavailable", parse_portion, None),
        selector=read_selector(spec, "selector"),
    )


def _write(budget: Budget) -> Document:
    spec = given(
        minAvailable=portion_data(budget.min_available),
        maxUnavailable=portion_data(budget.max_unavailable),
    )
    spec["selector"] = selector_data(budget.selector)
    return head(budget.ref) | {"spec": spec}


BUDGET = Kind(
    "PodDisruptionBudget",
    "policy/v1",
    short="pdb",
    older_versions=("policy/v1beta1",),
    read=_read,
    write=_write,
)
