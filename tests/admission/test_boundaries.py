"""Pods that stand exactly on a bound, and shares that tie."""

import pytest

from sandbox.admission.sharing import in_proportion
from sandbox.model import keys
from tests.admission.pods import APART, admitted
from tests.helpers import container, workload


@pytest.mark.parametrize(
    ("cpu", "memory", "short_of"),
    [("500m", "512Mi", []), ("499m", "512Mi", ["cpu"]), ("500m", "1Gi", [])],
)
def test_anti_affinity_is_allowed_at_exactly_its_minimum(cpu, memory, short_of):
    result = admitted(workload("web", cpu=cpu, memory=memory, affinity=APART), "autopilot-2026")
    assert [violation.path[-1] for violation in result.violations] == short_of


@pytest.mark.parametrize(
    ("cpu", "memory", "too_much"),
    [("28", "80Gi", []), ("28001m", "80Gi", ["cpu"]), ("28", "81921Mi", ["memory"])],
)
def test_an_init_container_is_allowed_at_exactly_the_maximum(cpu, memory, too_much):
    result = admitted(workload("web", initContainers=[container(cpu, memory, name="setup")]))
    assert [violation.path[-1] for violation in result.violations] == too_much


def test_a_tie_in_sharing_goes_to_the_first_container():
    assert in_proportion(5, [1, 1, 1]) == [2, 2, 1]
    triplets = [container("300m", "1Gi", name=name) for name in "abc"]
    containers = admitted(workload("web", containers=triplets)).template.spec.containers
    assert [one.requests["cpu"] for one in containers] == [334, 333, 333]


@pytest.mark.parametrize(("written_s", "admitted_s"), [(0, 0), (24, 24), (25, 25), (26, 25)])
def test_spot_lowers_a_grace_period_and_never_raises_it(written_s, admitted_s):
    on_spot = workload(
        "web", nodeSelector={keys.SPOT: "true"}, terminationGracePeriodSeconds=written_s
    )
    assert admitted(on_spot, "autopilot-2026").template.spec.grace_s == admitted_s
