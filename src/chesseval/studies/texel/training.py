"""Tuning one model with one weight of the L1 penalty and one seed."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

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
    from chesseval.networks.learner import compute_repeatably
    from chesseval.networks.training import seeded_model
    from chesseval.studies.fitting import fit
    from chesseval.studies.texel.models import build_model, texel_error, weights_of

    compute_repeatably()
    training, tuning = Examples.load(examples, "training"), Examples.load(examples, "tuning")
    model = seeded_model(lambda: build_model(units, l1), seed)

    def error(inputs: Any, results: Any) -> Any:
        return texel_error(model(inputs), results)

    def measure() -> dict[str, float]:
        batches = _batches(tuning, np.arange(len(tuning.results)), _MEASURED_AT_ONCE)
        total = sum(float(error(*batch)) * len(batch[0]) for batch in batches)
        return {"tuning_loss": total / len(tuning.results)}

    count = len(training.results)
    rate = keras.optimizers.schedules.CosineDecay(
        learning_rate, epochs * math.ceil(count / batch_size)
    )
    history = fit(
        model,
        keras.optimizers.Adam(rate),
        loss=error,
        batches=lambda random: _batches(training, random.permutation(count), batch_size),
        measure=measure,
        epochs=epochs,
        seed=seed,
        checkpoint=checkpoint,
        label="Texel tuning",
    )
    weights_of(model).save(folder / WEIGHTS_FILE)
    return history


def _batches(examples: Examples, order: Any, size: int) -> Iterator[tuple[Any, Any]]:
    # A board takes a sixth of the memory of its row, and counting its features is quick.
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        yield inputs_of(examples.boards.take(rows)), examples.results[rows]
