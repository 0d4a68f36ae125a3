"""Explains anything: `d` in the app, and `why OBJECT`."""

from sandbox.autoscalers.scale_out import why_skipped
from sandbox.autoscalers.settings import SETTINGS
from sandbox.autoscalers.totals import Caps
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.applying import admit_here
from sandbox.engine.hpa import load_in_words
from sandbox.engine.lookup import get
from sandbox.explain import admission, nodes, pods
from sandbox.explain.causes import explain_event
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.kinds import Budget, Hpa, Node, Ref, Workload
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.model.text import count, money
from sandbox.model.times import moment


def title(view: View, target: Ref | int) -> str:
    if isinstance(target, int):
        return "Why it happened"
    node = view.cluster.nodes.get(target.name) if target.kind == "Node" else None
    if node and not node.coming:
        goes = node.leaving or node.name in (
            view.forecast.goes if view.forecast else view.autoscaler.unneeded
        )
        if goes and not node.leaving and view.review.holding(node.name):
            return f"Why {node.name} stays for now"
        return f"Why {node.name} {'goes' if goes else 'stays'}"
    return (
        f"Why {target.short} waits"
        if target.kind == "Pod" and target.key in view.cluster.pending
        else str(target)
    )


def describe(view: View, target: Ref | int, whole: bool = True) -> list[Line]:
    state = view.state
    if isinstance(target, int):
        event = state.log.get(target)
        return (
            explain_event(state.log, event)
            if event
            else [Line("This event is not in the log at this moment.", Tone.DIM)]
        )
    if target.kind == "Pod" and target.key in view.cluster.pods and target not in state.denied:
        return pods.explain_pod(view, view.cluster.pods[target.key], whole)
    match found := get(state, target):
        case Node():
            return nodes.explain_node(view, found, whole)
        case Pool():
            return _pool(view, found)
        case Workload():
            return _workload(view, found, whole)
        case Budget():
            counted = view.cluster.allowance(found, state.now)
            text = f"allows {count(counted.allowed, 'disruption')}: {counted.healthy} healthy, {counted.needed} needed"
            return [Line(text, Tone.GOOD if counted.allowed else Tone.BAD)]
        case Hpa():
            return _hpa(view, found)
        case Load():
            return [
                Line(
                    f"{load_in_words(found, state.now)} on {found.target} ({found.shape}, dial at {found.percent}%)",
                    link=found.target,
                )
            ]
        case None:
            return [
                Line(
                    f"{target} does not exist at this moment.",
                    Tone.DIM,
                    link=state.log.latest(target),
                )
            ]
    return [Line(f"{target} has nothing to explain.", Tone.DIM)]


def _pool(view: View, pool: Pool) -> list[Line]:
    state, autoscaler = view.state, view.autoscaler
    members = view.cluster.nodes_of(pool.name)
    lines = [
        Line(
            f"{count(len(members), 'node')}"
            + ("; made by Autopilot" if pool.provisioned else f", priority {pool.priority}"),
            Tone.HEAD,
        )
    ]
    caps = Caps(view.cluster, autoscaler)
    for spec in pool.specs:
        refusal, room = why_skipped(caps, autoscaler, pool, spec, state.now), caps.room(pool, spec)
        limit = f"may add {room.nodes}, up to {room.limit}" if room.nodes < 500 else "may grow"
        lines.append(
            Line(
                f"{spec.name}: {refusal.text if refusal else limit}",
                Tone.BAD if refusal else Tone.GOOD,
            )
        )
    lines.append(
        Line(f"A node offers {pool.specs[0].allocatable} of its {pool.specs[0].capacity}", Tone.DIM)
    )
    lines += [Line(f"Rule: {rule}") for rule in pool.rules]
    lines += [Line(f"{SETTINGS[name].title}: {text}") for name, text in pool.settings.items()]
    if why := autoscaler.why_own_settings_idle(pool):
        lines.append(Line(f"its own conditions do not apply: {why}", Tone.BAD))
    lines += [
        Line(f"fault: {fault}", Tone.BAD) for fault in state.faults if fault.pool == pool.name
    ]
    if members and not state.by_pod:
        prices = [state.meter.prices.node(node) for node in members]
        label = " at stand-in rates" * any(price.stand_in for price in prices)
        lines.append(
            Line(
                f"{money(sum(price.hourly for price in prices) * MONTH_HOURS)} a month{label}",
                Tone.DIM,
            )
        )
    if (last := state.log.get(state.log.latest(pool.ref) or -1)) is not None:
        lines += [
            Line(""),
            Line(f"{moment(last.at)}  {last.message}", link=last.id),
            *(Line(text, Tone.DIM, 1) for text in last.details),
        ]
    return lines


def _hpa(view: View, hpa: Hpa) -> list[Line]:
    kept = view.state.hpas.get(hpa.ref)
    lines = [
        Line(f"HPA: {hpa.min_replicas} to {hpa.max_replicas} replicas", Tone.HEAD, link=hpa.target)
    ]
    lines += [Line(text) for text in (kept.arithmetic if kept else ("it has not looked yet",))]
    return lines + (
        [Line(f"the window holds it until {moment(kept.held_until_s)}", Tone.WAIT)]
        if kept and kept.held_until_s
        else []
    )


def _workload(view: View, workload: Workload, whole: bool) -> list[Line]:
    state, ref = view.state, workload.ref
    own = view.cluster.pods_of(ref)
    running = sum(view.cluster.healthy(pod, state.now) for pod in own)
    lines = [
        Line(
            f"{running} of {count(len(own), 'pod')} Ready"
            + "; inferred from its pods" * workload.inferred,
            Tone.HEAD,
        )
    ]
    for load in state.loads.values():
        if load.target == ref:
            lines.append(
                Line(
                    f"Load {load.name}: {load_in_words(load, state.now)}"
                    + f" (dial at {load.percent}%)" * (load.percent != 100)
                )
            )
    lines += [line for hpa in view.cluster.hpas() if hpa.target == ref for line in _hpa(view, hpa)]
    if not workload.inferred:
        result = admit_here(state, workload)
        lines += [
            line for violation in result.violations for line in admission.violation_lines(violation)
        ]
        if whole:
            lines += [
                Line(""),
                *admission.size_lines(workload, result, brief=True),
                Line(""),
                *admission.step_lines(result, state.rules),
            ]
        else:
            lines += admission.step_lines(result, state.rules, every=False)
        lines += admission.caveat_lines(result)
    if own:
        lines.append(Line(""))
    for pod in sorted(own, key=lambda pod: bool(pod.node))[: nodes.MOST_ROWS if whole else 8]:
        status = pods.headline(view, pod)
        lines.append(
            Line(f"{pod.name}  {pod.node or 'pending'}  {status.text}", status.tone, link=pod.ref)
        )
    return lines
