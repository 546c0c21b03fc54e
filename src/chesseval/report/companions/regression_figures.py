"""The figures of the regression chapter."""

from html import escape

import chess
import chess.svg
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from chesseval.report.companions import regression_published as published
from chesseval.report.companions.estimates import BLUE, ORANGE, PUBLISHED, draw_rows, with_key
from chesseval.report.plots import WIDTH
from chesseval.studies.regression.labels import CAP
from chesseval.studies.regression.settings import ORIGINAL

LABELS = {
    "mse": "Mean squared error (pawns²)",
    "mae": "Mean absolute error (pawns)",
    "leader_accuracy": "Leader accuracy",
}
_BOARD, _GAP, _LINE = 210, 16, 17  # pixels


def learning_curves(curves: pd.DataFrame) -> Figure:
    """Of the original network, with the source's last epoch."""
    figure = Figure(figsize=(WIDTH, 3.3))
    panels = zip(figure.subplots(1, 2), ("loss", "mae"), ("mse", "mae"), strict=True)
    colours = {"training": BLUE, "tuning": ORANGE}
    for axes, column, metric in panels:
        for part, colour in colours.items():
            for _, run in curves[curves["variant"] == ORIGINAL].groupby("seed"):
                axes.plot(run["epoch"], run[f"{part}_{column}"], ".-", color=colour, lw=1, ms=3)
            theirs = published.LAST_EPOCH[f"{part}_{column}"]
            axes.plot(published.EPOCHS, theirs, **PUBLISHED | {"color": colour})
        axes.set(xlabel="Epoch", ylabel=LABELS[metric])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    keys = [Line2D([], [], color=colour, label=f"{part} games") for part, colour in colours.items()]
    keys.append(Line2D([], [], label="published", **PUBLISHED))
    keys[-1].set_color("0.3")
    figure.legend(handles=keys, loc="outside upper center", ncols=3)
    return figure


def curves_by_network(curves: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.3))
    names = curves["variant"].unique()
    colours = dict(zip(names, sns.color_palette("colorblind", len(names)), strict=True))
    for axes, part in zip(figure.subplots(1, 2), ("training", "tuning"), strict=True):
        for (name, _), run in curves.groupby(["variant", "seed"]):
            axes.plot(run["epoch"], run[f"{part}_loss"], ".-", color=colours[name], lw=1, ms=3)
        axes.set(xlabel="Epoch", ylabel=LABELS["mse"], title=f"{part.title()} games")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = [Line2D([], [], color=colour, label=name) for name, colour in colours.items()]
    figure.legend(handles=keys, loc="outside right upper")
    return figure


def predicted_against_actual(points: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 4))
    views = {"All labels": points, "Close-up, without mates": points[points["label"].abs() <= CAP]}
    for axes, (title, some) in zip(figure.subplots(1, 2), views.items(), strict=True):
        axes.plot(some["label"], some["predicted"], ".", color=BLUE, alpha=0.35, ms=4, mew=0)
        axes.axline((0, 0), slope=1, color="0.4", linestyle=":", linewidth=1, label="no error")
        if some["label"].nunique() > 1:
            slope, intercept = np.polyfit(some["label"], some["predicted"], 1)
            axes.axline((0, intercept), slope=slope, color=ORANGE, label="least squares")
        axes.set(title=title, xlabel="Label (pawns)", ylabel="Prediction (pawns)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def errors_by_predictor(errors: pd.DataFrame, seeds: pd.DataFrame) -> Figure:
    """From the rows of all positions, indexed by predictor."""
    metrics = errors["metric"].unique()
    figure = Figure(figsize=(WIDTH, 1.3 + 0.33 * errors.index.nunique()))
    for axes, metric in zip(figure.subplots(1, len(metrics), sharey=True), metrics, strict=True):
        means = errors[errors["metric"] == metric]
        draw_rows(axes, means, seeds.loc[seeds["metric"] == metric, "value"], LABELS[metric])
        if metric in published.TEST:
            axes.plot(published.TEST[metric], means.index.get_loc(ORIGINAL), **PUBLISHED)
        else:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    return with_key(figure, published=True)


def ratings(means: pd.DataFrame, seeds: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH * 0.8, 1.3 + 0.33 * len(means)))
    draw_rows(figure.subplots(), means, seeds, "Elo on the study's scale")
    return with_key(figure)


def boards_in_a_row(boards: list[tuple[str, list[str]]]) -> str:
    """One SVG of positions, each a FEN and the lines to write under it."""
    parts = []
    for place, (fen, lines) in enumerate(boards):
        left = place * (_BOARD + _GAP)
        drawn = chess.svg.board(chess.Board(fen), size=_BOARD)
        parts.append(f'<g transform="translate({left})">{drawn}</g>')
        parts += [
            f'<text x="{left}" y="{_BOARD + _LINE * row}">{escape(line)}</text>'
            for row, line in enumerate(lines, 1)
        ]
    width = len(boards) * (_BOARD + _GAP) - _GAP
    height = _BOARD + _LINE * (max(len(lines) for _, lines in boards) + 1)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">'
        f"{''.join(parts)}</svg>"
    )
