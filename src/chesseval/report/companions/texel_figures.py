"""The figures of the chapter on Texel tuning."""

from typing import Any

import chess
import chess.svg
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from chesseval.report.pages.marks import BAR, draw_estimates, ends_of
from chesseval.report.plots import WIDTH
from chesseval.studies.texel.layout import PIECE_NAMES
from chesseval.studies.texel.settings import TAPERED

RESULTS = {1: "1–0", 0.5: "½–½", 0: "0–1"}

_BLUE, _ORANGE, _, _RED = sns.color_palette("colorblind", 4)
_SEED: dict[str, Any] = {"marker": "o", "markersize": 4, "color": _BLUE, "alpha": 0.5}
_MEAN: dict[str, Any] = {"marker": "s", "markersize": 5, "color": "0.1", "linewidth": 1}
_PUBLISHED: dict[str, Any] = {"marker": "D", "markersize": 6, "color": _RED, "fillstyle": "none"}
_NO_LINE: dict[str, Any] = {"linestyle": ""}
_ASIDE = 0.18  # of a row: seeds are drawn clear of their mean
_BOARD, _GAP, _CAPTION = 208, 16, 40  # pixels


def learning_curves(epochs: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.2))
    panels = figure.subplots(1, 2, sharex=True)
    for axes, part in zip(panels, ("training", "tuning"), strict=True):
        _lines(axes, epochs, "epoch", f"{part}_loss", marker="")
        axes.set(xlabel="Epoch", ylabel=f"Error on the {part} positions")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _with_model_key(figure, epochs)


def penalties(tunings: pd.DataFrame) -> Figure:
    figure, weights = Figure(figsize=(WIDTH, 3.2)), sorted(set(tunings["l1"]))
    placed = tunings.assign(place=tunings["l1"].map(weights.index)).sort_values("place")
    placed["zero_percent"] = 100 * placed["zero_share"]
    labels = {"tuning_error": "Error on the tuning positions", "zero_percent": "Near zero (%)"}
    for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        _lines(axes, placed, "place", column, marker="o")
        axes.set_xticks(range(len(weights)), [f"{weight:g}" for weight in weights])
        axes.set(xlabel="Weight of the L1 penalty", ylabel=label)
    return _with_model_key(figure, tunings)


def errors_and_gains(seeds: pd.DataFrame, means: pd.DataFrame, published: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 1.4 + 0.4 * len(means)))
    labels = {"error": "Validation error", "gain": "Tapered model's error less this one's"}
    places = pd.Series(range(len(means)), index=means["variant"])
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (column, label) in zip(panels, labels.items(), strict=True):
        axes.hlines(places, means[f"{column}_low"], means[f"{column}_high"], "0.1", linewidth=1)
        drawn = ((seeds, _ASIDE, _SEED), (means, 0, _MEAN), (published, 0, _PUBLISHED))
        for table, aside, style in drawn:
            axes.plot(table[column], table["variant"].map(places) + aside, linestyle="", **style)
        axes.set_xlabel(label)
        axes.locator_params("x", nbins=5)
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.set_yticks(places.to_numpy(), places.index)
    axes.set_ylim(len(means) - 0.4, -0.6)
    return _with_key(figure, {"published": _PUBLISHED})


def elo_against_gain(seeds: pd.DataFrame, means: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH * 0.8, 4))
    axes = figure.subplots()
    axes.axhline(0, color="0.3", linewidth=0.8)
    axes.axvline(0, color="0.3", linewidth=0.8)
    palette = sns.color_palette("colorblind", len(means))
    for (name, mean), colour in zip(means.groupby("variant", sort=False), palette, strict=True):
        own, style = seeds[seeds["variant"] == name], {"color": colour}
        draw_estimates(axes, own["gain"], ends_of(own, "elo"), _SEED | style, rows=False)
        style = _MEAN | style | {"label": name}
        draw_estimates(axes, mean["gain"], ends_of(mean, "elo"), style, rows=False, bar=BAR)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    axes.set(xlabel="Tapered model's error less this one's", ylabel="Elo over the tapered model")
    return _with_key(figure, {})


def piece_values(pieces: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.9))
    panels = figure.subplots(1, 5, sharex=True)
    for axes, piece in zip(panels, PIECE_NAMES[:5], strict=True):
        _lines(axes, pieces[pieces["piece"] == piece], "phase", "value", marker="o")
        axes.update_datalim([(0, 0)])
        axes.set(title=piece.capitalize(), xlabel="Phase", xlim=(0, 1), xticks=[0, 0.5, 1])
    panels[0].set_ylabel("Value (centipawns)")
    return _with_model_key(figure, pieces)


def square_table(weights: pd.Series, piece: str) -> np.ndarray:
    """[rank, file], less its mean, which belongs to the piece's value. `weights` is by feature."""

    def weight(file: str, rank: str) -> float:
        if piece == "pawn":
            return float(weights.get(f"pawn on {file}{rank}", np.nan))
        return float(weights[f"{piece} on file {file}"] + weights[f"{piece} on rank {rank}"])

    table = np.array([[weight(file, rank) for file in "abcdefgh"] for rank in "12345678"])
    return np.asarray(table - np.nanmean(table))


def square_tables(weights: pd.DataFrame) -> Figure:
    figure, ends = Figure(figsize=(WIDTH, 3.3)), ["midgame", "endgame"]
    means = weights.groupby("feature")[ends].mean()
    tables = np.array([[square_table(means[end], piece) for piece in PIECE_NAMES] for end in ends])
    reach = np.nanpercentile(abs(tables), 98)  # A few rare squares would pale all the others.
    panels = figure.subplots(2, 6, sharex=True, sharey=True)
    for (end, piece), axes in np.ndenumerate(panels):
        image = axes.pcolormesh(tables[end, piece], cmap="RdBu", vmin=-reach, vmax=reach)
        axes.set(aspect=1, title="" if end else PIECE_NAMES[piece].capitalize())
        axes.set_ylabel("" if piece else ends[end].capitalize())
        axes.set_xticks(np.arange(8) + 0.5, "abcdefgh", size=7)
        axes.set_yticks(np.arange(8) + 0.5, "12345678", size=7)
        axes.grid(False)
    figure.colorbar(image, ax=panels, label="Centipawns", extend="both", shrink=0.8)
    return figure


def boards(worst: pd.DataFrame, own: str, rival: str) -> str:
    """The positions side by side as one SVG, each above its result and both scores."""
    cells = []
    for place, row in enumerate(worst.itertuples()):
        board = chess.Board(row.fen)
        lines = [
            f"{'White' if board.turn else 'Black'} to move; ended {RESULTS[row.result]}",
            f"{own} {row.score:+.0f}, {rival} {row.rival_score:+.0f}".replace("-", "−"),
        ]
        texts = (f'<text y="{_BOARD + 16 * n}">{line}</text>' for n, line in enumerate(lines, 1))
        cells.append(
            f'<g transform="translate({place * (_BOARD + _GAP)})">'
            f"{chess.svg.board(board, size=_BOARD)}"
            f'<g font-family="sans-serif" font-size="12">{"".join(texts)}</g></g>'
        )
    width, height = len(cells) * (_BOARD + _GAP), _BOARD + _CAPTION
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(cells)}</svg>'


def _colour(variant: str) -> Any:
    return _BLUE if variant == TAPERED else _ORANGE


def _lines(axes: Axes, table: pd.DataFrame, x: str, y: str, *, marker: str) -> None:
    for (variant, _), run in table.groupby(["variant", "seed"]):
        axes.plot(run[x], run[y], color=_colour(variant), marker=marker, markersize=3, linewidth=1)


def _with_model_key(figure: Figure, table: pd.DataFrame) -> Figure:
    keys = [Line2D([], [], color=_colour(name), label=name) for name in table["variant"].unique()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure


def _with_key(figure: Figure, more: dict[str, dict[str, Any]]) -> Figure:
    styles = {"one seed": _SEED, "mean, with its interval": _MEAN | {"linestyle": "-"}, **more}
    keys = [Line2D([], [], label=name, **_NO_LINE | each) for name, each in styles.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure
