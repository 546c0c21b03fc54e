"""The one rule for a verdict: a difference, its interval over seeds and games, and a level."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.stats.samples import interval_of, pool_of, samples_of
from chesseval.stats.units import amount, is_loss, unit

BETTER, WORSE, NEGLIGIBLE = "better", "worse", "negligible"
AGREES, DIFFERS, REPRODUCED, CONTRADICTED = "agrees", "differs", "reproduced", "contradicted"
UNDECIDED, NOT_TESTED = "undecided", "not tested"

Pair = tuple[str, str] | str  # One name stands for rows that are differences already.
Effect = float | str | None  # a difference, 0 for none, or only "better" or "worse"


@dataclass(frozen=True)
class Comparison:
    """`first` minus `second`. As text it fits "Five layers play ... than one."."""

    first: str
    second: str | None
    metric: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    level: float = 0.95
    note: str = ""
    tested: bool = True
    less_is_better: bool = False
    negligible: float | None = None
    published: Effect = None
    at_source_scale: bool = False

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def verdict(self) -> str:
        """Of `first`: "better", "worse", "negligible", "undecided" or "not tested"."""
        if not self.tested:
            return NOT_TESTED
        if self._excludes(0):
            return BETTER if (self.low > 0) != self.less_is_better else WORSE
        if self.negligible and -self.negligible < self.low and self.high < self.negligible:
            return NEGLIGIBLE
        return UNDECIDED

    @property
    def agreement(self) -> str | None:
        """With the source: "agrees", "differs", "undecided", "not tested", or None without one.

        At the source's scale, the first two are "reproduced" and "contradicted".
        """
        verdict, published = self.verdict, self.published
        if verdict == NOT_TESTED:
            return NOT_TESTED
        if published is None:
            return None
        if isinstance(published, str):
            agrees, differs = verdict == published, verdict not in (published, UNDECIDED)
        else:
            agrees = self._excludes(0) if published else verdict == NEGLIGIBLE
            differs = self._excludes(published)
        if differs:
            return CONTRADICTED if self.at_source_scale else DIFFERS
        if agrees:
            return REPRODUCED if self.at_source_scale else AGREES
        return UNDECIDED

    @property
    def difference(self) -> str:
        """The signed numbers alone: "+120 Elo, 95% interval +40 to +200"."""
        if math.isnan(self.value) or (math.isinf(self.low) and math.isinf(self.high)):
            return self.note
        value, low, high = (
            amount(x, self.metric, signed=True) for x in (self.value, *self.interval)
        )
        if math.isinf(self.low) or math.isinf(self.high):
            if math.isnan(self.low) or math.isnan(self.high):
                return f"only a bound, and {self.note}"
            bound = f"at most {high}" if math.isinf(self.low) else f"at least {low}"
            return f"{bound} {unit(self.metric)}, a bound"
        doubt = self.note if math.isnan(self.low) else f"{self._level} interval {low} to {high}"
        return f"{value} {unit(self.metric)}, {doubt}"

    def __str__(self) -> str:
        verdict = self.verdict
        if verdict == NOT_TESTED:
            return f"an unknown amount better or worse (not tested: {self.note})"
        if math.isnan(self.low) and math.isnan(self.high) and 0 < abs(self.value) < math.inf:
            side = BETTER if (self.value > 0) != self.less_is_better else WORSE
            size = amount(abs(self.value), self.metric)
            return f"seemingly {size} {self._in_units(side)} (no verdict: {self.note})"
        if verdict == UNDECIDED:
            return f"not clearly better or worse ({self.difference})"
        if verdict == NEGLIGIBLE:
            return f"negligibly better or worse ({self.difference})"
        least, most = sorted(map(abs, self.interval))
        value, low, high = (amount(x, self.metric) for x in (abs(self.value), least, most))
        if math.isinf(most):
            value, doubt = f"at least {low}", "a bound"
        else:
            doubt = f"{self._level} interval {low} to {high}"
        return f"{value} {self._in_units(verdict)} ({doubt})"

    def _in_units(self, side: str) -> str:
        units = unit(self.metric)
        return f"{side} {units}" if units.startswith("in ") else f"{units} {side}"

    @property
    def _level(self) -> str:
        return f"{100 * self.level:g}%"

    def _excludes(self, value: float) -> bool:
        return value < self.low or value > self.high


def compare(
    results: pd.DataFrame,
    first: str,
    second: str | None = None,
    *,
    metric: str = "elo",
    alpha: float = 0.05,
    negligible: float | None = None,
    published: Effect = None,
    at_source_scale: bool = False,
    seed_sd: float | None = None,
    pooled: bool = True,
    less_is_better: bool | None = None,
) -> Comparison:
    """`first` minus `second`, from one row per variant and seed (see `samples`).

    Without `second`, the rows of `first` are differences already, such as a match for each seed.
    The variance between seeds is pooled over all variants of `results`, unless `seed_sd` gives it;
    0 compares these very networks. `pooled=False` gives Welch's interval, for variants whose
    spreads differ. A variant that is absent or failed to learn is not tested.

    `negligible` is the size, in the metric's units, below which a difference counts as none.
    `published` is the source's difference, 0 if it found none, or "better" or "worse" if it gives
    only a direction. By default it comes from the column `published_METRIC`, if there is one.
    `less_is_better` is by default true of a metric that is named as a loss or an error.
    """
    if isinstance(published, str) and published not in (BETTER, WORSE):
        raise ChessevalError(f"published must be a number, 'better' or 'worse', not {published!r}.")
    if negligible is not None and not negligible >= 0:
        raise ChessevalError(f"negligible must be at least 0, not {negligible}.")
    names = [first] if second is None else [first, second]
    if not all(map(pd.api.types.is_scalar, names)):
        raise ChessevalError("`compare` takes one name a side. For several, use `compare_pairs`.")
    if pd.isna(published):
        published = _published_effect(results, metric, names)
    samples = samples_of(results, metric) if len(results) else {}
    found: dict[str, Any]
    if absent := [name for name in names if name not in samples]:
        found = {"tested": False, "note": f"no results for {' or '.join(absent)}"}
    else:
        sides = [samples[name] for name in names]
        pool = pool_of(samples if pooled else {}, seed_sd)
        found = interval_of(*sides, pool=pool, alpha=alpha)._asdict()
        found["value"] = sides[0].mean - sum(side.mean for side in sides[1:])
        if failed := [name for name in names if not samples[name].learned]:
            found |= {"tested": False, "note": f"{' and '.join(failed)} failed to learn"}
    return Comparison(
        first,
        second,
        metric,
        level=1 - alpha,
        less_is_better=is_loss(metric) if less_is_better is None else less_is_better,
        negligible=negligible,
        published=published,
        at_source_scale=at_source_scale,
        **found,
    )


def compare_pairs(
    results: pd.DataFrame, pairs: Iterable[Pair] | Mapping[Pair, Effect], **options: Any
) -> pd.DataFrame:
    """The `comparison_table` of `compare` for each pair. A mapping gives their `published`."""
    effects = pairs if isinstance(pairs, Mapping) else dict.fromkeys(pairs)
    return comparison_table(
        compare(results, *([pair] if isinstance(pair, str) else pair), published=effect, **options)
        for pair, effect in effects.items()
    )


def comparison_table(comparisons: Iterable[Comparison]) -> pd.DataFrame:
    """One row per comparison, with numbers as numbers. They may be of different metrics."""
    rows = [
        (
            *(each.first, each.second, each.metric, each.value, *each.interval, each.level),
            each.verdict,
            *(
                (None, each.published)
                if isinstance(each.published, str)
                else (each.published, None)
            ),
            *(each.agreement, each.note or None),
        )
        for each in comparisons
    ]
    numbers = ["difference", "difference_low", "difference_high", "level"]
    columns = ["first", "second", "metric", *numbers, "verdict"]
    columns += ["published_difference", "published_direction", "agreement", "note"]
    table = pd.DataFrame(rows, columns=columns)
    return table.astype(dict.fromkeys([*numbers, "published_difference"], float))


def _published_effect(results: pd.DataFrame, metric: str, names: list[str]) -> float | None:
    if (column := f"published_{metric}") not in results:
        return None
    first, *second = results[column].astype(float).groupby(results["variant"]).mean().reindex(names)
    effect = first - sum(second)
    return None if math.isnan(effect) else float(effect)
