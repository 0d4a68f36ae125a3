"""Between a history and the workspace that stores it."""

from sandbox.scenario import workspace
from sandbox.scenario.scenario import Scenario
from sandbox.simulation.history import History


def open_history(scenario: Scenario) -> History:
    """At the start or, for a workspace, where it was saved."""
    return workspace.open_history(scenario)


def workspace_text(history: History, scenario_text: str) -> str:
    """`scenario_text` is passed in because it never changes, and may be large."""
    return workspace.workspace_text(history, scenario_text, len(history.setup.objects))
