"""What an expectation can measure in a cluster."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sandbox.autoscalers.reasons import Reason
from sandbox.autoscalers.review import Review
from sandbox.autoscalers.settings import SETTINGS
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.cluster.pods import Pod
from sandbox.documents.fields import scalar_text
from sandbox.engine.applying import admit_here, resized
from sandbox.engine.lookup import get
from sandbox.engine.meter import is_billed
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.kinds import Ref, Workload, node_ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kinds.write import manifest
from sandbox.kubectl.parsing import whole_number
from sandbox.model.quantity import CPU, MEMORY, STORAGE, parse_amount, show
from sandbox.model.text import hint, money
from sandbox.model.times import length, moment, parse_duration, parse_moment
from sandbox.scenario.pools import pool_data


class Subject(NamedTuple):
    name: str
    part: str = ""  # a container's name, or a field's path


class Measure(NamedTuple):
    take: Callable[[State, Subject], Any]  # None if its subject does not exist
    parse: Callable[[str], Any]
    show: Callable[[Any], str]
    check_subject: Callable[[str], object]
    about: str


def _pods(state: State, subject: str) -> list[Pod] | None:
    if subject == "all":
        return list(state.cluster.pods.values())
    ref = Ref.parse(subject)
    return state.cluster.pods_of(ref) if get(state, ref) else None


def _counting(test: Callable[[State, Pod], bool]) -> Callable[[State, Subject], int | None]:
    return lambda state, e: (
        None if (pods := _pods(state, e.name)) is None else sum(test(state, pod) for pod in pods)
    )


def _workload(state: State, subject: Subject) -> Workload | None:
    found = get(state, Ref.parse(subject.name))
    return found if isinstance(found, Workload) else None


def _size(resource: str, admitted: bool) -> Measure:
    def take(state: State, subject: Subject) -> Any:
        workload = _workload(state, subject)
        template = workload and (
            admit_here(state, workload).template if admitted else workload.template
        )
        if not template:
            return None
        if not subject.part:
            return template.spec.request().amounts().get(resource, 0)
        containers = template.spec.containers + template.spec.init_containers
        return next(
            (c.effective_requests.get(resource, 0) for c in containers if c.name == subject.part),
            None,
        )

    about = f"a pod's {resource} request, as {'admitted' if admitted else 'asked'}; `container` picks one container"
    return Measure(
        take,
        lambda text: parse_amount(resource, text),
        lambda amount: show(resource, amount),
        Ref.parse,
        about,
    )


def _verdict(state: State, subject: Subject) -> str | None:
    if not (workload := _workload(state, subject)):
        return None
    result = admit_here(state, workload)
    if result.violations:
        return "denied"
    return (
        "resized" if result.template and resized(workload.template, result.template) else "as asked"
    )


def _monthly(state: State, subject: Subject) -> float | None:
    pods = _pods(state, subject.name)
    billed = [pod.shape for pod in pods or () if pod.gone_s is None and is_billed(pod.shape)]
    hourly = sum(state.meter.prices.pod(shape.spec, shape.request).hourly for shape in billed)
    return None if pods is None else round(hourly * MONTH_HOURS, 2)


def _node_state(state: State, subject: Subject) -> str | None:
    node = state.cluster.nodes.get(subject.name)
    if (
        not node
        and state.log.latest(node_ref(subject.name)) is None
        and len(state.log.events) == state.log.next_id
    ):
        return None  # it never was
    if not node or node.leaving:
        return "gone"
    return (
        "booting"
        if node.coming
        else "unneeded"
        if node.name in state.autoscaler.unneeded
        else "held"
    )


def _blockers(state: State, subject: Subject) -> frozenset[str] | None:
    if subject.name not in state.cluster.nodes:
        return None
    return frozenset(
        str(b.reason)
        for b in Review(state.cluster, state.autoscaler, state.now).blockers(subject.name)
    )


def _times(state: State, subject: Subject) -> list[int]:
    return [event.at for event in state.log.events if event.kind == subject.name]


def _field(state: State, subject: Subject) -> str | None:
    found = get(state, Ref.parse(subject.name))
    if found is None or isinstance(found, Load):
        return None
    value: Any = pool_data(found) if isinstance(found, Pool) else manifest(found)
    for step in subject.part.split("."):
        try:
            value = value[int(step) if isinstance(value, list) else step]
        except (LookupError, TypeError, ValueError):
            return "unset"
    return "set" if isinstance(value, dict | list) else scalar_text(value)


def _one_of(names: list[str]) -> Callable[[str], str]:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"unknown name {name!r}; {hint(name, names)}")
        return name

    return check


def _nodes(state: State, subject: Subject) -> int | None:
    cluster, pool = state.cluster, subject.name
    if pool != "all" and pool not in cluster.pools:
        return None
    return sum(
        not node.leaving
        for node in (cluster.nodes.values() if pool == "all" else cluster.nodes_of(pool))
    )


def _longest_wait(state: State, subject: Subject) -> int | None:
    if (pods := _pods(state, subject.name)) is None:
        return None
    waits = [state.now - (pod.created_s or 0) for pod in pods if not pod.node]
    return max([state.meter.longest_wait_s.get(Ref.parse(subject.name), 0), *waits])


def _all_or_ref(subject: str) -> object:
    return subject == "all" or Ref.parse(subject)


def _names(text: str) -> frozenset[str]:
    known = _one_of([*map(str, Reason), "none"])
    return frozenset(map(known, text.replace(",", " ").split())) - {"none"}


_kind, _all = _one_of([str(kind) for kind in EventType]), _one_of(["all"])
MEASURES = {
    "nodes": Measure(
        _nodes,
        whole_number,
        str,
        str,
        "the nodes of a pool, or `all`, without those that are leaving",
    ),
    "peakNodes": Measure(
        lambda s, _: s.meter.peak_nodes, whole_number, str, _all, "the most nodes so far (`all`)"
    ),
    "node": Measure(
        _node_state,
        _one_of(["booting", "held", "unneeded", "gone"]),
        str,
        str,
        "a node: booting, held, unneeded or gone",
    ),
    "blockers": Measure(
        _blockers,
        _names,
        lambda names: ", ".join(sorted(names)) or "none",
        str,
        "a node's reasons, or none",
    ),
    "pending": Measure(
        _counting(lambda _, pod: not pod.node),
        whole_number,
        str,
        _all_or_ref,
        "pods without a node, of a workload or `all`",
    ),
    "running": Measure(
        _counting(lambda s, pod: s.cluster.healthy(pod, s.now)),
        whole_number,
        str,
        _all_or_ref,
        "Ready pods, of a workload or `all`",
    ),
    "replicas": Measure(
        lambda s, e: w.replicas if (w := _workload(s, e)) else None,
        whole_number,
        str,
        Ref.parse,
        "how many pods a workload wants",
    ),
    "longestWait": Measure(
        _longest_wait,
        parse_duration,
        length,
        Ref.parse,
        "the longest that one of a workload's pods has been pending",
    ),
    "cpu": _size(CPU, admitted=True),
    "memory": _size(MEMORY, admitted=True),
    "storage": _size(STORAGE, admitted=True),
    "askedCpu": _size(CPU, admitted=False),
    "askedMemory": _size(MEMORY, admitted=False),
    "admission": Measure(
        _verdict,
        _one_of(["denied", "resized", "as asked"]),
        str,
        Ref.parse,
        "denied, resized or as asked",
    ),
    "monthly": Measure(
        _monthly,
        lambda text: float(text.lstrip("$")),
        money,
        _all_or_ref,
        "dollars a month at Autopilot's pod prices",
    ),
    "events": Measure(
        lambda s, e: s.log.counts.get(EventType(e.name), 0),
        whole_number,
        str,
        _kind,
        "the nodes or pods that events of a type have concerned",
    ),
    "first": Measure(
        lambda s, e: min(_times(s, e), default=None),
        parse_moment,
        moment,
        _kind,
        "when the first event of a type happened",
    ),
    "last": Measure(
        lambda s, e: max(_times(s, e), default=None),
        parse_moment,
        moment,
        _kind,
        "when the last event of a type happened",
    ),
    "time": Measure(
        lambda s, _: s.now, parse_moment, moment, _one_of(["now"]), "the clock (`now`)"
    ),
    "setting": Measure(
        lambda s, e: s.autoscaler.text_of(e.name),
        str,
        str,
        _one_of(list(SETTINGS)),
        "an autoscaler setting",
    ),
    "field": Measure(
        _field, str, str, Ref.parse, "the field of an object at `path`: its value, set or unset"
    ),
}
