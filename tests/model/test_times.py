import pytest

from sandbox.model.cron import DEFAULT_START, firings_a_month, next_firing_s, valid_schedule
from sandbox.model.times import DAY_S, HOUR_S, length, moment, parse_duration, parse_moment


def test_lengths_and_moments_are_read_back():
    for seconds in range(0, 200_000, 997):
        assert parse_duration(length(seconds)) == parse_moment(moment(seconds)) == seconds


@pytest.mark.parametrize(
    ("text", "said"), [("10", "10s or 10m"), ("2d", "48h"), ("1ms", "whole"), ("-1s", "like 90s")]
)
def test_a_wrong_duration(text, said):
    with pytest.raises(ValueError, match=said):
        parse_duration(text)


@pytest.mark.parametrize(
    ("schedule", "at"),
    [
        ("*/15 * * * *", 900),
        ("30 8 * * tue-fri", DAY_S + 8 * HOUR_S + 1800),
        ("0 0 * * 7", 6 * DAY_S),
        ("0 0 7 * sat", 2 * DAY_S),  # either kind of day will do
        ("@every 90m", 5400),
        ("0 0 30 2 *", None),
    ],
)
def test_the_next_firing_after_monday_the_5th(schedule, at):
    assert next_firing_s(valid_schedule(schedule), DEFAULT_START, 0) == at


def test_firings_a_month():
    assert [firings_a_month(text) for text in ("@hourly", "@monthly", "0 0 30 2 *")] == [730, 1, 0]


@pytest.mark.parametrize("schedule", ["* * * *", "60 * * * *", "*/0 * * * *", "5-1 * * * *"])
def test_a_wrong_schedule(schedule):
    with pytest.raises(ValueError, match="not a cron schedule"):
        valid_schedule(schedule)
