"""One training, as a task of the run store. Editing this, or what it imports, retrains."""

import math
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.data.batches import marks_of
from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.runs.files import replace_atomically
from chesseval.studies.beyond.examples import Examples, gather, with_results
from chesseval.studies.beyond.recipe import Recipe

_TUNING_SHARE = 0.02
_TUNING_POSITIONS = 20_000
_BLOCK = 16_384  # positions prepared at once


def network_after(folder: Path, epoch: int) -> Path:
    return folder / f"epoch{epoch}.npz"


def train_evaluator(
    folder: Path,
    *,
    corpora: list[GameStore],
    held_out: float,
    recipe: Recipe,
    seed: int,
    checkpoint: Path,
) -> dict[str, Any]:
    """Leaves the network as it was after each epoch. The tuning games only draw its curve."""
    from chesseval.networks.backend import tf
    from chesseval.networks.checkpoints import load_checkpoint
    from chesseval.networks.export import export_network
    from chesseval.networks.learner import compute_repeatably
    from chesseval.networks.training import seeded_model
    from chesseval.studies.beyond.model import build_model, build_optimizer, forward, mean_loss
    from chesseval.studies.fitting import fit

    needs_results = recipe.evaluation_share < 1
    usable = with_results(corpora) if needs_results else corpora
    if recipe.evaluation_share and not all(games.summary["evals"] for games in usable):
        raise ChessevalError(
            "evaluation_share needs games with evaluations: give their corpus `labels`"
        )
    compute_repeatably()
    sample = Sample(part="training", held_out=held_out, tuning=_TUNING_SHARE)
    draw = partial(gather, usable, quiet=recipe.quiet, needs_results=needs_results)
    training = draw(replace(sample, positions=recipe.positions))
    few = min(_TUNING_POSITIONS, len(training))
    tuning = draw(replace(sample, part="tuning", positions=few))
    model, encoding = seeded_model(lambda: build_model(recipe), seed), recipe.load_encoding()
    scale = recipe.ten_to_one / math.log(10) if recipe.outputs == 1 else 1.0
    epochs = count(len(load_checkpoint(checkpoint)[0]) + 1)

    def loss(cells: Any, marks: Any, targets: Any, *, training: bool = True) -> Any:
        return mean_loss(recipe, forward(model, cells, marks, training=training), targets)

    def measure() -> dict[str, float]:
        with replace_atomically(network_after(checkpoint.parent, next(epochs))) as path:
            export_network(model, encoding, {}, scale=scale).save(path)
        plain = recipe.model_copy(update={"batch_size": 4096, "mirror": False, "shuffle": False})
        losses = [
            float(loss(*map(tf.constant, batch), training=False)) * len(batch[0])
            for batch in batches(tuning, plain, np.random.default_rng(0))
        ]
        return {"tuning_loss": sum(losses) / len(tuning)}

    history = fit(
        model,
        build_optimizer(recipe, recipe.epochs * math.ceil(len(training) / recipe.batch_size)),
        loss=loss,
        batches=lambda random: batches(training, recipe, random),
        measure=measure,
        epochs=recipe.epochs,
        seed=seed,
        checkpoint=checkpoint,
        label=f"Evaluator, seed {seed}",
    )
    record = {
        "recipe": recipe.model_dump(mode="json"),
        "seed": seed,
        "held_out": held_out,
        "corpora": [_origin(games) for games in corpora],
        "parameters": model.count_params(),
        "train_positions": len(training),
        "history": history,
        "versions": {name: version(name) for name in ("chesseval", "keras", "tensorflow")},
    }
    for epoch in range(1, recipe.epochs):
        shutil.copyfile(network_after(checkpoint.parent, epoch), network_after(folder, epoch))
    export_network(model, encoding, record, scale=scale).save(network_after(folder, recipe.epochs))
    return record


def batches(
    examples: Examples, recipe: Recipe, random: np.random.Generator
) -> Iterator[tuple[Any, Any, Any]]:
    """One epoch of cells, marks and targets."""
    order, encoding = np.arange(len(examples), dtype=np.uint32), recipe.load_encoding()
    if recipe.shuffle:
        random.shuffle(order)
    size = max(_BLOCK // recipe.batch_size, 1) * recipe.batch_size
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        squares = examples.some_mirrored(rows, random) if recipe.mirror else examples.squares[rows]
        cells, marks = marks_of(squares, encoding)
        targets = examples.targets(rows, recipe.evaluation_share, recipe.ten_to_one)
        for at in range(0, len(rows), recipe.batch_size):
            part = slice(at, at + recipe.batch_size)
            yield cells[part], marks[part], targets[part]


def _origin(games: GameStore) -> dict[str, Any]:
    kept = ("games", "sources", "selection", "labels")
    return {"digest": games.digest} | {key: games.summary.get(key) for key in kept}
