"""Simulated time: whole seconds from 0. A moment reads "22:20" and a length "9m40s"."""

import re
from fractions import Fraction

MINUTE_S = 60
HOUR_S = 3600
DAY_S = 86400
LONGEST_S = 20 * 366 * DAY_S

_UNITS = {"h": Fraction(HOUR_S), "m": Fraction(MINUTE_S), "s": Fraction(1), "ms": Fraction(1, 1000)}
_PART = r"([0-9]{1,12}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})(ms|h|m|s)"


def parse_duration(text: str) -> int:
    """A duration as Go writes it, in seconds."""
    text = text.strip()
    if text == "0":
        return 0
    if not re.fullmatch(f"(?:{_PART})+", text):
        if days := re.fullmatch(r"([0-9]{1,4})d", text):
            raise ValueError(f"{text!r} is not a duration; did you mean {int(days[1]) * 24}h?")
        hint = (
            f"did you mean {text}s or {text}m?"
            if text.isdigit()
            else "write it like 90s, 10m or 1h30m"
        )
        raise ValueError(f"{text!r} is not a duration; {hint}")
    seconds = sum(Fraction(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
    if seconds.denominator != 1:
        raise ValueError(f"{text!r} is not a whole number of seconds")
    if seconds > LONGEST_S:
        raise ValueError(f"{text!r} is longer than twenty years")
    return int(seconds)


def length(seconds: int) -> str:
    hours, rest = divmod(max(0, seconds), HOUR_S)
    parts = zip((hours, *divmod(rest, MINUTE_S)), "hms", strict=True)
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"


def moment(seconds: int) -> str:
    hours, rest = divmod(seconds, HOUR_S)
    minutes, seconds = divmod(rest, MINUTE_S)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def parse_moment(text: str) -> int:
    """A moment as the screen shows it, or a duration from the start."""
    if not re.fullmatch(r"([0-9]{1,4}:)?[0-9]{1,4}:[0-5][0-9]", text):
        return parse_duration(text)
    return sum(int(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def on_grid(earliest_s: int, interval_s: int) -> int:
    """The first multiple of the interval at or after a moment."""
    return -(-earliest_s // interval_s) * interval_s
