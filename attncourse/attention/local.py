"""Luong's local attention: `attend`, through a window around one source position. Positions count from 0."""

import torch
from torch import Tensor, nn

from attncourse.attention.core import Attend, Attended, attend, check_mask
from attncourse.attention.scores import Score, dot, learned_matrix
from attncourse.errors import CourseError


def local_m(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    radius: int,
    first_step: int = 0,
    score: Score = dot,
    mask: Tensor | None = None,
    attend: Attend = attend,
) -> Attended:
    """Query t looks at most `radius` places from source position t (Luong et al. 2015, §3.2).

    `first_step` is t for the first query, for a decoder that asks one step at a time.
    """
    centre = first_step + torch.arange(query.shape[-2], device=query.device)
    window = _window(_offsets(centre.expand(query.shape[:-1]), key), radius, mask)
    return Attended(*attend(query, key, value, score=score, mask=window))


def local_p(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    radius: int,
    centre: Tensor,
    score: Score = dot,
    mask: Tensor | None = None,
    attend: Attend = attend,
) -> Attended:
    """A window around `centre` (..., T), with weights fading from it (Luong et al. 2015, Eq. 10).

    The bell curve multiplies the weights after the softmax, so rows sum to less than 1.
    """
    offsets = _offsets(centre, key)
    _, weights = attend(query, key, value, score=score, mask=_window(offsets, radius, mask))
    sigma = radius / 2
    weights = weights * torch.exp(-(offsets**2) / (2 * sigma**2))  # the only path for a gradient to the centre
    return Attended(context=weights @ value, weights=weights)


class PredictedCentre(nn.Module):
    """p = S · sigmoid(tanh(q W_p) · v_p) (Luong et al. 2015, Eq. 9)."""

    def __init__(self, query_width: int, hidden_width: int) -> None:
        super().__init__()
        self.W_p = learned_matrix(query_width, hidden_width)
        self.v_p = nn.Parameter(torch.zeros(hidden_width))

    def forward(self, query: Tensor, length: Tensor) -> Tensor:
        """query (B, T, d) and each sentence's true length (B, 1) give centres (B, T)."""
        return length * torch.sigmoid(torch.tanh(query @ self.W_p) @ self.v_p)


def _offsets(centre: Tensor, key: Tensor) -> Tensor:
    return torch.arange(key.shape[-2], device=key.device) - centre.unsqueeze(-1)  # (..., T, S)


def _window(offsets: Tensor, radius: int, mask: Tensor | None) -> Tensor:
    if radius < 1:
        raise CourseError(f"A window's radius must be 1 or more, not {radius}.")
    window = offsets.abs() <= radius
    if mask is None:
        return window
    check_mask(mask, window.shape)
    return window & mask
