"""What Autopilot does to an object as a whole, whatever its pod spec says."""

from collections.abc import Iterator

from sandbox.admission.result import Step, Violation
from sandbox.admission.rules import WEBHOOK_FORBIDDEN, RuleSet
from sandbox.kinds import Object, Other
from sandbox.model import keys
from sandbox.model.marks import Mark


def object_violations(item: Object, rules: RuleSet) -> list[Violation]:
    return [violation._replace(of_object=True) for violation in _violations(item, rules)]


def _violations(item: Object, rules: RuleSet) -> Iterator[Violation]:
    kind, namespace, name = item.ref
    if (held := name if kind == "Namespace" else namespace) in rules.managed_namespaces:
        yield Violation(
            "managed-namespaces-limitation",
            f'the namespace "{held}" is managed and the request\'s verb "create" is denied',
            ("metadata", "name" if kind == "Namespace" else "namespace"),
            "use a namespace of your own",
            Mark.DOCUMENTED if held == keys.KUBE_SYSTEM else Mark.SEEN,
        )
    if kind == "Node":
        yield Violation(
            "sandbox-node-changes",
            "GKE manages the nodes; they cannot be changed",
            ("kind",),
            "remove the object",
        )
    if kind == "PodSecurityPolicy":
        message = "PodSecurityPolicy is not supported"
        yield Violation(
            "sandbox-pod-security-policy",
            message,
            ("kind",),
            "remove it; Autopilot enforces its own",
        )
    if kind == "CertificateSigningRequest" and not rules.current:
        message = "certificate signing requests cannot be created"
        yield Violation(
            "sandbox-certificate-requests",
            message,
            ("kind",),
            "issue the certificate outside the cluster's API",
        )
    if not isinstance(item, Other):
        return
    if item.external_ips:
        message = "a Service with externalIPs is blocked (CVE-2020-8554)"
        yield Violation(
            "sandbox-external-ips",
            message,
            ("spec", "externalIPs"),
            "use type: LoadBalancer, or an Ingress",
        )
    for index, pairs in enumerate(item.webhook_rules):
        caught = [
            resource
            for group, resource in WEBHOOK_FORBIDDEN
            if any(
                written in (group, "*") and path.partition("/")[0] in (resource, "*")
                for written, path in pairs
            )
        ]
        if caught:
            by_name = any(path.partition("/")[0] in caught for _, path in pairs)
            yield Violation(
                "sandbox-webhook-resources",
                f"a webhook may not intercept {', '.join(caught)}",
                ("webhooks", index, "rules"),
                "list only the other resources that it needs",
                Mark.DOCUMENTED if by_name else Mark.INFERRED,
            )


def object_steps(item: Object, rules: RuleSet) -> list[Step]:
    if not isinstance(item, Other) or item.ref.kind != "MutatingWebhookConfiguration":
        return []
    if all(set(rules.managed_namespaces) <= set(excluded) for excluded in item.webhook_exclusions):
        return []
    return [
        Step(
            "webhook",
            f"a namespace selector is added that leaves out {', '.join(rules.managed_namespaces)}",
            True,
        )
    ]
