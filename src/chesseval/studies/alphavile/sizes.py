"""A task that shows that a tower too large to train here does build and learn."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.studies.alphavile.examples import Examples
from chesseval.studies.alphavile.settings import Design, Schedule, Tower
from chesseval.studies.alphavile.training import new_network, train

# Without weight decay, only a gradient can move a weight.
_ONE_STEP = {
    **{"optimizer": "nesterov", "learning_rate": 0.07, "cycle": 0.3, "weight_decay": 0},
    **{"epochs": 1, "checks": 1},
}
_POSITIONS = 16


def step_once(_folder: Path, *, tower: Tower, games: GameStore, sample: Sample) -> dict[str, Any]:
    examples = Examples(games, replace(sample, positions=_POSITIONS))
    network = new_network(Design(tower=tower), seed=1)
    kernels = [weight for weight in network.model.trainable_weights if len(weight.shape) > 1]
    before = [kernel.numpy() for kernel in kernels]
    schedule = Schedule.model_validate(_ONE_STEP | {"batch_size": len(examples)})
    (step,) = train(network, schedule, examples, examples, seed=1)
    moved = [np.any(kernel.numpy() != old) for kernel, old in zip(kernels, before, strict=True)]
    return {
        "parameters": network.parameters,
        "latency": network.latency(),
        "first_loss": step["training_loss"],
        "kernels": len(kernels),
        "kernels_moved": int(sum(moved)),
    }
