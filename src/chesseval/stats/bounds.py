"""Ratings that are bounds: who lost every game may be any amount weaker, and the reverse.

In records and JSON, the open end of such an interval is a finite stand-in, at least `OPEN_END` from
the estimate. For statistics and reports it is made infinite, so that it carries through means and
differences, and nothing can take it for a measurement.
"""

import numpy as np
import pandas as pd

from chesseval.stats.elo import OPEN_END

_OPEN = OPEN_END - 0.01  # Records are rounded.


def open_ends(table: pd.DataFrame, column: str = "elo") -> pd.DataFrame:
    """With an infinite end wherever the games set none.

    Each row is one player or one match. A mean over a few seeds may have as wide an interval
    without any sweep, and `variants` gives it infinite ends by itself.
    """
    ends = {f"{column}_low": -1, f"{column}_high": 1}
    if not {column, *ends} <= set(table):
        return table
    opened = {
        end: table[end].mask(sign * (table[end] - table[column]) >= _OPEN, sign * np.inf)
        for end, sign in ends.items()
    }
    return table.assign(**opened)


def closed_ends(table: pd.DataFrame) -> pd.DataFrame:
    """The inverse, for a file that is read by others."""
    return table.assign(
        elo_low=table["elo_low"].mask(np.isinf(table["elo_low"]), table["elo"] - OPEN_END),
        elo_high=table["elo_high"].mask(np.isinf(table["elo_high"]), table["elo"] + OPEN_END),
    )


def is_bound(table: pd.DataFrame, column: str = "elo") -> pd.Series:
    """Which rows have an infinite end."""
    ends = table.reindex(columns=[f"{column}_low", f"{column}_high"]).astype(float)
    return np.isinf(ends).any(axis=1)


def measured(networks: pd.DataFrame) -> pd.DataFrame:
    """The networks whose ratings are not bounds."""
    return networks[~is_bound(open_ends(networks)).to_numpy()]
