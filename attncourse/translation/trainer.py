"""Train a translator into a folder, saving as it goes, so that a stopped run can be taken up again."""

import hashlib
import math
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from attncourse import corpora
from attncourse.corpora import Corpus
from attncourse.errors import CourseError, unknown_name
from attncourse.translation import checkpoints, provenance, recipes, snapshots
from attncourse.translation.training import Progress, Schedule, fit
from attncourse.translation.translator import Translator

FEWEST_PAIRS = 50
DEV_PAIRS = 3000  # the most that are scored after training
SAVE_EVERY = 15  # seconds


def train(
    corpus: corpora.Source,
    *,
    arch: str,
    out: str | Path,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    device: str = "cpu",
    resume: bool = False,
    columns: Sequence[int | str] | None = None,
) -> Translator:
    """Train a translator, save it in the folder `out`, and return it. This is `attncourse train`.

    `corpus` is "commands", "hindi", a file, or a pair of line-aligned files. With `resume`, training goes on from
    what `out` holds, and `minutes` or `steps` is the total, counting what is already done.
    """
    folder, changes = Path(out).expanduser(), _changes(minutes, steps, seed)
    recipe = recipes.recipe_for(corpora.name_of(corpus), arch, minutes)
    check_device(device)
    begun = resume and any((folder / name).exists() for name in (checkpoints.CARD, snapshots.SNAPSHOT))
    if not begun:
        checkpoints.check_free(folder, create=False)  # now, not after the reading
    data = corpora.load(corpus, columns)
    for reason, count in data.dropped.items() if not corpora.name_of(corpus) else ():
        print(f"Dropped {count:,} of {data.read['rows']:,} rows: {reason}.", file=sys.stderr)
    if begun:
        translator = _stopped(folder, data, arch, seed)
    else:
        translator = _fresh(recipe, data, changes)
        checkpoints.check_free(folder)
    if _go_on(translator, data, folder, changes, device):
        _finish(translator, data, folder)
    else:
        print(f"{folder} has had its training already. Give more --steps or --minutes to go on.", file=sys.stderr)
    return Translator.load(folder)


def check_device(device: str) -> None:
    present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if device not in present:
        raise unknown_name("device", device, present)
    if not present[device]:
        raise CourseError(f"This torch finds no {device} device. Use cpu, or install a torch that is built for it.")


def _changes(minutes: float | None, steps: int | None, seed: int | None) -> dict[str, Any]:
    """What the caller asks to change in a schedule."""
    if minutes is not None and steps is not None:
        raise CourseError("Give minutes or steps, not both.")
    if minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes < math.inf):
        raise CourseError(f"minutes must be a number above 0, not {minutes!r}.")
    for name, value, least in (("steps", steps, 1), ("seed", seed, 0)):
        if value is not None and not (isinstance(value, int) and least <= value < 2**32):
            raise CourseError(f"{name} must be a whole number from {least} to {2**32 - 1}, not {value!r}.")
    budget = {"steps": steps, "minutes": None} if steps else {"minutes": minutes} if minutes else {}
    return budget | ({} if seed is None else {"seed": seed})


def _fingerprint(data: Corpus) -> str:
    digest = hashlib.sha256()
    for pair in data.pairs("train"):
        digest.update(f"{pair.source}\t{pair.target}\n".encode())
    return digest.hexdigest()[:16]


def _fresh(recipe: recipes.Recipe, data: Corpus, changes: dict[str, Any]) -> Translator:
    if (found := len(data.pairs("all"))) < FEWEST_PAIRS:
        raise CourseError(
            f"{data.name} has too few pairs to train on: {found}. Give it at least {FEWEST_PAIRS}; "
            "a useful model needs thousands."
        )
    recipe = replace(recipe, schedule=replace(recipe.schedule, **changes))
    record = {"corpus": data.name, "credit": data.credit, "fingerprint": _fingerprint(data), "longest": recipe.longest}
    done = {"schedule": asdict(recipe.schedule), "steps": 0, "batches": 0, "seconds": 0}
    return Translator(*recipes.untrained(recipe, data.pairs("train")), record | done)


def _stopped(folder: Path, data: Corpus, arch: str, seed: int | None) -> Translator:
    translator = Translator.load(folder)
    record, found = translator.training, translator.model.design.arch
    if found != arch:
        raise CourseError(f"{folder} holds a {found} model, not {arch}. Resume with --arch {found}.")
    if record.get("fingerprint") != _fingerprint(data):
        raise CourseError(f"{folder} was begun on other pairs. Resume with the same corpus, or name a new folder.")
    if seed not in (None, began := record["schedule"]["seed"]):
        raise CourseError(f"{folder} was begun with seed {began}. Resume with that seed, or leave it out.")
    return translator


def _go_on(translator: Translator, data: Corpus, folder: Path, changes: dict[str, Any], device: str) -> bool:
    """Train until the budget is spent. Returns False if the folder already holds the finished model."""
    record, model = translator.training, translator.model.to(device)
    schedule = replace(Schedule(**record["schedule"]), **changes)
    progress = Progress.begin(model, schedule)
    progress.steps, progress.batches, progress.seconds = record["steps"], record["batches"], record["seconds"]
    if (folder / snapshots.SNAPSHOT).exists():
        snapshots.read(folder).restore(progress.optimiser)
    elif progress.share_of(schedule) >= 1:
        return False
    examples = recipes.training_examples(data.pairs("train"), translator.tokenizer, record["longest"])
    record |= {"schedule": asdict(schedule), "pairs": len(examples), "versions": provenance.versions()}
    record["hardware"] = provenance.hardware(device, torch.get_num_threads())
    for stale in ("dev", "test", "rebuild"):
        record.pop(stale, None)
    saved_at = -math.inf

    def save() -> None:
        nonlocal saved_at
        record.update(steps=progress.steps, batches=progress.batches, seconds=progress.seconds)
        card = {"format": checkpoints.FORMAT, "kind": "translator", **translator.card()}
        snapshots.write(folder, card, model, translator.tokenizer.model, progress)
        saved_at = time.monotonic()

    def after_step(_: int) -> None:
        if time.monotonic() - saved_at > SAVE_EVERY:
            save()

    try:
        fit(model, examples, schedule, after_step=after_step, progress=progress)
    except KeyboardInterrupt:
        save()
        raise
    save()
    return True


def _finish(translator: Translator, data: Corpus, folder: Path) -> None:
    """Score the model as it will be stored, and put the finished files in place of the snapshot."""
    translator.model.half().float()
    if dev := data.pairs("dev"):
        translator.training["dev"] = translator.evaluate(dev[:: math.ceil(len(dev) / DEV_PAIRS)])._asdict()
    translator.write(folder)
    (folder / snapshots.SNAPSHOT).unlink()
