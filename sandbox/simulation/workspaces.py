"""Between a history and the workspace that stores it."""

from sandbox.commands import Refused
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import Workspace, workspace_file, workspace_of
from sandbox.simulation.history import History


def open_history(scenario: Scenario) -> History:
    """At the start or, for a workspace, where it was saved. Raises BadInput."""
    workspace = workspace_of(scenario)
    history = History(scenario.setup)
    if workspace is None:
        return history

    history.branches = workspace.branches
    history.current = workspace.current
    try:
        _try_other_edits(history, workspace)
        history.seek(workspace.moment, workspace.applied)
    except Refused as refusal:
        raise workspace.damaged(f"an edit cannot be replayed: {refusal}") from None
    return history


def _try_other_edits(history: History, workspace: Workspace) -> None:
    """Replays what is not on the way to the position, so that no later step meets a bad edit."""
    for name, branch in workspace.branches.items():
        on_the_way = name == workspace.current and workspace.applied == len(branch.edits)
        if branch.edits and not on_the_way:
            history.engine_of(name, branch.edits[-1].moment)


def workspace_text(history: History, scenario_text: str) -> str:
    """`scenario_text` is passed in because it never changes, and may be large."""
    workspace = Workspace(
        branches=history.branches,
        current=history.current,
        moment=history.state.moment,
        applied=history.applied,
        objects=len(history.setup.objects),
    )
    return workspace_file(workspace, scenario_text)
