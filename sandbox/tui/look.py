"""Colours and glyphs.

No meaning rests on a colour alone, and every glyph has an ASCII twin of the same width.
"""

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

# Text with the name of its style: a Tone, or another of the names in `styles`. These are plain
# tuples and strings for speed, as a frame makes thousands.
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

# A workload or a pool gets one of these by its name: on a dark ground, and on a light one.
_HUES = (
    ("#6cb6ff", "#0550ae"),
    ("#d2a8ff", "#6b2fc7"),
    ("#56d4c4", "#066b6b"),
    ("#f6a96b", "#9c4200"),
    ("#f692ce", "#a3246f"),
    ("#a8d46f", "#3d6b00"),
    ("#9aa7ff", "#3b3fb8"),
    ("#e0c878", "#6e5a00"),
)


@lru_cache(maxsize=2)
def styles(dark: bool) -> dict[str, Style]:
    if dark:
        return _styles(DARK, [hue for hue, _ in _HUES], dim="#929dab", cursor="#263850")
    return _styles(LIGHT, [hue for _, hue in _HUES], dim="#545e69", cursor="#d3e4fb")


def _styles(theme: Theme, hues: list[str], dim: str, cursor: str) -> dict[str, Style]:
    named = {
        "plain": Style(),
        "code": Style(),
        "head": Style(bold=True),
        "good": Style(color=theme.success),
        "bad": Style(color=theme.error),
        "wait": Style(color=theme.warning),
        "dim": Style(color=dim),
        "faint": Style(color=theme.secondary),
        "key": Style(color=theme.primary, bold=True),
        "bar": Style(color=theme.primary),
        "tab": Style(color=theme.background, bgcolor=theme.primary, bold=True),
        "cursor": Style(bgcolor=cursor),
    }
    for number, hue in enumerate(hues):
        named[f"hue{number}"] = Style(color=hue)
        named[f"block{number}"] = Style(color=theme.background, bgcolor=hue)
    return named


def _hue_number(name: str) -> int:
    # Unlike `hash`, a checksum gives a name the same colour in every run.
    return zlib.crc32(name.encode()) % len(_HUES)


def hue_of(name: str) -> str:
    """The style of text in this name's own colour."""
    return f"hue{_hue_number(name)}"


def block_of(name: str) -> str:
    """The style of text on a block of this name's own colour."""
    return f"block{_hue_number(name)}"


def clamp(value: int, least: int, most: int) -> int:
    """If the bounds cross, `least` wins."""
    return max(least, min(most, value))


def fit(text: str, width: int) -> str:
    """Exactly this wide, with a mark where it was cut."""
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    return set_cell_size(text, max(0, width - 1)) + "…"


def width_of(spans: Spans) -> int:
    return sum(cell_len(text) for text, _ in spans)


def spread(left: Spans, rights: list[Spans], width: int) -> Spans:
    """One part at the left end, and at the right end the first of the others that fits."""
    room = width - width_of(left)
    right = next((right for right in rights if width_of(right) < room), [])
    gap = " " * (room - width_of(right))
    return [*left, (gap, "plain"), *right]


def strip_of(spans: Spans, width: int, dark: bool, base: Style) -> Strip:
    """Users' text is drawn as text: never as markup, and with control characters spelt out."""
    palette = styles(dark)
    segments = []
    for style, run in groupby(spans, key=itemgetter(1)):
        if text := "".join(text for text, _ in run):
            safe = printable(text).replace("\n", " ")
            segments.append(Segment(safe, base + palette[style]))
    strip = Strip(segments)
    if strip.cell_length > width > 0:
        ellipsis = Strip([Segment("…", base + palette["dim"])])
        return Strip.join([strip.crop(0, width - 1), ellipsis])
    return strip.extend_cell_length(width, base)


def bar(
    part: float,
    whole: float,
    width: int,
    *,
    style: str = "bar",
    mark: float | None = None,
) -> Spans:
    """One span for each cell. `mark` is the share at which to draw a threshold."""
    if width < 1:
        return []
    halves = 0
    if whole > 0:
        halves = clamp(round(2 * width * part / whole), 0, 2 * width)
    if part > 0:
        halves = max(1, halves)  # a little must not look like nothing
    full_cells, half_cells = divmod(halves, 2)
    filled = "━" * full_cells + "╸" * half_cells
    cells = [(cell, style) for cell in filled]
    cells += [("─", "faint")] * (width - len(filled))
    if mark is not None:
        position = int(mark * width)
        if 0 <= position < len(filled):
            cells[position] = ("┿", style)
        elif 0 <= position < width:
            cells[position] = ("┼", "dim")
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
    """It sees each line on its way to the terminal, so it covers Textual's own widgets too."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [_in_ascii(segment) for segment in segments]


def _in_ascii(segment: Segment) -> Segment:
    text = segment.text
    if text.isascii():
        return segment
    for glyphs, twin in _WIDE_TWINS.items():
        text = text.replace(glyphs, twin)
    text = text.translate(_TO_ASCII)
    text = "".join(glyph if glyph.isascii() else "?" * cell_len(glyph) for glyph in text)
    return segment._replace(text=text)
