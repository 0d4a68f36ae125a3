"""The Admission view: a workload's form, and what admission does to it at every key."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, Select

from sandbox.admission.result import Admitted
from sandbox.engine.applying import admit_here
from sandbox.kinds import Ref, Workload
from sandbox.model import keys
from sandbox.model.quantity import SIZED
from sandbox.tui.base import Page
from sandbox.tui.dialogs import Field, Note, Switch
from sandbox.tui.draft import (
    KINDS,
    SWITCHES,
    Builder,
    Built,
    ContainerDraft,
    Draft,
    draft_of,
    new_draft,
)
from sandbox.tui.look import Spans
from sandbox.tui.preview import draw_plot, preview_lines, rule_set_lines
from sandbox.tui.rows import Canvas, Panel, set_title

MOST_CONTAINERS = 12


class AdmissionPage(Page):
    HELP = (
        "Type a request and see what admission makes of it; nothing reaches the cluster until Enter. An empty field "
        "asks for nothing, and gets the default. Tab and the arrows move between fields, and space ticks a box. "
        "A budget from here keeps one pod available. F2 edits the same workload as YAML, and F3 compares rule sets. "
        "What you typed stays until you apply it; ctrl+r starts afresh."
    )
    HINTS = (
        ("enter", "apply"),
        ("tab", "next field"),
        ("f2", "YAML"),
        ("f3", "rule sets"),
        ("esc", "back"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f2", "screen.do('editing.yaml')", show=False),
        Binding("f3", "screen.do('asking.rule_sets')", show=False),
        Binding("ctrl+r", "reset", show=False),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]
    draft: Draft | None = None
    built = Built(None, [], {}, {})
    last: tuple[Workload, Admitted] | None = (
        None  # the latest that made sense, which stays on screen
    )

    def compose(self) -> ComposeResult:
        self._untouched: Draft | None = None
        self._unapplied: dict[Workload | None, Draft] = {}
        self.form = VerticalScroll(id="form", can_focus=False)
        self.result, self.plot = Panel("result"), Canvas(self._draw_plot, "plot")
        with Horizontal(id="admission-columns"):
            yield Vertical(self.form, self.plot, id="admission-left")
            yield self.result

    @property
    def target(self) -> Ref | None:
        return self.draft.base.ref if self.draft and self.draft.base else None

    def enter(self) -> None:
        if self.draft is None:
            self.open(None)
        else:
            self.call_later(self._focus_field, "0.cpu")

    def open(self, workload: Workload | None) -> bool:
        """True if the form comes back with what was typed for this workload, and not applied."""
        engine = self.session.engine
        fresh = partial(draft_of, engine, workload) if workload else partial(new_draft, engine)
        if self.draft and self.draft != self._untouched:
            self._unapplied[self.draft.base] = self.draft
        self._untouched = fresh()
        kept = self._unapplied.pop(workload, None)
        self.draft, self.last = kept or fresh(), None
        self.call_later(self._rebuild, "0.cpu")
        return kept is not None

    def forget_drafts(self) -> None:
        self.draft, self._unapplied = None, {}

    def action_reset(self) -> None:
        if draft := self.draft:
            self.draft = None
            self.open(draft.base)
            self.main.say("")

    def on_key(self, event: events.Key) -> None:
        """A letter that is typed while a box or a button has the focus is not meant for the main screen."""
        if event.is_printable and event.key != "space":
            event.stop()

    def _fields(self, draft: Draft) -> list[Widget]:
        editing = draft.base is not None

        def text(key: str) -> Field:
            return Field(draft.texts[key], key, classes=key, disabled=editing and key != "replicas")

        kinds = KINDS if draft.kind in KINDS.values() else {draft.kind: draft.kind}
        kind = Select(
            kinds.items(), value=draft.kind, allow_blank=False, compact=True, disabled=editing
        )
        widgets: list[Widget] = [
            Horizontal(Label("name"), text("name"), Label("kind"), kind),
            Note("name"),
            Horizontal(Label("namespace"), text("namespace"), Label("pods"), text("replicas")),
            Note("namespace"),
            Note("replicas"),
            Horizontal(
                *(
                    Label(name, classes="cell")
                    for name in ("container", "cpu", "memory", "storage")
                ),
                classes="heads",
            ),
        ]
        for position, container in enumerate(draft.containers):
            cells = [
                Field(
                    container.amounts.get(name, ""),
                    f"{position}.{name}",
                    classes="cell",
                    placeholder="none",
                )
                for name in SIZED
            ]
            remove = Button(
                "×", name=str(position), compact=True, classes="remove", disabled=position == 0
            )
            widgets.append(
                Horizontal(
                    Field(container.name, f"{position}.name", classes="cell"),
                    *cells,
                    remove,
                    Label("init" * container.init),
                )
            )
            widgets += [Note(f"{position}.{name}") for name in ("name", *SIZED)]
        boxes = [
            Switch(label, draft.switches[key], name=key, compact=True)
            for key, label in SWITCHES.items()
        ]
        buttons = (("+ container", "app"), ("+ init container", "init"), ("Apply", "apply"))
        return [
            *widgets,
            Horizontal(*boxes[:3]),
            Horizontal(*boxes[3:]),
            Horizontal(*(Button(text, name=name, compact=True) for text, name in buttons)),
        ]

    async def _rebuild(self, focus: str) -> None:
        if self.draft:
            fields = self._fields(self.draft)  # now, as the draft may be gone after any wait
            async with self.form.batch():
                await self.form.remove_children()
                await self.form.mount_all(fields)
            self._focus_field(focus)
            self.show()

    def _focus_field(self, key: str) -> None:
        for field in self.form.query(Field):
            if field.name == key and self.display:
                self.screen.set_focus(field)

    def show(self) -> None:
        draft, engine = self.draft, self.session.engine
        if not draft:
            return
        self.built = built = Builder(draft, engine).build()
        for note in (child for child in self.form.children if isinstance(child, Note)):
            note.tell(built.errors.get(note.name or ""), built.warnings.get(note.name or ""))
        if built.workload:
            self.last = built.workload, admit_here(engine, built.workload)
        base = draft.base
        recreated = ": applying recreates it" if base and base.ref.kind == "Pod" else ""
        set_title(self.form, f"Edit {base.ref}{recreated}" if base else "Add a workload")
        set_title(self.plot, "Allowed sizes")
        if self.last:
            verdict = self.last[1].verdict if built.workload else "as it was before the mistake"
            set_title(self.result, f"Under {engine.rules}: {verdict}")
            width, height = self.result.size
            lines = preview_lines(engine, *self.last, (width or 80) - 2)
            self.result.show(
                lines
                + (rule_set_lines(engine, self.last[0]) if height >= 24 and width >= 64 else [])
            )
        self.plot.redraw()

    def _draw_plot(self, width: int, height: int) -> list[Spans]:
        return draw_plot(*self.last, width, height) if self.last else []

    def on_input_changed(self, event: Input.Changed) -> None:
        if not (self.draft and event.input.is_attached):
            return
        position, _, key = (event.input.name or "").rpartition(".")
        if not position:
            self.draft.texts[key] = event.value
        elif int(position) < len(self.draft.containers):
            container = self.draft.containers[int(position)]
            if key == "name":
                container.name = event.value
            else:
                container.amounts[key] = event.value
        self.show()

    def on_select_changed(self, event: Select.Changed) -> None:
        if self.draft and event.select.is_attached:
            self.draft.kind = str(event.value)
            self.show()

    def on_checkbox_changed(self, event: Checkbox.Changed) -> None:
        if not self.draft:
            return
        self.draft.switches[event.checkbox.name or ""] = event.value
        if event.checkbox.name == "system" and not self.draft.base:
            self.form.query_one(".namespace", Field).value = (
                keys.KUBE_SYSTEM if event.value else "default"
            )
        self.show()

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        name = event.button.name or ""
        if not self.draft or name == "apply":
            self.on_input_submitted()
            return
        containers = self.draft.containers
        if name.isdecimal():
            del containers[int(name) : int(name) + 1]
            await self._rebuild("0.cpu")
        elif len(containers) < MOST_CONTAINERS:
            position = (
                len(containers)
                if name == "init"
                else sum(not container.init for container in containers)
            )
            stem, taken = (
                "init" if name == "init" else "side",
                {container.name for container in containers},
            )
            free = next(
                f"{stem}{n}" for n in range(1, MOST_CONTAINERS + 1) if f"{stem}{n}" not in taken
            )
            containers.insert(position, ContainerDraft(free, init=name == "init"))
            await self._rebuild(f"{position}.cpu")

    def on_input_submitted(self) -> None:
        self.show()
        if not self.built.workload or not self.last:
            self._focus_field(next(iter(self.built.errors), ""))
            self.main.say("Mend the field that is marked first.", "bad")
        elif self.last[1].violations:
            self.main.say("Admission would deny this; the result says what to change.", "bad")
        elif self.main.submit(self.built.commands):
            self.draft = None
            self.main.reveal(self.last[0].ref)
