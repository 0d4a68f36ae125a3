"""The app's way to the disk.

Every path that a user types becomes a `Path` here and nowhere else, so this is where a browser's
visitor is confined: to the presets, and to a small cluster. A mistake raises ValueError.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sandbox.documents.problems import BadInput
from sandbox.model.text import hint
from sandbox.scenario import presets
from sandbox.scenario.load import Options as LoadOptions
from sandbox.scenario.load import load
from sandbox.scenario.scenario import Scenario
from sandbox.simulation.simulation import Simulation

VISITOR_LIMITS = {"most_pods": 1500, "most_nodes": 150}
LARGE_BYTES = 2_000_000
_NO_FILES = "files on the host cannot be used from a browser"


class LargeFile(NamedTuple):
    """One that takes too long to read between two keys."""

    source: str


Opening = Simulation | LargeFile


class Files:
    def __init__(self, confined: bool) -> None:
        self.confined = confined

    def path(self, text: str) -> Path:
        if self.confined:
            raise ValueError(f"{_NO_FILES}; y takes pasted YAML, and ctrl+s downloads")
        if text.strip() in ("", "-") or "\0" in text:
            raise ValueError("give the path of a file")
        try:
            return Path(text.strip()).expanduser()
        except RuntimeError as error:  # ~ names a user who does not exist
            raise ValueError(str(error)) from None

    def path_to_write(self, text: str) -> Path:
        path = self.path(text)
        try:
            if path.is_dir():
                raise ValueError(f"{path} is a folder")
            if not path.parent.is_dir():
                raise ValueError(f"there is no folder {path.parent}")
        except OSError as error:
            raise ValueError(error.strerror) from None
        return path

    def open(self, name: str) -> Opening:
        """Reads a preset or a file, unless it is a large one."""
        source = self._source(name)
        if os.path.isfile(source) and os.path.getsize(source) > LARGE_BYTES:
            return LargeFile(source)
        try:
            return self.simulate(load(source))
        except BadInput as error:
            raise ValueError(str(error)) from None

    def read_large(self, file: LargeFile, progress: Callable[[int], object]) -> Simulation:
        """Raises BadInput. `progress` hears how many objects have been read."""
        return self.simulate(load(file.source, options=LoadOptions(progress=progress)))

    def simulate(self, scenario: Scenario) -> Simulation:
        """Raises BadInput."""
        if self.confined:
            setup = scenario.setup._replace(
                most_pods=VISITOR_LIMITS["most_pods"],
                most_nodes=VISITOR_LIMITS["most_nodes"],
            )
            scenario = scenario._replace(setup=setup)
        return Simulation(scenario)

    def _source(self, name: str) -> str:
        known = presets.shipped()
        if name in known:
            return name
        if self.confined:
            raise ValueError(f"{_NO_FILES}, and there is no such preset; {hint(name, known)}")
        return str(self.path(name))
