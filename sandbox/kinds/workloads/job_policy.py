"""The part of a Job's spec that says how its pods are counted, and when it gives up."""

from enum import StrEnum

from sandbox.documents.fields import MOST_INT32, Fields
from sandbox.documents.store import Document
from sandbox.kinds.metadata import given
from sandbox.kinds.workloads.workload import read_count
from sandbox.model.value import Value

DEFAULT_BACKOFF_LIMIT = 6
_DISRUPTION = "DisruptionTarget"  # the condition of a pod that is evicted or preempted


class OnDisruption(StrEnum):
    """What a podFailurePolicy does about a pod that is evicted or preempted."""

    COUNT = "Count"
    IGNORE = "Ignore"
    FAIL_JOB = "FailJob"


class JobPolicy(Value):
    backoff_limit: int = DEFAULT_BACKOFF_LIMIT
    on_disruption: OnDisruption = OnDisruption.COUNT
    awaits_stopping: bool = False  # it replaces a pod only once that has gone
    indexed: bool = False
    deadline_s: int | None = None
    kept_for_s: int | None = None  # after it has finished


DEFAULT_POLICY = JobPolicy()


def read_policy(spec: Fields) -> JobPolicy:
    backoff_limit = read_count(spec, "backoffLimit")
    if backoff_limit is None:
        backoff_limit = MOST_INT32 if "backoffLimitPerIndex" in spec else DEFAULT_BACKOFF_LIMIT

    with spec.findings.forgiving():
        on_disruption = _read_on_disruption(spec.child("podFailurePolicy"))
        replaced_when = spec.text("podReplacementPolicy")
        mode = spec.text("completionMode")
    return JobPolicy(
        backoff_limit=backoff_limit,
        on_disruption=on_disruption,
        awaits_stopping=replaced_when == "Failed" or "podFailurePolicy" in spec,
        indexed=mode == "Indexed",
        deadline_s=read_count(spec, "activeDeadlineSeconds"),
        kept_for_s=read_count(spec, "ttlSecondsAfterFinished"),
    )


def _read_on_disruption(policy: Fields) -> OnDisruption:
    """The first rule that matches decides. No container here has an exit code for one to match."""
    for rule in policy.each("rules"):
        for pattern in rule.each("onPodConditions"):
            if pattern.text("type") == _DISRUPTION and pattern.text("status", "True") == "True":
                action = rule.text("action")
                return OnDisruption(action) if action in tuple(OnDisruption) else OnDisruption.COUNT
    return OnDisruption.COUNT


def policy_data(policy: JobPolicy) -> Document:
    data = given(
        activeDeadlineSeconds=policy.deadline_s,
        ttlSecondsAfterFinished=policy.kept_for_s,
    )
    if policy.backoff_limit != DEFAULT_BACKOFF_LIMIT:
        data["backoffLimit"] = policy.backoff_limit
    if policy.indexed:
        data["completionMode"] = "Indexed"
    if policy.awaits_stopping:
        data["podReplacementPolicy"] = "Failed"
    if policy.on_disruption is not OnDisruption.COUNT:
        pattern = {"type": _DISRUPTION, "status": "True"}
        rule = {"action": policy.on_disruption.value, "onPodConditions": [pattern]}
        data["podFailurePolicy"] = {"rules": [rule]}
    return data
