"""The causes that hold nodes and pods, each with the smallest changes that might lift it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sandbox.autoscalers.estimator import grouped
from sandbox.autoscalers.reasons import Blocker, Reason
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.cluster.pods import Pod
from sandbox.engine.pods import subject
from sandbox.explain.diagnosis import changes
from sandbox.explain.diagnosis.changes import Change
from sandbox.explain.view import View
from sandbox.kinds import Life, Node, Ref, pool_ref
from sandbox.model import keys
from sandbox.scheduler.filters import missing_claim
from sandbox.scheduler.refusals import Refusal

__all__ = ["Change", "Hold", "find_holds"]

HIGHEST_THRESHOLD = 80  # percent; a node fuller than this is simply in use
THRESHOLD_STEP = 5


class Hold(NamedTuple):
    name: str
    nodes: tuple[str, ...] = ()
    pods: tuple[str, ...] = ()  # pending ones
    monthly: float = 0.0
    changes: tuple[Change, ...] = ()  # alternatives, the smallest first
    about: frozenset[Ref] = frozenset()  # the pods, workloads, budgets and pools that it concerns
    tuning: bool = False  # nothing is in the way; worth telling only if its mend works


def find_holds(view: View) -> list[Hold]:
    """Pending pods first, then ranked by the money and nodes that they hold. A node that is simply in use has none."""
    found: dict[str, list[tuple[Node, Blocker]]] = {}
    busy = []
    for node in view.cluster.nodes.values():
        if node.life is not Life.UP or not view.checks.autoscaled(node):
            continue
        if node.ready and view.checks.busy(view.review.state(node.name)):
            busy.append(node)
            continue
        blockers = view.review.blockers(node.name)
        if not view.autoscaler.settings.scale_down:
            blockers = list(dict.fromkeys([Blocker(Reason.NOT_EXAMINED), *blockers]))
        for blocker in blockers:
            if name := _name(view, node, blocker):
                found.setdefault(name, []).append((node, blocker))
    holds = []
    for name, cases in found.items():
        hold = _on_nodes(view, name, (node for node, _ in cases), changes.for_nodes(view, cases))
        holds.append(
            hold._replace(about=frozenset(ref for case in cases for ref in _concerned(view, *case)))
        )
    holds.sort(key=lambda hold: (-round(hold.monthly, 2), -len(hold.nodes)))
    return [*_pending_holds(view), *holds, *_threshold_holds(view, busy)]


def _on_nodes(view: View, name: str, nodes: Iterable[Node], mends: Iterable[Change]) -> Hold:
    held = {node.name: node for node in nodes}
    hourly = (
        0
        if view.state.by_pod
        else sum(view.state.meter.prices.node(node).hourly for node in held.values())
    )
    return Hold(name, tuple(held), (), hourly * MONTH_HOURS, tuple(mends))


def _concerned(view: View, node: Node, blocker: Blocker) -> Iterator[Ref]:
    if pod := view.cluster.pods.get(blocker.pod):
        yield from (pod.ref, subject(pod))
    if blocker.budget:
        yield blocker.budget
    yield pool_ref(node.pool)


def _name(view: View, node: Node, blocker: Blocker) -> str | None:
    pod = view.cluster.pods.get(blocker.pod)
    who = subject(pod) if pod else ""
    if pod and pod.node != node.name:  # it is only planned there
        return None
    if blocker.budget and view.review.allowed(
        blocker.budget
    ):  # other nodes have claimed it, and that passes
        return None
    if pod and blocker.budget and changes.failing_pods(view, pod):
        return f"budget {blocker.budget.short}, used up by pods that are not Ready,"
    if pod and blocker.reason is Reason.NO_PLACE and (tie := _tie(view, pod)):
        return f"the {tie} of {who}"
    return {
        Reason.MIN_SIZE: f"the minimum of pool {node.pool}",
        Reason.PROTECTED: "scale-in protection",
        Reason.UNREADY_DISABLED: "scale-down-unready-enabled=false",
        Reason.NOT_REPLICATED: f"the third-party controller {who}"
        if pod and pod.owner
        else f"the unmanaged {who}",
        Reason.SYSTEM_POD: f"the system workload {who}",
        Reason.NOT_SAFE: f"safe-to-evict: false on {who}",
        Reason.ON_COMPLETION: f"the unfinished work of {who}",
        Reason.LOCAL_STORAGE: f"the local storage of {who}",
        Reason.BUDGET: f"budget {blocker.budget.short if blocker.budget else ''}",
        Reason.NO_PLACE: "lack of room elsewhere",
        Reason.NOT_EXAMINED: None
        if view.autoscaler.settings.scale_down
        else "scale-down-enabled=false",
    }.get(blocker.reason)


def _tie(view: View, pod: Pod) -> str:
    """What keeps a pod off another node that would have room for it."""
    trial = view.review.trial
    fit = trial.fit(pod, pod.node)
    for name, state in trial.layout.states.items():
        open_to_all = name not in trial.homes.closed and not (
            state.node.cordoned or fit.rules.barring(state.node)
        )
        if (
            name != pod.node
            and open_to_all
            and not fit.shortages(state)
            and (refusal := fit.refusal(state))
        ):
            return "volume" if refusal is Refusal.VOLUME_ELSEWHERE else "placement rule"
    return ""


def _pending_name(view: View, pod: Pod, ref: Ref) -> str:
    if pod.shape.spec.gates:
        return f"the scheduling gate of {ref}"
    if waits_for := pod.shape.annotations.get(keys.WAITS_FOR):
        return (
            f"the {'unbound volume claim' if waits_for == 'volume' else 'own scheduler'} of {ref}"
        )
    if missing_claim(view.cluster.layout, pod):
        return f"a missing volume claim of {ref}"
    return f"lack of a node for {ref}"


def _threshold_holds(view: View, busy: list[Node]) -> Iterator[Hold]:
    """The emptiest busy nodes: those that the least higher threshold would let go."""
    by_threshold: dict[int, list[Node]] = {}
    for node in busy:
        rates, _ = view.checks.rates(view.review.state(node.name))
        percent = max(100 * rate.asked // max(1, rate.allocatable) for rate in rates)
        by_threshold.setdefault((percent // THRESHOLD_STEP + 1) * THRESHOLD_STEP, []).append(node)
    if by_threshold and (least := min(by_threshold)) <= HIGHEST_THRESHOLD:
        nodes = by_threshold[least]
        if mends := list(changes.for_threshold(view, nodes, least)):
            yield _on_nodes(view, "the allocation threshold", nodes, mends)._replace(tuning=True)


def _pending_holds(view: View) -> Iterator[Hold]:
    if not view.cluster.pending:
        return
    autoscaler, scratch = view.autoscaler, view.review.scratch
    served = set(scratch.promised) if autoscaler.profile.scans else set()
    if (
        autoscaler.profile.scans
        and autoscaler.settings.scale_up_for_pods
        and not autoscaler.unhealthy
    ):
        groups = (
            group for group in grouped(scratch.waiting) if group[0].key not in view.growth.refusals
        )
        served.update(pod.key for group in groups for pod in group)
    stuck: dict[Ref, list[Pod]] = {}
    for pod in (view.cluster.pods[key] for key in view.cluster.pending if key not in served):
        stuck.setdefault(subject(pod), []).append(pod)
    for ref, pods in sorted(stuck.items(), key=lambda item: -len(item[1])):
        yield Hold(
            _pending_name(view, pods[0], ref),
            pods=tuple(pod.key for pod in pods),
            changes=tuple(changes.for_pending(view, pods)),
            about=frozenset({ref, *(pod.ref for pod in pods)}),
        )
