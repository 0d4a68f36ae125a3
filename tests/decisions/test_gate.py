"""`admit --base`, waivers, and the levels of `--fail-on`."""

import pytest

from tests.helpers import ROOT, cli, container, workload, written

WAIVERS = ROOT / "tests" / "samples" / "waivers-v1.yaml"
POD_MONTH = (0.0445 + 0.0049225 + 0.0001389) * 730  # a core, a GiB, and a GiB of storage: $36.18


@pytest.fixture
def gate(tmp_path):
    def run(base, head, *flags):
        before = written(tmp_path, *base, name="base.yaml")
        return cli("admit", "-f", written(tmp_path, *head), "--base", before, *flags)

    return run


def with_ports(name, *ports):
    containers = [
        container("1", "1Gi", f"c{n}", ports=[{"containerPort": 80, "hostPort": port}])
        for n, port in enumerate(ports)
    ]
    return workload(name, containers=containers)


def test_only_a_new_denial_fails(gate):
    old = workload("old", hostPID=True)
    assert gate([old], [workload("web"), old]).status == 0
    done = gate([old], [old, workload("new", hostPID=True)], "-o", "json")
    change = done.json["change"]
    assert (done.status, change["standingDenials"]) == (1, 1)
    assert [each["name"] for each in change["newDenials"]] == ["new"]


def test_a_changed_port_is_the_old_denial_and_a_second_one_is_new(gate):
    assert gate([with_ports("web", 80)], [with_ports("web", 81)]).status == 0
    change = gate([with_ports("web", 80)], [with_ports("web", 80, 81)], "-o", "json").json["change"]
    assert ["[81]" in each["message"] for each in change["newDenials"]] == [True]


@pytest.mark.parametrize(("limit", "status"), [("72.36", 0), ("$72.35", 1), ("0", 1)])
def test_the_bill_may_grow_up_to_the_limit(gate, limit, status):
    base = workload("web", 2), workload("gone")
    done = gate(base, [workload("web", 5)], "--max-increase", limit, "-o", "json")
    assert done.status == status
    assert done.json["change"]["monthly"]["increase"] == pytest.approx(2 * POD_MONTH, abs=0.01)
    assert [each["increase"] for each in done.json["change"]["workloads"]] == [108.54, -36.18]


def test_an_empty_base_makes_everything_new(gate, tmp_path):
    assert gate([], [workload("web")], "--max-increase", "36").status == 1
    (tmp_path / "none").mkdir()
    assert cli("admit", "-f", tmp_path / "input.yaml", "--base", tmp_path / "none").status == 0


def test_a_waived_denial_passes_and_an_idle_waiver_is_reported(gate, tmp_path):
    done = gate([workload("web")], [workload("agent-a", hostPID=True)], "--waivers", WAIVERS)
    assert done.status == 0
    assert "Waived for deployment/agent-a: The agents go" in done.out
    assert "waivers-v1.yaml:9: the waiver of * for deployment/old matches nothing" in done.err
    assert cli("admit", "-f", tmp_path / "input.yaml", "--waivers", WAIVERS).status == 0
    assert gate([workload("web")], [with_ports("agent-a", 80)], "--waivers", WAIVERS).status == 1


@pytest.mark.parametrize("reason", [{}, {"reason": " "}])
def test_a_waiver_needs_a_reason(gate, tmp_path, reason):
    spec = {"waivers": [{"object": "pod/a", "constraint": "*"} | reason]}
    document = {"apiVersion": "autopilot-sandbox/v1", "kind": "Waivers", "spec": spec}
    path = written(tmp_path, document, name="waivers.yaml")
    done = gate([workload("web")], [workload("web")], "--waivers", path)
    assert done.status == 2
    assert "reason" in done.err


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_the_same_denial_is_explained_once_and_a_comment_stays_short(gate, tmp_path, output):
    head = [with_ports(f"web-{n}", 80) for n in range(300)] + [
        workload(f"ok-{n}") for n in range(300)
    ]
    comment = gate([workload("web")], head, "-o", output).out
    assert "300 new denials" in comment
    assert len(comment) < 3000
    whole = cli("admit", "-f", tmp_path / "input.yaml", "-o", output).out
    assert comment.count("remove hostPort") == whole.count("remove hostPort") == 1
    assert "deployment/web-299" in whole


@pytest.mark.parametrize(
    ("resources", "status"),
    [
        ({"requests": {"cpu": "1", "memory": "1Gi"}}, 0),
        ({"limits": {"cpu": "1", "memory": "1Gi"}}, 0),
        ({"requests": {"cpu": "900m", "memory": "1Gi"}}, 1),
        ({"requests": {"cpu": "1"}}, 1),
        ({"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"cpu": "2"}}, 1),
    ],
)
def test_resized_counts_only_cpu_and_memory(gate, tmp_path, resources, status):
    web = workload("web", containers=[container(resources=resources)])
    path = written(tmp_path, web)
    assert cli("admit", "-f", path, "--fail-on", "resized").status == status
    assert cli("admit", "-f", path, "--fail-on", "mutated").status == 1
    assert gate([web], [web], "--fail-on", "resized").status == 0
    assert gate([workload("web")], [web], "--fail-on", "resized").status == status


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--max-increase 5", "needs --base"),
        ("--base a --max-increase nan", "not an amount of dollars"),
        ("--base a -o yaml", "choose -o text"),
        ("--base - -f -", "only once"),
        ("--base missing.yaml", "missing.yaml: cannot be read"),
    ],
)
def test_bad_usage(tmp_path, flags, said):
    done = cli("admit", "-f", written(tmp_path, workload("web")), *flags.split())
    assert (done.status, done.out) == (2, "")
    assert said in done.err


def capable(*names):
    context = {"capabilities": {"add": list(names)}}
    return workload("web", containers=[container("1", "1Gi", securityContext=context)])


def mounting(name, path):
    reader = container(
        "1", "1Gi", volumeMounts=[{"name": name, "mountPath": "/x", "readOnly": True}]
    )
    return workload(
        "web", containers=[reader], volumes=[{"name": name, "hostPath": {"path": path}}]
    )


def listening(*ports):
    listed = [{"containerPort": port, "hostPort": port} for port in ports]
    return workload("web", containers=[container("1", "1Gi", ports=listed)])


@pytest.mark.parametrize(
    ("base", "head", "status"),
    [
        (capable("IPC_LOCK"), capable("IPC_LOCK", "SYS_ADMIN"), 1),
        (capable("IPC_LOCK", "SYS_ADMIN"), capable("IPC_LOCK"), 0),
        (listening(80), listening(80, 443), 1),
        (listening(80, 443), listening(443), 0),
        (workload("web", hostNetwork=True), workload("web", hostPID=True), 1),
        (mounting("conf", "/etc"), mounting("config", "/etc"), 0),
        (mounting("conf", "/etc"), mounting("conf", "/root"), 1),
        (workload("web", cpu="200"), workload("web", cpu="300"), 0),
    ],
)
def test_a_further_offence_in_one_message_is_a_new_denial(gate, base, head, status):
    assert gate([base], [head]).status == status


def test_the_verdict_names_a_denied_workload_that_grows_unpriced(gate):
    done = gate([workload("old", 2, hostPID=True)], [workload("old", 200, hostPID=True)])
    assert "the same monthly bill, without the denied deployment/old." in " ".join(done.out.split())
