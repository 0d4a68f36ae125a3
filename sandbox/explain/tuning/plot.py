"""Cost against service, in plain characters, so that a terminal and a comment show the same."""

from sandbox.explain.tuning.goals import GAUGES
from sandbox.explain.tuning.results import Trial, Tuning
from sandbox.model.text import money

BEST, BASELINE, MEETS, MISSES, GOAL, CHOSEN = "*", "B", "o", "x", ":", "@"
LEGEND = f"{BEST} best  {BASELINE} baseline  {MEETS} meets the goals  {MISSES} misses  {GOAL} goal"


def plot_rows(
    tuning: Tuning, width: int = 72, height: int = 12, pointed: Trial | None = None
) -> list[str]:
    """The last two rows are the axis and its labels. Down and to the left is better."""
    judge = tuning.judge
    measure = tuning.plotted
    trials = [judge.baseline, *tuning.trials]
    limits = [goal.most for goal in judge.goals if goal.measure == measure]
    cheapest = min(trial.cost for trial in trials)
    dearest = max(trial.cost for trial in trials)
    worst = max([*(tuning.harm_of(trial, measure) for trial in trials), *limits]) or 1
    margin = len(money(dearest))
    columns, rows = width - margin - 2, height - 2

    def column_of(harm: float) -> int:
        return round(harm / worst * (columns - 1))

    def row_of(cost: float) -> int:
        if dearest == cheapest:
            return rows - 1
        return round((dearest - cost) / (dearest - cheapest) * (rows - 1))

    cells = [[" "] * columns for _ in range(rows)]
    for limit in limits:
        for row in cells:
            row[column_of(limit)] = GOAL
    # A later mark hides an earlier one.
    marks = [(trial, MEETS if judge.meets(trial) else MISSES) for trial in tuning.trials[::-1]]
    for trial, mark in (*marks, (judge.baseline, BASELINE), (tuning.best, BEST), (pointed, CHOSEN)):
        if trial:
            cells[row_of(trial.cost)][column_of(tuning.harm_of(trial, measure))] = mark

    labels = {row_of(dearest): money(dearest), rows - 1: money(cheapest)}
    lines = [f"{labels.get(y, ''):>{margin}} |{''.join(row)}" for y, row in enumerate(cells)]
    show = GAUGES[measure].show
    least, most = show(0), show(worst)
    title = measure.center(columns - len(least) - len(most))
    lines += [f"{'':{margin}} +{'-' * columns}", f"{'':{margin}}  {least}{title}{most}"]
    return [line.rstrip() for line in lines]
