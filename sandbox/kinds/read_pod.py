"""Reads a pod spec."""

from functools import partial
from typing import Any

from sandbox.documents.fields import Fields
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.pod import (
    PREFERRED,
    REQUIRED,
    Amounts,
    Container,
    Mount,
    PodSpec,
    PodTerm,
    Port,
    Spread,
    Volume,
)
from sandbox.model.quantity import CPU, GPU, MEMORY, SIZED, Amount, parse_amount, surprise
from sandbox.model.selectors import EFFECTS, NodeTerm, Requirement, Selector, Toleration
from sandbox.model.text import closest

HOST_NAMESPACES = ("hostPID", "hostIPC", "hostNetwork")
VOLUME_DETAILS = {"hostPath": "path", "emptyDir": "medium", "persistentVolumeClaim": "claimName"}
_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
TOKEN_VOLUME = "kube-api-access-"  # every real pod has one, under a name of its own


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_POD_READ = words(
    "containers initContainers nodeSelector nodeName affinity topologySpreadConstraints tolerations volumes hostPID"
    " hostIPC hostNetwork overhead resources priority priorityClassName preemptionPolicy schedulingGates"
    " securityContext runtimeClassName terminationGracePeriodSeconds"
)
_POD_DETAILS = _POD_READ - words(
    "containers initContainers volumes nodeName"
)  # most pods have none of these
_POD_UNREAD = words(
    "activeDeadlineSeconds automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks ephemeralContainers"
    " hostAliases hostUsers hostname hostnameOverride imagePullSecrets os readinessGates resourceClaims restartPolicy"
    " schedulerName serviceAccount serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain workloadRef"
)
_CONTAINER_READ = words("name image resources ports volumeMounts securityContext restartPolicy")
_CONTAINER_UNREAD = words(
    "args command env envFrom imagePullPolicy lifecycle livenessProbe readinessProbe resizePolicy restartPolicyRules"
    " startupProbe stdin stdinOnce terminationMessagePath terminationMessagePolicy tty volumeDevices workingDir"
)
_IN_CONTAINER = dict.fromkeys(("requests", "limits", CPU, MEMORY), "resources") | {
    "privileged": "securityContext"
}
_IN_CONTAINER |= dict.fromkeys(
    ("nodeSelector", "tolerations", "affinity", "volumes"), "the pod's spec"
)
_IN_POD = dict.fromkeys(("nodeAffinity", "podAffinity", "podAntiAffinity"), "affinity")
_IN_POD |= dict.fromkeys(("requests", "limits"), "a container's resources")
_SECURITY_READ = words("privileged capabilities procMount windowsOptions")
_SECURITY_UNREAD = words(
    "allowPrivilegeEscalation appArmorProfile readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser"
    " seLinuxOptions seccompProfile"
)
_TERM_FIELDS = (
    "topologyKey",
    "labelSelector",
    "namespaces",
    "namespaceSelector",
    "matchLabelKeys",
    "mismatchLabelKeys",
)
_SPREAD_FIELDS = words(
    "topologyKey labelSelector maxSkew whenUnsatisfiable minDomains nodeAffinityPolicy nodeTaintsPolicy matchLabelKeys"
)


def read_spec(spec: Fields) -> PodSpec:
    spec.mostly(_POD_READ, _POD_UNREAD, _IN_POD)
    spec.need("containers")
    volumes = tuple(
        [volume for volume in map(_volume, spec.each("volumes")) if not _is_token(volume)]
    )
    host_paths = {volume.name for volume in volumes if volume.type == "hostPath"}
    security = spec.child("securityContext")
    host_process = "windowsOptions" in security and security.child("windowsOptions").flag(
        "hostProcess"
    )
    containers = tuple(
        [_container(item, host_paths, host_process, False) for item in spec.each("containers")]
    )
    init_containers = tuple(
        [_container(item, host_paths, host_process, True) for item in spec.each("initContainers")]
    )
    names = [container.name for container in containers + init_containers if container.name]
    if len(set(names)) < len(names):
        spec.error("containers", "two containers have the same name")
    if spec.data.keys().isdisjoint(_POD_DETAILS):
        return PodSpec(containers, init_containers, volumes=volumes)
    for key in ("privileged", "capabilities"):
        if key in security:
            security.warn(
                key, "unknown field here, ignored; it belongs under a container's securityContext"
            )
    pod_requests, pod_limits = _resources(spec)
    return PodSpec(
        containers,
        init_containers,
        node_selector=spec.labels("nodeSelector"),
        spread=tuple(map(_spread, spec.each("topologySpreadConstraints"))),
        tolerations=tuple(map(_toleration, spec.each("tolerations"))),
        volumes=volumes,
        host_namespaces=tuple(key for key in HOST_NAMESPACES if spec.flag(key)),
        overhead=read_amounts(spec, "overhead"),
        pod_requests=pod_requests,
        pod_limits=pod_limits,
        priority=spec.optional_integer("priority", least=-(2**31)),
        priority_class=spec.text("priorityClassName"),
        preemption_policy=spec.choice("preemptionPolicy", ("Never", "PreemptLowerPriority")),
        gates=tuple(gate.text("name") for gate in spec.each("schedulingGates")),
        seccomp=security.child("seccompProfile").text("type") if security else "",
        sysctls=tuple(sysctl.text("name") for sysctl in security.each("sysctls")),
        runtime_class=spec.text("runtimeClassName"),
        grace_s=spec.optional_integer("terminationGracePeriodSeconds"),
        **(_affinity(spec.child("affinity")) if "affinity" in spec else {}),
    )


def _is_token(volume: Volume) -> bool:
    return volume.type == "projected" and volume.name.startswith(TOKEN_VOLUME)


def _container(fields: Fields, host_paths: set[str], host_process: bool, init: bool) -> Container:
    fields.mostly(_CONTAINER_READ, _CONTAINER_UNREAD, _IN_CONTAINER)
    fields.need("name", "image")
    mounts = [
        Mount(mount.text("name"), mount.flag("readOnly")) for mount in fields.each("volumeMounts")
    ]
    container = Container(
        fields.name(),
        fields.text("image"),
        *_resources(fields),
        sidecar=init and fields.text("restartPolicy") == "Always",
        ports=tuple(map(_port, fields.each("ports"))),
        mounts=tuple(mount for mount in mounts if mount.volume in host_paths) if host_paths else (),
        host_process=host_process,
    )
    if "securityContext" not in fields:
        return container
    security = fields.child("securityContext")
    security.mostly(_SECURITY_READ, _SECURITY_UNREAD)
    capabilities = security.child("capabilities")
    capabilities.only(("add", "drop"))
    return container._replace(
        privileged=security.flag("privileged"),
        added_capabilities=capabilities.texts("add"),
        dropped_capabilities=capabilities.texts("drop"),
        unmasked_proc=security.text("procMount") == "Unmasked",
        host_process=host_process or security.child("windowsOptions").flag("hostProcess"),
    )


def _port(fields: Fields) -> Port:
    fields.only(("containerPort", "hostPort", "protocol", "hostIP", "name"))
    return Port(
        fields.integer("containerPort", most=65535),
        fields.integer("hostPort", most=65535),
        fields.choice("protocol", ("TCP", "UDP", "SCTP"), "TCP"),
        fields.text("hostIP"),
    )


def _resources(holder: Fields) -> tuple[Amounts, Amounts]:
    if "resources" not in holder:
        return EMPTY, EMPTY
    fields = holder.child("resources")
    for key in fields.data:
        if key in SIZED:
            fields.error(key, "unknown field here; it belongs under requests or limits")
        elif key not in ("requests", "limits", "claims"):
            fields.error(
                key, f"unknown field; did you mean {closest(key, ('requests', 'limits'), 0)}?"
            )
    requests, limits = read_amounts(fields, "requests"), read_amounts(fields, "limits")
    for name, amount in requests.items():
        if "/" in name and limits.get(name) != amount:
            fields.child("requests").error(
                name, "an extended resource needs a limit equal to its request"
            )
    return requests, limits


def read_amounts(holder: Fields, key: str, of_node: bool = False) -> Amounts:
    if key not in holder:
        return EMPTY
    fields = holder.child(key)
    amounts: dict[str, Amount] = {}
    for name, value in fields.data.items():
        if value is None:
            continue
        if not (of_node or name in SIZED or "/" in name or name.startswith("hugepages-")):
            near = GPU if name.lower() == "gpu" else closest(name, SIZED, 0.5)
            fields.error(
                name,
                "not a resource that Kubernetes knows"
                + (f"; did you mean {near}?" if near else ""),
            )
            continue
        amount = fields.parsed(name, partial(parse_amount, name), None)
        if amount is None:
            continue
        if "/" in name and amount.denominator != 1:
            fields.error(name, "an extended resource comes in whole units")
        elif warning := surprise(name, str(value)):
            fields.warn(name, warning)
        amounts[name] = amount
    return FrozenMap(amounts)


def _volume(fields: Fields) -> Volume:
    fields.need("name")
    types = [key for key in fields.data if key != "name" and key in fields]
    if len(types) > 1:
        fields.error(types[1], f"a volume has one type, and this one is already {types[0]}")
    kind = types[0] if types else "emptyDir"  # as the API server defaults it
    if kind in ("hostPath", "persistentVolumeClaim"):
        fields.child(kind).need(VOLUME_DETAILS[kind])
    elif kind not in VOLUME_DETAILS and (near := closest(kind, VOLUME_DETAILS, 0.9)):
        fields.error(kind, f"unknown volume type; did you mean {near}?")
    detail = fields.child(kind).text(VOLUME_DETAILS[kind]) if kind in VOLUME_DETAILS else ""
    return Volume(fields.text("name"), kind, detail)


def _toleration(fields: Fields) -> Toleration:
    fields.only(("key", "operator", "value", "effect", "tolerationSeconds"))
    operator = fields.choice("operator", ("Equal", "Exists"), "Equal")
    if operator == "Equal" and not fields.text("key"):
        fields.error("operator", "a toleration without a key needs the operator Exists")
    seconds = fields.optional_integer("tolerationSeconds", least=-(2**31), most=2**63)
    return Toleration(
        fields.text("key"),
        operator,
        fields.text("value"),
        fields.choice("effect", EFFECTS),
        seconds,
    )


def _requirements(holder: Fields, key: str, numeric: bool = False) -> tuple[Requirement, ...]:
    requirements = []
    for fields in holder.each(key):
        fields.only(("key", "operator", "values"))
        operator = fields.choice("operator", (*_OPERATORS, "Gt", "Lt") if numeric else _OPERATORS)
        values = fields.texts("values")
        if not fields.need("key", "operator") or not operator:
            continue
        if operator not in ("Exists", "DoesNotExist") and not values:
            fields.need("values")
            continue
        requirements.append(Requirement(fields.text("key"), operator, values))
    return tuple(requirements)


def read_selector(holder: Fields, key: str) -> Selector | None:
    if key not in holder:
        return None
    fields = holder.child(key)
    fields.only(("matchLabels", "matchExpressions"))
    return Selector(
        Selector.of(fields.labels("matchLabels")).requirements
        + _requirements(fields, "matchExpressions")
    )


def _node_term(fields: Fields, weight: int = 0) -> NodeTerm:
    fields.only(("matchExpressions", "matchFields"))
    return NodeTerm(
        _requirements(fields, "matchExpressions", True),
        _requirements(fields, "matchFields"),
        weight,
    )


def read_node_terms(holder: Fields, key: str) -> tuple[NodeTerm, ...]:
    if key not in holder:
        return ()
    fields = holder.child(key)
    fields.only(("nodeSelectorTerms",))
    fields.need("nodeSelectorTerms")
    return tuple(map(_node_term, fields.each("nodeSelectorTerms")))


def _weighted(holder: Fields, inner: str) -> list[tuple[Fields, int]]:
    items = list(holder.each(PREFERRED))
    for item in items:
        item.only(("weight", inner))
        item.need("weight")
    return [(item.child(inner), item.integer("weight", 1, 1, 100)) for item in items]


def _pod_term(fields: Fields, weight: int = 0) -> PodTerm:
    fields.only(_TERM_FIELDS)
    fields.need("topologyKey")
    return PodTerm(
        fields.text("topologyKey"),
        read_selector(fields, "labelSelector"),
        fields.texts("namespaces"),
        read_selector(fields, "namespaceSelector"),
        fields.texts("matchLabelKeys"),
        fields.texts("mismatchLabelKeys"),
        weight,
    )


def _pod_terms(fields: Fields) -> tuple[PodTerm, ...]:
    preferred = (_pod_term(*pair) for pair in _weighted(fields, "podAffinityTerm"))
    return (*map(_pod_term, fields.each(REQUIRED)), *preferred)


def _affinity(fields: Fields) -> dict[str, Any]:
    names = ("nodeAffinity", "podAffinity", "podAntiAffinity")
    fields.only(names)
    nodes, together, apart = parts = [fields.child(name) for name in names]
    for part in parts:
        part.only((REQUIRED, PREFERRED))
    return {
        "required_nodes": read_node_terms(nodes, REQUIRED),
        "preferred_nodes": tuple(_node_term(*pair) for pair in _weighted(nodes, "preference")),
        "affinity": _pod_terms(together),
        "anti_affinity": _pod_terms(apart),
    }


def _spread(fields: Fields) -> Spread:
    fields.only(_SPREAD_FIELDS)
    fields.need("topologyKey", "maxSkew", "whenUnsatisfiable")
    return Spread(
        fields.text("topologyKey"),
        read_selector(fields, "labelSelector"),
        fields.integer("maxSkew", 1, least=1),
        fields.choice("whenUnsatisfiable", ("DoNotSchedule", "ScheduleAnyway")) != "ScheduleAnyway",
        fields.integer("minDomains", 1, least=1),
        fields.choice("nodeAffinityPolicy", ("Honor", "Ignore")) != "Ignore",
        fields.choice("nodeTaintsPolicy", ("Honor", "Ignore")) == "Honor",
        fields.texts("matchLabelKeys"),
    )
