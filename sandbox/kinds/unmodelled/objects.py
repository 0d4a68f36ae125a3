"""Sorts the objects that are only stored: each decides nothing, or else is a gap.

Whatever no table here knows is a gap.
"""

from collections.abc import Iterable, Iterator

from sandbox.kinds.custom_resources import KEDA, VPA, CustomResource
from sandbox.kinds.kind import Object, Ref
from sandbox.kinds.metadata import words
from sandbox.kinds.namespace import Namespace
from sandbox.kinds.stored import MUTATING_WEBHOOKS, Unmodelled, Webhooks
from sandbox.kinds.unmodelled.gaps import Effect, Gap
from sandbox.kinds.unmodelled.operators import OPERATORS, Owners
from sandbox.kinds.workloads.workload import Workload
from sandbox.model import keys

ANY = "*"

# By group and kind. None says that it decides nothing. A kind's own entry beats its group's.
_EFFECTS: dict[tuple[str, str], Effect | None] = {
    **{(row.group, row.kind): Effect.MAKES_PODS for row in OPERATORS},
    VPA: Effect.RESIZES,
    KEDA: Effect.SCALES,
    ("kustomize.config.k8s.io", ANY): Effect.KUSTOMIZATION,
    ("template.openshift.io", "Template"): Effect.TEMPLATE,
    ("", "Template"): Effect.TEMPLATE,
    ("helm.toolkit.fluxcd.io", ANY): Effect.DEPLOYS,
    ("kustomize.toolkit.fluxcd.io", ANY): Effect.DEPLOYS,
    ("argoproj.io", "Application"): Effect.DEPLOYS,
    ("argoproj.io", "ApplicationSet"): Effect.DEPLOYS,
    ("argoproj.io", "AppProject"): None,
    ("admissionregistration.k8s.io", "MutatingAdmissionPolicy"): Effect.MUTATES,
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy"): Effect.REFUSES,
    ("admissionregistration.k8s.io", ANY): None,  # the bindings
    ("kyverno.io", ANY): Effect.MUTATES,
    ("mutations.gatekeeper.sh", ANY): Effect.MUTATES,
    ("constraints.gatekeeper.sh", ANY): Effect.REFUSES,
    ("kueue.x-k8s.io", ANY): Effect.QUEUES,
    ("scheduling.volcano.sh", ANY): Effect.QUEUES,
    ("scheduling.x-k8s.io", ANY): Effect.QUEUES,
    ("resource.k8s.io", ANY): Effect.DEVICES,
    ("karpenter.sh", ANY): Effect.PROVISIONS,
    ("autoscaling.x-k8s.io", ANY): Effect.PROVISIONS,
    ("cloud.google.com", "ComputeClass"): Effect.PROVISIONS,
    ("cloud.google.com", "BackendConfig"): None,
    ("autoscaling.k8s.io", "VerticalPodAutoscalerCheckpoint"): None,
    ("apps", "ControllerRevision"): None,
    ("keda.sh", "TriggerAuthentication"): None,
    ("keda.sh", "ClusterTriggerAuthentication"): None,
    ("postgresql.cnpg.io", "Backup"): None,
    ("postgresql.cnpg.io", "ScheduledBackup"): None,
    ("vpcresources.k8s.aws", "CNINode"): None,
    ("crd.k8s.amazonaws.com", "ENIConfig"): None,
    ("bitnami.com", "SealedSecret"): None,
    ("kafka.strimzi.io", "KafkaTopic"): None,
    ("kafka.strimzi.io", "KafkaUser"): None,
    **{
        ("", kind): None
        for kind in words("Endpoints Event PodTemplate ComponentStatus Binding Status")
    },
    **{
        ("monitoring.coreos.com", kind): None
        for kind in words(
            "ServiceMonitor PodMonitor Probe PrometheusRule AlertmanagerConfig ScrapeConfig"
        )
    },
    # Traffic, certificates, secrets, access and bookkeeping.
    **{
        (group, ANY): None
        for group in words(
            "networking.k8s.io gateway.networking.k8s.io discovery.k8s.io events.k8s.io"
            " coordination.k8s.io flowcontrol.apiserver.k8s.io certificates.k8s.io metrics.k8s.io"
            " storage.k8s.io snapshot.storage.k8s.io cert-manager.io acme.cert-manager.io"
            " external-secrets.io secrets-store.csi.x-k8s.io networking.istio.io security.istio.io"
            " telemetry.istio.io networking.gke.io monitoring.googleapis.com route.openshift.io"
            " traefik.io traefik.containo.us cilium.io crd.projectcalico.org elbv2.k8s.aws"
            " policy.linkerd.io source.toolkit.fluxcd.io"
        )
    },
}
_INJECTION_LABELS = {"istio-injection": "enabled", "kuma.io/sidecar-injection": "enabled"}
_POD_SECURITY = "pod-security.kubernetes.io/enforce"


def effect_of(item: Unmodelled) -> Effect | None:
    """None if it is known to decide nothing."""
    if isinstance(item, Webhooks):
        rules = (rule for hook in item.hooks for rule in hook.rules)
        if not any(group in ("", ANY) and what in ("pods", ANY, "*/*") for group, what in rules):
            return None
        return Effect.MUTATES if item.ref.is_a(MUTATING_WEBHOOKS) else Effect.REFUSES
    if not isinstance(item, CustomResource) or item.switched_off:
        return None
    return _EFFECTS.get(item.identity, _EFFECTS.get((item.group, ANY), Effect.UNKNOWN))


def object_gaps(objects: Iterable[Object], workloads: Iterable[Workload]) -> Iterator[Gap]:
    """`workloads` are all that the input has, and those that stand in for an operator's."""
    stood_in: dict[Ref, int] = {}
    owners = Owners()
    namespaces = set()
    for workload in workloads:
        namespaces.add(workload.ref.namespace)
        if workload.owner and keys.STANDS_IN in workload.annotations:
            stood_in[workload.owner] = stood_in.get(workload.owner, 0) + workload.pod_count
        else:
            owners.add(workload)

    for item in objects:
        if isinstance(item, Namespace) and item.ref.name in namespaces:
            yield from _namespace_gaps(item)
        elif item.ref in stood_in:
            yield Gap(item.ref, Effect.STOOD_IN, numbers=(stood_in[item.ref],))
        elif isinstance(item, Unmodelled) and (effect := effect_of(item)):
            if effect in (Effect.MAKES_PODS, Effect.UNKNOWN) and owners.has_pods(item.ref):
                continue  # what it makes is in the input
            yield _gap(item, effect)


def _gap(item: Unmodelled, effect: Effect) -> Gap:
    if isinstance(item, CustomResource):
        return Gap(item.ref, effect, subject=item.target, numbers=item.replicas or ())
    return Gap(item.ref, effect)


def _namespace_gaps(namespace: Namespace) -> Iterator[Gap]:
    labels = namespace.labels
    if "istio.io/rev" in labels or not labels.items().isdisjoint(_INJECTION_LABELS.items()):
        yield Gap(namespace.ref, Effect.INJECTS)
    if labels.get(_POD_SECURITY, "privileged") != "privileged":
        yield Gap(namespace.ref, Effect.REFUSES)
