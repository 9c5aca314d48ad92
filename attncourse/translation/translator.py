"""A trained model and its tokenizer, as one object that takes text and gives text."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from attncourse.attention import Attend
from attncourse.corpora import Pair, lexicon
from attncourse.corpora.text import check_sentence
from attncourse.errors import UnknownWordsWarning
from attncourse.figures import tables
from attncourse.models.building import build
from attncourse.models.design import design_from
from attncourse.models.interface import EncoderDecoder
from attncourse.translation import checkpoints, evaluation
from attncourse.translation.beam import beam_search, check_beam
from attncourse.translation.checkpoints import TOKENIZER
from attncourse.translation.decoding import greedy, weights_of
from attncourse.translation.tokenizer import Tokenizer

DEFAULT_MODEL = "hindi-luong"


@dataclass(frozen=True)
class Translation:
    """One sentence, translated. `weights[i][j]` is on source token j, at the step that wrote target token i."""

    source: str
    translation: str
    source_tokens: list[str]
    target_tokens: list[str]
    weights: list[list[float]] | None

    def __str__(self) -> str:
        return self.translation

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self.source} → {self.translation}")

    def _repr_html_(self) -> str:
        html = tables.paragraph(f"{self.source} → {self.translation}")
        if self.weights:
            html += tables.heat(self.weights, [lexicon.label(t) for t in self.target_tokens], self.source_tokens)
        return html


class Translator:
    """Get one from `Translator.load`."""

    def __init__(self, model: EncoderDecoder, tokenizer: Tokenizer, training: Mapping[str, Any] | None = None) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.training = dict(training or {})  # data, credit, settings and hardware

    @classmethod
    def load(cls, name: str | Path = DEFAULT_MODEL, *, attend: Attend | None = None) -> "Translator":
        """Load a shipped model by name, or a model's folder.

        `attend` is a function with the signature of `attncourse.attend`, which the model then calls in its place.
        A fixed-vector model calls neither.
        """

        def assemble(saved: checkpoints.Checkpoint) -> "Translator":
            tokenizer = Tokenizer(saved.files[TOKENIZER], saved.card["source_words"].split())
            model = saved.restore(lambda: build(design_from(saved.card["design"]), len(tokenizer)))
            return cls(model, tokenizer, saved.card["training"])

        translator: Translator = checkpoints.load(name, "translator", assemble)
        if attend is not None:
            translator.model.attend = attend
        return translator

    def save(self, folder: Path) -> None:
        """Write a checkpoint into a new or empty folder."""
        checkpoints.check_free(folder)
        self.write(folder)

    def write(self, folder: Path) -> None:
        checkpoints.write(folder, "translator", self.model, self.card(), {TOKENIZER: self.tokenizer.model})

    def card(self) -> dict[str, Any]:
        words = " ".join(sorted(self.tokenizer.source_words))
        return {"design": asdict(self.model.design), "training": self.training, "source_words": words}

    def translate(self, text: str, *, beam: int = 1) -> Translation:
        """Translate one sentence of up to 250 words. Warns of words that training never showed.

        `beam` is how many beginnings the search keeps, from 1 (greedy decoding) to 50.
        """
        check_sentence(text)
        check_beam(beam)
        source = self.tokenizer.encode(text)
        if not source:
            return Translation(text, "", [], [], None if self.model.design.arch == "fixed" else [])
        if unknown := self.tokenizer.unknown_words(text):
            message = f"This model never saw these words, so the translation may be wrong: {', '.join(unknown)}"
            warnings.warn(message, UnknownWordsWarning, stacklevel=2)
        if beam == 1:
            [(ids, weights)] = greedy(self.model, [source])
        else:
            [ids] = beam_search(self.model, [source], beam)
            weights = weights_of(self.model, source, ids)
        tokens = self.tokenizer.tokens
        table = None if weights is None else weights.tolist()
        return Translation(text, self.tokenizer.decode(ids), tokens(source), tokens(ids), table)

    def evaluate(self, pairs: Sequence[Pair], beam: int = 1) -> evaluation.Scores:
        translations = evaluation.translate_pairs(self.model, self.tokenizer, pairs, beam)
        return evaluation.score(translations, [pair.target for pair in pairs])
