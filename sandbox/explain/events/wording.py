"""The one way from an event's fact to its words."""

from collections.abc import Mapping
from functools import singledispatch
from typing import Any, NamedTuple

from sandbox.events import Fact
from sandbox.model.frozen import EMPTY


class Told(NamedTuple):
    message: str
    details: tuple[str, ...] = ()
    data: Mapping[str, Any] = EMPTY  # the event's own fields in JSON output

    @property
    def further_details(self) -> list[str]:
        """For showing under the message. JSON gives each detail, even one in the message."""
        return [detail for detail in self.details if detail not in self.message]

    @property
    def gke_id(self) -> str | None:
        """On Autopilot, what GKE's own logs call the event."""
        return self.data.get("messageId")


@singledispatch
def told(fact: Fact) -> Told:
    """The modules beside this one register the words for each kind of fact."""
    raise TypeError(f"no words are registered for {type(fact).__name__}")
