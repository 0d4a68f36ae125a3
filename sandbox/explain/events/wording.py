"""The one way from an event's fact to its words."""

from collections.abc import Mapping
from functools import singledispatch
from typing import Any, NamedTuple

from sandbox.events import Fact, Said
from sandbox.model.frozen import EMPTY


class Told(NamedTuple):
    message: str
    details: tuple[str, ...] = ()
    data: Mapping[str, Any] = EMPTY  # the event's own fields in JSON output


@singledispatch
def told(fact: Fact) -> Told:
    """The modules beside this one register the words for each kind of fact."""
    raise TypeError(f"no words are registered for {type(fact).__name__}")


@told.register
def _said(fact: Said) -> Told:  # TEMPORARY
    return Told(fact.message, fact.details, fact.data)
