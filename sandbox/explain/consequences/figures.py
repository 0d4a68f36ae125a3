"""A run's consequences, for people and as JSON. The JSON's names are released, and must stay."""

import textwrap
from collections.abc import Iterator
from typing import Any

from sandbox.engine.outcome import Consequences, consequences, longest_waits, served_by_workload
from sandbox.engine.state import State
from sandbox.explain.consequences.harms import harm_lines, harms, harms_data
from sandbox.explain.lines import Line, Tone, table
from sandbox.model.text import money, share
from sandbox.model.times import length

HOW_UNSERVED = (
    "A Ready pod serves its cpu request and a share of its node's unrequested cpu, up to its limit."
)


def rounded_harm(harm: float) -> float:
    """Only nothing at all is 0, as a goal of 0% would have it."""
    if not harm:
        return harm
    return max(0.0001, round(harm, 4))


def figures_data(figures: Consequences) -> dict[str, Any]:
    return {
        "cost": round(figures.cost, 4),
        "unservedPercent": rounded_harm(figures.unserved_percent),
        "pendingSeconds": figures.pending_s,
        "longestWait": figures.longest_wait_s,
        "evictions": figures.evictions,
        "outageSeconds": figures.outage_s,
        "underBudgetSeconds": figures.under_budget_s,
        "unaskedPercent": round(figures.unasked_percent, 4),
        "unusedPercent": round(figures.unused_percent, 4),
    }


def consequences_data(state: State) -> dict[str, Any]:
    waits = {str(ref): wait_s for ref, wait_s in longest_waits(state).items()}
    return figures_data(consequences(state)) | {
        "longestWaitSeconds": waits,
        "problems": harms_data(harms(state)),
    }


def has_cpu_loads(state: State) -> bool:
    return bool(served_by_workload(state))


def figure_rows(state: State) -> list[list[str]]:
    figures = consequences(state)
    unserved = unused = "no cpu load is given"
    if has_cpu_loads(state):
        unserved, unused = share(figures.unserved_percent), share(figures.unused_percent)
    return [
        ["cost", f"{money(figures.cost)} by {'pod' if state.by_pod else 'node'}"],
        ["unserved load", unserved],
        ["time without a Ready pod", length(figures.outage_s)],
        ["time under a budget's minimum", length(figures.under_budget_s)],
        ["longest wait for a node", length(figures.longest_wait_s)],
        ["evictions", f"{figures.evictions:,}"],
        ["cpu paid for, not asked for", share(figures.unasked_percent)],
        ["cpu asked for, not used", unused],
    ]


def consequence_lines(state: State) -> Iterator[Line]:
    yield Line("Consequences", Tone.HEAD)
    yield from map(Line, table(figure_rows(state)))
    if has_cpu_loads(state):
        yield from (Line(text, Tone.DIM) for text in textwrap.wrap(HOW_UNSERVED, 100))
    yield Line("")
    yield from went_wrong_lines(state)


def went_wrong_lines(state: State) -> Iterator[Line]:
    if found := harms(state):
        yield Line("What went wrong, worst first", Tone.HEAD)
        yield from harm_lines(found)
    else:
        yield Line("Nothing went wrong.", Tone.GOOD)
