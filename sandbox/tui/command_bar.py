"""The `:` bar, with completion and history."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from os.path import commonprefix
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from sandbox.admission.rules import RULE_SETS
from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.settings import SETTINGS
from sandbox.commands import FAULTS
from sandbox.engine.lookup import refs_of
from sandbox.engine.state import State
from sandbox.kinds import KINDS
from sandbox.kubectl.parsing import USAGE
from sandbox.model import keys
from sandbox.scenario.presets import shipped
from sandbox.tui import getting
from sandbox.tui.dialogs import Dialog, Field
from sandbox.tui.look import Spans
from sandbox.tui.rows import Canvas, set_title

OF_THE_APP = {
    "apply": "apply -f PATH",
    "get": getting.USAGE,
    "describe": "describe KIND/NAME",
    "open": "open PRESET | PATH",
    "save": "save PATH",
    "export": "export PATH",
    "quit": "quit",
}
ALL_USAGE = USAGE | OF_THE_APP
_MOST = 400


def _choices(state: State, words: list[str], typed: str) -> Iterator[str]:
    cluster = state.cluster
    if not words:
        yield from ALL_USAGE
        return
    verb, usage = words[0], ALL_USAGE.get(words[0], "")
    first_words: dict[str, Iterable[str]] = {
        "rules": RULE_SETS,
        "profile": PROFILES,
        "fault": FAULTS,
        "recover": FAULTS,
        "pool": cluster.pools,
        "load": state.loads,
        "open": shipped(),
        "create": ("deployment", "job", "pdb", "priorityclass"),
        "taint": ("node",),
        "get": (*map(str.lower, KINDS), "events"),
    }
    if typed.startswith(("--pool=", "--node=")):
        yield from (
            typed[:7] + name for name in (cluster.pools if "pool" in typed[:7] else cluster.nodes)
        )
    elif typed.startswith("-"):
        yield from (
            word.strip("[]").partition("=")[0] + "=" * ("=" in word)
            for word in usage.split()
            if word.lstrip("[").startswith("-")
        )
    elif verb in ("cordon", "uncordon", "drain") or (verb == "taint" and len(words) == 2):
        yield from cluster.nodes
    elif len(words) == 1 and verb in first_words:
        yield from first_words[verb]
    elif verb == "set" and words[1:2] != ["resources"]:
        yield from (
            "resources",
            *(f"{name}=" for name in SETTINGS if state.autoscaler.profile.has(name)),
        )
    elif verb == "annotate" and len(words) > 1:
        yield from (
            f"{key}=" for key in (keys.SAFE_TO_EVICT, keys.SCALE_DOWN_DISABLED, keys.SAFE_VOLUMES)
        )
    elif "/" in usage and len(words) <= 1 + (verb == "set"):
        for kind in KINDS:
            prefix = f"{kind.lower()}/"
            if typed.startswith(prefix):
                yield from map(str, refs_of(state, kind))
            elif prefix.startswith(typed) and (kind == "Pod" or refs_of(state, kind)):
                yield prefix


def completions(state: State, line: str) -> tuple[str, list[str]]:
    """The word being typed, and what it may become."""
    *words, typed = line.removeprefix("kubectl ").split(" ")
    found = (
        choice
        for choice in _choices(state, [word for word in words if word], typed)
        if choice.startswith(typed)
    )
    return typed, list(dict.fromkeys(islice(found, _MOST)))


class CommandBar(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", show=False, priority=True),
        Binding("up", "recall(-1)", show=False),
        Binding("down", "recall(1)", show=False),
    ]
    hints = (("enter", "run"), ("tab", "complete"), ("↑↓", "history"), ("esc", "cancel"))

    def __init__(
        self,
        title: str,
        state: State,
        history: list[str],
        run: Callable[[str], Callable[[], object] | None],
        text: str = "",
    ) -> None:
        """`run` raises ValueError to keep the bar open. What it returns is called once the bar has closed."""
        super().__init__()
        self.heading, self.state, self.past, self.carry_out = title, state, history, run
        self.field = Field(text, "command", select_on_focus=False)
        self.advice = Canvas(self._draw_advice, "advice")
        self.error, self.recalled = "", len(history)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog bar") as box:
            set_title(box, self.heading)
            yield from (Horizontal(Label(" : "), self.field), self.advice, self.footer())

    def on_mount(self) -> None:
        self._set(self.field.value)

    def _draw_advice(self, width: int, height: int) -> list[Spans]:
        def wrapped(text: str, most: int, style: str) -> list[Spans]:
            parts = textwrap.wrap(
                text,
                max(10, width - 2),
                max_lines=max(1, most),
                placeholder=" …",
                break_on_hyphens=False,
            )
            return [[(f" {part}", style)] for part in parts]

        if self.error:
            return wrapped(f"✗ {self.error}", height, "bad")
        line = self.field.value.removeprefix("kubectl ")
        usage = wrapped(ALL_USAGE.get(line.partition(" ")[0], "") * (" " in line), 2, "dim")
        return (
            wrapped("  ".join(completions(self.state, line)[1][:60]), height - len(usage), "plain")
            + usage
        )

    def _set(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def on_input_changed(self) -> None:
        self.error = ""
        self.advice.redraw()

    def action_complete(self) -> None:
        typed, options = completions(self.state, self.field.value)
        if options:
            whole = len(options) == 1 and not options[0].endswith(("=", "/"))
            shared = commonprefix(options)  # noqa: RUF071 (letter by letter is what is wanted)
            self._set(self.field.value + shared[len(typed) :] + " " * whole)

    def action_recall(self, by: int) -> None:
        self.recalled = max(0, min(len(self.past), self.recalled + by))
        self._set(self.past[self.recalled] if self.recalled < len(self.past) else "")

    def on_input_submitted(self) -> None:
        line = self.field.value.strip()
        if not self.is_active:
            return
        if line and self.past[-1:] != [line]:
            self.past.append(line)
        try:
            afterwards = self.carry_out(line) if line else None
        except ValueError as error:
            self.error = str(error).replace("\n", "; ")
            self.advice.redraw()
            return
        self.dismiss()
        if afterwards:
            self.app.call_later(afterwards)
