"""Remarks on a manifest that change no verdict: warnings, and what the sandbox does not model.

A remark holds values and no sentence; `explain.admission_caveats` words it.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sandbox.admission.rules import RuleSet
from sandbox.model import keys
from sandbox.model.pod import Container, PodSpec, Template
from sandbox.model.quantity import CPU, GPU, MEMORY, Amount
from sandbox.model.value import Value

# Kubernetes and GKE add tolerations for these themselves, so a dump's pods have them unasked.
_AUTOMATIC_TOLERATIONS = (keys.SPOT, keys.ARCH, keys.NOT_READY, keys.UNREACHABLE, GPU)
_DAEMON_TOLERATION_PREFIX = "node.kubernetes.io/"

# Warnings


class InitRequest(NamedTuple):
    """An init container's request for one resource, beside that of its pod's other containers."""

    resource: str
    own: Amount
    whole_pod: Amount


class InitAsksLess(Value):
    container: str
    requests: tuple[InitRequest, ...]


class InitAsksMore(Value):
    container: str
    requests: tuple[InitRequest, ...]


class StrayToleration(Value):
    """No selector has its key."""

    key: str  # empty if it tolerates every taint


PodWarning = InitAsksLess | InitAsksMore | StrayToleration

# What is not modelled


class Feature(Enum):
    """Something that is not modelled, and has no values to report."""

    NATIVE_SIDECARS = auto()
    POD_LEVEL_RESOURCES = auto()
    GKE_SANDBOX = auto()
    RANDOM_HOST_PORTS = auto()
    DAEMON_HOST_PORTS = auto()
    GPUS_IN_2021 = auto()
    GPU_PRICE = auto()
    PERFORMANCE_PRICE = auto()
    SERIES_WITHOUT_CLASS = auto()
    EXTENDED_DURATION_WITH_AFFINITY = auto()


class CustomClass(Value):
    name: str
    near: str | None  # the built-in class that it may be a misspelling of


class GpuMaximum(Value):
    model: str
    count: int


class SeriesMaximum(Value):
    series: str | None  # None if the pod names no machine family


class AntiAffinityMinimum(Value):
    """For terms that are preferred, or wider than a node."""

    assumed_to_apply: bool


class CustomWorkload(Value):
    """A kind whose controller is unknown, so that its `spec.template` is taken for its pod."""

    kind: str


NotModelled = (
    Feature | CustomClass | GpuMaximum | SeriesMaximum | AntiAffinityMinimum | CustomWorkload
)


def not_modelled(template: Template, daemon: bool, rules: RuleSet) -> Iterator[NotModelled]:
    spec = template.spec
    if any(container.sidecar for container in spec.init_containers):
        yield Feature.NATIVE_SIDECARS
    if spec.pod_requests or spec.pod_limits:
        yield Feature.POD_LEVEL_RESOURCES
    if not rules.current:
        return

    if spec.runtime_class == "gvisor":
        yield Feature.GKE_SANDBOX
    if any(port.host_port for container in spec.containers for port in container.ports):
        if keys.HOST_PORT_ASSIGNMENT in template.annotations:
            yield Feature.RANDOM_HOST_PORTS
        elif daemon:
            yield Feature.DAEMON_HOST_PORTS


def warnings(asked: PodSpec, admitted: PodSpec, daemon: bool) -> Iterator[PodWarning]:
    for container in admitted.init_containers:
        if not container.sidecar:
            yield from _init_size_warnings(container, admitted)
    if asked.tolerations:
        yield from _toleration_warnings(asked, admitted, daemon)


def _init_size_warnings(container: Container, admitted: PodSpec) -> Iterator[PodWarning]:
    less = []
    more = []
    for resource in (CPU, MEMORY):
        own = container.requests.get(resource, 0)
        whole_pod = sum(app.requests.get(resource, 0) for app in admitted.containers)
        request = InitRequest(resource, own, whole_pod)
        if own < whole_pod:
            less.append(request)
        elif own > whole_pod:
            more.append(request)

    if less:
        yield InitAsksLess(container.name, tuple(less))
    if more:
        yield InitAsksMore(container.name, tuple(more))


def _toleration_warnings(asked: PodSpec, admitted: PodSpec, daemon: bool) -> Iterator[PodWarning]:
    # Of both specs, because admission renames the key of preemptible nodes.
    requirements = (*asked.node_requirements(), *admitted.node_requirements())
    selected_keys = {requirement.key for requirement in requirements}
    for toleration in asked.tolerations:
        key = toleration.key
        if key in selected_keys or key in _AUTOMATIC_TOLERATIONS:
            continue
        if daemon and key.startswith(_DAEMON_TOLERATION_PREFIX):
            continue
        yield StrayToleration(key)
