"""Every preset meets what it expects, and survives being written out."""

import pytest

from sandbox.cli.loading import played
from sandbox.engine.engine import Engine
from sandbox.scenario.export import present_setup
from sandbox.scenario.load import load, load_text
from sandbox.scenario.presets import description_of, shipped
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.workspace import scenario_text
from tests.helpers import cli, run_to

each_preset = pytest.mark.parametrize("name", shipped())


@each_preset
def test_it_meets_its_expectations(name):
    scenario = load(name)
    assert (scenario.setup.name, scenario.warnings) == (name, ())
    assert scenario.expectations
    simulation = played(scenario, max(expectation.at_s for expectation in scenario.expectations))
    assert [
        (str(outcome.expectation), outcome.found)
        for outcome in simulation.outcomes()
        if not outcome.met
    ] == []
    assert [event.message for event in simulation.events if event.type == "Warning"] == []


@each_preset
def test_it_is_read_back_as_written(name):
    scenario = load(name)
    assert load_text(scenario_text(scenario), name)[:2] == scenario[:2]
    assert description_of(shipped()[name]) == scenario.setup.description


def standing(engine):
    cluster = engine.state.cluster
    nodes = {
        node.name: (node.pool, node.ready, node.allocatable) for node in cluster.nodes.values()
    }
    return nodes, {
        pod.key: (pod.node, pod.owner, pod.shape.request) for pod in cluster.pods.values()
    }


@each_preset
def test_an_export_starts_where_the_run_stands(name):
    engine = played(load(name), 500).history.engine
    while (
        any(n.coming or n.leaving for n in engine.state.cluster.nodes.values())
        or engine.state.cluster.layout.stopping
    ):
        run_to(engine, engine.now + 7)
    run_to(engine, engine.now + 1)
    again = Engine(load_text(scenario_text(Scenario(present_setup(engine.state))), name).setup)
    assert standing(again) == standing(engine)
    left = [at_s - engine.now for at_s, _ in engine.state.setup.timeline if at_s > engine.now]
    assert [at_s for at_s, _ in again.state.setup.timeline if at_s] == left


def test_the_list_has_one_short_line_for_each():
    lines = cli("presets").out.splitlines()
    assert [line.split()[0] for line in lines] == list(shipped())
    assert all(20 < len(line.split(maxsplit=1)[1]) <= 80 for line in lines)
    assert [preset["name"] for preset in cli("presets", "-o", "json").json["presets"]] == list(
        shipped()
    )
