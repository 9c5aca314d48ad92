"""The fixed-vector, Luong (dot, global) and Transformer models, for one sentence. Each decoder is a generator.

It is sent the token just written, and yields the vector from which the next is predicted. `maps` collects attention.
"""

import json
from collections.abc import Generator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attncourse.browser.pieces import START

Array = NDArray[Any]
Maps = dict[str, list[Array]]  # rows of weights, each (heads, keys)
Decoder = Generator[Array, int, None]


class Weights(dict[str, Array]):
    """A safetensors file of float16: a header's length, the header as JSON, and the numbers."""

    def __init__(self, data: bytes) -> None:
        start = 8 + int.from_bytes(data[:8], "little")
        for name, entry in json.loads(data[8:start]).items():
            begin, end = entry["data_offsets"]
            self[name] = np.frombuffer(data[start + begin : start + end], "<f2").reshape(entry["shape"]).astype("f4")

    def linear(self, name: str, x: Array) -> Array:
        return x @ self[f"{name}.weight"].T + self[f"{name}.bias"]

    def norm(self, name: str, x: Array) -> Array:
        unit = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return unit * self[f"{name}.weight"] + self[f"{name}.bias"]

    def embed(self, ids: list[int]) -> Array:
        return self["embedding.weight"][ids] * self["embedding.weight"].shape[1] ** 0.5

    def lstm(self, name: str, x: Array, s: Array, cell: Array) -> tuple[Array, Array]:
        W, U, b, c = (self[f"{name}.{part}_l0"] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"))
        gates = (W @ x + U @ s + b + c).reshape(4, -1)
        store, keep, _, show = (1 + np.tanh(gates / 2)) / 2  # the sigmoid
        cell = keep * cell + store * np.tanh(gates[2])
        return show * np.tanh(cell), cell


def attend(query: Array, key: Array, value: Array) -> tuple[Array, Array]:
    scores = query @ key.swapaxes(-1, -2)
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    weights = powers / powers.sum(-1, keepdims=True)
    return weights @ value, weights


def recurrent(P: Weights, design: Mapping[str, Any], source: list[int], maps: Maps) -> Decoder:
    def read(name: str, words: Array) -> Array:
        s = cell = np.zeros(design["width"] // 2, "f4")
        states = []
        for x in words:
            s, cell = P.lstm(f"encoder.{name}", x, s, cell)
            states.append(s)
        return np.array(states)

    rightward, leftward = read("rightward", P.embed(source)), read("leftward", P.embed(source)[::-1])
    H, context = np.hstack([rightward, leftward[::-1]]), np.hstack([rightward[-1], leftward[-1]])
    s, cell = np.split(P.linear("bridge", context), 2)
    s, token = np.tanh(s), START
    while True:
        s, cell = P.lstm("decoder", P.embed([token])[0], s, cell)
        if design["arch"] == "luong":
            [context], weights = attend(s[None], H, H)
            maps.setdefault("cross", []).append(weights)
        token = yield np.tanh(P.linear("W_c", np.hstack([context, s])))


def transformer(P: Weights, design: Mapping[str, Any], source: list[int], maps: Maps) -> Decoder:
    width, heads, layers = design["width"], design["heads"], range(design["layers"])

    def placed(ids: list[int], first: int) -> Array:
        angles = np.outer(np.arange(first, first + len(ids)), 10000 ** (-np.arange(0, width, 2) / width))
        return P.embed(ids) + np.stack([np.sin(angles), np.cos(angles)], -1).reshape(-1, width).astype("f4")

    def offer(name: str, x: Array) -> Array:
        return np.stack([P.linear(f"{name}.{W}", x).reshape(len(x), heads, -1).swapaxes(0, 1) for W in ("W_K", "W_V")])

    def ask(name: str, x: Array, offered: Array, kind: str) -> Array:
        query = P.linear(f"{name}.W_Q", x).reshape(len(x), heads, -1).swapaxes(0, 1) / (width / heads) ** 0.5
        context, weights = attend(query, offered[0], offered[1])
        maps.setdefault(kind, []).extend(weights.swapaxes(0, 1))
        return P.linear(f"{name}.W_O", context.swapaxes(0, 1).reshape(x.shape))

    def feed(block: str, x: Array) -> Array:
        hidden = np.maximum(P.linear(f"{block}.feed_forward.0", P.norm(f"{block}.feed_norm", x)), 0)
        return x + P.linear(f"{block}.feed_forward.2", hidden)

    x = placed(source, 0)
    for n in layers:
        name, normed = f"encoder.{n}.self_attention", P.norm(f"encoder.{n}.self_norm", x)
        x = feed(f"encoder.{n}", x + ask(name, normed, offer(name, normed), f"encoder {n}"))
    offered = [offer(f"decoder.{n}.cross_attention", P.norm("encoder_norm", x)) for n in layers]
    cache, token = [each[:, :, :0] for each in offered], START
    while True:
        x = placed([token], cache[0].shape[2])
        for n in layers:
            name, normed = f"decoder.{n}.self_attention", P.norm(f"decoder.{n}.self_norm", x)
            cache[n] = np.concatenate([cache[n], offer(name, normed)], axis=2)
            x = x + ask(name, normed, cache[n], f"decoder {n}")
            x = x + ask(f"decoder.{n}.cross_attention", P.norm(f"decoder.{n}.cross_norm", x), offered[n], f"cross {n}")
            x = feed(f"decoder.{n}", x)
        token = yield P.norm("decoder_norm", x)[0]
