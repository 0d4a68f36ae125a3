"""The values that the public API answers with. Their words come from `explain`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sandbox.documents.store import plain_copy
from sandbox.events import Event as LoggedEvent
from sandbox.events import EventType, Fact
from sandbox.explain.answers import NodeBlocker, PoolRefusal, why_node, why_pod
from sandbox.explain.describe import describe
from sandbox.explain.events import Told, told
from sandbox.explain.view import View
from sandbox.kinds import NODE, Ref


@dataclass(frozen=True)
class Event:
    """Something that happened. It is worded only when its words are asked for."""

    id: int
    at: int
    """In seconds from the start."""
    type: EventType
    """Equal to its name in JSON output, such as `"ScaleOut"`."""
    causes: tuple[int, ...]
    """The ids of the events that led to it."""
    fact: Fact = field(repr=False)
    """The engine's own record. Its class is private, and may change in any release."""

    @staticmethod
    def of(event: LoggedEvent) -> "Event":
        return Event(
            id=event.id, at=event.at, type=event.type, causes=event.causes, fact=event.fact
        )

    @cached_property
    def _told(self) -> Told:
        return told(self.fact)

    @property
    def message(self) -> str:
        return self._told.message

    @property
    def details(self) -> tuple[str, ...]:
        return self._told.details

    @property
    def data(self) -> Mapping[str, Any]:
        """The fields of its type in JSON output."""
        data: Mapping[str, Any] = plain_copy(dict(self._told.data))
        return data

    @property
    def pool(self) -> str | None:
        return self._told.data.get("pool")

    @property
    def node(self) -> str | None:
        return self._told.data.get("node")

    @property
    def pod(self) -> str | None:
        """As namespace/name."""
        return self._told.data.get("pod")

    @property
    def count(self) -> int:
        """How many nodes or pods it concerns."""
        return self.fact.tally

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Explanation:
    """Why an object is as it is. The fields that are not for its kind are empty."""

    text: str
    """The whole explanation, for people."""

    blockers: tuple[NodeBlocker, ...] = ()
    """Every reason why a node stays, with the one that the autoscaler meets first in front."""
    unneeded: bool = False
    """Whether a node's scale-in timer is running."""
    waiting_for: str | None = None
    """The timer, cooldown or limit that an unneeded node waits on."""
    until: int | None = None
    """When that is over, in seconds from the start. None for a limit, which no time lifts."""

    message: str | None = None
    """The scheduler's own message for a pending pod."""
    planned_on: str | None = None
    """A node that is there or on its way, and will take a pending pod."""
    refusals: tuple[PoolRefusal, ...] = ()
    """Why each pool adds no node for a pending pod, if none does."""

    def __str__(self) -> str:
        return self.text


def explanation(view: View, ref: Ref) -> Explanation:
    text = "\n".join(map(str, describe(view, ref)))
    cluster = view.cluster
    if ref.is_a(NODE):
        node = why_node(view, cluster.nodes[ref.name])
        return Explanation(
            text,
            blockers=node.blockers,
            unneeded=node.unneeded,
            waiting_for=node.waiting_for,
            until=node.until,
        )

    # A workload waits for the reason that its pods do.
    for pod in cluster.pods_of(ref):
        if not pod.node:
            waiting = why_pod(view, pod)
            return Explanation(
                text,
                message=waiting.message,
                planned_on=waiting.planned_on,
                refusals=waiting.refusals,
            )
    return Explanation(text)
