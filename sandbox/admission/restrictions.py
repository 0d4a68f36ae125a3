"""What Autopilot refuses in a pod. Each rule yields its violations; all of them are told at once."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sandbox.admission.classes import gpus
from sandbox.admission.result import Path, Violation
from sandbox.admission.rules import SAFE_SYSCTLS, ZONAL_KEYS, Envelope, RuleSet, Size
from sandbox.model import keys
from sandbox.model.marks import Mark
from sandbox.model.pod import PREFERRED, REQUIRED, Container, PodSpec, Template, is_own_key
from sandbox.model.quantity import CPU, GPU, MEMORY, STORAGE, Amount, format_amount
from sandbox.model.selectors import NodeTerm, Requirement

LIMITS = "autogke-pod-limit-constraints"
SELECTORS = "autogke-node-affinity-selector-limitation"
HOST_PATH = "autogke-no-write-mode-hostpath"


class Case(NamedTuple):
    name: str
    template: Template  # as mutated
    rules: RuleSet
    envelope: Envelope | None
    daemon: bool
    daemon_total: Size

    def containers(self, having: Callable[[Container], object]) -> Iterator[tuple[Path, Container]]:
        spec = self.template.spec
        for group, containers in (
            ("containers", spec.containers),
            ("initContainers", spec.init_containers),
        ):
            for index, container in enumerate(containers):
                if having(container):
                    yield ("spec", group, index), container


def _maximums(case: Case) -> Iterator[Violation]:
    if not case.envelope:
        return
    if maximum := case.envelope.maximum:
        taken = Size(0, 0) if case.daemon or case.rules.current else case.daemon_total
        yield from _above(case, CPU, maximum.cpu_milli, taken.cpu_milli)
        yield from _above(case, MEMORY, maximum.memory_bytes, taken.memory_bytes)
    yield from _above(case, STORAGE, case.envelope.most_storage, 0)


def _above(case: Case, resource: str, most: int, taken: int) -> Iterator[Violation]:
    """The sum of the containers and the largest init container are checked apart. DaemonSets take their part first."""
    spec, allowed = case.template.spec, max(0, most - taken)

    def violation(group: str, what: str, amounts: list[Amount]) -> Violation:
        shown = format_amount(resource, allowed)
        mend = f"ask for at most {shown}, or split the work over more pods"
        if taken:
            mend += f" (DaemonSets take {format_amount(resource, taken)} of {format_amount(resource, most)})"
        message = (
            f"{what} for workload '{case.name}' is higher than the Autopilot maximum of '{shown}'."
        )
        path = ("spec", group, amounts.index(max(amounts)), "resources", "requests", resource)
        # Today's maximum for a DaemonSet is not published; the general-purpose one stands in.
        return Violation(
            LIMITS,
            message,
            path,
            mend,
            Mark.INFERRED if case.daemon and case.rules.current else Mark.DOCUMENTED,
        )

    apps = [container.requests.get(resource, 0) for container in spec.containers]
    if sum(apps) > allowed:
        yield violation("containers", f"Total {resource} requested by containers", apps)
    inits = [container.requests.get(resource, 0) for container in spec.init_containers]
    if inits and max(inits) > allowed:
        yield violation("initContainers", f"Max {resource} requested by init containers", inits)


def _anti_affinity_floor(case: Case) -> Iterator[Violation]:
    floor = case.envelope.floor if case.envelope else None
    for resource, least in zip((CPU, MEMORY), floor or (), strict=False):
        total = sum(
            container.requests.get(resource, 0) for container in case.template.spec.containers
        )
        if total < least:
            shown = format_amount(resource, least)
            yield Violation(
                LIMITS,
                f"workload '{case.name}' {resource} requests '{format_amount(resource, total)}' is lower than the "
                f"Autopilot minimum required of '{shown}' for using pod anti affinity.",
                ("spec", "containers", 0, "resources", "requests", resource),
                f"ask for at least {shown}, or spread the pods with topologySpreadConstraints",
            )


def _host_namespaces(case: Case) -> Iterator[Violation]:
    for field in case.template.spec.host_namespaces:
        mend = f"remove {field}" + (
            ", and reach the pod through a Service" if field == "hostNetwork" else ""
        )
        yield Violation(
            "autogke-disallow-hostnamespaces",
            f"enabling {field} is not allowed in Autopilot.",
            ("spec", field),
            mend,
        )


def _host_ports(case: Case) -> Iterator[Violation]:
    if case.rules.current and keys.HOST_PORT_ASSIGNMENT in case.template.annotations:
        return
    for path, container in case.containers(lambda container: container.ports):
        if taken := {
            index: port.host_port for index, port in enumerate(container.ports) if port.host_port
        }:
            ports = " ".join(map(str, taken.values()))
            yield Violation(
                "autogke-no-host-port",
                f"container {container.name} specifies host ports [{ports}], which are disallowed in Autopilot.",
                (*path, "ports", min(taken), "hostPort"),
                "remove hostPort, and reach the pod through a Service",
            )


def _host_paths(case: Case) -> Iterator[Violation]:
    host_paths = {
        volume.name: volume.detail
        for volume in case.template.spec.volumes
        if volume.type == "hostPath"
    }
    for path, container in case.containers(lambda container: container.mounts):
        for name, read_only in dict.fromkeys(container.mounts):
            host_path = host_paths[name]
            under_logs = (posixpath.normpath("/" + host_path.lstrip("/")) + "/").startswith(
                "/var/log/"
            )
            if not read_only:
                yield Violation(
                    HOST_PATH,
                    f"hostPath volume {name} in container {container.name} is accessed in write mode; "
                    "disallowed in Autopilot.",
                    (*path, "volumeMounts", name),
                    "mount it with readOnly: true"
                    if under_logs
                    else "use an emptyDir or a PersistentVolumeClaim",
                )
            elif not (under_logs and host_path.startswith("/")):
                yield Violation(
                    HOST_PATH,
                    f"hostPath volume {name} used in container {container.name} uses path {host_path} which is not "
                    "allowed in Autopilot. Allowed path prefixes for hostPath volumes are: [/var/log/].",
                    ("spec", "volumes", name, "hostPath", "path"),
                    "read only from /var/log/, or use a ConfigMap or a PersistentVolumeClaim",
                )


def _privileges(case: Case) -> Iterator[Violation]:
    for path, container in case.containers(
        lambda c: c.privileged or c.added_capabilities or c.unmasked_proc or c.host_process
    ):
        security = (*path, "securityContext")
        if container.privileged:
            message = f"container {container.name} is privileged; not allowed in Autopilot"
            yield Violation(
                "autogke-disallow-privilege",
                message,
                (*security, "privileged"),
                "remove privileged: true",
            )
        if container.added_capabilities:
            yield from _capabilities(case.rules, container, (*security, "capabilities", "add"))
        if case.rules.current and container.unmasked_proc:
            message = f"container {container.name} asks for an unmasked /proc"
            yield Violation(
                "sandbox-host-access", message, (*security, "procMount"), "remove procMount"
            )
        if case.rules.current and container.host_process:
            message = f"container {container.name} asks for HostProcess"
            yield Violation(
                "sandbox-host-access", message, (*security, "windowsOptions"), "remove hostProcess"
            )


def _capabilities(rules: RuleSet, container: Container, path: Path) -> Iterator[Violation]:
    allowed = rules.capabilities
    if refused := [
        name
        for name in container.added_capabilities
        if name.upper().removeprefix("CAP_") not in allowed
    ]:
        mend = f"remove {', '.join(refused)} from capabilities.add"
        if rules.current and "NET_ADMIN" in refused:
            mend += "; a cluster made with --workload-policies=allow-net-admin takes NET_ADMIN"
        message = (
            f"linux capability '{','.join(refused)}' on container '{container.name}' not allowed; "
            f"Autopilot only allows the capabilities: '{','.join(allowed)}'."
        )
        yield Violation("autogke-default-linux-capabilities", message, path, mend)


def _sysctls(case: Case) -> Iterator[Violation]:
    for index, name in enumerate(case.template.spec.sysctls):
        if case.rules.current and name.replace("/", ".") not in SAFE_SYSCTLS:
            path = ("spec", "securityContext", "sysctls", index)
            yield Violation("sandbox-sysctls", f"the sysctl {name} is unsafe", path, "remove it")


def _node_requirements(case: Case) -> Iterator[tuple[Path, str, Requirement]]:
    spec = case.template.spec
    for key, value in spec.node_selector.items():
        yield ("spec", "nodeSelector", key), "node selector", Requirement(key, "In", (value,))
    affinity = ("spec", "affinity", "nodeAffinity")
    terms: list[tuple[Path, NodeTerm]] = []
    for index, term in enumerate(spec.required_nodes):
        terms.append(((*affinity, REQUIRED, "nodeSelectorTerms", index), term))
    for index, term in enumerate(spec.preferred_nodes):
        terms.append(((*affinity, PREFERRED, index, "preference"), term))
    for path, term in terms:
        for index, requirement in enumerate(term.expressions):
            yield (*path, "matchExpressions", index), "node affinity", requirement
        # The DaemonSet controller itself ties each of its pods to a node by name.
        for index, requirement in enumerate(() if case.daemon else term.fields):
            yield (*path, "matchFields", index), "node affinity", requirement


def _node_selectors(case: Case) -> Iterator[Violation]:
    spec, rules = case.template.spec, case.rules
    values = {keys.OS: ("linux",), keys.ARCH: rules.architectures}
    for path, where, requirement in _node_requirements(case):
        key = requirement.key
        separates = is_own_key(key) and any(
            toleration.key == key for toleration in spec.tolerations
        )
        if key in values and not any(map(requirement.holds, values[key])):
            offered = " or ".join(values[key])
            message = (
                f"no Autopilot node has the {key} that this {where} asks for; they have {offered}"
            )
            yield Violation(SELECTORS, message, path, f"ask for {offered}", Mark.INFERRED)
        elif key not in rules.selector_keys and not separates:
            yield Violation(
                SELECTORS,
                f"Key '{key}' is not allowed with {where} if not using workload separation; "
                f"Autopilot only allows labels with keys: {','.join(rules.selector_keys)}",
                path,
                f"remove it, or add a toleration for {key} to get nodes of its own"
                if is_own_key(key)
                else "remove it",
                # Today's full list of keys is not published.
                Mark.INFERRED if rules.current and not is_own_key(key) else Mark.DOCUMENTED,
            )


def _pod_affinity(case: Case) -> Iterator[Violation]:
    for term in case.template.spec.affinity:
        if term.topology_key not in ZONAL_KEYS:
            yield Violation(
                "sandbox-pod-affinity-keys",
                f"pod affinity on {term.topology_key} is not allowed; only zone and region keys are",
                ("spec", "affinity", "podAffinity", PREFERRED if term.weight else REQUIRED),
                f"use {keys.ZONE}, or put the containers in one pod",
                Mark.INFERRED if case.rules.current else Mark.DOCUMENTED,
            )


def _volume_types(case: Case) -> Iterator[Violation]:
    for volume in case.template.spec.volumes:
        if volume.type not in case.rules.volume_types:
            message = f"volume {volume.name} is of the type {volume.type}; allowed are {', '.join(case.rules.volume_types)}"
            yield Violation(
                "sandbox-volume-types",
                message,
                ("spec", "volumes", volume.name, volume.type),
                "use a PersistentVolumeClaim",
            )


def _todays_combinations(case: Case) -> Iterator[Violation]:
    if not case.rules.current or case.daemon:
        return
    spec = case.template.spec
    tolerating = [
        index for index, toleration in enumerate(spec.tolerations) if toleration.key == GPU
    ]
    if tolerating and not gpus(spec):
        message = f"the pod tolerates {GPU} but asks for no GPU"
        yield Violation(
            "autogke-gpu-limitation",
            message,
            ("spec", "tolerations", tolerating[0]),
            "remove the toleration",
            Mark.SEEN,
        )
    if gpus(spec) and case.envelope and not spec.selected(keys.ACCELERATOR):
        message = "the pod asks for a GPU but selects no accelerator"
        yield Violation(
            "autogke-gpu-limitation",
            message,
            ("spec", "nodeSelector"),
            f"select {keys.ACCELERATOR}",
            Mark.SEEN,
        )
    if (
        spec.selected(keys.SPOT) == "true"
        and case.template.annotations.get(keys.SAFE_TO_EVICT) == "false"
    ):
        path = ("metadata", "annotations", keys.SAFE_TO_EVICT)
        message = "a Spot pod cannot ask for extended duration"
        yield Violation(
            "autopilot-scaledown-limitation",
            message,
            path,
            "remove the annotation, or leave Spot",
            Mark.INFERRED,
        )


# Each rule with the parts of a spec that can break it. Most pods have few of them, and so meet few rules.
_RULES: tuple[tuple[Callable[[Case], Iterator[Violation]], Callable[[PodSpec], object]], ...] = (
    (_maximums, lambda spec: True),
    (_anti_affinity_floor, lambda spec: spec.anti_affinity),
    (_host_namespaces, lambda spec: spec.host_namespaces),
    (_host_ports, lambda spec: True),
    (_host_paths, lambda spec: spec.volumes),
    (_privileges, lambda spec: True),
    (_sysctls, lambda spec: spec.sysctls),
    (
        _node_selectors,
        lambda spec: spec.node_selector or spec.required_nodes or spec.preferred_nodes,
    ),
    (_pod_affinity, lambda spec: spec.affinity),
    (_volume_types, lambda spec: spec.volumes),
    (_todays_combinations, lambda spec: True),
)


def violations(case: Case) -> list[Violation]:
    spec = case.template.spec
    return [violation for rule, concerns in _RULES if concerns(spec) for violation in rule(case)]
