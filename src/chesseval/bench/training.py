"""Training, beside Keras's `fit` as it comes and beside the same loop fed from memory.

Each side runs in a new process on one core, since TensorFlow reads its settings only once.
"""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.arena.openings import EMBEDDED_CORPUS
from chesseval.bench.comparison import Comparison
from chesseval.data.encodings import encode_boards
from chesseval.data.ingest import ingest
from chesseval.data.positions import Positions, Sample
from chesseval.data.store import GameStore
from chesseval.networks.blocks import Block, block_size
from chesseval.networks.examples import Examples
from chesseval.networks.recipe import LOSSES
from chesseval.runs.pool import ONE_THREAD
from chesseval.study.api import study_params
from chesseval.study.variants import Variant

_LEAST_ROUNDS, _SECONDS = 5, 15
_MODEL, _EXAMPLES = "model.keras", "examples.npz"
_OUR_SETTINGS = ("TF_ENABLE_ONEDNN_OPTS", "TF_FORCE_GPU_ALLOW_GROWTH")


def measure(
    *, games: Path | None = None, variants: Sequence[str] = ("baseline", "dense_64")
) -> list[Comparison]:
    """`games` is a game store, by default the synthetic corpus. Ours shuffles all of it."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        store = GameStore.open(games) if games else ingest([EMBEDDED_CORPUS], folder / "games")
        count = len(Positions(store, Sample(part="training")))
        for name in variants:
            variant = study_params().variants()[name]
            ours, from_memory, peak = _on_one_core(_ours, variant, store, folder)
            theirs = _on_one_core(_keras_fit, variant, folder)
            peers = {"Keras fit, defaults": theirs, "the same, fed from memory": from_memory}
            what = f"Training {name} on {count:,} positions"
            rows += [
                Comparison(what=what, unit="samples/s", ours=ours, peer=peer, theirs=rate)
                for peer, rate in peers.items()
            ]
            expanded = 4e-6 * count * np.prod(variant.load_encoding().shape)
            peer = "its inputs alone, were they expanded"
            what = f"Peak memory training {name}"
            rows.append(Comparison(what=what, unit="MB", ours=peak, peer=peer, theirs=expanded))
    return rows


def _on_one_core(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=_keep_to_one_core) as process:
        return process.submit(function, *arguments).result()


def _keep_to_one_core() -> None:
    for name in _OUR_SETTINGS:
        os.environ.pop(name, None)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def _ours(variant: Variant, games: GameStore, folder: Path) -> tuple[float, float, float]:
    os.environ.update(ONE_THREAD)  # As in the study's workers.
    from chesseval.networks.backend import tf
    from chesseval.networks.fitting import Steps
    from chesseval.networks.learner import Learner

    examples = Examples.of(Positions(games, Sample(part="training")))
    learner, encoding = Learner(variant, seed=0), variant.load_encoding()
    learner.model.save(folder / _MODEL)
    ours, size = Steps(learner.problem(examples)), block_size(variant.batch_size)
    shuffle = np.random.default_rng(0)
    shuffled = (block for _ in repeat(None) for block in examples.blocks(variant, shuffle))
    ours.learn([next(shuffled)])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)

    boards, outcomes = Positions(games, Sample(part="training", positions=size)).load()
    inputs = encode_boards(boards, encoding)
    np.savez(folder / _EXAMPLES, inputs=inputs, outcomes=outcomes)
    fed = Learner(variant, seed=0)
    fed.run = lambda _cells, inputs, training: fed.model(inputs, training=training)
    peer = Steps(fed.problem(examples))
    arrays = np.zeros((len(inputs), 0), np.int32), inputs, np.eye(3, dtype=np.float32)[outcomes]
    held = repeat(tuple(map(tf.constant, arrays)))
    peer.learn([next(held)])

    # Taking turns block by block, both meet the same noise from the machine.
    rates: list[tuple[float, float]] = []
    began = time.perf_counter()
    while len(rates) < _LEAST_ROUNDS or time.perf_counter() - began < _SECONDS:
        rates.append((_rate(ours, shuffled), _rate(peer, held)))
    ours_rate, from_memory = np.median(rates, axis=0)
    return float(ours_rate), float(from_memory), megabytes


def _rate(steps: Any, blocks: Iterator[Block]) -> float:
    began = time.perf_counter()
    steps.learn([block := next(blocks)])
    return len(block[0]) / (time.perf_counter() - began)


def _keras_fit(variant: Variant, folder: Path) -> float:
    import keras

    model = keras.saving.load_model(folder / _MODEL)
    optimizer = keras.optimizers.get(variant.optimizer)
    optimizer.learning_rate = variant.learning_rate
    model.compile(optimizer, LOSSES.get(variant.loss, variant.loss), metrics=["accuracy"])
    with np.load(folder / _EXAMPLES) as examples:
        inputs, targets = examples["inputs"], np.eye(3, dtype=np.float32)[examples["outcomes"]]

    # Timing epochs leaves out what `fit` spends once, on tracing and on taking in the arrays.
    ticks: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: ticks.append(time.perf_counter())
    )
    model.fit(inputs, targets, variant.batch_size, epochs=4, verbose=0, callbacks=[clock])
    return len(inputs) / float(np.median(np.diff(ticks)))
