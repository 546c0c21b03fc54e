"""Each player's rating from its own games against opponents whose ratings are known.

No player's games bear on another's rating. Inside this module, ratings are in logits.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from chesseval.stats.elo import ELO_PER_LOGIT, OPEN_END, Z_95, Floats

_BISECTIONS = 40
_FARTHEST = 50.0  # logits, beyond any rating


def performance_ratings(pairs: pd.DataFrame) -> pd.DataFrame:
    """`player, games, elo, elo_low, elo_high, elo_se`, in the order of first appearance.

    `pairs` has a row per opening: `player`, its `games` and `points`, and the opponent's `elo`,
    `elo_low` and `elo_high`. `elo_se` is the error from the player's own games. The 95% interval
    adds the opponents', as if they all erred together. A clean sweep leaves one end open.
    """
    who, players = pd.factorize(pairs["player"])
    games, points = pairs[["games", "points"]].to_numpy(float).T
    opponents = pairs["elo"].to_numpy(float) / ELO_PER_LOGIT

    def total(figures: Floats) -> Floats:
        return np.bincount(who, figures, len(players)).astype(float)

    def expected(ratings: Floats) -> Floats:
        return np.asarray(games * expit(ratings[who] - opponents))

    def information(ratings: Floats) -> Floats:
        return np.asarray(expected(ratings) * expit(opponents - ratings[who]))

    played, scored = total(games), total(points)
    swept = (scored == 0) | (scored == played)
    imagined = played * (scored + swept / 2) / (played + swept)  # A draw keeps a sweep finite.
    lowest = np.full(len(players), -_FARTHEST)
    ratings = lowest + _first(lambda up: total(expected(lowest + up)) > imagined, -2 * lowest)

    # The variance of the pairs, as a multiple of that of independent games without draws. With
    # few pairs it leans on the worst case, that both games of a pair always end alike.
    weights = information(ratings)
    shares = weights / total(weights)[who]
    worst = total(games**2) / played
    lean = Z_95**2 * worst / 4
    seen = ~swept * total((points - expected(ratings)) ** 2)
    dispersion = (seen + lean * worst) / (~swept * total(weights * (1 - shares)) + lean)

    def margin(direction: int, end: str) -> Floats:
        def surprises(step: Floats) -> NDArray[np.bool_]:
            moved = ratings + direction * step
            surplus = direction * (total(expected(moved)) - scored)
            return np.asarray(surplus > Z_95 * np.sqrt(dispersion * total(information(moved))))

        own = ELO_PER_LOGIT * _first(surprises, np.full(len(players), OPEN_END / ELO_PER_LOGIT))
        return np.hypot(own, total(shares * (pairs[end] - pairs["elo"]).to_numpy(float)))

    elo = ELO_PER_LOGIT * ratings
    error = ELO_PER_LOGIT * np.sqrt(dispersion / total(weights) * played / (played + swept))
    return pd.DataFrame(
        {
            "player": players,
            "games": played.astype(int),
            "elo": elo,
            "elo_low": elo - margin(-1, "elo_low"),
            "elo_high": elo + margin(1, "elo_high"),
            "elo_se": np.minimum(error, OPEN_END),
        }
    )


def _first(holds: Callable[[Floats], NDArray[np.bool_]], far: Floats) -> Floats:
    """For each player, the least step at which a condition holds, or else `far`."""
    near = np.zeros_like(far)
    for _ in range(_BISECTIONS):
        middle = (near + far) / 2
        found = holds(middle)
        near, far = np.where(found, near, middle), np.where(found, middle, far)
    return far
