"""The AlphaVile study: its trainings, examinations and games, and the records that they leave."""

from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.pairs import Pair
from chesseval.arena.player import Player
from chesseval.arena.scale import points_of
from chesseval.arena.stored_pairs import find_games, play_and_store
from chesseval.data.positions import Sample
from chesseval.runs.executors import run_all
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.alphavile.examination import attribute_value, score_policy_value
from chesseval.studies.alphavile.settings import AlphaVile
from chesseval.studies.alphavile.sizes import step_once
from chesseval.studies.alphavile.training import NETWORK_FILE, train_policy_value
from chesseval.study.arenas import open_arena
from chesseval.study.companions.entrant import Entrant
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import play_entries
from chesseval.study.records import read_table, write_tables
from chesseval.study.results import rate_games
from chesseval.study.study import Study

NAME = "alphavile"
_Key = tuple[str, int]  # variant, seed


@dataclass(frozen=True, kw_only=True)
class Records:
    scale: pd.DataFrame  # one row
    models: pd.DataFrame  # a row to a variant and seed: its design, metrics and rating
    checks: pd.DataFrame  # a row to a point of a learning curve
    matches: pd.DataFrame  # a row to a game between two variants, with the first one's score
    planes: pd.DataFrame  # a row to a network and input plane
    endgames: pd.DataFrame  # a row to a network and endgame
    sizes: pd.DataFrame  # a row to a published size

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**{table.name: read_table(folder, table.name) for table in fields(cls)})

    def write(self, folder: Path) -> None:
        write_tables(folder, **vars(self))


def run(study: Study) -> Records:
    """Does whatever work the store lacks."""
    work = _Work(study)
    settings = work.settings
    trainings = {key: work.training(*key) for key in work.keys(*settings.variants)}
    scorings = {key: work.scoring(task) for key, task in trainings.items()}
    explained = work.keys(*settings.comparisons.features)
    attributions = {key: work.attribution(trainings[key]) for key in explained}
    sizes = {name: work.first_step(name) for name in settings.sizes}
    with study.executor() as executor:
        tasks = [*scorings.values(), *attributions.values(), *sizes.values()]
        run_tasks(executor, tasks, label="Policy and value networks")
        limit = Limit(nodes=settings.nodes)
        players = {key: work.player(task, limit) for key, task in trainings.items()}
        matches = _play_matches(work, executor, players)
        entries = {(*key, settings.nodes): player for key, player in players.items()}
        games = play_entries(study, executor, entries, settings.ladder_games)

    by_player = games.assign(points=points_of(games)).groupby(["variant", "seed", "player"])
    rated = by_player["points"].sum().reset_index()
    rated = rated.merge(rate_games(study, games)).drop(columns="player")
    scores = {key: task.result() for key, task in scorings.items()}
    models = _stacked({key: [work.shape(key[0]) | scores[key]["metrics"]] for key in scores})
    first = next(iter(trainings))
    return Records(
        scale=pd.DataFrame([work.scale(trainings[first].result(), scores[first])]),
        models=models.merge(rated, on=["variant", "seed"]),
        checks=_stacked({key: task.result()["curve"] for key, task in trainings.items()}),
        matches=matches,
        planes=_stacked({key: task.result() for key, task in attributions.items()}),
        endgames=_stacked({key: _numbered(scores[key]["endgames"]) for key in explained}),
        sizes=_sizes(settings, sizes),
    )


def entrants(study: Study, executor: Executor) -> list[Entrant]:
    work = _Work(study)
    trainings = {key: work.training(*key) for key in work.keys(*work.settings.entrants)}
    run_tasks(executor, trainings.values(), label="Policy and value networks")
    return [
        Entrant(name=name, seed=seed, search="MCTS", player=partial(work.player, task))
        for (name, seed), task in trainings.items()
    ]


class _Work:
    """Names the study's tasks and players."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.settings: AlphaVile = study.settings(NAME)
        self._games = open_corpus(study, self.settings.corpus)

    def keys(self, *variants: str) -> list[_Key]:
        return [(name, seed + 1) for name in variants for seed in range(self.study.scale.seeds)]

    def training(self, variant: str, seed: int) -> Task:
        return self._task(
            train_policy_value,
            design=self.settings.design(variant),
            schedule=self.settings.schedule,
            training=self._sample("training", self.settings.training_positions),
            tuning=self._sample("tuning", self.settings.tuning_positions),
            seed=seed,
        )

    def scoring(self, trained: Task) -> Task:
        validation = self._sample("validation", self.settings.validation_positions)
        return self._task(score_policy_value, trained=trained, validation=validation)

    def attribution(self, trained: Task) -> Task:
        sample = self._sample("validation", self.settings.attribution_positions)
        steps = self.settings.attribution_steps
        return self._task(attribute_value, trained=trained, sample=sample, steps=steps)

    def first_step(self, size: str) -> Task:
        return self._task(
            step_once, tower=self.settings.sizes[size], sample=self._sample("training")
        )

    def player(self, trained: Task, limit: Limit) -> Player:
        file = trained.folder / NETWORK_FILE
        return Player(file, limit=limit, batch_size=self.settings.search_batch)

    def shape(self, variant: str) -> dict[str, Any]:
        design = self.settings.design(variant)
        tower = design.tower.model_dump(include={"kind", "blocks", "channels"})
        return tower | {"inputs": design.inputs, "head": design.head}

    def scale(self, trained: dict[str, Any], scored: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings
        stated = {"corpus", "nodes", "match_games", "ladder_games", "attribution_positions"}
        return {
            "profile": self.study.profile,
            "synthetic": self.study.params.corpora[settings.corpus].embedded,
            "seeds": self.study.scale.seeds,
            "training_games": trained["games"],
            "training_positions": trained["positions"],
            "validation_positions": scored["positions"],
            "decisive_share": scored["decisive"],
            **settings.model_dump(include=stated),
            **settings.schedule.model_dump(),
        }

    def _task(self, function: Any, **arguments: Any) -> Task:
        return Task(self.study.store, function, arguments | {"games": self._games})

    def _sample(
        self, part: Literal["training", "tuning", "validation"], positions: int | None = None
    ) -> Sample:
        held_out = self.study.params.scoring.held_out
        return Sample(
            part=part, held_out=held_out, tuning=self.settings.tuning, positions=positions
        )


def _play_matches(work: _Work, executor: Executor, players: dict[_Key, Player]) -> pd.DataFrame:
    """Networks of the same seed meet, and each seed has openings of its own."""
    study, per_seed = work.study, work.settings.match_games // 2
    arena = open_arena(study, executor, 2 * per_seed * study.scale.seeds)
    pairs = {
        (question, first, second, seed, opening): Pair(
            players[first, seed],
            players[second, seed],
            arena.openings[opening],
            arena.seed,
            arena.adjudication,
        )
        for question, (first, second) in work.settings.comparisons
        for _, seed in work.keys(first)
        for opening in range((seed - 1) * per_seed, seed * per_seed)
    }
    missing = [pair for pair in pairs.values() if not find_games(study.store, pair)]
    run_all(executor, partial(play_and_store, study.store), missing, label="Pairs of games")
    rows = [
        (*key, game.score if is_white else 1 - game.score, game.termination)
        for key, pair in pairs.items()
        for game, is_white in zip(play_and_store(study.store, pair), (True, False), strict=True)
    ]
    columns = ["comparison", "first", "second", "seed", "opening", "score", "termination"]
    return pd.DataFrame(rows, columns=columns)


def _stacked(tables: dict[_Key, Any]) -> pd.DataFrame:
    frames = {key: pd.DataFrame(table) for key, table in tables.items()}
    return pd.concat(frames, names=["variant", "seed"]).reset_index([0, 1]).reset_index(drop=True)


def _numbered(values: list[float]) -> dict[str, Any]:
    return {"endgame": range(1, len(values) + 1), "value": values}


def _sizes(settings: AlphaVile, tasks: dict[str, Task]) -> pd.DataFrame:
    rows = [
        {"size": name, **tower.model_dump(include={"blocks", "channels"}), **tasks[name].result()}
        for name, tower in settings.sizes.items()
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["size"])
