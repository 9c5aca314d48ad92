"""One row for each student and exercise, as text or as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from attncourse.errors import CourseError
from attncourse.exercises.definitions import Exercise
from attncourse.exercises.result import NOT_STARTED, PASSED
from attncourse.grading.grader import Marked

MISSING, UNREADABLE = "missing", "unreadable"
# What a spreadsheet would take for a formula, or would change into a number or a date.
_NOT_PLAIN = re.compile(r"\s*[=+\-@＝＋－＠]|(0\d+|\d{12,}|\d+[-/.:eE][\d\-/.:]+)$")


class Row(NamedTuple):
    student: str
    exercise: str
    chapter: int | str
    status: str
    passed: int
    message: str
    file: str
    notes: str  # what went wrong in the notebook's cells


def rows_of(marks: Sequence[Marked], known: Mapping[str, Exercise]) -> Iterator[Row]:
    """Every student gets a row for every exercise that anyone handed in."""
    handed_in = {name for marked in marks for name in marked.results}
    names = [*(name for name in known if name in handed_in), *sorted(handed_in - known.keys())]
    for student in sorted({marked.submission.student for marked in marks}):
        own = [marked for marked in marks if marked.submission.student == student]
        unread = next((marked.submission for marked in own if marked.submission.problem), None)
        for name in names or [""]:
            start = student, name, known[name].chapter if name in known else ""
            if marked := next((marked for marked in own if name in marked.results), None):
                result, file, notes = marked.results[name], str(marked.submission.path), " ".join(marked.problems)
                message = " ".join(result.message.partition("\n\n")[0].removeprefix(f"{name}: ").split())
                yield Row(*start, result.status, int(result.passed), message, file, notes[:1000])
            elif unread:
                yield Row(*start, UNREADABLE, 0, unread.problem, str(unread.path), "")
            else:
                yield Row(*start, MISSING, 0, "", "", "")


def summary(rows: Sequence[Row]) -> Iterator[str]:
    """A line for each student. With only a few, as when a learner has a second copy, the details are given too."""
    few = len({row.student for row in rows}) <= 3
    for student, group in groupby(rows, key=lambda row: row.student):
        own = list(group)
        handed_in = [row for row in own if row.status not in (MISSING, UNREADABLE)]
        for chapter, same_chapter in groupby(handed_in if few else [], key=lambda row: row.chapter):
            begun = list(same_chapter)
            yield f"Chapter {chapter}: {_count(begun)}" if chapter else f"Other exercises: {_count(begun)}"
            if any(row.status != NOT_STARTED for row in begun):
                for row in begun:
                    yield f"  {row.exercise}: {row.status if row.status in (PASSED, NOT_STARTED) else row.message}"
        yield f"{student}: {_count(own)}"


def printable(text: object) -> str:
    return "".join(character if character.isprintable() else "?" for character in str(text))


def _count(rows: Sequence[Row]) -> str:
    statuses = [row.status for row in rows if not row.passed]
    others = ", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
    return f"{len(rows) - len(statuses)} of {len(rows)} passed" + (f" ({others})" if others else "")


def check_destination(path: Path) -> None:
    """An earlier report may be replaced, and nothing else."""
    if not path.parent.is_dir() or path.is_dir():
        raise CourseError(f"Cannot write {path}. Name a file in a folder that exists.")
    if path.is_file() and path.stat().st_size:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.readline(200).strip() != ",".join(Row._fields):
                raise CourseError(f"{path} exists and is not a report of ours, so it is kept. Name a new file.")


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    text = io.StringIO()
    cells = [[f"'{cell}" if _NOT_PLAIN.match(str(cell)) else printable(cell) for cell in row] for row in rows]
    csv.writer(text).writerows([Row._fields, *cells])
    path.write_bytes(text.getvalue().encode("utf-8-sig", errors="replace"))  # Excel needs the mark to read UTF-8
