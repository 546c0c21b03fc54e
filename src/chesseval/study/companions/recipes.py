"""Training, measuring and rating the recipes of the `beyond` section, for both of its pages."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.player import Player
from chesseval.data.positions import Sample
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.beyond.measures import measure_evaluator
from chesseval.studies.beyond.settings import CHAMPION, MAIN, Beyond
from chesseval.studies.beyond.training import network_after, train_evaluator
from chesseval.studies.comparison.puzzles import Drawn
from chesseval.study.companions.puzzles import solve
from chesseval.study.companions.standings import standings
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import play_entries
from chesseval.study.records import read_table, write_tables
from chesseval.study.study import Study
from chesseval.study.variants import written

ALPHA_BETA, MCTS = "alpha-beta", "MCTS"

Trainings = dict[tuple[str, int], Task]  # by variant and seed


@dataclass(frozen=True, kw_only=True)
class Records:
    setup: pd.DataFrame  # one row: the scale of the run
    corpora: pd.DataFrame  # a row to a corpus, and the key of `games` that names it
    networks: pd.DataFrame  # a row to a variant and seed, with its cheap measures
    curves: pd.DataFrame  # a row to an epoch
    ratings: pd.DataFrame  # a row to an experiment, and a network as it plays in that

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**{each.name: read_table(folder, f"recipe_{each.name}") for each in fields(cls)})

    def write(self, folder: Path) -> None:
        write_tables(folder, **{f"recipe_{name}": table for name, table in vars(self).items()})


class Seat(NamedTuple):
    """A network as it plays."""

    variant: str
    seed: int
    epoch: int
    nodes: int
    search: str = ALPHA_BETA

    @property
    def label(self) -> str:
        return f"{self.variant} of epoch {self.epoch}, {self.search} to {self.nodes}"

    def network(self, trainings: Trainings) -> Path:
        return network_after(trainings[self.variant, self.seed].folder, self.epoch)

    def player(self, trainings: Trainings) -> AnyPlayer:
        return Player(self.network(trainings), self.search, Limit(nodes=self.nodes))

    def after_each_epoch(self) -> list["Seat"]:
        return [self._replace(epoch=epoch) for epoch in range(1, self.epoch + 1)]


def settings_of(study: Study) -> Beyond:
    settings: Beyond = study.settings("beyond")
    return settings


def final_seat(study: Study, name: str, seed: int) -> Seat:
    return Seat(name, seed, settings_of(study).resolved[name].recipe.epochs, study.scale.nodes)


def train(study: Study, executor: Executor, names: Iterable[str]) -> Trainings:
    settings, corpus, trainings = settings_of(study), cache(partial(open_corpus, study)), {}
    for name in names:
        variant = settings.resolved[name]
        arguments = {
            "corpora": list(map(corpus, settings.games[variant.games])),
            "held_out": study.params.scoring.held_out,
            "recipe": variant.recipe,
        }
        for seed in range(1, 1 + (1 if name == CHAMPION else _seeds(study))):
            trainings[name, seed] = Task(study.store, train_evaluator, arguments | {"seed": seed})
    # The convolutions are listed last and take longest.
    run_tasks(executor, reversed(trainings.values()), label="Training evaluators")
    return trainings


def describe(
    study: Study, executor: Executor, trainings: Trainings, puzzles: list[Drawn]
) -> dict[str, pd.DataFrame]:
    """The tables of the run's scale, its corpora, its networks and their learning curves."""
    networks = _measure(study, executor, trainings)
    players = [final_seat(study, *key).player(trainings) for key in trainings]
    networks["puzzles"] = solve(study, executor, players, puzzles).mean(axis=1)
    curves = [
        {"variant": name, "seed": seed} | epoch
        for (name, seed), training in trainings.items()
        for epoch in training.result()["history"]
    ]
    return {
        "setup": pd.DataFrame([_setup(study, len(puzzles))]),
        "corpora": _corpora(study, (name for name, _ in trainings)),
        "networks": networks,
        "curves": pd.DataFrame(curves),
    }


def rate(
    study: Study, executor: Executor, trainings: Trainings, seats: list[tuple[str, Seat]]
) -> pd.DataFrame:
    """A row to each of the seats, which come with the names of their experiments."""
    players = {(s.label, s.seed, s.nodes): s.player(trainings) for _, s in seats}
    played = play_entries(study, executor, players, settings_of(study).ladder_games)
    rated = standings(study, played).rename(columns={"variant": "label"})
    table = pd.DataFrame(
        {"experiment": experiment, "label": seat.label, **seat._asdict()}
        for experiment, seat in seats
    )
    return table.merge(rated, on=["label", "seed"]).drop(columns="label")


def _seeds(study: Study) -> int:
    return settings_of(study).seeds or study.scale.seeds


def _setup(study: Study, puzzles: int) -> dict[str, Any]:
    settings = settings_of(study)
    return settings.model_dump(include={"ladder_games", "cheap", "costly", "seconds"}) | {
        "profile": study.profile,
        "synthetic": study.params.corpora[settings.games[MAIN][0]].embedded,
        "seeds": _seeds(study),
        "nodes": study.scale.nodes,
        "puzzles": puzzles,
        "stockfish": study.stockfish.version,
    }


def _corpora(study: Study, variants: Iterable[str]) -> pd.DataFrame:
    settings, rows = settings_of(study), []
    for key in dict.fromkeys(settings.resolved[name].games for name in variants):
        for name in settings.games[key]:
            summary = open_corpus(study, name).summary
            labels = summary.get("labels")
            origin = f"{labels['stockfish']}, depth {labels['depth']}" if labels else "its own"
            rows.append((key, name, summary["games"], summary["evals"], origin))
    return pd.DataFrame(rows, columns=["key", "corpus", "games", "evaluations", "labels"])


def _measure(study: Study, executor: Executor, trainings: Trainings) -> pd.DataFrame:
    settings, rows = settings_of(study), []
    held_out, count = study.params.scoring.held_out, settings.validation_positions
    shared = {
        "games": open_corpus(study, settings.games[MAIN][0]),
        "sample": Sample(part="validation", held_out=held_out, positions=count),
    }
    tasks = []
    for (name, seed), training in trainings.items():
        variant, record = settings.resolved[name], training.result()
        network = network_after(Path(), variant.recipe.epochs).name
        arguments = shared | {"training": training, "network": network}
        tasks.append(Task(study.store, measure_evaluator, arguments))
        facts = {key: record[key] for key in ("parameters", "train_positions")}
        changes = {"like": variant.like, "changes": written(settings.changes(name))}
        rows.append({"variant": name, "seed": seed} | changes | facts)
    run_tasks(executor, tasks, label="Measuring")
    return pd.DataFrame(row | task.result() for row, task in zip(rows, tasks, strict=True))
