"""Admission in words: a table of asked against admitted, the steps, and the violations."""

from sandbox.admission.result import Admitted, Violation
from sandbox.explain.lines import MARK_WORDS, Line, Tone, table
from sandbox.kinds import Workload
from sandbox.model.marks import Mark
from sandbox.model.quantity import SIZED, Amount, show

# Where the 2021 page is unclear and our reading decides a result.
_READINGS = {
    (
        "defaults",
        "memory 2Gi",
    ): "Default memory: the 2021 page says both 2Gi and 1Gi; real clusters gave 2Gi.",
    (
        "minimum",
        "memory",
    ): "Least memory: the 2021 page says 512Mi, two of its examples 256Mi; real clusters gave 512Mi.",
    (
        "defaults",
        "anti-affinity",
    ): "Anti-affinity: the 2021 page's default of 750m is off its own step, so we round it.",
}


def change(resource: str, before: Amount | None, after: Amount | None) -> str:
    if after is None or before == after:
        return "–" if before is None else show(resource, before)
    return f"{'none' if before is None else show(resource, before)} → {show(resource, after)}"


def size_rows(workload: Workload, result: Admitted) -> list[list[str]]:
    """A row for each container and, if there are several, one for the pod."""
    assert result.template
    asked, admitted = workload.template.spec, result.template.spec
    rows = []
    for suffix, olds, news in (
        ("", asked.containers, admitted.containers),
        (" (init)", asked.init_containers, admitted.init_containers),
    ):
        for old, new in zip(olds, news, strict=True):
            cells = (change(name, old.requests.get(name), new.requests.get(name)) for name in SIZED)
            rows.append([old.name + suffix, *cells])
    if len(rows) > 1:
        before, after = asked.request().amounts(), admitted.request().amounts()
        rows.append(
            [
                "whole pod",
                *(change(name, before[name] or None, after[name] or None) for name in SIZED),
            ]
        )
    return rows


def size_lines(workload: Workload, result: Admitted, brief: bool = False) -> list[Line]:
    """If `brief`, storage that is only the default is left to the steps."""
    columns = 3 if brief and not workload.template.spec.request().storage_bytes else 4
    head, *rows = table(
        [
            row[:columns]
            for row in (["container", "cpu", "memory", "storage"], *size_rows(workload, result))
        ]
    )
    return [Line(head, Tone.DIM), *map(Line, rows)]


def marked(text: str, mark: Mark, always: bool = False) -> str:
    return f"{text} [{MARK_WORDS[mark]}]" if always or mark is not Mark.DOCUMENTED else text


def step_lines(result: Admitted, rules: str, every: bool = True) -> list[Line]:
    """With `every`, also the rules that changed nothing."""
    steps = [step for step in result.steps if not step.routine and (every or step.changed)]
    width = max((len(step.rule) for step in steps), default=0)
    lines = [
        Line(
            f"{number} {step.rule:{width}}  {marked(step.text, step.mark)}",
            Tone.PLAIN if step.changed else Tone.DIM,
        )
        for number, step in enumerate(steps, 1)
    ]
    if routine := [
        marked(f"{step.rule} {step.text}", step.mark)
        for step in result.steps
        if step.routine and every
    ]:
        lines.append(Line(f"As for every pod: {'; '.join(routine)}.", Tone.DIM))
    return lines + [Line(reading, Tone.DIM) for reading in readings(result, rules) if every]


def readings(result: Admitted, rules: str) -> list[str]:
    changed = [step for step in result.steps if step.changed and rules.startswith("autopilot-2021")]
    return [
        text
        for (rule, word), text in _READINGS.items()
        if any(step.rule == rule and word in step.text for step in changed)
    ]


def constraint_name(violation: Violation) -> str:
    """With how well the rule is known."""
    ours = ", our name" if violation.constraint.startswith("sandbox-") else ""
    return f"{violation.constraint} ({MARK_WORDS[violation.mark]}{ours})"


def violation_lines(violation: Violation, place: str = "") -> list[Line]:
    return [
        Line(violation.message, Tone.BAD),
        Line(constraint_name(violation) + (f" at {place}" if place else ""), Tone.DIM, 1),
        Line(f"Mend: {violation.fix}", indent=1),
    ]


def caveat_lines(result: Admitted) -> list[Line]:
    unknown = [f"not modelled: {what}" for what in result.not_modelled]
    return [Line(text, Tone.WAIT) for text in (*result.warnings, *unknown)]
