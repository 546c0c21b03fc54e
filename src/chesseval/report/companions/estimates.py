"""Estimates as the regression and comparison chapters write and draw them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from chesseval.report.pages.formats import number, with_interval
from chesseval.report.pages.marks import BAR, draw_estimates, ends_of
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Estimate

BLUE, ORANGE, _, RED = sns.color_palette("colorblind", 4)
SEED: dict[str, Any] = {"marker": "o", "markersize": 4, "color": BLUE, "alpha": 0.5, "ls": ""}
MEAN: dict[str, Any] = {"marker": "s", "markersize": 5, "color": "0.1", "ls": ""}
PUBLISHED: dict[str, Any] = {"marker": "D", "color": RED, "fillstyle": "none", "ls": ""}
ENDS = ["value", "low", "high"]


def written(estimate: Estimate, write: Callable[[float], str] = number) -> str:
    return with_interval(dict(zip(("", "_low", "_high"), estimate, strict=True)), "", write)


def negated(estimate: Estimate) -> Estimate:
    return Estimate(-estimate.value, -estimate.high, -estimate.low)


def as_columns(means: pd.DataFrame, name: str) -> pd.DataFrame:
    """From `value, low, high` to the columns that a page's table shows as one."""
    return means[ENDS].set_axis([name, f"{name}_low", f"{name}_high"], axis="columns")


def seed_ratings(seeds: pd.DataFrame) -> pd.DataFrame:
    """`value, low, high` of each network, indexed by variant."""
    return ends_of(open_ends(seeds).set_index("variant"), "elo")


def draw_rows(axes: Axes, means: pd.DataFrame, seeds: pd.Series | pd.DataFrame, label: str) -> None:
    """A row to a variant. Both are indexed by it, and a table has `value, low, high`."""
    places = pd.Series(range(len(means)), index=means.index)
    each = seeds.to_frame("value") if isinstance(seeds, pd.Series) else seeds
    draw_estimates(axes, places, means, MEAN, rows=True, bar=BAR)
    draw_estimates(axes, each.index.map(places) + 0.25, each, SEED, rows=True)
    axes.set_yticks(places, places.index)
    axes.set(ylim=(len(means) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(5))


def with_key(figure: Figure, *, published: bool = False) -> Figure:
    keys = {"one seed": SEED, "mean, with its interval": MEAN | {"ls": "-", "linewidth": 1}}
    keys |= {"published": PUBLISHED} if published else {}
    handles = [Line2D([], [], label=label, **style) for label, style in keys.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3)
    return figure
