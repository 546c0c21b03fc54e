"""Goldens of training classifiers, and of scoring them and their controls."""

from pathlib import Path

import numpy as np

from chesseval.data.batches import marks_of, may_castle, pack
from chesseval.data.encodings import ENCODINGS, encode_boards
from chesseval.data.positions import Positions, Sample
from chesseval.inference.loading import load_model
from chesseval.inference.network import Network
from chesseval.networks.recipe import Recipe
from chesseval.study.controls import control_task
from chesseval.study.scoring import Examination, scoring_task
from chesseval.study.training_task import KERAS_OUTPUTS, NETWORK, training_task
from goldens.networks import quietly_slow
from goldens.recording import boards_digest, columns, digest, network_sketch, samples_drawn, sketch

_ROOT = Path(__file__).parents[1]

_SAMPLES = {
    "all": Sample(part="training"),
    "tuning": Sample(part="tuning", held_out=0.2, tuning=0.1),
    "validation": Sample(part="validation", games=9, positions=333),
    "a share without draws": Sample(part="training", positions=999, game_share=0.3, draws=False),
}

_SMALL = {"depth": 1, "width": 3, "head": (6,), "body_dropout": 0, "head_dropout": 0}
# Adam and RMSprop blow up the rounding in a gradient that should be zero, which batch norm causes.
_RECIPES = {
    "conv2d": ({"depth": 2, "body_dropout": 0.5, "head_dropout": 0.25}, {}),
    "conv3d": (
        {
            "body": "conv3d",
            "encoding": "one_hot_squares",
            "activation": "leaky_relu",
            "pooling": False,
        },
        {"optimizer": "adam", "learning_rate": 0.01, "loss": "categorical_focal_crossentropy"},
    ),
    "dense": (
        {"body": "dense", "encoding": "signed_ranks", "activation": "sigmoid", "head": (5, 4)},
        {"optimizer": "adamw", "learning_rate": 0.05, "loss": "mean_squared_error"},
    ),
    "thin": (
        {"encoding": "ranks", "activation": "clipped_relu", "pooling": False, "head": ()},
        {"optimizer": "rmsprop", "learning_rate": 0.003},
    ),
    "embedded": (
        {"embedding": (4, 4, 2), "activation": "crelu", "batch_norm": True, "head": ()},
        {"optimizer": "sgd", "learning_rate": 0.05},
    ),
    "two views": (
        {"body": "dense", "encoding": "king_buckets", "activation": "sigmoid", "head": ()},
        {"weight_decay": 0.1, "mirror": True},
    ),
    "residual": (
        {"body": "residual", "activation": "squared_clipped_relu", "head": (), "output_buckets": 4},
        {},
    ),
}
_OWN = Recipe(
    encoding="goldens.plugins:lead_by_file",
    model="goldens.plugins:decided",
    loss="goldens.plugins:smoothed",
    optimizer="sgd",
    learning_rate=5e-5,
    batch_size=3000,
    epochs=1,
)


def training(bench):
    from chesseval.networks.export import export_network
    from chesseval.networks.fitting import seeded_model
    from chesseval.networks.models import build_model

    store = bench.run_store()

    def train(recipe, *, positions, parent=None):
        task = training_task(
            store,
            recipe,
            label="Golden",
            seed=2 if parent else 1,
            training=(bench.games, Sample(part="training", positions=positions)),
            validation=(bench.games, Sample(part="validation", held_out=0.6, positions=positions)),
            parent=parent,
            root=_ROOT,
        )
        with quietly_slow():
            task.run()
        return task

    found = {
        "samples": {name: _drawn(Positions(bench.games, each)) for name, each in _SAMPLES.items()},
        "encodings": {
            name: digest(encode_boards(bench.boards, ENCODINGS[name]))
            for name in ("one_hot", "one_hot_squares", "ranks", "signed_ranks")
        },
    }
    packed = pack(bench.boards)
    found["whole positions"] = {
        name: digest(*marks_of(packed, ENCODINGS[name]), may_castle(packed))
        for name in ("halfkp", "king_buckets", "full_planes")
    }
    for name, (shape, fitting) in _RECIPES.items():
        task = train(Recipe(**_SMALL | shape, **fitting, batch_size=24, epochs=2), positions=60)
        # Near ties between classes, rounding may move an accuracy. `_OWN` holds those.
        found[name] = _trained(task, without=("training_accuracy", "validation_accuracy"))
    # At a tie, MaxPool3D's gradient depends on whether oneDNN is on, so this one is not trained.
    pooled = Recipe(**_SMALL, body="conv3d")
    untrained = seeded_model(lambda: build_model(pooled), 1)
    found["conv3d, pooled"] = network_sketch(export_network(untrained, pooled.load_encoding(), {}))
    parent = train(_OWN, positions=None)
    child = train(_OWN, positions=60, parent=parent)
    return found | {"own model": _trained(parent), "started from it": _trained(child)}


def scoring(bench):
    outputs = bench.scratch() / KERAS_OUTPUTS
    np.savez(outputs, rows=[0, 7, 99], probabilities=np.full((3, 3), 0.25, np.float32))

    def score(network, examination, keras_outputs=None):
        task = scoring_task(bench.run_store(), load_model(network), examination, keras_outputs)
        with quietly_slow():
            task.run()
        return task.result()

    own = {"chance_given": "goldens.plugins:chance_given"}
    return {
        "classifier": score(bench.classifier, _examination(bench, metrics=own), outputs),
        "no window, no draws": score(bench.classifier, _examination(bench, 0, draws=False)),
        "run by Keras": score(bench.keras_classifier, _examination(bench, 0.2)),
        "one score": score(bench.scorer, _examination(bench)),
    }


def controls(bench):
    def control(name, stockfish=None, **sample):
        training = Sample(part="training", **sample)
        task = control_task(bench.run_store(), name, training, _examination(bench), stockfish)
        task.run()
        return task.result()

    with samples_drawn() as samples:
        return {
            "stockfish": control("stockfish", bench.stockfish),
            "majority": control("majority"),
            "material": control("material", positions=2000),
            "material without draws": control("material", positions=2000, draws=False),
            "samples": samples,
        }


def _examination(bench, draw_window=0.1, *, metrics=None, draws=True):
    return Examination(
        games=bench.games,
        sample=Sample(part="validation", held_out=0.3, positions=1200, draws=draws),
        draw_window=draw_window,
        custom_metrics=metrics or {},
        root=_ROOT,
    )


def _drawn(positions):
    boards, outcomes = positions.load()
    content = digest(boards_digest(boards), outcomes, positions.game_of_each())
    return f"{len(positions)} positions of {positions.games} games, {content}"


def _trained(task, without=()):
    record, network = task.result(), Network.load(task.folder / NETWORK)
    with np.load(task.folder / KERAS_OUTPUTS) as outputs:
        rows, probabilities = outputs["rows"], outputs["probabilities"]
    return {
        "counts": [record[key] for key in ("parameters", "train_games", "train_positions")],
        "layers": digest(record["layers"]),
        "history": columns(record["history"], without=without),
        "rows": digest(rows),
        "probabilities": sketch(probabilities),
        "network": network_sketch(network),
    }
