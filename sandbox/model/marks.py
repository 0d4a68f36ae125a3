"""How well a fact is known. Every rule that stands for a vendor's behaviour carries one of these."""

from enum import StrEnum


class Mark(StrEnum):
    DOCUMENTED = "documented"
    SEEN = "seen"  # on a real cluster
    INFERRED = "inferred"  # our reading or our assumption
