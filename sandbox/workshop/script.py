"""A demo script: a scenario, and the keys, waits, captions and shots to play on it."""

import re
from pathlib import Path
from typing import NamedTuple

from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Problem
from sandbox.scenario import presets
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario

DEMO_FIELDS = ("scenario", "lesson", "size", "theme", "ascii", "steps")
STEP_FIELDS = ("caption", "keys", "type", "wait", "shot")
_NAMED_KEYS = "enter escape tab space backspace delete up down left right home end pageup pagedown f[1-9]|f1[0-2]"
_KEY = re.compile(rf"(ctrl\+|shift\+)*(.|{_NAMED_KEYS.replace(' ', '|')})")


class Step(NamedTuple):
    """Its parts are played in this order."""

    caption: str | None  # None keeps the one before
    keys: tuple[str, ...]  # what is typed comes after the named keys
    wait_s: int
    shot: str


class Script(NamedTuple):
    name: str
    scenario: Scenario | None
    lesson: str
    size: tuple[int, int]
    theme: str
    ascii: bool
    steps: tuple[Step, ...]


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{2,3})x([0-9]{2,3})", text)
    if not match or int(match[1]) > 400 or int(match[2]) > 200:
        raise ValueError(f"{text!r} is not a size such as 80x24")
    return int(match[1]), int(match[2])


def _step(fields: Fields) -> Step:
    fields.only(STEP_FIELDS)
    keys = fields.text("keys").split()
    for key in keys:
        if not _KEY.fullmatch(key):
            fields.error(
                "keys", f"{key!r} is not a key; separate keys with spaces, and use type for text"
            )
    caption = fields.text("caption") if "caption" in fields else None
    return Step(
        caption, (*keys, *fields.text("type")), fields.duration("wait"), fields.name("shot")
    )


def load_script(name: str) -> Script:
    path = Path(presets.locate(name, "demos"))
    own = load(str(path))
    if "Demo" not in own.companions:
        raise BadInput([Problem(str(path), 1, "", "a demo script needs a document of kind: Demo")])
    spec = own.companions["Demo"].child("spec")
    spec.only(DEMO_FIELDS)
    spec.need("steps")
    steps = tuple(map(_step, spec.each("steps")))
    shots = [step.shot for step in steps if step.shot]
    if len(set(shots)) < len(shots):
        spec.error("steps", "two shots have the same name")
    size, theme = (
        spec.parsed("size", parse_size, (80, 24)),
        spec.choice("theme", ("dark", "light"), "dark"),
    )
    source, lesson, ascii_only = (
        spec.text("scenario"),
        spec.parsed("lesson", str, ""),
        spec.flag("ascii"),
    )
    spec.findings.check()
    if source:
        own = load(source if source in presets.shipped() else str(path.parent / source))
    return Script(path.stem, None if lesson else own, lesson, size, theme, ascii_only, steps)
