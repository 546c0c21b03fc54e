"""Variants as samples of networks: their means, and tests of one against another.

`results` has a row for each network, with its `variant`, the metric (`elo` unless told) and, where
the metric is measured with noise, its standard error (`elo_se`). The spread between a variant's
networks holds both seed and game noise. A few seeds can agree by chance, so no interval is
narrower, and no p-value smaller, than game noise alone would make it.

A rating that is only a bound (see `bounds`) is never taken for a measurement. Its mean and its
differences have an infinite end, and the other end comes from putting the bound in its place.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from statsmodels.stats.multitest import multipletests

from chesseval.errors import ChessevalError
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Z_95, Estimate

_MEAN_COLUMNS = ["variant", "seeds", "{}", "{}_low", "{}_high", "note"]
_TEST_COLUMNS = [
    *("first", "second", "difference", "difference_low", "difference_high"),
    *("effect_size", "effect_size_low", "effect_size_high"),
    *("t", "df", "p_dissertation", "p", "p_holm", "p_bh", "note"),
]
_ONE_SEED = "one seed cannot show how much seeds differ"
_NO_SPREAD = "the seeds are identical and their noise is unknown"
_FLOOR = "the seeds agree more closely than their games can tell, so game noise sets the interval"
_BOUND = "a clean sweep bounds it on one side only"
_NO_BOUND = "clean sweeps leave it without a bound on either side"
# Beyond this t, the interval of the effect size has the shape of its limit.
_LARGEST_T = 200.0


class _Sample(NamedTuple):
    seeds: int
    mean: float
    variance: float
    game_variance: float
    # The mean with each bound in place of its rating; the variances are of the same values.
    limit: float
    has_floor: bool
    has_ceiling: bool


@dataclass(frozen=True)
class _Error:
    """Of a mean or a difference: what the seeds show, with its df, and what games alone cause."""

    seen: float
    df: float
    floor: float

    @classmethod
    def of(cls, *samples: _Sample) -> "_Error":
        parts = np.array([sample.variance / sample.seeds for sample in samples])
        dfs = np.array([sample.seeds - 1 for sample in samples])
        df = 1 / np.sum((parts / parts.sum()) ** 2 / dfs) if parts.any() else dfs.sum()
        floor = sum(sample.game_variance / sample.seeds for sample in samples)
        return cls(math.sqrt(parts.sum()), float(df), math.sqrt(floor))

    @property
    def margin(self) -> float:
        return max(float(stats.t.ppf(0.975, self.df)) * self.seen, Z_95 * self.floor)

    @property
    def note(self) -> str:
        return _FLOOR if self.margin == Z_95 * self.floor else ""

    def p_value(self, value: float) -> float:
        from_seeds = 2 * stats.t.sf(abs(value) / self.seen, self.df) if self.seen else 0
        from_games = 2 * stats.norm.sf(abs(value) / self.floor) if self.floor else 0
        return float(max(from_seeds, from_games))


def variant_means(results: pd.DataFrame, metric: str = "elo") -> pd.DataFrame:
    """`variant, seeds, elo, elo_low, elo_high, note`: the 95% interval of each variant's mean.

    The error of the rating scale itself, which all variants share, is left out. Where there is no
    interval, it is NaN and `note` says why.
    """
    rows = []
    for variant, sample in _samples(results, metric).items():
        low, high, note = _interval(sample.limit, sample.has_floor, sample.has_ceiling, sample)
        rows.append((variant, sample.seeds, sample.mean, low, high, note))
    return pd.DataFrame(rows, columns=[column.format(metric) for column in _MEAN_COLUMNS])


def compare_variants(
    results: pd.DataFrame, pairs: Iterable[tuple[str, str]], metric: str = "elo"
) -> pd.DataFrame:
    """Tests `first` less `second` for each pair, all tests two-sided and as one family.

    `difference` and `effect_size` (Hedges' g) come with `_low` and `_high`, at 95%. `t`, `df` and
    `p` are Welch's; `p_holm` and `p_bh` (Benjamini-Hochberg) correct `p` for the family.
    `p_dissertation` reads the same t with one degree of freedom fewer than there are seeds. What
    cannot be told is NaN, and `note` says why.

    A difference that is bounded on one side can be shown only in that direction: `p` is that of the
    bound, or 1 if it lies on the wrong side of zero. It has no effect size and no `t`.
    """
    samples = _samples(results, metric)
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

    Variants with a bound among their ratings are left out. NaN unless another has two seeds.
    """
    samples = [
        sample
        for sample in _samples(results, metric).values()
        if sample.seeds > 1 and sample.has_floor and sample.has_ceiling
    ]
    if not samples:
        return math.nan
    seen, from_games = _pooled_variances(*samples)
    return math.sqrt(max(seen - from_games, 0))


def _samples(results: pd.DataFrame, metric: str) -> dict[str, _Sample]:
    if missing := [column for column in ("variant", metric) if column not in results]:
        raise ChessevalError(f"The results have no column {missing[0]!r}.")
    results = open_ends(results).dropna(subset=metric)
    if "seed" in results and (twice := results.duplicated(["variant", "seed"])).any():
        raise ChessevalError(
            f"A seed of {results['variant'][twice].iloc[0]} has more than one row, and would "
            "count as more than one network. Select one node limit."
        )
    return {name: _sample(rows, metric) for name, rows in results.groupby("variant", sort=False)}


def _sample(rows: pd.DataFrame, metric: str) -> _Sample:
    columns = [f"{metric}{end}" for end in ("", "_low", "_high", "_se")]
    values, low, high, error = rows.reindex(columns=columns).astype(float).to_numpy().T
    no_floor, no_ceiling = np.isinf(low), np.isinf(high)
    limits = np.select([no_floor == no_ceiling, no_floor], [values, high], low)
    # A bound has allowed for the luck of its games already.
    noise = np.mean(np.where(no_floor | no_ceiling, 0, np.nan_to_num(error)) ** 2)
    variance = limits.var(ddof=1) if np.ptp(limits) else 0.0
    ends = not no_floor.any(), not no_ceiling.any()
    return _Sample(len(rows), values.mean(), variance, noise, limits.mean(), *ends)


def _obstacle(*samples: _Sample) -> str:
    if any(sample.seeds < 2 for sample in samples):
        return _ONE_SEED
    return "" if any(sample.variance or sample.game_variance for sample in samples) else _NO_SPREAD


def _interval(
    limit: float, has_floor: bool, has_ceiling: bool, *samples: _Sample
) -> tuple[float, float, str]:
    """The ends for a mean or a difference of these samples, and the note that goes with them."""
    if not (has_floor or has_ceiling):
        return -math.inf, math.inf, _NO_BOUND
    margin, note = math.nan, _obstacle(*samples)
    if not note:
        error = _Error.of(*samples)
        margin, note = error.margin, error.note
    if has_floor and has_ceiling:
        return limit - margin, limit + margin, note
    if note != _ONE_SEED:  # Seeds that are swept alike have the same bound, which then stands.
        margin, note = np.nan_to_num(margin), _BOUND
    return (limit - margin, math.inf, note) if has_floor else (-math.inf, limit + margin, note)


def _compare(samples: dict[str, _Sample], first: str, second: str) -> dict[str, Any]:
    if absent := [name for name in (first, second) if name not in samples]:
        return {"note": f"no results for {' or '.join(absent)}"}
    a, b = samples[first], samples[second]
    gap = a.limit - b.limit
    has_floor, has_ceiling = a.has_floor and b.has_ceiling, a.has_ceiling and b.has_floor
    low, high, note = _interval(gap, has_floor, has_ceiling, a, b)
    row = {"difference": a.mean - b.mean, "difference_low": low, "difference_high": high}
    if note == _NO_BOUND or _obstacle(a, b):
        return row | {"note": note}
    error = _Error.of(a, b)
    if note == _BOUND:
        return row | {"p": error.p_value(gap) if (gap > 0) == has_floor else 1.0, "note": note}
    effect = _effect_size(a, b)
    t = gap / error.seen if error.seen else math.nan
    return row | {
        "effect_size": effect.value,
        "effect_size_low": effect.low,
        "effect_size_high": effect.high,
        "t": t,
        "df": error.df,
        "p_dissertation": 2 * stats.t.sf(abs(t), min(a.seeds, b.seeds) - 1),
        "p": error.p_value(gap),
        "note": note,
    }


def _pooled_variances(*samples: _Sample) -> tuple[float, float]:
    variances = [(sample.variance, sample.game_variance) for sample in samples]
    seen, from_games = np.average(variances, axis=0, weights=[s.seeds - 1 for s in samples])
    return float(seen), float(from_games)


def _effect_size(a: _Sample, b: _Sample) -> Estimate:
    """The difference in standard deviations of one network, with the noncentral t's interval."""
    df, scale = a.seeds + b.seeds - 2, math.sqrt(1 / a.seeds + 1 / b.seeds)
    cohens_d = (a.mean - b.mean) / math.sqrt(max(_pooled_variances(a, b)))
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
