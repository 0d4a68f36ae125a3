"""Why a pod waits, or why it is where it is."""

from sandbox.autoscalers.scale_out import ranked
from sandbox.cluster.pods import Pod
from sandbox.engine.applying import resized
from sandbox.engine.nodes import eviction_due_s
from sandbox.engine.scheduling import scoring_of
from sandbox.engine.usage import share_of, usage_of
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.nodes import MOST_ROWS
from sandbox.explain.view import View
from sandbox.kinds import node_ref
from sandbox.model.quantity import CPU, MEMORY, show
from sandbox.model.text import percent
from sandbox.model.times import length, moment
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.scores import score_table
from sandbox.scheduler.words import in_words


def headline(view: View, pod: Pod) -> Line:
    now = view.state.now
    if pod.gone_s is not None:
        return Line("terminating", Tone.WAIT)
    if pod.node:
        if pod.running(now):
            return (
                Line(usage_in_words(view, pod, CPU) or "running")
                if view.cluster.nodes[pod.node].ready
                else Line("node unavailable", Tone.BAD)
            )
        return Line(
            "not Ready" if pod.ready_s is None else f"starts in {length(pod.ready_s - now)}",
            Tone.WAIT,
        )
    forecast, meant = view.forecast, pod.nominated or view.autoscaler.promised.get(pod.key)
    if forecast and pod.key in forecast.runs:
        at_s, node = forecast.runs[pod.key]
        return Line(
            f"runs at {moment(at_s)}" + f" on {node}" * (node in view.cluster.nodes), Tone.WAIT
        )
    if forecast and pod.key in forecast.deleted:
        return Line(f"waits until it is deleted at {moment(forecast.deleted[pod.key])}", Tone.BAD)
    if forecast and pod.key in forecast.end.cluster.pending:
        return Line("never runs" if forecast.settled else "waits over a day", Tone.BAD)
    return Line(f"planned on {meant}" if meant else "waits", Tone.WAIT)


def usage_in_words(view: View, pod: Pod, resource: str) -> str:
    """Empty if no load says what it uses."""
    share = share_of(view.state, pod.owner or pod.ref, resource) if view.state.loads else None
    if share is None:
        return ""
    usage, request = usage_of(pod.shape, resource, share), pod.shape.request.amounts()[resource]
    over = ", throttled" if resource == CPU else ", over its limit"
    return (
        f"uses {show(resource, usage.used)}"
        + f" ({percent(usage.used, request)})" * bool(request)
        + over * usage.throttled
    )


def explain_pod(view: View, pod: Pod, whole: bool = True) -> list[Line]:
    shape = pod.shape
    lines = [
        Line(
            f"Requests {shape.request} · {shape.spec.qos}"
            + f" · priority {shape.priority}" * bool(shape.priority)
        )
    ]
    if change := resized(shape.asked, shape.template):
        lines.append(Line(f"Admission changed {change}"))
    lines.append(
        Line(f"Belongs to {pod.owner}", link=pod.owner)
        if pod.owner
        else Line("Has no controller", Tone.DIM)
    )
    if not pod.node:
        fate = f"It {headline(view, pod).text}.".replace("It planned", "It is planned")
        return [Line(fate, Tone.HEAD), *_waiting(view, pod, whole), Line(""), *lines]
    for resource in (CPU, MEMORY):
        if text := usage_in_words(view, pod, resource):
            lines.append(
                Line(
                    f"{resource}: {text}; the autoscaler counts its request, not this",
                    Tone.BAD if "," in text else Tone.PLAIN,
                )
            )
    for (name, taint), since_s in view.state.tainted.items():
        if name == pod.node and (
            due_s := eviction_due_s(pod, taint, since_s, view.state.timing.pod_start_s)
        ):
            lines.append(
                Line(
                    f"evicted at {moment(due_s)}, when its toleration of {taint.key} runs out",
                    Tone.WAIT,
                )
            )
    holds = [blocker for blocker in view.review.blockers(pod.node) if blocker.pod == pod.key]
    lines += [
        Line(view.review.sentence(pod.node, blocker), Tone.BAD, link=node_ref(pod.node))
        for blocker in holds
    ]
    return [
        Line(f"On {pod.node}", Tone.HEAD, link=node_ref(pod.node)),
        *lines,
        *(_scores(view, pod) if whole and not pod.daemon_or_mirror else []),
    ]


def why_no_new_node(view: View, pod: Pod) -> list[Line]:
    """What the autoscaler makes of a pending pod."""
    if not view.autoscaler.profile.scans:
        return [Line("no autoscaler runs", Tone.BAD)]
    scratch = view.review.scratch
    if pod.key in scratch.ignored:
        return [Line(f"no node is added for it: {scratch.ignored[pod.key]}", Tone.BAD)]
    if home := scratch.promised.get(pod.key):
        return [
            Line(
                f"it will fit on {home}, so nothing more is ordered", Tone.GOOD, link=node_ref(home)
            )
        ]
    if view.autoscaler.unhealthy or not view.autoscaler.settings.scale_up_for_pods:
        return [
            Line(
                "the autoscaler has stopped"
                if view.autoscaler.unhealthy
                else "scale-out for pods is switched off",
                Tone.BAD,
            )
        ]
    twins = (
        other
        for other in scratch.waiting
        if other[1:3] == pod[1:3]
        and other.claims == pod.claims
        and (pod.owner or other.key == pod.key)
    )
    refusals = view.growth.refusals.get(next(twins, pod).key)
    if refusals is None:
        return [
            Line(line, Tone.GOOD if ": chosen" in line else Tone.PLAIN)
            for line in view.growth.considered
        ]
    lines = [
        Line(
            f"{name}: {r.text}" + f" ({r.gke_id})" * bool(view.state.by_pod and r.gke_id), Tone.BAD
        )
        for name, r in ranked(refusals)
    ]
    return lines or [Line("there is no pool", Tone.BAD)]


def _waiting(view: View, pod: Pod, whole: bool) -> list[Line]:
    lines = [Line(view.scheduler_says(pod), Tone.BAD, link=view.state.waiting.get(pod.key))]
    lines += [Line(""), Line("Pools", Tone.HEAD)] * whole + [
        *why_no_new_node(view, pod)[: MOST_ROWS if whole else 4]
    ]
    if whole and view.cluster.layout.states:
        fit, states = Fit(view.cluster.layout, pod), list(view.cluster.layout.states.values())
        rows = table([[state.node.name, in_words(fit, state)] for state in states[:MOST_ROWS]])
        lines += [
            Line(""),
            Line("Nodes", Tone.HEAD),
            *(Line(row, Tone.BAD, link=s.node.ref) for row, s in zip(rows, states, strict=False)),
        ]
        lines += [Line(f"and {len(states) - MOST_ROWS:,} more", Tone.DIM)] * (
            len(states) > MOST_ROWS
        )
    return lines


def _scores(view: View, pod: Pod) -> list[Line]:
    layout = view.cluster.layout.copy()
    layout.unplace(pod, pod.node)
    fit = Fit(layout, pod)
    feasible = [state for state in layout.states.values() if fit.allows(state)]
    if not feasible:
        return [Line(""), Line("No node would take it if it were scheduled now.", Tone.DIM)]
    scores = score_table(fit, feasible, scoring_of(view.state))
    totals = [sum(column) for column in zip(*scores.values(), strict=True)]
    shown = [
        name
        for position, (name, column) in enumerate(scores.items())
        if position < 2 or len(set(column)) > 1
    ]
    best = sorted(range(len(feasible)), key=lambda n: -totals[n])[:12]
    rows = [
        [
            feasible[n].node.name + " (here)" * (feasible[n].node.name == pod.node),
            *(str(scores[name][n]) for name in shown),
            str(totals[n]),
        ]
        for n in best
    ]
    head, *body = table([["node", *shown, "total"], *rows], right=tuple(range(1, len(shown) + 2)))
    lines = [Line(""), Line("Scores, if it were scheduled now", Tone.HEAD), Line(head, Tone.DIM)]
    return lines + [Line(row, link=feasible[n].node.ref) for row, n in zip(body, best, strict=True)]
