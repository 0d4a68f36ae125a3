"""How the app is started."""

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    theme: str = "dark"
    ascii: bool = False
    home: Path | None = None  # for autosaves and progress; None keeps nothing
    offers_resume: bool = False
    confined: bool = False  # a browser's visitor: no files, and a small cluster
    scripted: bool = False  # a demo or a test: no timers and no threads
