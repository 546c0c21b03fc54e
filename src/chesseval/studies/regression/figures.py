"""Predictions against their labels."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from chesseval.report.plots import WIDTH
from chesseval.studies.regression.labels import CAP


def predicted_against_actual(points: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 4))
    views = {"All labels": points, "Close-up, without mates": points[points["label"].abs() <= CAP]}
    for axes, (title, some) in zip(figure.subplots(1, 2), views.items(), strict=True):
        axes.plot(some["label"], some["predicted"], ".", color="C0", alpha=0.35, ms=4, mew=0)
        axes.axline((0, 0), slope=1, color="0.4", linestyle=":", linewidth=1, label="no error")
        if some["label"].nunique() > 1:
            slope, intercept = np.polyfit(some["label"], some["predicted"], 1)
            axes.axline((0, intercept), slope=slope, color="C1", label="least squares")
        axes.set(title=title, xlabel="Label (pawns)", ylabel="Prediction (pawns)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
