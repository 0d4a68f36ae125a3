"""A manifest as admission leaves it, with every other field intact."""

import json
from typing import Any

from sandbox.admission.rules import RULE_SETS
from sandbox.explain.cost.audit import Entry
from sandbox.kinds import Other
from sandbox.kinds.read_workload import template_path
from sandbox.kinds.write import amounts_data, given, spec_data, toleration_data
from sandbox.model import keys
from sandbox.model.pod import Container, PodSpec
from sandbox.model.quantity import format_amount

ADJUSTMENT = "autopilot.gke.io/resource-adjustment"
Data = dict[str, Any]


def plain_copy(value: Any) -> Any:
    """A deep copy in which no two places share a value, as YAML's aliases make them do."""
    if isinstance(value, dict):
        return {key: plain_copy(item) for key, item in value.items()}
    return [plain_copy(item) for item in value] if isinstance(value, list) else value


def _at(data: Data, *path: str | int) -> Data:
    for step in map(str, path):
        if not isinstance(data.get(step), dict):
            data[step] = {}
        data = data[step]
    return data


def admitted_manifest(entry: Entry, rules: str) -> Data:
    data: Data = plain_copy(entry.item.document.data)
    item, template = entry.item.object, entry.result.template
    if isinstance(item, Other) and entry.result.steps:  # only a mutating webhook has any
        managed = RULE_SETS[rules].managed_namespaces
        for hook, excluded in zip(data["webhooks"], item.webhook_exclusions, strict=True):
            if missing := [name for name in managed if name not in excluded]:
                selector = _at(hook, "namespaceSelector")
                added = {"key": keys.NAMESPACE_NAME, "operator": "NotIn", "values": missing}
                selector["matchExpressions"] = [*(selector.get("matchExpressions") or ()), added]
    if entry.workload and template:
        asked, admitted = entry.workload.template.spec, template.spec
        _rewrite(_at(data, *template_path(item.ref.kind), "spec"), asked, admitted)
        before, after = _sizes(asked), _sizes(admitted)
        if RULE_SETS[rules].era and before != after:
            record: Data = {"input": before, "output": after}
            if RULE_SETS[rules].current:
                record["computeClassAtAdmission"] = (
                    admitted.selected(keys.COMPUTE_CLASS) or "Default"
                )
            record["modified"] = True
            _at(data, "metadata", "annotations")[ADJUSTMENT] = json.dumps(
                record, separators=(",", ":")
            )
    return data


def _sizes(spec: PodSpec) -> Data:
    def one(container: Container) -> Data:
        limits, requests = (
            amounts_data(dict(sorted(side.items())))
            for side in (container.limits, container.requests)
        )
        return given(limits=limits, requests=requests, name=container.name)

    return given(
        initContainers=list(map(one, spec.init_containers)),
        containers=list(map(one, spec.containers)),
    )


def _rewrite(spec: Data, asked: PodSpec, admitted: PodSpec) -> None:
    written = [*spec["containers"], *(spec.get("initContainers") or ())]
    for data, old, new in zip(
        written,
        asked.containers + asked.init_containers,
        admitted.containers + admitted.init_containers,
        strict=True,
    ):
        for side in ("requests", "limits"):
            for name, amount in getattr(new, side).items():
                if getattr(old, side).get(name) != amount:
                    _at(data, "resources", side)[name] = format_amount(name, amount)
        if new.dropped_capabilities != old.dropped_capabilities:
            _at(data, "securityContext", "capabilities")["drop"] = list(new.dropped_capabilities)
    if admitted.seccomp != asked.seccomp:
        _at(spec, "securityContext", "seccompProfile")["type"] = admitted.seccomp
    if added := admitted.tolerations[len(asked.tolerations) :]:
        spec["tolerations"] = [*(spec.get("tolerations") or ()), *map(toleration_data, added)]
    if admitted.grace_s != asked.grace_s:
        spec["terminationGracePeriodSeconds"] = admitted.grace_s
    if admitted.node_selector != asked.node_selector:
        spec["nodeSelector"] = dict(admitted.node_selector)
    if (admitted.required_nodes, admitted.preferred_nodes) != (
        asked.required_nodes,
        asked.preferred_nodes,
    ):
        spec["affinity"]["nodeAffinity"] = spec_data(admitted)["affinity"]["nodeAffinity"]
