"""What all workloads share: a pod template, and the reading and writing of the spec around it."""

from enum import StrEnum
from typing import Self, TypedDict

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Ref
from sandbox.kinds.metadata import (
    METADATA_READ,
    METADATA_UNREAD,
    given,
    head,
    owner_references,
    read_annotations,
    read_owner,
    words,
)
from sandbox.kinds.pod_spec.selectors import read_selector, selector_data
from sandbox.kinds.pod_spec.spec import read_spec, spec_data
from sandbox.kinds.portion import Portion, parse_portion, portion_data
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, Labels
from sandbox.model.pod import PodSpec, Template
from sandbox.model.selectors import Selector
from sandbox.model.value import Value, replace

# One list serves every controller: a field of another kind's spec is passed over, not refused.
_SPEC_READ = words(
    "replicas selector template strategy updateStrategy podManagementPolicy volumeClaimTemplates"
    " parallelism completions suspend schedule concurrencyPolicy jobTemplate paused"
)
_SPEC_UNREAD = words(
    "minReadySeconds revisionHistoryLimit progressDeadlineSeconds serviceName ordinals"
    " persistentVolumeClaimRetentionPolicy activeDeadlineSeconds backoffLimit backoffLimitPerIndex"
    " completionMode managedBy manualSelector maxFailedIndexes podFailurePolicy"
    " podReplacementPolicy successPolicy ttlSecondsAfterFinished timeZone startingDeadlineSeconds"
    " successfulJobsHistoryLimit failedJobsHistoryLimit"
)
_SPEC_MISPLACED = dict.fromkeys(
    words("containers resources nodeSelector tolerations affinity volumes priorityClassName"),
    "template.spec",
)
_TEMPLATE_READ = words("metadata spec")
_TEMPLATE_UNREAD = words("apiVersion kind")
_TEMPLATE_MISPLACED = {"containers": "spec", "labels": "metadata"}
_TOP_FIELDS = words("apiVersion kind metadata spec status")


class Workload(Value):
    """Anything that carries a pod spec, a Pod included. Its template is as asked, not admitted."""

    ref: Ref
    template: Template
    labels: Labels = EMPTY
    annotations: Labels = EMPTY
    owner: Ref | None = None
    node_name: str = ""

    @property
    def pod_count(self) -> int:
        """How many pods it asks for at a time. A DaemonSet asks for one on each node."""
        return 1

    def with_pod_count(self, count: int) -> Self:
        """Itself, for a kind whose number of pods cannot be set."""
        return self

    def with_spec(self, spec: PodSpec) -> Self:
        return replace(self, template=self.template._replace(spec=spec))

    @property
    def one_off(self) -> bool:
        """Whether its pods finish, and are not started again."""
        return False

    @property
    def managed(self) -> bool:
        """Whether it is the provider's own, and so skips admission."""
        return "true" in (self.labels.get(keys.MANAGED), self.template.labels.get(keys.MANAGED))


class Replicated(Workload):
    """A workload that keeps a number of pods running."""

    replicas: int = 1
    selector: Selector | None = None
    min_ready_s: int = 0  # how long a pod must have been Ready to count as available

    @property
    def pod_count(self) -> int:
        return self.replicas

    def with_pod_count(self, count: int) -> Self:
        return replace(self, replicas=count)


class Strategy(StrEnum):
    """How a change of template reaches the running pods."""

    ROLLING_UPDATE = "RollingUpdate"
    RECREATE = "Recreate"
    ON_DELETE = "OnDelete"


class Rollout(Value):
    strategy: Strategy = Strategy.ROLLING_UPDATE
    max_surge: Portion | None = None  # None leaves it to the kind's default
    max_unavailable: Portion | None = None


DEFAULT_ROLLOUT = Rollout()
_BLANK = Template(PodSpec(()))


class Common(TypedDict):
    """The fields of `Workload`, for a subclass's reader to pass on."""

    ref: Ref
    template: Template
    labels: Labels
    annotations: Labels
    owner: Ref | None
    node_name: str


def read_head(document: Fields, ref: Ref) -> Common:
    """All but the template and its node, which are left blank."""
    document.only(_TOP_FIELDS)
    metadata = document.child("metadata")
    common = Common(
        ref=ref,
        template=_BLANK,
        labels=metadata.labels(),
        annotations=read_annotations(metadata),
        owner=read_owner(metadata, ref.namespace),
        node_name="",
    )
    document.need("spec")
    return common


def read_controller(document: Fields, ref: Ref) -> tuple[Common, Fields]:
    """What every controller has, and its spec, for the rest."""
    common = read_head(document, ref)
    spec = document.child("spec")
    read_template_into(common, spec)
    return common, spec


def check_spec(spec: Fields) -> None:
    spec.mostly(_SPEC_READ, _SPEC_UNREAD, _SPEC_MISPLACED)


def read_template_into(common: Common, spec: Fields) -> None:
    check_spec(spec)
    holder = spec.child("template")
    if not spec.need("template"):
        return
    holder.mostly(_TEMPLATE_READ, _TEMPLATE_UNREAD, _TEMPLATE_MISPLACED)
    metadata = holder.child("metadata")
    metadata.mostly(METADATA_READ, METADATA_UNREAD)
    pod_spec = holder.child("spec")
    common["template"] = Template(
        read_spec(pod_spec), metadata.labels(), read_annotations(metadata)
    )
    common["node_name"] = pod_spec.text("nodeName")


def read_pod_selector(spec: Fields, template: Template) -> Selector | None:
    if "template" not in spec:  # that has been reported, and is the cause
        return None
    if "selector" not in spec and not template.labels:
        message = "no selector and no pod labels; kubectl needs both, unless Kustomize adds them"
        spec.warn("selector", message)
        return None
    if not spec.need("selector"):
        return None
    selector = read_selector(spec, "selector")
    check_selects(spec, selector, template)
    return selector


def check_selects(spec: Fields, selector: Selector | None, template: Template) -> None:
    if selector and not selector.matches(template.labels):
        spec.error("selector", "the selector does not match the template's labels")


def read_rollout(spec: Fields, key: str) -> Rollout:
    if key not in spec:
        return DEFAULT_ROLLOUT
    fields = spec.child(key)
    rolling = fields.child("rollingUpdate")
    return Rollout(
        strategy=Strategy(fields.choice("type", tuple(Strategy), Strategy.ROLLING_UPDATE)),
        max_surge=rolling.parsed("maxSurge", parse_portion, None),
        max_unavailable=rolling.parsed("maxUnavailable", parse_portion, None),
    )


def read_count(spec: Fields, key: str) -> int | None:
    """A bad one is only a warning, and counts as absent: files that have one have always opened."""
    if key not in spec:
        return None
    with spec.findings.forgiving():
        count = spec.integer(key, default=-1)
    return count if count >= 0 else None


def read_min_ready_s(spec: Fields) -> int:
    return read_count(spec, "minReadySeconds") or 0


def controller_head(workload: Workload) -> Document:
    return head(
        workload.ref,
        labels=dict(workload.labels),
        annotations=dict(workload.annotations),
        ownerReferences=owner_references(workload.owner),
    )


def template_data(workload: Workload) -> Document:
    template = workload.template
    metadata = given(labels=dict(template.labels), annotations=dict(template.annotations))
    return given(metadata=metadata, spec=spec_data(template.spec, workload.node_name))


def pod_selector_data(selector: Selector | None, template: Template) -> Document:
    """The `selector` field. A workload that was given none selects its template's labels."""
    if selector is None and not template.labels:
        return {}
    return {"selector": selector_data(selector or Selector.of(template.labels))}


def replicated_document(workload: Replicated, **own_fields: object) -> Document:
    spec = {
        "replicas": workload.replicas,
        **pod_selector_data(workload.selector, workload.template),
        **given(minReadySeconds=workload.min_ready_s or None, **own_fields),
        "template": template_data(workload),
    }
    return controller_head(workload) | {"spec": spec}


def rollout_data(rollout: Rollout) -> Document:
    data = {}
    if rollout.strategy is not Strategy.ROLLING_UPDATE:
        data["type"] = rollout.strategy.value
    rolling = given(
        maxSurge=portion_data(rollout.max_surge),
        maxUnavailable=portion_data(rollout.max_unavailable),
    )
    return data | given(rollingUpdate=rolling)
