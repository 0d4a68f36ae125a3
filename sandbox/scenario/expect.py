"""Expectations: a measure of the cluster, and what it should be. Scenarios and lessons use the same ones."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sandbox.autoscalers.settings import SETTINGS
from sandbox.documents.fields import Fields, scalar_text
from sandbox.engine.state import State
from sandbox.kinds.write import given
from sandbox.model.times import length
from sandbox.scenario.measures import MEASURES, Subject

__all__ = [
    "COMPARISONS",
    "MEASURES",
    "Expectation",
    "Outcome",
    "expectation_data",
    "judge",
    "read_expectation",
]

COMPARISONS = {"is": "", "atLeast": "at least ", "atMost": "at most "}
_UNORDERED = ("node", "blockers", "admission", "field")


class Expectation(NamedTuple):
    measure: str
    subject: str
    bounds: tuple[tuple[str, str], ...] = ()  # (comparison, value as written)
    part: str = ""  # a container's name, or a field's path
    at_s: int | None = None  # None: at the end
    say: str = ""

    @property
    def wanted(self) -> str:
        return " and ".join(COMPARISONS[comparison] + text for comparison, text in self.bounds)

    def __str__(self) -> str:
        return (
            self.say
            or f"{self.measure} of {' '.join(filter(None, (self.subject, self.part)))} is {self.wanted}"
        )


class Outcome(NamedTuple):
    expectation: Expectation
    met: bool
    found: str


def read_expectation(
    fields: Fields, others: tuple[str, ...] = (), bounded: bool = True
) -> Expectation:
    fields.only((*MEASURES, *COMPARISONS, "container", "path", "at", "say", *others))
    names = [name for name in MEASURES if name in fields]
    if len(names) != 1:
        fields.error("", f"an expectation has exactly one of {', '.join(MEASURES)}")
        return Expectation("time", "now")
    name, measure = names[0], MEASURES[names[0]]
    if name == "field":
        fields.need("path")
    known = fields.parsed(name, measure.check_subject, None) is not None
    expectation = Expectation(
        name,
        fields.text(name),
        (),
        fields.text("container") or fields.text("path"),
        say=fields.text("say"),
    )
    bounds = [comparison for comparison in COMPARISONS if comparison in fields]
    if bounded and not bounds:
        fields.error("", "say what it should be, with is, atLeast or atMost")
    for comparison in bounds if known else ():
        fields.parsed(comparison, _parser(expectation), None)
        if comparison != "is" and name in _UNORDERED:
            fields.error(comparison, f"{name} can only be compared with is")
    written = tuple((comparison, scalar_text(fields.data[comparison])) for comparison in bounds)
    return expectation._replace(
        bounds=written, at_s=fields.duration("at") if "at" in fields else None
    )


def _parser(expectation: Expectation) -> Callable[[str], Any]:
    return (
        SETTINGS[expectation.subject].parse
        if expectation.measure == "setting"
        else MEASURES[expectation.measure].parse
    )


def expectation_data(expectation: Expectation) -> dict[str, Any]:
    at = None if expectation.at_s is None else length(expectation.at_s)
    part = {"path" if expectation.measure == "field" else "container": expectation.part}
    return given(
        at=at,
        **{expectation.measure: expectation.subject},
        **part,
        **dict(expectation.bounds),
        say=expectation.say,
    )


def judge(state: State, expectation: Expectation) -> Outcome:
    measure, parse = MEASURES[expectation.measure], _parser(expectation)
    value = measure.take(state, Subject(expectation.subject, expectation.part))
    if value is None:
        return Outcome(expectation, False, "not there")
    found = parse(value) if expectation.measure == "setting" else value
    if expectation.measure == "setting" and hasattr(
        found, "most"
    ):  # a total is compared by its maximum
        found, parse = _most(found), lambda text: _most(_parser(expectation)(text))
    tests = {
        "is": lambda bound: found == bound,
        "atLeast": lambda bound: found >= bound,
        "atMost": lambda bound: found <= bound,
    }
    return Outcome(
        expectation,
        all(tests[comparison](parse(text)) for comparison, text in expectation.bounds),
        measure.show(value),
    )


def _most(total: Any) -> float:
    return float("inf") if total.most is None else total.most
