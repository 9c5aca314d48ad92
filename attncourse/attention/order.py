"""Attention knows nothing of order. Positions say where a token stands, and a causal mask hides what is later."""

import torch
from torch import Tensor


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """positions (S,) give (S, width): pairs of a sine and a cosine, ever slower (Vaswani et al. 2017, §3.5)."""
    speeds = 10000 ** (-torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions.unsqueeze(-1) * speeds  # (S, width / 2)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-2)


def causal_mask(queries: int, keys: int, device: torch.device | str = "cpu") -> Tensor:
    """(queries, keys), True up to and including each query's own place. The queries are the last of the keys."""
    return torch.ones(queries, keys, dtype=torch.bool, device=device).tril(diagonal=keys - queries)
