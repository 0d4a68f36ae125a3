"""What changed from 1.31 to 1.37, the expanders that no recording covers, and idle settings."""

import pytest

from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.settings import NOT_MODELLED, SETTINGS
from sandbox.model import keys
from tests.helpers import container, engine_of, events, loaded, pod, pool, scenario, workload

BUSY = pod("busy-1", "2", node="std-1")


def old_and_new(kind, *objects, pools=None, until=700, fields=(), **spec):
    pools = pools or [pool(nodes=2)]
    clusters = (
        scenario(*pools, profile=name, **spec) for name in ("upstream-1.31", "upstream-1.37")
    )
    return [
        events(engine_of(cluster, *objects, until=until), kind, *fields) for cluster in clusters
    ]


def test_a_node_exactly_at_the_threshold_is_now_under_used():
    assert old_and_new("ScaleIn", BUSY, pod("web-1", "2", node="std-2")) == [[], [610]]


def test_a_system_pod_now_stops_blocking_after_an_hour():
    dns = pod("dns-1", node="std-2", meta={"namespace": "kube-system"})
    held = pod("busy-1", "3", node="std-1")
    assert old_and_new("Unneeded", held, dns) == [[], [0]]
    # The recheck at 3700 finds it exactly an hour old, which is not yet over an hour.
    assert old_and_new("Unneeded", held, timeline=[{"at": "100s", "apply": dns}], until=5000) == [
        [0],
        [0, 4000],
    ]


def test_a_scale_out_no_longer_ends_the_scan():
    pools = [pool(nodes=1), pool("big", cpu=16)]
    assert old_and_new("Unneeded", workload("web", cpu="12"), pools=pools, until=20) == [[10], [0]]


def test_the_node_total_now_counts_cordoned_nodes():
    spec = {"settings": {"max-nodes-total": 2}, "timeline": [{"at": "0s", "do": "drain std-1"}]}
    assert old_and_new("ScaleOut", workload("web", 2, "3"), until=20, **spec) == [[0], []]


def test_an_unneeded_time_of_zero_is_now_at_once():
    assert old_and_new(
        "ScaleIn", pools=[pool(nodes=1)], settings={"scale-down-unneeded-time": "0s"}
    ) == [[10], [0]]


def test_least_waste_now_counts_init_containers():
    slow = workload(
        "slow",
        1,
        "100m",
        "100Mi",
        initContainers=[container("4", "16Gi", name="setup")],
        nodeSelector={"a": "a"},
    )
    web = workload("web", 1, "2", "8Gi", nodeSelector={"a": "b"})
    pools, settings = [pool(name, labels={"a": name}) for name in "ab"], {"expander": "least-waste"}
    found = old_and_new(
        "ScaleOut", slow, web, pools=pools, settings=settings, until=0, fields=["pool"]
    )
    assert found == [[(0, "b")], [(0, "a")]]


def test_a_pod_may_now_ask_to_finish_first():
    job = pod("job-1", node="std-2", meta={"annotations": {keys.SAFE_TO_EVICT: "on-completion"}})
    timeline = [{"at": "15m", "finish": "pod/job-1"}]
    assert old_and_new(
        "ScaleIn", pod("busy-1", "3", node="std-1"), job, timeline=timeline, until=2000
    ) == [
        [610],
        [1510],
    ]


def chosen(profile="upstream-1.31", **settings):
    lean = {"name": "lean", "capacity": {"cpu": 2, "memory": "4Gi"}}
    cluster = scenario(
        pool("wide", cpu=16), lean, pool("even", cpu=2), profile=profile, settings=settings
    )
    return events(
        engine_of(cluster, workload("web", 4, "500m", "2Gi"), until=0), "ScaleOut", "pool"
    )[0][1]


def test_expanders_chain():
    assert chosen(expander="least-nodes,least-waste") == "even"
    assert chosen(expander="priority-ratio") in ("even", "wide")
    assert chosen("upstream-1.37") == "even"


def test_the_random_expander_follows_its_seed():
    draws = [chosen(**{"random-seed": seed}) for seed in range(12)]
    assert set(draws) == {"wide", "lean", "even"}
    assert draws[:3] == [chosen(**{"random-seed": seed}) for seed in range(3)]


@pytest.mark.parametrize(
    ("name", "profile"),
    [("balance-similar-node-groups", "cce"), ("rule-cooldown", "upstream-1.31")],
)
def test_a_setting_that_does_nothing_is_warned_about_by_name(name, profile):
    [warning] = loaded(scenario(profile=profile, settings={name: "1m"})).warnings
    assert name in warning.message


def test_every_default_is_valid():
    assert not NOT_MODELLED & SETTINGS.keys()
    for profile in PROFILES.values():
        assert {*profile.defaults, *profile.assumed, *profile.lacks} <= SETTINGS.keys()
        assert all(
            setting.parse(profile.default(name)) is not None for name, setting in SETTINGS.items()
        )
