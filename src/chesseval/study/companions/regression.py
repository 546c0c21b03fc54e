"""Regressing Stockfish's evaluation: the trainings, their errors and their games."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.player import Player
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.regression.errors import (
    control_predictions,
    error_tables,
    kinds_of,
    measure,
)
from chesseval.studies.regression.examples import examples
from chesseval.studies.regression.settings import ORIGINAL, Regression
from chesseval.studies.regression.training import NETWORK, PREDICTIONS, Split, train_regressor
from chesseval.study.companions.entrant import Entrant
from chesseval.study.companions.standings import standings
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import play_entries
from chesseval.study.records import read_table, write_tables
from chesseval.study.study import Study

NAME = "regression"
_POINTS_KEPT = 3000

_Trainings = dict[tuple[str, int], Task]


@dataclass(frozen=True, kw_only=True)
class Records:
    setup: pd.DataFrame  # one row: the scale of the run
    labels: pd.DataFrame  # a row to a part of the data
    networks: pd.DataFrame  # a row to a network and seed
    curves: pd.DataFrame  # a row to an epoch
    errors: pd.DataFrame  # a row to a predictor, kind of position and metric
    seeds: pd.DataFrame  # the same for each seed
    gaps: pd.DataFrame  # differences between errors
    points: pd.DataFrame  # some test labels, with the predictions of the original's first seed
    examples: pd.DataFrame
    ratings: pd.DataFrame  # a row to a player and seed

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**{each.name: read_table(folder, f"{NAME}_{each.name}") for each in fields(cls)})

    def write(self, folder: Path) -> None:
        write_tables(folder, **{f"{NAME}_{name}": table for name, table in vars(self).items()})


def run(study: Study) -> Records:
    settings: Regression = study.settings(NAME)
    nodes, games = study.scale.nodes, settings.games or study.scale.games
    with study.executor() as executor:
        trainings = _train(study, executor, settings.networks)
        nets = {key: str(task.folder / NETWORK) for key, task in trainings.items()}
        players = {
            (name, seed, nodes): Player(net, limit=Limit(nodes=nodes))
            for (name, seed), net in (nets | {("material", 1): "material"}).items()
        }
        played = play_entries(study, executor, players, games)
    setup = settings.model_dump(include={"corpus", "batch_size", "epochs", "patience"}) | {
        "profile": study.profile,
        "synthetic": study.params.corpora[settings.corpus].embedded,
        "seeds": study.scale.seeds,
        "games": games,
        "nodes": nodes,
    }
    records = Records(
        setup=pd.DataFrame([setup]),
        ratings=standings(study, played),
        **_describe(trainings),
        **_examine(study, trainings),
    )
    records.write(study.reports / NAME / "records")
    return records


def entrants(study: Study, executor: Executor) -> list[Entrant]:
    return [
        Entrant(
            name=f"{NAME}_{name}",
            seed=seed,
            search="alpha-beta",
            player=partial(Player, task.folder / NETWORK, None),
        )
        for (name, seed), task in _train(study, executor, study.settings(NAME).entrants).items()
    ]


def _split(settings: Regression) -> Split:
    return Split(**settings.model_dump(include={each.name for each in fields(Split)}))


def _train(study: Study, executor: Executor, names: Iterable[str]) -> _Trainings:
    settings: Regression = study.settings(NAME)
    shared = settings.model_dump(include={"learning_rate", "batch_size", "epochs", "patience"})
    shared |= {"games": open_corpus(study, settings.corpus), "split": _split(settings)}
    trainings = {
        (name, seed): Task(
            study.store, train_regressor, shared | {"recipe": settings.networks[name], "seed": seed}
        )
        for name in names
        for seed in range(1, study.scale.seeds + 1)
    }
    run_tasks(executor, trainings.values(), label="Training regressors")
    return trainings


def _describe(trainings: _Trainings) -> dict[str, pd.DataFrame]:
    networks, curves = [], []
    for (name, seed), task in trainings.items():
        key, record = {"variant": name, "seed": seed}, task.result()
        recipe, history = record["recipe"], record["history"]
        sizes = zip(recipe["filters"], recipe["kernels"], strict=True)
        layers = [*(f"{filters} ({side}×{side})" for filters, side in sizes), *recipe["head"], 1]
        facts = {
            "layers": ", ".join(map(str, layers)),
            "clip": recipe["clip"],
            "parameters": record["parameters"],
            "train_positions": record["train_positions"],
            "epochs": len(history),
            "best_epoch": min(history, key=lambda epoch: epoch["tuning_loss"])["epoch"],
        }
        networks.append(key | facts)
        curves += [key | epoch for epoch in history]
    return {"networks": pd.DataFrame(networks), "curves": pd.DataFrame(curves).round(4)}


def _examine(study: Study, trainings: _Trainings) -> dict[str, pd.DataFrame]:
    settings: Regression = study.settings(NAME)
    part = partial(_split(settings).part, open_corpus(study, settings.corpus))
    parts = {"training": part("training"), "tuning": part("tuning"), "test": part("validation")}
    test, seeds = parts["test"], range(1, study.scale.seeds + 1)
    predictions = {
        name: np.array([np.load(trainings[name, seed].folder / PREDICTIONS) for seed in seeds])
        for name in settings.networks
    }
    labels = [
        {"part": name, "games": len(np.unique(some.game)), "positions": len(some)}
        | {f"{kind} share": chosen.mean() for kind, chosen in kinds_of(some).items()}
        for name, some in parts.items()
    ]
    first = predictions[ORIGINAL][0].astype(float)
    shown = np.unique(np.linspace(0, len(test) - 1, _POINTS_KEPT).astype(int))
    return {
        "labels": pd.DataFrame(labels).drop(columns="all share"),
        "points": pd.DataFrame({"label": test.labels[shown], "predicted": first[shown].round(2)}),
        "examples": examples(test, first),
        **error_tables(measure(predictions | control_predictions(parts["training"], test), test)),
    }
