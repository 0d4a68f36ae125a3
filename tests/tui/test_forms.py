"""The forms and menus: what they accept, and the commands that they equal."""

import pytest

from sandbox.kinds import Ref
from sandbox.model.value import replace
from tests.helpers import loaded, pool, scenario, workload
from tests.tui.driving import opened, story

WEB = Ref("Deployment", "default", "web")


def field(user, name):
    return next(field.value for field in user.app.screen.query("Field") if field.name == name)


@story
async def test_a_pool_takes_several_machines_and_shows_them_again():
    machines = "c7n.xlarge.4 in a,b priority 5; c7n.2xlarge.4 in c off"
    async with opened(loaded(scenario(pool(machine="c7n.xlarge.4")))) as user:
        await user.press("home e")
        assert "for several machines: NAME [in ZONE,ZONE]" in await user.reads()
        await user.fill(machine="c7n.xlarge.4 priority high")
        await user.press("enter")
        assert "✗ machine: for several" in await user.reads()
        await user.fill(machine="c7n.xlarge.4 in a, b priority 5; c7n.2xlarge.4 off", zones="c")
        await user.press("enter")
        made = user.engine.cluster.pools["std"]
        assert [
            (spec.machine, spec.zone, spec.priority, spec.autoscaling) for spec in made.specs
        ] == [
            ("c7n.xlarge.4", "a", 5, True),
            ("c7n.xlarge.4", "b", 5, True),
            ("c7n.2xlarge.4", "c", 0, False),
        ]
        await user.press("e")
        assert field(user, "machine") == machines
        await user.fill(max="3")
        await user.press("enter")
        assert user.engine.cluster.pools["std"] == replace(made, max=3)


@story
async def test_a_pool_keeps_a_size_of_its_own():
    async with opened(loaded(scenario(pool(cpu=7)))) as user:
        before = user.engine.cluster.pools["std"]
        await user.press("home e")
        await user.fill(min="1")
        await user.press("enter")
        assert user.engine.cluster.pools["std"] == replace(before, min=1)


@story
async def test_a_load_comes_from_a_csv_file_and_starts_now(tmp_path):
    path = tmp_path / "real figures.csv"
    async with opened(loaded(scenario(pool(nodes=1)), workload("web"))) as user:
        await user.press("] 3 L")
        await user.fill(total=str(path))
        assert "cannot be read" in await user.reads()
        path.write_text("time,cpu\n0,1\n90,2500m\n")
        await user.press("enter")
        assert user.engine.loads["web"].points == ((60, 1000), (150, 2500))


@story
async def test_a_visitor_cannot_read_a_csv_file(tmp_path):
    path = tmp_path / "host.csv"
    path.write_text("0,1\n")
    async with opened(loaded(scenario(pool(nodes=1)), workload("web")), confined=True) as user:
        await user.press("3 L")
        await user.fill(total=str(path))
        await user.press("enter")
        assert "files on the host cannot be used" in await user.reads()
        assert not user.engine.loads


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ({"constant": "800m"}, "800m"),
        ({"ramp": {"from": 1, "to": 8, "start": "2m", "over": "20m"}}, "1 to 8 over 20m"),
        ({"wave": {"low": 1, "high": 8, "peak": "14h"}}, "wave 1 to 8 every 24h"),
        ({"steps": [{"at": "0s", "value": 1}, {"at": "5m", "value": 3}]}, "0s=1 5m=3"),
        ({"steps": [{"at": f"{n}m", "value": n} for n in range(20)]}, "its 20 steps"),
    ],
)
@story
async def test_a_load_opens_with_its_shape_and_keeps_it(shape, words):
    load = {"target": "deployment/web", "percent": 150} | shape
    async with opened(loaded(scenario(pool(nodes=1), loads=[load]), workload("web"))) as user:
        before = user.engine.loads["web"]
        await user.press("3 L")
        assert field(user, "total") == words
        await user.press("enter")
        assert (user.app.session.history.applied, user.engine.loads["web"]) == (1, before)


@story
async def test_a_long_menu_is_filtered_and_sorted():
    async with opened(keys_version=1) as user:
        await user.press("O o")
        assert "Open by name" in await user.reads()
        names = [user.app.screen.texts[position] for position in user.app.screen.rows.items]
        assert names == sorted(names)
        await user.burst("/zone-out\r\r")
        assert user.scenario_name == "zone-outage"


@story
async def test_the_yaml_editor_asks_before_it_drops_changes():
    async with opened() as user:
        await user.press("3 down y escape")
        assert user.app.screen is user.app.main
        await user.press("y # escape enter")
        assert user.app.screen.editor.text.startswith("#")
        await user.press("escape down enter")
        assert user.app.screen is user.app.main


@pytest.mark.parametrize(
    ("line", "shown", "absent"),
    [
        ("get pods -l app=db", "db-0 Running", "web-1 Running"),
        ("get pods -l app=nothing", "No resources found", "db-0 Running"),
        ("get pods web-1 db-0", "db-0 Running", "web-2 Running"),
        (
            "get pods --field-selector=status.phase=Pending",
            "get does not take --field-selector",
            "db-0 Running",
        ),
        ("get pods -o xml", "xml", "db-0 Running"),
        ("get pod db-0 -o json", '"kind": "Pod"', "db-0 Running"),
        ("get events", "get events", "unknown kind"),
        ("delete pods --all", "delete takes names here", "needs a value"),
        ("autoscale deployment web --min=5 --max=2", "--max: 2 is not between 5", "$ kubectl"),
        ("run big --requests=cpu=1", "$ run big --requests=cpu=1", "$ kubectl apply"),
        ("pool general --nodes=9", "general is above its maximum of 6", "is at its maximum"),
    ],
)
@story
async def test_the_command_bar_does_what_was_typed_or_says_why_not(line, shown, absent):
    async with opened() as user:
        await user.burst(f":{line}\r")
        text = await user.reads()
        assert (shown in text, absent in text) == (True, False)


@story
async def test_an_hpa_shows_its_own_command():
    async with opened() as user:
        await user.press("3 down H enter")
        assert user.status == "$ kubectl autoscale deployment/web --min=1 --max=10 --cpu=50%"
