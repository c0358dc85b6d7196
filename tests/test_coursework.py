"""The coursework, built and graded as an instructor would. Each graded file starts a kernel."""

import ast
import csv
import json
import os
import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from pscpred.downloads import fetch
from tools.coursework import ASSIGNMENTS, DATA_FILES, MASTERS, PUBLISHED

needs_otter = pytest.mark.needs("otter", "ipykernel", "hatchling", "psutil")
each_assignment = pytest.mark.parametrize("name", ASSIGNMENTS)

# Appended to a solution, this leaves functions that only recite what the visible checks expect.
HARD_CODE = """
import joblib
from otter.test_files import ExceptionTestFile

def recite(function):
    answers = {}
    def recited(*arguments):
        key = joblib.hash([getattr(each, "__name__", each) for each in arguments])
        if learning:
            answers[key] = function(*arguments)
        return answers.get(key, next(iter(answers.values())))
    return recited

learning = True
globals().update({name: recite(globals()[name]) for name in ASKED})
for source in VISIBLE:
    ExceptionTestFile.from_string(source).run(globals())
learning = False
"""


def read(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def code(source):
    never_run = {"outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, "metadata": {}, **never_run}


def write(path, notebook, cells):
    cells = [{**cell, "id": f"c{n}"} for n, cell in enumerate(cells)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**notebook, "cells": cells}), encoding="utf-8")


def answer_cells(notebook):
    return [c for c in notebook["cells"] if "otter_answer_cell" in c["metadata"].get("tags", [])]


def command(*arguments):
    from tools.coursework.__main__ import main

    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def grade(name, folder, built, *options):
    marks = folder / "marks.csv"
    run = command("grade", name, folder, "--build", built, "--output", marks, *options)
    assert run.exit_code == 0, run.output
    with marks.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    from tools.coursework.build import build

    folder = tmp_path_factory.mktemp("coursework")
    build(folder)
    (wheel,) = folder.glob("student/*.whl")
    shutil.unpack_archive(wheel, folder / "installed", "zip")
    return folder


@pytest.fixture
def plain_install(built, monkeypatch):
    """Make kernels import the built wheel, which has no ``data/`` folder beside it."""
    for name in DATA_FILES:
        monkeypatch.setenv("PSCPRED_DATA", str(fetch(name).parent.resolve()))
    monkeypatch.setenv("PYTHONPATH", str(built / "installed"))


@each_assignment
def test_masters_have_no_outputs_and_rubrics_that_add_up(name):
    cells = read(MASTERS / f"{name}.ipynb")["cells"]
    assert not any(cell.get("outputs") for cell in cells)
    text = "\n".join(cell["source"] for cell in cells)
    written = [part for part in text.split("# BEGIN QUESTION") if "manual: true" in part]
    points = [int(re.search(r"points: (\d+)", part)[1]) for part in written]
    assert points == [sum(map(int, re.findall(r"\| (\d) \|$", part, re.M))) for part in written]
    assert sum(points) == 10


@each_assignment
def test_published_copy_gives_nothing_away(name):
    copy = read(PUBLISHED / f"{name}.ipynb")
    whole = json.dumps(copy)
    assert not re.search("SOLUTION|Model answer|Rubric|hidden=True", whole)
    assert not any(cell.get("outputs") for cell in copy["cells"])
    master = [cell["source"] for cell in read(MASTERS / f"{name}.ipynb")["cells"]]
    visible = [source for source in master if "BEGIN TEST CONFIG" in source]
    assert len(visible) == whole.count("@test_case") > 0

    assert len(answer_cells(copy)) >= 7
    for cell in answer_cells(copy):
        blank = r'(def .*:\n    """.*"""\n    )?\.\.\.|_Type your answer here.*'
        assert re.fullmatch(blank, cell["source"])


@needs_otter
@each_assignment
def test_published_copy_is_current(name, built):
    copies = [read(folder / f"{name}.ipynb") for folder in (PUBLISHED, built / "student")]
    for copy in copies:  # otter rewrites the tests in a style that depends on Python's version
        tests = copy["metadata"]["otter"]["tests"]
        tests.update({question: ast.dump(ast.parse(text)) for question, text in tests.items()})
    assert copies[0] == copies[1], "run `python -m tools.coursework publish`"


@needs_otter
@each_assignment
def test_solution_untouched_copy_and_hard_coded_attempt(name, built, plain_install, tmp_path):
    student, solution = (built / folder / f"{name}.ipynb" for folder in ("student", "solutions"))
    shutil.copy(solution, tmp_path / "solution.ipynb")
    shutil.copy(student, tmp_path / "untouched.ipynb")
    copy = read(student)
    asked = re.findall(r"def (\w+)", "".join(cell["source"] for cell in answer_cells(copy)))
    visible = list(copy["metadata"]["otter"]["tests"].values())
    # Without its check cells, a notebook is tested once its last cell has run.
    cells = [c for c in read(solution)["cells"] if not c["source"].startswith("grader.check")]
    cells.append(code(f"ASKED = {asked!r}\nVISIBLE = {visible!r}\n{HARD_CODE}"))
    write(tmp_path / "hard-coded.ipynb", copy, cells)

    rows = grade(name, tmp_path, built)
    columns = ("status", "score", "out of", "visible", "note")
    assert {file: [row[column] for column in columns] for file, row in rows.items()} == {
        "solution.ipynb": ["graded", "20", "20", "passed", ""],
        "untouched.ipynb": ["graded", "0", "20", "failed", ""],
        "hard-coded.ipynb": ["graded", "0", "20", "passed", ""],
    }


@needs_otter
def test_a_student_gets_hints_in_an_empty_folder(built, plain_install, tmp_path):
    import nbformat
    from nbclient import execute

    notebook = nbformat.read(shutil.copy(PUBLISHED / "4-leak.ipynb", tmp_path), as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("import pscpred; print(pscpred.__file__)"))
    cells = execute(notebook, cwd=str(tmp_path)).cells
    assert Path(cells[-1].outputs[0].text.strip()).is_relative_to(built / "installed")
    (check,) = [cell for cell in cells if cell.source == 'grader.check("q4")']
    assert "count domains, not folds or pairs" in check.outputs[0].data["text/html"]


@needs_otter
def test_another_seed_has_other_answers_and_refuses_old_copies(built, plain_install, tmp_path):
    from tools.coursework.build import run_solution

    def answers(folder):
        cells = read(folder / "solutions" / "1-audit.ipynb")["cells"]
        (cell,) = [cell for cell in cells if "audits = " in cell["source"]]
        return re.findall(r"\d+\.\d", "".join(cell["outputs"][0]["data"]["text/plain"]))

    assert command("build", "1-audit", "--seed", 7, "--output", tmp_path / "7").exit_code == 0
    run_solution(shutil.copytree(built, tmp_path / "0"), "1-audit")
    assert len(answers(tmp_path / "7")) == 15
    assert answers(tmp_path / "7") != answers(tmp_path / "0")
    assert "SEED = 7" in (tmp_path / "7" / "student" / "1-audit.ipynb").read_text(encoding="utf-8")

    row = grade("1-audit", tmp_path / "0" / "solutions", tmp_path / "7")["1-audit.ipynb"]
    assert (row["status"], row["score"]) == ("wrong assignment", "")
    assert row["note"] == "expected '1-audit, seed 7', but this is for '1-audit, seed 0'"


@needs_otter
def test_a_broken_solution_fails_the_build(built, plain_install, tmp_path):
    from pscpred import InputError
    from tools.coursework.build import run_solution

    path = shutil.copytree(built, tmp_path / "copy") / "solutions" / "1-audit.ipynb"
    write(path, read(path), [code("pass")])
    with pytest.raises(InputError, match="the solution of 1-audit does not get full marks"):
        run_solution(tmp_path / "copy", "1-audit")


@needs_otter
def test_autograder_installs_the_package_that_it_carries(built):
    with ZipFile(built / "autograders" / "1-audit.zip") as archive:
        assert {"setup.sh", "run_autograder", "environment.yml"} <= set(archive.namelist())
        (wheel,) = re.findall(
            r"pip install /autograder/source/(\S+)", archive.read("setup.sh").decode()
        )
        assert "pscpred/registry.txt" in ZipFile(archive.open(wheel)).namelist()
        assert b"pscpred" not in archive.read("environment.yml")


@needs_otter
def test_otter_alone_grades_a_renamed_solution(built, plain_install, tmp_path, monkeypatch):
    """Gradescope keeps the uploaded name, so the cell that opens the notebook by name fails."""
    from otter.api import grade_submission

    monkeypatch.setenv("PATH", os.environ["PATH"])  # otter adds to it
    renamed = shutil.copy(built / "solutions" / "4-leak.ipynb", tmp_path / "mine.ipynb")
    autograder = built / "autograders" / "4-leak.zip"
    assert grade_submission(str(renamed), str(autograder), quiet=True).total == 20


@needs_otter
def test_every_file_gets_a_row(built, plain_install, tmp_path, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_SETTING", "1")
    solution = read(built / "solutions" / "4-leak.ipynb")
    solution["metadata"]["kernelspec"]["name"] = "only-on-my-laptop"
    (exposed,) = [cell for cell in solution["cells"] if cell["source"].startswith("def exposed")]
    untidy = """import os
assert "INSTRUCTORS_SETTING" not in os.environ
open("litter.txt", "w").close()
raise ValueError("a slip\\nof the pen")"""
    monkeypatch.chdir(tmp_path)
    write(Path("Zoë", "answers (1).ipynb"), solution, [code("SEED = 0"), code(untidy), exposed])
    write(Path("=1+1.ipynb"), solution, [code("import os; os._exit(1)")])
    write(Path(".ipynb_checkpoints", "old.ipynb"), solution, [])
    write(Path("blank.ipynb"), {**solution, "metadata": {}}, [])
    unreadable = {"empty.ipynb": b"", "list.ipynb": b"[]", "007.pdf": b"%PDF\xff"}
    for name, content in {**unreadable, "marks.csv": b"from an earlier run"}.items():
        Path(name).write_bytes(content)

    rows = grade("4-leak", tmp_path, built)
    assert {name: (row["status"], row["score"]) for name, row in rows.items()} == {
        "'=1+1.ipynb": ("crashed", ""),
        "Zoë/answers (1).ipynb": ("graded with errors", "3"),
        "blank.ipynb": ("wrong assignment", ""),
        **dict.fromkeys(unreadable, ("not a notebook", "")),
    }
    partial = rows["Zoë/answers (1).ipynb"]
    assert [partial[key] for key in ("q3", "q4", "note")] == [
        "0",
        "3",
        "ValueError: a slip of the pen",
    ]
    assert not list(tmp_path.rglob("litter.txt"))


@needs_otter
def test_a_hang_is_stopped_and_the_rest_are_graded(built, plain_install, tmp_path):
    import psutil

    record = tmp_path / "kernel.txt"
    hang = f"""import os, pathlib, time
pathlib.Path({str(record)!r}).write_text(str(os.getpid()) + " " + os.getcwd())
time.sleep(600)"""
    copy = read(built / "student" / "1-audit.ipynb")
    write(tmp_path / "in" / "a.ipynb", copy, [code(hang)])
    write(tmp_path / "in" / "b.ipynb", copy, [code("pass")])

    rows = grade("1-audit", tmp_path / "in", built, "--time-limit", 30)
    assert [(row["status"], row["score"]) for row in rows.values()] == [
        ("timed out", ""),
        ("graded", "0"),
    ]
    pid, folder = record.read_text().split(" ", 1)
    assert not Path(folder).exists()
    assert not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == "zombie"


@needs_otter
@pytest.mark.parametrize(
    ("folder", "options", "message"),
    [
        ("empty", [], "holds no submissions"),
        ("in", ["--build", "empty"], "run `make coursework`"),
        ("in", ["--output", "in/1-audit.ipynb"], "would overwrite the notebook"),
        ("in", ["--output", "nowhere/marks.csv"], "No such file"),
    ],
)
def test_a_wrong_command_is_explained(folder, options, message, built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    shutil.copytree(PUBLISHED, "in")
    run = command("grade", "1-audit", folder, "--build", built, "--output", "marks.csv", *options)
    assert run.exit_code == 1 and message in run.output
    assert not Path("marks.csv").exists()
