"""What the real programs wrote into a dump: conditions, events, and the autoscaler's status."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sandbox.documents.fields import Fields
from sandbox.documents.files import values
from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.store import Document, field_at
from sandbox.kinds import DEPLOYMENT, POD, QUOTA, Node, Object, PodObject, Ref, Workload
from sandbox.kinds.custom_resources import whole_number
from sandbox.kinds.unmodelled.gaps import Effect, Gap
from sandbox.model import keys
from sandbox.model.text import listing
from sandbox.model.value import replace
from sandbox.scenario.dumps.groups import Limits, NodeGroup, match_groups

STATUS_NAME = "cluster-autoscaler-status"

_LONGEST_MESSAGE = 1000
_EXCEEDED_QUOTA = re.compile(r"exceeded quota: ([^,]+),")
_ONLY_FULL_GROUPS = re.compile(r"[^:]*: [0-9]+ max node group size reached")
_OLD_UNHEALTHY = re.compile(r"Cluster-wide:\s*Health:\s*Unhealthy")
_OLD_GROUP_NAME = re.compile(r"^\s*Name:\s*", re.MULTILINE)
_OLD_SIZES = re.compile(r"cloudProviderTarget=(\d+) \(minSize=(\d+), maxSize=(\d+)\)")
_OLD_SCALE_UP = re.compile(r"ScaleUp:\s*(\w+)")


class Evidence:
    """Gathered as the documents go by."""

    def __init__(self) -> None:
        self.unschedulable: dict[Ref, str] = {}
        self.failures: dict[Ref, str] = {}
        self.no_scale_out: dict[Ref, str] = {}  # the autoscaler's events, by pod
        self.stuck: dict[Ref, str] = {}  # pods with a container that waits, and its reason
        self.status: Ref | None = None
        self.is_unhealthy = False
        self.groups: list[NodeGroup] = []

    def take_workload(self, workload: Workload, document: Document) -> None:
        if not isinstance(workload, PodObject):
            if message := _condition(document, "ReplicaFailure", "True"):
                owner = workload.owner
                ref = owner if owner and owner.is_a(DEPLOYMENT) else workload.ref
                self.failures.setdefault(ref, message)
        elif workload.node_name:
            if workload.unready and (reason := _waiting_reason(document)):
                self.stuck[workload.ref] = reason
        elif not field_at(document, "status", "nominatedNodeName"):
            message = _condition(document, "PodScheduled", "False")
            if message:
                self.unschedulable[workload.ref] = message

    def take_status(self, ref: Ref, document: Fields) -> None:
        text = field_at(document.data, "data", "status")
        if isinstance(text, str):
            self.status = ref
            if "NodeGroups:" in text:
                self.groups = list(_old_groups(text))
                self.is_unhealthy = bool(_OLD_UNHEALTHY.search(text))
            else:
                status = _parsed(text)
                self.groups = list(_groups(status))
                health = field_at(status, "clusterWide", "health", "status")
                self.is_unhealthy = health == "Unhealthy"

    def take_event(self, document: Document) -> None:
        """Of either API group. The latest for a pod stands, and kubectl lists them by age."""
        about = document.get("involvedObject") or document.get("regarding")
        if field_at(about, "kind") != POD.name:
            return
        ref = Ref(POD.name, str(field_at(about, "namespace")), str(field_at(about, "name")))
        if document.get("reason") == "NotTriggerScaleUp":
            message = document.get("message") or document.get("note") or ""
            self.no_scale_out[ref] = str(message)[:_LONGEST_MESSAGE]
        elif document.get("reason") == "TriggeredScaleUp":
            self.no_scale_out.pop(ref, None)

    @property
    def every_group_is_full(self) -> bool:
        """Whether a pod that still waits was given that reason, and no other."""
        messages = (said for ref, said in self.no_scale_out.items() if ref in self.unschedulable)
        return any(map(_ONLY_FULL_GROUPS.fullmatch, messages))

    def notes(self) -> Iterator[str]:
        if self.stuck:
            pods = listing([f"{ref} ({reason})" for ref, reason in self.stuck.items()], 5)
            yield f"not Ready in the input, and taken to stay so: {pods}"

    def marked(self, items: Sequence[Object]) -> list[Object]:
        """With the conditions as annotations, which the engine heeds and a workspace keeps."""
        if not (self.unschedulable or self.failures):
            return list(items)
        pods = Counter(item.owner for item in items if isinstance(item, PodObject))
        quotas = {item.ref for item in items if item.ref.is_a(QUOTA)}
        marked = []
        for item in items:
            if isinstance(item, PodObject) and item.ref in self.unschedulable:
                item = item.annotated(keys.UNSCHEDULED, self.unschedulable[item.ref])
                if said := self.no_scale_out.get(item.ref):
                    item = item.annotated(keys.NO_SCALE_OUT, said)
            elif isinstance(item, Workload) and item.ref in self.failures:
                item = _refused(item, self.failures[item.ref], pods[item.ref], quotas)
            marked.append(item)
        return marked

    def gaps(self, items: Sequence[Object]) -> Iterator[Gap]:
        if self.failures:
            given = {item.ref for item in items}
            for ref, message in self.failures.items():
                if ref not in given:
                    yield Gap(ref, Effect.REPORTED, subject=ref, detail=message)
        if self.status:
            yield from self._status_gaps(self.status, items)

    def _status_gaps(self, status: Ref, items: Sequence[Object]) -> Iterator[Gap]:
        if self.is_unhealthy:
            yield Gap(status, Effect.UNHEALTHY)
        nodes = [item for item in items if isinstance(item, Node)]
        for group in match_groups(self.groups, nodes).strays:
            if group.size:
                yield Gap(status, Effect.STRAY_GROUP, detail=group.name, numbers=group.limits)
        for group in self.groups:
            if not group.size and group.limits.most:
                yield Gap(status, Effect.EMPTY_GROUP, detail=group.name, numbers=group.limits)
            if group.backoff:
                detail = f"{group.name}: {group.backoff}"
                yield Gap(status, Effect.GROUP_IN_TROUBLE, detail=detail)


def _condition(document: Document, condition_type: str, status: str) -> str:
    conditions = field_at(document, "status", "conditions")
    if not isinstance(conditions, list):
        return ""
    for each in conditions:
        if field_at(each, "type") == condition_type and str(each.get("status")) == status:
            return str(each.get("message") or each.get("reason") or "")[:_LONGEST_MESSAGE]
    return ""


def _waiting_reason(document: Document) -> str:
    """Such as ImagePullBackOff."""
    for key in ("initContainerStatuses", "containerStatuses"):
        statuses = field_at(document, "status", key)
        for each in statuses if isinstance(statuses, list) else ():
            reason = field_at(each, "state", "waiting", "reason")
            if isinstance(reason, str) and reason.isalpha():
                return reason[:_LONGEST_MESSAGE]
    return ""


def _refused(workload: Workload, message: str, pods: int, quotas: set[Ref]) -> Workload:
    """Under a full quota a lost pod is still replaced. Any other refusal is of every new pod."""
    most: str | None = "0"
    if exceeded := _EXCEEDED_QUOTA.search(message):
        is_modelled = Ref(QUOTA.name, workload.ref.namespace, exceeded[1]) in quotas
        most = None if is_modelled and pods else str(pods)
    marks = {keys.REFUSED: message, keys.MOST_PODS: most}
    return replace(workload, annotations=workload.annotations.changed(marks))


def _old_groups(text: str) -> Iterator[NodeGroup]:
    """Until 1.29 the status was plain text."""
    _, *blocks = _OLD_GROUP_NAME.split(text.partition("NodeGroups:")[2])
    for block in blocks:
        if sizes := _OLD_SIZES.search(block):
            size, least, most = (whole_number(number, 0) for number in sizes.groups())
            is_backed_off = "Backoff" in _OLD_SCALE_UP.findall(block)
            limits = Limits.within_ours(least, most)
            yield NodeGroup(block.split()[0], limits, size, "Backoff" if is_backed_off else "")


def _parsed(text: str) -> object:
    try:
        status, _ = next(values(text, STATUS_NAME, Findings()), (None, 0))
    except BadInput:
        return None
    return status


def _groups(status: object) -> Iterator[NodeGroup]:
    groups = field_at(status, "nodeGroups")
    for group in groups if isinstance(groups, list) else ():
        size, least, most = (
            whole_number(field_at(group, "health", key), 0)
            for key in ("cloudProviderTarget", "minSize", "maxSize")
        )
        backoff = ""
        if field_at(group, "scaleUp", "status") == "Backoff":
            error = field_at(group, "scaleUp", "backoffInfo", "errorMessage")
            backoff = str(error or "Backoff")[:_LONGEST_MESSAGE]
        if most:
            name = str(field_at(group, "name"))
            yield NodeGroup(name, Limits.within_ours(least, most), size, backoff)
