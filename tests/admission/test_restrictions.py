"""Each restriction, under the 2021 rules and today's."""

import pytest

from sandbox.admission.caveats import StrayToleration
from sandbox.explain.admission_caveats import warning_text
from sandbox.model import keys
from tests.admission.pods import PREFERRED, REQUIRED, admitted
from tests.helpers import container, workload

PATH, SELECTOR = "autogke-no-write-mode-hostpath", "autogke-node-affinity-selector-limitation"
CAPABILITY = "autogke-default-linux-capabilities"


def host_path(path, read_only=True, name="host"):
    mounts = [{"name": name, "mountPath": "/host", "readOnly": read_only}]
    return {
        "containers": [container(volumeMounts=mounts)],
        "volumes": [{"name": name, "hostPath": {"path": path}}],
    }


def secured(**context):
    return {"initContainers": [container(name="setup", securityContext=context)]}


def preferring(key):
    term = {"weight": 1, "preference": {"matchExpressions": [{"key": key, "operator": "Exists"}]}}
    return {"affinity": {"nodeAffinity": {PREFERRED: [term]}}}


def separated(key):
    return {
        "nodeSelector": {key: "a"},
        "tolerations": [{"key": key, "value": "a", "effect": "NoSchedule"}],
    }


# What the spec has, and the constraint that it breaks in 2021 and today.
CASES = {
    "logs": (host_path("/var/log/pods"), None, None),
    "logs, untidily": (host_path("//var/./log//"), None, None),
    "out of the logs": (host_path("/var/log/../lib"), PATH, PATH),
    "a relative path": (host_path("var/log"), PATH, PATH),
    "writing logs": (host_path("/var/log", read_only=False), PATH, PATH),
    "named as a token": (host_path("/etc", name="kube-api-access-x"), PATH, PATH),
    "an implied host port": (
        {"hostNetwork": True, "containers": [container(ports=[{"containerPort": 80}])]},
        *["autogke-disallow-hostnamespaces"] * 2,
    ),
    "NET_RAW": (secured(capabilities={"add": ["NET_RAW"]}), CAPABILITY, None),
    "every capability": (secured(capabilities={"add": ["ALL"]}), CAPABILITY, CAPABILITY),
    "not privileged": (secured(privileged=False), None, None),
    "an unmasked /proc": (secured(procMount="Unmasked"), None, "sandbox-host-access"),
    "an unsafe sysctl": (
        {"securityContext": {"sysctls": [{"name": "kernel.msgmax"}]}},
        None,
        "sandbox-sysctls",
    ),
    "a preferred key": (preferring("disk"), SELECTOR, SELECTOR),
    "a preferred zone": (preferring(keys.ZONE), None, None),
    "Arm": ({"nodeSelector": {keys.ARCH: "arm64"}}, SELECTOR, None),
    "a compute class": ({"nodeSelector": {keys.COMPUTE_CLASS: "Balanced"}}, SELECTOR, None),
    "separation": (separated("example.com/team"), None, None),
    "separation on Google's key": (separated(keys.GKE_POOL), SELECTOR, SELECTOR),
    "affinity by host": (
        {"affinity": {"podAffinity": {REQUIRED: [{"topologyKey": keys.HOSTNAME}]}}},
        *["sandbox-pod-affinity-keys"] * 2,
    ),
    "an ephemeral volume": (
        {"volumes": [{"name": "v", "ephemeral": {}}]},
        "sandbox-volume-types",
        None,
    ),
    "Spot for an extended duration": (
        {"nodeSelector": {keys.SPOT: "true"}, "marks": {keys.SAFE_TO_EVICT: "false"}},
        None,
        "autopilot-scaledown-limitation",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_pod(name):
    spec, then, today = CASES[name]
    for rules, constraint in (("autopilot-2021", then), ("autopilot-2026", today), ("none", None)):
        violations = admitted(workload("web", **spec), rules).violations
        assert [violation.constraint for violation in violations] == (
            [constraint] if constraint else []
        ), rules
        assert all(violation.fix for violation in violations)


def test_a_stray_toleration_only_warns():
    result = admitted(workload("web", tolerations=[{"key": "dedicated", "operator": "Exists"}]))
    assert not result.violations
    assert result.warnings == (StrayToleration("dedicated"),)
    assert "workload separation" in warning_text(result.warnings[0])


def webhook(group, resource, kind="Validating"):
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": f"{kind}WebhookConfiguration",
        "metadata": {"name": "hook"},
        "webhooks": [
            {"name": "hook.example.com", "rules": [{"apiGroups": [group], "resources": [resource]}]}
        ],
    }


@pytest.mark.parametrize(
    ("group", "resource", "marks"),
    [
        ("", "persistentvolumes/status", ["documented"]),
        ("certificates.k8s.io", "certificatesigningrequests", ["documented"]),
        ("*", "*", ["inferred"]),
        ("", "persistentvolumeclaims", []),
        ("example.com", "nodes", []),
    ],
)
def test_webhook(group, resource, marks):
    assert [violation.mark for violation in admitted(webhook(group, resource)).violations] == marks


def test_only_a_mutating_webhook_gets_a_namespace_selector():
    assert [admitted(webhook("", "pods", kind)).verdict for kind in ("Mutating", "Validating")] == [
        "mutated",
        "unchanged",
    ]


@pytest.mark.parametrize(
    ("version", "kind", "metadata", "verdicts"),
    [
        ("v1", "Node", {}, ("denied", "denied")),
        ("longhorn.io/v1", "Node", {}, ("unchanged", "unchanged")),
        ("certificates.k8s.io/v1", "CertificateSigningRequest", {}, ("denied", "unchanged")),
        ("v1", "Secret", {"namespace": "gke-gmp-system"}, ("unchanged", "denied")),
        ("v1", "Namespace", {"name": "kube-system"}, ("denied", "denied")),
        (
            "rbac.authorization.k8s.io/v1",
            "ClusterRole",
            {"namespace": "kube-system"},
            ("unchanged", "unchanged"),
        ),
    ],
)
def test_object(version, kind, metadata, verdicts):
    data = {"apiVersion": version, "kind": kind, "metadata": {"name": "one"} | metadata}
    assert (admitted(data).verdict, admitted(data, "autopilot-2026").verdict) == verdicts
