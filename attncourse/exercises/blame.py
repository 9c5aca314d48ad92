"""Find the line of the learner's code at which something went wrong."""

import inspect
import linecache
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from attncourse.exercises.attempts import plain


def function_of(answer: Any) -> Any:
    """The function that holds an answer's code, even if it is a module or is wrapped."""
    inner = getattr(answer, "forward", None) or getattr(answer, "func", answer)
    return inspect.unwrap(inner if inspect.isroutine(inner) else type(inner).__call__)


def line_of_error(answer: Any, error: BaseException) -> str:
    """The innermost line of the traceback that is the learner's own, and not a library's."""
    lines = [_quote(frame, number) for frame, number in traceback.walk_tb(error.__traceback__) if _own(answer, frame)]
    return lines[-1] if lines else ""


def line_where(answer: Any, run: Callable[[], object], gone_wrong: Callable[[FrameType], bool]) -> str:
    """Run again, a line at a time. Blame the first line after which `gone_wrong` holds, or else the last."""
    last, blamed = "", ""

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal last, blamed
        if blamed or not _own(answer, frame):
            return None
        if event in ("line", "return"):
            blamed = last if gone_wrong(frame) else ""
            last = _quote(frame, frame.f_lineno)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        run()
    finally:
        sys.settrace(before)
    return blamed or last


def holds_nan(frame: FrameType) -> bool:
    """Minus infinity does not count: it is how scores are masked."""
    arrays = (plain(value) for value in frame.f_locals.values() if hasattr(value, "dtype"))
    floats = (array for array in arrays if isinstance(array, np.ndarray) and array.dtype.kind == "f")
    return any(np.isnan(array).any() or np.isposinf(array).any() for array in floats)


def _own(answer: Any, frame: FrameType) -> bool:
    return frame.f_globals is getattr(function_of(answer), "__globals__", None)


def _quote(frame: FrameType, number: int) -> str:
    code = linecache.getline(frame.f_code.co_filename, number).strip()
    return f"Look at line {number}, in {frame.f_code.co_name}" + (f":  {code}" if code else ".")
