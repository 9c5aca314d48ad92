"""Attention for one sentence, one query and one key at a time. Vectors are rows: a matrix multiplies on the right."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Score = Callable[[Array, Array], float]  # one query and one key give one number


def dot(q: Array, k: Array) -> float:
    """Multiply matching entries and add up."""
    return float(sum(a * b for a, b in zip(q, k, strict=True)))


def scaled_dot(q: Array, k: Array) -> float:
    return dot(q, k) / math.sqrt(len(k))


def general(W_a: Array) -> Score:
    """Luong's general score, q W_a kᵀ."""
    return lambda q, k: dot(q @ W_a, k)


def additive(W_a: Array, U_a: Array, v_a: Array) -> Score:
    """Bahdanau's score, tanh(q W_a + k U_a) · v_a."""
    return lambda q, k: dot(np.tanh(q @ W_a + k @ U_a), v_a)


def concat(W: Array, v_a: Array) -> Score:
    """Luong's concat score, tanh([q; k] W) · v_a."""
    return lambda q, k: dot(np.tanh(np.concatenate([q, k]) @ W), v_a)


def softmax(scores: Array) -> Array:
    """One query's scores (S,) become weights (S,) that are positive and sum to 1."""
    largest = max(scores)  # subtracting it changes no weight, and keeps exp from overflowing
    powers = [math.exp(score - largest) for score in scores]
    return np.array(powers) / sum(powers)


def weighted_sum(weights: Array, values: Array) -> Array:
    """weights (S,) and values (S, e) give one vector (e,)."""
    total = np.zeros(values.shape[1])
    for weight, value in zip(weights, values, strict=True):
        total += weight * value
    return total


def attend(
    query: Array, key: Array, value: Array, *, score: Score = dot, mask: Mask | None = None
) -> tuple[Array, Array]:
    """query (T, d), key (S, d), value (S, e) and mask (T, S) give context (T, e) and weights (T, S)."""
    weights = np.zeros((len(query), len(key)))
    for i, q in enumerate(query):
        allowed = [j for j in range(len(key)) if mask is None or mask[i, j]]
        if allowed:
            weights[i, allowed] = softmax(np.array([score(q, key[j]) for j in allowed]))
    return np.array([weighted_sum(row, value) for row in weights]), weights


def local_m(query: Array, key: Array, value: Array, *, radius: int, score: Score = dot) -> tuple[Array, Array]:
    """Query i sees the keys within `radius` of position i."""
    window = np.array([[abs(j - i) <= radius for j in range(len(key))] for i in range(len(query))])
    return attend(query, key, value, score=score, mask=window)


def local_p(
    query: Array, key: Array, value: Array, *, radius: int, centre: Array, score: Score = dot
) -> tuple[Array, Array]:
    """Query i sees the keys within `radius` of centre[i], and a bell curve then lowers the farther weights."""
    window = np.array([[abs(j - p) <= radius for j in range(len(key))] for p in centre])
    _, weights = attend(query, key, value, score=score, mask=window)
    for i, p in enumerate(centre):
        for j in range(len(key)):
            weights[i, j] *= math.exp(-((j - p) ** 2) / (2 * (radius / 2) ** 2))
    return np.array([weighted_sum(row, value) for row in weights]), weights


def predicted_centre(q: Array, W_p: Array, v_p: Array, length: int) -> float:
    """Local-p's centre, S · sigmoid(tanh(q W_p) · v_p)."""
    return length / (1 + math.exp(-dot(np.tanh(q @ W_p), v_p)))


def self_attention(x: Array, W_Q: Array, W_K: Array, W_V: Array, *, score: Score = dot) -> tuple[Array, Array]:
    """Each row of x (S, d) makes its own query, key and value."""
    query, key, value = (np.array([word @ W for word in x]) for W in (W_Q, W_K, W_V))
    return attend(query, key, value, score=score)
