"""The settings with which each corpus is trained. All were chosen on the dev split."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import torch

from attncourse.corpora import Corpus, Pair
from attncourse.errors import CourseError, unknown_name
from attncourse.models.design import Design
from attncourse.models.recurrent import Recurrent, build, matched
from attncourse.translation import provenance
from attncourse.translation.batches import translation_examples
from attncourse.translation.tokenizer import Tokenizer
from attncourse.translation.training import Schedule, fit
from attncourse.translation.translator import Translator


@dataclass(frozen=True)
class Recipe:
    design: Design
    schedule: Schedule
    pieces: int | None  # subwords in the vocabulary; None for whole words
    longest: int  # training leaves out sources of more words than this


RECIPES = {
    "commands": Recipe(
        Design("luong", embedding_width=48, width=96, decoder_width=96),
        Schedule(steps=2500, batch_tokens=800, learning_rate=0.01, short_first=0.8, weight_decay=0.1),
        pieces=None,
        longest=50,
    ),
    "hindi": Recipe(
        Design("luong", embedding_width=128, width=256, decoder_width=256, score_width=128, dropout=0.2),
        Schedule(steps=4000, batch_tokens=1200, learning_rate=0.005, label_smoothing=0.1, weight_decay=0.2),
        pieces=4000,
        longest=50,
    ),
}


def recipe_for(corpus: str, arch: str) -> Recipe:
    if corpus not in RECIPES:
        raise unknown_name("corpus", corpus, RECIPES)
    recipe = RECIPES[corpus]
    return replace(recipe, design=replace(recipe.design, arch=arch))


def train(
    recipe: Recipe,
    pairs: Sequence[Pair],
    *,
    after_step: Callable[[int, Recurrent, Tokenizer], None] | None = None,
    progress_bar: bool = True,
) -> tuple[Recurrent, Tokenizer]:
    """Learn a vocabulary and then a model, from these training pairs and nothing else."""
    pairs = [pair for pair in pairs if pair.length <= recipe.longest]
    if not pairs:
        raise CourseError(f"The training split has no sentence of {recipe.longest} words or fewer.")
    tokenizer = Tokenizer.learn(pairs, recipe.pieces)
    design = matched(recipe.design, len(tokenizer))
    torch.manual_seed(recipe.schedule.seed)
    model = build(design, len(tokenizer))
    fit(
        model,
        translation_examples(pairs, tokenizer),
        recipe.schedule,
        after_step=(lambda step: after_step(step, model, tokenizer)) if after_step else None,
        progress_bar=progress_bar,
    )
    return model, tokenizer


def train_translator(recipe: Recipe, corpus: Corpus) -> Translator:
    """Train on a corpus, score on its dev split, and keep a record of both for the checkpoint."""
    started = time.monotonic()
    translator = Translator(*train(recipe, corpus.pairs("train")))
    seconds = round(time.monotonic() - started)
    translator.training = {
        "corpus": corpus.name,
        "credit": corpus.credit,
        "longest": recipe.longest,
        "schedule": asdict(recipe.schedule),
        "dev": translator.evaluate(corpus.pairs("dev"))._asdict(),
        "seconds": seconds,
        "versions": provenance.versions(),
        "hardware": f"{provenance.hardware()}; device cpu; threads {torch.get_num_threads()}",
    }
    return translator
