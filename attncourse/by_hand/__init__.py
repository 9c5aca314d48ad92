"""The book's equations as plain NumPy loops. The torch version shares no code with them, and is tested on them."""

from attncourse.by_hand.attention import (
    additive,
    attend,
    concat,
    dot,
    general,
    local_m,
    local_p,
    predicted_centre,
    scaled_dot,
    self_attention,
    softmax,
    weighted_sum,
)

__all__ = [
    "additive",
    "attend",
    "concat",
    "dot",
    "general",
    "local_m",
    "local_p",
    "predicted_centre",
    "scaled_dot",
    "self_attention",
    "softmax",
    "weighted_sum",
]
