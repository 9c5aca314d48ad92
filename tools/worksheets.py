"""Write notebooks/exercises from the exercises' definitions: `python -m tools.worksheets`."""

from attncourse.exercises.catalogue import course_sheets
from attncourse.exercises.worksheets import worksheet
from attncourse.workspace import course_notebooks

if __name__ == "__main__":
    folder = course_notebooks() / "exercises"
    folder.mkdir(exist_ok=True)
    for sheet in course_sheets():
        (folder / f"{sheet.name}.ipynb").write_bytes(worksheet(sheet).encode())
