"""The report of `admit --base`. It stays short whatever the change; the JSON has everything."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.documents.problems import Problem
from sandbox.explain.admission import constraint_name
from sandbox.explain.gate.change import Change, Shift
from sandbox.explain.gate.denials import Denial, alike
from sandbox.explain.lines import Line, Tone
from sandbox.model.text import count, listing, money

MOST_GROUPS = 8
MOST_OF_A_GROUP = 4
MOST_SHIFTS = 8
_LONGEST_MESSAGE = 200


def signed(dollars: float) -> str:
    return f"+{money(dollars)}" if dollars > 0 else money(dollars)


def verdict_line(change: Change) -> Line:
    parts = [count(len(change.new), "new denial") if change.new else "no new denial"]
    if change.newly_altered:
        parts.append(f"{count(len(change.newly_altered), 'object')} newly {change.level}")
    bill = f"{signed(change.increase)} a month" if change.increase else "the same monthly bill"
    if change.most_increase is not None and change.increase > 0:
        side = "above" if change.is_too_dear else "within"
        bill += f", {side} the limit of {money(change.most_increase)}"
    if change.passes and (unpriced := change.unpriced):
        bill += f", without the denied {listing([str(ref) for ref in unpriced])}"
    if change.passes:
        return Line(f"Passes under {change.head.rules}: {'; '.join([*parts, bill])}.", Tone.GOOD)
    return Line(f"Fails under {change.head.rules}: {'; '.join([*parts, bill])}.", Tone.BAD)


def denial_lines(change: Change) -> Iterator[Line]:
    groups = alike(change.new)
    if groups:
        yield Line("New denials", Tone.HEAD)
    for group in groups[:MOST_GROUPS]:
        violation = group[0].violation
        message = textwrap.shorten(violation.message, _LONGEST_MESSAGE, placeholder=" …")
        yield Line(f"{constraint_name(violation)}: {message}", Tone.BAD)
        yield Line(f"Fix: {violation.fix}", indent=1)
        for denial in group[:MOST_OF_A_GROUP]:
            yield Line(f"{denial.ref} at {denial.place}", indent=1)
        if len(group) > MOST_OF_A_GROUP:
            yield Line(f"and {len(group) - MOST_OF_A_GROUP:,} more", Tone.DIM, indent=1)
    if len(groups) > MOST_GROUPS:
        yield Line(f"and {count(len(groups) - MOST_GROUPS, 'other kind')}, in -o json", Tone.DIM)


def bill_rows(change: Change) -> list[list[str]]:
    """With their headings, or none at all if no workload's bill changes."""
    shifts = change.shifts()
    if not shifts:
        return []
    rows = [["a month, as admitted", "base", "now", "change"]]
    rows += [_shift_row(shift) for shift in shifts[:MOST_SHIFTS]]
    if rest := shifts[MOST_SHIFTS:]:
        rows.append([f"{len(rest):,} more", "", "", signed(sum(shift.added for shift in rest))])
    return [*rows, ["total", money(change.before), money(change.after), signed(change.increase)]]


def _shift_row(shift: Shift) -> list[str]:
    sides = ["–" if dollars is None else money(dollars) for dollars in (shift.before, shift.after)]
    return [str(shift.ref), *sides, signed(shift.added)]


def note_lines(change: Change) -> Iterator[Line]:
    if change.newly_altered:
        names = listing([str(ref) for ref in change.newly_altered], MOST_SHIFTS)
        yield Line(f"Newly {change.level}: {names}", Tone.BAD)
    if change.gone:
        yield Line(f"{count(len(change.gone), 'denial')} gone: {_objects(change.gone)}", Tone.GOOD)
    if change.standing:
        yield Line(f"Not counted: {count(change.standing, 'denial')} that the base has too.")
    yield from waiver_lines(change.waived, change.unused, most=MOST_OF_A_GROUP)
    if change.increase_once:
        yield Line(f"Jobs, once: {signed(change.increase_once)}; the limit does not count them.")
    if any(entry.result.violations for entry in (*change.base.workloads, *change.head.workloads)):
        yield Line("A denied workload is in no bill, even if it is waived.", Tone.DIM)
    if gaps := list(dict.fromkeys(str(gap.ref) for gap in change.head.gaps)):
        yield Line(f"Not modelled, and could change this: {listing(gaps)}", Tone.WAIT)
    yield Line(f"Assumed: {change.head.terms.in_words()}", Tone.DIM)


def waiver_lines(
    waived: Sequence[Denial], unused: Sequence[Problem], most: int | None = None
) -> Iterator[Line]:
    by_reason: dict[str, list[Denial]] = {}
    for denial in waived:
        assert denial.waiver
        by_reason.setdefault(denial.waiver.reason, []).append(denial)
    used = [
        Line(f"Waived for {_objects(group)}: {textwrap.shorten(reason, _LONGEST_MESSAGE)}")
        for reason, group in by_reason.items()
    ]
    idle = [Line(str(problem), Tone.WAIT) for problem in unused]
    for lines in (used, idle):
        yield from lines[:most]
        if most and len(lines) > most:
            yield Line(f"and {len(lines) - most:,} more", Tone.DIM, indent=1)


def _objects(denials: Sequence[Denial]) -> str:
    return listing(list(dict.fromkeys(str(denial.ref) for denial in denials)))


def change_data(change: Change) -> dict[str, Any]:
    return {
        "passes": change.passes,
        "newDenials": [_denial_data(denial) for denial in change.new],
        "goneDenials": [_denial_data(denial) for denial in change.gone],
        "standingDenials": change.standing,
        "newlyAltered": [str(ref) for ref in change.newly_altered],
        "monthly": {"base": change.before, "now": change.after, "increase": change.increase},
        "maxIncrease": change.most_increase,
        "unpriced": [str(ref) for ref in change.unpriced],
        "onceIncrease": change.increase_once,
        "workloads": [
            {"object": str(each.ref), "increase": each.added} for each in change.shifts()
        ],
    }


def waivers_data(denials: Sequence[Denial], unused: Sequence[Problem]) -> dict[str, Any]:
    return {
        "waived": [
            _denial_data(denial) | {"reason": denial.waiver.reason}
            for denial in denials
            if denial.waiver
        ],
        "unusedWaivers": [
            {"file": each.file, "line": each.line, "message": each.message} for each in unused
        ],
    }


def _denial_data(denial: Denial) -> dict[str, Any]:
    violation = denial.violation
    field, line = denial.entry.place(violation)
    return {
        "kind": denial.ref.kind,
        "namespace": denial.ref.namespace,
        "name": denial.ref.name,
        "constraint": violation.constraint,
        "message": violation.message,
        "mend": violation.fix,
        "file": denial.entry.item.document.file,
        "line": line,
        "field": field,
    }
