"""Ratings from the games of any matches."""

import numpy as np
import pandas as pd

from chesseval.arena.evidence import Evidence, from_tables
from chesseval.arena.results import SETTINGS
from chesseval.arena.roster import Roster
from chesseval.arena.scale import shipped_scale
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


def calibrated_among(roster: Roster) -> pd.DataFrame:
    """Their rows of the shipped scale, by their names in the games. The tags must match too."""
    rows = []
    for side, name in roster.names.items():
        tags = dict(zip(SETTINGS, side.settings, strict=True))
        limit = f" at {tags['Limit']}"
        player = side.name.removesuffix(limit) + limit
        rows.append((name, player, tags["Engine"], tags["Network"]))
    sides = pd.DataFrame(rows, columns=["name", "player", "engine", "network"])
    return sides.merge(shipped_scale()).set_index("name")


def rate_on_scale(games: pd.DataFrame, calibrated: pd.DataFrame) -> pd.DataFrame:
    """A joint fit with the `calibrated` players held fixed. The intervals add their error."""
    fixed = {str(name): elo for name, elo in calibrated["elo"].items()}
    ratings = fit_ratings(games, anchor=fixed)
    calibrated = calibrated.sort_values("elo")
    for end, direction in (("elo_low", -1), ("elo_high", 1)):
        theirs = np.interp(ratings["elo"], calibrated["elo"], calibrated[end] - calibrated["elo"])
        margin = np.hypot(ratings[end] - ratings["elo"], theirs * (ratings["group"] == 0))
        ratings[end] = ratings["elo"] + direction * margin
    return ratings
