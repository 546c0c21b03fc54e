"""Training one network on triplets, as a task."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.networks.blocks import Block
from chesseval.studies.triplets.choices import draw_triplets
from chesseval.studies.triplets.recipe import Recipe

NETWORK = "network.npz"

_TUNING_SHARE = 0.03
_TUNING_POSITIONS = 20_000
_MEASURED_AT_ONCE = 2048


def train_on_triplets(
    folder: Path,
    *,
    games: GameStore,
    held_out: float,
    recipe: Recipe,
    width: int,
    seed: int,
    checkpoint: Path | None = None,
) -> dict[str, Any]:
    """Leaves the network in the folder. The tuning games are only watched: nothing stops early."""
    from chesseval.networks.backend import tf
    from chesseval.networks.fitting import Problem, fit, seeded_model
    from chesseval.studies.triplets import model as f

    sample = Sample(
        part="training", held_out=held_out, tuning=_TUNING_SHARE, positions=recipe.positions
    )
    training = draw_triplets(games, sample, np.random.default_rng(seed))
    watched = replace(sample, part="tuning", positions=_TUNING_POSITIONS)
    tuning = draw_triplets(games, watched, np.random.default_rng(0))
    model = seeded_model(lambda: f.build_network(recipe.depth, width), seed)

    def batches(random: np.random.Generator) -> Iterator[Block]:
        for _ in range(recipe.epoch_steps):
            yield (training[random.integers(len(training), size=recipe.batch_size)],)

    def measure(_epoch: int) -> dict[str, float]:
        parts = np.split(tuning, range(_MEASURED_AT_ONCE, len(tuning), _MEASURED_AT_ONCE))
        values = tf.concat([f.values_of(model, part) for part in parts], axis=0)
        _, q, r = values.numpy().T
        return {
            "tuning_loss": float(f.triplet_loss(values, recipe.kappa)),
            "tuning_pair_share": float(np.mean(np.sign(q - r) + 1) / 2),
        }

    problem = Problem(
        model=model,
        optimizer=f.build_optimizer(recipe),
        loss=lambda triplets: f.triplet_loss(f.values_of(model, triplets), recipe.kappa),
        blocks=batches,
        batch_size=recipe.batch_size,
        measure=measure,
        epochs=recipe.epochs,
        seed=seed,
        label=f"Triplets, width {width}, seed {seed}",
    )
    history = fit(problem, checkpoint)
    record = {"recipe": recipe.model_dump(), "width": width, "seed": seed, "games": games.digest}
    f.as_evaluator(model, record).save(folder / NETWORK)
    return {"parameters": model.count_params(), "triplets": len(training), "history": history}
