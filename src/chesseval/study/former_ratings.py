"""Ratings on the scale, for records that kept only ratings from a joint fit with their links."""

import numpy as np
import pandas as pd

from chesseval.arena.calibration import fit_scale
from chesseval.arena.scale import STANDARD_LADDER, shipped_scale
from chesseval.stats.bounds import is_bound, open_ends
from chesseval.stats.elo import Z_95, Floats


def carry_over(ratings: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """Moves each `elo` as far as the opponents beside it have moved, and renews its interval.

    `links` are the games between the standard opponents that the ratings were fitted with.
    A bound keeps its width.
    """
    both = fit_scale(links).merge(shipped_scale(), on="player", suffixes=("_then", ""))
    both = both[both["player"].isin([rung.name for rung in STANDARD_LADDER])]
    both = both.sort_values("elo_then")

    def nearby(figure: pd.Series) -> Floats:
        return np.asarray(np.interp(ratings["elo"], both["elo_then"], figure))

    carried = ratings.assign(elo=ratings["elo"] + nearby(both["elo"] - both["elo_then"]))
    bound = is_bound(open_ends(ratings))
    for end, direction in (("elo_low", -1), ("elo_high", 1)):
        margin = direction * np.hypot(Z_95 * ratings["elo_se"], nearby(both[end] - both["elo"]))
        carried[end] = carried["elo"] + np.where(bound, ratings[end] - ratings["elo"], margin)
    return carried.round(dict.fromkeys(["elo", "elo_low", "elo_high"], 3))
