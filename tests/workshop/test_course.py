"""Progress, results and an instructor's own pack."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.workshop.course import Course, Record, Step
from tests.helpers import ROOT, cli

SAMPLES = ROOT / "tests/samples"
RESULTS = (SAMPLES / "results-v1.yaml").read_text()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOPILOT_SANDBOX_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def with_progress(home, content):
    path = home / "lessons/course/progress.yaml"
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


def test_progress_resumes_with_the_first_prediction(home):
    course = Course.shipped(home)
    course.open(5)
    course.predict(0)
    course.predict(course.lesson.prediction.answer)
    course.turn_to(Step.TASK)
    course.take_hint()
    again = Course.shipped(home)
    assert (again.learner, again.position) == (course.learner, 5)
    assert again.record == Record(Step.TASK, "None", right=False, hints=1)
    assert cli("learn", "--list").out.splitlines()[5].split() == [
        "6",
        "Pending",
        "for",
        "ever",
        "at",
        "the",
        "task",
    ]


def test_two_windows_keep_each_others_progress(home):
    one, other = Course.shipped(home), Course.shipped(home)
    one.open(0)
    other.open(4)
    one.predict(0)
    other.turn_to(Step.TASK)
    one.turn_to(Step.DONE)
    other.take_hint()
    again = Course.shipped(home)
    assert [(record.step, record.hints) for record in again.records.values()] == [
        (Step.DONE, 0),
        (Step.TASK, 1),
    ]
    assert one.learner == other.learner == again.learner


def test_windows_that_write_at_once_lose_nothing(home):
    def take_hints(_):
        course = Course(SAMPLES / "lesson-v1.yaml", home)
        for _ in range(10):
            course.take_hint()

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(take_hints, range(3)))
    assert Course(SAMPLES / "lesson-v1.yaml", home).record.hints == 30


def test_another_window_on_the_same_lesson_does_not_turn_the_page(home):
    one, other = Course.shipped(home), Course.shipped(home)
    one.turn_to(Step.TASK)
    other.turn_to(Step.RUN)
    one.take_hint()
    assert one.step is Step.TASK


def test_the_part_the_failed_checks_and_the_best_score_are_kept(home):
    course = Course.shipped(home)
    course.turn_to(Step.TASK, part=1)
    course.fail_check()
    for score in (80, 104, 97):
        course.earn(score)
    assert Course.shipped(home).record == Record(Step.TASK, part=1, failed_checks=1, score=104)


def test_the_stored_results_with_scores_resume(home):
    with_progress(home, (SAMPLES / "results-v1-scores.yaml").read_bytes())
    records = Course.shipped(home).records
    assert records["02-steps-and-ratios"] == Record(
        Step.TASK, "750m", True, part=1, failed_checks=2
    )
    assert records["12-sale-day"].score == 96


def test_the_stored_version_1_results_resume(home):
    with_progress(home, RESULTS.encode())
    course = Course.shipped(home)
    assert (course.learner, course.position, course.record) == (
        "4be1a0",
        1,
        Record(Step.TASK, "750m", True),
    )
    assert course.records["01-blank-is-not-free"] == Record(
        Step.DONE, "Half a core and 2Gi", False, 2, True
    )


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"spec: [",
        b"\xff\x00\x01",
        RESULTS.replace("/v1", "/v2").encode(),
        RESULTS.replace("done", "?").encode(),
    ],
    ids=["empty", "cut", "binary", "newer", "unknown step"],
)
def test_a_damaged_or_newer_progress_file_is_left_alone(home, content):
    path = with_progress(home, content)
    course = Course.shipped(home)
    course.predict(0)
    assert "left alone" in course.notice
    assert course.record.predicted
    assert path.read_bytes() == content
    assert cli("learn", "--export")[:2] == (2, "")


def test_damaged_work_is_set_aside(home):
    course = Course.shipped(home)
    course.save_work("spec: [")
    assert course.saved_work() is None
    assert [path.read_text() for path in course.folder.glob("*.old.yaml")] == ["spec: ["]


def test_the_course_goes_on_where_nothing_can_be_written(home):
    home.write_text("a file, not a folder")
    course = Course.shipped(home)
    course.turn_to(Step.TASK)
    assert (course.step, course.notice.startswith("Progress cannot be kept")) == (Step.TASK, True)


def test_exported_results_are_summed_up_once_for_each_learner(home, tmp_path):
    room = tmp_path / "room"
    room.mkdir()
    shutil.copy(SAMPLES / "results-v1.yaml", room)
    course = Course.shipped(home)
    course.predict(2)
    (room / "z-early.yaml").write_text(cli("learn", "--export").out)
    course.turn_to(Step.DONE)
    (room / "a-late.yaml").write_text(cli("learn", "--export").out)
    data = cli("learn", "--summary", room, "-o", "json").json
    assert data["learners"] == 2
    assert data["lessons"][0] == {
        "name": "01-blank-is-not-free",
        "started": 2,
        "predicted": 2,
        "wrong": {"Half a core and 2Gi": 2},
        "finished": 2,
        "sawSolution": 1,
        "stoppedHere": 1,
    }
    head, _, first, second = (
        " ".join(line.split()) for line in cli("learn", "--summary", room).out.splitlines()
    )
    assert head == "2 learners"
    assert first == "01-blank-is-not-free 2 of 2 2 of 2 1 1 Half a core and 2Gi (2)"
    assert second == "02-steps-and-ratios 0 of 1 0 of 1 0 1"


@pytest.mark.parametrize("stray", [b"kind: Pod\n", b"a: [", b"", b"\xff\x00\xfe", b"[1, 2]"])
def test_a_stray_file_does_not_cost_the_summary(tmp_path, stray):
    shutil.copy(SAMPLES / "results-v1.yaml", tmp_path)
    (tmp_path / "notes.yaml").write_bytes(stray)
    done = cli("learn", "--summary", tmp_path)
    assert (done.status, done.out.splitlines()[0]) == (0, "1 learner")
    assert done.err.startswith("warning: ") and "notes.yaml" in done.err and "skipped" in done.err


def test_a_file_of_another_sort_is_named_too(tmp_path):
    shutil.copy(SAMPLES / "results-v1.yaml", tmp_path)
    (tmp_path / "notes.txt").write_text("lunch at one")
    assert "notes.txt: it is not YAML or JSON (skipped)" in cli("learn", "--summary", tmp_path).err


def test_a_stray_file_among_the_results_is_named():
    done = cli("learn", "--summary", SAMPLES / "prices-v1.yaml")
    assert (done.status, "prices-v1.yaml" in done.err, "kind: Results" in done.err) == (
        2,
        True,
        True,
    )


def test_an_own_pack_is_a_folder_with_its_own_progress(home, tmp_path):
    pack = tmp_path / "pack"
    pack.mkdir()
    assert "has no lesson" in cli("learn", pack, "--check").err
    for name in ("2-second.yaml", "1-first.yaml"):
        shutil.copy(SAMPLES / "lesson-v1.yaml", pack / name)
    assert cli("learn", pack, "--check").out.splitlines() == [
        "✓ 1-first",
        "✓ 2-second",
        "2 of 2 lessons proven",
    ]
    assert cli("learn", pack, "second", "--check", "-o", "json").json["lessons"] == [
        {"name": "2-second", "faults": []}
    ]
    Course(pack, home).turn_to(Step.DONE)
    assert [x["step"] for x in cli("learn", pack, "--list", "-o", "json").json["lessons"]] == [
        "done",
        None,
    ]
    assert Course.shipped(home).records == {}


def test_a_lesson_is_found_by_number_or_name():
    course = Course.shipped(None)
    assert [course.find(word) for word in ("7", "07", "the-spike", "07-the-spike", "10")] == [
        6,
        6,
        6,
        6,
        9,
    ]
    assert "no such lesson" in cli("learn", "99").err
    assert "no such folder" in cli("learn", "1", "2").err
