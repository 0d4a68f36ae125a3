"""What a report tells beside its findings: pods that are never made, and real programs' words."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.cluster.pods import Pod
from sandbox.engine.creation.new_pods import limit_ranges_in
from sandbox.engine.creation_facts import Reported
from sandbox.engine.objects.admitting import admit_here
from sandbox.engine.state import State
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line, Tone
from sandbox.explain.refusals import creation_text
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.kinds.pod_policies import CONTAINER
from sandbox.model import keys
from sandbox.model.quantity import show
from sandbox.model.text import listing
from sandbox.model.times import length

MOST_ABSENT = 12
LONGEST_GRACE_S = 600  # the default of max-graceful-termination-sec


class Absent(NamedTuple):
    """A workload that lacks pods, which neither the scheduler nor an autoscaler ever sees."""

    workload: Ref
    message: str


def absent(state: State) -> list[Absent]:
    messages = {}
    for ref, workload in state.denied.items():
        violations = admit_here(state, workload).violations
        messages[ref] = f"there is no PriorityClass {workload.template.spec.priority_class}"
        if violations:
            messages[ref] = f"admission denies it: {'; '.join(each.message for each in violations)}"
    for ref, refusal in state.refused.items():
        if not isinstance(refusal, Reported):
            messages[ref] = f"{refusal.source} refuses them: {creation_text(refusal)}"
    for ref, workload in state.cluster.workloads.items():
        if said := workload.annotations.get(keys.REFUSED):
            quoted = f'the dump\'s ReplicaFailure says "{said}"'
            messages[ref] = "; ".join(filter(None, (messages.get(ref), quoted)))
    return [Absent(*each) for each in messages.items()]


def absent_lines(state: State, everything: bool = False) -> Iterator[Line]:
    """A section, or nothing."""
    found = absent(state)
    if not found:
        return
    yield Line("")
    yield Line("Pods that are never created, so no node is added for them", Tone.HEAD)
    shown = found if everything else found[:MOST_ABSENT]
    for workload, message in shown:
        yield Line(f"{workload}: {message}", Tone.BAD, 1)
    if len(found) > len(shown):
        yield Line(f"and {len(found) - len(shown):,} more (why --all)", Tone.DIM, 1)


def real_scheduler_says(pod: Pod) -> str:
    """Empty but for a dump's own pending pod, whose copies inherit the annotation."""
    if pod.created_s is not None or pod.node:
        return ""
    return pod.shape.annotations.get(keys.UNSCHEDULED, "")


def pending_lines(view: View, pod: Pod) -> Iterator[Line]:
    """What the input tells of a pending pod, beyond the model's own verdict."""
    if said := real_scheduler_says(pod):
        yield Line(f'The real scheduler said: "{said}"', indent=1)
        yield from _real_autoscaler_lines(view, pod)
    yield from (Line(text, indent=1) for text in _defaults_in(view.state, pod))


def _real_autoscaler_lines(view: View, pod: Pod) -> Iterator[Line]:
    if said := pod.shape.annotations.get(keys.NO_SCALE_OUT):
        yield Line(f'The real autoscaler said: "{said}"', indent=1)
        if pod.key in view.review.scratch.promised:
            yield Line("The model differs, and adds a node: trust the real one.", Tone.BAD, 1)


def _defaults_in(state: State, pod: Pod) -> Iterator[str]:
    containers = pod.shape.spec.all_containers
    for limit_range in limit_ranges_in(state.cluster, pod.shape.namespace):
        defaults = [
            f"{show(resource, amount)} {resource}"
            for limits in limit_range.limits
            for resource, amount in limits.default_requests.items()
            if limits.type == CONTAINER
            and any(container.requests.get(resource) == amount for container in containers)
        ]
        if defaults:
            yield f"Its request of {listing(defaults)} is the default that {limit_range.ref} gives."


def grace_lines(state: State, forecast: Forecast) -> Iterator[Line]:
    """For the pods, on nodes that will leave, that ask for longer than a drain gives."""
    given = state.autoscaler.overrides.get("max-graceful-termination-sec", "")
    most_s = int(given) if given.isdecimal() else LONGEST_GRACE_S
    cut = {
        str(pod.subject): None
        for node in forecast.goes
        for pod in state.cluster.pods_on(node)
        if (pod.shape.spec.grace_s or 0) > most_s and not pod.daemon_or_mirror
    }
    if cut:
        text = f"A drain cuts the grace period of {listing(list(cut))} to {length(most_s)}"
        yield Line(f"{text} (max-graceful-termination-sec).", Tone.WAIT)
