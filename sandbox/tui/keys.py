"""How a key is declared.

A `Key` stands in the `BINDINGS` of the widget that it concerns, beside its `action_` method. The
help, the palette, the bottom line and the manual are all made from those declarations.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key


class Topic(StrEnum):
    """The headings of the help, in its order."""

    CLOCK = "The clock"
    ASKING = "Asking"
    CHANGING = "Changing"
    NODES = "Nodes and pools"
    GETTING_AROUND = "Getting around"
    LESSONS = "Lessons"
    FILES = "Files"


def shown_as(key: str) -> str:
    """What is printed on the key that Textual calls by this name."""
    shown = format_key(key)
    # A glyph such as the one for Enter is harder to read than its name, and many fonts lack it.
    return shown if shown.isascii() else key


class Hint(NamedTuple):
    """A key as a bottom line offers it. A click on it presses the key."""

    key: str
    label: str
    symbol: str = ""  # in place of the key's own, as for a pair of arrows

    @property
    def shown(self) -> str:
        return self.symbol or shown_as(self.key)


@dataclass(frozen=True)
class Key(Binding):
    """A binding that works on every page. Its action's name is unique among them."""

    topic: Topic = Topic.GETTING_AROUND
    label: str = ""  # its word in the bottom line

    @property
    def hint(self) -> Hint:
        first_key = self.key.partition(",")[0]
        return Hint(first_key, self.label)

    @property
    def shown(self) -> str:
        return self.hint.shown


def declared_by(owners: Iterable[type[DOMNode]]) -> Iterator[Key]:
    for owner in owners:
        for binding in owner.BINDINGS:
            if isinstance(binding, Key):
                yield binding


class Keymap:
    """The keys that some classes declare, in the order of the help."""

    def __init__(self, owners: Iterable[type[DOMNode]]) -> None:
        self.by_topic: dict[Topic, list[Key]] = {topic: [] for topic in Topic}
        for key in declared_by(owners):
            self.by_topic[key.topic].append(key)
        self._by_action = {key.action: key for key in self}

    def __iter__(self) -> Iterator[Key]:
        for keys in self.by_topic.values():
            yield from keys

    def __contains__(self, action: str) -> bool:
        return action in self._by_action

    def hint(self, action: str) -> Hint:
        return self._by_action[action].hint
