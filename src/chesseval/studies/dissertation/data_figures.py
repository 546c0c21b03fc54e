"""Pictures of the games, and of how a network sees a position."""

from collections.abc import Mapping

import chess
import chess.svg
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from statsmodels.stats.proportion import proportion_confint

from chesseval.data.encodings import Encoding, encode_boards
from chesseval.data.store import GameStore
from chesseval.report.plots import WIDTH
from chesseval.rules.notation import board_from_fen

_PLANES_IN_A_ROW = 6
_LAST_MOVE_SHOWN = 30


def lengths_and_ratings(corpora: Mapping[str, GameStore]) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.2))
    lengths, ratings = figure.subplots(1, 2)
    for colour, (name, store) in zip(sns.color_palette(), corpora.items(), strict=False):
        style = {"stat": "percent", "element": "step", "color": colour, "alpha": 0.25}
        sns.histplot(store.games["plies"], bins=range(0, 310, 10), ax=lengths, label=name, **style)
        known = np.concatenate([store.games["white_elo"], store.games["black_elo"]])
        if len(known := known[known > 0]):
            sns.histplot(known, bins=range(550, 4000, 100), ax=ratings, **style)
    if not ratings.has_data():
        ratings.text(0.5, 0.5, "These games carry no ratings.", ha="center")
        ratings.set_axis_off()
    lengths.set(xlabel="Length in plies, up to 300", ylabel="Games (%)")
    ratings.set(xlabel="Rating, as tagged", ylabel="Rated players (%)")
    lengths.legend()
    return figure


def overlap_by_move(overlap: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH * 0.7, 3))
    axes, early = figure.subplots(), overlap.head(_LAST_MOVE_SHOWN)
    low, high = proportion_confint(early["seen"], early["positions"], method="wilson")
    axes.fill_between(early["move"], low, high, alpha=0.25, linewidth=0)
    axes.plot(early["move"], early["seen"] / early["positions"], marker="o", markersize=3)
    axes.set(xlabel="Move number", ylabel="Also in the training set")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def mirrored(fen: str) -> str:
    """A position beside the one that a network sees, as SVG."""
    board = chess.Board(fen)
    views = (board, board if board.turn == chess.WHITE else board.mirror())
    left, right = (chess.svg.board(view, size=280) for view in views)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="280" viewBox="0 0 600 280">'
        f'{left}<g transform="translate(320)">{right}</g></svg>'
    )


def encoding_beside_board(fen: str, encoding: Encoding) -> Figure:
    inputs = encode_boards(np.array([board_from_fen(fen)]), encoding)[0]
    if inputs.ndim == 3 and inputs.shape[1:] != (8, 8):
        inputs = inputs.transpose(2, 0, 1)  # The planes are last.
    planes = inputs if inputs.ndim == 3 else inputs.reshape(1, -1, inputs.shape[-1])
    figure = Figure(figsize=(WIDTH, 2.7))
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[1, 2.5])[0]
    _draw_board(left.subplots(), chess.Board(fen))
    _draw_planes(right, planes)
    return figure


def _draw_board(axes: Axes, board: chess.Board) -> None:
    for square in chess.SQUARES:
        file, rank = chess.square_file(square), chess.square_rank(square)
        axes.add_patch(Rectangle((file, rank), 1, 1, color="0.95" if (file + rank) % 2 else "0.75"))
        if piece := board.piece_at(square):
            style = {"ha": "center", "va": "center", "size": 17, "family": "DejaVu Sans"}
            axes.text(file + 0.5, rank + 0.45, piece.unicode_symbol(), style)
    axes.set(xlim=(0, 8), ylim=(0, 8), aspect=1, title=f"{chess.COLOR_NAMES[board.turn]} to move")
    axes.set_axis_off()


def _draw_planes(figure: SubFigure, planes: np.ndarray) -> None:
    columns = min(len(planes), _PLANES_IN_A_ROW)
    grid = figure.subplots(-(-len(planes) // columns), columns, squeeze=False).ravel()
    reach = np.abs(planes).max()
    for index, (axes, plane) in enumerate(zip(grid, planes, strict=False)):
        axes.pcolormesh(plane, cmap="RdBu", vmin=-reach, vmax=reach)
        axes.set(xticks=[], yticks=[], aspect=1, title=f"plane {index}")
        for row, column in np.argwhere(plane) if len(planes) <= 2 else ():
            shade = "white" if abs(plane[row, column]) > reach / 2 else "black"
            style = {"ha": "center", "va": "center", "color": shade}
            axes.text(column + 0.5, row + 0.5, f"{plane[row, column]:g}", style)
    for axes in grid[len(planes) :]:
        axes.set_axis_off()
