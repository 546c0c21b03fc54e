"""From the records of trainings and games to a rating for each network."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from chesseval.arena.scale import points_of, rate_against
from chesseval.errors import ChessevalError
from chesseval.stats.elo import wins_over_losses_elo
from chesseval.study.columns import RESULT_COLUMNS
from chesseval.study.matches import play_chapter, read_games
from chesseval.study.opponents import (
    anchor_rating,
    has_one_opponent,
    opponents_of,
    stockfish_version,
)
from chesseval.study.params import CHAPTERS
from chesseval.study.placement import rate_opponents
from chesseval.study.records import Trainings
from chesseval.study.study import Study
from chesseval.study.training import train_chapter

_ENTRY = ["variant", "seed", "nodes"]
_RATING = ["elo", "elo_low", "elo_high", "elo_se"]
_POINTS = {"wins": 1, "draws": 0.5, "losses": 0}


@dataclass(frozen=True)
class Results:
    table: pd.DataFrame  # a row to a variant, seed and node limit: results.csv
    trainings: Trainings
    games: pd.DataFrame
    rungs: pd.DataFrame  # the opponents' ratings


def collect_results(
    study: Study, chapters: Sequence[int] = CHAPTERS, records: str | Path | None = None
) -> Results:
    """Reads the records that earlier stages left in a folder of reports, or else does their work,
    as far as the run store lacks it."""
    if records is None:
        trainings = [train_chapter(study, chapter) for chapter in chapters]
        played = [play_chapter(study, chapter) for chapter in chapters]
    else:
        folder = study.root / records
        trainings = [_trainings_played(folder, chapter) for chapter in chapters]
        played = [read_games(folder / f"play{chapter}") for chapter in chapters]
    for chapter, trained, some in zip(chapters, trainings, played, strict=True):
        _require_same_networks(chapter, trained, some)
    games = join_games(played)
    joined = Trainings.join(trainings)
    ratings = rate_games(study, games, records)
    rated = _tally(study, games).merge(ratings.drop(columns="games"), on="player")
    table = joined.networks.merge(rated, on=["variant", "seed"])
    table = table.assign(
        **{name: np.nan for name in study.params.scoring.metrics if name not in table}
    )
    rest = [column for column in table if column not in (*RESULT_COLUMNS, "player")]
    rungs = rate_opponents(study, stockfish_version(games), records) if len(games) else ratings
    return Results(table.reindex(columns=[*RESULT_COLUMNS, *rest]), joined, games, rungs)


def _trainings_played(reports: Path, chapter: int) -> Trainings:
    """A `play` stage may have had to train again, so it describes the networks that it played."""
    played = reports / f"play{chapter}"
    return Trainings.read(
        played if (played / "networks.csv").exists() else reports / f"train{chapter}"
    )


def _require_same_networks(chapter: int, trainings: Trainings, games: pd.DataFrame) -> None:
    scored = [receipt["digest"] for receipt in trainings.receipts.values()]
    trained = trainings.networks.loc[trainings.networks["kind"] == "network", "variant"]
    for game in games[games["variant"].isin(trained)].drop_duplicates("player").itertuples():
        (played,) = re.findall(r'(?m)^\[\w+Network "(\w+)"', game.pgn)
        if scored and not any(digest.startswith(played) for digest in scored):
            raise ChessevalError(
                f"the games of {game.variant}, seed {game.seed}, were played by another network "
                f"than the one that was scored: run `dvc repro --force play@{chapter}`"
            )


def join_games(chapters: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Chapters share the baseline. Run on different machines, they may each have trained their
    own, so its games come from the first alone, as its metrics do."""
    kept, seen = [], set[str]()
    for games in chapters:
        kept.append(games[~games["player"].isin(seen)])
        seen.update(games["player"])
    return pd.concat(kept, ignore_index=True)


def rate_games(
    study: Study, games: pd.DataFrame, records: str | Path | None = None
) -> pd.DataFrame:
    """`player, games, elo, elo_low, elo_high, elo_se`, each from that player's games alone.

    `records` is as for `rate_opponents`, and matters only if the opponents are not shipped ones.
    """
    if games.empty:
        return pd.DataFrame(columns=["player", "games", *_RATING]).astype({"player": "str"})
    opponents = rate_opponents(study, stockfish_version(games), records)
    if has_one_opponent(study):  # It counts the same at any share of its nodes.
        games = games.assign(rung=opponents_of(study)[0].name)
    return rate_against(opponents, games)


def count_results(points: Iterable[float]) -> dict[str, int]:
    """`wins`, `draws` and `losses`."""
    counts = Counter(points)
    return {name: counts[value] for name, value in _POINTS.items()}


def tally_games(games: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`wins`, `draws`, `losses` and `faults` of the player under test, a row to a group."""
    points = points_of(games)
    counted = games[by].assign(
        **{name: points == value for name, value in _POINTS.items()},
        faults=games["fault"].fillna("") != "",
    )
    return counted.groupby(by, sort=False, as_index=False).sum()


def _tally(study: Study, games: pd.DataFrame) -> pd.DataFrame:
    tally = tally_games(games, [*_ENTRY, "player", "stockfish"])
    tally["games"] = tally[list(_POINTS)].sum(axis=1)
    gaps = [wins_over_losses_elo(row.wins, row.losses) for row in tally.itertuples()]
    by_its_formula = anchor_rating(study) + np.array(gaps) if has_one_opponent(study) else np.nan
    return tally.assign(elo_wins_over_losses=by_its_formula)
