"""What the worker calls. Each function returns something that JSON can carry."""

import contextlib
import io
import json
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from attncourse import CourseError
from attncourse.browser.translator import PageTranslator
from attncourse.corpora.lexicon import label
from attncourse.exercises import catalogue, check
from attncourse.exercises.result import FAILED, Result


@cache
def model(name: str) -> PageTranslator:
    card = json.loads(Path(f"{name}.json").read_bytes())
    return PageTranslator(card, Path(f"{name}.safetensors").read_bytes(), card["pieces"])


def translate(text: str, names: list[str]) -> dict[str, Any]:
    results = {name: model(name).translate(text) for name in names}
    return {name: result | {"labels": list(map(label, result["target_tokens"]))} for name, result in results.items()}


def try_answer(name: str, code: str) -> dict[str, str]:
    exercise, printed = catalogue.find(name), io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            names = exercise.run(code)
            if exercise.symbol not in names:
                raise NameError(f"the code must define {exercise.symbol}")
            if result := check(name, names[exercise.symbol]):
                exec(exercise.measure, names)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if "<cell" in frame.filename]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
        what = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        result = Result(FAILED, f"{name}: the code did not run. {what}" + (f"\nLook at line {line}." if line else ""))
    return {"status": result.status, "message": result.message, "printed": printed.getvalue()[:5000]}


def call(request: str) -> str:
    function, *arguments = json.loads(request)
    try:
        return json.dumps({"value": (translate if function == "translate" else try_answer)(*arguments)})
    except CourseError as error:
        return json.dumps({"error": str(error)})
