"""A workspace: a scenario with the edits of every branch, as one readable file.

This is only the format. A workspace that has been read has its edits in order of time and its
position on its branch, but only replaying it shows whether the edits can be made.
"""

from typing import NamedTuple

from sandbox.commands import Branch, Edit
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Problem
from sandbox.documents.versions import own_document
from sandbox.documents.yaml.writing import to_yaml
from sandbox.model.moments import Moment, Stage
from sandbox.model.text import hint
from sandbox.scenario.formats import workspace as declared
from sandbox.scenario.formats.parts import read, write
from sandbox.scenario.formats.workspace import STAGES
from sandbox.scenario.scenario import Scenario, scenario_documents
from sandbox.scenario.timeline import commands_from, declared_entry


class Workspace(NamedTuple):
    branches: dict[str, Branch]
    current: str
    moment: Moment
    applied: int  # how many of the current branch's edits have been made
    objects: int  # how many the scenario has
    file: str = ""
    line: int = 0

    def damaged(self, message: str) -> BadInput:
        """For a fault that shows only when its edits are replayed."""
        return BadInput([Problem(self.file, self.line, "spec.branches", message)])


def scenario_text(scenario: Scenario) -> str:
    return to_yaml(scenario_documents(scenario))


def workspace_of(scenario: Scenario) -> Workspace | None:
    """The workspace that stood beside the scenario, if any. Raises BadInput."""
    document = scenario.companions.get("Workspace")
    if document is None:
        return None

    spec = read(declared.Workspace, document.child("spec"))
    objects = len(scenario.setup.objects)
    if spec.objects > objects:
        message = f"only {objects} of these objects follow; was the file cut short?"
        spec.place.error("objects", message)

    workspace = Workspace(
        branches=_branches_from(spec),
        current=spec.position.branch,
        moment=_moment_from(spec.position),
        applied=spec.position.edits,
        objects=objects,
        file=document.file,
        line=document.line,
    )
    _check_position(workspace, spec.position.place)
    document.findings.check()
    return workspace


def _branches_from(spec: declared.Workspace) -> dict[str, Branch]:
    branches: dict[str, Branch] = {}
    for given in spec.branches:
        if given.name in branches:
            spec.place.error("branches", f"two have the name {given.name}")
        branches[given.name] = _branch_from(given)
    return branches


def _branch_from(given: declared.Branch) -> Branch:
    edits = tuple(map(_edit_from, given.edits))
    moments = [edit.moment for edit in edits]
    if moments != sorted(moments):
        given.place.error("edits", "the edits are not in order of time")
    return Branch(
        name=given.name,
        edits=edits,
        reached=_moment_from(given.reached),
        parent=given.parent,
        forked_s=given.forked or 0,
    )


def _edit_from(given: declared.Edit) -> Edit:
    commands = [command for entry in given.commands for command in commands_from(entry, None)]
    return Edit(_moment_from(given), tuple(commands))


def _moment_from(given: declared.Moment) -> Moment:
    return Moment(given.at, Stage(STAGES.index(given.stage)))


def _check_position(workspace: Workspace, position: Fields) -> None:
    branch = workspace.branches.get(workspace.current)
    if branch is None:
        message = f"unknown value {workspace.current!r}; "
        position.error("branch", message + hint(workspace.current, workspace.branches))
        return
    made = branch.edits[: workspace.applied]
    if len(made) < workspace.applied or any(edit.moment > workspace.moment for edit in made):
        position.error("edits", "the position does not lie on its branch")


def workspace_file(workspace: Workspace, scenario_text: str) -> str:
    """`scenario_text` is passed in because it never changes, and may be large."""
    position = declared.Position(
        at=workspace.moment.time_s,
        stage=STAGES[workspace.moment.stage],
        branch=workspace.current,
        edits=workspace.applied,
    )
    spec = declared.Workspace(
        objects=workspace.objects,
        position=position,
        branches=tuple(map(_declared_branch, workspace.branches.values())),
    )
    # The Workspace comes first and counts what follows, so that a file cut short is noticed.
    head = to_yaml([own_document("Workspace", write(spec))])
    return f"{head}---\n{scenario_text}"


def _declared_branch(branch: Branch) -> declared.Branch:
    result = declared.Branch(
        name=branch.name,
        parent=branch.parent,
        reached=declared.Reached(at=branch.reached.time_s, stage=STAGES[branch.reached.stage]),
        edits=tuple(map(_declared_edit, branch.edits)),
    )
    if branch.parent:
        result.forked = branch.forked_s
    return result


def _declared_edit(edit: Edit) -> declared.Edit:
    return declared.Edit(
        at=edit.moment.time_s,
        stage=STAGES[edit.moment.stage],
        commands=tuple(map(declared_entry, edit.commands)),
    )
