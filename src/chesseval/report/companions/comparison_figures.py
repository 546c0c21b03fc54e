"""The figures of the comparison."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter

from chesseval.report.companions.comparison_tables import Measure
from chesseval.report.companions.estimates import draw_rows, with_key
from chesseval.report.plots import WIDTH


def strength_and_speed(nodes: Measure, time: Measure, speed: Measure) -> Figure:
    figure = Figure(figsize=(WIDTH, 1.3 + 0.33 * len(time.means)))
    left, middle, right = figure.subplots(1, 3, sharey=True)
    middle.sharex(left)
    draw_rows(left, nodes.means, nodes.seeds, "Elo at equal nodes")
    draw_rows(middle, time.means, time.seeds, "Elo at equal time")
    draw_rows(right, speed.means, speed.seeds, "Thousand nodes a second")
    right.set_xscale("log")
    right.xaxis.set_major_formatter("{x:,g}")
    right.xaxis.set_minor_formatter(NullFormatter())
    return with_key(figure)


def puzzles_by_band(bands: Mapping[str, Measure]) -> Figure:
    rows = len(next(iter(bands.values())).means)
    figure = Figure(figsize=(WIDTH, 1.5 + 0.33 * rows))
    (panels,) = figure.subplots(1, len(bands), sharey=True, squeeze=False)
    for axes, (band, shares) in zip(panels, bands.items(), strict=True):
        draw_rows(axes, shares.means, shares.seeds, "Solved")
        axes.set(title=band, xlim=(-0.08, 1.08), xticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return with_key(figure)
