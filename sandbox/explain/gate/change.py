"""What one set of manifests adds to another's denials and monthly bill."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sandbox.admission.result import Verdict
from sandbox.documents.problems import Problem
from sandbox.explain.cost.audit import Audit, Entry
from sandbox.explain.gate.denials import Denial, Waiver, denials_of, unused
from sandbox.kinds import Ref
from sandbox.model.quantity import CPU, MEMORY

RESIZED = "resized"
LEVELS = (Verdict.DENIED.value, RESIZED, Verdict.MUTATED.value)  # of --fail-on, each stricter


def altered(audit: Audit, level: str) -> list[Ref]:
    """The objects that admission changes in a way that this level counts."""
    if level == Verdict.DENIED:
        return []
    mutated = [entry for entry in audit.entries if entry.result.verdict is Verdict.MUTATED]
    return [entry.item.object.ref for entry in mutated if level != RESIZED or _is_resized(entry)]


def _is_resized(entry: Entry) -> bool:
    """Whether a cpu or memory request changes, or a limit that was written."""
    if not (entry.workload and entry.result.template):
        return False
    asked = entry.workload.template.spec.all_containers
    admitted = entry.result.template.spec.all_containers
    return any(
        before.effective_requests.get(name) != after.effective_requests.get(name)
        or (name in before.limits and before.limits[name] != after.limits.get(name))
        for before, after in zip(asked, admitted, strict=True)
        for name in (CPU, MEMORY)
    )


class Shift(NamedTuple):
    """One workload's dollars a month. None where it is not billed."""

    ref: Ref
    before: float | None
    after: float | None

    @property
    def added(self) -> float:
        return round(round(self.after or 0, 2) - round(self.before or 0, 2), 2)


class Change:
    """Objects go by kind, namespace and name, so moving one between files is nothing."""

    def __init__(
        self,
        base: Audit,
        head: Audit,
        *,
        waivers: Sequence[Waiver] = (),
        most_increase: float | None = None,
        level: str = Verdict.DENIED,
    ) -> None:
        self.base = base
        self.head = head
        self.most_increase = most_increase
        self.level = level
        before, after = denials_of(base), denials_of(head, waivers)
        added = list(_beyond(after, before))
        self.new = [denial for denial in added if not denial.waiver]
        self.waived = [denial for denial in after if denial.waiver]
        self.standing = len(after) - len(self.new) - len(self.waived)
        self.gone = list(_beyond(before, after))
        self.unused: list[Problem] = unused(waivers, after)
        already = set(altered(base, level))
        self.newly_altered = [ref for ref in altered(head, level) if ref not in already]

        self.before = round(base.total().admitted, 2)
        self.after = round(head.total().admitted, 2)
        self.increase = round(self.after - self.before, 2)
        self.increase_once = round(
            head.total(once=True).admitted - base.total(once=True).admitted, 2
        )

    @property
    def unpriced(self) -> list[Ref]:
        """The denied workloads that the change adds or alters, and that are in no bill."""
        before = {entry.item.object for entry in self.base.workloads}
        denied = (entry.item.object for entry in self.head.workloads if entry.result.violations)
        return [workload.ref for workload in denied if workload not in before]

    @property
    def is_too_dear(self) -> bool:
        return self.most_increase is not None and self.increase > self.most_increase

    @property
    def passes(self) -> bool:
        return not (self.new or self.is_too_dear or self.newly_altered)

    def shifts(self) -> list[Shift]:
        """The largest first, up or down."""
        before, after = _monthly(self.base), _monthly(self.head)
        found = (Shift(ref, before.get(ref), after.get(ref)) for ref in after | before)
        return sorted(
            (shift for shift in found if shift.added), key=lambda shift: -abs(shift.added)
        )


def _monthly(audit: Audit) -> dict[Ref, float]:
    dollars: dict[Ref, float] = defaultdict(float)
    for entry, cost in audit.billed():
        if not cost.once:
            dollars[entry.item.object.ref] += cost.admitted
    return dollars


def _beyond(these: Iterable[Denial], those: Iterable[Denial]) -> Iterator[Denial]:
    """Those of `these` that `those` have no counterpart for.

    A message may name a size or a port, and a changed one is still the old denial. So they are
    counted by object and constraint, and the message says which of several is the extra one. But
    one message may also list several offences, and so be new by a further capability or port.
    """
    others = _by_constraint(those)
    for key, group in _by_constraint(these).items():
        counterparts = others.get(key, [])
        messages = Counter(denial.violation.message for denial in counterparts)
        unlike = []
        for denial in group:
            messages[denial.violation.message] -= 1
            if messages[denial.violation.message] < 0:
                unlike.append(denial)
        if (extra := len(group) - len(counterparts)) > 0:
            yield from unlike[-extra:]
        else:
            known = {offence for each in counterparts for offence in each.violation.offences}
            yield from (each for each in unlike if not known.issuperset(each.violation.offences))


def _by_constraint(denials: Iterable[Denial]) -> dict[tuple[Ref, str], list[Denial]]:
    groups: dict[tuple[Ref, str], list[Denial]] = {}
    for denial in denials:
        groups.setdefault((denial.ref, denial.violation.constraint), []).append(denial)
    return groups
