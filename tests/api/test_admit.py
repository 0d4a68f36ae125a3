"""`admit` from Python: the command's answers as values, with no effect on the caller."""

import copy
import dataclasses
import gc
import json
import subprocess
import sys

import pytest
import yaml

from sandbox.documents.problems import BadInput
from sandbox.simulation.admitting import AdmittedContainer, Verdict, Violation, admit
from tests.admission.test_restrictions import webhook
from tests.helpers import ROOT, cli, container, workload, written

WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: web
        env: [{name: MODE, value: fast}]
        resources: {requests: {cpu: 300m, memory: 1Gi}}
"""
ON_THE_HOST = WEB + "      hostNetwork: true\n"


def test_a_workload_is_given_as_admitted():
    report = admit(WEB)
    [web] = report.workloads
    sizes = {"cpu": "500m", "memory": "1Gi", "ephemeral-storage": "1Gi"}
    assert report.rules == "autopilot-2021"
    assert (web.kind, web.namespace, web.name) == ("Deployment", "shop", "web")
    assert web.verdict is Verdict.MUTATED
    assert web.verdict == "mutated"
    assert web.containers == (AdmittedContainer("app", requests=sizes, limits=sizes),)
    assert web.init_containers == web.violations == report.objects == ()


def test_the_rule_set_decides():
    [web] = admit(WEB, rules="autopilot-2026").workloads
    assert web.containers[0].requests["cpu"] == "300m"
    assert admit(WEB, rules="none").workloads[0].verdict == "unchanged"


def test_text_dicts_files_and_folders_give_the_same(tmp_path):
    data = yaml.safe_load(WEB)
    path = written(tmp_path, data)
    expected = admit(WEB).workloads[0]
    for source in (data, [data], path, tmp_path):
        [web] = admit(source).workloads
        assert web == expected
        assert web.manifest == expected.manifest


def test_a_denial_is_an_answer_with_its_place_and_its_fix():
    [web] = admit(ON_THE_HOST).workloads
    assert web.verdict == "denied"
    assert web.manifest is None
    assert web.violations == (
        Violation(
            constraint="autogke-disallow-hostnamespaces",
            message="enabling hostNetwork is not allowed in Autopilot.",
            field="spec.template.spec.hostNetwork",
            line=14,
            fix="remove hostNetwork, and reach the pod through a Service",
        ),
    )
    assert admit(yaml.safe_load(ON_THE_HOST)).workloads[0].violations[0].line == 0


def test_other_objects_are_listed_only_if_changed_or_denied():
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    report = admit([settings, webhook("", "pods", kind="Mutating"), webhook("", "nodes")])
    assert [one.verdict for one in report.objects] == ["mutated", "denied"]
    assert "namespaceSelector" in report.objects[0].manifest["webhooks"][0]
    assert report.workloads == ()


def test_init_containers_warnings_and_what_is_not_modelled():
    setup = container("2", "4Gi", name="setup")
    proxy = container(name="proxy", restartPolicy="Always")
    [web] = admit(workload("web", initContainers=[setup, proxy])).workloads
    assert [(one.name, one.requests["cpu"]) for one in web.init_containers] == [
        ("setup", "2"),
        ("proxy", "1"),
    ]
    [warning] = web.warnings
    [unknown] = web.not_modelled
    assert warning.startswith("init container setup asks for more than its pod")
    assert unknown.startswith("native sidecars")


def test_warnings_about_the_input_are_returned_and_not_printed(capsys):
    report = admit(WEB + "        image: again\n")
    assert report.warnings == ("<text>:14: image: written twice; the last one wins",)
    assert capsys.readouterr() == ("", "")


def test_the_manifest_is_whole_and_is_what_the_command_prints(tmp_path):
    path = tmp_path / "web.yaml"
    path.write_text(WEB)
    manifest = admit(path).workloads[0].manifest
    [app] = manifest["spec"]["template"]["spec"]["containers"]
    assert app["env"] == [{"name": "MODE", "value": "fast"}]
    assert app["resources"]["requests"]["cpu"] == "500m"
    assert manifest == yaml.safe_load(cli("admit", "-f", path, "-o", "yaml").out)


@pytest.mark.parametrize("rules", ["autopilot-2021", "autopilot-2026", "none"])
def test_the_result_is_what_the_command_prints(tmp_path, rules):
    path = written(tmp_path, yaml.safe_load(WEB), workload("db", hostPID=True), webhook("", "*"))
    printed = json.loads(cli("admit", "-f", path, "--rules", rules, "-o", "json").out)
    # By repr, which also tells a tuple from a list and an enum from its string.
    assert repr(admit(path, rules).result()) == repr(printed)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (WEB.replace("1Gi", "1GB"), "autopilot-2021"),
        (WEB.replace("image:", "imag:"), "autopilot-2021"),
        (WEB.replace("{requests:", "{limits: {cpu: 100m}, requests:"), "none"),
        ("kind: [", "autopilot-2021"),
        ("# nothing\n", "autopilot-2021"),
    ],
)
def test_bad_input_has_the_commands_own_message(tmp_path, text, rules):
    path = tmp_path / "web.yaml"
    path.write_text(text)
    with pytest.raises(BadInput) as raised:
        admit(path, rules)
    told = "".join(f"error: {line}\n" for line in str(raised.value).splitlines())
    assert cli("admit", "-f", path, "--rules", rules).err == told


def test_an_unknown_rule_set_is_bad_input():
    with pytest.raises(BadInput, match="did you mean autopilot-2026") as raised:
        admit(WEB, rules="autopilot2026")
    assert str(raised.value) in cli("admit", "-f", "-", "--rules", "autopilot2026").err


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("web.yaml", r"give Path\('web.yaml'\)"),
        (ROOT / "absent.yaml", "cannot be read"),
        (7, "not int"),
        ([], "no objects"),
        ({"kind": {1, 2}}, "not set"),
    ],
)
def test_what_is_no_manifest_is_bad_input(source, words):
    with pytest.raises(BadInput, match=words):
        admit(source)


def test_the_callers_dict_and_the_report_do_not_reach_each_other():
    # Reading a typed List fills in its items' kind, so it is the likeliest to be changed.
    item = {key: yaml.safe_load(WEB)[key] for key in ("metadata", "spec")}
    given = {"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [item]}
    before = copy.deepcopy(given)
    report = admit(given)
    [web] = report.workloads
    manifest = copy.deepcopy(web.manifest)
    result = copy.deepcopy(report.result())
    assert given == before

    item["spec"]["template"]["spec"]["containers"][0]["env"].clear()
    web.manifest["spec"].clear()
    report.result()["workloads"][0]["containers"][0]["requests"].clear()
    assert web.manifest == manifest
    assert report.result() == result


def test_the_values_are_frozen_and_can_be_copied():
    [web] = admit(WEB).workloads
    with pytest.raises(dataclasses.FrozenInstanceError):
        web.name = "other"
    with pytest.raises(TypeError):
        web.containers[0].requests["cpu"] = "1"
    assert copy.deepcopy(web) in {web}


def test_the_garbage_collector_is_left_as_it_was():
    usual = gc.get_threshold()
    gc.set_threshold(701, 11, 12)
    try:
        frozen = gc.get_freeze_count()
        admit(WEB)
        assert gc.get_threshold() == (701, 11, 12)
        assert gc.isenabled()
        assert gc.get_freeze_count() <= frozen
    finally:
        gc.set_threshold(*usual)


def test_admitting_loads_nothing_heavy():
    program = (
        "import sys; from sandbox.simulation.admitting import admit; "
        "admit(sys.stdin.read()).result(); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=WEB, capture_output=True, text=True, cwd=ROOT
    )
    loaded = set(done.stdout.split())
    assert "sandbox.admission" in loaded, done.stderr
    assert not loaded & {"sandbox.engine", "numpy", "textual", "rich"}
