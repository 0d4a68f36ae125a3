"""The plugin, in a pytest of its own. `.ci/run` tries it from the installed wheel too."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT


def run_pytest(folder, *words):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "sandbox.pytest_plugin", *words]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "docs/examples/pytest", tmp_path / "project")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_example_passes_once_its_shots_are_taken_and_each_fault_is_told(project):
    told = run_pytest(project.parent)
    assert "1 failed, 2 passed" in told and "waiting.txt is missing" in told
    assert "3 passed" in run_pytest(project, "--sandbox-update")
    assert {path.name for path in (project / "shots").iterdir()} == {"grown.txt", "waiting.txt"}

    edit(project / "shots/grown.txt", "general-1", "general-9")
    edit(project / "test_quiet_evening.yaml", "general, is: 1", "general, is: 2")
    edit(project / "test_shop.py", "shop.yaml", "tuor")
    (project / "test_bad.yaml").write_text("apiVersion: autopilot-sandbox/v1\nkind: Scenaria\n")
    told = run_pytest(project)
    assert "3 failed, 1 error" in told and "Traceback" not in told
    for words in ("general-9", "is 2; found 1", "did you mean tour?", "test_bad.yaml:2"):
        assert words in told


def test_other_files_are_collected_by_pattern_or_by_name(project):
    assert "shop.yaml::scenario" in run_pytest(project, "--co", "shop.yaml")
    listed = run_pytest(project, "--co", "-o", "sandbox_files=project/s*.yaml")
    assert "shop.yaml::scenario" in listed and "test_rush" not in listed


def test_a_misspelt_version_fails_and_does_not_vanish(tmp_path):
    (tmp_path / "test_c.yaml").write_text("apiVersion: autopilot_sandbox/v2\nkind: Demo\n")
    assert "1 failed" in run_pytest(tmp_path)


def test_a_run_that_does_not_use_it_imports_nothing_more(tmp_path):
    (tmp_path / "test_another_plugins.yaml").write_text("stages: []\n")
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_it():\n"
        "    ours = {name for name in sys.modules if name.startswith('sandbox')}\n"
        "    assert ours == {'sandbox', 'sandbox.pytest_plugin'}\n"
    )
    assert "1 passed" in run_pytest(tmp_path)
