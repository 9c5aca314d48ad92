"""Every Hindi word of the `commands` grammar, with its romanisation, meaning and gender (lexicon.tsv)."""

import csv
from importlib.resources import files
from typing import NamedTuple


class Word(NamedTuple):
    """One row of the lexicon.

    `form` is what agreement goes by: m (masculine singular), f (feminine), or p (masculine, and either plural or
    before a postposition). `kinds` lists the slots of the grammar that a noun can fill.
    """

    hindi: str
    roman: str
    english: str
    form: str
    kinds: str


_TABLE = files(__package__).joinpath("lexicon.tsv").read_text(encoding="utf-8")
WORDS = {row["hindi"]: Word(**row) for row in csv.DictReader(_TABLE.splitlines(), delimiter="\t")}
_MODIFIERS = {(word.english, form): word.hindi for word in WORDS.values() if not word.kinds for form in word.form}
# The adjective "light" is glossed "mild", so that a reader can tell it from the lamp.
_MEANINGS = {h: "mild" if w.english == "light" and not w.kinds else w.english for h, w in WORDS.items()}


def of_kind(kind: str) -> list[Word]:
    return [word for word in WORDS.values() if kind in word.kinds.split()]


def agreeing(english: str, noun: Word) -> str:
    """The Hindi for an adjective, a possessive or "of", in the form that agrees with `noun`."""
    return _MODIFIERS[english, noun.form]


def romanise(hindi: str) -> str:
    """Spell Hindi words in Latin letters. A word outside the lexicon stays as it is."""
    return " ".join(WORDS[word].roman if word in WORDS else word for word in hindi.split())


def gloss(hindi: str) -> str:
    """Give each Hindi word's meaning, in Hindi order. A word outside the lexicon stays as it is."""
    return " ".join(_MEANINGS.get(word, word) for word in hindi.split())


def label(hindi: str) -> str:
    """A word or phrase for a reader of no Hindi, such as "बंद band (shut)", if the lexicon has it."""
    return hindi if romanise(hindi) == hindi else f"{hindi} {romanise(hindi)} ({gloss(hindi)})"
