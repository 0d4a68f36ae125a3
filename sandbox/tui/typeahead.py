"""Keeps keys that come in a burst, as from a fast typist, a slow link or a script, for the widget they were meant for.

Textual sends each key at once to whatever has the focus. If the key before it is about to open a dialog or a form, it
goes to the wrong widget. Here a key waits until the one before it has had its whole effect.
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
        self._held: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._feeder: asyncio.Task[None] | None = None

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Paste) or (
            isinstance(event, events.Key) and event.key != "ctrl+c"
        )
        if not typed or event.is_forwarded or event is self._released:
            await super().on_event(event)
            return
        self._held.append(event)
        if not self._feeder or self._feeder.done():
            self._feeder = asyncio.create_task(self._feed())

    def simulate_key(self, key: str) -> None:
        """Sent as the app's own: a key stops bubbling at its sender, and would never reach the bindings."""
        self.post_message(events.Key(key, None).set_sender(self))

    async def keys_handled(self) -> None:
        """Waits until every key that was posted so far has had its effect."""
        await _caught_up(self)
        if self._feeder:
            await self._feeder

    async def _feed(self) -> None:
        if self.screen_stack and self.focused is None:
            await self._at_rest()
        while self._held and self.is_running:
            self._released = self._held.popleft()
            self.post_message(self._released)
            await _caught_up(self)
            await self._at_rest()

    async def _at_rest(self) -> None:
        """Follows a key's way, from the focused widget up to the app, until a round changes nothing."""
        last = None
        while self.is_running and self.screen_stack:
            focused = self.focused
            way = (
                focused.ancestors_with_self
                if focused
                else [*reversed(list(self.screen.query())), self.screen, self]
            )
            if way == last and not any(node.message_queue_size for node in way):
                return
            for node in way:
                await _caught_up(node)
            last = way


async def _caught_up(node: DOMNode) -> None:
    done = asyncio.Event()
    if node.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _PATIENCE_S)
