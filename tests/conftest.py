import os

import pytest

from sandbox.cli.demo import LOOK_VARIABLES

for name in LOOK_VARIABLES:
    os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees, or writes to, the real autosaves and progress."""
    monkeypatch.setenv("AUTOPILOT_SANDBOX_HOME", str(tmp_path / "home"))
