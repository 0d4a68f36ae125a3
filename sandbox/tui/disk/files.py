"""Which files the app may use.

Every path that a user types becomes a `Path` here and nowhere else, so this is where a browser's
visitor is confined: to the presets, and to a small cluster. A mistake raises ValueError.
"""

from collections.abc import Callable
from pathlib import Path

from sandbox.commands import Command
from sandbox.documents.files import read_text
from sandbox.documents.problems import Findings
from sandbox.documents.sources import read_documents
from sandbox.model.text import hint
from sandbox.model.value import replace
from sandbox.scenario import presets
from sandbox.scenario.load import Options as LoadOptions
from sandbox.scenario.load import load, load_text
from sandbox.scenario.scenario import Scenario
from sandbox.simulation.simulation import Simulation

VISITOR_LIMITS = {"most_pods": 1500, "most_nodes": 150}
_NO_FILES = "files on the host cannot be used from a browser"
_EMPTY_CLUSTER = """\
apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: empty}
spec:
  description: One node and no pods, in a pool that may grow to ten nodes.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 10}
"""

Progress = Callable[[int], object]  # it hears how many objects have been read


class Files:
    def __init__(self, confined: bool) -> None:
        self.confined = confined

    def path(self, text: str) -> Path:
        if self.confined:
            raise ValueError(f"{_NO_FILES}; V takes a pasted manifest, and ctrl+s downloads")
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

    def open(self, name: str, progress: Progress | None = None) -> Simulation:
        """A preset or a file. Raises BadInput too."""
        return self.simulate(load(self._source(name), options=LoadOptions(progress=progress)))

    def reopen(self, autosave: Path, progress: Progress) -> Simulation:
        """It stands by itself, so a visitor may read their own. Raises BadInput."""
        options = LoadOptions(progress=progress)
        name = "autosave" if self.confined else str(autosave)
        return self.simulate(load_text(read_text(autosave), name, options))

    def empty_cluster(self) -> Simulation:
        return self.simulate(load_text(_EMPTY_CLUSTER, "empty"))

    def commands_in(self, path: Path, simulation: Simulation) -> list[Command]:
        """Those that apply its manifests. Raises BadInput."""
        findings = Findings()
        documents = list(read_documents([str(path)], findings))
        return simulation.commands_in(documents, findings)

    def simulate(self, scenario: Scenario) -> Simulation:
        """Raises BadInput."""
        if self.confined:
            setup = replace(
                scenario.setup,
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
