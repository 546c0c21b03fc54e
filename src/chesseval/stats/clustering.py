"""Positions of one game are not independent, so the game is the unit of evidence."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def clustered_error(values: ArrayLike, games: ArrayLike, *, ddof: int = 1) -> float:
    """The standard error of the mean of one value per position, given each position's game.

    For two models on the same positions, pass their differences. `ddof` is as in NumPy, and
    counts games: by default one game gives NaN.
    """
    names, game = np.unique(games, return_inverse=True)
    return error_from_pulls(pulls_of(values, game), len(names), ddof=ddof)


def pulls_of(values: ArrayLike, game: NDArray[np.integer], games: int = 0) -> NDArray[np.float64]:
    """How far each game, by its number from 0, moves the mean. Pulls subtract as means do."""
    values = np.asarray(values, float)
    return np.bincount(game, values - values.mean(), games) / len(values)


def error_from_pulls(pulls: NDArray[np.float64], games: int, *, ddof: int = 1) -> float:
    return math.sqrt(pulls @ pulls * games / (games - ddof)) if games > ddof else math.nan
