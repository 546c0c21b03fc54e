"""The one rating scale: the calibrated players that ship with the package, and ratings on it."""

from pathlib import Path

import pandas as pd

from chesseval.arena.calibration import PLAYERS
from chesseval.arena.rungs import Opponent, Reference, Rung
from chesseval.errors import ChessevalError
from chesseval.stats.performance import performance_ratings

CALIBRATED = "Stockfish 15.1"
# Opponents are chosen by these rough ratings and not by the calibrated ones. Any change would give
# players other opponents, so that no stored or published game would be found again.
STANDARD_LADDER: dict[Opponent, int] = {
    Rung(level=1350, nodes=200, random_share=0.8): 0,
    Rung(level=1350, nodes=200, random_share=0.55): 349,
    Rung(level=1350, nodes=200, random_share=0.32): 731,
    Rung(level=1350, nodes=200, random_share=0.14): 1062,
    Rung(level=1350, nodes=1000): 1432,
    Rung(level=1600, nodes=2000): 1714,
    Rung(level=1700, nodes=3000): 1827,
    Rung(level=None, nodes=1000): 2259,
    Rung(level=None, nodes=2300): 2641,
    Rung(level=None, nodes=5000): 2974,
    Rung(level=None, nodes=11_000): 3321,
}


def shipped_scale() -> pd.DataFrame:
    """`player, games, elo, elo_low, elo_high`, with the `engine` and `network` of its PGN tags."""
    return pd.read_csv(Path(__file__).with_suffix(".csv"), keep_default_na=False)


def shipped_pairs() -> pd.DataFrame:
    """What that was fitted to: `run, player, rung, opening, points`, one row per pair of games.

    The `run` "calibration" had an opening of a book for each pair. Only neighbours played in
    "first", on 200 openings from Lichess games, and in "later", on the openings after those.
    """
    return pd.read_csv(Path(__file__).with_name("scale_pairs.csv.xz"), dtype={"opening": "Int64"})


def reference_ladder() -> dict[Opponent, int]:
    """The reference players, as `play_ladder` takes opponents."""
    elo = shipped_scale().set_index("player")["elo"]
    return {each: round(elo[each.name]) for each in PLAYERS if isinstance(each, Reference)}


def points_of(games: pd.DataFrame) -> pd.Series:
    """Each game's score for the player under test."""
    return games["score"].where(games["white"] == games["player"], 1 - games["score"])


def pairs_of(games: pd.DataFrame) -> pd.DataFrame:
    """`player, rung, opening, games, points`, one row per pair of games."""
    scored = games.assign(points=points_of(games))
    by_pair = scored.groupby(["player", "rung", "opening"], sort=False)
    return by_pair["points"].agg(games="size", points="sum").reset_index()


def rate_against(opponents: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """Rates the players of a table from `play_ladder`, with the `opponents`' ratings held fixed.

    The columns are `player, games, elo, elo_low, elo_high, elo_se`.
    """
    if unknown := sorted(set(games["rung"]) - set(opponents["player"])):
        raise ChessevalError(f"These opponents have no rating: {', '.join(unknown)}.")
    known = opponents.set_index("player")[["elo", "elo_low", "elo_high"]]
    # Equal results must give equal ratings, or the last bits would pass for a spread.
    return performance_ratings(pairs_of(games).join(known, on="rung")).round(3)
