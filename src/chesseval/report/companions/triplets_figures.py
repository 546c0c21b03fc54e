"""The figures of the triplet study. Each shows every seed."""

import math
from collections.abc import Iterable
from typing import Any

import chess
import chess.pgn
import chess.svg
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from chesseval.report.pages.marks import BAR, draw_estimates, ends_of
from chesseval.report.plots import WIDTH
from chesseval.stats.bounds import open_ends

_BLUE, _ORANGE, _GREEN = sns.color_palette("colorblind", 3).as_hex()
_SEED: dict[str, Any] = {"marker": "o", "markersize": 4, "color": _BLUE, "alpha": 0.5}
_MEAN: dict[str, Any] = {"marker": "s", "markersize": 5, "color": "0.1"}
_BOARD, _GAP = 280, 20  # pixels


def learning_curves(losses: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.3))
    loss, share = figure.subplots(1, 2)
    colours = dict(zip(losses["variant"].unique(), (_BLUE, _ORANGE, _GREEN), strict=True))
    for (name, _), run in losses.groupby(["variant", "seed"], sort=False):
        style = {"color": colours[name], "linewidth": 1.2, "markersize": 3}
        loss.plot(run["epoch"], run["tuning_loss"], "o-", **style)
        loss.plot(run["epoch"], run["training_loss"], ":", **style)
        share.plot(run["epoch"], run["tuning_pair_share"], "o-", **style)
    loss.axhline(3 * math.log(2), color="0.3", linewidth=0.8, linestyle="--")
    loss.set(xlabel="Epoch", ylabel="Loss (nats)")
    share.set(xlabel="Epoch", ylabel="Triplets with f(q) > f(r)")
    share.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (loss, share):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = [Line2D([], [], color=colour, label=name) for name, colour in colours.items()]
    keys.append(Line2D([], [], color="0.3", linestyle=":", label="(training loss)"))
    keys.append(Line2D([], [], color="0.3", linestyle="--", label="(untrained: 3 ln 2)"))
    figure.legend(handles=keys, loc="outside right upper")
    return figure


def first_choices(shares: pd.DataFrame, means: pd.DataFrame) -> Figure:
    """A panel to a corpus."""
    figure, corpora = _rows_figure(means["variant"].nunique()), means["corpus"].unique()
    panels = figure.subplots(1, len(corpora), sharex=True, sharey=True, squeeze=False)[0]
    for axes, corpus in zip(panels, corpora, strict=True):
        seeds, summary = (table[table["corpus"] == corpus] for table in (shares, means))
        _estimates(axes, seeds, summary, "first_share")
        axes.set(title=f"Moves of {corpus}", xlabel="Played move ranked first")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def ratings(seeds: pd.DataFrame, means: pd.DataFrame) -> Figure:
    figure = _rows_figure(len(means))
    axes = figure.subplots()
    _estimates(axes, open_ends(seeds), means, "elo")
    axes.set_xlabel("Elo on the study's scale")
    return figure


def matches(seeds: pd.DataFrame, pooled: pd.DataFrame, opponent: str) -> Figure:
    figure = _rows_figure(len(pooled))
    axes = figure.subplots()
    _estimates(axes, seeds, pooled, "difference")
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.set_xlabel(f"Elo above {opponent}")
    return figure


def triplet_boards(example: dict[str, Any]) -> str:
    """p with both moves marked, then q and r, as one SVG."""
    p, shown = chess.Board(example["fen"]), []
    for name, colour in (("played", _BLUE), ("other", _ORANGE)):
        after = p.copy()
        after.push_uci(example[name])
        shown.append(_board(after, p.turn, [(example[name], colour)]))
    both = _board(p, p.turn, [(example["played"], _BLUE), (example["other"], _ORANGE)])
    return _in_a_row([both, *shown])


def choice_boards(examples: Iterable[dict[str, Any]]) -> str:
    boards = []
    for example in examples:
        board = chess.Board(example["fen"])
        arrows = {example["favourite"]: _GREEN, example["played"]: _BLUE}
        boards.append(_board(board, board.turn, arrows.items()))
    return _in_a_row(boards)


def _board(board: chess.Board, side: chess.Color, moves: Iterable[tuple[str, str]]) -> str:
    arrows = [
        chess.pgn.Arrow(*map(chess.parse_square, (move[:2], move[2:4])), color=f"{colour}cc")
        for move, colour in moves
    ]
    return str(chess.svg.board(board, orientation=side, arrows=arrows, size=_BOARD))


def _in_a_row(boards: list[str]) -> str:
    step = _BOARD + _GAP
    placed = (f'<g transform="translate({step * n})">{svg}</g>' for n, svg in enumerate(boards))
    width = step * len(boards) - _GAP
    size = f'width="{width}" height="{_BOARD}" viewBox="0 0 {width} {_BOARD}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(placed)}</svg>'


def _rows_figure(rows: int) -> Figure:
    figure = Figure(figsize=(WIDTH, 1.2 + 0.36 * rows))
    keys = [
        Line2D([], [], linestyle="", label="one seed", **_SEED),
        Line2D([], [], linewidth=1, label="all seeds, with the interval", **_MEAN),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    return figure


def _estimates(axes: Axes, seeds: pd.DataFrame, summary: pd.DataFrame, metric: str) -> None:
    places = pd.Series(range(len(summary)), index=summary["variant"])
    draw_estimates(axes, places, ends_of(summary, metric), _MEAN, rows=True, bar=BAR)
    seeds = seeds[seeds.duplicated("variant", keep=False)]
    beside = seeds["variant"].map(places) + 0.25
    draw_estimates(axes, beside, ends_of(seeds, metric), _SEED, rows=True)
    axes.set_yticks(places.to_numpy(), places.index)
    axes.set_ylim(len(summary) - 0.4, -0.6)
