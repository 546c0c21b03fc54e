"""Means that depend on two samples at once: the seeds trained, and the games tested on."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from chesseval.stats.clustering import error_from_pulls, pulls_of
from chesseval.stats.elo import Z_95, Estimate, Floats


@dataclass(frozen=True)
class Mean:
    """Positions of one game are not independent, so the game is the unit of evidence."""

    by_seed: Floats
    pulls: Floats  # how far each game moves the mean; they sum to zero
    games: int  # that have a position in it

    @classmethod
    def of(cls, values: Floats, game: NDArray[np.int64], chosen: NDArray[np.bool_]) -> Self:
        """Of the `chosen` columns, one at least, of `values[seed, position]`."""
        some = values[:, chosen]
        pulls = pulls_of(some.mean(axis=0), game[chosen], game.max() + 1)
        return cls(some.mean(axis=1), pulls, len(np.unique(game[chosen])))

    def estimate(self) -> Estimate:
        """The interval is NaN if a single game is all that there is."""
        value = float(self.by_seed.mean())
        if self.games < 2:
            return Estimate(value, math.nan, math.nan)
        error = error_from_pulls(self.pulls, self.games)
        margin = math.hypot(stats.t.ppf(0.975, self.games - 1) * error, seed_margin(self.by_seed))
        return Estimate(value, value - margin, value + margin)

    def __sub__(self, other: Self) -> Self:
        """The difference from another mean of the same networks, seed by seed."""
        games = min(self.games, other.games)
        return type(self)(self.by_seed - other.by_seed, self.pulls - other.pulls, games)


def seed_margin(*samples: Floats) -> float:
    """Half the 95% interval of a mean, or Welch's of a difference. A lone seed adds nothing."""
    varied = [sample for sample in samples if np.ptp(sample) > 0]
    if not varied:
        return 0.0
    parts = np.array([sample.var(ddof=1) / len(sample) for sample in varied])
    df = parts.sum() ** 2 / np.sum(parts**2 / [len(sample) - 1 for sample in varied])
    return float(stats.t.ppf(0.975, df) * math.sqrt(parts.sum()))


def share_over_seeds(shares: Floats, trials: int) -> Estimate:
    """The mean of each seed's share of the same trials: Wilson's interval, widened for seeds."""
    share, weight = float(shares.mean()), Z_95**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    below, above = (
        math.hypot(share - end, seed_margin(shares)) for end in (centre - reach, centre + reach)
    )
    return Estimate(share, max(share - below, 0), min(share + above, 1))
