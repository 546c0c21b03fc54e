"""Every kind of evaluator under the same conditions: equal nodes, equal time, and puzzles."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.player import Player
from chesseval.errors import ChessevalError
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.comparison.settings import Comparison
from chesseval.studies.comparison.timing import time_player, timing_positions
from chesseval.study.companions import alphavile, regression, texel, triplets
from chesseval.study.companions.entrant import Entrant
from chesseval.study.companions.puzzles import draw_puzzles, solve
from chesseval.study.companions.standings import standings
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import Entry, play_entries
from chesseval.study.mistakes import require_one_of
from chesseval.study.records import read_table, write_tables
from chesseval.study.study import Study
from chesseval.study.training import run_trainings, training_jobs
from chesseval.study.training_job import NETWORK

NAME = "comparison"

ENTRANTS: dict[str, Callable[[Study, Executor], list[Entrant]]] = {
    "regression": regression.entrants,
    "texel": texel.entrants,
    "alphavile": alphavile.entrants,
    "triplets": triplets.entrants,
}

_Field = list[tuple[str, Entrant]]  # each with the study that enters it


@dataclass(frozen=True, kw_only=True)
class Records:
    setup: pd.DataFrame  # one row: the scale of the run
    players: pd.DataFrame  # a row to an entrant and seed, with its timing
    ratings: pd.DataFrame  # a row to an entrant, seed and condition: equal `nodes` or `time`
    solved: pd.DataFrame  # a row to an entrant, seed and band of puzzles
    puzzles: pd.DataFrame  # a row to a puzzle, with the number of its solvers

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**{each.name: read_table(folder, each.name) for each in fields(cls)})


def run(study: Study) -> Records:
    settings: Comparison = study.settings(NAME)
    with study.executor() as executor:
        puzzles = draw_puzzles(study, executor)  # First, since they may be missing.
        field = gather(study, executor)
        players = _time(study, executor, field)
        limits = [Limit(nodes=int(nodes)) for nodes in players["nodes"]]
        timed = [entrant.player(limit) for (_, entrant), limit in zip(field, limits, strict=True)]
        solved = solve(study, executor, timed, puzzles)
        played = _play(study, executor, field, timed)
    ratings = standings(study, played)
    ratings[["variant", "condition"]] = ratings["variant"].str.rsplit(
        " at equal ", n=1, expand=True
    )
    table = pd.DataFrame(puzzles).assign(solvers=solved.sum(axis=0))
    table["solution"] = table["solution"].str.join(" ")
    setup = settings.model_dump(include={"nodes", "seconds", "puzzles", "corpus"})
    setup |= {"profile": study.profile, "synthetic": study.is_synthetic}
    records = Records(
        setup=pd.DataFrame([setup]),
        players=players,
        ratings=ratings,
        solved=_by_band(field, table["band"], solved),
        puzzles=table,
    )
    write_tables(study.reports / NAME / "records", **vars(records))
    return records


def gather(study: Study, executor: Executor) -> _Field:
    """The dissertation's players, then those of each companion that the profile runs."""
    seeds = study.settings(NAME).seeds or study.scale.seeds
    field = [("dissertation", entrant) for entrant in _own_entrants(study, executor, seeds)]
    for companion, entrants in ENTRANTS.items():
        if study.params.runs_companion(study.profile, companion):
            field += [(companion, each) for each in entrants(study, executor) if each.seed <= seeds]
    origins: dict[str, str] = {}
    for origin, entrant in field:
        if (other := origins.setdefault(entrant.name, origin)) != origin:
            raise ChessevalError(f"{other} and {origin} both enter {entrant.name}: rename one")
    return field


def _own_entrants(study: Study, executor: Executor, seeds: int) -> list[Entrant]:
    known = study.params.variants()
    for name in (names := study.settings(NAME).variants):
        require_one_of(f"{NAME}.{study.scale.companions}.variants", name, known)
    jobs = training_jobs(study, {name: known[name] for name in names})
    jobs = {(name, seed): job for (name, seed), job in jobs.items() if seed <= seeds}
    run_trainings(executor, jobs.values())
    players = {("material", 1): partial(Player, "material", None)}
    for (name, seed), job in jobs.items():
        players[name, seed] = partial(Player, job.folder / NETWORK, None, plugin=known[name].model)
    return [
        Entrant(name=name, seed=seed, search="alpha-beta", player=player)
        for (name, seed), player in players.items()
    ]


def _time(study: Study, executor: Executor, field: _Field) -> pd.DataFrame:
    settings: Comparison = study.settings(NAME)
    positions = timing_positions(open_corpus(study, settings.corpus), settings.timed_positions)
    shared = {"positions": positions, "seconds": settings.seconds}
    tasks = [
        Task(study.store, time_player, shared | {"player": entrant.player(Limit(nodes=1))})
        for _, entrant in field
    ]
    run_tasks(executor, tasks, label="Timing")
    return pd.DataFrame(
        {"variant": entrant.name, "seed": entrant.seed, "study": origin, "search": entrant.search}
        | {key: value for key, value in task.result().items() if key != "times"}
        | {"times": " ".join(f"{took:.3g}" for took in task.result()["times"])}
        for (origin, entrant), task in zip(field, tasks, strict=True)
    )


def _play(study: Study, executor: Executor, field: _Field, timed: list[AnyPlayer]) -> pd.DataFrame:
    settings: Comparison = study.settings(NAME)
    fewer: dict[Any, int] = settings.slow_games
    by_games: dict[int, dict[Entry, AnyPlayer]] = {}
    for (origin, entrant), on_time in zip(field, timed, strict=True):
        on_nodes = entrant.player(Limit(nodes=settings.nodes))
        for condition, player, games in (
            ("nodes", on_nodes, fewer.get(origin, settings.games)),
            ("time", on_time, settings.games),
        ):
            entry = f"{entrant.name} at equal {condition}", entrant.seed, player.limit.nodes or 0
            by_games.setdefault(games, {})[entry] = player
    tables = [play_entries(study, executor, some, games) for games, some in by_games.items()]
    return pd.concat(tables, ignore_index=True)


def _by_band(field: _Field, bands: pd.Series, solved: Any) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (entrant.name, entrant.seed, band, (bands == band).sum(), row[bands == band].sum())
            for (_, entrant), row in zip(field, solved, strict=True)
            for band in bands.unique()
        ],
        columns=["variant", "seed", "band", "puzzles", "solved"],
    )
