"""Reads the kinds that carry a pod spec."""

import re
from typing import Any

from sandbox.documents.fields import Fields, Path
from sandbox.kinds.objects import MOST_PODS, Portion, Ref, Workload
from sandbox.kinds.read_pod import TOKEN_VOLUME, read_node_terms, read_selector, read_spec, words
from sandbox.model import keys
from sandbox.model.cron import valid_schedule
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.pod import REQUIRED, PodSpec, Template
from sandbox.model.selectors import NodeTerm, Requirement, Selector
from sandbox.model.times import parse_duration

METADATA_READ = words(
    "name generateName namespace labels annotations ownerReferences deletionTimestamp"
)
METADATA_UNREAD = words(
    "uid resourceVersion generation creationTimestamp managedFields finalizers selfLink deletionGracePeriodSeconds"
)
_READ = words(
    "replicas selector template strategy updateStrategy podManagementPolicy volumeClaimTemplates parallelism"
    " completions suspend schedule concurrencyPolicy jobTemplate paused"
)
_UNREAD = words(
    "minReadySeconds revisionHistoryLimit progressDeadlineSeconds serviceName ordinals"
    " persistentVolumeClaimRetentionPolicy activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode"
    " managedBy manualSelector maxFailedIndexes podFailurePolicy podReplacementPolicy successPolicy"
    " ttlSecondsAfterFinished timeZone startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit"
)
_ROLLOUT_FIELDS = words("strategy updateStrategy podManagementPolicy volumeClaimTemplates paused")
_TEMPLATE_READ, _TEMPLATE_UNREAD = words("metadata spec"), words("apiVersion kind")
_MISPLACED = dict.fromkeys(
    (
        "containers",
        "resources",
        "nodeSelector",
        "tolerations",
        "affinity",
        "volumes",
        "priorityClassName",
    ),
    "template.spec",
)


def template_path(kind: str) -> Path:
    """Where a kind keeps the mapping that has the pod's metadata and spec."""
    if kind == "CronJob":
        return ("spec", "jobTemplate", "spec", "template")
    return () if kind == "Pod" else ("spec", "template")


def parse_portion(text: str) -> Portion:
    if not re.fullmatch(r"[0-9]{1,9}%?", text):
        raise ValueError(f"{text!r} is neither a whole number nor a percentage such as 25%")
    return Portion(int(text.rstrip("%")), text.endswith("%"))


def read_annotations(metadata: Fields) -> Labels:
    annotations = metadata.strings("annotations")
    if not annotations:
        return EMPTY
    if keys.RUN_FOR in annotations:
        metadata.child("annotations").parsed(keys.RUN_FOR, parse_duration, 0)
    kept = {key: value for key, value in annotations.items() if key in keys.KEPT_ANNOTATIONS}
    return FrozenMap(kept) if kept else EMPTY


def _owner(metadata: Fields, namespace: str) -> Ref | None:
    for reference in metadata.each("ownerReferences"):
        if reference.flag("controller") and reference.need("kind", "name"):
            kind, group = reference.text("kind"), reference.text("apiVersion").rpartition("/")[0]
            # A third party's StatefulSet is not the built-in one.
            foreign = (
                kind in ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job")
                and "." in group
            )
            return Ref(f"Custom{kind}" if foreign else kind, namespace, reference.text("name"))
    return None


class WorkloadReader:
    """Remembers the last spec of each owner: a dump's pods are mostly alike, and comparing is faster than reading."""

    def __init__(self) -> None:
        self._last: dict[Ref, tuple[dict[str, Any], PodSpec]] = {}

    def read(self, document: Fields, ref: Ref) -> Workload:
        metadata = document.child("metadata")
        labels, annotations, owner = (
            metadata.labels(),
            read_annotations(metadata),
            _owner(metadata, ref.namespace),
        )
        document.need("spec")
        spec, status = document.child("spec"), document.child("status")
        if ref.kind != "Pod":
            return _controller(ref, spec, status)._replace(
                labels=labels, annotations=annotations, owner=owner
            )
        conditions = (item for item in status.items("conditions") if isinstance(item, dict))
        pinned = _pinned_node(spec) if owner and owner.kind == "DaemonSet" else ""
        return Workload(
            ref,
            Template(self._pod_spec(spec, owner), labels, annotations),
            pinned=pinned,
            completions=1
            if not owner and spec.data.get("restartPolicy") in ("Never", "OnFailure")
            else None,
            owner=owner,
            node_name=spec.text("nodeName"),
            finished=status.text("phase") in ("Succeeded", "Failed"),
            terminating="deletionTimestamp" in metadata,
            unready=any(
                item.get("type") == "Ready" and item.get("status") == "False" for item in conditions
            ),
        )

    def _pod_spec(self, spec: Fields, owner: Ref | None) -> PodSpec:
        if owner is None:
            return read_spec(spec)
        try:
            common = _without_own_parts(spec.data)
        except (AttributeError, TypeError, KeyError):  # malformed: reading it says how
            return read_spec(spec)
        last = self._last.get(owner)
        if last is None or last[0] != common:
            last = self._last[owner] = common, read_spec(spec)
        return last[1]


def _pinned_node(spec: Fields) -> str:
    """Takes out the affinity that ties a DaemonSet's pod to its node, so that its pods share one shape."""
    affinity = spec.child("affinity").child("nodeAffinity")
    match read_node_terms(affinity, REQUIRED):
        case [NodeTerm((), [Requirement(_, "In", [name])])]:
            rest = {key: value for key, value in affinity.data.items() if key != REQUIRED}
            spec.data = spec.data | {"affinity": spec.data["affinity"] | {"nodeAffinity": rest}}
            return "" if "nodeName" in spec else name
    return ""


def _without_own_parts(spec: dict[str, Any]) -> dict[str, Any]:
    def shared(items: list[dict[str, Any]] | None) -> list[dict[str, Any]]:
        return [
            item
            for item in items or ()
            if "hostPath" in item or not item["name"].startswith(TOKEN_VOLUME)
        ]

    common = spec | {"nodeName": None, "volumes": shared(spec.get("volumes"))}
    for key in ("containers", "initContainers"):
        common[key] = [
            item | {"volumeMounts": shared(item.get("volumeMounts"))}
            for item in spec.get(key) or ()
        ]
    return common


def _controller(ref: Ref, spec: Fields, status: Fields) -> Workload:
    spec.mostly(_READ, _UNREAD, _MISPLACED)
    if ref.kind == "CronJob":
        spec.need("schedule", "jobTemplate")
        return _controller(
            ref._replace(kind="Job"), spec.child("jobTemplate").child("spec"), status
        )._replace(
            ref=ref,
            schedule=spec.parsed("schedule", valid_schedule, ""),
            suspended=spec.flag("suspend"),
            concurrency=spec.choice("concurrencyPolicy", ("Allow", "Forbid", "Replace"), "Allow"),
        )
    holder = spec.child("template")
    if not spec.need("template"):
        return Workload(ref, Template(PodSpec(())))
    holder.mostly(_TEMPLATE_READ, _TEMPLATE_UNREAD, {"containers": "spec", "labels": "metadata"})
    metadata, pod_spec = holder.child("metadata"), holder.child("spec")
    metadata.mostly(METADATA_READ, METADATA_UNREAD)
    template = Template(read_spec(pod_spec), metadata.labels(), read_annotations(metadata))
    workload = Workload(ref, template, node_name=pod_spec.text("nodeName"))
    return _job(workload, spec, status) if ref.kind == "Job" else _replicated(workload, spec)


def _job(workload: Workload, spec: Fields, status: Fields) -> Workload:
    reached = [
        condition.text("type")
        for condition in status.each("conditions")
        if condition.text("status") == "True"
    ]
    return workload._replace(
        replicas=spec.integer("parallelism", 1, most=MOST_PODS),
        completions=spec.optional_integer("completions"),
        suspended=spec.flag("suspend"),
        succeeded=status.integer("succeeded"),
        finished="Complete" in reached or "Failed" in reached,
    )


def _replicated(workload: Workload, spec: Fields) -> Workload:
    ref = workload.ref
    replicas, selector = (
        spec.integer("replicas", 1, most=MOST_PODS),
        _selector(ref, spec, workload.template),
    )
    if spec.data.keys().isdisjoint(_ROLLOUT_FIELDS):
        return workload._replace(replicas=replicas, selector=selector)
    strategy = spec.child("strategy" if ref.kind == "Deployment" else "updateStrategy")
    rolling = strategy.child("rollingUpdate")
    return workload._replace(
        replicas=replicas,
        selector=selector,
        strategy=strategy.choice(
            "type", ("RollingUpdate", "Recreate", "OnDelete"), "RollingUpdate"
        ),
        max_surge=rolling.parsed("maxSurge", parse_portion, None),
        max_unavailable=rolling.parsed("maxUnavailable", parse_portion, None),
        suspended=spec.flag("paused"),
        ordered=spec.choice("podManagementPolicy", ("OrderedReady", "Parallel")) != "Parallel",
        claim_templates=tuple(
            claim.child("metadata").name() for claim in spec.each("volumeClaimTemplates")
        ),
    )


def _selector(ref: Ref, spec: Fields, template: Template) -> Selector | None:
    if ref.kind == "ReplicationController":
        selector: Selector | None = Selector.of(spec.labels("selector") or template.labels)
    elif "selector" not in spec and not template.labels:
        spec.warn(
            "selector",
            "no selector and no pod labels; kubectl needs both, unless Kustomize adds them",
        )
        return None
    else:
        selector = read_selector(spec, "selector") if spec.need("selector") else None
    if selector and not selector.matches(template.labels):
        spec.error("selector", "the selector does not match the template's labels")
    return selector
