"""Make a worksheet from an instructor's file, after trying every exercise in it."""

from pathlib import Path

from attncourse.errors import CourseError
from attncourse.exercises import catalogue
from attncourse.exercises.checker import judge
from attncourse.exercises.definitions import Exercise
from attncourse.exercises.worksheets import worksheet


def hand_out(private: Path, folder: Path, *, answers: bool) -> list[Path]:
    """Write the worksheet into `folder`. With `answers`, `check` needs the file too, so a copy goes beside it."""
    catalogue.exercises(private)  # refuses a name that is taken
    sheet = catalogue.read(private)
    for exercise in sheet.exercises:
        _prove(exercise)
    files = {folder / f"{sheet.name}.ipynb": worksheet(sheet, answers=answers, private_file=private.name).encode()}
    files |= {folder / private.name: private.read_bytes()} if answers else {}
    for path, data in files.items():
        if path.exists() and path.read_bytes() != data:
            raise CourseError(f"{path} already exists, and is never overwritten. Delete it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        path.write_bytes(data)
    return list(files)


def _prove(exercise: Exercise) -> None:
    """The solution passes, and every mistake fails."""
    for mistake in (None, *exercise.mistakes):
        what = f"the mistake {mistake.new!r}" if mistake else "the solution"
        try:
            answer = exercise.answer_from(exercise.wrong(mistake) if mistake else exercise.solution)
        except Exception as error:
            raise CourseError(f"In {exercise.name!r}, {what} does not run: {error!r}") from None
        if judge(exercise, answer)[0].passed == bool(mistake):
            verdict = "passes. Add inputs on which it fails" if mistake else "fails. It must not change its inputs"
            raise CourseError(f"In {exercise.name!r}, {what} {verdict}.")
