"""A workspace: a scenario with the edits of every branch, as one readable file."""

from sandbox.commands import Refused
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Problem
from sandbox.documents.versions import API_VERSION
from sandbox.kinds.write import given, to_yaml
from sandbox.model.moments import Moment, Stage
from sandbox.model.times import length
from sandbox.scenario.scenario import Scenario, scenario_documents
from sandbox.scenario.timeline import entry_data, read_entry
from sandbox.simulation.history import Branch, Edit, History

STAGES = ("before-scan", "health", "pending-pods", "scale-out", "scale-in-check", "done")


def _moment_data(moment: Moment) -> dict[str, str]:
    return given(
        at=length(moment.time_s), stage=moment.stage is not Stage.DONE and STAGES[moment.stage]
    )


def _moment(fields: Fields) -> Moment:
    fields.need("at")
    return Moment(
        fields.duration("at"), Stage(STAGES.index(fields.choice("stage", STAGES, "done")))
    )


def scenario_text(scenario: Scenario) -> str:
    return to_yaml(scenario_documents(scenario))


def workspace_text(history: History, base_text: str, objects: int) -> str:
    """`base_text` is the scenario's text, which never changes and may be large."""
    branches = [
        given(
            name=branch.name,
            parent=branch.parent,
            forked=branch.parent and length(branch.forked_s),
            reached=_moment_data(branch.reached),
            edits=[
                _moment_data(edit.moment) | {"commands": [entry_data(c) for c in edit.commands]}
                for edit in branch.edits
            ],
        )
        for branch in history.branches.values()
    ]
    position = _moment_data(history.engine.moment) | {
        "branch": history.current,
        "edits": history.applied,
    }
    # It comes first and counts what follows, so that a file cut short is noticed.
    spec = {"objects": objects, "position": position, "branches": branches}
    return (
        to_yaml([{"apiVersion": API_VERSION, "kind": "Workspace", "spec": spec}])
        + "---\n"
        + base_text
    )


def open_history(scenario: Scenario) -> History:
    """At the start or, for a workspace, where it was saved."""
    document = scenario.companions.get("Workspace")
    if not document:
        return History(scenario.setup)
    spec = document.child("spec")
    spec.only(("objects", "position", "branches"))
    spec.need("position", "branches")
    if spec.integer("objects") > len(scenario.setup.objects):
        spec.error(
            "objects",
            f"only {len(scenario.setup.objects)} of these objects follow; was the file cut short?",
        )
    branches: dict[str, Branch] = {}
    for branch in map(_branch, spec.each("branches")):
        if branch.name in branches:
            spec.error("branches", f"two have the name {branch.name}")
        branches[branch.name] = branch
    position = spec.child("position")
    position.only(("at", "stage", "branch", "edits"))
    current, moment = position.choice("branch", list(branches), "main"), _moment(position)
    applied = position.integer("edits")
    done = branches.get(current, Branch("")).edits[:applied]
    if current not in branches or len(done) < applied or any(edit.moment > moment for edit in done):
        position.error("edits", "the position does not lie on its branch")
    document.findings.check()
    history = History(scenario.setup)
    history.branches, history.current = branches, current
    try:
        for name, branch in branches.items():  # so that no later step meets a damaged edit
            if branch.edits and (name != current or applied < len(branch.edits)):
                history.engine_of(name, branch.edits[-1].moment)
        history.seek(moment, applied)
    except Refused as refusal:
        raise BadInput(
            [
                Problem(
                    document.file,
                    document.line,
                    "spec.branches",
                    f"an edit cannot be replayed: {refusal}",
                )
            ]
        ) from None
    return history


def _branch(fields: Fields) -> Branch:
    fields.only(("name", "parent", "forked", "reached", "edits"))
    fields.need("name", "reached")
    edits: list[Edit] = []
    for edit in fields.each("edits"):
        edit.only(("at", "stage", "commands"))
        commands = [
            command for entry in edit.each("commands") for command in read_entry(entry, None)
        ]
        edits.append(Edit(_moment(edit), tuple(commands)))
    if [edit.moment for edit in edits] != sorted(edit.moment for edit in edits):
        fields.error("edits", "the edits are not in order of time")
    return Branch(
        fields.text("name"),
        tuple(edits),
        _moment(fields.child("reached")),
        fields.text("parent"),
        fields.duration("forked"),
    )
