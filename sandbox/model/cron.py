"""Five-field cron schedules on the simulated calendar, which has no time zones."""

from datetime import datetime, timedelta
from functools import lru_cache

from sandbox.model.times import DAY_S, parse_duration

DEFAULT_START = datetime(2026, 1, 5)  # a Monday, at midnight

_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NAMES = {
    name: number
    for names, first in ((_MONTHS, 1), (_DAYS, 0))
    for number, name in enumerate(names, first)
}
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def valid_schedule(text: str) -> str:
    if not _every_s(text):
        _fields(text)
    return text


def _every_s(text: str) -> int:
    """The period of a schedule such as "@every 90m", or 0 for any other."""
    return parse_duration(text.removeprefix("@every ")) if text.startswith("@every ") else 0


@lru_cache(maxsize=256)
def _fields(text: str) -> tuple[tuple[int, ...], ...]:
    """The minutes, hours, days, months and weekdays that it names."""
    words = _SHORTHANDS.get(text.strip(), text).lower().split()
    if words and words[0].startswith(("tz=", "cron_tz=")):
        words = words[1:]
    try:
        return tuple(_field(word, *limits) for word, limits in zip(words, _RANGES, strict=True))
    except ValueError:
        raise ValueError(
            f'{text!r} is not a cron schedule; write five fields, such as "30 8 * * 1-5"'
        ) from None


def _field(word: str, least: int, most: int) -> tuple[int, ...]:
    values: set[int] = set()
    for part in word.split(","):
        span, _, step = part.partition("/")
        ends = (
            [least, most]
            if span in ("*", "?")
            else [int(_NAMES.get(end, end)) for end in span.split("-", 1)]
        )
        first, last = ends[0], most if step and len(ends) == 1 else ends[-1]
        if not least <= first <= last <= most or int(step or 1) < 1:
            raise ValueError(part)
        values.update(range(first, last + 1, int(step or 1)))
    return tuple(sorted(values))


def _fires_on(schedule: str, day: datetime) -> bool:
    _, _, days, months, weekdays = _fields(schedule)
    sunday_as_0 = {weekday % 7 for weekday in weekdays}
    named = (day.day in days, day.isoweekday() % 7 in sunday_as_0)
    either = len(days) < 31 and len(sunday_as_0) < 7  # cron's rule when both kinds of day are given
    return day.month in months and (any(named) if either else all(named))


@lru_cache(maxsize=1024)
def next_firing_s(schedule: str, start: datetime, after_s: int) -> int | None:
    """The first firing later than `after_s`, or None for a date that never comes."""
    if period_s := _every_s(schedule):
        return (max(after_s, 0) // period_s + 1) * period_s
    minutes, hours, *_ = _fields(schedule)
    midnight = (start + timedelta(seconds=after_s)).replace(hour=0, minute=0, second=0)
    for offset in range(4 * 366 + 1):
        day = midnight + timedelta(days=offset)
        if _fires_on(schedule, day):
            day_s = int((day - start).total_seconds())
            firings = (day_s + hour * 3600 + minute * 60 for hour in hours for minute in minutes)
            if (firing := next((at for at in firings if at > after_s), None)) is not None:
                return firing
    return None


@lru_cache(maxsize=1024)
def firings_a_month(schedule: str) -> float:
    if period_s := _every_s(schedule):
        return 365 * DAY_S / period_s / 12
    minutes, hours, *_ = _fields(schedule)
    days = sum(_fires_on(schedule, DEFAULT_START + timedelta(days=day)) for day in range(365))
    return days * len(minutes) * len(hours) / 12
