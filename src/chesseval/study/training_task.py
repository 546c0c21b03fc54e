"""One training of a chapter's network, as a task of the run store."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.data.positions import Positions, Sample
from chesseval.data.store import GameStore
from chesseval.networks.architecture import Architecture
from chesseval.networks.checkpoints import load_checkpoint
from chesseval.networks.examples import Examples, gather
from chesseval.networks.late_weights import (
    LATE_CHECKPOINTS,
    LateWeights,
    is_before_late,
    is_long,
    load_weights,
    mean_of,
)
from chesseval.networks.log_loss import log_loss
from chesseval.networks.plugins import find_plugins_in
from chesseval.networks.recipe import Recipe
from chesseval.networks.start import Start
from chesseval.runs.files import replace_atomically
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task
from chesseval.runs.units import Unit

NETWORK, KERAS_OUTPUTS = "network.npz", "keras_outputs.npz"
LAST, AVERAGED = "last", "averaged"
LATE = (*(f"late{number}" for number in range(1, LATE_CHECKPOINTS)), LAST)
# By name, the networks that a long training leaves.
LATE_FILES = {name: f"{name}.npz" for name in (*LATE, AVERAGED)} | {LAST: NETWORK}
_RECORD, _WEIGHTS, _END = "record.json", "keras_weights.npz", "end.npz"
_OUTPUTS_KEPT = 10_000

# These name every training. Any other key does so only where it is not at its default.
_ALWAYS_KEYED = (
    *("encoding", "embedding", "body", "depth", "width", "pooling", "head", "activation"),
    *("body_dropout", "head_dropout", "batch_norm", "model"),
    *("loss", "optimizer", "learning_rate", "batch_size", "epochs"),
)


def training_task(
    store: RunStore,
    recipe: Recipe,
    *,
    seed: int,
    training: tuple[GameStore, Sample],
    validation: tuple[GameStore, Sample] | None,
    parent: Task | Start | None = None,
    curve_positions: int | None = None,
    root: Path,
    label: str,
) -> Task:
    """It starts from the weights of `parent`. The user's own modules are in `root`.

    Each epoch is measured on all the validation positions, or else on `curve_positions` of them.
    """
    games, sample = training
    sample = _at_most(recipe.positions, sample)
    keys = recipe.spec(_ALWAYS_KEYED, Recipe())
    spec = {
        "architecture": {key: keys[key] for key in keys if key in Architecture.model_fields},
        "fitting": {key: keys[key] for key in keys if key not in Architecture.model_fields},
        "seed": seed,
        "training": {"digest": games.digest, **asdict(sample)},
        "validation": validation and {"digest": validation[0].digest, **asdict(validation[1])},
        "parent": parent,
        "plugins": recipe.own_code,
    } | ({"curve_positions": curve_positions} if curve_positions else {})
    arguments = {"recipe": recipe, "seed": seed, "parent": parent, "root": root, "label": label}
    arguments |= {"training": (games, sample), "validation": validation, "store": store}
    return Task(store, train_network, arguments, kind="training", spec=spec, result_file=_RECORD)


def with_late_checkpoints(task: Task) -> Task:
    """A long training that release 0.1 has cached lacks them, so it is done again beside that."""
    lacks_them = task.folder.exists() and not (task.folder / LATE_FILES[AVERAGED]).exists()
    if lacks_them and is_long(task.arguments["recipe"], task.result()["train_positions"]):
        return replace(task, spec={**(task.spec or {}), "late": True})
    return task


def train_network(
    folder: Path,
    *,
    recipe: Recipe,
    seed: int,
    training: tuple[GameStore, Sample],
    validation: tuple[GameStore, Sample] | None,
    parent: Path | Start | None,
    root: Path,
    label: str,
    store: RunStore,
    spec: dict[str, Any],
    checkpoint: Path,
) -> dict[str, Any]:
    """Leaves the network, its Keras weights, and some of a classifier's outputs in Keras.

    A long training also leaves its late checkpoints, their average, and its last state.
    """
    from chesseval.networks.learner import Learner
    from chesseval.networks.losses import predicted_outcomes

    find_plugins_in(root)
    if isinstance(parent, Start):
        learner = parent.learner(recipe, seed, label, training)
    else:
        learner = Learner(recipe, seed, label)
        if parent:
            learner.model.set_weights(load_weights(parent / _WEIGHTS))
    examples = training_examples(recipe, *training)
    held_out = Examples.of(Positions(*validation)) if validation else None  # None without results

    curve = held_out
    if validation and (fewer := spec.get("curve_positions")):
        curve = Examples.of(Positions(validation[0], _at_most(fewer, validation[1])))

    def validate(_epoch: int) -> dict[str, float]:
        if not curve:
            return {}
        outputs = learner.predict(curve)
        accuracy = float(np.mean(predicted_outcomes(recipe, outputs) == curve.outcomes))
        if recipe.outputs == 1:
            return {"validation_accuracy": accuracy}
        loss = log_loss(outputs, curve.outcomes)
        return {"validation_log_loss": loss, "validation_accuracy": accuracy}

    _take_head_start(store, spec, checkpoint)
    late, end = None, None
    if is_long(recipe, len(examples)):
        late = LateWeights(learner.model, checkpoint.parent, recipe, len(examples))
        end = folder / _END
    record = spec | {"sources": training[0].summary["sources"]}
    record |= learner.train(examples, validate, checkpoint, late=late, end=end)
    learner.export(record).save(folder / NETWORK)
    np.savez(folder / _WEIGHTS, *learner.model.get_weights())
    if held_out and recipe.outputs == 3:
        rows = np.unique(np.linspace(0, len(held_out) - 1, _OUTPUTS_KEPT).astype(int))
        by_keras = learner.predict_in_keras(held_out.squares[rows])
        np.savez(folder / KERAS_OUTPUTS, rows=rows, probabilities=by_keras)
    if states := late and late.load():
        others = dict(zip(LATE[:-1], states[:-1], strict=True)) | {AVERAGED: mean_of(states)}
        for name, weights in others.items():
            learner.model.set_weights(weights)
            learner.export({}).save(folder / LATE_FILES[name])
    return record


def training_examples(recipe: Recipe, games: GameStore, sample: Sample) -> Examples:
    if recipe.quiet or recipe.evaluation_share:
        return gather([games], sample, recipe, evaluated=recipe.evaluation_share > 0)
    return Examples.of(Positions(games, sample))


def trained_model(folder: Path) -> Any:
    """A training's Keras model as it was trained, with its dropout and batch normalisation."""
    from chesseval.networks.models import build_model

    model = build_model(Architecture(**json.loads((folder / _RECORD).read_bytes())["architecture"]))
    model.set_weights(load_weights(folder / _WEIGHTS))
    return model


def _shorter_trainings(store: RunStore, spec: dict[str, Any], done: int) -> Iterator[Unit]:
    """The finished ones that took this one's first steps for over `done` epochs, longest first."""
    fitting = spec["fitting"]
    if fitting.get("schedule", "constant") != "constant":
        return
    for epochs in range(fitting["epochs"] - 1, done, -1):
        unit = Unit("training", spec | {"fitting": fitting | {"epochs": epochs}})
        if is_before_late(epochs, fitting["epochs"]) and (store.folder(unit) / _END).exists():
            yield unit


def _at_most(positions: int | None, sample: Sample) -> Sample:
    return replace(sample, positions=min(filter(None, (sample.positions, positions)), default=None))


def _take_head_start(store: RunStore, spec: dict[str, Any], checkpoint: Path) -> None:
    history, _, _ = load_checkpoint(checkpoint)
    further = map(store.find, _shorter_trainings(store, spec, len(history)))
    if folder := next(filter(None, further), None):
        with replace_atomically(checkpoint) as copy:
            shutil.copyfile(folder / _END, copy)
