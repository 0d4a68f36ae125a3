import os

import pytest

# These change what Textual draws, and it reads some of them as it is imported.
for name in [name for name in os.environ if name in ("NO_COLOR", "FORCE_COLOR") or name.startswith("TEXTUAL")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees, or writes to, the real autosaves and progress."""
    monkeypatch.setenv("AUTOPILOT_SANDBOX_HOME", str(tmp_path / "home"))
