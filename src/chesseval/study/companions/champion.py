"""The champion: its training, and its trials against Stockfish."""

import math
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import pandas as pd

from chesseval.arena.contract import AnyPlayer
from chesseval.arena.ladder import link_rungs, play_ladder
from chesseval.arena.rungs import ANCHOR, Rung
from chesseval.stats.elo import elo_difference
from chesseval.studies.beyond.settings import CHAMPION
from chesseval.study.arenas import open_arena
from chesseval.study.companions import recipes
from chesseval.study.companions.puzzles import draw_puzzles
from chesseval.study.matches import link_ladder, play_entries, read_games, write_games
from chesseval.study.opponents import has_one_opponent, ladder_of
from chesseval.study.records import read_table, typed, write_tables
from chesseval.study.results import count_results, points_of, rate_games
from chesseval.study.study import Study

NETWORK = "champion.npz"
PROTOCOL, FULL_STRENGTH, LADDER = "protocol", "stockfish", "ladder"


@dataclass(frozen=True)
class Champion:
    records: recipes.Records
    games: pd.DataFrame  # of its trials, which the column `trial` names
    links: pd.DataFrame  # how many pairs of each link gave the lower rung so many points
    ladder: pd.DataFrame  # its rating and the rungs', from one fit

    @classmethod
    def read(cls, folder: Path) -> Self:
        tables = (read_table(folder, name) for name in ("links", "ladder"))
        return cls(recipes.Records.read(folder), read_games(folder), *tables)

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
        links = _firmer_links(study, executor)
    folder = study.reports / CHAMPION / "records"
    recipes.Records(**tables).write(folder)
    write_games(folder, games)
    ladder = rate_games(study, games[games["trial"] == LADDER], links)
    write_tables(folder, ladder=ladder, links=_by_pair(links))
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
        yield play_ladder(arena, {CHAMPION: player}, [rung], None, count).assign(
            trial=trial, **entry
        )
    players = {(CHAMPION, 1, trials.nodes): player}
    yield play_entries(study, executor, players, trials.ladder_games).assign(trial=LADDER)


def _firmer_links(study: Study, executor: Executor) -> pd.DataFrame:
    """The links above the anchor bring most of the error in so high a rating, so they play on."""
    links, least = [link_ladder(study)], recipes.settings_of(study).trials.link_games
    if least and not has_one_opponent(study):
        counts = games_by_link(ladder_of(study), least)
        arena = open_arena(study, executor, max(counts.values(), default=0))
        more = (link_rungs(arena, link, count) for link, count in counts.items() if count)
        links += [typed("games", games) for games in more]
    return pd.concat(links).drop_duplicates(["pair", "white"])


def games_by_link(ladder: Sequence[Rung], least: int) -> dict[tuple[Rung, Rung], int]:
    """From the anchor up. For a given cost, the chain's error is least if a link's games go with
    one over the root of its nodes."""
    nodes = {(a, b): a.nodes + b.nodes for a, b in pairwise(ladder[ladder.index(ANCHOR) :])}
    most = max(nodes.values(), default=0)
    return {link: 2 * round(least / 2 * math.sqrt(most / cost)) for link, cost in nodes.items()}


def _by_pair(links: pd.DataFrame) -> pd.DataFrame:
    pairs = links.assign(points=points_of(links)).groupby(["player", "rung", "pair"], sort=False)
    points = pairs["points"].sum().reset_index()
    return points.groupby(["player", "rung", "points"]).size().reset_index(name="pairs")


def _ends(column: str) -> list[str]:
    return [column, f"{column}_low", f"{column}_high"]
