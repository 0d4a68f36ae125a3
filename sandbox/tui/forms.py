"""What the forms for pools and loads share. They go through the scenario file's readers, so both accept the same."""

from collections.abc import Callable
from typing import Any, TypeVar

from sandbox.commands import Command
from sandbox.documents.fields import Fields
from sandbox.documents.problems import Findings
from sandbox.tui.dialogs import Entry, FieldError

T = TypeVar("T")
Values = dict[str, str]
Made = tuple[list[Entry], Callable[[Values], list[Command]]]


def parsed(values: Values, key: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(values[key].strip())
    except ValueError as error:
        raise FieldError(key, str(error)) from None


def read_as(reader: Callable[[Fields], T], data: dict[str, Any], keys: list[str]) -> T:
    findings = Findings()
    found = reader(Fields(data, "", findings))
    for problem in findings.errors[:1]:
        raise FieldError(
            next((key for key in keys if key in problem.field), keys[0]), problem.message
        )
    return found
