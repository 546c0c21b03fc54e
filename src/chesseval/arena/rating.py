"""Ratings from the games of any matches."""

import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.stats.ratings import fit_ratings


def rate(*matches: pd.DataFrame, anchor: tuple[str, float] | None = None) -> pd.DataFrame:
    """Rates everyone in tables from `play`: `player, games, elo, elo_low, elo_high`.

    `anchor` fixes one player's rating. Without it the mean is 0.
    """
    if not matches:
        raise ChessevalError("there are no games to rate")
    ratings = fit_ratings(pd.concat(matches, ignore_index=True), anchor=anchor)
    return ratings[["player", "games", "elo", "elo_low", "elo_high"]]
