"""What every restriction is given to judge."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.admission.result import Path
from sandbox.admission.rules import Envelope, RuleSet, Size
from sandbox.model.pod import Container, Template


class Case(NamedTuple):
    name: str  # the workload's
    template: Template  # as mutated
    rules: RuleSet
    envelope: Envelope | None
    daemon: bool
    daemon_total: Size  # what the cluster's DaemonSets request of every node

    def containers(self) -> Iterator[tuple[Path, Container]]:
        """Each container with its place in the template, init containers last."""
        spec = self.template.spec
        for index, container in enumerate(spec.containers):
            yield ("spec", "containers", index), container
        for index, container in enumerate(spec.init_containers):
            yield ("spec", "initContainers", index), container
