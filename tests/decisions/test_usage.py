"""Loads from Prometheus and Grafana."""

import json

import pytest

from sandbox.documents.problems import BadInput
from sandbox.scenario.load import load
from tests.helpers import cli, loaded, pool, scenario, workload, written

T0 = 1767600000  # 2026-01-05 08:00 UTC
EXPECTED = {"web": [500, 500, 1500], "api": [250, 1000, 1000]}


def matrix(*series):
    result = [
        {
            "metric": labels,
            "values": [[T0 + 60 * n, str(v)] for n, v in enumerate(values) if v is not None],
        }
        for labels, values in series
    ]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


def read(tmp_path, text, *more, encoding="utf-8", **usage):
    (tmp_path / "usage").write_bytes(text.encode(encoding))
    cluster = scenario(usage=[{"file": "usage"} | usage])
    found = load(str(written(tmp_path, cluster, workload("web"), workload("api"), *more)))
    loads = {each.target.short: [each.at(60 * n) for n in range(3)] for each in found.setup.loads}
    return loads, [warning.message for warning in found.warnings]


@pytest.mark.parametrize(
    "text",
    [
        matrix(({"deployment": "web"}, [0.5, None, 1.5]), ({"workload": "api"}, [0.25, 1, "NaN"])),
        matrix(({"label_app": "web"}, [0.5, None, 1.5]), ({"container": "api"}, [0.25, 1])),
        '"Time","web","default/api"\n2026-01-05 08:00:00,0.5,0.25\n2026-01-05 08:01:00,,1\n'
        "2026-01-05 08:02:00,1.5,\n",
        "sep=,\r\n"
        '"Time","{namespace=""default"", pod=""web-5d9c7b6f4d-x2x9z""}","{app=""api""}"\r\n'
        f"{T0}000,5e-1,250m\r\n{T0 + 60}000,undefined,1\r\n{T0 + 120}000,1.5\r\n",
        "Time;web;api\n2026-01-05 08:02;1,5;\n2026-01-05 08:01;null;1\n2026-01-05 08:00;0,5;0,25\n",
        f"Time,workload,Value\n{T0},web,.5\n{T0},api,.25\n{T0 + 60},api,1\n{T0 + 120},web,1.5\n",
        f"Series;Time;Value\nweb;{T0};.5\nweb;{T0 + 120};1.5\napi;{T0};.25\napi;{T0 + 60};1\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_same_loads_and_one_warning_however_they_are_saved(tmp_path, text, encoding):
    warning = "2 values missing; the last value is kept over each gap"
    assert read(tmp_path, text, encoding=encoding) == (EXPECTED, [warning])


def test_pods_are_added_and_one_that_has_gone_counts_no_longer(tmp_path):
    text = matrix(
        ({"pod": "web-6b8f9c7d5-aaaaa", "container": "app"}, [1]),
        ({"pod": "web-6b8f9c7d5-aaaaa"}, [1]),
        ({"pod": "web-6b8f9c7d5-bbbbb", "container": "app"}, [2, 2, 2]),
        ({"pod": "web-77c4d8b9f-ccccc", "container": "app"}, [None, 4, 4]),
    )
    assert read(tmp_path, text) == ({"web": [3000, 6000, 6000]}, [])


def test_namesakes_are_told_apart_by_namespace_or_left_out(tmp_path):
    other = workload("web") | {"metadata": {"name": "web", "namespace": "shop"}}
    text = matrix(
        ({"workload": "web", "namespace": "shop"}, [1]),
        ({"workload": "web"}, [2]),
        ({"pod": "stranger-0", "container": "api"}, [3]),
    )
    loads, [warning] = read(tmp_path, text, other)
    assert loads == {"shop/web": [1000] * 3}
    assert "left out 2 series" in warning
    assert "could be deployment/web and deployment/shop/web" in warning


def test_a_named_label_and_formatted_memory(tmp_path):
    text = 'Time,"{team=""api"", pod=""web-0""}"\n0,512 MiB\n60,1.5 GiB\n120,2 kB\n'
    loads, _ = read(tmp_path, text, resource="memory", label="team")
    assert loads == {"api": [2**29, 3 * 2**29, 2000]}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"status": "error", "error": "bad query"}', "the query failed: bad query"),
        ('{"data": {"result": [{"metric": {}, "value": [1, "1"]}]}}', "instant query"),
        ('{"data": {"result": [{"values": [[1]]}]}}', "series 1, sample 1"),
        ('{"data":\n', ":2: not JSON"),
        ("[" * 100_000, "nested too deeply"),
        (matrix(), "no series with a value"),
        (matrix(({"__name__": "cpu_seconds_total"}, [1])), "is a counter"),
        (matrix(({"app": "web"}, [-1])), "cannot be a load"),
        (matrix(({"app": "web"}, [2**33])), "is it memory"),
        (matrix(({"node": "a"}, [1])), "no series names one workload"),
        ("Time,web\n0,12%\n", ":2: '12%' is not an amount"),
        ("Time,web\n0,1\n60,lots\n", ":3: 'lots' is not an amount"),
        ("Time,web\n0,1\n0,2\n", ":3: this time comes twice"),
        ("web,api\n1,2\n", "expected a header with Time"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, text, said):
    with pytest.raises(BadInput, match=said):
        read(tmp_path, text)


def test_no_file_is_read_for_text_from_elsewhere():
    with pytest.raises(BadInput, match="no file can be read here"):
        loaded(scenario(usage=[{"file": "cpu.json"}]))


def test_the_flag_replaces_a_load_and_the_run_measures_it(tmp_path):
    (tmp_path / "cpu.json").write_text(matrix(({"app": "web"}, [8, 4, 4])))
    cluster = scenario(pool(nodes=1), loads=[{"target": "deployment/web", "constant": 1}])
    path = written(tmp_path, cluster, workload("web"))
    done = cli("run", path, "--usage", tmp_path / "cpu.json", "--for", "2m", "-o", "json")
    assert done.json["unservedPercent"] == pytest.approx(100 * 4 / 12, abs=1e-4)
    assert "take the place of the loads web" in done.err


@pytest.mark.parametrize(
    "text", ["0,1\n60,\n120,NaN\n", "time,pod,cpu\n0,a,1\n60,a,\n120,a,null\n"]
)
def test_a_gap_in_a_single_series_holds_the_last_value(tmp_path, text):
    (tmp_path / "web.csv").write_text(text)
    cluster = scenario(loads=[{"target": "deployment/web", "csv": "web.csv"}])
    found = load(str(written(tmp_path, cluster, workload("web"))))
    assert found.setup.loads[0].at(150) == 1000
    assert [each.message[:16] for each in found.warnings] == ["2 values missing"]


def test_a_canarys_pod_is_not_taken_for_its_namesakes(tmp_path):
    text = matrix(({"pod": "web-5d9c7b6f4d-x2k8p"}, [1]), ({"pod": "web-canary-x2k8p"}, [7]))
    loads, [warning] = read(tmp_path, text)
    assert loads == {"web": [1000] * 3}
    assert "web-canary-x2k8p" in warning


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(101 * 10**6)
    done = cli("run", "spike", "--usage", tmp_path / "big.json")
    assert (done.status, "over the limit of 100 MB" in done.err) == (2, True)
