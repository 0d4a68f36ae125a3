"""An object as YAML, with what admission makes of it at every key."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import TextArea

from sandbox.commands import Apply, Command
from sandbox.documents import files
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings
from sandbox.engine.applying import admit_here, in_apply_order
from sandbox.engine.state import State
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Held, Other, Workload
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kinds.read import read_items
from sandbox.kinds.write import manifest, to_yaml
from sandbox.model.text import count
from sandbox.scenario.dumps.owners import link_owners
from sandbox.scenario.timeline import entry_data, read_entry
from sandbox.tui.dialogs import Choice, Dialog, Option
from sandbox.tui.preview import preview_lines
from sandbox.tui.rows import Panel, set_title

MOST_CHARACTERS = 200_000


def as_yaml(item: Held | Pool | Load) -> str:
    return to_yaml([entry_data(Apply(item)) if isinstance(item, Pool | Load) else manifest(item)])


def commands_in(documents: list[Fields], findings: Findings) -> list[Command]:
    """Manifests to apply, and `nodePool:` or `load:` entries. Raises BadInput."""
    own = [
        document
        for document in documents
        if "kind" not in document and ("nodePool" in document or "load" in document)
    ]
    found = [command for document in own for command in read_entry(document, None)]
    items = [
        item.object
        for item in read_items(
            document for document in documents if not any(document is mine for mine in own)
        )
    ]
    findings.check()
    found[:0] = map(
        Apply, in_apply_order(link_owners([item for item in items if not isinstance(item, Other)]))
    )
    if not found:
        raise BadInput("there is nothing in it that the cluster holds")
    return found


class YamlScreen(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "apply", show=False),
        Binding("escape", "close", show=False, priority=True),
    ]
    hints = (("ctrl+s", "apply"), ("ctrl+z", "undo typing"), ("esc", "cancel"))

    def __init__(
        self, title: str, text: str, state: State, use: Callable[[list[Command]], bool]
    ) -> None:
        super().__init__()
        self.heading, self.state, self.use, self.opened_with = title, state, use, text
        self.editor = TextArea(
            text,
            language="yaml",
            show_line_numbers=True,
            soft_wrap=False,
            tab_behavior="indent",
            compact=True,
        )
        self.editor.cursor_blink, self.editor.indent_width = False, 2
        self.result = Panel("yaml-result")
        self.commands: list[Command] = []

    def compose(self) -> ComposeResult:
        self.editor.theme = "vscode_dark" if self.app.current_theme.dark else "github_light"
        with Vertical(classes="dialog whole") as box:
            set_title(box, self.heading)
            yield from (Horizontal(self.editor, self.result, id="yaml-columns"), self.footer())

    def on_resize(self) -> None:
        self.set_class(self.size.width < 110, "stacked")
        self.call_after_refresh(self.on_text_area_changed)

    def on_text_area_changed(self) -> None:
        findings, text, self.commands = Findings(), self.editor.text, []
        try:
            if len(text) > MOST_CHARACTERS:
                raise BadInput(f"this editor takes at most {MOST_CHARACTERS:,} characters")
            self.commands = commands_in(list(files.documents(text, "line", findings)), findings)
        except BadInput as error:
            self.result.show(
                [
                    Line(problem.replace("line:", "line ", 1), Tone.BAD)
                    for problem in str(error).split("\n")
                ]
            )
            return
        lines = [
            Line(str(warning).replace("line:", "line ", 1), Tone.WAIT)
            for warning in findings.warnings
        ]
        items = [command.item for command in self.commands if isinstance(command, Apply)]
        for item in [item for item in items if isinstance(item, Workload)][:8]:
            result = admit_here(self.state, item)
            lines.append(Line(f"{item.ref} under {self.state.rules}: {result.verdict}", Tone.HEAD))
            lines += preview_lines(self.state, item, result, self.result.size.width - 2)
        self.result.show(lines or [Line(f"{count(len(items), 'object')}, valid", Tone.GOOD)])

    def action_close(self) -> None:
        if self.editor.text == self.opened_with:
            super().action_close()
        elif self.is_active:
            options: list[Option] = [
                ("Go on editing", lambda: None),
                ("Drop them", super().action_close),
            ]
            self.app.push_screen(Choice("Drop your changes?", options))

    def action_apply(self) -> None:
        self.on_text_area_changed()
        if self.commands and self.is_active:
            if self.use(self.commands):
                self.dismiss()
            else:
                self.result.show([Line(getattr(self.app, "refusal", ""), Tone.BAD)])
