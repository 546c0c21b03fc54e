"""The figures of the AlphaVile chapter. Each shows every seed."""

from typing import Any

import chess
import chess.svg
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from chesseval.report.companions.alphavile_findings import METRICS
from chesseval.report.pages.marks import BAR, draw_estimates, ends_of
from chesseval.report.plots import WIDTH
from chesseval.studies.alphavile.endgames import ENDGAMES
from chesseval.studies.alphavile.planes import NAMES, VERSIONS

_BLUE, _ORANGE, _, _RED = sns.color_palette("colorblind", 4)
_SEED: dict[str, Any] = {"marker": "o", "markersize": 4, "color": _BLUE, "alpha": 0.45}
_MEAN: dict[str, Any] = {"marker": "s", "markersize": 5, "color": "0.1"}
_PUBLISHED: dict[str, Any] = {"marker": "D", "markersize": 6, "color": _RED, "fillstyle": "none"}
_BOARD, _GAP, _COLUMNS = 160, 26, 5  # pixels, pixels, boards


def learning_curves(checks: pd.DataFrame) -> Figure:
    figure, names = Figure(figsize=(WIDTH, 3.2)), list(checks["variant"].unique())
    colours = dict(zip(names, sns.color_palette("colorblind", len(names)), strict=True))
    shown = ("accuracy", "value_loss", "combined_loss")
    for axes, metric in zip(figure.subplots(1, 3), shown, strict=True):
        for (name, _), run in checks.groupby(["variant", "seed"], sort=False):
            axes.plot(run["seen"], run[metric], ".-", color=colours[name], linewidth=1)
        axes.set(xlabel="Positions seen", ylabel=_label(metric))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    keys = [Line2D([], [], color=colour, label=name) for name, colour in colours.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=min(len(keys), 6))
    return figure


def gains(by_seed: pd.DataFrame, found: pd.DataFrame) -> Figure:
    """A row to a comparison, and a panel to a metric."""
    figure, shown = Figure(figsize=(WIDTH, 3.6)), ("accuracy", "value_loss", "elo")
    for axes, metric in zip(figure.subplots(1, 3, sharey=True), shown, strict=True):
        rows = found.xs(metric, level="metric")
        places = pd.Series(range(len(rows)), rows.index)
        axes.axvline(0, color="0.3", linewidth=0.8)
        beside = by_seed["comparison"].map(places) + 0.18
        draw_estimates(axes, beside, ends_of(by_seed, metric), _SEED, rows=True)
        draw_estimates(axes, places, ends_of(rows, "difference"), _MEAN, rows=True, bar=BAR)
        _dots(axes, rows["published"], places, _PUBLISHED)
        axes.set_xlabel(f"Difference in {METRICS[metric].label}")
        axes.locator_params("x", nbins=5)
    axes.set_yticks(places, rows["first"] + "\nless " + rows["second"])
    axes.invert_yaxis()
    return _with_key(figure, {"one seed": _SEED, "mean and interval": _MEAN, "source": _PUBLISHED})


def attributions(planes: pd.DataFrame) -> Figure:
    """A panel to a variant. Planes that only V2 has are orange."""
    planes = planes.assign(group=planes["plane"].map(_group))
    summed = planes.groupby(["variant", "seed", "group"], as_index=False, sort=False)
    planes = summed["attribution"].sum()
    groups = list(dict.fromkeys(map(_group, NAMES)))
    places, variants = pd.Series(range(len(groups)), groups), planes.groupby("variant", sort=False)
    figure = Figure(figsize=(WIDTH, 1.2 + 0.18 * len(groups)))
    panels = figure.subplots(1, len(variants), sharex=True, sharey=True)
    for axes, (variant, rows) in zip(panels[::-1], variants, strict=True):
        means = rows.groupby("group")["attribution"].mean()
        colours = [_ORANGE if is_new(group) else "0.7" for group in means.index]
        axes.barh(places[means.index], means, color=colours, linewidth=0)
        _dots(axes, rows["attribution"], rows["group"].map(places), _SEED | {"markersize": 3})
        axes.axvline(0, color="0.3", linewidth=0.8)
        axes.set(title=variant, xlabel="Mean part in the mover's value")
    axes.set_yticks(places, groups)
    axes.set_ylim(len(groups) - 0.4, -0.6)
    return figure


def is_new(plane: str) -> bool:
    return plane in NAMES[len(VERSIONS["v1"]) :]


def endgame_values(values: pd.DataFrame, plain: str, extended: str) -> Figure:
    figure, numbers = Figure(figsize=(WIDTH, 4.6)), np.arange(1, len(ENDGAMES) + 1)
    truth: dict[str, Any] = {"marker": "_", "markersize": 16, "color": "0.1", "markeredgewidth": 2}
    theirs = {plain: [each.plain for each in ENDGAMES], extended: [e.extended for e in ENDGAMES]}
    for axes, variant in zip(figure.subplots(2, 1, sharex=True), theirs, strict=True):
        ours = values[values["variant"] == variant]
        _dots(axes, numbers, [each.result_for_mover for each in ENDGAMES], truth)
        _dots(axes, numbers, theirs[variant], _PUBLISHED)
        _dots(axes, ours["endgame"], ours["value"], _SEED | {"alpha": 0.7})
        axes.set(title=variant, ylabel="Value for the mover", ylim=(-1.1, 1.1))
    axes.set(xticks=numbers, xlabel="Endgame")
    return _with_key(figure, {"one seed": _SEED, "source": _PUBLISHED, "result": truth})


def endgame_boards() -> str:
    """All twenty as one SVG drawing."""
    cells = []
    for index, endgame in enumerate(ENDGAMES):
        board = chess.Board(endgame.fen)
        row, column = divmod(index, _COLUMNS)
        mover = chess.COLOR_NAMES[board.turn].capitalize()
        result = {1: "1–0", 0: "draw", -1: "0–1"}[endgame.result]
        cells.append(
            f'<g transform="translate({column * (_BOARD + _GAP)}, {row * (_BOARD + _GAP)})">'
            f"{chess.svg.board(board, size=_BOARD, coordinates=False)}"
            f'<text y="{_BOARD + 15}" font-size="12" font-family="sans-serif">'
            f"{index + 1}. {mover} to move; {result}</text></g>"
        )
    width, height = _COLUMNS * (_BOARD + _GAP) - _GAP, (row + 1) * (_BOARD + _GAP)
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(cells)}</svg>'


def _group(plane: str) -> str:
    return "last eight moves" if " ago" in plane else plane


def _label(metric: str) -> str:
    return METRICS[metric].label.capitalize()


def _dots(axes: Axes, across: Any, up: Any, style: dict[str, Any]) -> None:
    axes.plot(across, up, linestyle="", **style)


def _with_key(figure: Figure, styles: dict[str, dict[str, Any]]) -> Figure:
    keys = [Line2D([], [], label=label, linestyle="", **style) for label, style in styles.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure
