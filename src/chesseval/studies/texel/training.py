"""Tuning one model with one weight of the L1 penalty and one seed."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.networks.blocks import Block, block_size, rows_in_blocks
from chesseval.studies.texel.examples import Examples
from chesseval.studies.texel.features import inputs_of

WEIGHTS_FILE = "weights.npz"

_MEASURED_AT_ONCE = 16_384


def texel_tuning(
    folder: Path,
    examples: Path,
    units: int | None,
    l1: float,
    learning_rate: float,
    batch_size: int,
    epochs: int,
    seed: int,
    checkpoint: Path | None = None,
) -> list[dict[str, float]]:
    """Leaves the last epoch's weights in the folder. The losses that it gives are without L1."""
    from chesseval.networks.backend import keras
    from chesseval.networks.fitting import Problem, fit, seeded_model
    from chesseval.studies.texel.models import build_model, texel_error, weights_of

    training, tuning = Examples.load(examples, "training"), Examples.load(examples, "tuning")
    model = seeded_model(lambda: build_model(units, l1), seed)

    def error(inputs: Any, results: Any) -> Any:
        return texel_error(model(inputs), results)

    def measure(_epoch: int) -> dict[str, float]:
        blocks = _blocks(tuning, _MEASURED_AT_ONCE)
        total = sum(float(error(*block)) * len(block[0]) for block in blocks)
        return {"tuning_loss": total / len(tuning.results)}

    count = len(training.results)
    rate = keras.optimizers.schedules.CosineDecay(
        learning_rate, epochs * math.ceil(count / batch_size)
    )
    problem = Problem(
        model=model,
        optimizer=keras.optimizers.Adam(rate),
        loss=error,
        blocks=lambda random: _blocks(training, block_size(batch_size), random),
        batch_size=batch_size,
        measure=measure,
        epochs=epochs,
        seed=seed,
        label="Texel tuning",
    )
    history = fit(problem, checkpoint)
    weights_of(model).save(folder / WEIGHTS_FILE)
    return history


def _blocks(
    examples: Examples, size: int, shuffle: np.random.Generator | None = None
) -> Iterator[Block]:
    # A board takes a sixth of the memory of its row, and counting its features is quick.
    for rows in rows_in_blocks(len(examples.results), size, shuffle):
        yield inputs_of(examples.boards.take(rows)), examples.results[rows]
