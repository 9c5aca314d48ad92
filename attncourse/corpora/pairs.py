"""Sentence pairs, and the rule that deals them into train, dev and test."""

import hashlib
import re
from dataclasses import dataclass, field

from attncourse.errors import unknown_name

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence and its translation. `links`, where known, holds (target word, source word) positions."""

    source: str
    target: str
    links: tuple[tuple[int, int], ...] = ()

    @property
    def length(self) -> int:
        """Words in the source."""
        return len(self.source.split())


@dataclass(frozen=True)
class Corpus:
    """Cleaned pairs by split, with a count of the rows that were read and of those dropped for each reason."""

    name: str
    credit: str
    splits: dict[str, list[Pair]]
    read: dict[str, int]
    dropped: dict[str, int] = field(default_factory=dict)

    def pairs(self, split: str) -> list[Pair]:
        """The pairs of `train`, `dev`, `test` or `all`."""
        if split == "all":
            return [pair for name in SPLITS for pair in self.splits[name]]
        if split not in SPLITS:
            raise unknown_name("split", split, (*SPLITS, "all"))
        return self.splits[split]


def split_of(source: str) -> str:
    """Choose a split from the English words alone, so a sentence stays put whatever its punctuation or translation."""
    return split_by_key(" ".join(re.findall("[a-z0-9]+", re.sub("['’]", "", source.lower()))))


def split_by_key(key: str) -> str:
    lot = int.from_bytes(hashlib.sha256(key.encode()).digest()) % 100
    return "test" if lot < 5 else "dev" if lot < 9 else "train"
