"""Why a pod waits, or why it is where it is."""

from collections.abc import Iterator
from itertools import islice

from sandbox.admission.result import resizes
from sandbox.autoscalers.scale_out.orders import Contender, Refusals
from sandbox.cluster.pods import Pod
from sandbox.engine.nodes import eviction_due_s
from sandbox.engine.scheduling import scoring_of
from sandbox.engine.usage import share_of, usage_of
from sandbox.explain.admission import resizes_text
from sandbox.explain.autoscaler import scale_out
from sandbox.explain.lines import Line, RuleLink, Tone, table
from sandbox.explain.nodes import MOST_ROWS, blocker_line, is_busy, rows_left_out
from sandbox.explain.rulebook.behind import rule_of_refusal
from sandbox.explain.scheduling import misfit_text
from sandbox.explain.view import View
from sandbox.kinds import node_ref
from sandbox.model.quantity import CPU, MEMORY, show_with_unit
from sandbox.model.text import percent
from sandbox.model.times import length
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.misfits import misfit
from sandbox.scheduler.scores import score_table
from sandbox.scheduler.spreading import DefaultSpreads

_MOST_POOLS_IN_BRIEF = 4
_MOST_SCORED_NODES = 12
_SCORES_ALWAYS_SHOWN = 2  # the others only where they differ between nodes
_AT_THE_LIMIT = {CPU: "throttled", MEMORY: "over its limit"}

# For lists


def headline(view: View, pod: Pod) -> Line:
    now_s = view.state.now
    if pod.gone_s is not None:
        return Line("terminating", Tone.WAIT)
    if not pod.node:
        return _forecast_fate(view, pod) or _planned_fate(view, pod)
    if pod.ready_s is None:
        return Line("not Ready", Tone.WAIT)
    if not pod.running(now_s):
        return Line(f"starts in {length(pod.ready_s - now_s)}", Tone.WAIT)
    if not view.cluster.nodes[pod.node].ready:
        return Line("node unavailable", Tone.BAD)
    if usage := usage_line(view, pod, CPU):
        return Line(usage.text)
    return Line("running")


def _forecast_fate(view: View, pod: Pod) -> Line | None:
    forecast = view.forecast
    if not forecast:
        return None
    if pod.key in forecast.runs:
        at_s, node = forecast.runs[pod.key]
        if node in view.cluster.nodes:
            return Line(f"runs {view.time_until(at_s)} on {node}", Tone.WAIT)
        return Line(f"runs {view.time_until(at_s)}", Tone.WAIT)
    if pod.key in forecast.deleted:
        when = view.time_until(forecast.deleted[pod.key])
        return Line(f"waits until it is deleted, {when}", Tone.BAD)
    if pod.key not in forecast.end.cluster.pending:
        return None
    if forecast.settled:
        return Line("never runs", Tone.BAD)
    return Line("waits over a day", Tone.BAD)


def _planned_fate(view: View, pod: Pod) -> Line:
    if home := _planned_home(view, pod):
        return Line(f"planned on {home}", Tone.WAIT)
    return Line("waits", Tone.WAIT)


def _planned_home(view: View, pod: Pod) -> str | None:
    return pod.nominated or view.autoscaler.promised.get(pod.key)


def usage_line(view: View, pod: Pod, resource: str) -> Line | None:
    """None if no load says what it uses. Its tone is bad if the pod wants more than its limit."""
    if not view.state.loads:
        return None
    share = share_of(view.state, pod.owner or pod.ref, resource)
    if share is None:
        return None
    usage = usage_of(pod.shape, resource, share)
    text = f"uses {show_with_unit(resource, usage.used)}"
    if request := pod.shape.request.amounts()[resource]:
        text += f" ({percent(usage.used, request)})"
    if usage.throttled:
        return Line(f"{text}, {_AT_THE_LIMIT[resource]}", Tone.BAD)
    return Line(text)


# The whole story


def explain_pod(view: View, pod: Pod, whole: bool = True) -> list[Line]:
    if not pod.node:
        return [
            Line(_fate_sentence(view, pod), Tone.HEAD),
            *_why_it_waits(view, pod, whole),
            Line(""),
            *_traits(pod),
        ]
    lines = [Line(f"On {pod.node}", Tone.HEAD, link=node_ref(pod.node))]
    lines += _traits(pod)
    lines += _usage(view, pod)
    lines += _evictions(view, pod)
    lines += _how_it_blocks(view, pod)
    if whole and not pod.daemon_or_mirror:
        lines += _scores(view, pod)
    return lines


def _traits(pod: Pod) -> Iterator[Line]:
    shape = pod.shape
    requests = f"Requests {shape.request} · {shape.spec.qos}"
    if shape.priority:
        requests += f" · priority {shape.priority}"
    yield Line(requests)
    if changes := resizes(shape.asked, shape.template):
        yield Line(f"Admission changed {resizes_text(changes)}")
    if pod.owner:
        yield Line(f"Belongs to {pod.owner}", link=pod.owner)
    else:
        yield Line("A bare pod: it has no controller", Tone.DIM)


# A pending pod


def _fate_sentence(view: View, pod: Pod) -> str:
    if fate := _forecast_fate(view, pod):
        return f"It {fate.text}."
    if home := _planned_home(view, pod):
        return f"It is planned on {home}."
    return "It waits."


def _why_it_waits(view: View, pod: Pod, whole: bool) -> Iterator[Line]:
    yield Line(view.scheduler_says(pod), Tone.BAD, link=view.state.waiting.get(pod.key))
    if not whole:
        yield from why_no_new_node(view, pod)[:_MOST_POOLS_IN_BRIEF]
        return
    yield Line("")
    yield Line("Pools", Tone.HEAD)
    yield from why_no_new_node(view, pod)[:MOST_ROWS]
    yield from _misfits(view, pod)


def why_no_new_node(view: View, pod: Pod) -> list[Line]:
    """What the autoscaler makes of a pending pod."""
    if not view.autoscaler.profile.scans:
        return [Line("no autoscaler runs", Tone.BAD)]
    scratch = view.review.scratch
    if ignored := scratch.ignored.get(pod.key):
        text = f"no node is added for it: {scale_out.ignored_text(ignored)}"
        return [Line(text, Tone.BAD, link=RuleLink(ignored.kind))]
    if home := scratch.promised.get(pod.key):
        start = view.forecast.runs.get(pod.key) if view.forecast else None
        if start and start.node != home:  # the scheduler knows nothing of the autoscaler's plan
            text = f"the autoscaler counts on {home} for it, so nothing more is ordered"
        else:
            text = f"it will fit on {home}, so nothing more is ordered"
        return [Line(text, Tone.GOOD, link=node_ref(home))]
    if view.autoscaler.unhealthy:
        return [Line("the autoscaler has stopped", Tone.BAD, link=RuleLink("unhealthy"))]
    if not view.autoscaler.settings.scale_up_for_pods:
        return [Line("scale-out for pods is switched off", Tone.BAD, link=RuleLink("pending"))]
    if pod.key in view.refusals:
        return list(_refusal_lines(view, view.refusals[pod.key]))
    return list(_considered_lines(view))


def _refusal_lines(view: View, refusals: Refusals) -> Iterator[Line]:
    if not refusals:
        yield Line(scale_out.NO_POOL, Tone.BAD)
    for candidate, refusal in refusals:
        text = scale_out.refusal_line(candidate, refusal)
        if view.state.by_pod and (gke_id := scale_out.refusal_gke_id(candidate, refusal)):
            text += f" ({gke_id})"
        yield Line(text, Tone.BAD, link=rule_of_refusal(refusal))


def _considered_lines(view: View) -> Iterator[Line]:
    for entry in view.scale_out.considered:
        if isinstance(entry, Contender) and (entry.chosen or entry.added):
            yield Line(scale_out.considered_line(entry), Tone.GOOD)
        else:
            yield Line(scale_out.considered_line(entry))


def _misfits(view: View, pod: Pod) -> Iterator[Line]:
    layout = view.cluster.layout
    if not layout.states:
        return
    fit = Fit(layout, pod)
    shown = list(islice(layout.states.values(), MOST_ROWS))
    rows = table([[state.node.name, misfit_text(misfit(fit, state))] for state in shown])
    yield Line("")
    yield Line("Nodes", Tone.HEAD)
    for row, state in zip(rows, shown, strict=True):
        yield Line(row, Tone.BAD, link=state.node.ref)
    yield from rows_left_out(len(layout.states))


# A pod on a node


def _usage(view: View, pod: Pod) -> Iterator[Line]:
    for resource in (CPU, MEMORY):
        if usage := usage_line(view, pod, resource):
            text = f"{resource}: {usage.text}; the autoscaler counts its request, not this"
            yield Line(text, usage.tone)


def _evictions(view: View, pod: Pod) -> Iterator[Line]:
    for node, taint in view.state.tainted:
        if node == pod.node and (due_s := eviction_due_s(view.state, pod, taint)):
            text = f"evicted {view.time_until(due_s)}, when its toleration of {taint.key} runs out"
            yield Line(text, Tone.WAIT, link=RuleLink("eviction"))


def _how_it_blocks(view: View, pod: Pod) -> Iterator[Line]:
    blockers = view.review.blockers(pod.node)
    for blocker in blockers:
        if blocker.pod == pod.key:
            line = blocker_line(view, pod.node, blocker, busy=is_busy(blockers))
            yield line._replace(link=node_ref(pod.node))


def _scores(view: View, pod: Pod) -> Iterator[Line]:
    layout = view.cluster.layout.copy()
    layout.unplace(pod, pod.node)
    fit = Fit(layout, pod, defaults=DefaultSpreads(view.cluster).of(pod))
    feasible = [state for state in layout.states.values() if fit.allows(state)]
    yield Line("")
    if not feasible:
        yield Line("No node would take it if it were scheduled now.", Tone.DIM)
        return

    scores = score_table(fit, feasible, scoring_of(view.state))
    totals = [sum(of_node) for of_node in zip(*scores.values(), strict=True)]
    plugins = [
        plugin
        for position, (plugin, column) in enumerate(scores.items())
        if position < _SCORES_ALWAYS_SHOWN or len(set(column)) > 1
    ]
    best = sorted(range(len(feasible)), key=lambda index: -totals[index])[:_MOST_SCORED_NODES]
    rows = [["node", *plugins, "total"]]
    for index in best:
        name = feasible[index].node.name
        if name == pod.node:
            name += " (here)"
        figures = [scores[plugin][index] for plugin in plugins] + [totals[index]]
        rows.append([name, *map(str, figures)])

    head, *body = table(rows, right=tuple(range(1, len(rows[0]))))
    yield Line("Scores, if it were scheduled now", Tone.HEAD)
    yield Line(head, Tone.DIM)
    for row, index in zip(body, best, strict=True):
        yield Line(row, link=feasible[index].node.ref)
    shown = {feasible[index].node.name for index in best}
    if "taints" in plugins and not shown.isdisjoint(view.autoscaler.unneeded):
        yield Line("The autoscaler taints an unneeded node, so that new pods avoid it.", Tone.DIM)
