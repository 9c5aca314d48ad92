"""The Markdown tables of the results page, made from the results files and the shipped models' cards."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from numpy.typing import NDArray

from attncourse.experiments.results import Results
from attncourse.translation import checkpoints

LENGTHS = ("3-8", "22-25", "30-34", "40-50", "51-60")


def markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def spread(values: NDArray[Any], decimals: int = 1) -> str:
    """The mean over seeds, above their range."""
    mean, low, high = (f"{value:.{decimals}f}" for value in (values.mean(), values.min(), values.max()))
    return f'{mean}<br><small style="white-space:nowrap">{low}–{high}</small>'


def groups(results: Results, *names: str) -> list[dict[str, object]]:
    """Each distinct choice of `names`, in the order that they were run."""
    distinct = dict.fromkeys(tuple(run[name] for name in names) for run in results.runs)
    return [dict(zip(names, values, strict=True)) for values in distinct]


def parameters(results: Results, choices: dict[str, object]) -> str:
    return f"{results.get('parameters', **choices)[0]:,.0f}"


def by_length(name: str) -> str:
    results = Results(name)
    rows = [
        [*choices.values(), parameters(results, choices), *(spread(results.bleu(n, **choices)) for n in LENGTHS)]
        for choices in groups(results, "longest", "width", "arch")
    ]
    return markdown(["Cap", "Width", "Model", "Parameters", *LENGTHS], rows)


def luong() -> str:
    results = Results("luong")
    rows = [
        [
            *choices.values(),
            parameters(results, choices),
            spread(results.get("steps_to_95", **choices), 0),
            *(spread(results.bleu(n, **choices)) for n in LENGTHS[1:4]),
            spread(results.get("aer_written", **choices), 2),
        ]
        for choices in groups(results, "variant")
    ]
    return markdown(["Variant", "Parameters", "Steps to 95", *LENGTHS[1:4], "AER"], rows)


def tagger() -> str:
    results = Results("tagger")
    rows = [
        [*choices.values(), parameters(results, choices)]
        + [spread(results.get(kind, **choices)) for kind in ("ambiguous", "other")]
        for choices in groups(results, "width", "variant")
    ]
    return markdown(["Width", "Tagger", "Parameters", "Ambiguous words, %", "Other words, %"], rows)


def models() -> str:
    rows = []
    for name in checkpoints.shipped_names():
        card = json.loads((checkpoints.SHIPPED / name / checkpoints.CARD).read_bytes())
        if card["kind"] == "translator":
            training = card["training"]
            scores = [f"{training['dev'][metric]:.1f}" for metric in ("chrf", "bleu")]
            rows.append(
                [f"`{name}`", card["design"]["width"], training["schedule"]["steps"], training["seconds"], *scores]
            )
    return markdown(["Model", "Width", "Steps", "Seconds to train", "Dev chrF", "Dev BLEU"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "bottleneck": partial(by_length, "bottleneck"),
    "longer": partial(by_length, "longer"),
    "luong": luong,
    "tagger": tagger,
    "models": models,
}
