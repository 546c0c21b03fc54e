"""Training one network, epoch by epoch, so that a killed run loses one epoch at most."""

import inspect
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.data.batches import PackedPositions
from chesseval.data.positions import Positions
from chesseval.errors import ChessevalError
from chesseval.networks.architecture import Architecture, Fitting
from chesseval.networks.backend import keras, standard_settings, use_standard_settings
from chesseval.networks.checkpoints import History, load_checkpoint, save_checkpoint
from chesseval.networks.export import require_playable
from chesseval.networks.learner import Learner
from chesseval.networks.log_loss import log_loss
from chesseval.networks.models import build_model
from chesseval.runs.progress import progress

_BLOCK_POSITIONS = 16_384  # Enough to hide the cost of a call.
_PREDICTED_AT_ONCE = 1024


@dataclass(frozen=True)
class Trained:
    model: Any
    history: History
    probabilities: NDArray[np.float32]  # Keras's own, for the validation positions


@standard_settings()
def train_model(
    architecture: Architecture,
    fitting: Fitting,
    training: Positions,
    validation: Positions,
    *,
    seed: int,
    initial_weights: list[NDArray[np.float32]] | None = None,
    checkpoint: Path | None = None,
    label: str = "Training",
) -> Trained:
    """Goes on from `checkpoint` if it exists. The validation positions steer nothing."""
    try:
        require_playable(architecture)
    except ChessevalError as error:
        raise ChessevalError(f"{label}: {error}") from error
    learner = Learner(seeded_model(lambda: build_model(architecture), seed), fitting)
    if initial_weights is not None:
        learner.model.set_weights(initial_weights)
    history, state = load_checkpoint(checkpoint)
    if history:
        learner.state = state

    encoding, size = architecture.load_encoding(), block_size(fitting)
    examples, held_out = PackedPositions(training), PackedPositions(validation)
    with progress(label, fitting.epochs - len(history)) as advance:
        probabilities = None
        for epoch in range(len(history) + 1, fitting.epochs + 1):
            began = time.perf_counter()
            shuffle = np.random.default_rng([seed, epoch])
            loss, accuracy = learner.learn(examples.blocks(encoding, size, shuffle))
            if not math.isfinite(loss):
                raise ChessevalError(f"{label} diverged in epoch {epoch}: lower its learning_rate")
            probabilities = learner.predict(held_out.blocks(encoding, _PREDICTED_AT_ONCE))
            right = probabilities.argmax(axis=1) == held_out.outcomes
            history.append(
                {
                    "epoch": epoch,
                    "training_loss": loss,
                    "training_accuracy": accuracy,
                    "validation_log_loss": log_loss(probabilities, held_out.outcomes),
                    "validation_accuracy": float(right.mean()),
                    "seconds": round(time.perf_counter() - began, 2),
                }
            )
            if checkpoint and epoch < fitting.epochs:
                save_checkpoint(checkpoint, history, learner.state)
            advance(1)
    assert probabilities is not None, "a checkpoint always leaves an epoch to do"
    return Trained(learner.model, history, probabilities)


def seeded_model(build: Callable[[], Any], seed: int) -> Any:
    use_standard_settings()
    keras.utils.clear_session()
    keras.utils.set_random_seed(seed)
    # Keras seeds each layer from Python's shared generator, which Dask's threads draw from too.
    seeding: Any = inspect.getmodule(keras.random.SeedGenerator)
    shared, seeding.python_random = seeding.python_random, Random(seed)
    try:
        return build()
    finally:
        seeding.python_random = shared


def block_size(fitting: Fitting) -> int:
    return max(_BLOCK_POSITIONS // fitting.batch_size, 1) * fitting.batch_size
