"""Remarks on a manifest that change no verdict: warnings, and what the sandbox does not model."""

from collections.abc import Iterator

from sandbox.admission.rules import RuleSet
from sandbox.model import keys
from sandbox.model.pod import Container, PodSpec, Template
from sandbox.model.quantity import CPU, GPU, MEMORY, show

# Kubernetes and GKE add tolerations for these themselves, so a dump's pods have them unasked.
_AUTOMATIC_TOLERATIONS = (keys.SPOT, keys.ARCH, keys.NOT_READY, keys.UNREACHABLE, GPU)
_DAEMON_TOLERATION_PREFIX = "node.kubernetes.io/"


def not_modelled(template: Template, daemon: bool, rules: RuleSet) -> Iterator[str]:
    spec = template.spec
    if any(container.sidecar for container in spec.init_containers):
        yield "native sidecars: their sizing is not published, so they are sized as init containers"
    if spec.pod_requests or spec.pod_limits:
        yield (
            "pod-level resources: the containers are still defaulted, "
            "which may put the pod over its own budget"
        )
    if not rules.current:
        return

    if spec.runtime_class == "gvisor":
        yield (
            f"GKE Sandbox: the selector and toleration for {keys.SANDBOX_RUNTIME} "
            "that real clusters add"
        )
    if any(port.host_port for container in spec.containers for port in container.ports):
        if keys.HOST_PORT_ASSIGNMENT in template.annotations:
            yield "random host ports: the range in the annotation is not checked"
        elif daemon:
            yield (
                "a DaemonSet's host ports: none are documented as allowed, "
                "but recent clusters refuse only some"
            )


def warnings(asked: PodSpec, admitted: PodSpec, daemon: bool) -> Iterator[str]:
    for container in admitted.init_containers:
        if not container.sidecar:
            yield from _init_size_warnings(container, admitted)
    if asked.tolerations:
        yield from _toleration_warnings(asked, admitted, daemon)


def _init_size_warnings(container: Container, admitted: PodSpec) -> Iterator[str]:
    less = []
    more = []
    for resource in (CPU, MEMORY):
        own = container.requests.get(resource, 0)
        whole_pod = sum(app.requests.get(resource, 0) for app in admitted.containers)
        comparison = f"{resource} {show(resource, own)} against {show(resource, whole_pod)}"
        if own < whole_pod:
            less.append(comparison)
        elif own > whole_pod:
            more.append(comparison)

    if less:
        yield (
            f"init container {container.name} asks for less than its pod ({', '.join(less)}): "
            "it is constrained"
        )
    if more:
        yield (
            f"init container {container.name} asks for more than its pod ({', '.join(more)}): "
            "that is billed for the pod's whole life"
        )


def _toleration_warnings(asked: PodSpec, admitted: PodSpec, daemon: bool) -> Iterator[str]:
    # Of both specs, because admission renames the key of preemptible nodes.
    requirements = (*asked.node_requirements(), *admitted.node_requirements())
    selected_keys = {requirement.key for requirement in requirements}
    for toleration in asked.tolerations:
        key = toleration.key
        if key in selected_keys or key in _AUTOMATIC_TOLERATIONS:
            continue
        if daemon and key.startswith(_DAEMON_TOLERATION_PREFIX):
            continue
        yield (
            f"the toleration for {key or 'every taint'} has no selector on the same key; "
            "Autopilot supports tolerations only for workload separation"
        )
