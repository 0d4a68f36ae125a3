"""Pods that reach for their node: its namespaces, ports, files and kernel."""

import posixpath
from collections.abc import Iterator

from sandbox.admission.restrictions.case import Case
from sandbox.admission.result import Path, Violation
from sandbox.admission.rules import SAFE_SYSCTLS, RuleSet
from sandbox.model import keys
from sandbox.model.pod import Container

_HOST_PATH = "autogke-no-write-mode-hostpath"
_HOST_ACCESS = "sandbox-host-access"
_LOGS = "/var/log/"


def host_namespaces(case: Case) -> Iterator[Violation]:
    for field in case.template.spec.host_namespaces:
        fix = f"remove {field}"
        if field == "hostNetwork":
            fix += ", and reach the pod through a Service"
        yield Violation(
            constraint="autogke-disallow-hostnamespaces",
            message=f"enabling {field} is not allowed in Autopilot.",
            path=("spec", field),
            offences=(field,),
            fix=fix,
        )


def host_ports(case: Case) -> Iterator[Violation]:
    if case.rules.current and keys.HOST_PORT_ASSIGNMENT in case.template.annotations:
        return
    for path, container in case.containers():
        indexes = [index for index, port in enumerate(container.ports) if port.host_port]
        if not indexes:
            continue
        numbers = " ".join(str(container.ports[index].host_port) for index in indexes)
        yield Violation(
            constraint="autogke-no-host-port",
            message=(
                f"container {container.name} specifies host ports [{numbers}], "
                "which are disallowed in Autopilot."
            ),
            path=(*path, "ports", indexes[0], "hostPort"),
            # By count, as a port that is merely changed is the same offence.
            offences=tuple(f"host port {number}" for number in range(len(indexes))),
            fix="remove hostPort, and reach the pod through a Service",
        )


def host_paths(case: Case) -> Iterator[Violation]:
    """Only the logs may be mounted, and only for reading. An unmounted volume does no harm."""
    volumes = case.template.spec.volumes
    if not volumes:
        return
    paths = {volume.name: volume.detail for volume in volumes if volume.type == "hostPath"}
    for path, container in case.containers():
        # A volume that is mounted twice in the same way is told of once.
        for name, read_only in dict.fromkeys(container.mounts):
            host_path = paths[name]
            if not read_only:
                yield Violation(
                    constraint=_HOST_PATH,
                    message=(
                        f"hostPath volume {name} in container {container.name} "
                        "is accessed in write mode; disallowed in Autopilot."
                    ),
                    path=(*path, "volumeMounts", name),
                    offences=(f"writing {host_path}",),
                    fix=_fix_for_writing(host_path),
                )
            elif not (host_path.startswith("/") and _is_under_logs(host_path)):
                yield Violation(
                    constraint=_HOST_PATH,
                    message=(
                        f"hostPath volume {name} used in container {container.name} "
                        f"uses path {host_path} which is not allowed in Autopilot. "
                        f"Allowed path prefixes for hostPath volumes are: [{_LOGS}]."
                    ),
                    path=("spec", "volumes", name, "hostPath", "path"),
                    offences=(f"reading {host_path}",),
                    fix=f"read only from {_LOGS}, or use a ConfigMap or a PersistentVolumeClaim",
                )


def _is_under_logs(host_path: str) -> bool:
    """Neither /var/log/../lib nor /var/logs is."""
    resolved = posixpath.normpath("/" + host_path.lstrip("/"))
    return f"{resolved}/".startswith(_LOGS)


def _fix_for_writing(host_path: str) -> str:
    if _is_under_logs(host_path):
        return "mount it with readOnly: true"
    return "use an emptyDir or a PersistentVolumeClaim"


def privileges(case: Case) -> Iterator[Violation]:
    for path, container in case.containers():
        if container.privileged:
            yield Violation(
                constraint="autogke-disallow-privilege",
                message=f"container {container.name} is privileged; not allowed in Autopilot",
                path=(*path, "securityContext", "privileged"),
                fix="remove privileged: true",
            )
        if container.added_capabilities:
            yield from _capabilities(case.rules, container, path)
        if container.unmasked_proc and case.rules.current:
            yield Violation(
                constraint=_HOST_ACCESS,
                message=f"container {container.name} asks for an unmasked /proc",
                path=(*path, "securityContext", "procMount"),
                fix="remove procMount",
            )
        if container.host_process and case.rules.current:
            yield Violation(
                constraint=_HOST_ACCESS,
                message=f"container {container.name} asks for HostProcess",
                path=(*path, "securityContext", "windowsOptions"),
                fix="remove hostProcess",
            )


def _capabilities(rules: RuleSet, container: Container, path: Path) -> Iterator[Violation]:
    refused = [
        name
        for name in container.added_capabilities
        if name.upper().removeprefix("CAP_") not in rules.capabilities
    ]
    if not refused:
        return
    fix = f"remove {', '.join(refused)} from capabilities.add"
    if rules.current and "NET_ADMIN" in refused:
        fix += "; a cluster made with --workload-policies=allow-net-admin takes NET_ADMIN"
    yield Violation(
        constraint="autogke-default-linux-capabilities",
        message=(
            f"linux capability '{','.join(refused)}' on container '{container.name}' not allowed; "
            f"Autopilot only allows the capabilities: '{','.join(rules.capabilities)}'."
        ),
        path=(*path, "securityContext", "capabilities", "add"),
        offences=tuple(refused),
        fix=fix,
    )


def sysctls(case: Case) -> Iterator[Violation]:
    if not case.rules.current:
        return
    for index, name in enumerate(case.template.spec.sysctls):
        if name.replace("/", ".") not in SAFE_SYSCTLS:
            yield Violation(
                constraint="sandbox-sysctls",
                message=f"the sysctl {name} is unsafe",
                path=("spec", "securityContext", "sysctls", index),
                offences=(name,),
                fix="remove it",
            )


def volume_types(case: Case) -> Iterator[Violation]:
    allowed = case.rules.volume_types
    for volume in case.template.spec.volumes:
        if volume.type not in allowed:
            yield Violation(
                constraint="sandbox-volume-types",
                message=(
                    f"volume {volume.name} is of the type {volume.type}; "
                    f"allowed are {', '.join(allowed)}"
                ),
                path=("spec", "volumes", volume.name, volume.type),
                fix="use a PersistentVolumeClaim",
            )
