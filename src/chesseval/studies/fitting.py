"""The training loop of the companion studies: any model, any loss, resumable by the epoch."""

import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.errors import ChessevalError
from chesseval.networks.backend import tf
from chesseval.networks.checkpoints import History, load_checkpoint, save_checkpoint
from chesseval.runs.progress import progress

Batch = tuple[NDArray[Any], ...]


def fit(
    model: Any,
    optimizer: Any,
    *,
    loss: Callable[..., Any],
    batches: Callable[[np.random.Generator], Iterable[Batch]],
    measure: Callable[[], dict[str, float]],
    epochs: int,
    patience: int | None = None,
    seed: int,
    checkpoint: Path | None = None,
    label: str = "Training",
) -> History:
    """Trains `model` in place, going on from `checkpoint` if it exists.

    `batches` gives one epoch, and `loss` the mean loss of one batch from its arrays as tensors.
    `measure` is called after each epoch. With `patience`, training stops once its `tuning_loss`
    has not fallen for that many epochs, and the model gets the weights of the best epoch.
    """
    optimizer.build(model.trainable_variables)
    variables = [*model.variables, *optimizer.variables]
    history, state = load_checkpoint(checkpoint)
    for variable, value in zip(variables, state, strict=False):
        variable.assign(value)
    best_weights = state[len(variables) :]

    def learn(*batch: Any) -> Any:
        with tf.GradientTape() as tape:
            mean = loss(*batch)
            objective = sum(model.losses, mean)
        weights = model.trainable_variables
        optimizer.apply(tape.gradient(objective, weights), weights)
        return mean

    step = None
    with progress(label, epochs - len(history)) as advance:
        while len(history) < epochs and not (patience and _epochs_since_best(history) >= patience):
            began, epoch, total, seen = time.perf_counter(), len(history) + 1, 0.0, 0
            for batch in batches(np.random.default_rng([seed, epoch])):
                step = step or tf.function(learn, _any_length(batch), autograph=False)
                total += float(step(*batch)) * len(batch[0])
                seen += len(batch[0])
            if not math.isfinite(total):
                raise ChessevalError(f"{label} diverged in epoch {epoch}: lower its learning_rate")
            row = {"epoch": epoch, "training_loss": total / seen, **measure()}
            history.append(row | {"seconds": round(time.perf_counter() - began, 2)})
            if patience and _epochs_since_best(history) == 0:
                best_weights = model.get_weights()
            if checkpoint:
                now = [variable.numpy() for variable in variables]
                save_checkpoint(checkpoint, history, [*now, *best_weights])
            advance(1)
    if patience:
        model.set_weights(best_weights)
    return history


def _any_length(batch: Batch) -> list[Any]:
    return [tf.TensorSpec((None, *array.shape[1:]), array.dtype) for array in batch]


def _epochs_since_best(history: History) -> int:
    losses = [row["tuning_loss"] for row in history]
    return len(losses) - 1 - int(np.argmin(losses)) if losses else 0
