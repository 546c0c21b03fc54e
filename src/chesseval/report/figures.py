"""The figures that compare variants. Each shows every seed, an interval, and the printed value."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation

from chesseval.report.pages.marks import BAR, draw_estimates, ends_of
from chesseval.report.summary import ACCURACY
from chesseval.stats.bounds import is_bound, open_ends

WIDTH = 9.0  # inches
_BLUE, _, _, _RED = sns.color_palette("colorblind", 4)
_SEED: dict[str, Any] = {"marker": "o", "markersize": 4, "color": _BLUE, "alpha": 0.45}
_MEAN: dict[str, Any] = {"marker": "s", "markersize": 5, "color": "0.1"}
_PRINTED: dict[str, Any] = {"marker": "D", "markersize": 6, "color": _RED, "fillstyle": "none"}
_LABELS = {ACCURACY: "Validation accuracy", "elo": "Elo on the study's scale"}


def learning_curves(curves: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.3))
    loss, accuracy = figure.subplots(1, 2)
    names = list(curves["variant"].unique())
    palette = sns.color_palette("colorblind" if len(names) <= 10 else "husl", len(names))
    colours = dict(zip(names, palette, strict=True))
    for (name, _), run in curves.groupby(["variant", "seed"], sort=False):
        style = {"color": colours[name], "linewidth": 1.2, "markersize": 3}
        loss.plot(run["epoch"], run["validation_log_loss"], "o-", **style)
        loss.plot(run["epoch"], run["training_loss"], ":", **style)
        accuracy.plot(run["epoch"], run[ACCURACY], "o-", **style)
    loss.set(xlabel="Epoch", ylabel="Loss (nats)")
    accuracy.set(xlabel="Epoch", ylabel=_LABELS[ACCURACY])
    accuracy.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (loss, accuracy):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = [Line2D([], [], color=colour, label=name) for name, colour in colours.items()]
    keys.append(Line2D([], [], color="0.3", linestyle=":", label="(training loss)"))
    figure.legend(handles=keys, loc="outside right upper", ncols=1 + len(keys) // 16)
    return figure


def side_by_side(seeds: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """Accuracy and Elo, with a row to a variant."""
    figure = Figure(figsize=(WIDTH, 1.3 + 0.33 * len(summary)))
    places = pd.Series(range(len(summary)), index=summary["variant"])
    for axes, metric in zip(figure.subplots(1, 2, sharey=True), _LABELS, strict=True):
        _estimates(axes, seeds, summary, metric, places, rows=True)
    axes.set_yticks(places.to_numpy(), places.index)
    axes.set_ylim(len(summary) - 0.4, -0.6)
    return _with_key(figure, summary)


def along_a_setting(
    seeds: pd.DataFrame, summary: pd.DataFrame, places: pd.Series, label: str
) -> Figure:
    """Accuracy and Elo against one setting, whose value for each variant is in `places`."""
    figure = Figure(figsize=(WIDTH, 3.5))
    for axes, metric in zip(figure.subplots(1, 2), _LABELS, strict=True):
        if places.min() > 0 and places.max() > 5 * places.min():
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        _estimates(axes, seeds, summary, metric, places, rows=False)
        ticks = places.unique()
        axes.set_xticks(ticks, [f"{tick:,.4g}" if tick < 1e3 else f"{tick:,.0f}" for tick in ticks])
        axes.set_xlabel(label)
    return _with_key(figure, summary)


def forest(tests: pd.DataFrame, seeds: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """Each variant's Elo less the baseline's."""
    tests = tests.sort_values("difference", ascending=False)
    figure = Figure(figsize=(WIDTH * 0.8, 1.4 + 0.26 * len(tests)))
    axes, ratings = figure.subplots(), summary.set_index("variant")
    base = ratings.loc[tests["second"].iloc[0]]
    gains = tests.rename(columns=lambda column: column.replace("difference", "elo"))
    gains["variant"] = gains["first"]
    theirs = ratings["printed_elo"] - base["printed_elo"]
    gains["printed_elo"] = gains["variant"].map(theirs)
    # A seed's gain over a mere bound is not known.
    seeds = seeds[seeds["variant"].isin(gains["variant"]) & ~is_bound(ratings)[base.name]]
    seeds = seeds.assign(
        **{end: seeds[end] - base["elo"] for end in ("elo", "elo_low", "elo_high")}
    )
    places = pd.Series(range(len(gains)), index=gains["variant"])
    _estimates(axes, seeds, gains, "elo", places, rows=True)
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.set_yticks(places.to_numpy(), places.index)
    axes.set(ylim=(len(gains) - 0.4, -0.6), xlabel="Elo gained over the baseline")
    return _with_key(figure, gains)


def metrics_against_elo(seeds: pd.DataFrame, theirs: pd.DataFrame, own: Iterable[str]) -> Figure:
    """A panel for accuracy, one for log loss, and one for each of the user's `own` metrics."""
    metrics = [ACCURACY, "validation_log_loss", *own]
    figure = Figure(figsize=(WIDTH, 3.9))
    accuracy, loss, *_ = panels = figure.subplots(1, len(metrics), sharey=True)
    for axes, metric in zip(panels, metrics, strict=True):
        draw_networks(axes, seeds, metric)
        axes.set_xlabel(metric)
    accuracy.plot(theirs[ACCURACY], theirs["elo"], linestyle="", **_PRINTED | {"markersize": 4})
    accuracy.set(xlabel=_LABELS[ACCURACY], ylabel=_LABELS["elo"])
    accuracy.xaxis.set_major_formatter(PercentFormatter(1))
    accuracy.locator_params("x", nbins=6)
    loss.set(xlabel="Validation log loss (nats)")
    keys = [_key("one network, with its interval", _SEED), _key("dissertation", _PRINTED)]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    return figure


def draw_networks(axes: Axes, networks: pd.DataFrame, across: str) -> None:
    """Each network's rating, with its interval, against another of its columns."""
    ratings, faint = ends_of(open_ends(networks), "elo"), {"color": _BLUE, "alpha": 0.15}
    draw_estimates(axes, networks[across], ratings, _SEED | {"alpha": 0.8}, rows=False, bar=faint)


def rating_ladder(ratings: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH * 0.8, 1 + 0.33 * len(ratings)))
    axes, places = figure.subplots(), range(len(ratings))
    draw_estimates(axes, places, ends_of(open_ends(ratings), "elo"), _MEAN, rows=True, bar=BAR)
    axes.set_yticks(places, ratings["player"])
    axes.set(ylim=(len(ratings) - 0.4, -0.6), xlabel=_LABELS["elo"])
    return figure


def _estimates(
    axes: Axes,
    seeds: pd.DataFrame,
    summary: pd.DataFrame,
    metric: str,
    places: pd.Series,
    *,
    rows: bool,
) -> None:
    def draw(table: pd.DataFrame, column: str, style: dict[str, Any], **how: Any) -> np.ndarray:
        at = table["variant"].map(places)
        return draw_estimates(axes, at, ends_of(table, column), style, rows=rows, **how)

    right, up = (0, -0.08) if rows else (0.08, 0)  # in inches, clear of the mean
    aside = ScaledTranslation(right, up, axes.figure.dpi_scale_trans)
    dots = draw(open_ends(seeds), metric, _SEED, transform=axes.transData + aside)
    axes.update_datalim(np.c_[dots, dots][np.isfinite(dots)], updatex=rows, updatey=not rows)
    means = draw(summary, metric, _MEAN, bar=BAR)
    theirs = draw(summary, f"printed_{metric}", _PRINTED)

    axis = axes.xaxis if rows else axes.yaxis
    axis.set_label_text(_LABELS[metric])
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if metric == ACCURACY:
        axis.set_major_formatter(PercentFormatter(1))
    # Two seeds give intervals that would squash everything else, so those run off the edge.
    bounds = is_bound(summary, metric).to_numpy()
    _, low, high = ends_of(summary[~bounds], metric).to_numpy().T
    points = pd.Series([*dots, *means[bounds], *theirs])
    if len(seeds) > len(summary) and (reach := np.ptp(points.dropna())) > 0:
        start = max(np.nanmin([*low, points.min()]), points.min() - reach / 2)
        end = min(np.nanmax([*high, points.max()]), points.max() + reach / 2)
        (axes.set_xlim if rows else axes.set_ylim)(start - reach / 20, end + reach / 20)


def _with_key(figure: Figure, summary: pd.DataFrame) -> Figure:
    keys = [_key("one seed", _SEED), _key("mean, with its interval", _MEAN | {"linestyle": "-"})]
    if summary.filter(like="printed_").notna().any(axis=None):
        keys.append(_key("dissertation", _PRINTED))
    figure.legend(handles=keys, loc="outside upper center", ncols=3)
    return figure


def _key(label: str, style: dict[str, Any]) -> Line2D:
    return Line2D([], [], label=label, **{"linestyle": "", "linewidth": 1, **style})
