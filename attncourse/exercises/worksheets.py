"""Turn a sheet of exercises into a notebook. The course's own worksheets are also pages of the book."""

import json
import textwrap
from typing import Any

from attncourse.exercises.attempts import Bench
from attncourse.exercises.checker import reference
from attncourse.exercises.definitions import KINDS, NUMPY_IMPORTS, TORCH_IMPORTS, Exercise, Question, Sheet
from attncourse.exercises.result import shown

FORMAT = 1
Cell = dict[str, Any]
_HOW = (
    "Run the cell of imports, write each answer in its cell, and run it. Then run the `check` below it, which tries "
    "your code on fresh random inputs and says what is wrong. Open the hints one at a time."
)


def worksheet(sheet: Sheet, *, answers: bool = True, private_file: str = "") -> str:
    """The notebook, as JSON. Without `answers` it has no solution or feedback, and a worked example for `check`."""
    minutes, chapter = sum(exercise.minutes for exercise in sheet.exercises), f"../{sheet.name}.ipynb"
    opening = f"Allow about {minutes} minutes for the code."
    opening += "" if private_file else f" You need only [chapter {sheet.chapter}]({chapter}) and those before it."
    cells = [_text(f"# {sheet.title}", opening)]
    if sheet.questions:
        lead = "Decide on an answer, and then open it." if answers else ""
        cells += [_text("## Questions", lead), *(_question(question, answers) for question in sheet.questions)]
    imports = TORCH_IMPORTS if any(exercise.torch for exercise in sheet.exercises) else NUMPY_IMPORTS
    imports += "\nfrom attncourse.exercises import check\n" if answers else ""
    cells += [_text("## Code", _HOW if answers else ""), _code(f"{imports}\n\n{sheet.given}", "setup")]
    for number, exercise in enumerate(sheet.exercises, start=1):
        cells += _exercise(number, exercise, answers, private_file)
    names = [exercise.name for exercise in sheet.exercises]
    metadata = {
        "attncourse": {"format": FORMAT, "worksheet": sheet.name, "exercises": names},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    cells = [cell | {"id": f"c{number:02}"} for number, cell in enumerate(cells)]
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _exercise(number: int, exercise: Exercise, answers: bool, private_file: str) -> list[Cell]:
    about = f"*{KINDS[exercise.kind]}. {'torch' if exercise.torch else 'NumPy'}, about {exercise.minutes} minutes.*"
    cells = [_text(f"### {number}. {exercise.title}", about, exercise.task)]
    cells.append(_code(exercise.stub, "answer", f"exercise-{exercise.name}", *["torch"] * exercise.torch))
    folds = [_fold(f"Hint {n}", hint) for n, hint in enumerate(exercise.hints, start=1)]
    if not answers:
        return [*cells, _text(_example(exercise), *folds)]
    call = f'check("{exercise.name}", {exercise.symbol}{f", exercises={private_file!r}" if private_file else ""})'
    cells.append(_code(call, "check"))
    if exercise.measure:
        measure = textwrap.indent(exercise.measure, "    ")
        cells.append(_code(f"# Once your answer passes, this uses it.\nif {call}.passed:\n{measure}", "measure"))
    solution = _fold("Solution", f"```python\n{exercise.solution.strip()}\n```\n\n{exercise.explanation}")
    return [*cells, _text(*folds, solution)]


def _example(exercise: Exercise) -> str:
    if exercise.build:
        return ""
    bench = Bench(exercise)
    cases, expected = reference(bench, seed=0)
    case, value = cases[len(cases) // 3], expected[len(cases) // 3]
    lines = [shown(item, f"{name} = ") for name, item in zip(bench.argument_names(case), case.arguments, strict=False)]
    lines += ["gives", *map(shown, value if isinstance(value, tuple) else [value])]
    return "For example:\n\n```text\n" + "\n".join(lines) + "\n```"


def _question(question: Question, answers: bool) -> Cell:
    if not answers:
        return _text(f"**{question.ask}**", "\n".join(f"- {choice}" for choice, _ in question.choices))
    folds = [
        _fold(choice, f"**{'Yes' if number == question.right else 'No'}.** {feedback}", "choice")
        for number, (choice, feedback) in enumerate(question.choices, start=1)
    ]
    return _text(f"**{question.ask}**", *folds)


def _fold(summary: str, body: str, kind: str = "help") -> str:
    safe = summary.replace("&", "&amp;").replace("<", "&lt;")
    return f'<details class="{kind}">\n<summary>{safe}</summary>\n\n{body.strip()}\n\n</details>'


def _text(*paragraphs: str) -> Cell:
    source = "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph)
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def _code(source: str, *tags: str) -> Cell:
    lines = source.strip().splitlines(keepends=True)
    return {"cell_type": "code", "execution_count": None, "metadata": {"tags": tags}, "outputs": [], "source": lines}
