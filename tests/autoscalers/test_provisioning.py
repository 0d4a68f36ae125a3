"""Autopilot's own nodes, and GKE's ids on their events."""

import pytest

from sandbox.commands import Refused
from sandbox.explain.comparison import figures
from sandbox.model import keys
from sandbox.model.selectors import Taint
from tests.helpers import do, engine_of, events, run_out, scenario, workload


def autopilot(*objects, until=100, **spec):
    return engine_of(
        scenario(profile="autopilot", admission="autopilot-2026", **spec), *objects, until=until
    )


def nodes(engine):
    return list(engine.state.cluster.nodes.values())


def ids(engine, kind):
    return [message_id for _, message_id in events(engine, kind, "messageId")]


@pytest.mark.parametrize(("replicas", "cores"), [(1, 2), (6, 2), (20, 4)])
def test_the_machine_grows_with_the_demand(replicas, cores):
    engine = autopilot(workload("web", replicas, "1", "2Gi"))
    assert {node.capacity.cpu_milli for node in nodes(engine)} == {cores * 1000}
    assert not engine.state.cluster.pending


def test_nodes_spread_over_three_zones_and_carry_the_system_pods():
    engine = autopilot(workload("web", 6, "1", "2Gi"))
    assert sorted(node.zone[-1] for node in nodes(engine)) == list("aabbcc")
    assert {state.cpu for state in engine.state.cluster.layout.states.values()} == {1000 + 410}


def test_a_node_holds_32_pods():
    engine = autopilot(workload("tiny", 200, "50m", "52Mi"))
    assert max(len(state.pods) for state in engine.state.cluster.layout.states.values()) <= 32
    assert ({node.allocatable.pods for node in nodes(engine)}, engine.state.cluster.pending) == (
        {32},
        {},
    )


SEPARATE = {"nodeSelector": {"team": "a"}, "tolerations": [{"key": "team", "value": "a"}]}


@pytest.mark.parametrize(
    ("spec", "family", "taint"),
    [
        (SEPARATE, "e2", Taint("team", "a")),
        ({"nodeSelector": {keys.SPOT: "true"}}, "e2", Taint(keys.SPOT, "true")),
        (
            {"nodeSelector": {keys.COMPUTE_CLASS: "Balanced"}},
            "n2",
            Taint(keys.COMPUTE_CLASS, "Balanced"),
        ),
        (
            {"nodeSelector": {keys.COMPUTE_CLASS: "Scale-Out"}},
            "t2d",
            Taint(keys.COMPUTE_CLASS, "Scale-Out"),
        ),
    ],
    ids=["separation", "spot", "balanced", "scale-out"],
)
def test_special_pods_get_tainted_nodes_of_their_own(spec, family, taint):
    engine = autopilot(workload("own", **spec), workload("web"))
    own, plain = (
        engine.state.cluster.nodes[engine.state.cluster.pods[f"default/{name}-1"].node]
        for name in ("own", "web")
    )
    assert (own.machine.partition("-")[0], own.taints, plain.taints) == (family, (taint,), ())


def test_a_toleration_alone_separates_nothing():
    assert [
        node.taints
        for node in nodes(autopilot(workload("web", tolerations=SEPARATE["tolerations"])))
    ] == [()]


@pytest.mark.parametrize(
    ("selector", "cpu", "ending"),
    [
        ({"team": "a"}, "1", "workload.separation.invalid"),
        ({keys.COMPUTE_CLASS: "Fast"}, "1", "compute.class.unknown"),
        ({keys.MACHINE_FAMILY: "x9"}, "1", "machine.family.unknown"),
        ({keys.ARCH: "arm64"}, "1", "autopilot.arch.no.compute.class"),
        ({}, "40", "zonal.failing.predicates"),
        ({}, "20", "zonal.resources.exceeded"),
    ],
)
def test_a_refusal_carries_gkes_id(selector, cpu, ending):
    cluster = scenario(profile="autopilot", settings={"cores-total": 16})
    engine = engine_of(cluster, workload("web", cpu=cpu, nodeSelector=selector), until=60)
    assert (ids(engine, "NoScaleOut"), nodes(engine)) == ([f"no.scale.up.nap.pod.{ending}"], [])


@pytest.mark.parametrize(
    ("fault", "ending"),
    [
        ("sold-out", "out.of.resources"),
        ("over-quota", "quota.exceeded"),
        ("never-registers", "waiting.for.instances.timeout"),
    ],
)
def test_a_failure_carries_gkes_id(fault, ending):
    until = 910 if fault == "never-registers" else 0
    engine = autopilot(workload("web"), timeline=[{"at": "0s", "fault": fault}], until=until)
    assert ids(engine, "ScaleOutFailed") == [f"scale.up.error.{ending}"]


def test_even_the_lowest_priority_gets_a_node():
    assert len(nodes(autopilot(workload("spare", priority=-1000)))) == 1


def test_an_empty_pool_is_deleted_and_that_saves_the_user_nothing():
    engine = autopilot(workload("web"))
    do(engine, "delete deployment/web")
    paid = figures(engine.state).cost
    run_out(engine)
    assert (ids(engine, "Held"), engine.state.cluster.pools, nodes(engine)) == (
        ["no.scale.down.in.backoff"],
        {},
        [],
    )
    assert (figures(engine.state).cost, figures(engine.state).billedBy) == (paid, "pod")
    assert paid > 0


@pytest.mark.parametrize(
    "line",
    [
        "cordon {node}",
        "drain {node}",
        "taint node {node} a:NoSchedule",
        "label node/{node} a=b",
        "delete node/{node}",
        "pool {pool} --min=1",
    ],
)
def test_node_edits_are_refused_with_the_reason(line):
    engine = autopilot(workload("web"))
    with pytest.raises(Refused, match="GKE manages the nodes"):
        do(engine, line.format(node=nodes(engine)[0].name, pool=nodes(engine)[0].pool))
