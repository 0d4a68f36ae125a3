"""A page with the keys that all pages share."""

from sandbox.tui.pages.asking import AskingKeys
from sandbox.tui.pages.changing import ChangingKeys


class Page(AskingKeys, ChangingKeys):
    """A page that gives one of these keys a meaning of its own overrides the key's action."""
