"""Admission of a set of manifests, with the bill: what `admit` reports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sandbox.admission.admit import admit, daemon_total
from sandbox.admission.result import Admitted, Violation
from sandbox.admission.rules import TODAYS_RULES
from sandbox.explain.advice import Advice, advise
from sandbox.explain.bill import Biller, Cost, Terms
from sandbox.manifests.fields import path_text
from sandbox.manifests.read import Item
from sandbox.manifests.read_workload import template_path
from sandbox.manifests.write import amounts_data
from sandbox.model.objects import Object, Workload
from sandbox.model.pod import Container
from sandbox.model.quantity import format_amount


class Entry(NamedTuple):
    item: Item
    result: Admitted
    cost: Cost | None = None

    @property
    def workload(self) -> Workload | None:
        return self.item.object if isinstance(self.item.object, Workload) else None

    def place(self, violation: Violation) -> tuple[str, int]:
        """The field at fault, and its line."""
        path = violation.path if violation.of_object else (*template_path(self.item.object.ref.kind), *violation.path)
        return path_text(path), self.item.document.line_of(path)


class Audit:
    def __init__(self, items: Sequence[Item], rules: str, terms: Terms) -> None:
        self.rules, self.terms = rules, terms
        self.objects: list[Object] = [item.object for item in items]
        biller, daemons = Biller(self.objects, terms), daemon_total(self.objects, rules)
        self.entries = []
        for item in items:
            result = admit(item.object, rules, daemons)
            self.entries.append(
                Entry(item, result, biller.cost(item.object, result) if isinstance(item.object, Workload) else None)
            )
        self.workloads = [entry for entry in self.entries if entry.workload]
        self.others = [entry for entry in self.entries if not entry.workload and entry.result.verdict != "unchanged"]
        self.skipped = Counter(
            e.item.object.ref.kind for e in self.entries if not e.workload and e.result.verdict == "unchanged"
        )

    def verdicts(self) -> Counter[str]:
        return Counter(entry.result.verdict for entry in self.entries)

    def advice(self, entry: Entry) -> list[Advice]:
        if not (entry.workload and entry.cost):
            return []
        return advise(entry.workload, entry.result, self.rules, self.terms.prices, entry.cost.pod_hours)

    def billed(self) -> list[tuple[Entry, Cost]]:
        """What hurts most comes first."""
        costs = [(entry, entry.cost) for entry in self.workloads if entry.cost and entry.cost.pod_hours]
        return sorted(costs, key=lambda pair: (pair[1].once, -round(pair[1].added, 6), -pair[1].admitted))

    def total(self, once: bool = False) -> Cost:
        costs = [entry.cost for entry in self.workloads if entry.cost and entry.cost.once == once]
        return Cost(
            "", sum(c.pod_hours for c in costs), sum(c.written for c in costs), sum(c.admitted for c in costs), once
        )

    def different_today(self) -> int:
        """How many workloads today's rules would deny, or size, otherwise."""

        def outcome(result: Admitted) -> object:
            assert result.template
            spec = result.template.spec
            return bool(result.violations) or [
                container.requests for container in spec.containers + spec.init_containers
            ]

        return sum(outcome(admit(entry.item.object, TODAYS_RULES)) != outcome(entry.result) for entry in self.workloads)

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
        result, document = entry.result, entry.item.document
        spec = result.template.spec if result.template else None
        return entry.item.object.ref._asdict() | {
            "verdict": result.verdict,
            "violations": list(_violations_data(entry)),
            "containers": [_container_data(container) for container in spec.containers] if spec else [],
            "initContainers": [_container_data(container) for container in spec.init_containers] if spec else [],
            "file": document.file,
            "line": document.line,
            "steps": [
                {
                    "rule": step.rule,
                    "text": step.text,
                    "known": step.mark,
                    "changes": [
                        {
                            "container": name,
                            "field": f"{side}.{resource}",
                            "before": None if old is None else format_amount(resource, old),
                            "after": format_amount(resource, new),
                        }
                        for name, side, resource, old, new in step.changes
                    ],
                }
                for step in result.steps
                if step.changed
            ],
            "warnings": result.warnings,
            "notModelled": result.not_modelled,
            "cost": entry.cost
            and _cost_data(entry.cost)
            | {"basis": entry.cost.basis, "once": entry.cost.once, "standIn": entry.cost.stand_in},
            "advice": [advice._asdict() | {"saving": round(advice.saving, 2)} for advice in self.advice(entry)],
        }


def _violations_data(entry: Entry) -> Iterator[dict[str, Any]]:
    for violation in entry.result.violations:
        field, line = entry.place(violation)
        yield {
            "constraint": violation.constraint,
            "message": violation.message,
            "field": field,
            "line": line,
            "mend": violation.mend,
            "known": violation.mark,
        }


def _container_data(container: Container) -> dict[str, Any]:
    return {
        "name": container.name,
        "requests": amounts_data(container.requests),
        "limits": amounts_data(container.limits),
    }


def _cost_data(cost: Cost) -> dict[str, Any]:
    return {"written": round(cost.written, 2), "admitted": round(cost.admitted, 2), "difference": round(cost.added, 2)}
