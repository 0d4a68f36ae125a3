"""Typed access to a mapping from a file. A wrong value is recorded with its place, and reading goes on."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from sandbox.documents.problems import Findings, Problem
from sandbox.documents.yaml_tree import HELM, Map
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.text import closest, hint
from sandbox.model.times import parse_duration

T = TypeVar("T")
Path = tuple[str | int, ...]

MOST_INT32 = 2**31 - 1
_LABEL_PART = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_SUBDOMAIN = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_LABEL_KEY = re.compile(f"({_SUBDOMAIN}/)?{_LABEL_PART}")
_LABEL_VALUE = re.compile(f"({_LABEL_PART})?")
_NAME = re.compile(_SUBDOMAIN)


@lru_cache(maxsize=4096)
def valid_name(name: str) -> str:
    if "{{" in name:
        raise ValueError(HELM)
    if len(name) > 253 or not _NAME.fullmatch(name):
        raise ValueError(
            f"{name[:80]!r} is not a valid name; use lower-case letters, digits, '-' and '.'"
        )
    return name


@lru_cache(maxsize=8192)
def label_fault(key: str, value: str) -> str | None:
    if "{{" in value:
        return HELM
    if len(key) > 317 or not _LABEL_KEY.fullmatch(key):
        return f"{key[:80]!r} is not a valid label key"
    if not _LABEL_VALUE.fullmatch(value):
        return f"{value[:80]!r} is not a valid label value; use at most 63 letters, digits, '-', '_' and '.'"
    return None


def _all_sound(labels: dict[str, Any]) -> bool:
    for key, value in labels.items():  # noqa: SIM110 (twice as fast as all(), on the hottest path of a dump)
        if type(value) is not str or label_fault(key, value):
            return False
    return True


def path_text(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(
        "."
    )


def scalar_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _kind_of(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return f"the text {value[:40]!r}" if isinstance(value, str) else scalar_text(value)


class Fields:
    """A null value counts as absent, as it does for `kubectl apply`."""

    __slots__ = ("data", "file", "findings", "line", "path")

    def __init__(
        self, data: dict[str, Any], file: str, findings: Findings, line: int = 0, path: Path = ()
    ) -> None:
        self.data = data
        self.file = file
        self.findings = findings
        self.path = path
        self.line: int = data.line if type(data) is Map else line

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    def __bool__(self) -> bool:
        return bool(self.data)

    def line_of(self, path: Path) -> int:
        """The line of a field below this one, or of the nearest that exists."""
        value: Any = self.data
        line = self.line
        for step in path:
            try:
                line = getattr(value, "lines", {}).get(step, line)
                value = value[step]
            except (LookupError, TypeError):
                break
            if isinstance(step, int):
                line = getattr(value, "line", line)
        return line

    def indexed(self, path: Path) -> Path:
        """The same path, with an index wherever it names an item of a list."""
        value: Any = self.data
        steps = list(path)
        for position, step in enumerate(path):
            if isinstance(value, list) and isinstance(step, str):
                names = [item.get("name") for item in value]
                step = steps[position] = names.index(step) if step in names else 0
            try:
                value = value[step]
            except (LookupError, TypeError):
                break
        return tuple(steps)

    def _problem(self, below: Path, message: str) -> Problem:
        return Problem(self.file, self.line_of(below), path_text(self.path + below), message)

    def error(self, key: str, message: str) -> None:
        self.error_below((key,) if key else (), message)

    def error_below(self, path: Path, message: str) -> None:
        self.findings.errors.append(self._problem(path, message))

    def warn(self, key: str, message: str) -> None:
        self.findings.warnings.append(self._problem((key,) if key else (), message))

    def _mistyped(self, key: str, wanted: str) -> None:
        value = self.data[key]
        self.error(
            key, HELM if "{{" in str(value)[:200] else f"expected {wanted}, not {_kind_of(value)}"
        )

    def need(self, *keys: str) -> bool:
        complete = True
        for key in keys:
            value = self.data.get(key)
            if not value and value in (None, "", []):
                near = closest(key, sorted(self.data.keys() - keys), 0.85)
                self.error(
                    key, f"{key} is required" + (f"; is {near} meant to be {key}?" if near else "")
                )
                complete = False
        return complete

    def only(self, known: Collection[str]) -> None:
        """For a mapping that is modelled whole: any other field is an error."""
        for key in self.data:
            if key not in known:
                names = sorted(known) if isinstance(known, (set, frozenset)) else known
                self.error(key, f"unknown field; {hint(key, names)}")

    def mostly(
        self, read: frozenset[str], unread: frozenset[str], misplaced: Mapping[str, str] = EMPTY
    ) -> None:
        """For a mapping that Kubernetes keeps extending: a near miss of a field that we read is an error."""
        if read.issuperset(self.data):
            return
        for key in self.data:
            if key in read or key in unread:
                continue
            if key in misplaced:
                self.error(key, f"unknown field here; it belongs under {misplaced[key]}")
            elif (near := closest(key, sorted(read | unread), 0.8)) in read:
                self.error(key, f"unknown field; did you mean {near}?")
            else:
                self.warn(
                    key, "unknown field, ignored" + (f"; did you mean {near}?" if near else "")
                )

    def child(self, key: str) -> "Fields":
        value = self.data.get(key)
        if type(value) is Map:
            return Fields(value, self.file, self.findings, 0, (*self.path, key))
        if value is None:
            value = {}
        elif not isinstance(value, dict):
            self._mistyped(key, "a mapping")
            value = {}
        line = self.data.lines.get(key, self.line) if type(self.data) is Map else self.line
        return Fields(value, self.file, self.findings, line, (*self.path, key))

    def items(self, key: str) -> list[Any]:
        value = self.data.get(key)
        if isinstance(value, list):
            return value
        if value is not None:
            self._mistyped(key, "a list")
        return []

    def each(self, key: str) -> Sequence["Fields"]:
        if key not in self.data:
            return ()
        found = []
        for index, item in enumerate(self.items(key)):
            if isinstance(item, dict):
                found.append(
                    Fields(item, self.file, self.findings, self.line, (*self.path, key, index))
                )
            else:
                self.error(key, f"item {index + 1} should be a mapping, not {_kind_of(item)}")
        return found

    def text(self, key: str, default: str = "") -> str:
        value = self.data.get(key)
        if isinstance(value, str):
            return value or default
        if value is None:
            return default
        if isinstance(value, bool | int | float):
            self.error(
                key, f'YAML reads this as {scalar_text(value)}, not as text; put it in quotes ("…")'
            )
        else:
            self._mistyped(key, "text")
        return default

    def texts(self, key: str) -> tuple[str, ...]:
        items = self.items(key)
        for item in items:
            if not isinstance(item, str):
                self.error(key, f'expected text, not {_kind_of(item)}; put it in quotes ("…")')
        return tuple(item for item in items if isinstance(item, str))

    def choice(self, key: str, choices: Sequence[str], default: str = "") -> str:
        if key not in self.data:
            return default
        value = self.text(key, default)
        if value in choices or value == default:
            return value
        self.error(key, f"unknown value {value!r}; {hint(value, choices)}")
        return default

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.data.get(key)
        if value is not None and not isinstance(value, bool):
            self._mistyped(key, "true or false")
        return value if isinstance(value, bool) else default

    def integer(self, key: str, default: int = 0, least: int = 0, most: int = MOST_INT32) -> int:
        value = self.data.get(key)
        if value is None:
            return default
        if type(value) is not int and not (isinstance(value, float) and value.is_integer()):
            self._mistyped(key, "a whole number")
        elif not least <= value <= most:
            self.error(
                key, f"must be at least {least:,}" if value < least else f"must be at most {most:,}"
            )
        else:
            return int(value)
        return default

    def optional_integer(self, key: str, least: int = 0, most: int = MOST_INT32) -> int | None:
        return self.integer(key, max(least, 0), least, most) if key in self else None

    def parsed(self, key: str, parse: Callable[[str], T], default: T) -> T:
        """A scalar of any type, through a parser that raises ValueError."""
        value = self.data.get(key)
        if value is None:
            return default
        if isinstance(value, (dict, list)):
            self._mistyped(key, "a single value")
        else:
            try:
                return parse(value if type(value) is str else scalar_text(value))
            except ValueError as error:
                self.error(key, str(error))
        return default

    def duration(self, key: str, default: int = 0) -> int:
        return self.parsed(key, parse_duration, default)

    def name(self, key: str = "name", default: str = "") -> str:
        return self.parsed(key, valid_name, default) if self.text(key) else default

    def strings(self, key: str) -> Labels:
        if self.data.get(key) is None:
            return EMPTY
        fields = self.child(key)
        return FrozenMap(
            {name: fields.text(name) for name, value in fields.data.items() if value is not None}
        )

    def labels(self, key: str = "labels") -> Labels:
        value = self.data.get(key)
        if value is None:
            return EMPTY
        if isinstance(value, dict) and _all_sound(value):
            return FrozenMap(value)
        labels = self.strings(key)
        for name, value in labels.items():
            if fault := label_fault(name, value):
                self.child(key).error(name, fault)
        return labels
