"""Checks what a program passes in. Each mistake is a BadInput, in the command line's words."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from sandbox.admission.rules import valid_rules
from sandbox.autoscalers.profiles import valid_profile
from sandbox.autoscalers.settings import check_named_setting
from sandbox.documents.fields import scalar_text
from sandbox.documents.problems import BadInput
from sandbox.model.frozen import FrozenMap
from sandbox.model.times import length, parse_duration, parse_moment
from sandbox.scenario.load import Options

PathLike = str | os.PathLike[str]
Time = str | int | timedelta  # as the command line writes it, or in seconds
SettingValue = str | int | float | bool | timedelta


@contextmanager
def as_bad_input() -> Iterator[None]:
    """Our parsers raise ValueError, so that each front end can present it in its own way."""
    try:
        yield
    except ValueError as error:
        raise BadInput(str(error)) from None


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise BadInput(f"{what} is a string, not {type(value).__name__}")
    return value


def path(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise BadInput(f"a path is a string or a Path, not {type(value).__name__}")
    return os.fspath(value)


def paths(files: PathLike | Iterable[PathLike]) -> list[str]:
    if isinstance(files, str) or not isinstance(files, Iterable):
        return [path(files)]
    return [path(file) for file in files]


def duration_s(time: Time) -> int:
    with as_bad_input():
        return parse_duration(_as_text(time))


def moment_s(time: Time) -> int:
    """From the start, or as the app's clock shows it."""
    with as_bad_input():
        return parse_moment(_as_text(time))


def _as_text(time: object) -> str:
    if isinstance(time, timedelta):
        time = time.total_seconds()
    if isinstance(time, int | float) and not isinstance(time, bool):
        if time < 0:
            raise BadInput(f"{time:g} seconds is negative; run goes forward, and rewind back")
        return f"{time}s"
    return text(time, "a time such as '10m'")


def _setting_text(value: SettingValue) -> str:
    if isinstance(value, timedelta):
        return length(duration_s(value))
    return scalar_text(value)


def options(
    rules: str | None, profile: str | None, settings: Mapping[str, SettingValue] | None
) -> Options:
    if not isinstance(settings, Mapping | None):
        raise BadInput(f"settings are a dict of names and values, not {type(settings).__name__}")
    texts = {str(name): _setting_text(value) for name, value in (settings or {}).items()}
    with as_bad_input():
        if rules is not None:
            valid_rules(text(rules, "a rule set's name"))
        if profile is not None:
            valid_profile(text(profile, "a profile's name"))
        for name, value in texts.items():
            check_named_setting(name, value)
    return Options(rules=rules, profile=profile, settings=FrozenMap(texts))
