"""A container, in and out."""

from collections.abc import Collection

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.metadata import given, words
from sandbox.kinds.pod_spec.amounts import amounts_data, read_resources
from sandbox.model.pod import Container, Mount, Port

_READ = words("name image resources ports volumeMounts securityContext restartPolicy")
_UNREAD = words(
    "args command env envFrom imagePullPolicy lifecycle livenessProbe readinessProbe resizePolicy"
    " restartPolicyRules startupProbe stdin stdinOnce terminationMessagePath"
    " terminationMessagePolicy tty volumeDevices workingDir"
)
# Fields that people put in a container by mistake, and where each belongs.
_MISPLACED = {
    **dict.fromkeys(("requests", "limits", "cpu", "memory"), "resources"),
    **dict.fromkeys(("nodeSelector", "tolerations", "affinity", "volumes"), "the pod's spec"),
    "privileged": "securityContext",
}
_SECURITY_READ = words("privileged capabilities procMount windowsOptions")
_SECURITY_UNREAD = words(
    "allowPrivilegeEscalation appArmorProfile readOnlyRootFilesystem runAsGroup runAsNonRoot"
    " runAsUser seLinuxOptions seccompProfile"
)


def read_container(
    fields: Fields, *, host_paths: Collection[str], host_process: bool, init: bool
) -> Container:
    """`host_paths` are the pod's hostPath volumes: admission looks at no other mount."""
    fields.mostly(_READ, _UNREAD, _MISPLACED)
    fields.need("name", "image")
    mounts = [
        Mount(mount.text("name"), mount.flag("readOnly")) for mount in fields.each("volumeMounts")
    ]
    name = fields.name()
    image = fields.text("image")
    requests, limits = read_resources(fields)
    container = Container(
        name,
        image,
        requests=requests,
        limits=limits,
        sidecar=init and fields.text("restartPolicy") == "Always",
        ports=tuple(map(_read_port, fields.each("ports"))),
        mounts=tuple([mount for mount in mounts if mount.volume in host_paths]),
        host_process=host_process,
    )
    if "securityContext" in fields:
        return _with_security(container, fields.child("securityContext"))
    return container


def _with_security(container: Container, security: Fields) -> Container:
    security.mostly(_SECURITY_READ, _SECURITY_UNREAD)
    capabilities = security.child("capabilities")
    capabilities.only(("add", "drop"))
    return container._replace(
        privileged=security.flag("privileged"),
        added_capabilities=capabilities.texts("add"),
        dropped_capabilities=capabilities.texts("drop"),
        unmasked_proc=security.text("procMount") == "Unmasked",
        host_process=container.host_process or is_host_process(security),
    )


def is_host_process(security: Fields) -> bool:
    return "windowsOptions" in security and security.child("windowsOptions").flag("hostProcess")


def _read_port(fields: Fields) -> Port:
    fields.only(("containerPort", "hostPort", "protocol", "hostIP", "name"))
    return Port(
        container_port=fields.integer("containerPort", most=65535),
        host_port=fields.integer("hostPort", most=65535),
        protocol=fields.choice("protocol", ("TCP", "UDP", "SCTP"), "TCP"),
        host_ip=fields.text("hostIP"),
    )


def container_data(container: Container) -> Document:
    data: Document = {"name": container.name, "image": container.image}
    if container.sidecar:
        data["restartPolicy"] = "Always"
    resources = given(
        requests=amounts_data(container.requests),
        limits=amounts_data(container.limits),
    )
    return data | given(
        resources=resources,
        ports=[_port_data(port) for port in container.ports],
        volumeMounts=[_mount_data(mount) for mount in container.mounts],
        securityContext=_security_data(container),
    )


def _port_data(port: Port) -> Document:
    return given(
        containerPort=port.container_port,
        hostPort=port.host_port or None,
        protocol=port.protocol,
        hostIP=port.host_ip,
    )


def _mount_data(mount: Mount) -> Document:
    # Its real path is not modelled, but a mount must have one.
    return given(name=mount.volume, mountPath=f"/mnt/{mount.volume}", readOnly=mount.read_only)


def _security_data(container: Container) -> Document:
    capabilities = given(
        add=list(container.added_capabilities),
        drop=list(container.dropped_capabilities),
    )
    security = given(privileged=container.privileged, capabilities=capabilities)
    if container.unmasked_proc:
        security["procMount"] = "Unmasked"
    if container.host_process:
        security["windowsOptions"] = {"hostProcess": True}
    return security
