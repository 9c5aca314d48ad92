"""The settings with which each corpus is trained. All were chosen on the dev split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from attncourse.corpora import Pair
from attncourse.errors import CourseError
from attncourse.models.design import Design
from attncourse.models.recurrent import Recurrent, build, matched
from attncourse.translation.batches import translation_examples
from attncourse.translation.tokenizer import Tokenizer
from attncourse.translation.training import Schedule, fit


@dataclass(frozen=True)
class Recipe:
    design: Design
    schedule: Schedule
    pieces: int | None  # subwords in the vocabulary; None for whole words
    longest: int  # training leaves out sources of more words than this


RECIPES = {
    "commands": Recipe(
        Design("luong", embedding_width=48, width=96, decoder_width=96),
        Schedule(steps=2000, batch_tokens=800, learning_rate=0.01, short_first=0.5),
        pieces=None,
        longest=50,
    ),
    "hindi": Recipe(
        Design("luong", embedding_width=128, width=256, decoder_width=256, score_width=128, dropout=0.3),
        Schedule(steps=4000, batch_tokens=1200, learning_rate=0.005, label_smoothing=0.1, weight_decay=0.05),
        pieces=4000,
        longest=50,
    ),
}


def recipe_for(corpus: str, arch: str) -> Recipe:
    recipe = RECIPES[corpus]
    return replace(recipe, design=replace(recipe.design, arch=arch))


def train(
    recipe: Recipe,
    pairs: Sequence[Pair],
    *,
    device: str = "cpu",
    after_step: Callable[[int, Recurrent, Tokenizer], None] | None = None,
    progress_bar: bool = True,
) -> tuple[Recurrent, Tokenizer]:
    """Learn a vocabulary and then a model, from these training pairs and nothing else."""
    if not (torch.cuda.is_available() if device == "cuda" else device == "cpu" or torch.backends.mps.is_available()):
        raise CourseError(f"This torch has no {device} device. Use --device cpu.")
    pairs = [pair for pair in pairs if pair.length <= recipe.longest]
    if not pairs:
        raise CourseError(f"The training split has no sentence of {recipe.longest} words or fewer.")
    tokenizer = Tokenizer.learn(pairs, recipe.pieces)
    design = matched(recipe.design, len(tokenizer))
    torch.manual_seed(recipe.schedule.seed)
    model = build(design, len(tokenizer)).to(device)
    fit(
        model,
        translation_examples(pairs, tokenizer),
        recipe.schedule,
        after_step=(lambda step: after_step(step, model, tokenizer)) if after_step else None,
        progress_bar=progress_bar,
    )
    return model, tokenizer
