"""From bytes to clean text, without harming Devanagari."""

import codecs
import unicodedata
from collections.abc import Iterator
from typing import BinaryIO

from attncourse.errors import CourseError

_PLAIN = str.maketrans("‘’‚“”„", "'''\"\"\"", "\ufeff\u200b\u00ad")  # straight quotes; no invisible spacing marks
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
LONGEST_LINE = 2**20  # bytes
MOST_WORDS, MOST_CHARACTERS = 250, 2500  # in a sentence


def normalise(text: str) -> str:
    """Lower case, straight quotes, single spaces, and one Unicode spelling (NFC) for each letter."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_PLAIN).lower()).split())


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")


class _Spaced(dict[int, int]):
    """A table for `str.translate` that turns punctuation, except the apostrophe, into spaces."""

    def __missing__(self, code: int) -> int:
        return self.setdefault(code, ord(" ") if is_punctuation(chr(code)) and chr(code) != "'" else code)


_SPACED = _Spaced()


def words_of(text: str) -> list[str]:
    """The words of a normalised text, without punctuation. (`\\w+` would cut Hindi words at every vowel sign.)"""
    return [word for part in text.translate(_SPACED).split() if (word := part.strip("'"))]


def decode(data: bytes) -> str:
    """Read bytes as editors save them: UTF-8, UTF-16 or UTF-32, or else Windows-1252. A bad byte becomes U+FFFD."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", errors="replace")
    if data.startswith(_UTF16_MARKS):
        return data.decode("utf-16", errors="replace")
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)  # UTF-16 with no mark has zeros on one side
    if max(even, odd) > 10 * min(even, odd) + 4 + len(data[:4096]) / 20:
        return data.decode("utf-16-le" if odd > even else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("utf-8-sig", errors="replace")
    bad, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", errors="ignore"))
    return text if beyond_ascii > 2 * bad else data.decode("cp1252", errors="replace")  # mostly good, it is UTF-8


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Decode a stream's lines as they arrive, whichever way they end."""
    while data := stream.readline(LONGEST_LINE):
        if data.startswith(_UTF16_MARKS):  # its line ends are two bytes, so it cannot be cut before decoding
            data += stream.read()
        elif len(data) == LONGEST_LINE:
            raise CourseError(f"A line is over {LONGEST_LINE >> 20} MB long. Give one sentence on each line.")
        yield from decode(data).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def check_sentence(text: str) -> None:
    if not isinstance(text, str):
        raise CourseError(f"translate takes one sentence as a str, not {type(text).__name__}. Call it once for each.")
    for count, most, unit in ((len(text), MOST_CHARACTERS, "characters"), (len(text.split()), MOST_WORDS, "words")):
        if count > most:
            raise CourseError(f"The sentence has {count:,} {unit}, and the limit is {most:,}. Split it into sentences.")
    if any("\ud800" <= character <= "\udfff" or character == "\0" for character in text):
        raise CourseError("The sentence holds bytes that are not text. Save or type it as UTF-8.")
