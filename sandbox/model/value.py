"""The base of frozen values that come in families: workloads, commands, facts.

A NamedTuple can have no subclass with more fields, and equals any tuple with the same items. A
frozen dataclass has neither fault, but takes most of a millisecond to define, and a hundred of them
delayed the first frame by a tenth.
"""

from typing import dataclass_transform

from msgspec import Struct, field
from msgspec.structs import replace

__all__ = ["Value", "replace"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Value(Struct, frozen=True):
    """Its fields are declared as a dataclass's are, and `replace` makes a changed copy."""
