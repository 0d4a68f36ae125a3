"""The scenarios, lessons and demo scripts that ship with the package."""

import re
from pathlib import Path

from sandbox.documents.problems import BadInput
from sandbox.model.text import closest

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has them inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"
DEFAULT = "tour"


def shipped(subfolder: str = "") -> dict[str, Path]:
    """By name, with the tour first and numbers in their natural order."""

    def order(path: Path) -> tuple[bool, str]:
        return path.stem != DEFAULT, re.sub(r"[0-9]+", lambda number: number[0].zfill(4), path.stem)

    return {path.stem: path for path in sorted((FOLDER / subfolder).glob("*.yaml"), key=order)}


def description_of(path: Path) -> str:
    """Read from the text, since parsing every preset would slow a mere listing."""
    match = re.search(
        r"^  description: (?:>-\n)?((?:.+\n)(?:    .+\n)*)",
        path.read_text(encoding="utf-8"),
        re.MULTILINE,
    )
    return " ".join(match[1].split()) if match else ""


def locate(name: str, subfolder: str = "") -> str:
    """A preset's name, or else a path."""
    known = shipped(subfolder)
    if name in known:
        return str(known[name])
    if name == "-" or Path(name).exists():
        return name
    near = closest(name, known)
    advice = (
        f"did you mean {near}?"
        if near
        else f"`autopilot-sandbox presets` lists the {subfolder or 'presets'}"
    )
    raise BadInput(f"{name}: no such file or preset; {advice}")
