"""What the package raises when the input, not the code, is at fault."""

from collections.abc import Iterable
from difflib import get_close_matches


class CourseError(ValueError):
    """A mistake in the input. The message names the cause and the cure."""


class NotAvailable(CourseError):
    """An optional package or a download is missing."""

    def _render_traceback_(self) -> list[str]:  # a notebook shows this, in place of a traceback
        return [str(self)]


class UnknownWordsWarning(UserWarning):
    """A sentence holds words that the model never met in training."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> CourseError:
    """The error for a name that is not on a list, with the nearest name as a suggestion."""
    names = list(known)
    guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, names, n=1))
    return CourseError(f"There is no {kind} called {name!r}.{guess} Choose from: {', '.join(names)}.")
