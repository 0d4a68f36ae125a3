"""The shipped JSON Schema is current, and agrees with the readers."""

import pytest
from jsonschema import Draft7Validator

from sandbox.documents.files import documents
from sandbox.documents.problems import Findings
from sandbox.scenario.presets import FOLDER
from sandbox.workshop.schema import schema
from tests.helpers import ROOT, cli

SAMPLES = ROOT / "tests/samples"
DEMO = """
apiVersion: autopilot-sandbox/v1
kind: Demo
spec: {theme: dark, steps: [{keys: l, wait: 1m}]}
"""
VALIDATOR = Draft7Validator(schema())


def errors(text):
    findings = Findings()
    found = [document.data for document in documents(text, "test.yaml", findings)]
    findings.check()
    assert found
    return [error.message for data in found for error in VALIDATOR.iter_errors(data)]


def test_the_shipped_file_is_current():
    Draft7Validator.check_schema(schema())
    advice = "run: autopilot-sandbox schema > presets/schema.json"
    assert cli("schema").out == (FOLDER / "schema.json").read_text(encoding="utf-8"), advice


@pytest.mark.parametrize(
    "path", sorted([*FOLDER.rglob("*.yaml"), *SAMPLES.glob("*.yaml")]), ids=lambda path: path.stem
)
def test_every_shipped_file_is_valid(path):
    assert errors(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("nodePools:", "nodepools:"),
        ("max: 5", "maximum: 5"),
        ("replicas: 2", "replica: 2"),
        ("peakNodes:", "peakNode:"),
        ("hints:", "hint:"),
        ("question:", "qestion:"),
        ("atLeast:", "atleast:"),
        ("kind: Lesson", "kind: Lessons"),
        ("run: 5m", "run: 5 minutes"),
        ("wait:", "wiat:"),
        ("theme: dark", "theme: black"),
    ],
)
def test_a_misspelling_is_not(old, new):
    text = f"{(SAMPLES / 'lesson-v1.yaml').read_text()}---\n{DEMO}"
    assert errors(text) == []
    assert errors(text.replace(old, new))


def test_any_other_object_passes():
    assert (
        errors(
            "{apiVersion: example.com/v1, kind: Lesson, metadata: {name: a}, spec: {anything: 1}}"
        )
        == []
    )


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        ("workspace", "reached:", "reaches:"),
        ("workspace", "stage: pending-pods", "stage: lunch"),
        ("prices", "gib:", "gb:"),
        ("results", "sawSolution:", "sawsolution:"),
    ],
)
def test_the_files_that_the_sandbox_writes_are_described_too(sample, old, new):
    assert errors((SAMPLES / f"{sample}-v1.yaml").read_text().replace(old, new))


def test_an_editor_is_shown_descriptions_and_defaults_as_a_file_has_them():
    boot = schema()["definitions"]["Timing"]["properties"]["nodeBoot"]
    assert (boot["description"], boot["default"]) == ("From requested to Ready", "2m")
