"""The one operation of the course: score, softmax, weighted sum."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from attncourse.attention.scores import Score, dot
from attncourse.errors import CourseError


class Attended(NamedTuple):
    """What `attend` returns."""

    context: Tensor  # (..., T, e)
    weights: Tensor  # (..., T, S)


Attend = Callable[..., tuple[Tensor, Tensor]]  # any function with the signature of `attend`


def attend(query: Tensor, key: Tensor, value: Tensor, *, score: Score = dot, mask: Tensor | None = None) -> Attended:
    """Average `value` by how well each key answers each query (Bahdanau et al. 2015, Eqs. 5-6).

    query (..., T, d), key (..., S, d), value (..., S, e); mask (..., T, S), True where a query may look.
    """
    check_inputs(query, key, value)
    scores = score(query, key)  # (..., T, S)
    weights = masked_softmax(scores, mask)  # (..., T, S)
    return Attended(context=weights @ value, weights=weights)


def masked_softmax(scores: Tensor, mask: Tensor | None) -> Tensor:
    """Softmax over the keys that `mask` allows. A row with no such key gives zeros."""
    if mask is None:
        return scores.softmax(dim=-1)
    check_mask(mask, scores.shape)
    # The lowest finite number, since a row of -inf would give NaN, and NaN gradients.
    lowest = torch.finfo(scores.dtype).min
    return torch.where(mask, scores, lowest).softmax(dim=-1) * mask


def check_inputs(query: Tensor, key: Tensor, value: Tensor) -> None:
    """Refuse what is not three stacks of vectors, with one value for each key."""
    for name, given in (("query", query), ("key", key), ("value", value)):
        if not isinstance(given, Tensor):
            raise CourseError(f"{name} must be a torch tensor, not {type(given).__name__}. Use torch.tensor({name}).")
        if not given.is_floating_point():
            raise CourseError(f"{name} must hold floating-point numbers, not {given.dtype}. Use {name}.float().")
        if given.ndim < 2:
            raise CourseError(f"{name} has shape {tuple(given.shape)}, but needs a row per vector. Use {name}[None].")
    if key.shape[-2] != value.shape[-2]:
        raise CourseError(f"Each key needs one value, but there are {key.shape[-2]} keys and {value.shape[-2]} values.")


def check_mask(mask: Tensor, shape: tuple[int, ...]) -> None:
    """Refuse a mask that is not boolean, or that could broadcast along the wrong axis of weights of this shape."""
    if not isinstance(mask, Tensor) or mask.dtype != torch.bool:
        found = mask.dtype if isinstance(mask, Tensor) else type(mask).__name__
        raise CourseError(f"The mask must be a boolean tensor, True where a query may look, not {found}.")
    every_axis = mask.ndim == len(shape) and all(
        size in (1, full) for size, full in zip(mask.shape, shape, strict=True)
    )
    if not every_axis and mask.shape != shape[-2:]:
        raise CourseError(
            f"A mask of shape {tuple(mask.shape)} does not fit weights of shape {tuple(shape)}. Give it the shape "
            f"{tuple(shape[-2:])}, or all {len(shape)} axes, each of the same size or 1."
        )
