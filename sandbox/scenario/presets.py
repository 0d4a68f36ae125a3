"""The scenarios, lessons and demo scripts that ship with the package."""

import re
from pathlib import Path

from sandbox.documents.problems import BadInput
from sandbox.model.text import closest

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has them inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"
DEFAULT = "tour"

_DESCRIPTION = re.compile(r"^  description: (?:>-\n)?((?:.+\n)(?:    .+\n)*)", re.MULTILINE)


def shipped(subfolder: str = "") -> dict[str, Path]:
    """By name, with the tour first and numbers in their natural order."""
    paths = sorted((FOLDER / subfolder).glob("*.yaml"), key=_order)
    return {path.stem: path for path in paths}


def _order(path: Path) -> tuple[bool, str]:
    padded = re.sub(r"[0-9]+", lambda number: number[0].zfill(4), path.stem)
    return path.stem != DEFAULT, padded


def description_of(path: Path) -> str:
    """Read from the text, since parsing every preset would slow a mere listing."""
    match = _DESCRIPTION.search(path.read_text(encoding="utf-8"))
    if not match:
        return ""
    return " ".join(match[1].split())


def locate(name: str, subfolder: str = "") -> str:
    """The path of a preset of that name or, failing that, of a file. Raises BadInput."""
    known = shipped(subfolder)
    if name in known:
        return str(known[name])
    if name == "-" or Path(name).exists():
        return name

    advice = f"`autopilot-sandbox presets` lists the {subfolder or 'presets'}"
    if near := closest(name, known):
        advice = f"did you mean {near}?"
    raise BadInput(f"{name}: no such file or preset; {advice}")
