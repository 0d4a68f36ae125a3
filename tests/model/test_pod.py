import pytest

from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container, PodSpec, is_own_key


def asking(cpu, **fields):
    return Container("c", requests=FrozenMap(cpu=cpu), **fields)


@pytest.mark.parametrize(
    ("more", "cpu"),
    [
        ({}, 300),
        ({"init_containers": (asking(500), asking(400))}, 500),
        ({"init_containers": (asking(100, sidecar=True), asking(500))}, 600),
        ({"init_containers": (asking(500), asking(100, sidecar=True))}, 500),
        ({"overhead": FrozenMap(cpu=10)}, 310),
        ({"pod_requests": FrozenMap(cpu=1000)}, 1000),
    ],
)
def test_what_a_pod_reserves(more, cpu):
    assert PodSpec((asking(100), asking(200)), **more).request().cpu_milli == cpu


def test_quality_of_service():
    both = FrozenMap(cpu=1, memory=1)
    containers = [Container("c"), Container("c", requests=both), Container("c", limits=both)]
    assert [PodSpec((one,)).qos for one in containers] == ["BestEffort", "Burstable", "Guaranteed"]


def test_keys_of_ones_own():
    assert all(map(is_own_key, ["team", "example.com/team", "mykubernetes.io/team"]))
    assert not any(
        map(is_own_key, ["kubernetes.io/x", "node.kubernetes.io/x", "cloud.google.com/x"])
    )


def test_a_frozen_map_changes_only_by_copy():
    labels = FrozenMap(a="1", b="2")
    with pytest.raises(TypeError):
        labels["a"] = "3"
    assert labels.changed({"a": None, "c": "3"}) == {"b": "2", "c": "3"}
    assert hash(labels) == hash(FrozenMap(b="2", a="1"))
