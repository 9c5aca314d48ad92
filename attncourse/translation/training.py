"""The one training loop, for every model in the course."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor, nn
from tqdm import tqdm

from attncourse.errors import CourseError
from attncourse.models.interface import PAD
from attncourse.translation.batches import Example, length_of, pad, shuffled_forever

WARM_UP = 0.1  # the share of training over which the learning rate rises


@dataclass(frozen=True)
class Schedule:
    """How to train. `minutes`, if given, takes the place of `steps`."""

    steps: int
    batch_tokens: int
    learning_rate: float
    minutes: float | None = None
    short_first: float = 0.0  # the share of training over which the longest sentence allowed grows to full length
    label_smoothing: float = 0.0
    weight_decay: float = 0.0
    seed: int = 1


def fit(
    model: nn.Module,
    examples: Sequence[Example],
    schedule: Schedule,
    *,
    after_step: Callable[[int], None] | None = None,
    progress_bar: bool = True,
) -> list[float]:
    """Train `model` in place with AdamW, and return the loss at each step."""
    if not examples:
        raise CourseError("There are no sentences to train on.")
    batches = shuffled_forever(examples, schedule.batch_tokens, Random(schedule.seed))
    lengths = [length_of(example) for example in examples]
    shortest, longest = min(lengths), max(lengths)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)
    losses: list[float] = []
    started = time.monotonic()

    def progress() -> float:
        if schedule.minutes:
            return (time.monotonic() - started) / (60 * schedule.minutes)
        return len(losses) / schedule.steps

    layout = "training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1.0, bar_format=layout, disable=not progress_bar, mininterval=1) as bar:
        while (done := progress()) < 1:
            grown = min(1.0, 0.1 + done / schedule.short_first) if schedule.short_first else 1.0
            limit = shortest + grown * (longest - shortest)
            batch = next(batch for batch in batches if length_of(batch[0]) <= limit)
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * rate_at(done)
            loss = batch_loss(model.train(), batch, schedule.label_smoothing)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.item())
            bar.set_postfix_str(f"step {len(losses)}, loss {losses[-1]:.3f}", refresh=False)
            bar.update(min(progress(), 0.9999) - bar.n)  # just short of 1, where rounding could overshoot
            if after_step:
                after_step(len(losses))
    model.eval()
    return losses


def rate_at(done: float) -> float:
    """The share of the peak learning rate: up in a straight line, then down in a straight line to 0."""
    return min(0.01 + done / WARM_UP, (1 - done) / (1 - WARM_UP), 1.0)


def batch_loss(model: nn.Module, batch: Sequence[Example], label_smoothing: float = 0.0) -> Tensor:
    """Cross-entropy per real target token."""
    device = next(model.parameters()).device
    inputs = [pad(sequences, device) for sequences in zip(*(example.inputs for example in batch), strict=True)]
    target = pad([example.target for example in batch], device)
    logits = model(*inputs).logits
    return nn.functional.cross_entropy(
        logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=label_smoothing
    )
