"""A user's own corpus: one table, or two files whose lines match."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from attncourse.corpora import columns as table_columns
from attncourse.corpora import delimited
from attncourse.corpora.opening import MOST_PAIRS, lines_of, too_many
from attncourse.corpora.pairs import SPLITS, Corpus, Pair, split_by_key
from attncourse.corpora.text import MOST_CHARACTERS, MOST_WORDS, normalise, words_of
from attncourse.errors import CourseError

CREDIT = "Supplied by the user."
Row = tuple[str, str] | str  # a source and a target, or the reason to drop the row
EMPTY, HEADING = "an empty row", "a title or header"


def read(paths: Sequence[Path], columns: Sequence[int | str] | None = None) -> Corpus:
    """Clean and split the pairs, and count each dropped row under its reason."""
    name = " and ".join(path.name for path in paths)
    if len(paths) == 2 and columns:
        raise CourseError("--columns picks columns of one table. Leave it out for two line-aligned files.")
    kept, dropped = _cleaned(_table(paths[0], columns) if len(paths) == 1 else _aligned(*paths))
    if not kept:
        reasons = "; ".join(f"{count:,} for {reason}" for reason, count in dropped.items())
        raise CourseError(
            f"{name} holds no pairs (rows dropped: {reasons}). Give a sentence and its translation a row."
        )
    splits = _dealt(kept)
    if 2 * len(splits["train"]) < len(kept):  # the file is itself a dev or test split, made by the same rule
        splits = _dealt(kept, salt="again ")
    return Corpus(name, CREDIT, splits, {"rows": len(kept) + dropped.total()}, dict(dropped))


def _dealt(pairs: Iterable[Pair], salt: str = "") -> dict[str, list[Pair]]:
    splits: dict[str, list[Pair]] = {split: [] for split in SPLITS}
    for pair in pairs:
        splits[split_by_key(salt + " ".join(words_of(pair.source.replace("'", ""))))].append(pair)
    return splits


def _cleaned(rows: Iterable[Row]) -> tuple[dict[Pair, None], Counter[str]]:
    kept: dict[Pair, None] = {}
    dropped: Counter[str] = Counter()
    for row in rows:
        if isinstance(row, str):
            dropped[row] += 1
        elif reason := _fault(pair := Pair(_clean(row[0]), _clean(row[1]))) or ("repeated" if pair in kept else None):
            dropped[reason] += 1
        else:
            kept[pair] = None
    return kept, dropped


def _clean(text: str) -> str:
    return normalise(text.rstrip("\0"))  # exports of fixed width pad with NUL


def _fault(pair: Pair) -> str | None:
    if not (pair.source and pair.target):
        return "an empty side" if pair.source or pair.target else EMPTY
    for side in (pair.source, pair.target):
        if "\ufffd" in side or "\0" in side:
            return "bytes that are not text"
        if len(side) > MOST_CHARACTERS or side.count(" ") >= MOST_WORDS:
            return f"a side of over {MOST_WORDS} words or {MOST_CHARACTERS:,} characters"
    return None


def _table(path: Path, columns: Sequence[int | str] | None) -> Iterator[Row]:
    rows = delimited.rows_of(lines_of(path), path)
    layout = table_columns.layout_of(rows, columns, path)
    if sum(map(any, rows[layout.first_row :])) > MOST_PAIRS:
        raise too_many(path)
    for number, row in enumerate(rows):
        if not any(row):
            yield EMPTY
        elif number < layout.first_row or row == layout.header:
            yield HEADING
        elif len(row) <= max(layout.source, layout.target) or any(row[layout.width :]):
            yield "too few or too many columns"
        else:
            yield row[layout.source], row[layout.target]


def _aligned(first: Path, second: Path) -> Iterator[Row]:
    sources, targets = lines_of(first), lines_of(second)
    if sum(map(bool, sources)) > MOST_PAIRS:
        raise too_many(first)
    if len(sources) != len(targets):
        filled = [[line for line in lines if line.strip()] for lines in (sources, targets)]
        if len(filled[0]) != len(filled[1]):
            raise CourseError(
                f"{first} has {len(sources):,} lines and {second} has {len(targets):,}. "
                "Make each line of one the translation of the same line of the other."
            )
        yield from [EMPTY] * (max(len(sources), len(targets)) - len(filled[0]))
        sources, targets = filled
    for number, row in enumerate(zip(sources, targets, strict=True)):
        yield HEADING if number == 0 and all(map(table_columns.is_column_name, row)) else row
