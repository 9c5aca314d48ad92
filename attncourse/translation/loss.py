"""Cross-entropy that makes one table the size of the logits, where torch's makes several. It is tested equal."""

from typing import Any

import torch
from torch import Tensor

from attncourse.models.interface import PAD


def cross_entropy(logits: Tensor, target: Tensor, label_smoothing: float = 0.0) -> Tensor:
    """logits (N, vocabulary) and target (N,) give the mean loss over the targets that are not padding."""
    return _CrossEntropy.apply(logits, target, label_smoothing)  # type: ignore[no-untyped-call]


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
        real, target = (target != PAD).to(logits.dtype), target.unsqueeze(1)
        share = real / real.sum()  # each row's part in the mean
        log_p = logits.log_softmax(dim=1)
        losses = -(1 - smoothing) * log_p.gather(1, target).squeeze(1) - smoothing * log_p.mean(dim=1)
        # The gradient is the probabilities, less the smoothed target.
        gradient = log_p.exp_().sub_(smoothing / logits.shape[1])
        gradient.scatter_add_(1, target, torch.full_like(target, smoothing - 1, dtype=logits.dtype))
        ctx.save_for_backward(gradient, share)
        return losses @ share

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor, None, None]:
        gradient, share = ctx.saved_tensors
        return gradient.mul_((share * upstream[0]).unsqueeze(1)), None, None
