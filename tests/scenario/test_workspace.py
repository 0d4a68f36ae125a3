"""Saving and opening a workspace."""

import pytest

from sandbox.cli.loading import played
from sandbox.documents.problems import BadInput
from sandbox.kubectl.parsing import parse
from sandbox.model.moments import Moment, Stage
from sandbox.scenario.load import load, load_text
from sandbox.scenario.workspace import scenario_text
from sandbox.simulation.workspaces import open_history, workspace_text
from tests.engine.chaos import go, random_history
from tests.helpers import ROOT, cli, fingerprint

SAMPLE = ROOT / "tests" / "samples" / "workspace-v1.yaml"


def opened_history(scenario):
    return open_history(scenario, unattended=False)


def saved(start, history):
    return workspace_text(history, scenario_text(start))


@pytest.mark.parametrize("seed", range(30, 40))
def test_save_and_open_is_the_identity(seed):
    start, history = random_history(seed)
    history.seek(Moment(history.engine.now // 2))
    if seed % 2:
        history.submit(parse("create deployment extra --replicas=3 --requests=cpu=2"), "what-if")
        go(history, Moment(history.engine.now + 70))
    text = saved(start, history)
    scenario = load_text(text, "saved")
    opened = opened_history(scenario)
    assert (opened.branches, opened.current, opened.applied) == (
        history.branches,
        history.current,
        history.applied,
    )
    assert fingerprint(opened.engine) == fingerprint(history.engine)
    assert saved(scenario, opened) == text
    end = Moment(history.branch.reached.time_s + 60)
    go(history, end)
    assert fingerprint(played(scenario, end.time_s).history.engine) == fingerprint(history.engine)


def test_the_stored_sample_of_version_1_still_opens():
    history = opened_history(load(str(SAMPLE)))
    assert (history.current, history.engine.moment) == ("branch-1", Moment(110, Stage.PENDING))
    assert (len(history.state.cluster.nodes), len(history.state.cluster.pods)) == (
        4,
        12,
    )
    assert len(history.state_of("main", Moment(600)).cluster.nodes) == 6


def test_run_plays_a_workspace():
    done = cli("run", SAMPLE, "--for", "100s")
    assert done.status == 0
    assert "pool general --max=4" in done.out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("autopilot-sandbox/v1", "autopilot-sandbox/v2", "newer"),
        ("branch: branch-1", "branch: gone", "position"),
        ("edits: 2", "edits: 9", "does not lie on its branch"),
        ("stage: pending-pods", "stage: lunch", "unknown value"),
        ("at: 5m", "at: 5s", "not in order"),
        ("pool general --max=4", "pool gone --max=4", "cannot be replayed"),
        ("pool general --max=4", "dance", "unknown command"),
        ("  replicas: 2", "  replicas: 300000", "cannot be replayed"),
        ("name: branch-1", "name: main", "two have the name"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_message_and_is_left_alone(tmp_path, old, new, said):
    path, text = tmp_path / "saved.yaml", SAMPLE.read_text().replace(old, new, 1)
    path.write_text(text)
    done = cli("run", path)
    assert (done.status, done.out, path.read_text()) == (2, "", text)
    assert "saved.yaml:" in done.err
    assert said in done.err


def test_a_file_cut_short_before_its_last_object_is_noticed():
    start = load("spike")
    lines = saved(start, opened_history(start)).splitlines(keepends=True)
    for kept in range(1, lines.index("      containers:\n") + 2):
        with pytest.raises(BadInput):
            opened_history(load_text("".join(lines[:kept]), "cut"))
