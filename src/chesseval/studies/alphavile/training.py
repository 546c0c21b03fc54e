"""Training one network, as a task of the run store. TensorFlow is imported only when it runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.networks.checkpoints import History
from chesseval.studies.alphavile.examples import Batch, Examples
from chesseval.studies.alphavile.settings import Design, Schedule

if TYPE_CHECKING:
    from chesseval.studies.alphavile.network import Network

NETWORK_FILE = "network.npz"


def train_policy_value(
    folder: Path,
    *,
    design: Design,
    schedule: Schedule,
    games: GameStore,
    training: Sample,
    tuning: Sample,
    seed: int,
    checkpoint: Path,
) -> dict[str, Any]:
    examples = Examples(games, training)
    network = new_network(design, seed)
    curve = train(network, schedule, examples, Examples(games, tuning), seed, checkpoint)
    network.save(folder / NETWORK_FILE)
    return {
        "curve": curve,
        "positions": len(examples),
        "games": examples.games,
    }


def new_network(design: Design, seed: int) -> "Network":
    from chesseval.networks.fitting import seeded_model
    from chesseval.studies.alphavile.models import build_model
    from chesseval.studies.alphavile.network import Network

    return Network(design, seeded_model(lambda: build_model(design), seed))


def train(
    network: "Network",
    schedule: Schedule,
    examples: Examples,
    tuning: Examples,
    seed: int,
    checkpoint: Path | None = None,
) -> History:
    """Gives a row to a check. Checks divide all the steps evenly, so one epoch has a curve too."""
    from chesseval.networks.fitting import Problem, fit
    from chesseval.studies.alphavile.losses import measure, training_loss
    from chesseval.studies.alphavile.optimizer import OneCycle

    version, size = network.design.inputs, schedule.batch_size
    per_epoch = len(examples) // size
    steps = schedule.epochs * per_epoch
    if steps < schedule.checks:
        raise ChessevalError(
            f"{len(examples):,} training positions in batches of {size} give {steps} steps, too "
            f"few for {schedule.checks} checks: use more positions or a smaller batch_size"
        )
    optimizer = OneCycle(schedule, steps)
    ends = [steps * (check + 1) // schedule.checks for check in range(schedule.checks)]

    def until_next_check(_: np.random.Generator) -> Iterator[Batch]:
        taken = int(optimizer.step)  # A checkpoint restores it, maybe between two checks.
        done = max(end for end in [0, *ends] if end <= taken)
        for step in range(done, next(end for end in ends if end > done)):
            epoch, batch = divmod(step, per_epoch)
            if step == done or batch == 0:
                order = np.random.default_rng([seed, epoch]).permutation(len(examples))
            yield examples.batch(order[batch * size : (batch + 1) * size], version)

    def check(_number: int) -> dict[str, float]:
        return {"seen": int(optimizer.step) * size, **measure(network.predict, tuning, version)}

    problem = Problem(
        model=network.model,
        optimizer=optimizer,
        loss=lambda inputs, *labels: training_loss(network.model(inputs, training=True), *labels),
        blocks=until_next_check,
        batch_size=size,
        measure=check,
        epochs=schedule.checks,
        seed=seed,
        label=f"{network.design.tower.kind}, {version}, {network.design.head}, seed {seed}",
    )
    return fit(problem, checkpoint)
