"""Variants as samples of networks, and the one interval for their means and differences.

`results` has one row per variant and seed, with the metric and any of these columns:

- `METRIC_se`, or else `METRIC_low` and `METRIC_high`: the noise of each network's own games. The
  spread between seeds holds it too, but a few seeds can agree by chance, so it sets a floor.
- `METRIC_error`: the noise of held-out games that all seeds share. More seeds do not reduce it.
- `kind`: a "control" is not trained, so it has no spread between seeds.
- `learned`: False for a network that failed to learn.

A rating that is only a bound (see `bounds`) is never taken for a measurement. Its mean and its
differences have an infinite end, and the other end comes from putting the bound in its place.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from chesseval.errors import ChessevalError
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Z_95, Floats

_ONE_SEED = "one seed cannot show how much seeds differ"
_NO_SPREAD = "the seeds are identical and their noise is unknown"
_FLOOR = "the seeds agree more closely than their games can tell, so game noise sets the interval"
_BOUND = "a clean sweep bounds it on one side only"
_NO_BOUND = "clean sweeps leave it without a bound on either side"


class Spread(NamedTuple):
    """The variance seen between seeds, and how much of it their games explain."""

    variance: float
    game_variance: float
    df: float

    @property
    def seed_variance(self) -> float:
        return self.variance - self.game_variance


class Sample(NamedTuple):
    seeds: int
    mean: float
    limit: float  # the mean with each bound in place of its rating
    has_floor: bool
    has_ceiling: bool
    spread: Spread
    shared_variance: float
    is_control: bool
    learned: bool

    @property
    def is_typical(self) -> bool:
        """Whether its seeds tell how much the seeds of other variants differ."""
        return self.has_floor and self.has_ceiling and self.learned and not self.is_control


class Error(NamedTuple):
    """The standard errors of a mean or a difference."""

    seen: float  # between seeds
    df: float
    floor: float  # what the seeds' own games would cause alone
    fixed: float  # what that spread does not show: controls, shared games, extra game noise

    def margin(self, alpha: float) -> float:
        t, z = stats.t.isf(alpha / 2, self.df), stats.norm.isf(alpha / 2)
        return math.hypot(max(t * self.seen, z * self.floor), z * self.fixed)


class Interval(NamedTuple):
    """Where an end is NaN or infinite, `note` says why."""

    low: float
    high: float
    note: str


def samples_of(results: pd.DataFrame, metric: str) -> dict[str, Sample]:
    """By variant. Rows without a value are left out."""
    if missing := [column for column in ("variant", metric) if column not in results]:
        raise ChessevalError(f"The results have no column {missing[0]!r}.")
    results = open_ends(results).dropna(subset=metric)
    if "seed" in results and (twice := results.duplicated(["variant", "seed"])).any():
        raise ChessevalError(
            f"A seed of {results['variant'][twice].iloc[0]} has more than one row, and would "
            "count as more than one network. Select one node limit."
        )
    # As arrays, since a page makes dozens of comparisons among dozens of variants.
    columns = [f"{metric}{end}" for end in ("", "_low", "_high", "_se", "_error")]
    numbers = results.reindex(columns=columns).astype(float).to_numpy()
    kinds, learned = results.reindex(columns=["kind", "learned"]).astype(object).to_numpy().T
    places, names = pd.factorize(results["variant"])
    return {
        name: _sample(
            numbers[places == place],
            is_control=set(filter(pd.notna, kinds[places == place])) == {"control"},
            learned=all(filter(pd.notna, learned[places == place])),
        )
        for place, name in enumerate(names)
    }


def pool_of(samples: dict[str, Sample], seed_sd: float | None = None) -> Spread | None:
    """The spread that these variants share, unless `seed_sd` states it. None if none shows it."""
    if seed_sd is not None and not math.isnan(seed_sd):
        if not 0 <= seed_sd < math.inf:
            raise ChessevalError(f"seed_sd must be at least 0, not {seed_sd}.")
        return Spread(seed_sd**2, 0, math.inf)
    spreads = [sample.spread for sample in samples.values() if sample.is_typical]
    dfs = [spread.df for spread in spreads]
    if not any(dfs):
        return None
    variance, game_variance, _ = np.average(spreads, axis=0, weights=dfs)
    return Spread(float(variance), float(game_variance), sum(dfs))


def error_of(*samples: Sample, pool: Spread | None, weights: Sequence[float] = ()) -> Error | None:
    """Of a sum of their means, each times any weight. Without a `pool` this is Welch's.

    None if nothing shows how much the seeds differ.
    """
    parts: defaultdict[tuple[int, float], float] = defaultdict(float)  # by spread, and its df
    floor = fixed = 0.0
    for sample, weight in zip(samples, weights or [1] * len(samples), strict=True):
        share = weight**2 / sample.seeds
        games = share * sample.spread.game_variance
        fixed += weight**2 * sample.shared_variance
        if sample.is_control:
            fixed += games
            continue
        spread = _spread_for(sample, pool)
        if not spread.df:
            return None
        # Fewer games than the pool's add noise. More earn nothing: subtracting the pool's noise
        # would leave too unsure a remainder, and intervals that cover too seldom.
        in_spread = min(games, share * spread.game_variance)
        floor += in_spread
        fixed += games - in_spread
        parts[id(spread), spread.df] += share * spread.variance
    seen = sum(parts.values())
    doubt = sum((part / seen) ** 2 / df for (_, df), part in parts.items() if part)
    df = 1 / doubt if doubt else math.inf  # Satterthwaite's
    return Error(math.sqrt(seen), df, math.sqrt(floor), math.sqrt(fixed))


def interval_of(
    first: Sample, second: Sample | None = None, *, pool: Spread | None, alpha: float = 0.05
) -> Interval:
    """Of the first mean, minus the second if there is one."""
    if not 0 < alpha < 1:
        raise ChessevalError(f"alpha must lie between 0 and 1, not {alpha}.")
    centre, has_floor, has_ceiling = first.limit, first.has_floor, first.has_ceiling
    if second:
        centre -= second.limit
        has_floor, has_ceiling = has_floor and second.has_ceiling, has_ceiling and second.has_floor
    if not (has_floor or has_ceiling):
        return Interval(-math.inf, math.inf, _NO_BOUND)
    error = error_of(*filter(None, (first, second)), pool=pool)
    if error is None:
        margin, note = math.nan, _ONE_SEED
    elif not (has_floor and has_ceiling):
        margin, note = error.margin(alpha), _BOUND
    elif margin := error.margin(alpha):
        note = _FLOOR if margin > error._replace(floor=0).margin(alpha) * (1 + 1e-9) else ""
    else:
        margin, note = math.nan, _NO_SPREAD
    low = centre - margin if has_floor else -math.inf
    return Interval(low, centre + margin if has_ceiling else math.inf, note)


def _spread_for(sample: Sample, pool: Spread | None) -> Spread:
    """A variant that was left out of the pool may well vary more than those in it."""
    own = sample.spread
    if pool is None or (not sample.is_typical and own.df and own.variance > pool.variance):
        return own
    return pool


def _sample(rows: Floats, *, is_control: bool, learned: bool) -> Sample:
    values, low, high, own, shared = rows.T
    no_floor, no_ceiling = np.isinf(low), np.isinf(high)
    limits = np.select([no_floor == no_ceiling, no_floor], [values, high], low)
    own = np.where(np.isnan(own) & np.isnan(shared), (high - low) / (2 * Z_95), own)
    # A bound has allowed for the luck of its games already.
    noise = np.mean(np.where(no_floor | no_ceiling, 0, np.nan_to_num(own)) ** 2)
    variance = limits.var(ddof=1) if np.ptp(limits) else 0.0
    return Sample(
        seeds=len(rows),
        mean=float(values.mean()),
        limit=float(limits.mean()),
        has_floor=not no_floor.any(),
        has_ceiling=not no_ceiling.any(),
        spread=Spread(float(variance), float(noise), len(rows) - 1),
        shared_variance=float(np.mean(np.nan_to_num(shared) ** 2)),
        is_control=is_control,
        learned=learned,
    )
