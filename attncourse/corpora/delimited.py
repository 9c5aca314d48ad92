"""Cut lines into cells, finding out what separates them and whether quotation marks are part of the text."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from attncourse.errors import CourseError

Cells = list[str]


def rows_of(lines: Sequence[str], path: Path) -> list[Cells]:
    """The table's rows, with each cell stripped of surrounding space."""
    separator = _separator([line[:10_000] for line in lines[:2000] if line.strip()][:500], path)
    if not any('"' in line for line in lines):
        rows = [line.split(separator) for line in lines]
    elif separator == "\t":
        rows = _tabbed(lines)
    else:  # if one stray quotation mark would swallow the rows after it, take each line alone
        rows = _quoted(lines, separator) or [_alone(line, separator) for line in lines]
    for row in rows:
        row[:] = map(str.strip, row)
    return rows


def _separator(sample: Sequence[str], path: Path) -> str:
    def regularity(separator: str) -> float:
        rows = _quoted(sample, separator) or [_alone(line, separator) for line in sample]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0) / len(rows)

    if stated := re.fullmatch(r'"?sep=(.)"?', sample[0]):  # a line that Excel reads
        return stated[1]
    if 2 * sum("\t" in line.strip() for line in sample) >= len(sample):
        return "\t"
    best = max("\t;|,", key=regularity)  # in a tie, the one that is rarer in prose
    if regularity(best) < 0.5:
        raise CourseError(
            f"{path} has no columns: most lines lack a tab, comma or semicolon between a sentence and its translation. "
            "If the translations are in another file, name both files."
        )
    return best


def _quoted(lines: Sequence[str], separator: str) -> list[Cells] | None:
    """The rows as a spreadsheet reads them, or None if the quotation marks break its rules."""
    ended = (f"{line.strip(' ')}\n" for line in lines)
    try:
        return list(csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _alone(line: str, separator: str) -> Cells:
    if rows := _quoted([line], separator):
        return rows[0]
    padded = re.sub(f'" +(?={re.escape(separator)})', '"', line)  # a space between a closing mark and the separator
    return (_quoted([padded], separator) or [line.split(separator)])[0]


def _tabbed(lines: Sequence[str]) -> list[Cells]:
    """Most tab-separated corpora quote nothing, though a sentence may begin with ". Spreadsheets do quote."""
    plain = [line.split("\t") for line in lines]
    quoted = _quoted(lines, "\t")
    bare = any('"' in cell.strip().strip('"').replace('""', "") for row in plain for cell in row)
    if quoted is None or bare:
        return plain
    below_the_title = dropwhile(lambda row: len(row) == 1 and row[0].count('"') % 2 == 0, plain)
    regular = len({len(row) for row in below_the_title if any(row)}) == 1
    return plain if regular and len(quoted) < len(plain) else quoted
