"""What a row or a grid of variants shows together. `samples` describes `results`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from chesseval.stats.comparison import Comparison
from chesseval.stats.elo import Estimate, Floats
from chesseval.stats.samples import error_of, pool_of, samples_of
from chesseval.stats.variants import variant_means

_DRAWS = 20_000


def mean_difference(
    results: pd.DataFrame,
    pairs: Sequence[tuple[str, str]],
    name: str,
    *,
    metric: str = "elo",
    alpha: float = 0.05,
    negligible: float | None = None,
) -> Comparison:
    """First minus second, averaged over the pairs, under that `name`. They may share variants."""
    samples = samples_of(results, metric)
    counts = Counter(first for first, _ in pairs)
    counts.subtract(second for _, second in pairs)
    used = [samples[variant] for variant in counts if variant in samples]
    if not pairs or len(used) < len(counts) or not all(each.is_typical for each in used):
        note = "it needs pairs of variants that have all learnt, and have no clean sweep"
        return Comparison(name, None, metric, tested=False, note=note)
    weights = [count / len(pairs) for count in counts.values()]
    value = float(np.dot(weights, [each.mean for each in used]))
    if not (error := error_of(*used, pool=pool_of(samples), weights=weights)):
        return Comparison(name, None, metric, value, note="it needs more than one seed")
    margin = error.margin(alpha)
    ends = value - margin, value + margin
    return Comparison(name, None, metric, value, *ends, level=1 - alpha, negligible=negligible)


def crossing(
    results: pd.DataFrame, amounts: Mapping[str, float], target: str, *, alpha: float = 0.05
) -> Estimate:
    """The amount, of games say, at which these variants' ratings first reach that of `target`.

    The ratings are joined by straight lines over the logarithm of the amount. The interval comes
    from drawing every rating anew within its error. Outside the amounts, a figure is 0 or infinite.
    """
    names = sorted(amounts, key=amounts.__getitem__)
    means = variant_means(results, alpha=alpha).set_index("variant").loc[[*names, target]]
    errors = (means["elo_high"] - means["elo_low"]).to_numpy(float) / 2 / stats.norm.isf(alpha / 2)
    centres, logs = means["elo"].to_numpy(float), np.log([amounts[name] for name in names])
    value = _first_reach(logs, centres[None]).item()
    if not np.isfinite(errors).all():
        return Estimate(value, math.nan, math.nan)
    draws = np.random.default_rng(0).normal(centres, errors, (_DRAWS, len(centres)))
    low, high = np.quantile(
        _first_reach(logs, draws), [alpha / 2, 1 - alpha / 2], method="inverted_cdf"
    )
    return Estimate(value, float(low), float(high))


def _first_reach(logs: Floats, ratings: Floats) -> Floats:
    """For each row of ratings, of which the last is the one to reach."""
    leads = ratings[:, :-1] - ratings[:, -1:]
    reached = np.where(leads[:, 0] >= 0, 0, np.inf)
    for step, (before, after) in enumerate(pairwise(leads.T)):
        here = np.isinf(reached) & (after >= 0)
        way = before[here] / (before[here] - after[here])
        reached[here] = np.exp(logs[step] + way * (logs[step + 1] - logs[step]))
    return reached
