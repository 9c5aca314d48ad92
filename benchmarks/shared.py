"""What both tools are given, and how both are timed. It imports neither, since each has an environment of its own."""

import json
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

Batch = TypeVar("Batch")
BATCH_TOKENS, BEAM, SMOOTHING, DROPOUT, WEIGHT_DECAY = 1200, 5, 0.1, 0.1, 0.2
TRANSFORMER = {"width": 128, "hidden_width": 256, "heads": 4, "layers": 3}
LSTM_WIDTH = 192  # of embeddings, encoder states and the decoder alike: only then can Joey tie its output layer
LEARNING_RATE = {"transformer": 0.004, "luong": 0.005}


def read_task() -> tuple[Path, str, float, dict[str, Any]]:
    """A worker's folder, architecture and minutes, and what the folder holds."""
    folder, arch, minutes = Path(sys.argv[1]), sys.argv[2], float(sys.argv[3])
    return folder, arch, minutes, json.loads((folder / "task.json").read_bytes())


def seconds_for(step: Callable[[Batch], object], batches: Iterable[Batch]) -> float:
    started = time.perf_counter()
    for batch in batches:
        step(batch)
    return time.perf_counter() - started


def peak_mib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


def report(folder: Path, **measured: Any) -> None:
    (folder / "measured.json").write_text(json.dumps(measured), encoding="utf-8")
