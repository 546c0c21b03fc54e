"""Ratings from the games of any matches."""

import pandas as pd

from chesseval.arena.evidence import Evidence, from_tables
from chesseval.stats.ratings import fit_ratings


def rate(*matches: pd.DataFrame, anchor: tuple[str, float] | None = None) -> pd.DataFrame:
    """Rates everyone in tables from `play`, as `chesseval rate` does those in files.

    The columns are `player, games, elo, elo_low, elo_high, wins, draws, losses, bound, group`.
    `anchor` fixes one player's rating. Without it the mean is 0.
    """
    ratings = rate_evidence(from_tables(matches), anchor)
    shown = ["player", "games", "elo", "elo_low", "elo_high", "wins", "draws", "losses"]
    return ratings[[*shown, "bound", "group"]]


def rate_evidence(evidence: Evidence, anchor: tuple[str, float] | None) -> pd.DataFrame:
    """The anchor may go by any name that only one player had in the games."""
    if anchor is not None:
        anchor = evidence.roster.anchor(anchor[0]), anchor[1]
    return fit_ratings(evidence.games, anchor=anchor)
