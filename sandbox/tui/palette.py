"""Textual's command palette, offering what the keys do and nothing else."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from sandbox.tui.keys import Keymap


def key_commands(keymap: Keymap) -> type[Provider]:
    """The app must have a `perform` action, which takes a key's action."""

    class KeyCommands(Provider):
        def _commands(self) -> Iterator[tuple[str, Callable[[], object]]]:
            for key in keymap:
                perform = partial(self.app.run_action, f"perform({key.action!r})")
                yield f"{key.description}  ({key.shown})", perform

        async def discover(self) -> Hits:
            for text, perform in self._commands():
                yield DiscoveryHit(Content(text), perform, text)

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            for text, perform in self._commands():
                if score := matcher.match(text):
                    yield Hit(score, Content(text), perform, text)

    return KeyCommands
