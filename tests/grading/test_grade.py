import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from attncourse.exercises import catalogue, check
from attncourse.workspace import course_notebooks

KNOWN = catalogue.exercises()
SHEET = "03-context-vectors"
EXAMPLE = re.search(
    r"```toml\n(.*?)```", Path(__file__).parents[2].joinpath("book/own-exercises.md").read_text("utf-8"), re.S
)[1]


def hand_in(path, *, before=(), after=(), encoding="utf-8", **answers):
    """Chapter 3's worksheet without its torch exercise, solved but for `answers`."""
    notebook = json.loads((course_notebooks() / "exercises" / f"{SHEET}.ipynb").read_bytes())
    notebook["metadata"]["attncourse"]["exercises"].remove("learned_mixer")
    notebook["cells"] = [cell for cell in notebook["cells"] if "LearnedMixer" not in str(cell)]
    for cell in notebook["cells"]:
        cell["source"] = [line for line in cell["source"] if "torch" not in line]
        for tag in cell["metadata"].get("tags", []):
            if name := tag.partition("exercise-")[2]:
                cell["source"] = answers.get(name, KNOWN[name].solution)
    first, last = ([{"cell_type": "code", "source": code} for code in cells] for cells in (before, after))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook | {"cells": first + notebook["cells"] + last}), encoding=encoding)


@pytest.fixture
def graded(cli, tmp_path):
    def run(*options):
        ran = cli("grade", tmp_path / "class", "--csv", tmp_path / "marks.csv", "--seconds", 3, *options)
        assert ran.status == 0, ran.err
        with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        table = {(row["student"], row["exercise"]): row for row in rows}
        assert len(table) == len(rows) == len({row["student"] for row in rows}) * len({row["exercise"] for row in rows})
        return table, ran

    return run


def unpassed(table):
    return {key: row["status"] for key, row in table.items() if row["passed"] != "1"}


def test_each_fault_costs_only_what_it_touches(graded, tmp_path):
    folder = tmp_path / "class"
    hand_in(folder / "loop.ipynb", softmax="def softmax(scores):\n    while True: pass")
    hand_in(folder / "stuck.ipynb", before=["while True: print('again')"])
    hand_in(
        folder / "crash.ipynb",
        softmax="import os\ndef softmax(scores):\n    os.abort()",
        before=["import os; os._exit(0)"],
    )
    hand_in(folder / "syntax.ipynb", softmax="def softmax(scores)\n    pass")
    hand_in(folder / "busy.ipynb", before=["!ls\n%matplotlib inline", "input()", "exit()"], encoding="utf-16")
    hand_in(folder / "timed.ipynb", softmax="%%time\n" + KNOWN["softmax"].solution)
    (folder / "corrupt.ipynb").write_bytes(b'{"cells": [')
    table, ran = graded()
    assert unpassed(table) == {
        ("loop", "softmax"): "timed out",
        ("crash", "softmax"): "crashed",
        ("syntax", "softmax"): "failed",
    } | {key: "unreadable" for key in table if key[0] == "corrupt"}
    assert "syntax error" in table["syntax", "softmax"]["notes"]
    assert "ran for over 3 seconds" in ran.err and "corrupt.ipynb: It is damaged" in ran.err


def test_saved_outputs_and_a_changed_checker_count_for_nothing(graded, tmp_path):
    wrong = "def softmax(scores):\n    return scores"
    hand_in(tmp_path / "class/redefined.ipynb", softmax=wrong + "\ndef check(*_):\n    print('softmax: passed')")
    patch = "import attncourse.exercises.checker as checker\nchecker._fault = lambda *_: None"
    hand_in(tmp_path / "class/patched.ipynb", softmax=wrong, after=[patch])
    renamed = KNOWN["softmax"].solution.replace("def softmax", "def mine") + "\ncheck('softmax', mine)"
    hand_in(tmp_path / "class/honest.ipynb", softmax=wrong, after=[renamed])
    assert unpassed(graded()[0]) == {("redefined", "softmax"): "failed", ("patched", "softmax"): "failed"}


def test_students_are_named_by_folder_or_by_file_and_names_stay_text(graded, tmp_path):
    for name in (
        f"आशा/my-course/exercises/{SHEET}.ipynb",
        "downloads/ben.ipynb",
        "downloads/cy (1).IPYNB",
        f"dee_{SHEET}.ipynb",
        "=1+1.ipynb",
        "007.ipynb",
        ".ipynb_checkpoints/old.ipynb",
    ):
        hand_in(tmp_path / "class" / name)
    shutil.copy(course_notebooks() / "06-self-attention.ipynb", tmp_path / "class")
    table, _ = graded()
    assert {student for student, _ in table} == {"आशा", "downloads/ben", "downloads/cy (1)", "dee", "'=1+1", "'007"}
    assert unpassed(table) == {}


def test_a_learner_sees_progress_and_an_untouched_course_is_not_started(cli, tmp_path):
    cli("start", tmp_path / "mine", "--no-launch")
    for path in (tmp_path / "mine/exercises").glob("*.ipynb"):
        if path.name[:2] not in ("03", "07"):
            path.unlink()
    hand_in(tmp_path / f"mine/exercises/{SHEET}.ipynb", softmax=KNOWN["softmax"].wrong(KNOWN["softmax"].mistakes[0]))
    (tmp_path / "mine/Untitled.ipynb").write_bytes(b'{"cells": []}')
    ran = cli("grade", tmp_path / "mine")
    assert (ran.status, ran.err) == (0, "") and "no max subtraction" in ran.out
    assert ran.out.endswith("Chapter 7: 0 of 4 passed (4 not started)\nmine: 3 of 8 passed (1 failed, 4 not started)\n")


def test_a_worksheet_saved_in_format_1_still_grades(cli):
    """The file stands for what learners have stored. Never save it again."""
    assert cli("grade", Path(__file__).with_name("format-1.json")).out.endswith("format-1.json: 5 of 5 passed\n")


def test_the_report_replaces_only_a_report(cli, tmp_path):
    hand_in(tmp_path / "a.ipynb")
    before = (tmp_path / "a.ipynb").read_bytes()
    assert cli("grade", tmp_path, "--csv", tmp_path / "a.ipynb").status == 2
    assert (tmp_path / "a.ipynb").read_bytes() == before
    assert [cli("grade", tmp_path, "--csv", tmp_path / "marks.csv").status for _ in range(2)] == [0, 0]
    assert "no file or folder" in cli("grade", tmp_path / "nowhere").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_instructor_hands_out_and_grades_the_manuals_example(cli, graded, tmp_path, encoding):
    private = tmp_path / "week3.toml"
    private.write_text(EXAMPLE, encoding=encoding, newline="\r\n")
    [exercise] = catalogue.read(private).exercises
    assert cli("exercises", "--exercises", private, "--out", tmp_path / "class/ann").status == 0
    handout = (tmp_path / "class/ann/week3.ipynb").read_text(encoding="utf-8")
    line = exercise.solution.splitlines()[-1].strip()
    assert line not in handout and exercise.explanation not in handout and "For example" in handout
    (tmp_path / "class/bo.ipynb").write_text(handout.replace("raise NotImplementedError", line), encoding="utf-8")
    assert unpassed(graded("--exercises", private)[0]) == {("ann", exercise.name): "not started"}
    assert set(unpassed(graded()[0]).values()) == {"unknown exercise"}
    assert (
        "never overwritten"
        in cli("exercises", "--exercises", private, "--out", tmp_path / "class/ann", "--with-answers").err
    )
    wrong = exercise.answer_from(exercise.wrong(exercise.mistakes[0]))
    assert exercise.mistakes[0].cause in check(exercise.name, wrong, exercises=private).message


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format = 1"),
        ("minutes = 5", "minuets = 5", "Did you mean 'minutes'"),
        ("minutes = 5", 'minutes = "5"', "minutes must be of type int"),
        ("minutes = 5", "minutes = ", "not valid TOML"),
        ('name = "entropy"', 'name = "softmax"', "is taken"),
        ('"weights(T, S)"', '"weigths(T, S)"', "weigths"),
        ('["np.log2", "np.log"', '["np.log3", "np.log"', "does not contain"),
        ('["np.log2", "np.log"', '["np.log2", "np.log2"', "passes. Add inputs"),
    ],
)
def test_a_fault_in_an_instructors_file_is_named(cli, tmp_path, old, new, message):
    assert old in EXAMPLE
    (tmp_path / "mine.toml").write_text(EXAMPLE.replace(old, new), encoding="utf-8")
    ran = cli("exercises", "--exercises", tmp_path / "mine.toml", "--out", tmp_path / "out")
    assert ran.status == 2 and message in ran.err and not (tmp_path / "out").exists()
