"""Positions of one game are not independent, so the game is the unit of evidence."""

import math

import numpy as np
from numpy.typing import ArrayLike


def clustered_error(values: ArrayLike, games: ArrayLike) -> float:
    """The standard error of the mean of one value per position, given each position's game.

    NaN for fewer than two games. For two models on the same positions, pass their differences.
    """
    names, game = np.unique(games, return_inverse=True)
    if len(names) < 2:
        return math.nan
    values = np.asarray(values, float)
    surpluses = np.bincount(game, values - values.mean())
    return float(np.sqrt(surpluses @ surpluses * len(names) / (len(names) - 1)) / len(values))
