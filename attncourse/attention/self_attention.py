"""Self-attention: `attend`, with queries, keys and values all made from one sequence."""

from torch import Tensor, nn

from attncourse.attention.core import Attended, attend
from attncourse.attention.scores import Score, dot, learned_matrix


class SelfAttention(nn.Module):
    """One head of self-attention, with learned projections shared by all positions (Vaswani et al. 2017, §3.2)."""

    def __init__(self, width: int, key_width: int, value_width: int, *, score: Score = dot) -> None:
        super().__init__()
        self.W_Q = learned_matrix(width, key_width)
        self.W_K = learned_matrix(width, key_width)
        self.W_V = learned_matrix(width, value_width)
        self.score = score

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Attended:
        """x (..., S, width) gives new vectors (..., S, value_width) and weights (..., S, S)."""
        return attend(x @ self.W_Q, x @ self.W_K, x @ self.W_V, score=self.score, mask=mask)
