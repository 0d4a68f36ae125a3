"""Simulated time: whole seconds from 0. A moment reads "22m20s", as a length does."""

import re
from fractions import Fraction
from functools import lru_cache

MINUTE_S = 60
HOUR_S = 3600
DAY_S = 86400
LONGEST_S = 20 * 366 * DAY_S

_UNITS = {"h": Fraction(HOUR_S), "m": Fraction(MINUTE_S), "s": Fraction(1), "ms": Fraction(1, 1000)}
_NUMBER_AND_UNIT = r"([0-9]{1,12}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})(ms|h|m|s)"
_CLOCK = r"(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-5][0-9])"


def parse_duration(text: str) -> int:
    """A duration as Go writes it, in seconds."""
    text = text.strip()
    if text == "0":
        return 0
    if not re.fullmatch(f"(?:{_NUMBER_AND_UNIT})+", text):
        raise ValueError(f"{text!r} is not a duration; {_suggestion(text)}")

    parts = re.findall(_NUMBER_AND_UNIT, text)
    seconds = sum(Fraction(number) * _UNITS[unit] for number, unit in parts)
    if seconds.denominator != 1:
        raise ValueError(f"{text!r} is not a whole number of seconds")
    if seconds > LONGEST_S:
        raise ValueError(f"{text!r} is longer than twenty years")
    return int(seconds)


def _suggestion(text: str) -> str:
    if days := re.fullmatch(r"([0-9]{1,4})d", text):
        return f"did you mean {int(days[1]) * 24}h?"
    if text.isdigit():
        return f"did you mean {text}s or {text}m?"
    return "write it like 90s, 10m or 1h30m"


@lru_cache(maxsize=1024)
def length(seconds: int) -> str:
    hours, rest = divmod(max(0, seconds), HOUR_S)
    minutes, seconds = divmod(rest, MINUTE_S)
    parts = {"h": hours, "m": minutes, "s": seconds}
    return "".join(f"{number}{unit}" for unit, number in parts.items() if number) or "0s"


def moment(seconds: int) -> str:
    """As the time since the start, since "10:10" would be taken for a time of day."""
    return length(seconds)


def into_run(seconds: int) -> str:
    """A moment within a sentence, where a bare "13m" would be taken for a length."""
    return f"{moment(seconds)} into the run"


def stored_moment(seconds: int) -> str:
    """Such as "22:20" or "1:05:00": the released form of a moment that JSON gives as text."""
    hours, rest = divmod(seconds, HOUR_S)
    minutes, seconds = divmod(rest, MINUTE_S)
    if hours:
        return f"{hours}:{minutes:02}:{seconds:02}"
    return f"{minutes}:{seconds:02}"


def parse_moment(text: str) -> int:
    """A duration from the start, which may also be written "22:20" or "1:05:00"."""
    clock = re.fullmatch(_CLOCK, text)
    if not clock:
        return parse_duration(text)
    hours, minutes, seconds = map(int, clock.groups("0"))
    return hours * HOUR_S + minutes * MINUTE_S + seconds


def on_grid(earliest_s: int, interval_s: int) -> int:
    """The first multiple of the interval at or after a moment."""
    return -(-earliest_s // interval_s) * interval_s
