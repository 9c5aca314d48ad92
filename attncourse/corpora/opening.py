"""From a user's file to its lines, or to a quick word on why it has none."""

import codecs
import re
from pathlib import Path

from attncourse.corpora.text import decode
from attncourse.errors import CourseError

MOST_PAIRS = 1_000_000
LARGEST_FILE = 500 * 10**6  # bytes
_SPARE_LINES = 100  # for a title and a header
_EXPORT = "Save it as CSV or tab-separated text, and name that file."
_ARCHIVE = re.compile(
    rb"PK\x03\x04|PK\x05\x06|\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar", re.S
)
_MARKUP = re.compile(r'\s*(<\?xml|<!doctype|<html|<tmx|\{\\rtf|\{\s*"[^"]*"\s*:|\[\s*(\{|\[\s*"))', re.I)


def lines_of(path: Path) -> list[str]:
    """The file's lines, without their endings, and without blank lines at the end."""
    if path.is_dir():
        raise CourseError(f"{path} is a folder. Name a table of sentence pairs, or two line-aligned files.")
    with path.open("rb") as file:
        data = b"" if path.stat().st_size > LARGEST_FILE else file.read(4096)
        _check_kind(path, data)
        data += file.read(LARGEST_FILE) if data else b""
    if max(len(data), path.stat().st_size) > LARGEST_FILE:
        raise CourseError(f"{path} is over the limit of {LARGEST_FILE // 10**6} MB. Train on a part of it.")
    text = decode(data).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n \x1a")
    if not text.strip():
        raise CourseError(f"{path} is empty. Name a file that has a sentence on each line.")
    if _MARKUP.match(text[:4096]):
        raise CourseError(f"{path} is JSON, XML or rich text, not a table. {_EXPORT}")
    most = MOST_PAIRS + _SPARE_LINES
    if text.count("\n") > most and any(count > most for count, _ in enumerate(re.finditer(r"\S.*", text))):
        raise too_many(path)
    return text.split("\n")


def too_many(path: Path) -> CourseError:
    return CourseError(f"{path} has more than {MOST_PAIRS:,} rows, which is the limit. Train on a part of it.")


def _check_kind(path: Path, start: bytes) -> None:
    zipped = start.startswith(b"PK\x03\x04")
    office = any(mark in start for mark in (b"[Content_Types].xml", b"xl/", b"docProps/", b"opendocument"))
    if (zipped and (office or path.suffix.lower() in (".xlsx", ".ods"))) or start.startswith(b"\xd0\xcf\x11\xe0"):
        raise CourseError(f"{path} is a workbook or an office document, not text. {_EXPORT}")
    if _ARCHIVE.match(start):
        raise CourseError(f"{path} is an archive. Unpack it, and name the text file inside.")
    text = decode(start)
    odd = len(re.findall("[\0-\x08\x0e-\x19]", text))
    if start.startswith(b"%PDF") or odd > 1 + len(text) / 100 and not start.startswith(codecs.BOM_UTF8):
        raise CourseError(f"{path} is a binary file, not text. {_EXPORT}")
