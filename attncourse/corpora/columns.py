"""Find where a table's pairs begin, and which two columns hold them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from attncourse.corpora.delimited import Cells
from attncourse.errors import CourseError

_SOURCE, _TARGET = {"source", "src", "input", "original"}, {"target", "tgt", "trg", "output", "translation"}
_OTHER = set(
    "id no index idx row key uuid number attribution licence license credit credits author contributor url link "  # noqa: SIM905
    "note notes comment comments date score split tag tags category domain topic".split()
)
_NAMES = set(
    "sentence sentences text phrase column col field unnamed lang language translated reference "  # noqa: SIM905
    "english hindi french german spanish italian portuguese dutch russian chinese japanese korean arabic turkish "
    "bengali tamil telugu marathi urdu polish swedish anglais français francais deutsch englisch español inglés "
    "en eng hi hin fr fra fre de deu ger es spa it ita pt por nl ru rus zh ja jpn ko ar tr us in "
    "हिंदी हिन्दी अंग्रेज़ी अंग्रेजी".split()
) | (_SOURCE | _TARGET | _OTHER)
_CREDIT = re.compile(r".*(cc[- ]by|cc0|©|https?://|attribution:|\.org\b)", re.I | re.S)
_NOT_A_SENTENCE = re.compile(r"[\W\d_]*$|[!-~]*\d[!-~]*$|" + _CREDIT.pattern, re.I | re.S)


class Layout(NamedTuple):
    width: int
    header: Cells | None
    first_row: int
    source: int
    target: int


def layout_of(rows: Sequence[Cells], wanted: Sequence[int | str] | None, path: Path) -> Layout:
    """`wanted` names the two columns by header, or by number from 1."""
    full = (number for number, row in enumerate(rows) if sum(map(bool, row)) > 1)
    numbers = list(islice(full, 1000))
    if not numbers:
        raise CourseError(f"{path} has no row with two filled columns. Put each translation beside its sentence.")
    width = Counter(len(rows[number]) for number in numbers[::-1]).most_common(1)[0][0]
    sample = {number: (rows[number] + [""] * width)[:width] for number in numbers}
    top = [number for number in numbers[:5] if len(rows[number]) >= width] or numbers[:1]
    body = [row for number, row in sample.items() if number > top[0]]
    # A title that holds a separator can pass for a row. Below one, only a row of known names is the header.
    named = [n for n in top if all(is_column_name(cell, least=3) for cell in sample[n] if cell)]
    at = named[0] if named else top[0] if _is_header(sample[top[0]], body, wanted) else None
    header, first = (None, top[0]) if at is None else (rows[at], at + 1)
    if at is None and len(rows[numbers[0]]) < width and not rows[numbers[0]][0].startswith("#"):
        first = numbers[0] if width > 2 and len(body) < len(sample) - 2 else first
    names = [cell.lower() for cell in (sample[at] if at is not None else [""] * width)]
    body = [row for number, row in sample.items() if number >= first]
    source, target = _picked(wanted, names, path) if wanted else _guessed(names, body, path)
    return Layout(width, header, first, source, target)


def is_column_name(cell: str, least: int = 1) -> bool:
    """Is it made of words such as "english" or "id" alone, and `least` letters long or more?"""
    words = _words(cell)
    known = bool(words) and all(word in _NAMES or len(word) == 1 for word in words)
    return known and (len(cell) >= least or cell.lower() == "id") and cell[-1] not in ".!?।"


def _words(cell: str) -> list[str]:
    return [word for word in re.split(r"[\s\d_\-:#()\[\]/.]+", cell.lower()) if word]


def _is_header(row: Cells, body: Sequence[Cells], wanted: Sequence[int | str] | None) -> bool:
    def differs(column: int) -> bool:  # a word above numbers, or Latin letters above another script
        below = [cells[column] for cells in body if cells[column]]
        if len(below) < 5 or not re.fullmatch(r"[ -~]*[A-Za-z][ -~]*", row[column]):
            return False
        return all(map(str.isdigit, below)) or sum(max(cell) > "\u036f" for cell in below) > 0.95 * len(below)

    names = {name.lower() for name in wanted or () if isinstance(name, str)}
    if names & {cell.lower() for cell in row}:
        return True
    filled = [cell for cell in row if cell]
    if any(cell[-1] in "!?।" or cell.isdigit() or len(cell.split()) > 5 for cell in filled):
        return filled == list(map(str, range(len(filled))))  # pandas numbers columns that have no names
    known = all(map(is_column_name, filled)) or any(is_column_name(cell, least=5) for cell in filled)
    return known or any(map(differs, range(len(row))))


def _picked(wanted: Sequence[int | str], names: Cells, path: Path) -> tuple[int, int]:
    if isinstance(wanted, str) or len(wanted) != 2:
        raise CourseError("Name two columns, the source's and then the target's, as in --columns 1,2.")
    found = []
    for name in (str(item).strip().lower() for item in wanted):
        if name.isdecimal() and 1 <= int(name) <= len(names):
            found.append(int(name) - 1)
        elif name and name in names:
            found.append(names.index(name))
        else:
            headed = f", or one of: {', '.join(filter(None, names))}" if any(names) else ""
            raise CourseError(f"{path} has no column {name!r}. Give --columns a number from 1 to {len(names)}{headed}.")
    if found[0] == found[1]:
        raise CourseError("--columns names one column twice. Name the source's, and then the target's.")
    return found[0], found[1]


def _guessed(names: Cells, body: Sequence[Cells], path: Path) -> tuple[int, int]:
    def holds_sentences(column: int) -> bool:
        cells = [row[column] for row in body if row[column]]
        return not body or sum(not _NOT_A_SENTENCE.match(cell[:200]) for cell in cells) > len(body) / 3

    def is_label(column: int) -> bool:  # by its name, or since it has few values, as a language code has
        few = len({row[column] for row in body}) <= max(1, len(body) / 20)
        return few or bool(_OTHER.intersection(_words(names[column])))

    found = [column for column in range(len(names)) if holds_sentences(column)]
    if len(names) == 2 and not any(all(_CREDIT.match(row[column]) for row in body) for column in (0, 1)):
        found = [0, 1]  # with no other choice, even numbers or codes are a language
    if len(found) > 2:
        found = [column for column in found if not is_label(column)]
    sources, targets = ([c for c in found if role.intersection(_words(names[c]))] for role in (_SOURCE, _TARGET))
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    if len(found) == 2 and (len(names) > 2 or not all(row[0].isdigit() for row in body) or not body):
        return found[0], found[1]
    shown = "; ".join(
        f"{c + 1}: {(names[c] or body[0][c] if body else names[c])[:24]!r}" for c in range(len(names))[:8]
    )
    raise CourseError(
        f"The columns of {path} are ambiguous: it is not clear which two hold the sentences ({shown}).\n"
        "Name the source's and the target's with --columns, as in --columns 1,2."
    )
