"""For other projects' tests: a `simulation` fixture, and scenarios and demos as tests.

pytest imports this in every run of every project that has the sandbox installed. So it imports
nothing else of ours until it is used.
"""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from sandbox.simulation.simulation import Simulation

_SUFFIXES = (".yaml", ".yml", ".json")
_OUR_MARK = re.compile(rb"(?i)autopilot.?sandbox/v")  # misspelt, it is to fail and not to vanish


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("autopilot-sandbox").addoption(
        "--sandbox-update",
        action="store_true",
        help="write the shots of autopilot-sandbox's demos, and do not compare them",
    )
    parser.addini(
        "sandbox_files",
        type="args",
        default=["test_*.yaml", "test_*.yml"],
        help="patterns for the scenario and demo files that are tests",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "sandbox(scenario, *, files, rules, profile, settings): what the simulation fixture opens",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in _SUFFIXES or not _is_wanted(file_path, parent):
        return None
    # Other plugins have tests in YAML too. Without its zeros, UTF-16 reads as ASCII.
    if not _OUR_MARK.search(file_path.read_bytes().replace(b"\0", b"")):
        return None
    from sandbox.pytest_plugin.collecting import SandboxFile

    return SandboxFile.from_parent(parent, path=file_path)


def _is_wanted(path: Path, parent: pytest.Collector) -> bool:
    if parent.session.isinitpath(path):  # it was named on the command line
        return True
    patterns: list[str] = parent.config.getini("sandbox_files")
    return any(
        fnmatch(path.as_posix(), f"*/{pattern}") if "/" in pattern else fnmatch(path.name, pattern)
        for pattern in patterns
    )


@pytest.fixture
def simulation(request: pytest.FixtureRequest) -> "Simulation":
    """A new cluster of autopilot-sandbox: the tour, or what the test's `sandbox` mark names."""
    from sandbox.pytest_plugin.opening import opened

    mark = request.node.get_closest_marker("sandbox")
    if mark is None:
        return opened(request.path.parent)
    return opened(request.path.parent, *mark.args, **mark.kwargs)
