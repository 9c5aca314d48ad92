"""The two corpora: `commands`, made by a grammar, and `hindi`, written by people."""

from attncourse.corpora.pairs import SPLITS, Corpus, Pair
from attncourse.errors import unknown_name

__all__ = ["NAMES", "SPLITS", "Corpus", "Pair", "load"]

NAMES = ("commands", "hindi")


def load(name: str) -> Corpus:
    """Read a corpus by name. `hindi` is downloaded on first use, unless ATTNCOURSE_DATA names a copy."""
    if name not in NAMES:
        raise unknown_name("corpus", name, NAMES)
    from attncourse.corpora import commands, hindi  # here, so that `attncourse --help` need not build the grammar

    return commands.load() if name == "commands" else hindi.load()
