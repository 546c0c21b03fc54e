"""How far predictions are from the labels: overall, by kind of position, and beside controls."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chesseval.rules.quiet import are_quiet
from chesseval.stats.clustering import error_from_pulls
from chesseval.stats.elo import Floats
from chesseval.stats.means import Mean
from chesseval.studies.regression.labels import CAP, CHECKMATE, FORCED_MATE, Labelled
from chesseval.studies.regression.settings import CONTROLS

CLEAR_LEAD = 1  # pawns
SHARP_MINUS_QUIET = "sharp minus quiet"

_PAWNS = np.array([1, 3, 3, 5, 9, 0, -1, -3, -3, -5, -9, 0, 0], np.int8)


def material(part: Labelled) -> Floats:
    """White's lead, in pawns."""
    return np.asarray(_PAWNS[part.boards["squares"]].sum(axis=1), float)


def control_predictions(training: Labelled, test: Labelled) -> dict[str, Floats]:
    """Each of shape [1, positions]. They are fitted to the training positions alone."""
    labels, counted = training.labels.astype(float), material(test)
    terms = np.column_stack([material(training), np.ones(len(labels))])
    slope, intercept = np.linalg.lstsq(terms, labels)[0]
    guesses = np.full(len(test), labels.mean()), counted, slope * counted + intercept
    return {name: guess[None] for name, guess in zip(CONTROLS, guesses, strict=True)}


def kinds_of(part: Labelled) -> dict[str, NDArray[np.bool_]]:
    """Quiet and sharp positions exclude mates, whose labels would swamp any other difference."""
    size, quiet = np.abs(part.labels), are_quiet(part.boards)
    return {
        "all": np.ones(len(part), bool),
        "quiet": (size <= CAP) & quiet,
        "sharp": (size <= CAP) & ~quiet,
        "forced mate": size == FORCED_MATE,
        "checkmate": size == CHECKMATE,
    }


def errors_of(
    predictions: Mapping[str, Floats], test: Labelled, against: str | None = None
) -> pd.DataFrame:
    """One row per predictor, kind of `positions` and seed, from arrays of [seeds, positions].

    `METRIC_error` is the standard error that the choice of games gives to the mean over seeds, or
    to its difference from the predictor `against`. A kind without a position is left out.
    """
    means = {name: _means(predicted, test) for name, predicted in predictions.items()}
    rows: dict[tuple[str, str, int], dict[str, float]] = {}
    for name, own in means.items():
        for (kind, metric), mean in own.items():
            pulls = mean.pulls - (means[against][kind, metric].pulls if against else 0)
            error = {f"{metric}_error": error_from_pulls(pulls, mean.games)}
            for seed, value in enumerate(mean.by_seed, 1):
                rows.setdefault((name, kind, seed), {}).update({metric: value} | error)
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.rename_axis(["variant", "positions", "seed"]).reset_index()


def _means(predicted: Floats, test: Labelled) -> dict[tuple[str, str], Mean]:
    means, kinds, has_leader = {}, kinds_of(test), np.abs(test.labels) >= CLEAR_LEAD
    error = predicted.astype(float) - test.labels
    agrees = (1 + np.sign(predicted) * np.sign(test.labels)) / 2  # Level is a coin's toss.
    metrics = {"mse": error**2, "mae": np.abs(error), "leader_accuracy": agrees}
    for metric, values in metrics.items():
        for kind, chosen in kinds.items():
            counted = chosen & has_leader if values is agrees else chosen
            if counted.any():
                means[kind, metric] = Mean.of(values, test.game, counted)
        if {("sharp", metric), ("quiet", metric)} <= set(means):
            means[SHARP_MINUS_QUIET, metric] = means["sharp", metric] - means["quiet", metric]
    return means
