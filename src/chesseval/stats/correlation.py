"""How closely a classifier's metrics go with its rating, over many networks."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from chesseval.errors import ChessevalError
from chesseval.stats.bounds import measured
from chesseval.stats.elo import Floats

_COLUMNS = [
    *("metric", "networks", "variants", "r", "r_low", "r_high"),
    *("reliability", "r_corrected", "r_corrected_low", "r_corrected_high", "note"),
]
FEWEST_VARIANTS = 4  # for an interval
FEWEST_FOR_A_FINDING = 8
_FEWEST_GAMES = 20  # for each network
# Below this, the correction would magnify little but noise.
_LOWEST_RELIABILITY = 0.25


def correlations(
    results: pd.DataFrame, metrics: Iterable[str], *, alpha: float = 0.05
) -> pd.DataFrame:
    """Pearson's `r` of each metric with `elo`, from a row for each network with its `variant`.

    Seeds of one variant are not independent, so the interval (`r_low`, `r_high`) resamples
    whole variants: it is the jackknife's, on Fisher's z. `reliability` is the share of the ratings'
    variance that is not game noise (`elo_se`), and `r_corrected` is what r would be without that
    noise. Networks whose rating is only a bound are left out, and counted in `bounds`. What cannot
    be told is NaN, and `note` says why.
    """
    metrics = list(metrics)
    if missing := [column for column in ("variant", "elo", *metrics) if column not in results]:
        raise ChessevalError(f"The results have no column {missing[0]!r}.")
    kept = measured(results)
    rows = [{"metric": metric, **_correlate(kept, metric, alpha)} for metric in metrics]
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[3:-1], float))
    return table.assign(bounds=len(results) - len(kept))


def is_a_finding(r: pd.Series, games: int) -> bool:
    """Of a row of `correlations`: many variants, with ratings that differ by more than noise."""
    enough = r["variants"] >= FEWEST_FOR_A_FINDING and games >= _FEWEST_GAMES
    return bool(enough and pd.notna(r["r_corrected_low"]))


def _correlate(results: pd.DataFrame, metric: str, alpha: float) -> dict[str, Any]:
    results = results[np.isfinite(results[[metric, "elo"]].astype(float)).all(axis=1)]
    values, elo = results[metric].to_numpy(float), results["elo"].to_numpy(float)
    variant, names = pd.factorize(results["variant"])
    r = _pearson(values, elo)
    row = {"networks": len(elo), "variants": len(names), "r": r}
    if math.isnan(r):
        return {**row, "note": f"needs three networks that differ in {metric} and in rating"}
    without_each = [_pearson(values[variant != i], elo[variant != i]) for i in range(len(names))]
    if len(names) < FEWEST_VARIANTS or np.isnan(without_each).any():
        return {**row, "note": f"too few variants differ for an interval ({len(names)} in all)"}
    low, high = _jackknife_interval(r, np.array(without_each), alpha)
    row |= {"r_low": low, "r_high": high}
    if "elo_se" not in results or results["elo_se"].isna().any():
        return {**row, "note": "the noise in the ratings is unknown"}
    row["reliability"] = reliability = max(1 - (results["elo_se"] ** 2).mean() / elo.var(ddof=1), 0)
    if reliability < _LOWEST_RELIABILITY:
        return {**row, "note": "the ratings differ by little more than their noise"}
    for column in ("", "_low", "_high"):
        row[f"r_corrected{column}"] = np.clip(row[f"r{column}"] / math.sqrt(reliability), -1, 1)
    return {**row, "note": ""}


def _pearson(x: Floats, y: Floats) -> float:
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return math.nan
    return float(np.corrcoef(x, y)[0, 1])


def _jackknife_interval(r: float, without_each: Floats, alpha: float) -> tuple[float, float]:
    z = np.arctanh(np.clip([r, *without_each], -1 + 1e-15, 1 - 1e-15))
    df = len(without_each) - 1
    margin = stats.t.isf(alpha / 2, df) * math.sqrt(df * z[1:].var())
    return math.tanh(z[0] - margin), math.tanh(z[0] + margin)
