"""Keeps keys that come in a burst, from a fast typist or a slow link, for the widget they are for.

Textual sends each key at once to whatever has the focus. If the key before it is about to open a
dialog or a form, it goes to the wrong widget. Here a key waits until the one before it has had its
whole effect. Clicks and timers do not wait, so a handler that awaits must not rely on anything
that it checked before.
"""

import asyncio
from collections import deque
from contextlib import suppress

from textual import events
from textual.app import App
from textual.dom import DOMNode

_PATIENCE_S = 2  # for a widget that was removed before it could answer


class TypeaheadApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self._waiting_keys: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._feeder: asyncio.Task[None] | None = None

    async def on_event(self, event: events.Event) -> None:
        if not _is_typed(event) or event.is_forwarded or event is self._released:
            await super().on_event(event)
            return
        self._waiting_keys.append(event)
        self.typing_began()
        if not self._feeder or self._feeder.done():
            self._feeder = asyncio.create_task(self._feed())

    def simulate_key(self, key: str) -> None:
        # A key stops bubbling at its sender, so any other's would never reach the bindings.
        self.post_message(events.Key(key, None).set_sender(self))

    async def keys_handled(self) -> None:
        """Waits until every key that was posted so far has had its effect."""
        await _caught_up(self)
        if self._feeder:
            await self._feeder

    async def _feed(self) -> None:
        if self.screen_stack and self.focused is None:
            await self._at_rest()  # a new screen may be about to give something the focus
        while self._waiting_keys and self.is_running:
            await self.deliver(self._waiting_keys.popleft())
        self.typing_ended()

    async def deliver(self, event: events.Event) -> None:
        """A key or a paste. It returns once that has had its effect."""
        self._released = event
        self.post_message(event)
        await _caught_up(self)
        await self._at_rest()

    def typing_began(self) -> None:
        """A key has come."""

    def typing_ended(self) -> None:
        """Every key so far has had its effect, which may yet have to be drawn."""

    async def _at_rest(self) -> None:
        """Follows a key's way up to the app, again and again, until a round changes nothing."""
        last_way = None
        while self.is_running and self.screen_stack:
            way = self._way_of_a_key()
            if way == last_way and not any(node.message_queue_size for node in way):
                return
            for node in way:
                await _caught_up(node)
            last_way = way

    def _way_of_a_key(self) -> list[DOMNode]:
        if self.focused:
            return self.focused.ancestors_with_self
        # Any widget may be the one to take the focus.
        return [*reversed(self.screen.query()), self.screen, self]


def _is_typed(event: events.Event) -> bool:
    if isinstance(event, events.Key):
        return event.key != "ctrl+c"  # quitting waits for nothing
    return isinstance(event, events.Paste)


async def _caught_up(node: DOMNode) -> None:
    """Waits until the node has handled the messages that it has now."""
    done = asyncio.Event()
    if node.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _PATIENCE_S)
