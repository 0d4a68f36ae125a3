"""The Settings view: the rule set, the profile, and every autoscaler setting under its CCE name."""

from textual.app import ComposeResult

from sandbox.admission.rules import RULE_SETS
from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.settings import GROUPS, SETTINGS
from sandbox.commands import Command, SetProfile, SetSetting
from sandbox.explain.lines import Line, Tone
from sandbox.kubectl.parsing import parse_setting
from sandbox.tui.base import Page
from sandbox.tui.dialogs import Choice, Entry, Form
from sandbox.tui.look import Spans, fit
from sandbox.tui.rows import Panel, Rows, set_title

RULES, PROFILE = "Admission rule set", "Autoscaler profile"


class SettingsPage(Page):
    HELP = (
        "Each setting stands under the name that the CCE console gives it, with its value and the profile's default. "
        "Enter changes one; an empty value goes back to the default. A pool's own conditions are in its form."
    )
    HINTS = (
        ("enter", "change"),
        ("/", "filter"),
        ("space", "play"),
        (".", "step"),
        ("w", "what if"),
        ("z", "undo"),
        ("esc", "back"),
    )

    def compose(self) -> ComposeResult:
        self.list = Rows(self._draw, "settings", "No setting matches.")
        self.about = Panel("about")
        self.about.can_focus = False
        yield from (self.list, self.about)

    def show(self) -> None:
        rows, profile = self.list, self.session.engine.autoscaler.profile
        items = [name for name in (RULES, PROFILE) if rows.matches(name)]
        groups = {"By name": sorted(SETTINGS.values())} if rows.order % 2 else GROUPS
        for heading, settings in groups.items():
            names = [
                s.name for s in settings if profile.has(s.name) and rows.matches(s.name, s.title)
            ]
            items += [heading, *names] if names else []
        rows.set_items(items)
        set_title(rows, rows.titled("Settings", "name"))
        self.about.show(self._about(rows.item))

    def _about(self, name: str | None) -> list[Line]:
        engine = self.session.engine
        profile = engine.autoscaler.profile
        if name not in SETTINGS:
            summary = RULE_SETS[engine.rules].summary if name == RULES else profile.summary
            return [Line(f"{summary}.", Tone.DIM)]
        own = [
            f"{pool.name} has its own: {pool.settings[name]}"
            for pool in engine.cluster.pools.values()
            if name in pool.settings
        ]
        assumed = "; this default is our assumption, not a published value" * (
            name in profile.assumed
        )
        return [
            Line(f"--{name}={engine.autoscaler.text_of(name)}{assumed}"),
            *(Line(text, Tone.DIM) for text in own),
        ]

    def _draw(self, name: str, width: int) -> Spans:
        engine = self.session.engine
        autoscaler, wide = engine.autoscaler, min(48, width - 32 if width > 60 else width - 16)
        if name in (RULES, PROFILE):
            return [
                (fit(name, wide + 2), "head"),
                (engine.rules if name == RULES else autoscaler.profile.name, "key"),
            ]
        if name not in SETTINGS:
            return [(name, "head")]
        value, default = autoscaler.text_of(name), autoscaler.profile.default(name)
        usual = f"default {default}" + " (assumed)" * (name in autoscaler.profile.assumed)
        spans = [
            ("  " + fit(SETTINGS[name].title, wide - 1) + " ", "plain"),
            (f"{value + ' *' * (value != default):12} ", "key" if value == default else "wait"),
        ]
        if width > 140:
            return [*spans, (f"{usual:30}", "dim"), (f"--{name}", "dim")]
        return spans + [(usual, "dim")] * (width > 60)

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        message.stop()
        self.edit()

    def edit(self) -> None:
        name, main, autoscaler = self.list.item, self.main, self.session.engine.autoscaler
        if name == RULES:
            main.asking.rule_sets()
        elif name == PROFILE:
            options = [
                (
                    f"{profile.name:14} {profile.summary}",
                    lambda p=profile: main.submit([SetProfile(p.name)]),
                )
                for profile in PROFILES.values()
            ]
            self.app.push_screen(Choice(PROFILE, options))
        elif name in SETTINGS and SETTINGS[name].is_flag:
            main.submit(
                [SetSetting(name, str(not SETTINGS[name].parse(autoscaler.text_of(name))).lower())]
            )
        elif name in SETTINGS:

            def build(values: dict[str, str]) -> list[Command]:
                return [parse_setting(f"{name}={values['value'].strip()}")]

            entry = Entry(
                "value",
                "value",
                autoscaler.text_of(name),
                f"default {autoscaler.profile.default(name)}",
            )
            self.app.push_screen(Form(SETTINGS[name].title, [entry], build, main.submit))
