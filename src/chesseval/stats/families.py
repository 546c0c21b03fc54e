"""Whether a cheap measure that predicts Elo in some families of networks does so in another."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.stats.bounds import measured
from chesseval.stats.correlation import FEWEST_VARIANTS
from chesseval.stats.elo import Floats

_DRAWS = 2000


def errors_across_families(
    networks: pd.DataFrame, metrics: Iterable[str], *, alpha: float = 0.05
) -> pd.DataFrame:
    """For each `metric` and `family`, how far a line that is fitted on the others misses its Elo.

    `networks` has a row for each, with its `family`, `variant` and `elo`. `elo_error` is the root
    of the mean squared miss, and `elo_difference` the mean of the ratings minus the line. Their
    intervals resample the variants within each family, so a family of few has too narrow ones.
    A family is left out unless the others have enough variants between them to fit a line on.
    """
    networks = measured(networks).reset_index(drop=True)
    families = networks["family"].to_numpy()
    variants = networks.groupby("family", sort=False)["variant"].nunique()
    if (names := variants.index[variants.sum() - variants >= FEWEST_VARIANTS]).empty:
        raise ChessevalError(f"It takes two families, and {FEWEST_VARIANTS} variants to fit on.")
    weights, elo = _weights(networks), networks["elo"].to_numpy(float)
    rows = []
    for metric in metrics:
        for family in names:
            own = weights * (families == family)
            misses = elo - _lines(networks[metric].to_numpy(float), elo, weights - own)
            found = {
                "elo_error": _mean(misses**2, own) ** 0.5,
                "elo_difference": _mean(misses, own),
            }
            row = {"metric": metric, "family": family}
            for column, (value, *draws) in found.items():
                low, high = np.quantile(draws, [alpha / 2, 1 - alpha / 2])
                row |= {column: value.item(), f"{column}_low": low, f"{column}_high": high}
            rows.append(row)
    return pd.DataFrame(rows)


def _weights(networks: pd.DataFrame) -> Floats:
    """How often each network counts: once in the first row, and then as its variant is drawn."""
    weights, random = np.ones((1 + _DRAWS, len(networks))), np.random.default_rng(0)
    for _, rows in networks.groupby("family"):
        variant, names = pd.factorize(rows["variant"])
        drawn = random.multinomial(len(names), np.full(len(names), 1 / len(names)), _DRAWS)
        weights[1:, rows.index] = drawn[:, variant]
    return weights


def _lines(x: Floats, y: Floats, weights: Floats) -> Floats:
    """The least-squares line at every x, for each row of weights. If x is constant, it is level."""
    centred, mean = x - _mean(x, weights), _mean(y, weights)
    variance, covariance = _mean(centred**2, weights), _mean(centred * (y - mean), weights)
    varies = variance > 1e-12 * np.mean(x**2)
    slope = np.divide(covariance, variance, out=np.zeros_like(variance), where=varies)
    return np.asarray(mean + slope * centred)


def _mean(values: Floats, weights: Floats) -> Floats:
    return np.asarray((values * weights).sum(axis=1) / weights.sum(axis=1))[:, None]
