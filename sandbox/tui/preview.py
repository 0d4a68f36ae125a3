"""What admission would do to a workload that is being typed: the words, and a plot of the allowed sizes."""

from sandbox.admission.result import Admitted
from sandbox.admission.rules import RULE_SETS
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.applying import admit_here
from sandbox.engine.state import State
from sandbox.explain import admission
from sandbox.explain.cost.advice import advise
from sandbox.explain.cost.bill import Biller, Terms
from sandbox.explain.lines import Line, Tone, table
from sandbox.kinds import Workload
from sandbox.model.quantity import GI, format_cpu, show_bytes
from sandbox.model.text import money
from sandbox.tui.look import Spans


def preview_lines(state: State, workload: Workload, result: Admitted, width: int) -> list[Line]:
    lines = [
        line for violation in result.violations for line in admission.violation_lines(violation)
    ]
    rows = [
        ["asked → admitted", "cpu", "memory", "storage"],
        *admission.size_rows(workload, result),
    ]
    if len(max(table(rows), key=len)) > width:
        rows = [["", *rows[0][1:3]], *(row[:3] for row in rows[1:])]
    head, *body = table(rows)
    lines += [
        Line(head, Tone.DIM),
        *(Line(text, Tone.HEAD if "→" in text else Tone.PLAIN) for text in body),
    ]
    terms = Terms(state.meter.prices, nodes=len(state.cluster.nodes) or 1)
    if result.envelope and (cost := Biller([], terms).cost(workload, result)):
        period = "once" if cost.once else "a month"
        added = f", {money(cost.added)} of it added" * (cost.added > 0.005)
        lines.append(Line(f"On Autopilot {money(cost.admitted)} {period} for {cost.basis}{added}"))
        lines += [
            Line(f"→ {advice.text}", Tone.PLAIN)
            for advice in advise(workload, result, state.rules, terms.prices, cost.pod_hours)
        ]
    if not result.envelope and not result.steps and not result.violations:
        why = (
            "A system pod skips admission."
            if workload.managed
            else f"The rule set {state.rules} changes nothing."
        )
        lines.append(Line(why, Tone.DIM))
    return [
        *lines,
        *admission.caveat_lines(result),
        Line(""),
        *admission.step_lines(result, state.rules),
    ]


def rule_set_rows(state: State, workload: Workload) -> list[list[str]]:
    """One of its pods under each rule set. The one in force has a star."""
    rows = [["rule set", "verdict", "cpu", "memory", "a month"]]
    for name, rules in RULE_SETS.items():
        result = admit_here(state, workload, name)
        spec = (result.template or workload.template).spec
        size = spec.request()
        cost = (
            money(state.meter.prices.pod(spec, size).hourly * MONTH_HOURS)
            if rules.era and not result.violations
            else "–"
        )
        rows.append(
            [
                name + " *" * (name == state.rules),
                result.verdict,
                format_cpu(size.cpu_milli),
                show_bytes(size.memory_bytes),
                cost,
            ]
        )
    return rows


def rule_set_lines(state: State, workload: Workload) -> list[Line]:
    head, *body = table(rule_set_rows(state, workload))
    return [
        Line(""),
        Line("One pod under each rule set", Tone.HEAD),
        Line(head, Tone.DIM),
        *map(Line, body),
    ]


def draw_plot(workload: Workload, result: Admitted, width: int, height: int) -> list[Spans]:
    """CPU across and memory up. The allowed sizes are shaded; ○ is what was asked and ● what was admitted."""
    envelope, columns, rows = result.envelope, width - 9, height - 2
    if (
        not (envelope and envelope.gib_per_cpu and envelope.minimum and result.template)
        or columns < 10
        or rows < 3
    ):
        return [[(" These rules put no bounds on this pod's size.", "dim")]] if rows >= 3 else []
    asked, admitted = workload.template.spec.request(), result.template.spec.request()
    most_cpu = max(asked.cpu_milli, admitted.cpu_milli, 1) * 3 / 2
    most_memory = max(asked.memory_bytes, admitted.memory_bytes, 1) * 2
    (low, high), least, step = (
        map(float, envelope.gib_per_cpu),
        envelope.minimum,
        envelope.cpu_step_milli,
    )

    def cell(cpu: float, memory: float) -> tuple[int, int]:
        return round(cpu / most_cpu * (columns - 1)), round(memory / most_memory * (rows - 1))

    grid = [[(" ", "dim")] * columns for _ in range(rows)]
    fine = step * columns < 2 * most_cpu
    for cpu in (
        (n * most_cpu / (columns - 1) for n in range(columns))
        if fine
        else range(0, int(most_cpu) + 1, step)
    ):
        if cpu >= least.cpu_milli and cpu <= (envelope.maximum or least).cpu_milli:
            column, bottom = cell(cpu, max(least.memory_bytes, cpu / 1000 * low * GI))
            for row in range(bottom, min(rows - 1, cell(cpu, cpu / 1000 * high * GI)[1]) + 1):
                grid[row][column] = ("░", "faint") if fine else ("┊", "bar")
    for size, mark in ((asked, ("○", "wait")), (admitted, ("●", "good"))):
        column, row = cell(size.cpu_milli, size.memory_bytes)
        grid[row][column] = mark
    labels = {rows - 1: show_bytes(most_memory), 0: "0"}
    lines = [[(f"{labels.get(row, ''):>7}│", "dim"), *grid[row]] for row in reversed(range(rows))]
    end = f" {format_cpu(round(most_cpu))} cpu"
    legend = [
        ("        ○", "wait"),
        (" asked  ", "dim"),
        ("●", "good"),
        (f" admitted  {'░' if fine else '┊'} allowed", "dim"),
    ]
    return [*lines, [("       └" + end.rjust(columns, "─"), "dim")], legend]
