"""The Workspace document."""

from typing import Annotated

from sandbox.scenario.formats.parts import ALWAYS_WRITTEN, Part
from sandbox.scenario.formats.timeline import Entry
from sandbox.scenario.formats.values import Duration, about, one_of

STAGES = ("before-scan", "health", "pending-pods", "scale-out", "scale-in-check", "done")


class Moment(Part, kw_only=True):
    at: Annotated[Duration, about("From the start")]
    stage: Annotated[str, one_of(STAGES), about("How far that second's scan has come")] = "done"


class Reached(Moment, kw_only=True, forbid_unknown_fields=False):
    """The furthest that a branch has been played."""


class Position(Moment, kw_only=True):
    """Where the workspace was saved, and so where it opens."""

    branch: Annotated[str, ALWAYS_WRITTEN] = "main"
    edits: Annotated[int, about("How many of the branch's edits are made"), ALWAYS_WRITTEN] = 0


class Edit(Moment, kw_only=True):
    """Commands that were given together."""

    commands: Annotated[tuple[Entry, ...], ALWAYS_WRITTEN] = ()


class Branch(Part, kw_only=True):
    """One line of edits from the start, including those that it shares with its parent."""

    name: str
    parent: Annotated[str, about("The branch that it was forked from")] = ""
    forked: Annotated[Duration | None, about("When it left its parent")] = None
    reached: Reached
    edits: Annotated[tuple[Edit, ...], about("In order of time")] = ()


class Workspace(Part, kw_only=True):
    """The edits that were made to the scenario that follows."""

    objects: Annotated[
        int, about("How many objects follow, so that a file cut short is noticed"), ALWAYS_WRITTEN
    ] = 0
    position: Position
    branches: tuple[Branch, ...]
