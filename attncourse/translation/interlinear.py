"""Hindi from the `commands` grammar, laid out for a reader who has none."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from attncourse.corpora.lexicon import gloss, romanise
from attncourse.figures.tables import Html, marked, text


def interlinear(hindi: str, reference: str | None = None) -> Html:
    """Each word over its romanisation and gloss. Words that depart from `reference` are marked."""
    words = hindi.split()
    right = matching(words, words if reference is None else reference.split())
    columns = []
    for place, word in enumerate(words):
        meaning = text(gloss(word)) if place in right else marked(gloss(word))
        style = "display:inline-block;text-align:center;margin:2px 10px 6px 0;line-height:1.35"
        columns.append(f'<span style="{style}">{text(word)}<br><em>{text(romanise(word))}</em><br>{meaning}</span>')
    return Html(f"<div>{' '.join(columns)}</div>")


def matching(words: Sequence[str], reference: Sequence[str]) -> set[int]:
    blocks = SequenceMatcher(None, words, reference, autojunk=False).get_matching_blocks()
    return {place for start, _, size in blocks for place in range(start, start + size)}
