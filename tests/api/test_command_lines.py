"""Every edit has a line that needs no file, and that line makes the same edit."""

import pytest

from sandbox import BadInput
from sandbox.commands import Apply, Cordon, Mark
from sandbox.documents.problems import Findings
from sandbox.documents.sources import documents_in
from sandbox.model.frozen import FrozenMap
from sandbox.model.value import replace
from sandbox.scenario.presets import shipped
from sandbox.simulation.simulation import Simulation
from tests.helpers import container, loaded, pool, scenario, workload


def line_for(simulation, *manifests):
    """It is checked against the edit itself."""
    findings = Findings()
    commands = simulation.commands_in(documents_in(list(manifests), findings), findings)
    line = simulation.line_of(commands)
    by_edit, by_line = simulation.fork(), simulation.fork()
    by_edit.submit(commands)
    by_line.submit(by_line.parse(line))
    assert by_line.export_text() == by_edit.export_text()
    return line


@pytest.fixture
def cluster():
    return Simulation(loaded(scenario(pool(nodes=2, cpu=7)), workload("web")))


@pytest.mark.parametrize("name", shipped())
def test_each_object_of_a_preset_has_a_line_that_makes_it(name):
    source = Simulation.open(name)
    setup = source.scenario.setup
    items = [*setup.objects, *(pool for pool, _ in setup.pools), *source.view.state.loads.values()]
    empty = Simulation(loaded(scenario(pool(name="other"))))
    for item in items:
        [command] = empty.parse(empty.line_of([Apply(item)]))
        assert command.item.ref == item.ref
        assert empty.manifest_of(command.item) == empty.manifest_of(item)


def test_a_new_workload_with_sizes_is_created_by_flags(cluster):
    line = "create deployment api --replicas=2 --requests=cpu=300m --containers=main"
    assert cluster.line_of(cluster.parse(line)) == line


def test_a_changed_controller_is_patched(cluster):
    changed = workload("web", containers=[container("1"), container("200m", name="side")])
    assert line_for(cluster, changed).startswith("kubectl patch deployment/web --type=merge -p ")


def test_what_flags_cannot_say_is_written_out(cluster):
    assert line_for(cluster, workload("agent", kind="DaemonSet")).startswith("apply '{")
    own_size = {"name": "odd", "capacity": {"cpu": 3, "memory": "5Gi"}}
    assert line_for(cluster, {"nodePool": own_size}).startswith("""apply '{"nodePool":""")


def test_a_pool_keeps_what_its_flags_leave_out(cluster):
    before = cluster.view.cluster.pools["std"]
    assert cluster.kubectl("apply pool/std --labels=disk=ssd") == "pool/std configured"
    assert cluster.view.cluster.pools["std"] == replace(before, labels=FrozenMap({"disk": "ssd"}))


def test_a_semicolon_parts_commands_only_outside_quotes_and_before_a_verb(cluster):
    node = cluster.view.cluster.nodes["std-1"].ref
    line = "annotate node/std-1 'a=b; cordon c' d=e;f; cordon std-2"
    changes = FrozenMap({"a": "b; cordon c", "d": "e;f"})
    assert cluster.parse(line) == [Mark(node, "annotations", changes), Cordon("std-2")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("apply pool/new", "--machine: name a machine"),
        ("apply pool/std --min=x", "--min: 'x' is not a whole number"),
        ("apply pool/std --colour=red", "apply does not take --colour"),
        ("apply load/new --total=2", "--target"),
        ("apply load/new --target=deployment/web", "--total: write one of"),
        ("apply deployment/web", "write: apply -f PATH"),
        ("apply '{\"kind\": 1'", "manifest"),
        ("""apply '{"load": {"target": "deployment/web", "csv": "a.csv"}}'""", "no file can be"),
    ],
)
def test_a_mistake_is_named(cluster, line, message):
    with pytest.raises(BadInput, match=message):
        cluster.kubectl(line)
