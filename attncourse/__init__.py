"""Why self-attention is attention, and why it is called "self": the code behind the course."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from attncourse.errors import CourseError, UnknownWordsWarning

if TYPE_CHECKING:
    from attncourse.attention import attend
    from attncourse.translation.trainer import train
    from attncourse.translation.translator import Translation, Translator

__version__ = "0.1.0"
__all__ = ["CourseError", "Translation", "Translator", "UnknownWordsWarning", "attend", "train"]

# torch takes seconds to import, so the names that need it are fetched on first use.
_NEED_TORCH = {
    "attend": "attncourse.attention",
    "Translation": "attncourse.translation.translator",
    "Translator": "attncourse.translation.translator",
    "train": "attncourse.translation.trainer",
}


def __getattr__(name: str) -> Any:
    if name in _NEED_TORCH:
        return getattr(import_module(_NEED_TORCH[name]), name)
    raise AttributeError(f"module 'attncourse' has no attribute {name!r}")
