import sys

import pytest

from sandbox.cli import ticker
from sandbox.cli.main import main


@pytest.fixture
def always_due(monkeypatch):
    for name in ("_QUIET_S", "_TERMINAL_GAP_S", "_LOG_GAP_S"):
        monkeypatch.setattr(ticker, name, 0)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["run", "spike", "--for", "30m"], "simulating: 30m of 30m\n"),
        (["why", "-f", "presets/blockers.yaml"], " of at most 24h\n"),
        (["compare", "spike", "--set", "scan-interval=20s"], "simulating: 0s of "),
    ],
)
def test_a_log_gets_lines_of_progress_apart_from_the_result(always_due, capsys, words, shown):
    assert main(words) == 0
    printed = capsys.readouterr()
    assert shown in printed.err
    assert "simulating" not in printed.out


def test_a_terminal_has_one_line_which_is_wiped(always_due, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["run", "spike", "--for", "30m"]) == 0
    progress = capsys.readouterr().err
    assert "\n" not in progress
    assert "\rsimulating: 30m of 30m (ctrl+c stops)\x1b[K" in progress
    assert progress.endswith("\r\x1b[K")


def test_quick_work_shows_no_progress(capsys, monkeypatch):
    monkeypatch.setattr(ticker, "_LOG_GAP_S", 10**6)
    assert main(["run", "spike", "--for", "30m"]) == 0
    assert capsys.readouterr().err == ""
