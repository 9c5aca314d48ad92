import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

from attncourse import Translator, corpora
from attncourse.browser.translator import PageTranslator
from attncourse.models.watching import calls_to_attend
from attncourse.translation.checkpoints import SHIPPED
from attncourse.translation.decoding import greedy


def both(arch):
    folder = SHIPPED / f"hindi-{arch}"
    pieces = SentencePieceProcessor(model_proto=(folder / "tokenizer.model").read_bytes())
    card, weights = json.loads((folder / "model.json").read_bytes()), (folder / "weights.safetensors").read_bytes()
    return PageTranslator(card, weights, pieces.id_to_piece(list(range(len(pieces))))), Translator.load(folder)


MODELS = {arch: both(arch) for arch in ("fixed", "luong", "transformer")}


@given(st.lists(st.sampled_from([*"aeinrst  '?“<$7é灯😀\t", "lights", "बंद", "ing"]), max_size=30).map("".join))
def test_the_pieces_are_sentencepieces(text):
    page, package = MODELS["luong"]
    assert page.pieces.encode(text) == package.tokenizer.encode(text)


def test_every_attention_map_equals_torchs():
    sentence = "Please turn off the kitchen lights."
    np.testing.assert_allclose(
        MODELS["luong"][0].translate(sentence)["maps"]["cross"][0],
        MODELS["luong"][1].translate(sentence).weights,
        atol=1e-3,
    )
    page, package = MODELS["transformer"]
    result = page.translate(sentence)
    calls = calls_to_attend(package.model, *map(package.tokenizer.encode, (sentence, result["translation"])))
    for (kind, ours), call in zip(result["maps"].items(), calls, strict=True):
        _, rows, keys = np.shape(ours)
        np.testing.assert_allclose(ours, call.weights[:, :rows, :keys], atol=1e-3, err_msg=kind)


@pytest.mark.extra
@pytest.mark.parametrize("arch", MODELS)
def test_the_same_tokens_as_torch_on_the_test_split(arch):
    page, package = MODELS[arch]
    sources = [pair.source for pair in corpora.load("hindi").pairs("test")]
    decoded = greedy(package.model, [package.tokenizer.encode(source) for source in sources])
    theirs = [package.tokenizer.tokens(ids) for ids, _ in decoded]
    same = [page.translate(source)["target_tokens"] == tokens for source, tokens in zip(sources, theirs, strict=True)]
    print(f"{arch}: {sum(same)} of {len(same)}")
    assert np.mean(same) >= 0.99
