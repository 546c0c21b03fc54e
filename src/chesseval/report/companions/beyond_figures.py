"""The figures of the last chapter."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from chesseval.report.companions.estimates import (
    BLUE,
    ENDS,
    ORANGE,
    SEED,
    draw_rows,
    seed_ratings,
    with_key,
)
from chesseval.report.pages.formats import number
from chesseval.report.pages.marks import BAR, draw_estimates, ends_of
from chesseval.report.plots import WIDTH
from chesseval.stats.bounds import is_bound, open_ends
from chesseval.study.companions.standings import mean_ratings

_ELO = "Elo on the study's scale"


def road(seeds: pd.DataFrame) -> Figure:
    """A bar for each step, from the mean before it to the mean after. `seeds` is in their order."""
    means = mean_ratings(seeds).set_axis(ENDS, axis="columns")
    figure = Figure(figsize=(WIDTH * 0.85, 1.3 + 0.42 * len(means)))
    # A step to or from a bound has no known size.
    known = means["value"].mask(np.isinf(means).any(axis=1))
    axes, gains = figure.subplots(), known.diff().iloc[1:]
    places, colours = range(1, len(means)), [BLUE if gain >= 0 else ORANGE for gain in gains]
    axes.barh(places, gains.fillna(0), 0.7, left=means["value"].iloc[:-1], color=colours, alpha=0.3)
    draw_rows(axes, means, seed_ratings(seeds), _ELO)
    axes.use_sticky_edges = False
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(
        places, ["?" if np.isnan(gain) else number(gain, signed=True) for gain in gains]
    )
    beside.set_ylabel("Elo that the step adds")
    return with_key(figure)


def curves_of_elo(ratings: pd.DataFrame, along: str, label: str) -> Figure:
    """A line to a variant, through its seeds' means at each value of the column `along`."""
    figure = Figure(figsize=(WIDTH * 0.75, 3.4))
    axes, palette = figure.subplots(), sns.color_palette("colorblind")
    for colour, (name, seeds) in zip(palette, ratings.groupby("variant", sort=False), strict=False):
        means = mean_ratings(seeds.assign(variant=seeds[along])).sort_index()
        style = {"marker": "s", "markersize": 5, "color": colour}
        axes.plot(means["elo"].mask(is_bound(means)), **style, label=name)
        bar, each = BAR | {"color": colour}, ends_of(open_ends(seeds), "elo")
        draw_estimates(axes, means.index, ends_of(means, "elo"), style, rows=False, bar=bar)
        draw_estimates(axes, seeds[along], each, SEED | {"color": colour}, rows=False)
    axes.set(xlabel=label, ylabel=_ELO)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if along == "nodes":
        _tick_each(axes, sorted(set(ratings[along])))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _tick_each(axes: Axes, ticks: list[int]) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
