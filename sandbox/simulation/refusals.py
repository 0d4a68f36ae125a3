"""Refusals that can be told before a user has filled in the edit that would meet them."""

from sandbox.commands import NODES_ARE_MANAGED, Refused
from sandbox.simulation.simulation import Simulation


def check_nodes_may_change(simulation: Simulation) -> None:
    """Raises Refused where the nodes and pools are the provider's."""
    if simulation.history.state.by_pod:
        raise Refused(NODES_ARE_MANAGED)
