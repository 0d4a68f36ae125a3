"""What a diagnosis found: the causes, and what happened when their fixes were tried."""

from enum import StrEnum, auto
from typing import NamedTuple

from sandbox.commands import Command
from sandbox.explain.diagnosis.causes import Cause
from sandbox.explain.diagnosis.changes import Risk
from sandbox.explain.diagnosis.remedy import StuckUpgrade
from sandbox.explain.forecast import Forecast
from sandbox.kinds import Ref
from sandbox.kubectl.parsing import parse
from sandbox.model.frozen import EMPTY, FrozenMap


class Outcome(StrEnum):
    REFUSED = auto()
    STRANDS_PODS = auto()
    PLACES_PODS = auto()
    FREES_NODES = auto()
    HASTENS_PODS = auto()
    SWAPS_NODES = auto()  # some nodes can go, but others stay instead
    NO_EFFECT = auto()


class Proof(NamedTuple):
    """A fix that was tried on a copy. Every figure is against the same run without the fix."""

    words: tuple[str, ...]  # its command lines, as the command bar takes them
    risks: tuple[Risk, ...]
    at_s: int
    freed: FrozenMap[str, int] = EMPTY  # nodes that went only with the fix, and when
    fewer: int = 0  # the fall in the number of nodes
    placed: int = 0  # the fall in the number of pending pods
    sooner: int = 0  # the pending pods that run earlier, under a limit that it raises
    saving: float = 0.0  # dollars a month
    refused: str = ""  # the message, if one of its commands was refused
    stranded: tuple[Ref, ...] = ()  # the workloads that it leaves with more pods pending or refused
    refused_by: Ref | None = None  # the quota or LimitRange that refuses the last of those
    cut_short: bool = False  # the trial was stopped once the fix had clearly worked

    @property
    def commands(self) -> list[Command]:
        """Parsed from the words, so that what is tried is exactly what is shown."""
        return [command for line in self.words for command in parse(line)]

    @property
    def works(self) -> bool:
        return not self.stranded and max(self.placed, self.fewer, self.sooner) > 0

    @property
    def outcome(self) -> Outcome:
        if self.refused:
            return Outcome.REFUSED
        if self.stranded:
            return Outcome.STRANDS_PODS
        if self.placed > 0:
            return Outcome.PLACES_PODS
        if self.fewer > 0:
            return Outcome.FREES_NODES
        if self.sooner:
            return Outcome.HASTENS_PODS
        if self.freed:
            return Outcome.SWAPS_NODES
        return Outcome.NO_EFFECT


class Finding(NamedTuple):
    cause: Cause
    proof: Proof | None  # None if no fix is known, or none was tried
    tried: bool = True
    also: tuple[Cause, ...] = ()  # the other causes that block every one of its nodes
    fixed_with: Cause | None = None  # an earlier cause whose fix is the very same
    shown_before: FrozenMap[str, int] = EMPTY  # lines of its fix, by an earlier finding's number


class Diagnosis(NamedTuple):
    forecast: Forecast  # of the run left alone
    findings: list[Finding]
    together: Proof | None  # of all the fixes that free nodes, if there are several
    at_s: int  # the moment that the findings describe
    upgrade: StuckUpgrade | None = None
