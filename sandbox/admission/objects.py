"""What Autopilot does to an object as a whole, whatever its pod spec says."""

from collections.abc import Iterator

from sandbox.admission.result import Violation
from sandbox.admission.rules import WEBHOOK_FORBIDDEN, RuleSet
from sandbox.admission.steps import NamespacesExcluded, Rule, Step
from sandbox.kinds import NAMESPACE, NODE, Object, Ref, Service, Webhooks
from sandbox.kinds.stored import MUTATING_WEBHOOKS, POD_SECURITY_POLICY, SIGNING_REQUEST
from sandbox.model import keys
from sandbox.model.marks import Mark

_NODE = Violation(
    constraint="sandbox-node-changes",
    message="GKE manages the nodes; they cannot be changed",
    path=("kind",),
    fix="remove the object",
)
_POD_SECURITY_POLICY = Violation(
    constraint="sandbox-pod-security-policy",
    message="PodSecurityPolicy is not supported",
    path=("kind",),
    fix="remove it; Autopilot enforces its own",
)
_CERTIFICATE_REQUEST = Violation(
    constraint="sandbox-certificate-requests",
    message="certificate signing requests cannot be created",
    path=("kind",),
    fix="issue the certificate outside the cluster's API",
)
_EXTERNAL_IPS = Violation(
    constraint="sandbox-external-ips",
    message="a Service with externalIPs is blocked (CVE-2020-8554)",
    path=("spec", "externalIPs"),
    fix="use type: LoadBalancer, or an Ingress",
)


def object_violations(item: Object, rules: RuleSet) -> list[Violation]:
    if not rules.is_autopilot:
        return []
    found = [*_managed_namespace(item.ref, rules), *_forbidden_kind(item.ref, rules)]
    if isinstance(item, Service) and item.external_ips:
        found.append(_EXTERNAL_IPS)
    if isinstance(item, Webhooks):
        found += _forbidden_webhooks(item)
    return [violation._replace(of_object=True) for violation in found]


def object_steps(item: Object, rules: RuleSet) -> tuple[Step, ...]:
    """A mutating webhook is kept away from the managed namespaces. Nothing else is changed."""
    if not isinstance(item, Webhooks) or not item.ref.is_a(MUTATING_WEBHOOKS):
        return ()
    managed = set(rules.managed_namespaces)
    if all(managed.issubset(hook.excluded_namespaces) for hook in item.hooks):
        return ()
    return (Step(Rule.WEBHOOK, NamespacesExcluded(rules.managed_namespaces)),)


def _managed_namespace(ref: Ref, rules: RuleSet) -> Iterator[Violation]:
    namespace = ref.namespace
    field = "namespace"
    if ref.is_a(NAMESPACE):
        namespace = ref.name
        field = "name"
    if namespace not in rules.managed_namespaces:
        return
    yield Violation(
        constraint="managed-namespaces-limitation",
        message=(
            f'the namespace "{namespace}" is managed and the request\'s verb "create" is denied'
        ),
        path=("metadata", field),
        fix="use a namespace of your own",
        mark=Mark.DOCUMENTED if namespace == keys.KUBE_SYSTEM else Mark.SEEN,
    )


def _forbidden_kind(ref: Ref, rules: RuleSet) -> Iterator[Violation]:
    if ref.is_a(NODE):
        yield _NODE
    elif ref.is_a(POD_SECURITY_POLICY):
        yield _POD_SECURITY_POLICY
    elif ref.is_a(SIGNING_REQUEST) and not rules.current:
        yield _CERTIFICATE_REQUEST


def _forbidden_webhooks(configuration: Webhooks) -> Iterator[Violation]:
    for index, hook in enumerate(configuration.hooks):
        # A rule on a subresource, such as nodes/status, counts as one on its resource.
        watched = {(group, path.partition("/")[0]) for group, path in hook.rules}
        caught = [
            resource
            for group, resource in WEBHOOK_FORBIDDEN
            if watched & {(group, resource), (group, "*"), ("*", resource), ("*", "*")}
        ]
        if not caught:
            continue
        # Google lists the resources. That a wildcard is refused too is our reading.
        by_name = any(resource in caught for _, resource in watched)
        yield Violation(
            constraint="sandbox-webhook-resources",
            message=f"a webhook may not intercept {', '.join(caught)}",
            path=("webhooks", index, "rules"),
            fix="list only the other resources that it needs",
            mark=Mark.documented_if(by_name),
        )
