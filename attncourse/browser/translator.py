"""Greedy translation with the NumPy models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from attncourse.browser import forward
from attncourse.browser.pieces import END, Pieces
from attncourse.corpora.text import check_sentence, normalise, words_of


class PageTranslator:
    def __init__(self, card: Mapping[str, Any], weights: bytes, pieces: Sequence[str]) -> None:
        self.design, self.known = card["design"], set(card["source_words"].split())
        self.weights, self.pieces = forward.Weights(weights), Pieces(pieces)

    def translate(self, text: str) -> dict[str, Any]:
        """`maps` has a table (heads, queries, keys) for each attention, such as "cross 2" for the third layer's."""
        check_sentence(text)
        source, P = self.pieces.encode(text), self.weights
        maps: forward.Maps = {}
        written: list[int] = []
        run = forward.transformer if self.design["arch"] == "transformer" else forward.recurrent
        decoder = run(P, self.design, source, maps)
        while source and len(written) < 2 * len(source) + 10:
            logits = P["embedding.weight"] @ (decoder.send(written[-1]) if written else next(decoder)) + P["word_bias"]
            if (token := END + int(logits[END:].argmax())) == END:
                break
            written.append(token)
        return {
            "translation": self.pieces.decode(written),
            "source_tokens": self.pieces.tokens(source),
            "target_tokens": self.pieces.tokens(written),
            "unknown": [word for word in dict.fromkeys(words_of(normalise(text))) if word not in self.known],
            "maps": {kind: _table(rows if "encoder" in kind else rows[: len(written)]) for kind, rows in maps.items()},
        }


def _table(rows: Sequence[forward.Array]) -> Any:
    """A causal row stops at its own place, so fill it out with zeros."""
    filled = [np.pad(row, [(0, 0), (0, rows[-1].shape[1] - row.shape[1])]) for row in rows]
    return np.stack(filled, axis=1).astype(float).round(3).tolist() if rows else []
