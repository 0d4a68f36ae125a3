"""The report of `tune`. Its JSON's names are released, and must stay."""

from collections.abc import Iterator
from typing import Any

from sandbox.explain.consequences.figures import figures_data
from sandbox.explain.consequences.harms import harm_lines, harms_data
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.tuning.goals import GAUGES
from sandbox.explain.tuning.plot import LEGEND, plot_rows
from sandbox.explain.tuning.results import Chosen, Trial, Tuning
from sandbox.explain.unmodelled.wording import gap_lines, gaps_data
from sandbox.model.text import listing, money
from sandbox.model.times import length

MOST_ROWS = 10


def chosen_text(chosen: Chosen) -> str:
    return " ".join(f"{name}={value}" for name, value in chosen.items())


def coverage_text(tuning: Tuning) -> str:
    each = f"for {length(tuning.judge.baseline.end_s)} each"
    if tuning.is_exhaustive:
        text = f"Tried every combination: {len(tuning.trials):,}, {each}."
    else:
        text = (
            f"Searched {len(tuning.trials):,} of {tuning.combinations:,} combinations, {each}; "
            "a cheaper one may exist (--trials)."
        )
    if tuning.impossible:
        _, why = tuning.impossible[0]
        text += f" {len(tuning.impossible):,} more cannot be: in one, {why}."
    return text


def goals_text(tuning: Tuning) -> str:
    return f"Goals: {', '.join(map(str, tuning.judge.goals))}."


def result_rows(tuning: Tuning, trials: list[Trial]) -> list[list[str]]:
    """With their headings, and the baseline first."""
    names = list(tuning.trials[0].chosen)
    measures = list(dict.fromkeys([tuning.service, *(goal.measure for goal in tuning.judge.goals)]))
    rows = [["", "cost", *measures, *names]]
    for trial in (tuning.judge.baseline, *trials):
        figures = [GAUGES[name].show(GAUGES[name].take(trial.figures)) for name in measures]
        values = [trial.chosen.get(name, "as given") for name in names]
        rows.append([_standing(tuning, trial), money(trial.cost), *figures, *values])
    return rows


def table_lines(tuning: Tuning, trials: list[Trial]) -> list[Line]:
    """The names are too long to head columns on a screen, so they are numbered in a first line."""
    names = list(tuning.trials[0].chosen)
    headings, baseline, *rows = result_rows(tuning, trials)
    first = len(headings) - len(names)
    numbers = [f"({number})" for number in range(1, len(names) + 1)]
    key = "  ".join(f"{number} {name}" for number, name in zip(numbers, names, strict=True))
    rows = [headings[:first] + numbers, baseline[:first] + ["–"] * len(names), *rows]
    head, *body = table(rows, right=tuple(range(1, len(headings))))
    return [Line(key, Tone.DIM), Line(head, Tone.DIM), *map(Line, body)]


def _standing(tuning: Tuning, trial: Trial) -> str:
    judge = tuning.judge
    if trial is judge.baseline:
        return "baseline"
    if trial is tuning.best:
        return "best"
    if judge.lost(trial):
        return "denied"
    return "meets" if judge.meets(trial) else "misses"


def shortlist(tuning: Tuning) -> list[Trial]:
    """The first, and then the front, evenly thinned."""
    first = tuning.trials[0]
    front = [trial for trial in tuning.front if trial is not first]
    every = -(-len(front) // MOST_ROWS) or 1
    return [first, *front[::every]]


def verdict_line(tuning: Tuning) -> Line:
    baseline = tuning.judge.baseline
    if not tuning.best:
        return Line(
            f"Nothing meets the goals. The nearest {_misses(tuning, tuning.trials[0])}", Tone.BAD
        )
    saving = round(baseline.cost, 2) - round(tuning.best.cost, 2)
    text = f"The best costs {money(tuning.best.cost)}, "
    if round(saving, 2):
        text += f"{money(abs(saving))} {'less' if saving > 0 else 'more'} than the baseline"
    else:
        text += "as does the baseline"
    if not tuning.judge.meets(baseline):
        text += f", which {_misses(tuning, baseline)}"
    elif tuning.keeps_baseline:
        return Line(f"{text}, which meets the goals too: keep it", Tone.WAIT)
    return Line(text, Tone.GOOD)


def _misses(tuning: Tuning, trial: Trial) -> str:
    if lost := tuning.judge.lost(trial):
        return f"has no pods of {listing([str(ref) for ref in lost])}, as they are refused"
    missed = [goal.measure for goal in tuning.judge.goals if goal.overshoot(trial.figures)]
    figures = [f"{name} {GAUGES[name].show(GAUGES[name].take(trial.figures))}" for name in missed]
    return f"has {listing(figures, len(GAUGES))}"


def answer_lines(tuning: Tuning) -> Iterator[Line]:
    yield verdict_line(tuning)
    advised = tuning.judge.baseline
    if not tuning.keeps_baseline:
        advised = tuning.trials[0]
        yield from (Line(command, Tone.CODE, indent=1) for command in tuning.commands)
        yield from (Line(text, Tone.WAIT) for text in tuning.caveats)
    if harms := advised.harms:
        yield Line("")
        yield Line("What still goes wrong with it", Tone.HEAD)
        yield from harm_lines(harms)
    yield from gap_lines(tuning.gaps)


def prices_text(tuning: Tuning) -> str:
    if any(trial.stand_in for trial in tuning.trials):
        return f"{tuning.prices}; rates for some of these machines are assumed (--prices)."
    return f"{tuning.prices}."


def tuning_lines(tuning: Tuning) -> Iterator[Line]:
    yield Line(f"{tuning.name} · {tuning.pairing}", Tone.HEAD)
    yield Line(goals_text(tuning))
    yield Line(coverage_text(tuning))
    yield Line("")
    yield from map(Line, plot_rows(tuning))
    yield Line(LEGEND, Tone.DIM)
    yield Line("")
    yield from table_lines(tuning, shortlist(tuning))
    yield Line(prices_text(tuning), Tone.DIM)
    yield Line("")
    yield from answer_lines(tuning)


def tuning_data(tuning: Tuning) -> dict[str, Any]:
    def trial_data(trial: Trial) -> dict[str, Any]:
        standing = {"meetsGoals": tuning.judge.meets(trial)}
        return {"set": dict(trial.chosen)} | figures_data(trial.figures) | standing

    first = tuning.trials[0]
    in_full = trial_data(first) | {"commands": tuning.commands, "problems": harms_data(first.harms)}
    return {
        "scenario": tuning.name,
        "time": tuning.judge.baseline.end_s,
        "tried": len(tuning.trials),
        "combinations": tuning.combinations,
        "exhaustive": tuning.is_exhaustive,
        "baseline": trial_data(tuning.judge.baseline),
        "best": in_full if tuning.best else None,
        "nearest": None if tuning.best else in_full,
        "front": [trial_data(trial) for trial in tuning.front],
        "trials": [trial_data(trial) for trial in tuning.trials],
        "impossible": [{"set": dict(chosen), "message": why} for chosen, why in tuning.impossible],
        "caveats": tuning.caveats,
        "unmodelled": gaps_data(tuning.gaps),
    }
