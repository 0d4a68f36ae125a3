"""Operators' pods, from a table of paths into their custom resources.

No operator runs here. A built-in workload, owned by the resource, stands in for what it would make.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sandbox.documents.fields import Fields
from sandbox.documents.problems import Findings
from sandbox.documents.store import Document, field_at
from sandbox.kinds.custom_resources import CustomResource, whole_number
from sandbox.kinds.kind import Ref
from sandbox.kinds.metadata import read_annotations
from sandbox.kinds.pod_spec.spec import read_spec
from sandbox.kinds.unmodelled.spellings import own_labels, spelt_out
from sandbox.kinds.workloads.deployment import DEPLOYMENT, Deployment
from sandbox.kinds.workloads.stateful_set import STATEFUL_SET, StatefulSet
from sandbox.kinds.workloads.workload import Workload
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Template
from sandbox.model.selectors import Selector
from sandbox.model.value import Value

Path = tuple[str, ...]

_PLACEMENT = ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints")


class Operator(Value):
    """One set of pods. A resource that makes several sets has several rows."""

    group: str
    kind: str
    replicas: Path = ("spec", "replicas")
    default_replicas: int = 1
    times: Path = ()  # a second count that multiplies the first, such as shards
    template: Path = ()  # a whole pod template; without one, the next two make the pod
    resources: Path = ("spec", "resources")
    placement: Path = ()  # what holds a nodeSelector, tolerations and their like
    stateful: bool = False
    name: str = "{name}"  # of the workload


def _monitoring(kind: str, name: str) -> Operator:
    return Operator(
        "monitoring.coreos.com",
        kind,
        times=("spec", "shards"),
        placement=("spec",),
        stateful=True,
        name=name,
    )


def _strimzi(kind: str, name: str, *part: str) -> Operator:
    """A Kafka that has node pools gives no replicas of its own."""
    return Operator(
        "kafka.strimzi.io",
        kind,
        replicas=("spec", *part, "replicas"),
        default_replicas=0 if part else 1,
        resources=("spec", *part, "resources"),
        placement=("spec", *part, "template", "pod"),
        stateful=True,
        name=name,
    )


_TEMPLATE = ("spec", "template")

OPERATORS = (
    _monitoring("Prometheus", "prometheus-{name}"),
    _monitoring("PrometheusAgent", "prom-agent-{name}"),
    _monitoring("Alertmanager", "alertmanager-{name}"),
    _monitoring("ThanosRuler", "thanos-ruler-{name}"),
    Operator(
        "postgresql.cnpg.io",
        "Cluster",
        replicas=("spec", "instances"),
        placement=("spec", "affinity"),
        stateful=True,
    ),
    _strimzi("KafkaNodePool", "{name}"),
    _strimzi("Kafka", "{name}-kafka", "kafka"),
    _strimzi("Kafka", "{name}-zookeeper", "zookeeper"),
    _strimzi("KafkaConnect", "{name}-connect"),
    _strimzi("KafkaMirrorMaker2", "{name}-mirrormaker2"),
    Operator(
        "keda.sh",
        "ScaledJob",
        replicas=("spec", "minReplicaCount"),
        default_replicas=0,
        template=("spec", "jobTargetRef", "template"),
    ),
    Operator(
        "serving.knative.dev",
        "Service",
        replicas=(*_TEMPLATE, "metadata", "annotations", "autoscaling.knative.dev/min-scale"),
        template=_TEMPLATE,
    ),
    Operator("argoproj.io", "Rollout", template=_TEMPLATE),
)


class Owners:
    """The custom resources that the input's workloads and pods name as their owners."""

    def __init__(self, workloads: Iterable[Workload] = ()) -> None:
        self._names: dict[str, set[str]] = {}  # by namespace
        for workload in workloads:
            self.add(workload)

    def add(self, workload: Workload) -> None:
        # An owner that was inferred from its pods has the custom kind itself.
        for ref in (workload.owner, workload.ref):
            if ref and not ref.row.modelled:
                self._names.setdefault(ref.namespace, set()).add(ref.name)

    def has_pods(self, resource: Ref) -> bool:
        """Operators often own their pods through a further object, named after the resource."""
        names = self._names.get(resource.namespace, ())
        return any(f"-{resource.name}-" in f"-{name}-" for name in names)


def rows_for(identity: tuple[str, str], own: Sequence[Operator]) -> list[Operator]:
    """A user's own rows for a kind take the place of ours."""
    for table in (own, OPERATORS):
        if rows := [row for row in table if (row.group, row.kind) == identity]:
            return rows
    return []


def replicas_by(row: Operator, document: Document) -> int:
    replicas = whole_number(field_at(document, *row.replicas), row.default_replicas)
    if row.times:
        return replicas * whole_number(field_at(document, *row.times), 1)
    return replicas


def missed_paths(
    resource: CustomResource, document: Document, own: Sequence[Operator]
) -> Iterator[str]:
    """A message for each path of a user's own rows that leads to nothing, as when misspelt."""
    for row in own:
        if (row.group, row.kind) == resource.identity:
            for path in (row.replicas, row.template or row.resources):
                if field_at(document, *path) is None:
                    yield f"{resource.ref} has no {'.'.join(path)}, which the Operators file names"


def stand_ins(
    resource: CustomResource,
    document: Document,
    own: Sequence[Operator],
    siblings: Iterable[Document],
) -> Iterator[Workload]:
    """A kind that no row knows is taken for a Deployment, if it has the two fields of one."""
    document = spelt_out(document, siblings)
    rows = rows_for(resource.identity, own)
    if not rows:
        rows = [Operator(*resource.identity, default_replicas=0, template=_TEMPLATE)]
    for row in rows:
        name = row.name.replace("{name}", resource.ref.name)
        replicas = replicas_by(row, document)
        template = _template(row, document, name) if replicas else None
        if template:
            yield _workload(row, resource.ref, name=name, template=template, replicas=replicas)


def _workload(
    row: Operator, owner: Ref, *, name: str, template: Template, replicas: int
) -> Workload:
    common: dict[str, Any] = {
        "template": template,
        "annotations": FrozenMap({keys.STANDS_IN: "true"}),
        "owner": owner,
        "replicas": replicas,
        "selector": Selector.of(template.labels),
    }
    if row.stateful:
        return StatefulSet(Ref(STATEFUL_SET.name, owner.namespace, name), ordered=False, **common)
    return Deployment(Ref(DEPLOYMENT.name, owner.namespace, name), **common)


def _template(row: Operator, document: Document, name: str) -> Template | None:
    """None if what the paths lead to does not read as a pod."""
    given = field_at(document, *row.template) if row.template else _put_together(row, document)
    containers = field_at(given, "spec", "containers")
    if not isinstance(containers, list) or not all(isinstance(each, dict) for each in containers):
        return None
    # Operators fill these in.
    named = [{"name": f"app-{n}", "image": "app"} | each for n, each in enumerate(containers, 1)]

    trial = Findings()
    holder = Fields(given | {"spec": given["spec"] | {"containers": named}}, "", trial)
    metadata = holder.child("metadata")
    labels = metadata.labels() or FrozenMap(own_labels(name))
    template = Template(read_spec(holder.child("spec")), labels, read_annotations(metadata))
    return None if trial.errors else template


def _put_together(row: Operator, document: Document) -> Document:
    spec = {"containers": [{"name": "app", "resources": field_at(document, *row.resources)}]}
    if row.placement:
        spec |= {key: field_at(document, *row.placement, key) for key in _PLACEMENT}
    return {"spec": spec}
