"""The Settings view: the rule set, the profile, and every autoscaler setting under its CCE name."""

from enum import StrEnum
from typing import Any

from textual.app import ComposeResult

from sandbox.admission.rules import RULE_SETS
from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.settings import GROUPS, SETTINGS
from sandbox.commands import Command, SetProfile, SetSetting
from sandbox.explain.lines import Line, Tone
from sandbox.tui.dialogs.choice import Choice, Option
from sandbox.tui.dialogs.forms.short import SettingForm
from sandbox.tui.keys import Hint
from sandbox.tui.look import Spans, fit
from sandbox.tui.messages import PageName
from sandbox.tui.pages.page import Page
from sandbox.tui.session import Session
from sandbox.tui.widgets.painted import set_title
from sandbox.tui.widgets.panel import Panel
from sandbox.tui.widgets.rows import Rows

# A row is one of these two, a setting's name, or a heading.
RULES = "Admission rule set"
PROFILE = "Autoscaler profile"


class Order(StrEnum):
    GROUP = "group"
    NAME = "name"


class SettingsPage(Page):
    NAME = PageName.SETTINGS
    HELP = (
        "Each setting stands under the name that the CCE console gives it, with its value and the "
        "profile's default. Enter changes one; an empty value goes back to the default. A pool's "
        "own conditions are in its form."
    )
    HINTS = (
        Hint("enter", "change"),
        "filter",
        "play",
        "next_decision",
        "what_if",
        "undo",
        "go_back",
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows = Rows(
            self._draw_row,
            "settings",
            empty="No setting matches.",
            orders=tuple(Order),
        )
        self.about = Panel("about")
        self.about.can_focus = False
        self.lists = (self.rows,)

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.about

    def show(self) -> None:
        self.rows.set_items(self._items())
        set_title(self.rows, self.rows.titled("Settings"))
        self.about.show(self._about(self.rows.item or ""))

    def _items(self) -> list[str]:
        rows = self.rows
        profile = self.session.view.state.autoscaler.profile
        items = [name for name in (RULES, PROFILE) if rows.matches(name)]
        groups = {"By name": sorted(SETTINGS.values())} if rows.order == Order.NAME else GROUPS
        for heading, settings in groups.items():
            names = [
                setting.name
                for setting in settings
                if profile.has(setting.name) and rows.matches(setting.name, setting.title)
            ]
            if names:
                items += [heading, *names]
        return items

    def _about(self, name: str) -> list[Line]:
        state = self.session.view.state
        profile = state.autoscaler.profile
        if name == RULES:
            return [Line(f"{RULE_SETS[state.rules].summary}.", Tone.DIM)]
        if name not in SETTINGS:
            return [Line(f"{profile.summary}.", Tone.DIM)]
        flag = f"--{name}={state.autoscaler.text_of(name)}"
        if name in profile.assumed:
            flag += "; this default is our assumption, not a published value"
        lines = [Line(flag)]
        for pool in state.cluster.pools.values():
            if name in pool.settings:
                lines.append(Line(f"{pool.name} has its own: {pool.settings[name]}", Tone.DIM))
        return lines

    def _draw_row(self, name: str, width: int) -> Spans:
        state = self.session.view.state
        if name == RULES:
            return [(fit(name, _title_width(width) + 2), "head"), (state.rules, "key")]
        if name == PROFILE:
            profile = state.autoscaler.profile
            return [(fit(name, _title_width(width) + 2), "head"), (profile.name, "key")]
        if name in SETTINGS:
            return self._setting_spans(name, width)
        return [(name, "head")]

    def _setting_spans(self, name: str, width: int) -> Spans:
        autoscaler = self.session.view.state.autoscaler
        value = autoscaler.text_of(name)
        default = autoscaler.profile.default(name)
        spans = [(f"  {fit(SETTINGS[name].title, _title_width(width) - 1)} ", "plain")]
        if value == default:
            spans.append((f"{value:12} ", "key"))
        else:
            spans.append((f"{value + ' *':12} ", "wait"))
        usual = f"default {default}"
        if name in autoscaler.profile.assumed:
            usual += " (assumed)"
        if width > 140:
            spans.append((f"{usual:30}--{name}", "dim"))
        elif width > 60:
            spans.append((usual, "dim"))
        return spans

    def choose(self, rows: Rows[Any], item: Any) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        name = self.rows.item
        if name == RULES:
            self.action_rule_sets()
        elif name == PROFILE:
            self._choose_profile()
        elif name in SETTINGS:
            self._change_setting(name)

    def _choose_profile(self) -> None:
        options: list[Option[list[Command]]] = [
            (f"{profile.name:14} {profile.summary}", [SetProfile(profile.name)])
            for profile in PROFILES.values()
        ]
        self.ask(Choice(PROFILE, options), self.submit)

    def _change_setting(self, name: str) -> None:
        view = self.session.view
        setting = SETTINGS[name]
        if not setting.is_flag:
            self.app.push_screen(SettingForm(view, name))
            return
        is_on = setting.parse(view.state.autoscaler.text_of(name))
        self.submit([SetSetting(name, "false" if is_on else "true")])


def _title_width(width: int) -> int:
    """What the value, and in a wider list the default, leave over."""
    if width > 60:
        return min(48, width - 32)
    return width - 16
