"""The champion: its training, and its trials against Stockfish."""

import shutil
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from chesseval.arena.contract import AnyPlayer
from chesseval.arena.ladder import play_ladder
from chesseval.arena.rungs import ANCHOR, Rung
from chesseval.arena.scale import points_of
from chesseval.stats.elo import elo_difference
from chesseval.studies.beyond.settings import CHAMPION
from chesseval.study.arenas import open_arena
from chesseval.study.companions import recipes
from chesseval.study.companions.puzzles import draw_puzzles
from chesseval.study.matches import play_entries, read_games, write_games
from chesseval.study.placement import rate_opponents
from chesseval.study.records import read_table, typed, write_tables
from chesseval.study.results import count_results, rate_games
from chesseval.study.study import Study

NETWORK = "champion.npz"
PROTOCOL, FULL_STRENGTH, LADDER = "protocol", "stockfish", "ladder"


@dataclass(frozen=True)
class Champion:
    records: recipes.Records
    games: pd.DataFrame  # of its trials, which the column `trial` names
    ladder: pd.DataFrame  # its rating and the opponents'

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(recipes.Records.read(folder), read_games(folder), read_table(folder, "ladder"))

    @property
    def trials(self) -> pd.DataFrame:
        """A row to a trial: the gap in Elo to a single opponent, or the rating on the ladder."""
        return pd.DataFrame(self._result(*each) for each in self.games.groupby("trial", sort=False))

    def _result(self, trial: Any, games: pd.DataFrame) -> dict[str, Any]:
        points, first = points_of(games), games.iloc[0]
        row: dict[str, Any] = count_results(points)
        if trial == LADDER:
            row |= self.ladder.set_index("player").loc[first["player"], _ends("elo")].to_dict()
        else:
            row |= zip(_ends("difference"), elo_difference(points, games["pair"]), strict=True)
        return {"trial": trial, "nodes": first["nodes"]} | row


def run(study: Study) -> Champion:
    """Does whatever work the store lacks, and leaves the network and its records by the report."""
    final, trials = recipes.final_seat(study, CHAMPION, 1), recipes.settings_of(study).trials
    with study.executor() as executor:
        puzzles = draw_puzzles(study, executor)  # First, since they may be missing.
        trainings = recipes.train(study, executor, [CHAMPION])
        tables = recipes.describe(study, executor, trainings, puzzles)
        seats = [("variants", final), *(("epochs", each) for each in final.after_each_epoch())]
        tables["ratings"] = recipes.rate(study, executor, trainings, seats)
        player = final._replace(nodes=trials.nodes).player(trainings)
        games = typed("games", pd.concat(_try(study, executor, player)))
    folder = study.reports / CHAMPION / "records"
    recipes.Records(**tables).write(folder)
    write_games(folder, games)
    rating = rate_games(study, games[games["trial"] == LADDER])
    write_tables(folder, ladder=pd.concat([rating, rate_opponents(study, study.stockfish.version)]))
    shutil.copyfile(final.network(trainings), folder.parent / NETWORK)
    return Champion.read(folder)


def _try(study: Study, executor: Executor, player: AnyPlayer) -> Iterator[pd.DataFrame]:
    trials = recipes.settings_of(study).trials
    entry = {"variant": CHAMPION, "seed": 1, "nodes": trials.nodes}
    for trial, level, count in (
        (PROTOCOL, ANCHOR.level, trials.protocol_games),
        (FULL_STRENGTH, None, trials.stockfish_games),
    ):
        arena, rung = open_arena(study, executor, count), Rung(level=level, nodes=trials.nodes)
        yield play_ladder(arena, {CHAMPION: player}, {rung: 0}, count).assign(trial=trial, **entry)
    players = {(CHAMPION, 1, trials.nodes): player}
    yield play_entries(study, executor, players, trials.ladder_games).assign(trial=LADDER)


def _ends(column: str) -> list[str]:
    return [column, f"{column}_low", f"{column}_high"]
