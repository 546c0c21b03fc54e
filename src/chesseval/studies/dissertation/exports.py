"""What a chapter leaves for `dvc metrics` and `dvc plots`. dvc.yaml names these files."""

import json
import math
from typing import Any

import pandas as pd

from chesseval.report.pages.formats import with_interval
from chesseval.report.pages.page import Page
from chesseval.stats.bounds import is_bound, measured
from chesseval.studies.dissertation.tables import ACCURACY


def write_metrics(page: Page, means: pd.DataFrame) -> None:
    """From `tables.means`. JSON has no infinity, so an open or unknown end is left out."""
    means = means[means["nodes"] == page.study.scale.nodes]
    metrics: dict[str, dict[str, Any]] = {}
    for (variant, row), bound in zip(means.iterrows(), is_bound(means), strict=True):
        metrics[variant] = {
            key + end: round(float(row[column + end]), digits)
            for key, column, digits in (("accuracy", ACCURACY, 5), ("elo", "elo", None))
            for end in ("", "_low", "_high")
            if math.isfinite(row[column + end])
        } | ({"elo_bound": with_interval(row, "elo")} if bound else {})
    (page.study.reports / f"{page.name}.json").write_text(json.dumps(metrics, indent=1) + "\n")


def write_plot_data(page: Page, curves: pd.DataFrame, results: pd.DataFrame) -> None:
    """A bound has no place on an axis, so it is left out."""
    curves.drop(columns="seconds").to_csv(page.folder / "curves.csv", index=False)
    players = measured(results)[["variant", "seed", ACCURACY, "elo", "elo_low", "elo_high"]]
    players.to_csv(page.folder / "players.csv", index=False)
