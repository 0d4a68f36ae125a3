"""Edits and their admission, in words."""

from sandbox.engine.edit_facts import EditSkipped
from sandbox.explain.events.wording import Told, told
from sandbox.kubectl.wording import words_of


@told.register
def _skipped(fact: EditSkipped) -> Told:
    return Told(f"the timeline's `{words_of(fact.command)}` is skipped: {fact.reason}")
