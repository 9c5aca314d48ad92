"""See every call that a model makes to `attend`, by handing it one that takes notes."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from attncourse.attention import Attended, attend, dot
from attncourse.models.interface import START, EncoderDecoder


class Call(NamedTuple):
    query: Tensor
    key: Tensor
    value: Tensor
    scores: Tensor
    weights: Tensor


@torch.no_grad()
def calls_to_attend(model: EncoderDecoder, source: list[int], target: list[int]) -> list[Call]:
    """In order, and without the batch's axis, as the model reads `source` and is fed START and `target`."""
    calls, before = [], model.attend

    def taking_notes(query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Attended:
        result, scores = attend(query, key, value, **options), options.get("score", dot)(query, key)
        calls.append(Call(query[0], key[0], value[0], scores[0], result.weights[0]))
        return result

    model.attend = taking_notes
    try:
        model(torch.tensor([source]), torch.tensor([[START, *target]]))
    finally:
        model.attend = before
    return calls
