"""Admission of a set of manifests, with the bill: what `admit` reports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sandbox.admission.admit import admit, admitted_sizes, daemon_total
from sandbox.admission.result import Admitted, Step, Violation
from sandbox.admission.rules import TODAYS_RULES
from sandbox.documents.fields import path_text
from sandbox.explain.cost.advice import Advice, advise
from sandbox.explain.cost.bill import Biller, Cost, Terms
from sandbox.kinds import Object, Workload
from sandbox.kinds.read import Item
from sandbox.kinds.read_workload import template_path
from sandbox.kinds.write import amounts_data
from sandbox.model.pod import Container
from sandbox.model.quantity import format_amount

MOST_DETAILED = 100


class Entry(NamedTuple):
    item: Item
    result: Admitted
    cost: Cost | None = None

    @property
    def workload(self) -> Workload | None:
        return self.item.object if isinstance(self.item.object, Workload) else None

    def place(self, violation: Violation) -> tuple[str, int]:
        """The field at fault, and its line."""
        path = (
            violation.path
            if violation.of_object
            else (*template_path(self.item.object.ref.kind), *violation.path)
        )
        path = self.item.document.indexed(path)
        return path_text(path), self.item.document.line_of(path)


class Audit:
    """Unless `every` is set, only the denied workloads and those that hurt most get details and advice."""

    def __init__(
        self, items: Sequence[Item], rules: str, terms: Terms, every: bool = False
    ) -> None:
        self.rules, self.terms = rules, terms
        self.objects: list[Object] = [item.object for item in items]
        self.entries: list[Entry] = []
        self.workloads: list[Entry] = []
        self.others: list[Entry] = []  # without a pod, and changed or denied
        self.skipped: Counter[str] = Counter()
        biller, daemons = Biller(self.objects, terms), daemon_total(self.objects, rules)
        for item in items:
            result = admit(item.object, rules, daemons)
            if isinstance(item.object, Workload):
                entry = Entry(item, result, biller.cost(item.object, result))
                self.workloads.append(entry)
            else:
                entry = Entry(item, result)
                if result.verdict == "unchanged":
                    self.skipped[item.object.ref.kind] += 1
                else:
                    self.others.append(entry)
            self.entries.append(entry)
        admitted = sorted(
            (entry for entry in self.workloads if not entry.result.violations), key=_hurt
        )
        self._brief = set() if every else {id(entry) for entry in admitted[MOST_DETAILED:]}

    def is_detailed(self, entry: Entry) -> bool:
        return id(entry) not in self._brief

    def verdicts(self) -> Counter[str]:
        return Counter(entry.result.verdict for entry in self.entries)

    def advice(self, entry: Entry) -> list[Advice]:
        if not (entry.workload and entry.cost):
            return []
        return advise(
            entry.workload, entry.result, self.rules, self.terms.prices, entry.cost.pod_hours
        )

    def billed(self) -> list[tuple[Entry, Cost]]:
        """What hurts most comes first."""
        return [
            (entry, entry.cost)
            for entry in sorted(self.workloads, key=_hurt)
            if entry.cost and entry.cost.pod_hours
        ]

    def total(self, once: bool = False) -> Cost:
        costs = [entry.cost for entry in self.workloads if entry.cost and entry.cost.once == once]
        return Cost(
            "",
            sum(c.pod_hours for c in costs),
            sum(c.written for c in costs),
            sum(c.admitted for c in costs),
            once,
        )

    def different_today(self) -> int:
        """How many workloads today's rules would deny, or size, otherwise."""

        return sum(map(_differs_today, self.workloads))

    def data(self) -> dict[str, Any]:
        return {
            "rules": self.rules,
            "workloads": [self._entry_data(entry) for entry in self.workloads],
            "objects": [self._entry_data(entry) for entry in self.others],
            "skipped": dict(self.skipped),
            "cost": {
                "monthly": _cost_data(self.total()),
                "once": _cost_data(self.total(once=True)),
                "assumptions": self.terms.in_words(),
            },
        }

    def _entry_data(self, entry: Entry) -> dict[str, Any]:
        result, document, cost = entry.result, entry.item.document, entry.cost
        spec = result.template.spec if result.template else None
        return entry.item.object.ref._asdict() | {
            "verdict": result.verdict,
            "violations": list(_violations_data(entry)),
            "containers": [_container_data(container) for container in spec.containers]
            if spec
            else [],
            "initContainers": [_container_data(container) for container in spec.init_containers]
            if spec
            else [],
            "file": document.file,
            "line": document.line,
            "steps": [_step_data(step) for step in result.steps if step.changed],
            "warnings": result.warnings,
            "notModelled": result.not_modelled,
            "cost": cost
            and _cost_data(cost)
            | {"basis": cost.basis, "once": cost.once, "standIn": cost.stand_in},
            "advice": list(map(_advice_data, self.advice(entry)))
            if self.is_detailed(entry)
            else None,
        }


def _hurt(entry: Entry) -> tuple[bool, bool, float, float]:
    """Sorts a month's costs before one-off ones, each by what admission adds."""
    cost = entry.cost or Cost("", 0, 0, 0)
    return not cost.pod_hours, cost.once, -round(cost.added, 6), -cost.admitted


def _differs_today(entry: Entry) -> bool:
    workload, result = entry.workload, entry.result
    assert workload and result.template
    if result.violations:
        return not admit(workload, TODAYS_RULES).violations
    asked, spec, today = (
        workload.template.spec,
        result.template.spec,
        admitted_sizes(workload, TODAYS_RULES),
    )
    pairs = zip(
        asked.containers + asked.init_containers,
        spec.containers + spec.init_containers,
        strict=True,
    )
    for (written, admitted), requests, limits in zip(
        pairs, today.requests, today.limits, strict=True
    ):
        if admitted.requests != requests or any(
            admitted.limits[name] != limits[name] for name in written.limits
        ):
            return True
    return bool(admit(workload, TODAYS_RULES).violations)


def _step_data(step: Step) -> dict[str, Any]:
    changes = [
        {
            "container": container,
            "field": f"{side}.{resource}",
            "before": None if before is None else format_amount(resource, before),
            "after": format_amount(resource, after),
        }
        for container, side, resource, before, after in step.changes
    ]
    return {
        "rule": step.rule,
        "text": step.text,
        "known": step.mark,
        "routine": step.routine,
        "changes": changes,
    }


def _advice_data(advice: Advice) -> dict[str, Any]:
    return advice._asdict() | {"saving": round(advice.saving, 2)}


def _violations_data(entry: Entry) -> Iterator[dict[str, Any]]:
    for violation in entry.result.violations:
        field, line = entry.place(violation)
        yield {
            "constraint": violation.constraint,
            "message": violation.message,
            "field": field,
            "line": line,
            "mend": violation.fix,
            "known": violation.mark,
        }


def _container_data(container: Container) -> dict[str, Any]:
    return {
        "name": container.name,
        "requests": amounts_data(container.requests),
        "limits": amounts_data(container.limits),
    }


def _cost_data(cost: Cost) -> dict[str, Any]:
    return {
        "written": round(cost.written, 2),
        "admitted": round(cost.admitted, 2),
        "difference": round(cost.added, 2),
    }
