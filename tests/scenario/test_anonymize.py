"""--anonymize changes no verdict, and leaves no name."""

import pytest

from tests.helpers import cli, written
from tests.scenario.small_dumps import TROUBLES, app, nodes, troubled
from tests.scenario.test_dumps import autoscaler


def verdicts(report):
    """With each node known by its place in the list."""
    place = {node["name"]: number for number, node in enumerate(report["nodes"])}
    scale_ins = [node["scaleIn"] for node in report["nodes"]]
    mends = [
        (len(cause["nodes"]), len(cause["pods"]), cause["mend"] or {}) for cause in report["causes"]
    ]
    return (
        [
            (s["unneeded"], s["goesAt"], [blocker["reason"] for blocker in s["blockers"]])
            for s in scale_ins
        ],
        [(place.get(pod["node"]), pod["message"], pod["requests"]) for pod in report["pods"]],
        [(*sizes, mend.get("works"), mend.get("monthlySaving")) for *sizes, mend in mends],
        report["autopilot"]["monthlyByPod"],
    )


@pytest.mark.parametrize("provider", ["cce", "eks"])
@pytest.mark.parametrize("trouble", TROUBLES)
def test_the_report_and_the_export_keep_every_verdict_and_no_name(tmp_path, provider, trouble):
    path = written(tmp_path, *troubled(provider, trouble), name="acme.json")
    hidden, exported = (
        cli("why", "-f", path, "--anonymize", "-o", "json"),
        cli("export", "-f", path, "--anonymize"),
    )
    assert "acme" not in (hidden.out + hidden.err + exported.out + exported.err).lower()
    (tmp_path / "shared.yaml").write_text(exported.out)
    plain, again = (
        cli("why", "-f", file, "-o", "json").json for file in (path, tmp_path / "shared.yaml")
    )
    assert verdicts(plain) == verdicts(hidden.json) == verdicts(again)


def test_a_label_that_is_compared_as_a_number_stays_one(tmp_path):
    (host,) = nodes("eks", 1)
    host["metadata"]["labels"] |= {
        "acme.example/iops": "64000",
        "acme.example/account": "123456789012",
    }
    term = {
        "matchExpressions": [{"key": "acme.example/iops", "operator": "Gt", "values": ["50000"]}]
    }
    affinity = {
        "nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}
        }
    }
    path = written(tmp_path, host, *app("db", 100, [None], affinity=affinity))
    assert cli("why", "-f", path, "--anonymize", "-o", "json").json["pods"][0]["node"]
    assert "123456789012" not in cli("export", "-f", path, "--anonymize").out


def test_the_assumptions_name_no_workload_and_no_custom_kind(tmp_path):
    scaler = autoscaler()[-1]
    scaler["metadata"] = {"name": "acme-scaler", "namespace": "acmeops"}
    custom = {"apiVersion": "acme.example/v1", "kind": "AcmeThing", "metadata": {"name": "one"}}
    done = cli("why", "-f", written(tmp_path, *nodes("eks"), scaler, custom), "--anonymize")
    assert "settings come from pod/" in done.out
    assert "acme" not in (done.out + done.err).lower()
