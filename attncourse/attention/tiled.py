"""Attention a tile at a time, with a running softmax (Milakov and Gimelshein 2018; Dao et al. 2022)."""

import torch
from torch import Tensor

from attncourse.attention.scores import Score, dot


def tiled_attend(query: Tensor, key: Tensor, value: Tensor, *, score: Score = dot, tile: int = 256) -> Tensor:
    """The context that `attend` gives, (..., T, e), without ever holding more than tile × tile scores."""
    contexts = []
    for q in torch.split(query, tile, dim=-2):
        largest = q.new_full((*q.shape[:-1], 1), -torch.inf)
        total = mixed = q.new_zeros(())
        for k, v in zip(torch.split(key, tile, dim=-2), torch.split(value, tile, dim=-2), strict=True):
            scores = score(q, k)
            new = torch.maximum(largest, scores.amax(dim=-1, keepdim=True))
            shrink, powers = (largest - new).exp(), (scores - new).exp()
            total = shrink * total + powers.sum(dim=-1, keepdim=True)
            mixed = shrink * mixed + powers @ v
            largest = new
        contexts.append(mixed / total)
    return torch.cat(contexts, dim=-2)
