"""How well a fact is known. Every rule that stands for a vendor's behaviour carries a mark."""

from enum import StrEnum


class Mark(StrEnum):
    DOCUMENTED = "documented"
    SEEN = "seen"  # on a real cluster
    INFERRED = "inferred"  # our reading or our assumption

    @staticmethod
    def documented_if(published: bool) -> "Mark":
        """For a rule that the vendor states for some cases, and that we extend to the rest."""
        if published:
            return Mark.DOCUMENTED
        return Mark.INFERRED
