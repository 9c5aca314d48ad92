"""Find the notebooks under some paths, read their code, and say whose each one is."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from attncourse.corpora.text import decode
from attncourse.errors import CourseError
from attncourse.exercises.definitions import Exercise
from attncourse.exercises.worksheets import FORMAT

LARGEST_FILE = 50 * 10**6  # bytes
_COURSE_FOLDERS = ("exercises", "my-course", "notebooks")
_NO_EXERCISES = "It holds none of the exercises. For an instructor's own, add --exercises FILE."
_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.I)  # some browsers add an ending


@dataclass
class Submission:
    path: Path
    student: str = ""
    worksheet: str = ""
    exercises: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)  # a cell that is not code is empty
    problem: str = ""  # why it cannot be graded


def gather(paths: Sequence[Path], known: Mapping[str, Exercise]) -> list[Submission]:
    """Worksheets, and files that should have been. Chapters, and scratch notebooks beside them, are left out."""
    for path in paths:
        if not path.exists():
            raise CourseError(f"There is no file or folder {path}. Name a worksheet, or a folder that holds some.")
    given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    files = sorted({file for path in given for file in _files(path)})
    read = {file: _read(file, known) for file in files}
    own_folders = {file.parent for file, submission in read.items() if submission is None}  # those with the chapters
    found = [it for it in read.values() if it and not (it.problem == _NO_EXERCISES and it.path.parent in own_folders)]
    if not found:
        raise CourseError(f"There is no worksheet in {', '.join(map(str, paths))}. `attncourse start` makes them.")
    _name_students(found, Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given])))
    return found


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        wanted = (name for name in names if _NOTEBOOK.search(name) or name.lower().endswith(".zip"))
        yield from (Path(folder, name) for name in wanted if not name.startswith("._"))


def _read(path: Path, known: Mapping[str, Exercise]) -> Submission | None:
    try:
        if path.suffix.lower() == ".zip":
            return Submission(path, problem="It is an archive. Unpack it, and grade again.")
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:
            return Submission(path, problem=f"It is not a file of up to {LARGEST_FILE // 10**6} MB. Clear its outputs.")
        notebook = json.loads(decode(path.read_bytes()), strict=False)
        cells = ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in notebook["cells"]]
        ours = notebook.get("metadata", {}).get("attncourse", {})
        if ours.get("format", FORMAT) > FORMAT:
            return Submission(path, problem="It is from a later release. Update attncourse.")
        names, code = [str(name) for name in ours.get("exercises", [])], "\n".join(cells)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Submission(path, problem="It is damaged, or is not a notebook. Ask for it again.")
    if "chapter" in ours:
        return None
    names += [name for name in re.findall(r"""\bcheck\(\s*["'](\w+)["']""", code) if name in known]
    names = names or [name for name, it in known.items() if re.search(rf"^(def|class) {it.symbol}\b", code, re.M)]
    problem = "" if names else _NO_EXERCISES
    return Submission(path, "", str(ours.get("worksheet", "")), list(dict.fromkeys(names)), cells, problem)


def _name_students(found: Sequence[Submission], root: Path) -> None:
    """A student is a folder. Where that would make two copies of an exercise one student's, a student is a file."""
    worksheets = sorted({submission.worksheet for submission in found}, key=len, reverse=True)

    def choices(submission: Submission) -> list[str]:
        relative = submission.path.relative_to(root)
        folders = [part for part in relative.parts[:-1] if part not in _COURSE_FOLDERS]
        stem = _NOTEBOOK.sub("", relative.name)
        own = next((stem.replace(name, "").strip(" _-.") for name in worksheets if name and name in stem), stem)
        by_file = "/".join(filter(None, [*folders, own])) or root.name
        return ["/".join(folders) or by_file, by_file, relative.as_posix()]

    options = {submission.path: choices(submission) for submission in found}
    for _ in range(2):
        copies = Counter((options[each.path][0], name) for each in found for name in each.exercises)
        shared = {student for (student, _), count in copies.items() if count > 1}
        options = {path: names[1:] if names[0] in shared else names for path, names in options.items()}
    for submission in found:
        submission.student = options[submission.path][0]
