"""Lessons, completed with the app's own keys."""

import pytest

from sandbox.simulation.simulation import Simulation
from sandbox.workshop.checking.replaying import play, solution_of, type_in
from sandbox.workshop.checking.verdicts import examine
from sandbox.workshop.course import SHIPPED, Course, Step, lesson_files
from tests.helpers import ROOT
from tests.tui.driving import opened, story

SMALL = (80, 24)
NUMBERS = range(1, len(lesson_files(SHIPPED)) + 1)


def course_at(number, home=None, step=None):
    course = Course.shipped(home)
    course.open(number - 1)
    if step:
        course.turn_to(step)
    return course


async def predict_and_run(user, course, right):
    choice = (course.lesson.prediction.answer + (not right)) % len(course.lesson.prediction.choices)
    await user.press("l " + "down " * choice + "enter")
    while course.step is Step.RUN:
        await user.press("l")
    assert course.step is Step.EXPLAIN


@story
async def test_lesson_1_by_editing_two_requests(tmp_path):
    course = course_at(1, tmp_path)
    async with opened(None, SMALL, course, home=tmp_path) as user:
        await predict_and_run(user, course, right=True)
        text = await user.reads()
        assert "Right:" in text
        assert "$0.06/hour" in text
        await user.press("l l")
        assert (course.step, course.record.failed_checks) == (Step.TASK, 1)
        assert "✗ About $10 a month (is $47" in await user.reads()
        await user.press("e")
        await user.screen()
        await user.fill(
            **{"0.cpu": "200m", "0.memory": "400Mi", "1.cpu": "50m", "1.memory": "112Mi"}
        )
        await user.press("enter")
        text = await user.reads()
        assert "✓ About $10 a month" in text
        assert "✗" not in text
        await user.press("l")
        assert "Done." in await user.reads()
    record = Course.shipped(tmp_path).record
    assert (record.step, record.right, record.failed_checks) == (Step.DONE, True, 0)


@story
async def test_lesson_8_after_a_wrong_prediction_a_hint_and_a_restart(tmp_path):
    course = course_at(8, tmp_path)
    async with opened(None, SMALL, course, home=tmp_path) as user:
        await user.press("]")
        assert user.engine.now == 0
        await predict_and_run(user, course, right=False)
        await user.press("l h /")
        await user.type("Ignore Daemon")
        await user.press("enter down enter")
        assert user.engine.autoscaler.settings.ignore_daemons
    course = Course.shipped(tmp_path)
    assert (course.position, course.step, course.record.right, course.record.hints) == (
        7,
        Step.TASK,
        False,
        1,
    )
    async with opened(None, SMALL, course, home=tmp_path) as user:
        await user.press("l")
        assert course.step is Step.DONE
        await user.press("l")
        assert "Without the DaemonSet" in await user.reads()
        await user.press("l")
        assert f"9/{len(course.lessons)}" in await user.reads()


@pytest.mark.parametrize("number", NUMBERS)
@story
async def test_the_last_hint_is_the_solution_and_the_picture_stays_whole(number):
    course = course_at(number)
    lesson = course.lesson
    async with opened(None, SMALL, course) as user:
        main = user.app.main
        for place in lesson.places:
            assert (course.step, course.part) == place
            await user.press("1" if course.step is not Step.PREDICT else "")
            if main.page is main.cluster:
                await user.pilot.pause()
                assert main.cluster.picture.size == (80, 11)
            if course.step is Step.TASK:
                await user.press("h " * (len(course.task.hints) + 1))
                await user.press("down enter " * (2 if lesson.challenge else 1))
            if place != lesson.places[-1]:
                await user.press("l enter" if course.step is Step.PREDICT else "l")
        assert (course.record.saw_solution, course.record.score) == (True, None)


@pytest.mark.parametrize(
    ("number", "answer"), [(1, "1000m"), (2, "750m"), (3, "denied"), (4, "$128"), (9, "blocked")]
)
@story
async def test_no_key_gives_the_answer_away_before_the_prediction(number, answer):
    async with opened(None, (120, 36), course_at(number)) as user:
        for key in ["1", "2", "3", "4", "5", "6", "e", "a", "d", "f", "w", "R", "i", "enter", ":"]:
            await user.press(key)
            assert answer not in await user.reads(), key
            if user.app.screen is not user.app.main:
                await user.press("escape")


@story
async def test_a_scene_points_and_the_clock_stops_at_the_next():
    course = course_at(5)
    async with opened(None, SMALL, course) as user:
        await user.press("l enter")
        assert "▶▶general-1" in await user.screen()
        await user.press("t")
        await user.fill(time="5m")
        await user.press("enter")
        assert (course.part, user.engine.now) == (1, 120)
        assert "▶▶Waiting" in await user.screen()
        await user.command("scale deployment/web --replicas=1")
        assert user.app.session.history.branch.edits == ()


@story
async def test_a_change_redraws_the_past_and_a_wrong_one_earns_its_feedback():
    async with opened(None, SMALL, course_at(5, step=Step.TASK)) as user:
        assert (user.engine.now, len(user.engine.cluster.nodes)) == (360, 5)
        await user.command("pool general --max=4")
        assert "✗ Capping the pool only leaves some pod Pending" in await user.reads()
        await user.press("z")
        assert (user.engine.now, len(user.engine.cluster.nodes)) == (360, 5)
        await user.press("e")
        await user.screen()
        await user.fill(**{"0.cpu": "950m"})
        await user.press("enter")
        assert "✓ Never more than 4 nodes" in await user.reads()
        assert (user.engine.now, len(user.engine.cluster.nodes)) == (360, 4)
        await user.press("B")
        assert "web's CPU" in await user.reads()


@story
async def test_lesson_9_with_the_keys_that_it_names():
    course = course_at(9, step=Step.TASK)

    async def take_the_mark_off():
        await user.press("y")
        editor = user.app.screen.query_one("TextArea")
        lines = editor.text.splitlines()
        editor.text = "\n".join(line for line in lines if "safe-to-evict" not in line)
        await user.press("ctrl+s")

    async with opened(None, SMALL, course) as user:
        await user.press("P l")
        await take_the_mark_off()
        await user.press("l")
        assert course.part == 2
        await user.press("s")
        await user.fill(replicas="2")
        await user.press("enter")
        await take_the_mark_off()
        await user.press("l r l")
        assert course.part == 4
        await user.press("5 /")
        await user.type("third-party")
        await user.press("enter down enter l")
        assert course.step is Step.DONE


@story
async def test_starting_again_asks_before_it_takes_back_work():
    course = course_at(5, step=Step.TASK)
    async with opened(None, SMALL, course) as user:
        await user.command("set resources deployment/web --requests=cpu=950m")
        await user.press("l M enter enter")
        assert (course.step, len(user.app.session.history.branch.edits)) == (Step.DONE, 1)
        await user.press("M enter down enter")
        assert (course.step, user.app.session.history.branch.edits) == (Step.TASK, ())


@story
async def test_a_released_lesson_file_is_taken_as_before():
    course = Course(ROOT / "tests/samples/lesson-v1.yaml", None)
    async with opened(None, SMALL, course) as user:
        await user.press("l enter")
        assert (course.step, user.engine.now) == (Step.RUN, 0)
        await user.press("l")
        assert (course.step, user.engine.now) == (Step.EXPLAIN, 300)
        await user.press("l")
        await user.command("set resources deployment/web --requests=cpu=1900m")
        await user.press("l")
        assert course.step is Step.DONE


@story
async def test_version_1_of_the_keys_passes_over_the_scenes():
    course = course_at(8)
    async with opened(None, SMALL, course, keys_version=1) as user:
        await user.press("l enter l l")
        assert course.step is Step.TASK


@story
async def test_a_setting_is_pointed_at():
    async with opened(None, SMALL, course_at(6, step=Step.TASK)) as user:
        assert "▸ Total Cores" in await user.reads()


@pytest.mark.parametrize(
    ("number", "keys", "fields"),
    [
        (2, "e", {"0.cpu": "120m"}),
        (7, "s", {"replicas": "4"}),
        (12, "H", {"max": "20"}),
        (13, "e", {"max": "1"}),
        (15, "e", {"0.cpu": "500m"}),
        (15, "H", {"max": "12"}),
        (16, "e", {"min": "1"}),
    ],
)
@story
async def test_a_form_changes_only_what_was_typed_in_it(number, keys, fields):
    course = course_at(number, step=Step.TASK)
    async with opened(None, SMALL, course) as user:
        await user.press(keys)
        await user.screen()
        await user.fill(**fields)
        await user.press("enter")
        await user.screen()
        simulation = user.app.session.simulation
        assert len(simulation.history.branch.edits) == 1
        assert examine(course.lesson, simulation).shortcut == ""


@story
async def test_neither_the_editor_nor_escape_gives_lesson_1_away(tmp_path):
    async with opened(None, SMALL, course_at(1, tmp_path), home=tmp_path) as user:
        for key in ("y", "escape"):
            await user.press(key)
            text = await user.reads()
            assert user.status == "Predict first: press l."
            assert "4Gi" not in text
            assert "1 core" not in text


@story
async def test_a_pool_keeps_its_answer_back_until_the_prediction(tmp_path):
    async with opened(None, SMALL, course_at(11, tmp_path), home=tmp_path) as user:
        assert "too small" not in await user.reads()


@story
async def test_the_hpa_form_edits_the_hpa_that_is_there(tmp_path):
    async with opened(None, SMALL, course_at(12, tmp_path), home=tmp_path) as user:
        before = user.app.session.simulation.get("hpa/web")["spec"]
        await user.press("H")
        await user.screen()
        await user.fill(max="40")
        await user.press("enter")
        assert user.app.session.simulation.get("hpa/web")["spec"] == before | {"maxReplicas": 40}


@story
async def test_the_banner_counts_the_undos_back_to_a_forbidden_edit(tmp_path):
    async with opened(None, SMALL, course_at(5, tmp_path, Step.TASK), home=tmp_path) as user:
        await user.command("pool general --max=4")
        await user.command("pool general --max=10")
        await user.command("set resources deployment/web --requests=cpu=900m")
        assert "was 3 edits ago, and z undoes one." in await user.reads()


@pytest.mark.parametrize(
    ("number", "task", "lines", "passes"),
    [
        (4, 0, ["set resources deployment/search --requests=cpu=250m,memory=1Mi"], False),
        (5, 0, ["set resources deployment/web --requests=cpu=900m,memory=1Mi"], False),
        (5, 0, ["set resources deployment/web --requests=cpu=900m"], True),
        (9, 3, ["delete pod/dns-1 -n kube-system"], True),
    ],
)
def test_another_way_passes_only_if_it_keeps_to_the_point(number, task, lines, passes):
    lesson = course_at(number).lesson
    simulation = Simulation(lesson.scenario)
    play(solution_of(lesson, task), simulation)
    type_in(lines, simulation)
    assert examine(lesson, simulation, task).passed == passes
