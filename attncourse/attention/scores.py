"""Scores: how well each key answers each query. Each maps (..., T, d) and (..., S, d) to (..., T, S)."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from attncourse.errors import CourseError

Score = Callable[[Tensor, Tensor], Tensor]


def dot(query: Tensor, key: Tensor) -> Tensor:
    """q · k (Luong et al. 2015, "dot")."""
    if query.shape[-1] != key.shape[-1]:
        raise CourseError(
            f"A dot product needs equal widths, but queries are {query.shape[-1]} wide and keys {key.shape[-1]}. "
            "The General and Additive scores take different widths."
        )
    return query @ key.mT


def scaled_dot(query: Tensor, key: Tensor) -> Tensor:
    """q · k / √d (Vaswani et al. 2017, Eq. 1)."""
    return dot(query, key) / math.sqrt(key.shape[-1])


class General(nn.Module):
    """q W_a kᵀ (Luong et al. 2015, "general"). `W_a` is (query_width, key_width)."""

    def __init__(self, query_width: int, key_width: int) -> None:
        super().__init__()
        self.W_a = learned_matrix(query_width, key_width)

    def forward(self, query: Tensor, key: Tensor) -> Tensor:
        return dot(query @ self.W_a, key)


class Additive(nn.Module):
    """tanh(q W_a + k U_a) · v_a (Bahdanau et al. 2015, Appendix A.1.2). Luong's "concat" is the same function."""

    def __init__(self, query_width: int, key_width: int, hidden_width: int) -> None:
        super().__init__()
        self.W_a = learned_matrix(query_width, hidden_width)
        self.U_a = learned_matrix(key_width, hidden_width)
        self.v_a = nn.Parameter(torch.randn(hidden_width) / math.sqrt(hidden_width))

    def forward(self, query: Tensor, key: Tensor) -> Tensor:
        return self.with_projected_key(query, key @ self.U_a)

    def with_projected_key(self, query: Tensor, projected_key: Tensor) -> Tensor:
        """The score for keys already multiplied by U_a, which a decoder need do only once per sentence."""
        pairs = (query @ self.W_a).unsqueeze(-2) + projected_key.unsqueeze(-3)  # (..., T, S, hidden_width)
        return torch.tanh(pairs) @ self.v_a


def learned_matrix(rows: int, columns: int) -> nn.Parameter:
    """A matrix for `x @ W`, as the book writes it, started as torch starts a linear layer."""
    bound = 1 / math.sqrt(rows)
    return nn.Parameter(torch.empty(rows, columns).uniform_(-bound, bound))
