"""The forms for pools and loads go through the scenario file's readers, so both accept the same."""

from collections.abc import Callable
from typing import Any, TypeVar

from sandbox.documents.fields import Fields
from sandbox.documents.problems import Findings
from sandbox.tui.dialogs.form import FieldError, Values

T = TypeVar("T")
Data = dict[str, Any]  # a part of a scenario file


def read_as(reader: Callable[[Fields], T], data: Data, values: Values) -> T:
    """Raises FieldError, for the form's field whose key is in the path of the first problem."""
    findings = Findings()
    value = reader(Fields(data, "", findings))
    if findings.errors:
        problem = findings.errors[0]
        key = next((key for key in values if key in problem.field), "")
        raise FieldError(key, problem.message)
    return value
