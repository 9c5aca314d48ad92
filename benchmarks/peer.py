"""The same work as ours.py, done by Joey NMT's own trainer and search. It runs in Joey's environment."""

import logging
import time
from pathlib import Path
from typing import Any

from joeynmt.config import parse_global_args, set_validation_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager

from benchmarks import shared


def model_settings(arch: str) -> dict[str, Any]:
    tied = {"tied_embeddings": True, "tied_softmax": True, "initializer": "xavier_uniform", "bias_initializer": "zeros"}
    width = shared.LSTM_WIDTH if arch == "luong" else shared.TRANSFORMER["width"]
    common = {"embeddings": {"embedding_dim": width, "scale": True}, "hidden_size": width, "dropout": shared.DROPOUT}
    if arch == "luong":
        common |= {"type": "recurrent", "rnn_type": "lstm", "num_layers": 1}
        decoder = {"attention": "luong", "input_feeding": True, "init_hidden": "bridge"}
        encoder = {"hidden_size": width // 2, "bidirectional": True}
        return tied | {"encoder": common | encoder, "decoder": common | decoder | {"hidden_dropout": shared.DROPOUT}}
    sizes = shared.TRANSFORMER
    common |= {"type": "transformer", "num_layers": sizes["layers"], "num_heads": sizes["heads"]}
    common |= {"ff_size": sizes["hidden_width"], "layer_norm": "pre"}
    return tied | {"encoder": common, "decoder": dict(common)}


def settings(folder: Path, arch: str) -> dict[str, Any]:
    side = {"level": "bpe", "voc_file": str(folder / "pieces.txt"), "tokenizer_type": "sentencepiece"}
    cut = {"tokenizer_cfg": {"model_file": str(folder / "tokenizer.model")}}
    data = {"train": str(folder / "train"), "dev": str(folder / "dev"), "dataset_type": "plain"}
    optimiser = {"optimizer": "adamw", "adam_betas": [0.9, 0.98], "weight_decay": shared.WEIGHT_DECAY}
    batches = {"batch_size": shared.BATCH_TOKENS, "batch_type": "token", "normalization": "tokens"}
    rest: dict[str, Any] = {
        "label_smoothing": shared.SMOOTHING,
        "clip_grad_norm": 1.0,
        "epochs": 10**6,
        "validation_freq": 10**9,
    }
    rest |= {"scheduling": "exponential", "decrease_factor": 1.0}  # it needs one, and this one does nothing
    (folder / arch).mkdir()
    return {
        "name": arch,
        "model_dir": str(folder / arch),
        "use_cuda": False,
        "data": data | {"src": side | cut | {"lang": "en"}, "trg": side | cut | {"lang": "hi"}},
        "training": optimiser | batches | rest,
        "testing": {"beam_size": shared.BEAM, "beam_alpha": 1.0, "generate_unk": False},
        "model": model_settings(arch),
    }


def main() -> None:
    folder, arch, minutes, task = shared.read_task()
    logging.disable(logging.WARNING)
    args = parse_global_args(settings(folder, arch), rank=0, mode="train")
    model, train, dev, _ = prepare(args, rank=0, mode="train")
    where = {"device": args.device, "n_gpu": 0, "autocast": args.autocast}
    checks = set_validation_args(args.test)
    trainer = TrainManager(0, model, args.model_dir, **where, train_args=args.train, dev_args=checks)
    train_step, started, seconds = trainer._train_step, time.perf_counter(), 0.0

    def timed_step(batch: Any) -> Any:
        """Joey counts steps, not minutes. Give it our clock, and with it our rise and fall of the learning rate."""
        nonlocal seconds
        done = min(seconds / (60 * minutes), 1.0)
        trainer.optimizer.param_groups[0]["lr"] = shared.LEARNING_RATE[arch] * min(0.01 + done / 0.1, (1 - done) / 0.9)
        result = train_step(batch)
        seconds = time.perf_counter() - started
        trainer.stats.is_max_update = seconds >= 60 * minutes
        return result

    trainer._train_step = timed_step
    trainer.train_and_validate(train, dev)

    started = time.perf_counter()
    translations = predict(model, dev, **where, args=args.test)[2]
    beam_seconds, peak = time.perf_counter() - started, shared.peak_mib()

    def step(batch: Any) -> None:
        train_step(batch)
        trainer.clip_grad_fun(parameters=model.parameters())
        trainer.optimizer.step()
        model.zero_grad()

    def collated(batches: list[list[int]]) -> list[Any]:  # ahead of the clock, since ours are cut into tokens already
        return [train.collate_fn([train[i] for i in batch], model.pad_index, model.eos_index) for batch in batches]

    shared.report(
        folder,
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        tokens=trainer.stats.total_tokens,
        seconds=seconds,
        translations=translations,
        beam_seconds=beam_seconds,
        peak_mib=peak,
        batch_seconds={kind: shared.seconds_for(step, collated(batches)) for kind, batches in task["batches"].items()},
    )


if __name__ == "__main__":
    main()
