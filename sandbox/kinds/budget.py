"""PodDisruptionBudget."""

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document, field_at
from sandbox.kinds.kind import Kind, Ref
from sandbox.kinds.metadata import given, head, owner_references, read_operator
from sandbox.kinds.pod_spec.selectors import read_selector, selector_data
from sandbox.kinds.portion import Portion, parse_portion, portion_data
from sandbox.model.selectors import Selector
from sandbox.model.value import Value


class BudgetStatus(Value):
    """What a real cluster's controller has said of it."""

    allowed: int
    sync_failed: bool = False


class Budget(Value):
    ref: Ref
    selector: Selector | None
    min_available: Portion | None = None
    max_unavailable: Portion | None = None
    always_allow: bool = False  # a running pod that is not Ready may always be evicted
    reported: BudgetStatus | None = None
    owner: Ref | None = None  # an operator, which would undo a change

    @property
    def needs_scale(self) -> bool:
        """Whether it is counted against its pods' owners' replicas, and not against the pods."""
        if self.min_available:
            return self.min_available.is_percent
        return self.max_unavailable is not None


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
        always_allow=spec.data.get("unhealthyPodEvictionPolicy") == "AlwaysAllow",
        owner=read_operator(document, ref),
        reported=_read_status(document.data.get("status")),
    )


def _read_status(status: object) -> BudgetStatus | None:
    """`kubectl create --dry-run` prints a status of zeros, which no controller wrote."""
    allowed = field_at(status, "disruptionsAllowed")
    signs = ("observedGeneration", "conditions", "expectedPods")
    if type(allowed) is not int or not any(field_at(status, key) for key in signs):
        return None
    return BudgetStatus(max(0, allowed), "SyncFailed" in str(field_at(status, "conditions")))


def _status_data(status: BudgetStatus) -> Document:
    data: Document = {"observedGeneration": 1, "disruptionsAllowed": status.allowed}
    if status.sync_failed:
        condition = {"type": "DisruptionAllowed", "status": "False", "reason": "SyncFailed"}
        data["conditions"] = [condition]
    return data


def _write(budget: Budget) -> Document:
    spec = given(
        minAvailable=portion_data(budget.min_available),
        maxUnavailable=portion_data(budget.max_unavailable),
    )
    spec["selector"] = selector_data(budget.selector)
    if budget.always_allow:
        spec["unhealthyPodEvictionPolicy"] = "AlwaysAllow"
    document = head(budget.ref, ownerReferences=owner_references(budget.owner)) | {"spec": spec}
    if budget.reported:
        document["status"] = _status_data(budget.reported)
    return document


BUDGET = Kind(
    "PodDisruptionBudget",
    "policy/v1",
    short="pdb",
    older_versions=("policy/v1beta1",),
    read=_read,
    write=_write,
)
