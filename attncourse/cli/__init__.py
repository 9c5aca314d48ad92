"""The `attncourse` command. Results go to standard output as UTF-8; all else goes to standard error."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from attncourse.cli.arguments import parser
from attncourse.errors import CourseError, UnknownWordsWarning

_COURSEWORK = ("start", "exercises", "grade")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # a legacy codec cannot write Hindi
    arguments = parser().parse_args(argv)
    actions = import_module(f"attncourse.cli.{'coursework' if arguments.command in _COURSEWORK else 'actions'}")

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", UnknownWordsWarning)
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            getattr(actions, arguments.command)(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`: the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except CourseError as error:
        print(f"attncourse: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"attncourse: Cannot use {error.filename or 'a file'}: {error.strerror or error}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nattncourse: Stopped.", file=sys.stderr)
        return 130
    return 0
