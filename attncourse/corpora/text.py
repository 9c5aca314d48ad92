"""From bytes to clean text, without harming Devanagari."""

import codecs
import unicodedata
from collections.abc import Iterator
from typing import BinaryIO

from attncourse.errors import CourseError

_PLAIN = str.maketrans("‘’‚“”„", "'''\"\"\"", "\ufeff\u200b\u00ad")  # straight quotes; no invisible spacing marks
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
LONGEST_LINE = 2**20  # bytes


def normalise(text: str) -> str:
    """Lower case, straight quotes, single spaces, and one Unicode spelling (NFC) for each letter."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_PLAIN).lower()).split())


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")


def words_of(text: str) -> list[str]:
    """The words of a normalised text, without punctuation. (`\\w+` would cut Hindi words at every vowel sign.)"""
    spaced = "".join(" " if is_punctuation(character) and character != "'" else character for character in text)
    return [word for part in spaced.split() if (word := part.strip("'"))]


def decode(data: bytes) -> str:
    """Read bytes as editors save them: UTF-16 with its mark, UTF-8 with or without one, or else Windows-1252."""
    if data.startswith(_UTF16_MARKS):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Decode a stream's lines as they arrive, whichever way they end."""
    while data := stream.readline(LONGEST_LINE):
        if data.startswith(_UTF16_MARKS):  # its line ends are two bytes, so it cannot be cut before decoding
            data += stream.read()
        elif len(data) == LONGEST_LINE:
            raise CourseError(f"A line is over {LONGEST_LINE >> 20} MB long. Give one sentence on each line.")
        yield from decode(data).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
