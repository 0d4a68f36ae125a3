"""The report of `admit`, for a terminal and for a pull request."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from sandbox.admission.result import Verdict, Violation
from sandbox.admission.rules import RULE_SETS, TODAYS_RULES
from sandbox.cli.output import markdown, markdown_lines, markdown_table
from sandbox.explain import admission
from sandbox.explain.admission_steps import step_text
from sandbox.explain.cost.audit import Audit, Entry
from sandbox.explain.cost.bill import Cost
from sandbox.explain.gate import report as gate
from sandbox.explain.gate.change import Change
from sandbox.explain.gate.denials import Denial, alike, denials_of
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.unmodelled.wording import HEADING, gap_lines, gap_texts
from sandbox.model import keys
from sandbox.model.text import count, listing, money

_BILL_HEADINGS = ["workload", "billed as", "as written", "as admitted", "added"]
_MONEY_COLUMNS = (2, 3, 4)
_NOTE_WIDTH = 100
_MOST_KINDS_NAMED = 20
# What matters most ends up nearest the prompt.
_VERDICT_ORDER = (Verdict.UNCHANGED, Verdict.MUTATED, Verdict.DENIED)


def place(entry: Entry, violation: Violation) -> str:
    field, line = entry.place(violation)
    return f"{entry.item.document.file}:{line} {field}"


def today(audit: Audit) -> str:
    share = f"{audit.different_today():,} of {count(len(audit.workloads), 'workload')}"
    return f"Today's rules would treat {share} differently: try --rules {TODAYS_RULES}."


def summary(audit: Audit) -> str:
    results = [entry.result for entry in audit.workloads]
    verdicts = Counter(result.verdict for result in results)
    counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in reversed(_VERDICT_ORDER))
    parts = [f"{count(len(results), 'workload')} under {audit.rules}: {counts}"]
    if warned := sum(1 for result in results if result.warnings):
        parts.append(f"{warned:,} with warnings")
    if unknown := sum(1 for result in results if result.not_modelled):
        parts.append(f"{unknown:,} partly not modelled")
    other_verdicts = Counter(entry.result.verdict for entry in audit.others)
    for verdict, number in sorted(other_verdicts.items()):
        parts.append(f"{count(number, 'other object')} {verdict}")
    if gaps := {gap.ref for gap in audit.gaps}:
        parts.append(f"{count(len(gaps), 'object')} not modelled")
    return "; ".join(parts) + "."


def text_report(audit: Audit) -> list[Line]:
    lines: list[Line] = []
    shown = [*_detailed_workloads(audit), *audit.others]
    shown.sort(key=lambda entry: _VERDICT_ORDER.index(entry.result.verdict))
    explained: dict[tuple[str, str], Denial] = {}
    for entry in shown:
        details = [*_violation_lines(entry, explained), *_details(audit, entry)]
        details = [line._replace(indent=line.indent + 1) for line in details]
        if details:
            _end_paragraph(lines)
            lines += [_heading(entry), *details, Line("")]
        else:
            lines.append(_heading(entry))
    _end_paragraph(lines)

    notes = [*_rule_notes(audit), *_left_out(audit)]
    if rows := _bill_rows(audit, every=True):
        heading, *body = table(rows, _MONEY_COLUMNS)
        lines += [Line(heading, Tone.HEAD), *map(Line, body), Line("")]
        notes = [*_bill_notes(audit), *notes]
    for note in notes:
        wrapped = textwrap.wrap(note, _NOTE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        lines += [Line(text, Tone.DIM) for text in wrapped]
    _end_paragraph(lines)
    lines += list(gap_lines(audit.gaps))[1:]
    _end_paragraph(lines)

    lines.append(Line(summary(audit), Tone.HEAD))
    return lines


def _end_paragraph(lines: list[Line]) -> None:
    if lines and lines[-1].text:
        lines.append(Line(""))


def _heading(entry: Entry) -> Line:
    document = entry.item.document
    text = f"{entry.item.object.ref}  {entry.result.verdict}  {document.file}:{document.line}"
    return Line(text, Tone.HEAD)


def _violation_lines(entry: Entry, explained: dict[tuple[str, str], Denial]) -> Iterator[Line]:
    """`explained` has the first of each kind of denial so far, and gains this entry's."""
    for violation in entry.result.violations:
        denial = Denial(entry, violation)
        first = explained.setdefault(denial.explanation, denial)
        if first is denial:
            yield from admission.violation_lines(violation, denial.place)
            continue
        yield Line(f"{violation.constraint} at {denial.place}, as for {first.ref}", Tone.BAD)
        if denial.adds_to(first):
            yield Line(violation.message, indent=1)


def _details(audit: Audit, entry: Entry) -> Iterator[Line]:
    result = entry.result
    if result.verdict is Verdict.MUTATED:
        if entry.workload:
            yield from admission.size_lines(entry.workload, result)
        yield from admission.step_lines(result, audit.rules, every=False)
    yield from admission.caveat_lines(result)
    for advice in audit.advice(entry):
        yield Line(f"→ {advice.text}")


def markdown_report(audit: Audit, waivers: Sequence[Line] = ()) -> Iterator[str]:
    """The report's paragraphs."""
    yield "## Autopilot admission"
    yield markdown(summary(audit))

    if denials := list(_denial_rows(audit)):
        yield "### Denied"
        yield markdown_table([["object", "constraint", "why", "where", "fix"], *denials])
    if waivers:
        yield markdown_lines(waivers)
    if changes := [_change_row(audit, entry) for entry in _mutated_workloads(audit)]:
        yield "### Changed"
        yield markdown_table([["workload", "cpu", "memory", "storage", "by", "advice"], *changes])
    if remarks := list(_remarks(audit)):
        yield "### Notes"
        yield "\n".join(f"- {markdown(remark)}" for remark in remarks)
    if rows := _bill_rows(audit, every=False):
        yield "### Cost"
        yield markdown_table(rows, _MONEY_COLUMNS)
        yield from map(markdown, _bill_notes(audit))
    if audit.gaps:
        yield f"### {HEADING}"
        yield "\n".join(f"- {markdown(text)}" for text in gap_texts(audit.gaps))
    if closing := [*_rule_notes(audit), *_left_out(audit)]:
        yield markdown(" ".join(closing))


def _denial_rows(audit: Audit) -> Iterator[list[str]]:
    for first, *others in alike(denials_of(audit)):
        violation = first.violation
        name = admission.constraint_name(violation)
        yield [str(first.ref), name, violation.message, first.place, violation.fix]
        for other in others:
            why = other.violation.message if other.adds_to(first) else "the same"
            yield [str(other.ref), "", why, other.place, ""]


def _change_row(audit: Audit, entry: Entry) -> list[str]:
    assert entry.workload
    _, *whole_pod = admission.size_rows(entry.workload, entry.result)[-1].cells
    steps = [step for step in entry.result.steps if step.changed and not step.routine]
    rules = dict.fromkeys((step.rule, step.mark) for step in steps)
    return [
        str(entry.item.object.ref),
        *whole_pod,
        ", ".join(admission.marked(rule, mark) for rule, mark in rules),
        "; ".join(advice.text for advice in audit.advice(entry)),
    ]


def _remarks(audit: Audit) -> Iterator[str]:
    """What the tables have no column for."""
    for entry in _detailed_workloads(audit):
        for line in admission.caveat_lines(entry.result):
            yield f"{entry.item.object.ref}: {line.text}"
    for entry in audit.others:
        for step in entry.result.steps:
            yield f"{entry.item.object.ref}: {step_text(step)}"


def _detailed_workloads(audit: Audit) -> list[Entry]:
    return [entry for entry in audit.workloads if audit.is_detailed(entry)]


def _mutated_workloads(audit: Audit) -> list[Entry]:
    detailed = _detailed_workloads(audit)
    return [entry for entry in detailed if entry.result.verdict is Verdict.MUTATED]


def _bill_rows(audit: Audit, every: bool) -> list[list[str]]:
    """With their headings, or none at all if nothing is billed."""
    rows = []
    for entry, cost in audit.billed():
        if every or audit.is_detailed(entry):
            rows.append(_workload_bill_row(entry, cost))
    totals = {"total a month": audit.total(), "total for Jobs, once": audit.total(once=True)}
    for name, total in totals.items():
        if total.pod_hours:
            basis = "at least" if audit.is_lower_bound else ""
            rows.append([name, basis, *_money_cells(total)])
    if not rows:
        return []
    return [_BILL_HEADINGS, *rows]


def _workload_bill_row(entry: Entry, cost: Cost) -> list[str]:
    name = str(entry.item.object.ref)
    if entry.workload and keys.STANDS_IN in entry.workload.annotations:
        name = str(entry.workload.owner)
    if cost.stand_in:
        name += " *"
    basis = str(cost.basis)
    if cost.once:
        basis += ", once"
    return [name, basis, *_money_cells(cost)]


def _money_cells(cost: Cost) -> list[str]:
    return [money(cost.written), money(cost.admitted), money(cost.added)]


def _bill_notes(audit: Audit) -> Iterator[str]:
    costs = [entry.cost for entry in audit.workloads if entry.cost]
    if any(cost.stand_in and cost.pod_hours for cost in costs):
        yield "* No pod price is known for this class or GPU; general-purpose rates are assumed."

    unbilled = Counter(cost.basis for cost in costs if not cost.pod_hours)
    reasons = [f"{count(number, 'workload')} ({basis})" for basis, number in unbilled.items()]
    denied = sum(1 for entry in audit.workloads if entry.result.violations)
    if denied:
        reasons.append(f"{count(denied, 'workload')} (denied)")
    if managed := len(audit.workloads) - len(costs) - denied:
        reasons.append(f"{count(managed, 'workload')} (the provider's own)")
    if reasons:
        yield f"Not in the bill: {', '.join(reasons)}."

    yield f"Assumed: {audit.terms.in_words()}"


def _rule_notes(audit: Audit) -> Iterator[str]:
    """What is true of many workloads, and so is said once."""
    if not (RULE_SETS[audit.rules].is_autopilot and audit.workloads):
        return
    steps = (step for entry in audit.workloads for step in entry.result.steps)
    if routine := dict.fromkeys(step for step in steps if step.routine):
        yield f"Pods also get: {'; '.join(map(admission.routine_step_text, routine))}."
    yield "Steps are documented by Google unless marked."

    readings = []
    for entry in _mutated_workloads(audit):
        readings += admission.readings(entry.result, audit.rules)
    yield from dict.fromkeys(readings)


def _left_out(audit: Audit) -> Iterator[str]:
    if audit.skipped:
        kinds = [f"{number:,} {kind}" for kind, number in audit.skipped.most_common()]
        yield (
            "Skipped, with no pod spec that is known and nothing to refuse: "
            f"{listing(kinds, _MOST_KINDS_NAMED)}."
        )
    if hidden := len(audit.workloads) - len(_detailed_workloads(audit)):
        yield (
            f"Details are left out for the {count(hidden, 'admitted workload')} that add least; "
            "--all shows them."
        )


# Against a base


def text_change(change: Change) -> list[Line]:
    lines = list(gate.denial_lines(change))
    _end_paragraph(lines)
    if rows := gate.bill_rows(change):
        heading, *body = table(rows, right=(1, 2, 3))
        lines += [Line(heading, Tone.HEAD), *map(Line, body), Line("")]
    for note in gate.note_lines(change):
        first, *rest = textwrap.wrap(note.text, _NOTE_WIDTH, break_on_hyphens=False)
        lines += [note._replace(text=first), *(Line(text, Tone.DIM, indent=1) for text in rest)]
    return [*lines, Line(""), gate.verdict_line(change)]


def markdown_change(change: Change) -> Iterator[str]:
    """The paragraphs of a comment on a pull request."""
    yield "## Autopilot admission"
    yield f"**{markdown(str(gate.verdict_line(change)))}**"
    if change.new:
        yield markdown_lines(gate.denial_lines(change))
    if rows := gate.bill_rows(change):
        yield markdown_table(rows, right=(1, 2, 3))
    yield markdown_lines(gate.note_lines(change))
