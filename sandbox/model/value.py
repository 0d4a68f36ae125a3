"""The base of frozen values.

A `Value` is made four times as fast as a NamedTuple, read twice as fast, and copied with a change
ten times as fast. It may have subclasses, and equals nothing of another class. A frozen dataclass
takes most of a millisecond to define, and a hundred of them delayed the first frame by a tenth.
A NamedTuple still suits what its users unpack or sort.
"""

from typing import dataclass_transform

from msgspec import Struct, field
from msgspec.structs import replace

__all__ = ["Value", "replace"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Value(Struct, frozen=True):
    """Its fields are declared as a dataclass's are, and `replace` makes a changed copy."""
