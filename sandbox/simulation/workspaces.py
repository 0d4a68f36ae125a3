"""Between a history and the workspace that stores it."""

from collections.abc import Iterator

from sandbox.commands import Apply, Refused
from sandbox.documents.store import Document
from sandbox.engine.edit_facts import EditSkipped
from sandbox.explain.events import told
from sandbox.kinds import SECRET, Ref
from sandbox.kinds.secrets import helm_release_in, is_withheld
from sandbox.model.text import listing
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import Workspace, workspace_file, workspace_of
from sandbox.simulation.history import History

_MOST_NAMED = 10


def open_history(scenario: Scenario, unattended: bool) -> History:
    """At the start or, for a workspace, where it was saved. Raises BadInput."""
    workspace = workspace_of(scenario)
    history = History(scenario.setup, unattended)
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
            history.state_of(name, branch.edits[-1].moment)


def what_it_lacks(history: History) -> Iterator[str]:
    """How a workspace or an export that has just been opened differs from what was saved."""
    secrets = {ref: document for ref, document in _given_secrets(history) if is_withheld(document)}
    if secrets:
        names = listing([ref.short for ref in secrets], _MOST_NAMED)
        yield f"a Secret's data is never saved, so these have none: {names}"
    if releases := sorted(set(filter(None, map(helm_release_in, secrets.values())))):
        yield f"so helm no longer knows these releases: {listing(releases, _MOST_NAMED)}"

    for event in history.log.events:
        if isinstance(event.fact, EditSkipped) and event.fact.saved:
            yield told(event.fact).message


def _given_secrets(history: History) -> Iterator[tuple[Ref, Document]]:
    setup = history.setup
    for ref, document in setup.documents.items():
        if ref.is_a(SECRET):
            yield ref, document

    commands = [command for _, command in setup.timeline]
    commands += [command for edit in history.branch.edits for command in edit.commands]
    for command in commands:
        if isinstance(command, Apply) and command.document and command.item.ref.is_a(SECRET):
            yield command.item.ref, command.document


def workspace_text(history: History, scenario_text: str) -> str:
    """`scenario_text` is passed in because it never changes, and may be large."""
    history.finish_seek()
    workspace = Workspace(
        branches=history.branches,
        current=history.current,
        moment=history.state.moment,
        applied=history.applied,
        objects=len(history.setup.objects),
    )
    return workspace_file(workspace, scenario_text)
