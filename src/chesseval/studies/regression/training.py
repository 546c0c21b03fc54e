"""One training, as a task of the run store. Editing this, or what it imports, retrains."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.studies.regression.labels import SIGNED, Labelled, labelled
from chesseval.studies.regression.settings import Recipe

NETWORK, PREDICTIONS = "network.npz", "predictions.npy"

_BLOCK = 4096  # positions encoded at once
_CENTIPAWNS = 100


@dataclass(frozen=True, kw_only=True)
class Split:
    """So many samples, shared between games that train, that stop the training, and that test."""

    samples: int
    tuning_share: float
    test_share: float

    def part(
        self, games: GameStore, part: Literal["training", "tuning", "validation"], times: float = 1
    ) -> Labelled:
        shares = {"tuning": self.tuning_share, "validation": self.test_share}
        share = shares.get(part, 1 - sum(shares.values()))
        sample = Sample(part=part, held_out=self.test_share, tuning=self.tuning_share)
        return labelled(games, sample, max(round(times * share * self.samples), 1))


def train_regressor(
    folder: Path,
    *,
    games: GameStore,
    split: Split,
    recipe: Recipe,
    learning_rate: float,
    batch_size: int,
    epochs: int,
    patience: int,
    seed: int,
    checkpoint: Path,
) -> dict[str, Any]:
    """Leaves the best epoch's network, and its predictions for the test positions."""
    from chesseval.networks.backend import keras, tf
    from chesseval.networks.export import export_network
    from chesseval.networks.learner import compute_repeatably
    from chesseval.networks.training import seeded_model
    from chesseval.studies.fitting import Batch, fit
    from chesseval.studies.regression.model import build_model, squared_error

    compute_repeatably()
    training, tuning = split.part(games, "training", recipe.data), split.part(games, "tuning")
    model = seeded_model(lambda: build_model(recipe), seed)
    forward = tf.function(model, [tf.TensorSpec(model.input_shape)], autograph=False)
    limit = recipe.clip or np.inf

    def batches(random: np.random.Generator) -> Iterator[Batch]:
        order, size = random.permutation(len(training)), max(_BLOCK // batch_size, 1) * batch_size
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            inputs, labels = training.inputs(rows), training.labels[rows].clip(-limit, limit)
            for at in range(0, len(rows), batch_size):
                yield inputs[at : at + batch_size], labels[at : at + batch_size]

    def predict(part: Labelled, count: int) -> NDArray[np.float32]:
        blocks = (slice(at, min(at + _BLOCK, count)) for at in range(0, count, _BLOCK))
        return np.concatenate([forward(part.inputs(rows)).numpy()[:, 0] for rows in blocks])

    def errors(part: Labelled) -> Any:
        count = min(len(part), len(tuning))
        return np.abs(predict(part, count) - part.labels[:count].clip(-limit, limit))

    def measure() -> dict[str, float]:
        unseen = errors(tuning)
        return {
            "tuning_loss": float(np.mean(unseen**2)),
            "tuning_mae": float(unseen.mean()),
            "training_mae": float(errors(training).mean()),
        }

    history = fit(
        model,
        keras.optimizers.Adam(learning_rate),
        loss=lambda inputs, labels: squared_error(model(inputs, training=True), labels),
        batches=batches,
        measure=measure,
        epochs=epochs,
        patience=patience,
        seed=seed,
        checkpoint=checkpoint,
        label=f"Regression, seed {seed}",
    )
    record = {
        "recipe": recipe.model_dump(mode="json"),
        "seed": seed,
        "parameters": model.count_params(),
        "train_positions": len(training),
        "history": history,
    }
    export_network(model, SIGNED, record, scale=_CENTIPAWNS).save(folder / NETWORK)
    test = split.part(games, "validation")
    np.save(folder / PREDICTIONS, predict(test, len(test)))
    return record
