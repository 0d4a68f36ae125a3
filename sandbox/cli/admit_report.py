"""The report of `admit`, for a terminal and for a pull request."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from sandbox.admission.result import Violation
from sandbox.admission.rules import RULE_SETS, TODAYS_RULES
from sandbox.cli.output import markdown, markdown_table
from sandbox.explain import admission
from sandbox.explain.cost.audit import Audit, Entry
from sandbox.explain.cost.bill import Cost
from sandbox.explain.lines import Line, Tone, table
from sandbox.model.text import count, listing, money

_MONEY_COLUMNS = (2, 3, 4)
_NOTE_WIDTH = 100
_VERDICT_ORDER = ("unchanged", "mutated", "denied")  # what matters most ends up nearest the prompt


def place(entry: Entry, violation: Violation) -> str:
    field, line = entry.place(violation)
    return f"{entry.item.document.file}:{line} {field}"


def today(audit: Audit) -> str:
    workloads = count(len(audit.workloads), "workload")
    return f"Today's rules would treat {audit.different_today():,} of {workloads} differently: try --rules {TODAYS_RULES}."


def summary(audit: Audit) -> str:
    verdicts = Counter(entry.result.verdict for entry in audit.workloads)
    counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in reversed(_VERDICT_ORDER))
    parts = [f"{count(len(audit.workloads), 'workload')} under {audit.rules}: {counts}"]
    if warned := sum(bool(entry.result.warnings) for entry in audit.workloads):
        parts.append(f"{warned:,} with warnings")
    if unknown := sum(bool(entry.result.not_modelled) for entry in audit.workloads):
        parts.append(f"{unknown:,} partly not modelled")
    for verdict, number in sorted(Counter(entry.result.verdict for entry in audit.others).items()):
        parts.append(f"{count(number, 'other object')} {verdict}")
    return "; ".join(parts) + "."


def _left_out(audit: Audit) -> Iterator[str]:
    if audit.skipped:
        kinds = [f"{number:,} {kind}" for kind, number in audit.skipped.most_common()]
        yield f"Skipped, with no pod spec that is known and nothing to refuse: {listing(kinds, 20)}."
    if hidden := sum(not audit.is_detailed(entry) for entry in audit.workloads):
        yield f"Details are left out for the {count(hidden, 'admitted workload')} that add least; --all shows them."


def _bill_rows(audit: Audit, every: bool) -> list[list[str]]:
    def row(name: str, basis: str, cost: Cost) -> list[str]:
        return [name, basis, money(cost.written), money(cost.admitted), money(cost.added)]

    rows = []
    for entry, cost in audit.billed():
        if every or audit.is_detailed(entry):
            name = f"{entry.item.object.ref} *" if cost.stand_in else str(entry.item.object.ref)
            rows.append(row(name, f"{cost.basis}, once" if cost.once else cost.basis, cost))
    for name, total in (
        ("total a month", audit.total()),
        ("total for Jobs, once", audit.total(once=True)),
    ):
        if total.pod_hours:
            rows.append(row(name, "", total))
    return [["workload", "billed as", "as written", "as admitted", "added"], *rows] if rows else []


def _bill_notes(audit: Audit) -> Iterator[str]:
    costs = [entry.cost for entry in audit.workloads if entry.cost]
    if any(cost.stand_in and cost.pod_hours for cost in costs):
        yield "* No pod price is known for this class or GPU; general-purpose rates stand in."
    unbilled = Counter(cost.basis for cost in costs if not cost.pod_hours)
    unbilled["denied"] = sum(bool(entry.result.violations) for entry in audit.workloads)
    unbilled["the provider's own"] = len(audit.workloads) - len(costs) - unbilled["denied"]
    if reasons := [f"{why} ({number:,})" for why, number in unbilled.items() if number]:
        yield f"Not in the bill: {', '.join(reasons)}."
    yield f"Assumed: {audit.terms.in_words()}"


def _rule_notes(audit: Audit) -> Iterator[str]:
    if not (RULE_SETS[audit.rules].era and audit.workloads):
        return
    steps = dict.fromkeys(
        step for entry in audit.workloads for step in entry.result.steps if step.routine
    )
    if steps:
        yield f"Pods also get: {'; '.join(admission.marked(f'{s.rule} {s.text}', s.mark) for s in steps)}."
    yield "Steps are documented by Google unless marked."
    mutated = (
        entry
        for entry in audit.workloads
        if audit.is_detailed(entry) and entry.result.verdict == "mutated"
    )
    yield from dict.fromkeys(
        text for entry in mutated for text in admission.readings(entry.result, audit.rules)
    )


def _details(audit: Audit, entry: Entry) -> Iterator[Line]:
    result = entry.result
    for violation in result.violations:
        yield from admission.violation_lines(violation, place(entry, violation))
    if result.verdict == "mutated":
        if entry.workload:
            yield from admission.size_lines(entry.workload, result)
        yield from admission.step_lines(result, audit.rules, every=False)
    yield from admission.caveat_lines(result)
    yield from (Line(f"→ {advice.text}") for advice in audit.advice(entry))


def text_report(audit: Audit) -> list[Line]:
    lines: list[Line] = []

    def gap() -> None:
        if lines and lines[-1].text:
            lines.append(Line(""))

    shown = [*filter(audit.is_detailed, audit.workloads), *audit.others]
    for entry in sorted(shown, key=lambda entry: _VERDICT_ORDER.index(entry.result.verdict)):
        document = entry.item.document
        head = Line(
            f"{entry.item.object.ref}  {entry.result.verdict}  {document.file}:{document.line}",
            Tone.HEAD,
        )
        if details := [line._replace(indent=line.indent + 1) for line in _details(audit, entry)]:
            gap()
            lines += [head, *details, Line("")]
        else:
            lines.append(head)
    gap()
    notes = [*_rule_notes(audit), *_left_out(audit)]
    if rows := _bill_rows(audit, every=True):
        heading, *body = table(rows, _MONEY_COLUMNS)
        lines += [Line(heading, Tone.HEAD), *map(Line, body), Line("")]
        notes = [*_bill_notes(audit), *notes]
    for note in notes:
        wrapped = textwrap.wrap(note, _NOTE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        lines += [Line(text, Tone.DIM) for text in wrapped]
    gap()
    return [*lines, Line(summary(audit), Tone.HEAD)]


def markdown_report(audit: Audit) -> Iterator[str]:
    """The report's paragraphs."""
    yield f"## Autopilot admission\n\n{markdown(summary(audit))}"
    denials = [
        [
            str(entry.item.object.ref),
            admission.constraint_name(one),
            one.message,
            place(entry, one),
            one.fix,
        ]
        for entry in audit.entries
        for one in entry.result.violations
    ]
    if denials:
        yield "### Denied\n\n" + markdown_table(
            [["object", "constraint", "why", "where", "mend"], *denials]
        )
    shown = list(filter(audit.is_detailed, audit.workloads))
    if changes := [
        _change_row(audit, entry) for entry in shown if entry.result.verdict == "mutated"
    ]:
        yield "### Changed\n\n" + markdown_table(
            [["workload", "cpu", "memory", "storage", "by", "advice"], *changes]
        )
    notes = [(entry, line.text) for entry in shown for line in admission.caveat_lines(entry.result)]
    notes += [(entry, step.text) for entry in audit.others for step in entry.result.steps]
    if notes:
        yield "### Notes\n\n" + "\n".join(
            f"- {markdown(f'{entry.item.object.ref}: {text}')}" for entry, text in notes
        )
    if rows := _bill_rows(audit, every=False):
        yield f"### Cost\n\n{markdown_table(rows, _MONEY_COLUMNS)}"
        yield from map(markdown, _bill_notes(audit))
    if closing := " ".join([*_rule_notes(audit), *_left_out(audit)]):
        yield markdown(closing)


def _change_row(audit: Audit, entry: Entry) -> list[str]:
    assert entry.workload
    _, *whole_pod = admission.size_rows(entry.workload, entry.result)[-1]
    steps = (step for step in entry.result.steps if step.changed and not step.routine)
    rules = ", ".join(dict.fromkeys(admission.marked(step.rule, step.mark) for step in steps))
    return [
        str(entry.item.object.ref),
        *whole_pod,
        rules,
        "; ".join(advice.text for advice in audit.advice(entry)),
    ]
