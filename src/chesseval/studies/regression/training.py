"""One training, as a task of the run store."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.networks.blocks import Block, block_size, rows_in_blocks
from chesseval.studies.regression.labels import SIGNED, Labelled, labelled
from chesseval.studies.regression.settings import Recipe

NETWORK, PREDICTIONS = "network.npz", "predictions.npy"

_PREDICTED_AT_ONCE = 4096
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
    from chesseval.networks.fitting import Problem, fit, seeded_model
    from chesseval.studies.regression.model import build_model, squared_error

    training, tuning = split.part(games, "training", recipe.data), split.part(games, "tuning")
    model = seeded_model(lambda: build_model(recipe), seed)
    forward = tf.function(model, [tf.TensorSpec(model.input_shape)], autograph=False)
    limit = recipe.clip or np.inf

    def blocks(random: np.random.Generator) -> Iterator[Block]:
        for rows in rows_in_blocks(len(training), block_size(batch_size), random):
            yield training.inputs(rows), training.labels[rows].clip(-limit, limit)

    def predict(part: Labelled, count: int) -> NDArray[np.float32]:
        parts = rows_in_blocks(count, _PREDICTED_AT_ONCE)
        return np.concatenate([forward(part.inputs(rows)).numpy()[:, 0] for rows in parts])

    def errors(part: Labelled) -> Any:
        count = min(len(part), len(tuning))
        return np.abs(predict(part, count) - part.labels[:count].clip(-limit, limit))

    def measure(_epoch: int) -> dict[str, float]:
        unseen = errors(tuning)
        return {
            "tuning_loss": float(np.mean(unseen**2)),
            "tuning_mae": float(unseen.mean()),
            "training_mae": float(errors(training).mean()),
        }

    problem = Problem(
        model=model,
        optimizer=keras.optimizers.Adam(learning_rate),
        loss=lambda inputs, labels: squared_error(model(inputs, training=True), labels),
        blocks=blocks,
        batch_size=batch_size,
        measure=measure,
        epochs=epochs,
        patience=patience,
        seed=seed,
        label=f"Regression, seed {seed}",
    )
    record = {
        "recipe": recipe.model_dump(mode="json"),
        "seed": seed,
        "parameters": model.count_params(),
        "train_positions": len(training),
        "history": fit(problem, checkpoint),
    }
    export_network(model, SIGNED, record, scale=_CENTIPAWNS).save(folder / NETWORK)
    test = split.part(games, "validation")
    np.save(folder / PREDICTIONS, predict(test, len(test)))
    return record
