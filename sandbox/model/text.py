"""Small helpers for sentences."""

import difflib
import re
from collections.abc import Iterable, Sequence

# Control characters, and the marks that reorder text on screen.
_UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Users' text, made unable to drive a terminal."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int = 3) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def money(dollars: float) -> str:
    return f"-${-dollars:,.2f}" if round(dollars, 2) < 0 else f"${abs(dollars):,.2f}"


def percent(part: int, whole: int) -> str:
    """Rounded down, so that a node shown at 50% is never one below a 50% threshold."""
    return f"{part * 100 // whole if whole > 0 else 0}%"


def closest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    by_lower = {choice.lower(): choice for choice in choices}
    found = difflib.get_close_matches(word.lower()[:80], by_lower, n=1, cutoff=cutoff)
    return by_lower[found[0]] if found else None


def hint(word: str, choices: Iterable[str]) -> str:
    """The end of an error about an unknown name."""
    names = list(choices)
    if near := closest(word, names):
        return f"did you mean {near}?"
    return (
        f"choose from {', '.join(names[:16])}{', …' if len(names) > 16 else ''}"
        if names
        else "there are none"
    )
