"""The process in which one notebook runs. It logs each step before taking it, so that a step can be blamed."""

import ast
import contextlib
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import attncourse.exercises
from attncourse.exercises import catalogue
from attncourse.exercises.checker import judge
from attncourse.exercises.definitions import remember
from attncourse.exercises.result import FAILED, NOT_STARTED, Result

MOST_MEMORY = 4 * 2**30  # bytes


def stored(value: Any) -> Any:
    """An array or a tuple of them, for JSON."""
    if isinstance(value, tuple):
        return [stored(part) for part in value]
    return {"dtype": str(value.dtype), "shape": value.shape, "data": value.tolist()}


def _python(cell: str) -> ast.Module:
    cell = re.sub(r"\A(\s*)%%(time|capture|prun).*", r"\1", cell)  # these only wrap the cell's code
    try:
        return ast.parse(cell)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        return ast.parse(TransformerManager().transform_cell(cell))


def _run_cells(job: dict[str, Any], names: dict[str, Any], log: Callable[..., None]) -> None:
    """A statement that fails costs only itself, and bad syntax only its cell."""
    for number, cell in enumerate(job["cells"], start=1):
        try:
            statements = _python(cell).body
        except (SyntaxError, ValueError, RecursionError) as error:
            log(problem=f"Cell {number} has a syntax error: {getattr(error, 'msg', error)}.")
            continue
        for statement in statements:
            if (step := f"Cell {number}, line {statement.lineno},") not in job["skip"]:
                log(step=step)
                try:
                    exec(compile(ast.Module([statement], []), remember(cell), "exec"), names)
                except BaseException as error:
                    log(problem=f"{step} raised {type(error).__name__}: {str(error)[:200]}")


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_bytes())
    known, file = catalogue.exercises(job["private"]), Path(sys.argv[2]).open("a", encoding="utf-8")  # noqa: SIM115

    def log(**event: Any) -> None:
        print(json.dumps(event), file=file, flush=True)

    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    if any("torch" in cell for cell in job["cells"]):
        import torch  # noqa: F401 (slow, and not to be counted against the student)

    names: dict[str, Any] = {"__name__": "__main__", "get_ipython": MagicMock(), "display": print}
    renamed: dict[str, Any] = {}

    def note(name: str, answer: Any, **_: Any) -> Result:
        """The notebook's own checks are not run. They only show which function is meant as the answer."""
        renamed.pop(name, None)
        if name in known and callable(answer) and answer is not names.get(known[name].symbol):
            renamed[name] = answer
        return Result(NOT_STARTED, "")

    attncourse.exercises.check = note
    _run_cells(job, names, log)
    for name in job["exercises"]:
        log(step=name)
        if (answer := renamed.get(name, names.get(known[name].symbol))) is None:
            log(exercise=name, status=FAILED, message=f"{name}: the notebook does not define {known[name].symbol}.")
            continue
        result, outcomes = judge(known[name], answer, job["seed"])
        values = [stored(outcome.value) for outcome in outcomes] if result.passed else []
        log(exercise=name, status=result.status, message=result.message, values=values)


if __name__ == "__main__":
    main()
