"""From objects back to manifests. Reading what is written here gives the same object."""

from collections.abc import Iterable, Mapping
from typing import Any

from sandbox.documents.yaml_text import to_yaml as to_yaml
from sandbox.kinds.objects import (
    KINDS,
    Budget,
    Claim,
    Direction,
    Held,
    Hpa,
    Metric,
    Namespace,
    Node,
    PersistentVolume,
    Portion,
    PriorityClass,
    Ref,
    Workload,
)
from sandbox.kinds.read_pod import VOLUME_DETAILS
from sandbox.model.pod import PREFERRED, REQUIRED, Container, PodSpec, PodTerm, Spread
from sandbox.model.quantity import CPU, MEMORY, Amount, format_amount, format_cpu
from sandbox.model.resources import Resources
from sandbox.model.selectors import NodeTerm, Requirement, Selector, Taint, Toleration

Data = dict[str, Any]


def given(**fields: Any) -> Data:
    """Without the fields that are None, false or empty. Zero is a value, and so is an empty selector."""
    return {
        key: value
        for key, value in fields.items()
        if value
        or type(value) is int
        or (value is not None and key.endswith("Selector") and key != "nodeSelector")
    }


def amounts_data(amounts: Mapping[str, Amount]) -> dict[str, str]:
    return {name: format_amount(name, amount) for name, amount in amounts.items()}


def resources_data(resources: Resources) -> dict[str, str]:
    return amounts_data({name: amount for name, amount in resources.amounts().items() if amount})


def taints_data(taints: Iterable[Taint]) -> list[Data]:
    return [given(**taint._asdict()) for taint in taints]


def toleration_data(toleration: Toleration) -> Data:
    key, operator, value, effect, seconds = toleration
    return given(key=key, operator=operator, value=value, effect=effect, tolerationSeconds=seconds)


def _requirements(requirements: Iterable[Requirement]) -> list[Data]:
    return [
        given(key=key, operator=operator, values=list(values))
        for key, operator, values in requirements
    ]


def _selector(selector: Selector | None) -> Data | None:
    if selector is None:
        return None
    labels: dict[str, str] = {}
    for key, operator, values in selector.requirements:
        if operator != "In" or len(values) != 1 or key in labels:
            break
        labels[key] = values[0]
    return given(
        matchLabels=labels, matchExpressions=_requirements(selector.requirements[len(labels) :])
    )


def _node_term(term: NodeTerm) -> Data:
    return given(
        matchExpressions=_requirements(term.expressions), matchFields=_requirements(term.fields)
    )


def _node_terms(terms: Iterable[NodeTerm]) -> Data:
    return given(nodeSelectorTerms=[_node_term(term) for term in terms])


def _pod_terms(terms: tuple[PodTerm, ...]) -> Data:
    def one(term: PodTerm) -> Data:
        return given(
            labelSelector=_selector(term.selector),
            topologyKey=term.topology_key,
            namespaces=list(term.namespaces),
            namespaceSelector=_selector(term.namespace_selector),
            matchLabelKeys=list(term.match_label_keys),
            mismatchLabelKeys=list(term.mismatch_label_keys),
        )

    preferred = [
        {"weight": term.weight, "podAffinityTerm": one(term)} for term in terms if term.weight
    ]
    return given(
        **{REQUIRED: [one(term) for term in terms if not term.weight], PREFERRED: preferred}
    )


def _spread(spread: Spread) -> Data:
    return given(
        topologyKey=spread.topology_key,
        maxSkew=spread.max_skew,
        whenUnsatisfiable="DoNotSchedule" if spread.hard else "ScheduleAnyway",
        labelSelector=_selector(spread.selector),
        minDomains=spread.min_domains if spread.min_domains > 1 else None,
        nodeAffinityPolicy=not spread.honor_affinity and "Ignore",
        nodeTaintsPolicy=spread.honor_taints and "Honor",
        matchLabelKeys=list(spread.match_label_keys),
    )


def _container(container: Container) -> Data:
    return given(
        name=container.name,
        image=container.image,
        restartPolicy=container.sidecar and "Always",
        resources=given(
            requests=amounts_data(container.requests), limits=amounts_data(container.limits)
        ),
        ports=[
            given(
                containerPort=p.container_port,
                hostPort=p.host_port or None,
                protocol=p.protocol,
                hostIP=p.host_ip,
            )
            for p in container.ports
        ],
        volumeMounts=[
            given(name=name, mountPath=f"/mnt/{name}", readOnly=only)
            for name, only in container.mounts
        ],
        securityContext=given(
            privileged=container.privileged,
            capabilities=given(
                add=list(container.added_capabilities), drop=list(container.dropped_capabilities)
            ),
            procMount=container.unmasked_proc and "Unmasked",
            windowsOptions=given(hostProcess=container.host_process),
        ),
    )


def spec_data(spec: PodSpec, node_name: str = "") -> Data:
    preferred = [
        {"weight": term.weight, "preference": _node_term(term)} for term in spec.preferred_nodes
    ]
    return given(
        nodeName=node_name,
        initContainers=[_container(container) for container in spec.init_containers],
        containers=[_container(container) for container in spec.containers],
        nodeSelector=dict(spec.node_selector),
        affinity=given(
            nodeAffinity=given(
                **{REQUIRED: _node_terms(spec.required_nodes), PREFERRED: preferred}
            ),
            podAffinity=_pod_terms(spec.affinity),
            podAntiAffinity=_pod_terms(spec.anti_affinity),
        ),
        topologySpreadConstraints=[_spread(spread) for spread in spec.spread],
        tolerations=[toleration_data(toleration) for toleration in spec.tolerations],
        volumes=[
            {"name": v.name, v.type: {VOLUME_DETAILS[v.type]: v.detail} if v.detail else {}}
            for v in spec.volumes
        ],
        **dict.fromkeys(spec.host_namespaces, True),
        overhead=amounts_data(spec.overhead),
        resources=given(
            requests=amounts_data(spec.pod_requests), limits=amounts_data(spec.pod_limits)
        ),
        priority=spec.priority,
        priorityClassName=spec.priority_class,
        preemptionPolicy=spec.preemption_policy,
        schedulingGates=[{"name": gate} for gate in spec.gates],
        securityContext=given(
            seccompProfile=given(type=spec.seccomp), sysctls=[{"name": n} for n in spec.sysctls]
        ),
        runtimeClassName=spec.runtime_class,
        terminationGracePeriodSeconds=spec.grace_s,
    )


def _portion(portion: Portion | None) -> int | str | None:
    return None if portion is None else str(portion) if portion.is_percent else portion.amount


def _head(ref: Ref, **metadata: Any) -> Data:
    namespace = ref.namespace if ref.namespace != "default" else ""
    fields = given(name=ref.name, namespace=namespace, **metadata)
    return {"apiVersion": KINDS[ref.kind][0], "kind": ref.kind, "metadata": fields}


def _reference(ref: Ref) -> Data:
    return {
        "apiVersion": KINDS.get(ref.kind, ("example.com/v1",))[0],
        "kind": ref.kind,
        "name": ref.name,
    }


def _workload(workload: Workload) -> Data:
    ref, template = workload.ref, workload.template
    owners = [_reference(workload.owner) | {"controller": True}] if workload.owner else []
    metadata = given(labels=dict(template.labels), annotations=dict(template.annotations))
    pin = (NodeTerm(fields=(Requirement("metadata.name", "In", (workload.pinned,)),)),)
    pod_spec = spec_data(
        template.spec._replace(required_nodes=pin) if workload.pinned else template.spec,
        workload.node_name,
    )
    if ref.kind == "Pod":
        leaving = workload.terminating and "2026-01-05T00:00:00Z"
        unready = [{"type": "Ready", "status": "False"}] * workload.unready
        status = given(phase=workload.finished and "Succeeded", conditions=unready)
        return _head(ref, **metadata, ownerReferences=owners, deletionTimestamp=leaving) | given(
            spec=pod_spec | given(restartPolicy=workload.one_off and "Never"), status=status
        )
    head = _head(
        ref,
        labels=dict(workload.labels),
        annotations=dict(workload.annotations),
        ownerReferences=owners,
    )
    if ref.kind not in ("Job", "CronJob"):
        return head | {
            "spec": _replicated(workload) | {"template": given(metadata=metadata, spec=pod_spec)}
        }
    job = given(parallelism=workload.replicas, completions=workload.completions)
    job["template"] = given(metadata=metadata, spec=pod_spec | {"restartPolicy": "Never"})
    if ref.kind == "CronJob":
        cron = given(
            schedule=workload.schedule,
            concurrencyPolicy=workload.concurrency,
            suspend=workload.suspended,
        )
        return head | {"spec": cron | {"jobTemplate": {"spec": job}}}
    ended = [{"type": "Complete", "status": "True"}] * workload.finished
    status = given(succeeded=workload.succeeded or None, conditions=ended)
    return head | given(spec=given(suspend=workload.suspended) | job, status=status)


def _replicated(workload: Workload) -> Data:
    kind = workload.ref.kind
    selector = _selector(workload.selector or Selector.of(workload.template.labels)) or {}
    rolling = given(
        maxSurge=_portion(workload.max_surge), maxUnavailable=_portion(workload.max_unavailable)
    )
    strategy = given(
        type=workload.strategy != "RollingUpdate" and workload.strategy, rollingUpdate=rolling
    )
    spec = given(replicas=kind != "DaemonSet" and workload.replicas)
    if workload.selector is not None or workload.template.labels:
        spec["selector"] = (
            selector.get("matchLabels", {}) if kind == "ReplicationController" else selector
        )
    return spec | given(
        **{"strategy" if kind == "Deployment" else "updateStrategy": strategy},
        paused=workload.suspended,
        podManagementPolicy=not workload.ordered and "Parallel",
        volumeClaimTemplates=[{"metadata": {"name": name}} for name in workload.claim_templates],
    )


def _node(node: Node) -> Data:
    status = given(
        capacity=resources_data(node.capacity),
        allocatable=resources_data(node.allocatable),
        conditions=[{"type": "Ready", "status": str(node.ready)}],
        nodeInfo=given(kubeletVersion=node.kubelet),
    )
    spec = given(unschedulable=node.cordoned, taints=taints_data(node.taints))
    return _head(node.ref, labels=dict(node.labels), annotations=dict(node.annotations)) | given(
        spec=spec, status=status
    )


def _metric(metric: Metric) -> Data:
    value = format_amount(MEMORY if metric.name == MEMORY else CPU, metric.target)
    field = {"Utilization": "averageUtilization", "AverageValue": "averageValue", "Value": "value"}[
        metric.kind
    ]
    target = {"type": metric.kind, field: metric.target if metric.kind == "Utilization" else value}
    if metric.name in (CPU, MEMORY):
        return {"type": "Resource", "resource": {"name": metric.name, "target": target}}
    return {"type": "External", "external": {"metric": {"name": metric.name}, "target": target}}


def _direction(direction: Direction) -> Data:
    return {
        "stabilizationWindowSeconds": direction.window_s,
        "selectPolicy": direction.select,
        "tolerance": format_cpu(direction.tolerance_milli),
        "policies": [
            {
                "type": "Percent" if step.is_percent else "Pods",
                "value": step.amount,
                "periodSeconds": period_s,
            }
            for step, period_s in direction.policies
        ],
    }


def _hpa(hpa: Hpa) -> Data:
    return given(
        scaleTargetRef=_reference(hpa.target),
        minReplicas=hpa.min_replicas,
        maxReplicas=hpa.max_replicas,
        metrics=[_metric(metric) for metric in hpa.metrics],
        behavior=hpa.behavior
        and {"scaleUp": _direction(hpa.behavior[0]), "scaleDown": _direction(hpa.behavior[1])},
    )


def manifest(item: Held) -> Data:
    match item:
        case Workload():
            return _workload(item)
        case Node():
            return _node(item)
        case Namespace():
            return _head(item.ref, labels=dict(item.labels))
        case PriorityClass():
            never = not item.preempts and "Never"
            return _head(item.ref) | given(
                value=item.value, globalDefault=item.is_default, preemptionPolicy=never
            )
        case Budget():
            spec = given(
                minAvailable=_portion(item.min_available),
                maxUnavailable=_portion(item.max_unavailable),
            )
            spec["selector"] = _selector(item.selector)
        case Claim():
            spec = given(volumeName=item.volume)
        case PersistentVolume():
            spec = given(nodeAffinity=given(required=_node_terms(item.nodes)))
        case Hpa():
            spec = _hpa(item)
    return _head(item.ref) | {"spec": spec}
