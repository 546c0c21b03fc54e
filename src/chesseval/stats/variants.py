"""Tables by variant: means, Welch's tests, the spread of seeds. `samples` describes `results`."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from statsmodels.stats.multitest import multipletests

from chesseval.stats.elo import Estimate
from chesseval.stats.samples import Error, Sample, error_of, interval_of, pool_of, samples_of

_MEAN_COLUMNS = ["variant", "seeds", "{}", "{}_low", "{}_high", "note"]
_TEST_COLUMNS = [
    *("first", "second", "difference", "difference_low", "difference_high"),
    *("effect_size", "effect_size_low", "effect_size_high"),
    *("t", "df", "p_dissertation", "p", "p_holm", "p_bh", "note"),
]
# Beyond this t, the interval of the effect size has the shape of its limit.
_LARGEST_T = 200.0


def variant_means(
    results: pd.DataFrame,
    metric: str = "elo",
    *,
    alpha: float = 0.05,
    seed_sd: float | None = None,
    pooled: bool = True,
) -> pd.DataFrame:
    """`variant, seeds, elo, elo_low, elo_high, note`: each variant's mean, with its interval.

    `seed_sd` and `pooled` are as in `compare`. The error of the rating scale itself, which all
    variants share, is left out. Where there is no interval, it is NaN and `note` says why.
    """
    samples = samples_of(results, metric)
    pool = pool_of(samples if pooled else {}, seed_sd)
    rows = [
        (variant, sample.seeds, sample.mean, *interval_of(sample, pool=pool, alpha=alpha))
        for variant, sample in samples.items()
    ]
    return pd.DataFrame(rows, columns=[column.format(metric) for column in _MEAN_COLUMNS])


def compare_variants(
    results: pd.DataFrame, pairs: Iterable[tuple[str, str]], metric: str = "elo"
) -> pd.DataFrame:
    """Welch's two-sided test of `first` minus `second` for each pair, as one family.

    Each test rests on the seeds of its two variants alone. For a verdict, see `comparison`.

    `difference` and `effect_size` (Hedges' g) come with `_low` and `_high`, at 95%. `t`, `df` and
    `p` are Welch's; `p_holm` and `p_bh` (Benjamini-Hochberg) correct `p` for the family.
    `p_dissertation` reads the same t with one degree of freedom fewer than there are seeds. What
    cannot be told is NaN, and `note` says why.

    A difference that is bounded on one side can be shown only in that direction: `p` is that of the
    bound, or 1 if it lies on the wrong side of zero. It has no effect size and no `t`.
    """
    # These tests are of the seeds as they scored on the given held-out games.
    samples = {
        name: sample._replace(shared_variance=0, is_control=False)
        for name, sample in samples_of(results, metric).items()
    }
    rows = [{"first": a, "second": b, **_compare(samples, a, b)} for a, b in pairs]
    table = pd.DataFrame(rows, columns=_TEST_COLUMNS).astype(
        dict.fromkeys(_TEST_COLUMNS[2:-1], float)
    )
    tested = table["p"].notna()
    if tested.any():
        for column, method in (("p_holm", "holm"), ("p_bh", "fdr_bh")):
            table.loc[tested, column] = multipletests(table["p"][tested], method=method)[1]
    return table


def seed_spread(results: pd.DataFrame, metric: str = "elo") -> float:
    """The standard deviation between a variant's seeds, pooled, less any stated game noise.

    Controls, bounds and variants that failed to learn are left out. NaN unless another variant has
    two seeds.
    """
    pool = pool_of(samples_of(results, metric))
    return math.sqrt(max(pool.seed_variance, 0)) if pool else math.nan


def _compare(samples: dict[str, Sample], first: str, second: str) -> dict[str, Any]:
    if absent := [name for name in (first, second) if name not in samples]:
        return {"note": f"no results for {' or '.join(absent)}"}
    a, b = samples[first], samples[second]
    low, high, note = interval_of(a, b, pool=None)
    ends = {"difference_low": low, "difference_high": high}
    row = {"difference": a.mean - b.mean, **ends, "note": note}
    gap, error = a.limit - b.limit, error_of(a, b, pool=None)
    if error is None or not (error.seen or error.floor) or np.isinf([low, high]).all():
        return row
    if np.isinf([low, high]).any():
        return row | {"p": _p_value(gap, error) if (gap > 0) == math.isfinite(low) else 1.0}
    effect = _effect_size(a, b)
    t = gap / error.seen if error.seen else math.nan
    return row | {
        "effect_size": effect.value,
        "effect_size_low": effect.low,
        "effect_size_high": effect.high,
        "t": t,
        "df": error.df if error.seen else a.spread.df + b.spread.df,
        "p_dissertation": 2 * stats.t.sf(abs(t), min(a.seeds, b.seeds) - 1),
        "p": _p_value(gap, error),
    }


def _p_value(gap: float, error: Error) -> float:
    """No smaller than game noise alone would make it."""
    from_seeds = 2 * stats.t.sf(abs(gap) / error.seen, error.df) if error.seen else 0
    from_games = 2 * stats.norm.sf(abs(gap) / error.floor) if error.floor else 0
    return float(max(from_seeds, from_games))


def _effect_size(a: Sample, b: Sample) -> Estimate:
    """The difference in standard deviations of one network, with the noncentral t's interval."""
    df, scale = a.seeds + b.seeds - 2, math.sqrt(1 / a.seeds + 1 / b.seeds)
    seen, from_games, _ = np.average([a.spread, b.spread], 0, [a.spread.df, b.spread.df])
    cohens_d = (a.mean - b.mean) / math.sqrt(max(seen, from_games))
    unbiased = math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2)
    low, high = (scale * _noncentrality(cohens_d / scale, df, tail) for tail in (0.975, 0.025))
    return Estimate(unbiased * cohens_d, low, high)


def _noncentrality(t: float, df: int, below: float) -> float:
    """The noncentrality at which a share `below` of the t distribution lies under `t`."""
    if abs(t) > _LARGEST_T:
        return _noncentrality(math.copysign(_LARGEST_T, t), df, below) * abs(t) / _LARGEST_T

    def excess(noncentrality: float) -> float:
        share = float(stats.nct.cdf(t, df, noncentrality))
        # SciPy gives NaN far out in either tail.
        return (float(noncentrality < t) if math.isnan(share) else share) - below

    reach = 3 + 1.5 * abs(t)
    return float(brentq(excess, t - reach, t + reach, xtol=1e-6))
