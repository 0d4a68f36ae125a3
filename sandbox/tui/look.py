"""Colours and glyphs. No meaning rests on a colour alone, and every glyph has an ASCII twin of the same width."""

import zlib
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter
from textual.strip import Strip
from textual.theme import Theme

from sandbox.model.text import printable

# Text with the name of its style: a Tone, or one of the names below.
Span = tuple[str, str]
Spans = list[Span]

DARK = Theme(
    "sandbox-dark",
    primary="#6cb6ff",
    secondary="#4d5a6b",
    accent="#f2c55c",
    foreground="#dde3ea",
    background="#12161c",
    surface="#232a34",
    panel="#1c232c",
    success="#6fd08c",
    warning="#f2c55c",
    error="#ff8078",
)
LIGHT = Theme(
    "sandbox-light",
    primary="#0550ae",
    secondary="#8893a0",
    accent="#8a5300",
    foreground="#14181d",
    background="#ffffff",
    surface="#e3e8ee",
    panel="#eceff3",
    success="#0b6b2b",
    warning="#8a5300",
    error="#b3141f",
    dark=False,
)
THEMES = {"dark": DARK, "light": LIGHT}

_HUES = {
    True: ("#6cb6ff", "#d2a8ff", "#56d4c4", "#f6a96b", "#f692ce", "#a8d46f", "#9aa7ff", "#e0c878"),
    False: ("#0550ae", "#6b2fc7", "#066b6b", "#9c4200", "#a3246f", "#3d6b00", "#3b3fb8", "#6e5a00"),
}


@lru_cache(maxsize=2)
def styles(dark: bool) -> dict[str, Style]:
    theme = DARK if dark else LIGHT
    named = {
        "plain": Style(),
        "code": Style(),
        "head": Style(bold=True),
        "good": Style(color=theme.success),
        "bad": Style(color=theme.error),
        "wait": Style(color=theme.warning),
        "dim": Style(color="#929dab" if dark else "#545e69"),
        "faint": Style(color=theme.secondary),
        "key": Style(color=theme.primary, bold=True),
        "bar": Style(color=theme.primary),
        "tab": Style(color=theme.background, bgcolor=theme.primary, bold=True),
        "cursor": Style(bgcolor="#263850" if dark else "#d3e4fb"),
    }
    for number, hue in enumerate(_HUES[dark]):
        named[f"hue{number}"] = Style(color=hue)
        named[f"block{number}"] = Style(color=theme.background, bgcolor=hue)
    return named


def hue_of(name: str) -> int:
    return zlib.crc32(name.encode()) % len(_HUES[True])


def fit(text: str, width: int) -> str:
    """Exactly this wide, with a mark where it was cut."""
    return (
        set_cell_size(text, width)
        if cell_len(text) <= width
        else set_cell_size(text, max(0, width - 1)) + "…"
    )


def width_of(spans: Spans) -> int:
    return sum(cell_len(text) for text, _ in spans)


def strip_of(spans: Spans, width: int, dark: bool, base: Style) -> Strip:
    """Users' text is drawn as text: it is never markup, and its control characters are spelt out."""
    palette = styles(dark)
    runs = (
        (name, "".join(text for text, _ in run)) for name, run in groupby(spans, key=itemgetter(1))
    )
    strip = Strip(
        [
            Segment(printable(text).replace("\n", " "), base + palette[name])
            for name, text in runs
            if text
        ]
    )
    if strip.cell_length > width > 0:
        return Strip.join([strip.crop(0, width - 1), Strip([Segment("…", base + palette["dim"])])])
    return strip.extend_cell_length(width, base)


def bar(
    part: float, whole: float, width: int, style: str = "bar", mark: float | None = None
) -> Spans:
    """`mark` is the share at which to draw a threshold."""
    if width < 1:
        return []
    halves = max(0, min(2 * width, round(2 * width * part / whole))) if whole > 0 else 0
    filled = "━" * (halves // 2) + "╸" * (max(halves, part > 0) % 2)
    cells = [(cell, style) for cell in filled] + [("─", "faint")] * (width - len(filled))
    if mark is not None and 0 <= (position := int(mark * width)) < width:
        cells[position] = ("┿", style) if position < len(filled) else ("┼", "dim")
    return cells


_TWINS = {
    "=": "━╸▅▆",
    "-": "─–—▔▄▃╌",
    "|": "│┊▏▎▍▌▐▊▕┃",
    "+": "┼┿╭╮╰╯┌┐└┘├┤✓",
    ">": "▸▶→≥",
    "<": "←◀≤",
    "v": "▾▼↓",
    "^": "▲↑",
    "#": "█▇▉▋▒",
    "_": "▁▂",
    ".": "·…",
    ":": "░",
    "x": "✗×",
    "*": "•●◆",
    "o": "○",
    "/": "÷",
}
_WIDE_TWINS = {"→ ": "->", "≥ ": ">=", "🔎": "> "}  # two cells each
_TO_ASCII = {ord(glyph): twin for twin, glyphs in _TWINS.items() for glyph in glyphs}


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_ascii(segment.text))
            for segment in segments
        ]


def _ascii(text: str) -> str:
    for glyphs, twin in _WIDE_TWINS.items():
        text = text.replace(glyphs, twin)
    return "".join(
        glyph if glyph.isascii() else "?" * cell_len(glyph) for glyph in text.translate(_TO_ASCII)
    )
