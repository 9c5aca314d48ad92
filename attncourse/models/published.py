"""BERT and GPT-2, loaded with transformers, and their attention worked out again with our `attend`."""

from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

from attncourse.attention import attend, causal_mask, scaled_dot
from attncourse.errors import CourseError, NotAvailable, unknown_name

NAMES = {"bert": "google-bert/bert-base-uncased", "gpt2": "openai-community/gpt2"}
MOST_TOKENS = 128  # every head's table is kept, so a long text would fill the memory
_MEANWHILE = "The book shows this chapter's outputs, and its exercises need no model."


class Published(NamedTuple):
    name: str
    network: Any
    tokenizer: Any


class Inside(NamedTuple):
    tokens: list[str]
    weights: Tensor  # (layers, heads, S, S), by our `attend`
    theirs: Tensor  # the same, as the library reports them
    values: Tensor  # (layers, heads, S, 64)
    states: Tensor  # (layers + 1, S, 768): what goes into each layer, and what comes out of the last


@cache
def load_model(name: str) -> Published:
    """Read "bert" or "gpt2" from the cache, or else download it. Only safetensors files are read."""
    if name not in NAMES:
        raise unknown_name("published model", name, NAMES)
    try:
        import transformers
    except ImportError:
        raise NotAvailable(f"Run %pip install transformers in a cell, and restart the kernel. {_MEANWHILE}") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind: Any = transformers.AutoModel if name == "bert" else transformers.AutoModelForCausalLM
    plain = {"attn_implementation": "eager", "use_safetensors": True}  # the fused kind returns no weights
    for offline in (True, False):
        try:
            network = kind.from_pretrained(NAMES[name], local_files_only=offline, **plain)
            tokenizer = transformers.AutoTokenizer.from_pretrained(NAMES[name], local_files_only=offline)
        except Exception as error:  # each of its layers has errors of its own for a missing network
            cause = error
        else:
            if len(tokenizer) == network.config.vocab_size:  # a cut-off download can leave an empty vocabulary
                return Published(name, network.eval().requires_grad_(False), tokenizer)
    raise NotAvailable(
        f"{NAMES[name]} could not be downloaded. Check your connection and try again. {_MEANWHILE}"
    ) from cause


def queries_keys_values(model: Published, layer: int, x: Tensor) -> list[Tensor]:
    """A layer's input (S, 768) gives q, k and v, each (12 heads, S, 64)."""
    if model.name == "bert":
        own = model.network.encoder.layer[layer].attention.self
        parts = own.query(x), own.key(x), own.value(x)
    else:  # GPT-2 normalises first, and makes all three with one wide layer
        block = model.network.transformer.h[layer]
        parts = block.attn.c_attn(block.ln_1(x)).chunk(3, dim=-1)
    return [part.unflatten(-1, (12, 64)).transpose(0, 1) for part in parts]


def look_inside(model: Published, text: str | list[int]) -> Inside:
    """Run a model on a text, or on token ids."""
    ids = model.tokenizer(text[: 100 * MOST_TOKENS])["input_ids"] if isinstance(text, str) else text
    if not 1 <= len(ids) <= MOST_TOKENS:
        raise CourseError(f"Give a text of 1 to {MOST_TOKENS} tokens. This one has {'more' if ids else 'none'}.")
    output = model.network(torch.tensor([ids]), output_attentions=True, output_hidden_states=True)
    states, mask = torch.cat(output.hidden_states), causal_mask(len(ids), len(ids)) if model.name == "gpt2" else None
    parts = [queries_keys_values(model, layer, x) for layer, x in enumerate(states[:-1])]
    q, k, v = map(torch.stack, zip(*parts, strict=True))
    tokens = [model.tokenizer.decode([token]).strip() or "␣" for token in ids]
    return Inside(tokens, attend(q, k, v, score=scaled_dot, mask=mask).weights, torch.cat(output.attentions), v, states)
