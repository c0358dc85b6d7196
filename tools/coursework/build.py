"""Make each master's student copy, solution and Gradescope autograder."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from hatchling.builders.wheel import WheelBuilder
from nbformat import NotebookNode
from otter.assign import main as otter_assign

from pscpred import InputError
from tools.coursework import ASSIGNMENTS, DEFAULT_SEED, MASTERS, ROOT
from tools.coursework.grade import Autograder, grade_file

# Gradescope unpacks the zip into /autograder/source, and runs setup.sh once to build its image.
_SETUP = """
# pscpred is on no package index, so it travels in this zip
mamba run -n otter-env python -m pip install /autograder/source/{wheel}
mamba run -n otter-env python -m pscpred.downloads
"""


def build(output: Path, seed: int = DEFAULT_SEED, names: Iterable[str] = ASSIGNMENTS) -> None:
    """Fill ``student``, ``solutions`` and ``autograders`` under ``output``. This needs no data."""
    for folder in ("student", "solutions", "autograders"):
        (output / folder).mkdir(parents=True, exist_ok=True)
    (wheel,) = WheelBuilder(str(ROOT)).build(
        directory=str((output / "student").resolve()), versions=["standard"]
    )
    for name in names:
        with TemporaryDirectory() as scratch:
            student, solution, autograder = _assign(name, seed, Path(scratch).resolve())
            _write(student, output / "student" / f"{name}.ipynb")
            _write(solution, output / "solutions" / f"{name}.ipynb")
            _add_package(autograder, Path(wheel), output / "autograders" / f"{name}.zip")


def publish(folder: Path) -> None:
    """Write the student copies alone, at the default seed."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        build(Path(scratch))
        for name in ASSIGNMENTS:
            shutil.copy(Path(scratch, "student", f"{name}.ipynb"), folder)


def run_solution(output: Path, name: str) -> None:
    """Require full marks of a built solution, and store its outputs for whoever marks the prose."""
    path = output / "solutions" / f"{name}.ipynb"
    autograder = Autograder.load(output, name)
    result = grade_file(path, autograder)
    if result.status != "graded" or result.scores != autograder.points:
        raise InputError(
            f"the solution of {name} does not get full marks: "
            f"{result.status} {result.scores} {result.note}"
        )
    solution = nbformat.read(path, as_version=4)
    code = [cell for cell in solution.cells if cell.cell_type == "code"]
    for cell, outputs in zip(code, result.outputs, strict=True):
        if not cell.source.startswith("grader.check"):  # those hold otter's debugging log
            cell.outputs = nbformat.from_dict(outputs)
    nbformat.write(solution, path)


def _seeded(name: str, seed: int) -> NotebookNode:
    master = nbformat.read(MASTERS / f"{name}.ipynb", as_version=4)
    # Otter refuses a notebook whose name differs, so a copy from another seed is noticed.
    for line, replacement in [
        (r"SEED = \d+", f"SEED = {seed}"),
        (f"name: {name}", f"name: {name}, seed {seed}"),
    ]:
        pattern = re.compile(f"^{line}$", re.MULTILINE)
        cells = [cell for cell in master.cells if pattern.search(cell.source)]
        if len(cells) != 1:
            raise InputError(f"the master {name} needs exactly one line like {line!r}")
        cells[0].source = pattern.sub(replacement, cells[0].source)
    return master


def _assign(name: str, seed: int, scratch: Path) -> tuple[Path, Path, Path]:
    master = scratch / f"{name}.ipynb"
    nbformat.write(_seeded(name, seed), master)
    otter_assign(str(master), str(scratch), no_run_tests=True)
    (autograder,) = scratch.glob("autograder/*.zip")
    return scratch / "student" / master.name, scratch / "autograder" / master.name, autograder


def _write(source: Path, target: Path) -> None:
    notebook = nbformat.read(source, as_version=4)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number:02d}"  # otter's ids are random, which would change every build
    nbformat.write(notebook, target)


def _add_package(source: Path, wheel: Path, target: Path) -> None:
    with ZipFile(source) as plain, ZipFile(target, "w", ZIP_DEFLATED) as packed:
        for entry in plain.infolist():
            extra = _SETUP.format(wheel=wheel.name) if entry.filename == "setup.sh" else ""
            packed.writestr(entry, plain.read(entry) + extra.encode())
        packed.write(wheel, wheel.name)
