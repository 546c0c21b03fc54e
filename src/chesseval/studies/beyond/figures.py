"""The figure of the road to the champion."""

from collections.abc import Sequence

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from chesseval.report.plots import side_by_side
from chesseval.stats.bounds import is_bound
from chesseval.stats.units import number
from chesseval.stats.variants import variant_means


def waterfall(results: pd.DataFrame, road: Sequence[str], *, alpha: float = 0.05) -> Figure:
    """The variants side by side, with a bar from each mean to the next."""
    figure = side_by_side(results, variants=road, alpha=alpha)
    means = variant_means(results).set_index("variant").loc[list(road)]
    gains = means["elo"].mask(is_bound(means)).diff().iloc[1:]  # A bound has no known distance.
    (axes,), places = figure.axes, range(1, len(road))
    up, down = sns.color_palette("colorblind", 2)
    colours = [up if gain >= 0 else down for gain in gains]
    axes.use_sticky_edges = False
    axes.barh(places, gains.fillna(0), 0.7, left=means["elo"].iloc[:-1], color=colours, alpha=0.3)
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(places, ["?" if pd.isna(x) else number(x, signed=True) for x in gains])
    beside.set_ylabel("Elo that the step adds")
    return figure
